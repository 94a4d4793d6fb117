package cli

import (
	"context"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/workload"
)

// benchRow is how fast one thread simulates a workload.
type benchRow struct {
	Workload             string  `json:"workload"`
	WarpInstructions     int64   `json:"warp_instructions"`
	SimulationsPerSecond float64 `json:"simulations_per_second"`
	InstructionRate      float64 `json:"warp_instructions_per_second"`
	TraceBytes           int64   `json:"trace_bytes"`
}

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
				for _, name := range workload.Builtins() {
					refs = append(refs, input.BuiltinPrefix+name)
				}
			}
			var rows []benchRow
			for _, ref := range refs {
				row, ran, err := a.bench(cmd.Context(), ref, cfg, duration)
				if err != nil {
					return err
				}
				if ran {
					rows = append(rows, row)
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

// bench times a workload, or warns that it cannot run on the design.
func (a *app) bench(ctx context.Context, ref string, cfg simcore.Config, duration time.Duration) (row benchRow, ran bool, err error) {
	w, err := a.loadWorkload(ref)
	if err != nil {
		return row, false, err
	}
	t, err := w.Trace(ctx, cfg)
	if err != nil {
		return row, false, err
	}
	result, err := simcore.Run(ctx, cfg, t) // warms up
	if err != nil {
		return row, false, err
	}
	if result.Status != simcore.OK {
		a.warnf("%s is left out: %s", printable(w.Name()), result.Reason)
		return row, false, nil
	}
	runs, start := 0, time.Now()
	for ; runs == 0 || time.Since(start) < duration; runs++ {
		if _, err := simcore.Run(ctx, cfg, t); err != nil {
			return row, false, err
		}
	}
	rate := float64(runs) / time.Since(start).Seconds()
	return benchRow{w.Name(), result.WarpInstructions, rate, rate * float64(result.WarpInstructions), t.Bytes()}, true, nil
}

func (a *app) printBench(rows []benchRow, asJSON bool) error {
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
