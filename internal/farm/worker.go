package farm

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"go.temporal.io/sdk/worker"

	"github.com/smfarm/smfarm/activities"
	"github.com/smfarm/smfarm/internal/farm/runner"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/store"
	"github.com/smfarm/smfarm/workflows"
)

const (
	checkInInterval = 2 * time.Second
	pollInterval    = time.Second / 2
	// redriveAfter is how soon a workflow that Temporal has lost is started again.
	redriveAfter = 3 * time.Second
	// stopTimeout is how long a stopping worker waits for its tasks to store what they have.
	stopTimeout = 8 * time.Second
	// rateWindow is the time over which a worker's rate is measured.
	rateWindow = 10 * time.Second
)

// A Worker simulates for every running campaign of its farm that has its model version,
// and restarts those that an older version left unfinished.
type Worker struct {
	farm       *Farm
	id         string
	pool       *runner.Pool
	activities *activities.Activities
	health     health
}

// NewWorker returns a worker that simulates with a pool, and calls logf when a problem begins or ends.
func (f *Farm) NewWorker(pool *runner.Pool, logf func(format string, args ...any)) *Worker {
	host, _ := os.Hostname() // only a label; the random part makes the id unique
	id := fmt.Sprintf("%s/%d/%s", host, os.Getpid(), strings.ToLower(rand.Text()[:4]))
	return &Worker{farm: f, id: id, pool: pool, activities: activities.New(f.db, pool, id), health: health{logf: logf}}
}

// ID is the name under which status shows the worker.
func (w *Worker) ID() string { return w.id }

// Run works until ctx ends, and waits out any outage. It then drains: it ends its
// simulations, stores what it has, and hands the rest of its batches back.
func (w *Worker) Run(ctx context.Context) {
	var loops sync.WaitGroup
	loops.Go(func() { w.checkIn(ctx) })
	loops.Go(func() {
		every(ctx, checkInInterval, func() { w.health.set(ctx, temporalPart, w.farm.Check(ctx)) })
	})
	// A worker that is cut off from one server takes no work from the other, for
	// it would only keep that work from healthy workers.
	whileHealthy := func(needed part, do func(context.Context)) {
		every(ctx, pollInterval, func() {
			if w.health.isHealthy(needed) {
				do(ctx)
			}
		})
	}
	loops.Go(func() { whileHealthy(temporalPart, w.driveCampaigns) })
	refused := make(map[store.RevisionID]bool)
	loops.Go(func() { every(ctx, checkInInterval, func() { w.restartOutdated(ctx, refused) }) })
	whileHealthy(databasePart, w.poll)
	loops.Wait()

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = w.farm.db.CheckOut(ctx, w.id) // failing that, it drops out of the list by itself
}

// poll takes tasks until the worker stops, the database fails, or the SDK gives up for a reason that Check reports.
func (w *Worker) poll(workerCtx context.Context) {
	ctx, stopPolling := context.WithCancel(workerCtx)
	defer stopPolling()
	worker.SetBinaryChecksum("model-" + simcore.ModelVersion) // or the SDK would hash the whole program
	options := worker.Options{
		Identity:                     w.id,
		BackgroundActivityContext:    activities.DrainWhenDone(workerCtx),
		WorkerStopTimeout:            stopTimeout,
		MaxHeartbeatThrottleInterval: 2 * time.Second,
		StickyScheduleToStartTimeout: 2 * time.Second,
		DeadlockDetectionTimeout:     workflowTaskTimeout, // every processor is busy simulating
		// A workflow that cannot be replayed is ended, and started afresh from Postgres.
		WorkflowPanicPolicy: worker.FailWorkflow,
		OnFatalError:        func(error) { stopPolling() },
	}
	control := worker.New(w.farm.temporal, w.farm.taskQueue(), options)
	control.RegisterWorkflow(workflows.Campaign)

	options.DisableWorkflowWorker = true
	options.MaxConcurrentActivityExecutionSize = activities.BatchesPerWorker
	batches := worker.New(w.farm.temporal, activities.BatchQueue(w.farm.taskQueue()), options)
	w.activities.Register(control, batches)

	var running sync.WaitGroup
	for _, poller := range []worker.Worker{control, batches} {
		running.Go(func() {
			if poller.Start() != nil {
				stopPolling()
				return
			}
			<-ctx.Done()
			poller.Stop()
		})
	}
	every(ctx, pollInterval, func() {
		if !w.health.isHealthy(databasePart) {
			stopPolling()
		}
	})
	running.Wait()
}

// driveCampaigns starts the workflows of campaigns that were submitted, resumed or
// retried, or that Temporal has forgotten. Errors are left to the next call, and
// to the health checks to report.
func (w *Worker) driveCampaigns(ctx context.Context) {
	revisions, _ := w.farm.db.ClaimUndriven(ctx, simcore.ModelVersion, redriveAfter)
	for _, revision := range revisions {
		if w.farm.Drive(ctx, revision) != nil {
			return
		}
	}
}

// checkIn keeps the worker's row fresh, with its rate and its problem.
func (w *Worker) checkIn(ctx context.Context) {
	type sample struct {
		at     time.Time
		stored int64
	}
	samples := []sample{{at: time.Now()}}
	every(ctx, checkInInterval, func() {
		now, first := sample{time.Now(), w.activities.Totals().Stored}, samples[0]
		if samples = append(samples, now); now.at.Sub(first.at) > rateWindow {
			samples = samples[1:]
		}
		w.health.set(ctx, workPart, w.activities.RecentError())
		w.health.set(ctx, databasePart, w.farm.db.CheckIn(ctx, store.Worker{
			ID: w.id, ModelVersion: simcore.ModelVersion, Processors: w.pool.Processors(),
			Rate:    float64(now.stored-first.stored) / max(now.at.Sub(first.at).Seconds(), 1),
			Problem: w.health.problem(temporalPart, workPart),
		}))
	})
}

// every calls f at once, and then with pauses, until ctx ends.
func every(ctx context.Context, pause time.Duration, f func()) {
	for ctx.Err() == nil {
		f()
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}
