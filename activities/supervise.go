package activities

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"

	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/internal/progress"
	"github.com/smfarm/smfarm/store"
)

const (
	heartbeatInterval = time.Second
	// stateInterval is how soon a task notices that its campaign was paused or cancelled.
	stateInterval = 500 * time.Millisecond
	// drainTime is how long a stopping worker lets its running simulations go on.
	drainTime = 300 * time.Millisecond
)

type workerKey struct{}

// DrainWhenDone returns a background context for activities. Once ctx has ended,
// they end their simulations, store the finished ones, and report how far they got.
func DrainWhenDone(ctx context.Context) context.Context {
	return context.WithValue(progress.With(context.Background(), progress.From(ctx)), workerKey{}, ctx)
}

// workerOf returns the context that was given to DrainWhenDone.
func workerOf(task context.Context) context.Context {
	if worker, ok := task.Value(workerKey{}).(context.Context); ok {
		return worker
	}
	return context.Background()
}

func draining(task context.Context) bool { return workerOf(task).Err() != nil }

// supervise tells Temporal that a task is alive until end is called. The context that it returns
// ends soon after the worker begins to drain, or with campaign.ErrNotRunning when the revision stops.
func (a *Activities) supervise(task context.Context, id store.RevisionID) (_ context.Context, end func()) {
	work, stopWork := context.WithCancelCause(task)
	alive, stopLoops := context.WithCancel(task)
	var loops sync.WaitGroup
	repeat := func(interval time.Duration, do func()) {
		loops.Go(func() {
			for tick := time.Tick(interval); ; {
				select {
				case <-tick:
					do()
				case <-alive.Done():
					return
				}
			}
		})
	}
	// The two are apart, so that a slow database delays no heartbeat.
	repeat(heartbeatInterval, func() { activity.RecordHeartbeat(task) })
	repeat(stateInterval, func() {
		if r, err := a.db.Revision(alive, id); errors.Is(err, store.ErrNotFound) || err == nil && r.State != store.Running {
			stopWork(campaign.ErrNotRunning)
		}
	})
	forgetWorker := context.AfterFunc(workerOf(task), func() { time.AfterFunc(drainTime, func() { stopWork(nil) }) })
	return work, func() {
		forgetWorker()
		stopLoops()
		stopWork(nil)
		loops.Wait()
	}
}
