// Package progress lets long work say how far it is, without knowing who watches.
// A command puts a Tracker into its context; work that finds none reports to nobody.
package progress

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A Tracker lists the tasks under way. The zero value is ready for concurrent use.
type Tracker struct {
	mu    sync.Mutex
	tasks []*Task // oldest first
}

// A Task is one piece of long work. All its methods can be called on nil.
type Task struct {
	tracker     *Tracker
	label       string
	started     time.Time
	done, total atomic.Int64
}

// Status is a task as it stood at one moment.
type Status struct {
	Label   string
	Elapsed time.Duration
	// Done of Total is how far it is. If Total is not known it is 0, and Done counts warp instructions.
	Done, Total int64
}

type trackerKey struct{}

// With returns a context whose tasks are listed by t.
func With(ctx context.Context, t *Tracker) context.Context {
	return context.WithValue(ctx, trackerKey{}, t)
}

// From returns the tracker of ctx, or nil.
func From(ctx context.Context) *Tracker {
	t, _ := ctx.Value(trackerKey{}).(*Tracker)
	return t
}

// Start begins a task, which is labelled as in "executing saxpy". It returns nil if ctx has no tracker.
func Start(ctx context.Context, verb, subject string) *Task {
	t := From(ctx)
	if t == nil {
		return nil
	}
	task := &Task{tracker: t, label: verb + " " + subject, started: time.Now()}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.tasks = append(t.tasks, task)
	return task
}

// Set records how far the task is.
func (t *Task) Set(done, total int64) {
	if t != nil {
		t.done.Store(done)
		t.total.Store(total)
	}
}

// End takes the task off its tracker's list.
func (t *Task) End() {
	if t == nil {
		return
	}
	t.tracker.mu.Lock()
	defer t.tracker.mu.Unlock()
	t.tracker.tasks = slices.DeleteFunc(t.tracker.tasks, func(other *Task) bool { return other == t })
}

// Longest returns the task that has run longest, if that is at least the given time.
func (t *Tracker) Longest(least time.Duration) (Status, bool) {
	if t == nil {
		return Status{}, false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.tasks) == 0 {
		return Status{}, false
	}
	task := t.tasks[0]
	s := Status{Label: task.label, Elapsed: time.Since(task.started), Done: task.done.Load(), Total: task.total.Load()}
	return s, s.Elapsed >= least
}
