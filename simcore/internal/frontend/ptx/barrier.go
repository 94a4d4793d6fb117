package ptx

import (
	"math/bits"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// barrier is one of a block's numbered barriers.
type barrier struct {
	arrived, expected int // warps; expected is 0 for all that are running
	waiting           []*warp
	threads, votes    int // of a reduction
}

// part is the lanes that came to a barrier by one instruction.
type part struct {
	frame  *frame
	pc     int
	active uint64
	*arrival
}

// arrival is what a barrier instruction asks for.
type arrival struct {
	threads      row // how many take part, or noRow for all
	waits        bool
	reduction    string // popc, and, or; or ""
	vote, result row
}

func (d *decoder) barrier() {
	d.op.cost = accessCost
	if d.Take("cluster") {
		d.clusterBarrier()
		return
	}
	if d.Take("warp") {
		d.require(d.Take("sync"))
		d.synchronises(d.source(0, syntax.B32), noRow).skipsAbsent = false
		d.does(trace.Nop, func(*warp, uint64) {})
		return
	}
	d.Take("cta")
	d.Take("aligned")
	kind := d.OneOf("sync", "arrive", "red")
	d.require(kind != "")
	a := &arrival{threads: noRow, waits: kind != "arrive"}
	first, end := 0, len(d.in.Operands)
	if kind == "red" {
		a.reduction, first, end = d.OneOf("popc", "and", "or"), 1, max(end-1, 2)
		a.result, a.vote = d.result(), d.source(end, syntax.Pred)
		d.require(a.reduction != "" && d.Type() != syntax.NoType)
	}
	d.op.syncPoint = &syncPoint{members: noRow, sent: noRow, barrier: d.source(first, syntax.U32), yields: !a.waits}
	if end > first+1 {
		a.threads = d.source(first+1, syntax.U32)
		d.assumeWarpOfAtMost32()
	}
	d.op.recordsItself = true // when the whole warp has arrived
	d.does(trace.Barrier, func(w *warp, active uint64) {
		w.arrived = append(w.arrived, part{w.frame, w.pc - 1, active, a})
	})
}

// arriveAtBarrier counts the warp, all of whose lanes have come, at a barrier of its block.
func (w *warp) arriveAtBarrier(id int) {
	last := w.arrived[len(w.arrived)-1]
	if id >= trace.Barriers {
		w.failLane(lowest(last.active), "uses barrier %d; they are numbered from 0 to %d", id, trace.Barriers-1)
		return
	}
	b := &w.block.barriers[id]
	w.block.usedBarriers |= 1 << id
	if b.expected = 0; last.threads != noRow {
		b.expected = (int(uint32(last.frame.get(last.threads, lowest(last.active)))) + w.warpSize - 1) / w.warpSize
	}
	for i, p := range w.arrived {
		if p.reduction != "" {
			b.threads += bits.OnesCount64(p.active)
			b.votes += bits.OnesCount64(p.frame.truths(p.vote) & p.active)
		}
		switch {
		case w.log == nil:
		case i < len(w.arrived)-1:
			w.log.Exec(p.frame.first+p.frame.ops[p.pc].index, p.active)
		default:
			w.log.Barrier(p.frame.first+p.frame.ops[p.pc].index, p.active, id, b.expected, p.waits)
		}
	}
	if b.arrived++; last.waits {
		w.state, b.waiting = atBarrier, append(b.waiting, w)
	} else {
		// The warps that it has let through should run before it arrives again.
		w.arrived, w.yielded = w.arrived[:0], true
	}
	b.openIfComplete(w.block.running)
}

func (b *barrier) openIfComplete(running int) {
	if b.arrived == 0 || b.arrived < b.expected || b.expected == 0 && b.arrived < running {
		return
	}
	for _, w := range b.waiting {
		for _, p := range w.arrived {
			if p.reduction != "" {
				for lane := range vector.Each(p.active) {
					p.frame.set(p.result, lane, b.outcome(p.reduction))
				}
			}
		}
		w.state, w.arrived = runnable, w.arrived[:0]
	}
	*b = barrier{waiting: b.waiting[:0]}
}

func (b *barrier) outcome(reduction string) uint64 {
	switch reduction {
	case "and":
		return bit(b.votes == b.threads)
	case "or":
		return bit(b.votes > 0)
	}
	return uint64(b.votes)
}

// retire notes that a warp has finished, so that barriers wait for it no longer.
func (b *block) retire() {
	b.running--
	for id := range vector.Each(b.usedBarriers) {
		b.barriers[id].openIfComplete(b.running)
	}
}
