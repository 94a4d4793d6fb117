package cli

import (
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/explore/grid"
	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/workload"
)

func newBenchCommand(a *app) *cobra.Command {
	var (
		design   designFlags
		duration time.Duration
		asJSON   bool
	)
	cmd := &cobra.Command{
		Use:   "bench [WORKLOAD...]",
		Short: "Measure how fast one thread of this machine simulates",
		Long: `Measure how fast one thread of this machine simulates each workload, or each
built-in one. A campaign runs at about this rate on every processor.`,
		Example: `  smfarm bench
  smfarm bench mine.yaml --preset a100 --time 2s`,
		ValidArgsFunction: completeWorkloads,
		RunE: func(cmd *cobra.Command, refs []string) error {
			cfg, err := design.config()
			if err != nil {
				return err
			}
			if len(refs) == 0 {
				for _, name := range workload.ShortBuiltins() {
					refs = append(refs, input.BuiltinPrefix+name)
				}
			}
			var rows []grid.Speed
			for _, ref := range refs {
				w, err := a.loadWorkload(ref)
				if err != nil {
					return err
				}
				switch speed, err := grid.Bench(cmd.Context(), w, cfg, duration); {
				case err != nil:
					return err
				case speed.CannotRun != "":
					a.warnf("%s is left out: %s", printable(w.Name()), speed.CannotRun)
				default:
					rows = append(rows, speed)
				}
			}
			return a.printBench(rows, asJSON)
		},
	}
	design.register(cmd)
	cmd.Flags().DurationVar(&duration, "time", 250*time.Millisecond, "how long to simulate each workload")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON line for each workload")
	return cmd
}

func (a *app) printBench(rows []grid.Speed, asJSON bool) error {
	if asJSON {
		for _, row := range rows {
			if err := a.printJSON(row); err != nil {
				return err
			}
		}
		return nil
	}
	t := newTable(a.stdout, "WORKLOAD", "WARP INSTRUCTIONS", "SIMULATIONS/S", "WARP INSTRUCTIONS/S", "TRACE BYTES")
	logSum := 0.0
	for _, row := range rows {
		t.row(row.Workload, count(row.WarpInstructions), number(row.SimulationsPerSecond), count(int64(row.InstructionRate)), count(row.TraceBytes))
		logSum += math.Log(row.InstructionRate)
	}
	if len(rows) > 1 {
		t.row("geometric mean", "", "", count(int64(math.Exp(logSum/float64(len(rows))))), "")
	}
	return t.flush()
}
