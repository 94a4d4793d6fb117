package workflows

import (
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/smfarm/smfarm/activities"
	"github.com/smfarm/smfarm/store"
)

// scoreInterval is how far the scores that dashboards show may lag behind the rows.
const scoreInterval = 10 * time.Second

// runRound keeps a window of batches in flight until the schedule is empty, the
// revision stops running or the history is long. It returns with nothing in
// flight, as continuing as new requires.
func runRound(ctx workflow.Context, revision store.RevisionID, plan *schedule) error {
	// Batches have a queue of their own, so no campaign's survey waits behind another's simulations.
	batchCtx := workflow.WithTaskQueue(ctx, activities.BatchQueue(workflow.GetInfo(ctx).TaskQueueName))
	var (
		finished = workflow.NewSelector(ctx)
		inFlight int
		halted   bool
		scoring  bool
		scoredAt = workflow.Now(ctx)
		failure  error
	)
	collect := func(f workflow.Future, result any) {
		if err := f.Get(ctx, result); err != nil {
			failure, halted = err, true
		}
	}
	for {
		for !halted && inFlight < plan.window() && !historyIsLong(ctx) {
			batch, ok := plan.next()
			if !ok {
				break
			}
			batch.Revision = revision
			inFlight++
			finished.AddFuture(workflow.ExecuteActivity(batchCtx, activities.SimulateName, batch), func(f workflow.Future) {
				inFlight--
				var report activities.Report
				collect(f, &report)
				if halted = halted || report.Halted; !halted {
					plan.record(batch, report)
				}
			})
		}
		if inFlight == 0 && !scoring {
			return failure
		}
		if !scoring && workflow.Now(ctx).Sub(scoredAt) > scoreInterval {
			scoring = true
			finished.AddFuture(workflow.ExecuteActivity(ctx, activities.ScoreName, revision), func(f workflow.Future) {
				scoring, scoredAt = false, workflow.Now(ctx)
				collect(f, nil)
			})
		}
		finished.Select(ctx)
	}
}
