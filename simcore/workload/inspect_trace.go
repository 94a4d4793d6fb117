package workload

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/frontend/accelsim"
	"github.com/smfarm/smfarm/simcore/preset"
	"github.com/smfarm/smfarm/simcore/trace"
)

// TraceSummary describes an Accel-Sim trace.
type TraceSummary struct {
	Kernels []TracedKernel `json:"kernels"`
	Notes   []string       `json:"notes,omitempty"`
	// Manifest is a manifest that names the trace.
	Manifest string `json:"manifest"`
}

// TracedKernel describes the launches of one kernel that have the same geometry.
type TracedKernel struct {
	Name string `json:"name"` // as C++ spells it
	launchShape
	Launches         int   `json:"launches"`
	WarpInstructions int64 `json:"warp_instructions"` // of all those launches
}

type launchShape struct {
	Symbol      string `json:"symbol"`
	Blocks      int    `json:"blocks"`
	Threads     int    `json:"threads"`
	Registers   int    `json:"registers"`
	SharedBytes int    `json:"shared_bytes"`
}

// namesTrace reports whether path is a trace, a kernel list or a directory.
func namesTrace(path string) bool {
	info, err := os.Stat(path)
	base := filepath.Base(path)
	return err == nil && info.IsDir() || accelsim.IsTrace(base) || strings.EqualFold(filepath.Ext(base), ".g") || base == "kernelslist"
}

// summariseTrace imports a trace, and lists its kernels, or those with the given name.
func summariseTrace(ctx context.Context, path, kernel string) (*TraceSummary, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, "kernelslist.g")
	}
	w, err := Load(path, "")
	if err != nil {
		return nil, err
	}
	design, err := preset.Load("")
	if err != nil {
		return nil, err
	}
	t, err := w.Trace(ctx, design.Config)
	if err != nil {
		return nil, err
	}
	s := &TraceSummary{Kernels: KernelsOf(t, kernel), Notes: t.Notes(), Manifest: "trace: " + strconv.Quote(path) + "\n"}
	if s.Kernels == nil && kernel != "" {
		var names []string
		for _, k := range KernelsOf(t, "") {
			names = append(names, k.Name)
		}
		return nil, input.Unknown("kernel", kernel, slices.Compact(names))
	}
	return s, nil
}

// KernelsOf lists the kernels that a trace launches. If name is not empty, it lists those that
// have this name, as PTX, C++ or NVIDIA's profilers spell it.
func KernelsOf(t *trace.Trace, name string) []TracedKernel {
	var kernels []TracedKernel
	index := map[launchShape]int{}
	for _, l := range t.Recorded().Launches {
		shape := launchShape{Symbol: l.Kernel, Blocks: l.GridBlocks, Threads: l.Threads, Registers: l.Registers, SharedBytes: l.SharedBytes}
		if _, known := index[shape]; !known {
			index[shape] = len(kernels)
			kernels = append(kernels, TracedKernel{Name: demangle.Filter(l.Kernel, demangle.NoParams), launchShape: shape})
		}
		k := &kernels[index[shape]]
		k.Launches++
		k.WarpInstructions += l.Total.Instructions
	}
	for _, spelling := range []string{name, profilerText.ReplaceAllString(name, "")} {
		named := slices.DeleteFunc(slices.Clone(kernels), func(k TracedKernel) bool {
			return name != "" && k.Symbol != spelling && !isNamed(k.Symbol, spelling)
		})
		if len(named) > 0 {
			return named
		}
	}
	return nil
}

// profilerText matches what a profiler adds to a name, as in "void <unnamed>::k<(int)4>(T1 *)".
var profilerText = regexp.MustCompile(`^void |<unnamed>::|\((?:unsigned )?(?:int|long|short)\)|\([^()]*\)$`)
