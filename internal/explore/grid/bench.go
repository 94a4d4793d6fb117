package grid

import (
	"context"
	"time"

	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/workload"
)

// Speed is how fast one thread simulates a workload.
type Speed struct {
	Workload             string  `json:"workload"`
	WarpInstructions     int64   `json:"warp_instructions"`
	SimulationsPerSecond float64 `json:"simulations_per_second"`
	InstructionRate      float64 `json:"warp_instructions_per_second"`
	TraceBytes           int64   `json:"trace_bytes"`

	// CannotRun, if not empty, is why there are no figures.
	CannotRun string `json:"-"`
}

// Bench simulates a workload again and again for about the given time.
func Bench(ctx context.Context, w *workload.Workload, cfg simcore.Config, duration time.Duration) (Speed, error) {
	t, err := w.Trace(ctx, cfg)
	if err != nil {
		return Speed{}, err
	}
	result, err := simcore.Run(ctx, cfg, t) // warms up
	if err != nil || result.Status != simcore.OK {
		return Speed{Workload: w.Name(), CannotRun: result.Reason}, err
	}
	runs, start := 0, time.Now()
	for ; runs == 0 || time.Since(start) < duration; runs++ {
		if _, err := simcore.Run(ctx, cfg, t); err != nil {
			return Speed{}, err
		}
	}
	rate := float64(runs) / time.Since(start).Seconds()
	return Speed{
		Workload: w.Name(), WarpInstructions: result.WarpInstructions, TraceBytes: t.Bytes(),
		SimulationsPerSecond: rate, InstructionRate: rate * float64(result.WarpInstructions),
	}, nil
}
