package progress

import (
	"context"

	"github.com/smfarm/smfarm/simcore"
)

// Simulating starts the task of one simulation, which is to run under the context that it returns.
func Simulating(ctx context.Context, workload string) (context.Context, *Task) {
	task := Start(ctx, "simulating", workload)
	if task == nil {
		return ctx, nil
	}
	return simcore.WithProgress(ctx, task.Set), task
}
