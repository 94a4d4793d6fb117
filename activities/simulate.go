package activities

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/internal/farm/runner"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/store"
)

const (
	// BatchTime is how long a batch should take. It bounds what a crash loses, and
	// keeps Temporal's share of the processors to a few percent.
	BatchTime = 2 * time.Second
	// BatchesPerWorker are held at once: one simulates while the next is fetched and made ready.
	BatchesPerWorker = 2

	// batchTimeLimit is when a batch starts no more simulations.
	batchTimeLimit = 2 * BatchTime
	// outageWait is how long finished rows wait for the database, before the batch is left to a worker that can reach it.
	outageWait = 10 * time.Second
	// lastWriteTime is what a batch that was taken away still gets to store its rows.
	lastWriteTime = 2 * time.Second
)

// BatchQueue returns the task queue of Simulate, given that of the workflow.
func BatchQueue(taskQueue string) string { return taskQueue + "/batches" }

// A Batch is the designs numbered in [From, To) in one scenario.
type Batch struct {
	Revision store.RevisionID
	Scenario int
	From, To int64
	Isolate  bool `json:",omitempty"` // it is the rest of a batch that ran in a child process
}

// A Report says how far a batch got.
type Report struct {
	Next       int64   // the designs before it have their rows
	Seconds    float64 // on the processors
	Workers    int     // alive and of this model version
	Processors int     // of this worker
	Isolated   bool    `json:",omitempty"`
	Halted     bool    `json:",omitempty"` // the revision is not running
}

// simulate stores the rows that a batch lacks: from known timings where it can,
// and by simulating where it must.
func (a *Activities) simulate(ctx context.Context, b Batch) (Report, error) {
	// The clock starts when the batch's turn on the processors comes, if it needs one.
	start := sync.OnceValue(time.Now)
	report := Report{Processors: a.pool.Processors(), Isolated: b.Isolate || failedRepeatedly(ctx)}
	stop := func(begun int) bool {
		return time.Since(start()) > batchTimeLimit && begun >= report.Processors || draining(ctx)
	}
	running, err := a.work(ctx, b.Revision, func(ctx context.Context, c *campaign.Campaign) error {
		batch, err := c.Missing(ctx, b.Scenario, store.Span{From: b.From, To: b.To})
		if err != nil {
			return err
		}
		isolated, err := a.db.IsIsolated(ctx, b.Revision, b.Scenario)
		if err != nil {
			return err
		}
		interrupted := batch.Simulate(ctx, a.runner(report.Isolated || isolated), stop)
		report.Next, report.Seconds = batch.Next(), time.Since(start()).Seconds()
		if err := a.save(ctx, batch); err != nil || draining(ctx) { // the report hands the rest back
			return err
		}
		if interrupted != nil {
			return interrupted
		}
		if !isolated && slices.ContainsFunc(batch.Results(), runner.Crashed) {
			// Its neighbours may crash too. Finding each by losing workers would take long.
			if err := a.db.Isolate(ctx, b.Revision, b.Scenario); err != nil {
				return err
			}
		}
		report.Workers, err = a.db.CountWorkers(ctx, simcore.ModelVersion)
		return err
	})
	report.Halted = !running
	return report, err
}

// save stores a batch's rows, through a short outage, and even if Temporal has
// given the batch to another worker meanwhile.
func (a *Activities) save(task context.Context, batch *campaign.Batch) error {
	ctx, cancel := context.WithCancel(context.WithoutCancel(task))
	defer cancel()
	defer context.AfterFunc(task, func() { time.AfterFunc(lastWriteTime, cancel) })()

	stored, err := backoff.Retry(ctx, func() (store.Stored, error) {
		stored, err := batch.Store(ctx, a.worker, store.Running)
		if err != nil && (!store.IsOutage(err) || draining(task)) {
			err = backoff.Permanent(err)
		}
		return stored, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(time.Second/2)), backoff.WithMaxElapsedTime(outageWait))
	if errors.Is(err, store.ErrStale) {
		return campaign.ErrNotRunning
	}
	if err == nil {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.totals.Batches++
		a.totals.Stored += stored.Rows
		a.totals.Reused += stored.Reused
		a.totals.Failed += stored.Failed
	}
	return err
}
