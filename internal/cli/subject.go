package cli

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/explore/grid"
	"github.com/smfarm/smfarm/internal/inspect/explain"
	"github.com/smfarm/smfarm/internal/inspect/fields"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/cost"
	"github.com/smfarm/smfarm/simcore/workload"
)

// subjectFlags are those of the commands that simulate with no farm.
type subjectFlags struct {
	designFlags
	costFile string
	json     bool
	noted    []string
}

func (f *subjectFlags) register(cmd *cobra.Command) {
	f.designFlags.register(cmd)
	cmd.Flags().StringVar(&f.costFile, "cost", "", "a YAML `file` of area and energy coefficients")
	cmd.Flags().BoolVar(&f.json, "json", false, "print JSON")
	cmd.ValidArgsFunction = completeWorkloads
}

func (f *subjectFlags) costModel() (*cost.Model, error) {
	if f.costFile == "" {
		return cost.Default(), nil
	}
	return cost.Load(f.costFile)
}

// subject joins a workload with a design, and tells the user how its trace was made.
func (a *app) subject(ctx context.Context, w *workload.Workload, p grid.Design, f *subjectFlags) (explain.Subject, error) {
	model, err := f.costModel()
	if err != nil {
		return explain.Subject{}, err
	}
	if w, err = w.With(p.Software); err != nil {
		return explain.Subject{}, err
	}
	trace, err := w.Trace(ctx, p.Config)
	if err != nil {
		return explain.Subject{}, err
	}
	for _, note := range trace.Notes() {
		if !slices.Contains(f.noted, note) {
			f.noted = append(f.noted, note)
			a.notef("note: %s", printable(note))
		}
	}
	return explain.Subject{Workload: w, Config: p.Config, Cost: model}, nil
}

// loadWorkload reads a workload whose traces are cached in the data directory.
func (a *app) loadWorkload(ref string) (*workload.Workload, error) {
	w, err := workload.Load(ref, "")
	if err != nil {
		return nil, err
	}
	a.files.Protect(w.Paths()...)
	w.CacheIn(a.traceCacheDir())
	return w, nil
}

// traceCacheDir returns where traces are cached, or "" if they cannot be.
func (a *app) traceCacheDir() string {
	dir, err := a.dataDir()
	if err != nil {
		a.warnf("traces are not cached: %v", err)
		return ""
	}
	return traceDir(dir)
}

func traceDir(dataDir string) string { return filepath.Join(dataDir, "traces") }

// caveats warns of results that could mislead, once for each way in which they can.
type caveats struct {
	underfilled, estimated, orderDependent, mixed bool
	sass, lowered                                 bool // whether a result has timed such code
}

func (c *caveats) check(a *app, label string, r *fields.Record) {
	once := func(warned *bool, applies bool, format string, args ...any) {
		if applies && !*warned {
			*warned = true
			a.warnf(format, args...)
		}
	}
	once(&c.underfilled, r.Waves > 0 && r.Waves < 1,
		"%s cannot fill an SM of %s (%.2g waves); an underfilled SM makes small designs win. Launch more blocks, or use \"launch: per_sm\"",
		printable(r.Workload), label, r.Waves)
	c.sass, c.lowered = c.sass || r.Code == simcore.SASSCode, c.lowered || r.Code == simcore.LoweredCode
	once(&c.mixed, c.sass && c.lowered, "some results time machine code and others lowered PTX; to compare like with like, add --set sass_arch=none")
	once(&c.estimated, r.Estimated, "results marked as estimates were extrapolated from a part of the blocks")
	once(&c.orderDependent, r.OrderDependent,
		"%s is order_dependent: an atomic or volatile value steers it, so on hardware its path would change with timing", printable(r.Workload))
}
