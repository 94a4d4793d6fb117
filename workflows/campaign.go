// Package workflows orchestrates campaigns. It is deterministic and holds no
// state of its own: what is left to do is read from Postgres, so a workflow can be lost or
// started afresh at any moment.
//
// The package serves smfarm's own workers.
package workflows

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/smfarm/smfarm/activities"
	"github.com/smfarm/smfarm/store"
)

const (
	// historyBudget is the length at which a run stops giving out batches. With
	// the events of maxInFlight batches still to come, it ends under 5,000.
	historyBudget = 2000
	// heartbeatTimeout is how long a dead or frozen worker keeps its batch.
	heartbeatTimeout = 10 * time.Second
	// longestAttempt only has to exceed any simulation; heartbeats detect a lost worker.
	longestAttempt = 30 * 24 * time.Hour
)

// Input is the argument of Campaign. Recorded histories fix its JSON names.
type Input struct {
	Revision store.RevisionID
	// Rates holds each scenario's measured designs a second, from the run before.
	Rates []float64 `json:"Paces,omitempty"`
	// FarmSeconds is the time that its batches have taken so far, divided by the workers.
	FarmSeconds float64 `json:"Served,omitempty"`
}

// Campaign drives one revision until it is done, or no longer running.
//
// It works in rounds. A survey scores what is stored, chooses more designs when
// none is waiting, and names the range with rows missing; batches then fill that
// range. A round is a page of a grid or a generation of a search.
func Campaign(ctx workflow.Context, in Input) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: longestAttempt,
		HeartbeatTimeout:    heartbeatTimeout,
		// No limit on attempts waits out any outage; the short interval notices its end.
		RetryPolicy: &temporal.RetryPolicy{InitialInterval: time.Second / 2, MaximumInterval: 3 * time.Second},
	})
	for !historyIsLong(ctx) {
		var work activities.Work
		if err := workflow.ExecuteActivity(ctx, activities.SurveyName, in.Revision).Get(ctx, &work); err != nil {
			return err
		}
		if work.Scenarios == 0 {
			return nil
		}
		if in.Rates == nil {
			in.Rates = make([]float64, work.Scenarios)
		}
		if err := runRound(ctx, &in, newSchedule(work, in.Rates)); err != nil {
			return err
		}
	}
	return workflow.NewContinueAsNewError(ctx, Campaign, in)
}

func historyIsLong(ctx workflow.Context) bool {
	return workflow.GetInfo(ctx).GetCurrentHistoryLength() > historyBudget
}
