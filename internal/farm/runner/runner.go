// Package runner runs simulations on all of a process's processors, and keeps a
// bad one from harming the rest.
package runner

import (
	"context"
	"fmt"
	"hash/maphash"
	"runtime"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/internal/progress"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/trace"
	"github.com/smfarm/smfarm/simcore/workload"
)

// Options configure a Pool. The zero value is usable, except for Isolate.
type Options struct {
	Processors int    // 0 for all
	TraceDir   string // of the disk cache; "" for none
	// ChildArgs make this program call Serve, for Isolate.
	ChildArgs []string
	// BeforeEach is called before each simulation. Fault tests make it panic or exit.
	BeforeEach func(*simcore.Config)
}

// A Pool gives its processors to one call of Run after another. A call keeps
// a processor until it has no more for it, so short simulations never take turns with long ones.
type Pool struct {
	options   Options
	slots     chan struct{}
	workloads workloadCache
}

// New returns an idle pool.
func New(options Options) *Pool {
	if options.Processors == 0 {
		options.Processors = runtime.GOMAXPROCS(0)
	}
	return &Pool{options: options, slots: make(chan struct{}, options.Processors)}
}

// Processors returns how many simulations can run at once.
func (p *Pool) Processors() int { return cap(p.slots) }

// Busy returns how many are running.
func (p *Pool) Busy() int { return len(p.slots) }

// A Runner simulates points of one workload in order, and returns a result for each.
// Results that it did not reach, because of stop or because ctx ended, have no status.
type Runner func(ctx context.Context, w *workload.Workload, points []sweep.Point, stop Stop) ([]simcore.Result, error)

// A Stop is asked before each simulation, with the number begun so far, whether to begin no more.
// A nil Stop lets all run.
type Stop func(begun int) bool

func (s Stop) at(begun int) bool { return s != nil && s(begun) }

// Run is the Runner that works in this process, through the memo.
func (p *Pool) Run(ctx context.Context, w *workload.Workload, points []sweep.Point, stop Stop) ([]simcore.Result, error) {
	results, memo := make([]simcore.Result, len(points)), &p.keep(w).memo
	if len(points) > 0 {
		// Most points share one trace. While it is built, the processors are better left to others.
		simulate(ctx, w, &points[0], func(*trace.Trace) (simcore.Result, error) { return simcore.Result{}, nil })
	}
	// A design that shares its timing with an earlier one is put off to the end,
	// when the memo has that timing. Begun now, it might repeat a run still under way.
	groups := groups{leaders: make(map[TimingID]int)}
	p.spread(ctx, len(points), stop, func(i int) {
		results[i] = simulate(ctx, w, &points[i], func(tr *trace.Trace) (simcore.Result, error) {
			if !groups.leads(i, IdentifyTiming(&points[i].Config, tr)) {
				return simcore.Result{}, nil
			}
			return p.replay(ctx, w, memo, &points[i].Config, tr)
		})
	})
	for _, f := range groups.followers {
		// This takes microseconds, unless the leader failed and left the memo nothing.
		if i := f.point; results[f.leader].Status != simcore.Failed || !stop.at(i) {
			results[i] = simulate(ctx, w, &points[i], func(tr *trace.Trace) (simcore.Result, error) {
				return p.replay(ctx, w, memo, &points[i].Config, tr)
			})
		}
	}
	return results, ctx.Err()
}

// groups sorts the points of one call of Run by their timing.
type groups struct {
	mu        sync.Mutex
	leaders   map[TimingID]int
	followers []follower
}

type follower struct{ point, leader int }

// leads reports whether a point is the first with its timing.
func (g *groups) leads(point int, id TimingID) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	leader, led := g.leaders[id]
	if led {
		g.followers = append(g.followers, follower{point, leader})
	} else {
		g.leaders[id] = point
	}
	return !led
}

// A TimingID is equal for designs that share a timing run, and very rarely for others.
// It serves to plan work; only the memo decides what is shared.
type TimingID struct {
	trace weak.Pointer[trace.Trace] // so that an id keeps no trace in memory
	hash  uint64
}

var timingSeed = maphash.MakeSeed()

// IdentifyTiming returns the TimingID of a design on a trace.
func IdentifyTiming(config *simcore.Config, tr *trace.Trace) TimingID {
	key, _ := simcore.TimingKeyOf(*config, tr) // designs that need no run may as well be alike
	return TimingID{weak.Make(tr), maphash.Comparable(timingSeed, key)}
}

// spread calls do for 0 to n-1, on each processor as it comes free.
func (p *Pool) spread(ctx context.Context, n int, stop Stop, do func(int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	waiting, stopWaiting := context.WithCancel(ctx)
	defer stopWaiting()
	for range min(n, p.Processors()) {
		workers.Go(func() {
			select {
			case p.slots <- struct{}{}:
				defer func() { <-p.slots }()
			case <-waiting.Done():
				return
			}
			defer stopWaiting() // nothing is left for a goroutine that still waits
			for i := int(next.Add(1) - 1); i < n && ctx.Err() == nil && !stop.at(i); i = int(next.Add(1) - 1) {
				do(i)
			}
		})
	}
	workers.Wait()
}

func (p *Pool) replay(ctx context.Context, w *workload.Workload, memo *simcore.Memo, config *simcore.Config, tr *trace.Trace) (simcore.Result, error) {
	if p.options.BeforeEach != nil {
		p.options.BeforeEach(config)
	}
	ctx, task := progress.Simulating(ctx, w.Name())
	defer task.End()
	return memo.Run(ctx, *config, tr)
}

// simulate hands a point's trace to replay, and turns whatever goes wrong into a result.
func simulate(ctx context.Context, w *workload.Workload, point *sweep.Point, replay func(*trace.Trace) (simcore.Result, error)) (result simcore.Result) {
	defer func() {
		if cause := recover(); cause != nil {
			result = failure("panic: %v", cause)
		}
	}()
	if point.Invalid != "" {
		return simcore.Result{Status: simcore.Infeasible, Reason: point.Invalid}
	}
	tr, err := Trace(ctx, w, point)
	if err == nil {
		result, err = replay(tr)
	}
	switch {
	case err == nil:
		return result
	case ctx.Err() != nil:
		return simcore.Result{}
	default:
		return failure("%v", err)
	}
}

// Trace returns what a point replays.
func Trace(ctx context.Context, w *workload.Workload, point *sweep.Point) (*trace.Trace, error) {
	w, err := w.With(point.Software)
	if err != nil {
		return nil, err
	}
	return w.Trace(ctx, point.Config)
}

func failure(format string, args ...any) simcore.Result {
	return simcore.Result{Status: simcore.Failed, Reason: fmt.Sprintf(format, args...)}
}
