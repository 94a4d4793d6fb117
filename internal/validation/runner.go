package validation

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/preset"
	"github.com/smfarm/smfarm/simcore/workload"
)

//go:embed kernels/*.ptx kernels/*.yaml
var kernels embed.FS

// Runner runs the benchmarks of the kernels folder as a user would: from a manifest on disk, through
// workload and simcore.Run. It remembers results, and is not safe for concurrent use.
type Runner struct {
	shared  string
	dir     string
	results map[resultKey]simcore.Result
	last    struct {
		manifest string
		workload *workload.Workload // keeps its trace for the next design
	}
}

type resultKey struct {
	manifest string
	config   simcore.Config
}

// NewRunner unpacks the kernels into the empty directory dir. Shared is the folder of other
// people's measurements, which only some suites need.
func NewRunner(dir, shared string) (*Runner, error) {
	files, err := fs.Sub(kernels, "kernels")
	if err != nil {
		return nil, err
	}
	return &Runner{shared: shared, dir: dir, results: map[resultKey]simcore.Result{}}, os.CopyFS(dir, files)
}

// A launch is one of the manifests with another kernel, or other values of its vars.
type launch struct {
	manifest string
	Kernel   string `json:"kernel,omitempty"`
	Vars     vars   `json:"vars"`
}

type vars map[string]int

func (l launch) with(name string, value int) launch {
	changed := vars{}
	maps.Copy(changed, l.Vars)
	changed[name] = value
	l.Vars = changed
	return l
}

func (runner *Runner) run(ctx context.Context, c simcore.Config, l launch) (simcore.Result, error) {
	base, err := kernels.ReadFile("kernels/" + l.manifest + ".yaml")
	if err != nil {
		return simcore.Result{}, err
	}
	variant, err := json.Marshal(l)
	if err != nil {
		return simcore.Result{}, err
	}
	manifest := fmt.Sprintf("%svariants: {point: %s}\n", base, variant)
	return runner.simulate(ctx, c, manifest, func() (*workload.Workload, error) {
		path := filepath.Join(runner.dir, "point.yaml")
		if err := os.WriteFile(path, []byte(manifest), 0o600); err != nil {
			return nil, err
		}
		return loadVariant(path, "point")
	})
}

func loadVariant(path, variant string) (*workload.Workload, error) {
	w, err := workload.Load(path, "")
	if err != nil {
		return nil, err
	}
	return w.With(workload.Software{Variant: variant})
}

// runNamed runs a built-in workload or a trace.
func (runner *Runner) runNamed(ctx context.Context, c simcore.Config, ref string) (simcore.Result, error) {
	return runner.simulate(ctx, c, ref, func() (*workload.Workload, error) { return workload.Load(ref, "") })
}

func (runner *Runner) simulate(ctx context.Context, c simcore.Config, manifest string, load func() (*workload.Workload, error)) (simcore.Result, error) {
	if result, ok := runner.results[resultKey{manifest, c}]; ok {
		return result, nil
	}
	if runner.last.manifest != manifest {
		w, err := load()
		if err != nil {
			return simcore.Result{}, err
		}
		runner.last.manifest, runner.last.workload = manifest, w
	}
	trace, err := runner.last.workload.Trace(ctx, c)
	if err != nil {
		return simcore.Result{}, err
	}
	result, err := simcore.Run(ctx, c, trace)
	if err != nil {
		return result, err
	}
	if result.Status != simcore.OK {
		return result, errors.New(result.Reason)
	}
	runner.results[resultKey{manifest, c}] = result
	return result, nil
}

// slope returns the cycles that each further unit of a var adds between two of its values. Costs
// that a long run hides, such as the launch and cold caches, cancel.
func (runner *Runner) slope(ctx context.Context, c simcore.Config, l launch, name string, short, long int) (float64, error) {
	first, err := runner.run(ctx, c, l.with(name, short))
	if err != nil {
		return 0, err
	}
	second, err := runner.run(ctx, c, l.with(name, long))
	return float64(second.Cycles-first.Cycles) / float64(long-short), err
}

// board is a measured GPU as a preset, with what sets it apart from the preset's own board.
type board struct {
	preset   string
	sms      int
	clockMHz float64
	dramGBps float64
}

var boards = map[string]board{
	"v100-pcie":      {preset: "v100"},
	"titan-v":        {preset: "v100"},
	"a100-sxm4-80gb": {preset: "a100"},
	"a100-sxm4-40gb": {preset: "a100", dramGBps: 1555},
	"a100-pcie-40gb": {preset: "a100", dramGBps: 1555},
	"gh200":          {preset: "h100", dramGBps: 4023},
	"h100-pcie":      {preset: "h100", sms: 114, clockMHz: 1755, dramGBps: 2039},
	"h800-pcie":      {preset: "h100", sms: 114, clockMHz: 1755, dramGBps: 2039},
}

// Design returns the configuration of a measured board, or of a preset, to be simulated exactly.
// The measured kernels run so long that their launch does not count, so it takes no time here.
func Design(name string) (simcore.Config, error) {
	b, ok := boards[name]
	if !ok {
		b.preset = name
	}
	p, err := preset.Load(b.preset)
	c := p.Config
	c.Fidelity, c.FirstLaunchCycles = simcore.Exact, 0
	c.SMCount, c.ClockMHz, c.DRAMGBps = cmp.Or(b.sms, c.SMCount), cmp.Or(b.clockMHz, c.ClockMHz), cmp.Or(b.dramGBps, c.DRAMGBps)
	return c, err
}
