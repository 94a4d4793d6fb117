package workflows

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/smfarm/smfarm/activities"
)

const (
	// scoreInterval is how far the scores that dashboards show may lag behind the rows.
	scoreInterval = 10 * time.Second
	// priorityTime is the farm's time for which a campaign's batches go ahead of older
	// campaigns', so that a small one ends quickly. After that, all take turns.
	priorityTime = 20 * time.Second
)

var highPriority = temporal.Priority{PriorityKey: 2} // the default is 3

// runRound keeps a window of batches in flight until the schedule is empty, the
// revision stops running or the history is long. It returns with nothing in
// flight, as continuing as new requires.
func runRound(ctx workflow.Context, in *Input, plan *schedule) error {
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
			inFlight++
			finished.AddFuture(startBatch(ctx, in, batch), func(f workflow.Future) {
				inFlight--
				var report activities.Report
				collect(f, &report)
				if halted = halted || report.Halted; !halted {
					plan.record(batch, report)
					in.FarmSeconds += report.Seconds / float64(plan.workers)
				}
			})
		}
		if inFlight == 0 && !scoring {
			return failure
		}
		if !scoring && workflow.Now(ctx).Sub(scoredAt) > scoreInterval && !historyIsLong(ctx) {
			scoring = true
			finished.AddFuture(workflow.ExecuteActivity(ctx, activities.ScoreName, in.Revision), func(f workflow.Future) {
				scoring, scoredAt = false, workflow.Now(ctx)
				collect(f, nil)
			})
		}
		finished.Select(ctx)
	}
}

func startBatch(ctx workflow.Context, in *Input, batch activities.Batch) workflow.Future {
	// Batches have a queue of their own, so no campaign's survey waits behind another's simulations.
	ctx = workflow.WithTaskQueue(ctx, activities.BatchQueue(workflow.GetInfo(ctx).TaskQueueName))
	if in.FarmSeconds < priorityTime.Seconds() {
		ctx = workflow.WithPriority(ctx, highPriority)
	}
	batch.Revision = in.Revision
	return workflow.ExecuteActivity(ctx, activities.SimulateName, batch)
}
