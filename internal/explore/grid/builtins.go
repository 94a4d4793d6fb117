package grid

import (
	"context"
	"slices"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/internal/inspect/explain"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/cost"
	"github.com/smfarm/smfarm/simcore/workload"
)

// A WorkloadSummary says what limits a workload on a design.
type WorkloadSummary struct {
	Name             string          `json:"name"`
	Description      string          `json:"description"`
	Status           simcore.Status  `json:"status"`
	WarpInstructions int64           `json:"warp_instructions"`
	IPC              float64         `json:"ipc"`
	Limiter          simcore.Limiter `json:"limiter"`
	explain.Diagnosis
}

// notSimulated is the status of a built-in of real size, which would make a list take many seconds.
const notSimulated simcore.Status = "not simulated"

// SummariseBuiltins lists every built-in workload, and simulates the short ones on a design.
func SummariseBuiltins(ctx context.Context, cfg simcore.Config) (summaries []WorkloadSummary, err error) {
	err = InOrder(ctx, slices.Values(workload.Builtins()),
		func(ctx context.Context, name string) (WorkloadSummary, error) { return summarise(ctx, name, cfg) },
		func(_ string, s WorkloadSummary) error {
			summaries = append(summaries, s)
			return nil
		})
	return summaries, err
}

func summarise(ctx context.Context, name string, cfg simcore.Config) (WorkloadSummary, error) {
	w, err := workload.Load(input.BuiltinPrefix+name, "")
	if err != nil {
		return WorkloadSummary{}, err
	}
	if !slices.Contains(workload.ShortBuiltins(), name) {
		why := explain.Diagnosis{Why: "of real size; try smfarm explain " + name}
		return WorkloadSummary{Name: name, Description: w.Description(), Status: notSimulated, Diagnosis: why}, nil
	}
	trace, err := w.Trace(ctx, cfg)
	if err != nil {
		return WorkloadSummary{}, err
	}
	r, err := simcore.Run(ctx, cfg, trace)
	s := WorkloadSummary{name, w.Description(), r.Status, r.WarpInstructions, r.IPC, r.Limiter, explain.Diagnosis{Why: r.Reason}}
	if err == nil && r.Status == simcore.OK {
		s.Diagnosis, err = explain.Diagnose(ctx, explain.Subject{Workload: w, Config: cfg, Cost: cost.Default()})
	}
	return s, err
}
