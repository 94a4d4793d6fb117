package ptx

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// gate holds a warp before an instruction until other warps have done something. The instruction then
// executes once, so a trace has a dependency where a GPU would poll.
//
// A test of an mbarrier has a gate too, although it could fail at once: that it is executed late is
// one of the orders that a GPU allows. Only when no warp of the cluster can run does it time out.
type gate struct {
	isOpen   func(w *warp, active uint64) bool
	describe func(w *warp, active uint64) string // what the warp waits for
	timesOut bool
}

// stall is what a cluster remembers of the times that none of its warps could run, since an mbarrier last changed.
type stall struct {
	stalls   int
	deadlock error // describes the first
}

// After so many stalls, tests of mbarriers time out, and after so many, that is taken not to help.
const (
	stallsBeforeTimeOut = 32
	maxStalls           = 1 << 10
)

// mayPass reports whether the current path may execute its next instruction, which has a gate.
func (w *warp) mayPass() bool {
	o := w.next()
	active := w.frame.enabled(o, w.mask)
	if active == 0 || w.timedOut {
		return true
	}
	w.prepare(o)
	return o.gate.isOpen(w, active)
}

// breakStall finds a way on for a cluster in which no warp can run, or fails the launch.
func (m *machine) breakStall(c *cluster) {
	if c.stalls++; c.stalls == 1 {
		c.deadlock = m.describeDeadlock(c)
	}
	if c.stalls <= stallsBeforeTimeOut && c.switchPaths() || c.stalls < maxStalls && c.timeOut() {
		m.counts.Irregular = true
	} else {
		m.err = c.deadlock
	}
}

// switchPaths lets other lanes run in the warps that stand at gates, and reports whether there are any.
func (c *cluster) switchPaths() (switched bool) {
	for _, w := range c.warps {
		if w.state != atGate {
			continue
		}
		if w.ready = slices.Insert(w.ready, 0, w.path); len(w.ready) > 1 || w.releaseJoin() {
			w.take()
			w.state, switched = runnable, true
		} else {
			w.ready = w.ready[:0]
		}
	}
	return switched
}

// timeOut lets the warps through that stand at tests of mbarriers, and reports whether there are any.
func (c *cluster) timeOut() (found bool) {
	for _, w := range c.warps {
		if w.state == atGate && w.next().gate.timesOut {
			w.state, w.timedOut, found = runnable, true, true
		}
	}
	return found
}

// findRetryLoops marks the instructions that lie on a way from a test of an mbarrier back to it, on which
// nothing else is accessed or waited for. How often such a loop runs changes nothing but the time.
func (f *function) findRetryLoops(successors [][]int) {
	var predecessors [][]int
	for pc := range f.Body {
		if g := f.ops[pc].gate; g == nil || !g.timesOut {
			continue
		}
		if predecessors == nil {
			predecessors = reversed(successors)
		}
		before := f.quietlyReached(pc, predecessors)
		for after := range f.quietlyReached(pc, successors) {
			f.ops[after].retries = f.ops[after].retries || before[after]
		}
	}
	for pc := range f.Body {
		if o := &f.ops[pc]; o.racy && predecessors != nil {
			o.racy = o.gate != nil && !o.retries || o.gate == nil && (o.compute == nil || !f.servesOnlyRetries(o))
		}
	}
}

func reversed(successors [][]int) [][]int {
	predecessors := make([][]int, len(successors)+1)
	for pc, list := range successors {
		for _, next := range list {
			predecessors[next] = append(predecessors[next], pc)
		}
	}
	return predecessors
}

// quietlyReached returns the instructions that some edges lead to from one, through nothing but arithmetic and branches.
func (f *function) quietlyReached(start int, edges [][]int) map[int]bool {
	reached := map[int]bool{}
	for queue := slices.Clone(edges[start]); len(queue) > 0; queue = queue[1:] {
		pc := queue[0]
		if o := &f.ops[pc]; !reached[pc] && !o.implied && (pc == start || o.jumps || o.inst.Class < trace.Tensor) {
			reached[pc], queue = true, append(queue, edges[pc]...)
		}
	}
	return reached
}

// servesOnlyRetries reports whether all that is computed from an instruction's results is computed
// in retry loops. That holds of the clock by which a waiting thread backs off.
func (f *function) servesOnlyRetries(source *op) bool {
	derived := f.derivedFrom(source.writes)
	return !slices.ContainsFunc(f.ops, func(o op) bool { return !o.retries && o.readsAny(derived) })
}

// derivedFrom marks some rows, and those that arithmetic ever computes from them.
func (f *function) derivedFrom(rows []row) []bool {
	derived := make([]bool, f.rows)
	for len(rows) > 0 {
		for _, r := range rows {
			derived[r] = true
		}
		rows = nil
		for pc := range f.ops {
			if o := &f.ops[pc]; o.compute != nil && o.readsAny(derived) {
				rows = append(rows, slices.DeleteFunc(slices.Clone(o.writes), func(r row) bool { return derived[r] })...)
			}
		}
	}
	return derived
}

func (o *op) readsAny(marked []bool) bool {
	return slices.ContainsFunc(o.reads, func(r row) bool { return marked[r] })
}
