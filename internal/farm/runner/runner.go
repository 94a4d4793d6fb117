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

	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/trace"
	"github.com/smfarm/smfarm/simcore/workload"
)

// Options configure an Engine. The zero value is usable, except for Isolate.
type Options struct {
	Processors int    // 0 for all
	TraceDir   string // of the disk cache; "" for none
	// ChildArgs make this program call Serve, for Isolate.
	ChildArgs []string
	// BeforeEach is called before each simulation. Fault tests make it panic or exit.
	BeforeEach func(*simcore.Config)
}

// An Engine gives its processors to one call of Run after another. A call keeps
// a processor until it has no more for it, so short simulations never take turns with long ones.
type Engine struct {
	options   Options
	slots     chan struct{}
	workloads shelf
}

// New returns an idle engine.
func New(options Options) *Engine {
	if options.Processors == 0 {
		options.Processors = runtime.GOMAXPROCS(0)
	}
	return &Engine{
		options:   options,
		slots:     make(chan struct{}, options.Processors),
		workloads: shelf{byHash: make(map[string]*shelved)},
	}
}

// Processors returns how many simulations can run at once.
func (e *Engine) Processors() int { return cap(e.slots) }

// Busy returns how many are running.
func (e *Engine) Busy() int { return len(e.slots) }

// A Runner simulates points of one workload in order, and returns a result for each.
// It asks enough, with the number begun so far, before it begins another. Results
// that it did not reach, because of that or because ctx ended, have no status.
type Runner func(ctx context.Context, w *workload.Workload, points []sweep.Point, enough func(begun int) bool) ([]simcore.Result, error)

// Never is the enough of a Runner that is to simulate every point.
func Never(int) bool { return false }

// Run is the Runner that works in this process, through the memo.
func (e *Engine) Run(ctx context.Context, w *workload.Workload, points []sweep.Point, enough func(int) bool) ([]simcore.Result, error) {
	results, memo := make([]simcore.Result, len(points)), &e.workloads.use(w.Hash(), w).memo
	if len(points) > 0 {
		// Most points share one trace. While it is built, the processors are better left to others.
		simulate(ctx, w, &points[0], func(*trace.Trace) (simcore.Result, error) { return simcore.Result{}, nil })
	}
	// A design that shares its timing with an earlier one is put off to the end,
	// when the memo has that timing. Begun now, it might repeat a run still under way.
	groups := groups{leaders: make(map[TimingID]int)}
	e.spread(ctx, len(points), enough, func(i int) {
		results[i] = simulate(ctx, w, &points[i], func(tr *trace.Trace) (simcore.Result, error) {
			if !groups.leads(i, IdentifyTiming(&points[i].Config, tr)) {
				return simcore.Result{}, nil
			}
			return e.replay(ctx, memo, &points[i].Config, tr)
		})
	})
	for _, f := range groups.followers {
		// This takes microseconds, unless the leader failed and left the memo nothing.
		if i := f.point; results[f.leader].Status != simcore.Failed || !enough(i) {
			results[i] = simulate(ctx, w, &points[i], func(tr *trace.Trace) (simcore.Result, error) {
				return e.replay(ctx, memo, &points[i].Config, tr)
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
	trace *trace.Trace
	hash  uint64
}

var timingSeed = maphash.MakeSeed()

// IdentifyTiming returns the TimingID of a design on a trace.
func IdentifyTiming(config *simcore.Config, tr *trace.Trace) TimingID {
	key, _ := simcore.TimingKeyOf(*config, tr) // designs that need no run may as well be alike
	return TimingID{tr, maphash.Comparable(timingSeed, key)}
}

// spread calls do for 0 to n-1, on each processor as it comes free.
func (e *Engine) spread(ctx context.Context, n int, enough func(int) bool, do func(int)) {
	var next atomic.Int64
	var lanes sync.WaitGroup
	waiting, over := context.WithCancel(ctx)
	defer over()
	for range min(n, e.Processors()) {
		lanes.Go(func() {
			select {
			case e.slots <- struct{}{}:
				defer func() { <-e.slots }()
			case <-waiting.Done():
				return
			}
			defer over() // nothing is left for a lane that still waits
			for i := int(next.Add(1) - 1); i < n && ctx.Err() == nil && !enough(i); i = int(next.Add(1) - 1) {
				do(i)
			}
		})
	}
	lanes.Wait()
}

func (e *Engine) replay(ctx context.Context, memo *simcore.Memo, config *simcore.Config, tr *trace.Trace) (simcore.Result, error) {
	if e.options.BeforeEach != nil {
		e.options.BeforeEach(config)
	}
	return memo.Run(ctx, *config, tr)
}

// simulate hands a point's trace to replay, and turns whatever goes wrong into a result.
func simulate(ctx context.Context, w *workload.Workload, p *sweep.Point, replay func(*trace.Trace) (simcore.Result, error)) (result simcore.Result) {
	defer func() {
		if cause := recover(); cause != nil {
			result = failure("panic: %v", cause)
		}
	}()
	if p.Invalid != "" {
		return simcore.Result{Status: simcore.Infeasible, Reason: p.Invalid}
	}
	tr, err := Trace(ctx, w, p)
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
func Trace(ctx context.Context, w *workload.Workload, p *sweep.Point) (*trace.Trace, error) {
	w, err := w.With(p.Software)
	if err != nil {
		return nil, err
	}
	return w.Trace(ctx, p.Config)
}

func failure(format string, args ...any) simcore.Result {
	return simcore.Result{Status: simcore.Failed, Reason: fmt.Sprintf(format, args...)}
}
