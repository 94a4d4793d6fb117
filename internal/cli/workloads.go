package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/explore/grid"
	"github.com/smfarm/smfarm/simcore"
)

func newWorkloadsCommand(a *app) *cobra.Command {
	var design designFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "workloads",
		Short: "List the built-in workloads, and what limits each short one on a chip",
		Example: `  smfarm workloads
  smfarm workloads --preset v100 --set warp_slots=16`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := design.config()
			if err != nil {
				return err
			}
			summaries, err := grid.SummariseBuiltins(cmd.Context(), cfg)
			if err != nil {
				return err
			}
			return a.printWorkloads(summaries, asJSON)
		},
	}
	design.register(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON line for each workload")
	return cmd
}

func (a *app) printWorkloads(summaries []grid.WorkloadSummary, asJSON bool) error {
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
