package cli

import (
	"context"
	"errors"
	"sync"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/internal/inspect/explain"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/cost"
	"github.com/smfarm/smfarm/simcore/workload"
)

// workloadSummary is a line of the workloads command.
type workloadSummary struct {
	Name             string          `json:"name"`
	Description      string          `json:"description"`
	Status           simcore.Status  `json:"status"`
	WarpInstructions int64           `json:"warp_instructions"`
	IPC              float64         `json:"ipc"`
	Limiter          simcore.Limiter `json:"limiter"`
	explain.Diagnosis
}

func newWorkloadsCommand(a *app) *cobra.Command {
	var design designFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "workloads",
		Short: "List the built-in workloads, and what limits each on a chip",
		Example: `  smfarm workloads
  smfarm workloads --preset v100 --set warp_slots=16`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := design.config()
			if err != nil {
				return err
			}
			names := workload.Builtins()
			summaries, errs := make([]workloadSummary, len(names)), make([]error, len(names))
			var group sync.WaitGroup
			for i, name := range names {
				group.Go(func() { summaries[i], errs[i] = summarise(cmd.Context(), name, cfg) })
			}
			group.Wait()
			if err := errors.Join(errs...); err != nil {
				return err
			}
			return a.printWorkloads(summaries, asJSON)
		},
	}
	design.register(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON line for each workload")
	return cmd
}

func summarise(ctx context.Context, name string, cfg simcore.Config) (workloadSummary, error) {
	w, err := workload.Load(input.BuiltinPrefix+name, "")
	if err != nil {
		return workloadSummary{}, err
	}
	trace, err := w.Trace(ctx, cfg)
	if err != nil {
		return workloadSummary{}, err
	}
	r, err := simcore.Run(ctx, cfg, trace)
	s := workloadSummary{name, w.Description(), r.Status, r.WarpInstructions, r.IPC, r.Limiter, explain.Diagnosis{Why: r.Reason}}
	if err == nil && r.Status == simcore.OK {
		s.Diagnosis, err = explain.Diagnose(ctx, explain.Subject{Workload: w, Config: cfg, Cost: cost.Default()})
	}
	return s, err
}

func (a *app) printWorkloads(summaries []workloadSummary, asJSON bool) error {
	if asJSON {
		var errs []error
		for _, s := range summaries {
			errs = append(errs, a.printJSON(s))
		}
		return errors.Join(errs...)
	}
	t := newTable(a.stdout, "NAME", "INSTRUCTIONS", "IPC", "LIMITED BY", "WHAT IT IS")
	for _, s := range summaries {
		if s.Status == simcore.OK {
			t.row(s.Name, count(s.WarpInstructions), number(s.IPC), string(s.Bottleneck), s.Description)
		} else {
			t.row(s.Name, "-", "-", string(s.Status), s.Description+" ("+s.Why+")")
		}
	}
	return t.flush()
}
