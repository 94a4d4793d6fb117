package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/internal/inspect/explain"
	"github.com/smfarm/smfarm/internal/inspect/fields"
	"github.com/smfarm/smfarm/internal/inspect/profile"
	"github.com/smfarm/smfarm/internal/inspect/timeline"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/preset"
	"github.com/smfarm/smfarm/simcore/workload"
)

type simOptions struct {
	subjectFlags
	format       fields.Format
	stallsBy     string
	presetFile   string
	timelineFile string
	window       timeline.Window
}

func newSimCommand(a *app) *cobra.Command {
	var o simOptions
	cmd := &cobra.Command{
		Use:   "sim WORKLOAD",
		Short: "Simulate a workload on one design, or on every combination of lists",
		Long: `Simulate a workload at once, with no farm. WORKLOAD is a built-in name, a manifest,
or an Accel-Sim trace.

--set takes lists. Every combination is simulated, on all processors, and printed
in order, with the last list changing fastest.`,
		Example: `  smfarm sim saxpy
  smfarm sim saxpy --preset a100 --set schedulers=2,4 --set warp_slots=16,32,64 --json
  smfarm sim saxpy --stalls-by line
  smfarm sim saxpy --timeline saxpy.json   # open it at ui.perfetto.dev
  smfarm sim saxpy --set schedulers=8 --save-preset wide.yaml`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.sim(cmd.Context(), args[0], &o) },
	}
	o.register(cmd)
	flags := cmd.Flags()
	flags.Var(&o.format, "format", "print rows of data; --json is jsonl")
	flags.StringVar(&o.stallsBy, "stalls-by", "", "split warp stalls by source `line|instruction`")
	flags.StringVar(&o.presetFile, "save-preset", "", "write the design to a preset `file`")
	flags.StringVar(&o.timelineFile, "timeline", "", "write each warp's issues and stalls to a Perfetto trace `file`")
	flags.Int64Var(&o.window.From, "timeline-from", 0, "the timeline's first `cycle`")
	flags.Int64Var(&o.window.Issues, "timeline-limit", 500_000, "the most `issues` in the timeline")
	cmd.MarkFlagsMutuallyExclusive("json", "format")
	completeFlag(cmd, "stalls-by", cobra.FixedCompletions(profileLevels, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

var profileLevels = []string{"line", "instruction"}

func (o *simOptions) resolve(grid designGrid) error {
	if o.json {
		o.format = fields.JSONL
	}
	if o.stallsBy != "" {
		level, err := input.Choose("--stalls-by value", o.stallsBy, profileLevels)
		if err != nil {
			return err
		}
		if o.stallsBy = profileLevels[level]; o.format == fields.CSV || o.format == "" && grid.size() > 1 {
			return input.Errorf("--stalls-by needs one design, or --json")
		}
	}
	if o.window.From < 0 || o.window.Issues < 1 {
		return input.Errorf("--timeline-from must be at least 0, and --timeline-limit at least 1")
	}
	if grid.size() > 1 && (o.presetFile != "" || o.timelineFile != "") {
		return input.Errorf("--timeline and --save-preset need one design, but --set gives %d", grid.size())
	}
	return nil
}

func (a *app) sim(ctx context.Context, ref string, o *simOptions) error {
	grid, err := o.grid()
	if err != nil {
		return err
	}
	if err := o.resolve(grid); err != nil {
		return err
	}
	w, err := a.loadWorkload(ref)
	if err != nil {
		return err
	}
	for _, name := range grid.valuesOf("variant") { // only the workload knows these
		if _, err := w.With(workload.Software{Variant: name}); err != nil {
			return err
		}
	}
	first, err := a.subject(ctx, w, grid.at(0), &o.subjectFlags)
	if err != nil {
		return err
	}
	if o.presetFile != "" {
		design := preset.Preset{Description: grid.at(0).label, Config: first.Config}
		if err := os.WriteFile(o.presetFile, design.Marshal(), 0o666); err != nil {
			return input.Errorf("--save-preset: %w", err)
		}
	}

	var memo simcore.Memo
	simulate := func(ctx context.Context, p designPoint) (*fields.Record, error) {
		variant, err := w.With(p.software)
		if err != nil {
			return nil, err
		}
		return a.simulate(ctx, explain.Subject{Workload: variant, Config: p.config, Cost: first.Cost}, &memo, o)
	}
	out := a.newSimPrinter(grid, o.format)
	var warned caveats
	var failed error
	err = inOrder(ctx, grid, simulate, func(p designPoint, r *fields.Record) error {
		warned.check(a, p.label, r)
		if r.Status == simcore.Failed {
			failed = fmt.Errorf("%s failed: %s", p.label, r.Reason)
		}
		return out.print(p, r)
	})
	return errors.Join(err, out.flush(), failed)
}

// simulate goes through the memo unless somebody has to watch the run.
func (a *app) simulate(ctx context.Context, s explain.Subject, memo *simcore.Memo, o *simOptions) (*fields.Record, error) {
	trace, err := s.Workload.Trace(ctx, s.Config)
	if err != nil {
		return nil, err
	}
	var result simcore.Result
	var sites profile.Profile
	switch {
	case o.timelineFile != "":
		err = a.writeTimeline(o, func(t *timeline.Writer) (err error) {
			result, err = simcore.Observe(ctx, s.Config, trace, func(issue *simcore.Issue) {
				t.Add(issue)
				sites.Add(issue)
			})
			return err
		})
	case o.stallsBy != "":
		result, err = simcore.Observe(ctx, s.Config, trace, sites.Add)
	default:
		result, err = memo.Run(ctx, s.Config, trace)
	}
	if err != nil {
		return nil, err
	}
	r := fields.New(s.Workload.Name(), s.Workload.Hash(), s.Config, result, s.Cost)
	switch o.stallsBy {
	case "line":
		r.Profile = sites.Lines()
	case "instruction":
		r.Profile = sites.Instructions()
	}
	return &r, nil
}

func (a *app) writeTimeline(o *simOptions, run func(*timeline.Writer) error) error {
	file, err := os.Create(o.timelineFile)
	if err != nil {
		return input.Errorf("--timeline: %w", err)
	}
	t := timeline.NewWriter(file, o.window)
	err = errors.Join(run(t), t.Close(), file.Close())
	if cycle, cut := t.Cut(); cut {
		a.warnf("the timeline ends at cycle %d, at its limit of %s issues; raise --timeline-limit or move --timeline-from", cycle, count(o.window.Issues))
	}
	return err
}

// inOrder simulates the grid's designs on all processors, and emits them in order.
func inOrder(ctx context.Context, grid designGrid,
	simulate func(context.Context, designPoint) (*fields.Record, error),
	emit func(designPoint, *fields.Record) error,
) error {
	type job struct {
		point designPoint
		done  chan *fields.Record
	}
	workers := runtime.GOMAXPROCS(0)
	// A slow design lets the workers get only this far ahead, which bounds memory.
	ordered, waiting := make(chan job, 64*workers), make(chan job, 64*workers+2)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer close(ordered)
		defer close(waiting)
		for i := range grid.size() {
			j := job{grid.at(i), make(chan *fields.Record, 1)}
			select {
			case ordered <- j:
				waiting <- j // it has room for all that are not yet emitted
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
	for range workers {
		group.Go(func() error {
			for j := range waiting {
				r, err := simulate(ctx, j.point)
				if err != nil {
					return err
				}
				j.done <- r
			}
			return nil
		})
	}
	group.Go(func() error {
		for j := range ordered {
			select {
			case r := <-j.done:
				if err := emit(j.point, r); err != nil {
					return err
				}
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
	return group.Wait()
}
