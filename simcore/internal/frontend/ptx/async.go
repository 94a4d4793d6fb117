package ptx

import (
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// asyncCopy decodes cp.async and its kin. A copy is done at once; only the trace waits for it.
func (d *decoder) asyncCopy() {
	nothing := func(*warp, uint64) {}
	switch {
	case d.in.Has("bulk"):
		d.bulk()
	case !d.require(d.Take("async")):
	case d.Take("commit_group"):
		d.does(trace.AsyncCommit, nothing)
	case d.Take("wait_group"):
		d.op.inst.Work = uint32(d.operand(0).Bits)
		d.does(trace.AsyncWait, nothing)
	case d.Take("wait_all"):
		d.does(trace.Fence, nothing)
	case d.Take("mbarrier"):
		d.memoryBarrier()
	default:
		d.copyToShared()
	}
}

func (d *decoder) copyToShared() {
	d.op.inst.BypassL1 = d.in.Has("cg")
	d.skipOrdering()
	size, target, source := d.operand(2).Bits, d.Space(), d.Space()
	if !d.require(target == syntax.SpaceShared && source == syntax.SpaceGlobal && (size == 4 || size == 8 || size == 16)) {
		return
	}
	to, from := d.address(0, target, int(size)), d.address(1, source, int(size))
	to.writes, to.unrecorded, from.reads = true, true, true
	d.op.inst.Bytes, d.op.cost = uint8(size), slowCost
	c := &asyncCopy{to: to, from: from, wanted: d.bytesWanted(size)}
	d.does(trace.AsyncCopy, c.run)
}

// asyncCopy is a copy from global to shared memory.
type asyncCopy struct {
	to, from *access
	wanted   row // how many bytes come from the source; the rest are zeros
}

func (c *asyncCopy) run(w *warp, active uint64) {
	if n, ok := w.frame.register(c.wanted).Uniform(); !ok || uint64(uint32(n)) < c.from.size || w.tracking || !c.copyWhole(w, active) {
		c.copyByLane(w, active)
	}
}

// copyWhole reports false, and does nothing, unless both sides have patterns.
func (c *asyncCopy) copyWhole(w *warp, active uint64) bool {
	to, ok := w.locate(c.to, active)
	if !ok {
		return false
	}
	if to.Transient { // the next one takes its place
		w.pattern = *to.Pattern
		to.Pattern = &w.pattern
	}
	from, ok := w.locate(c.from, active)
	if ok && !w.task.skipped {
		w.planes = w.planes[:0]
		for i := range c.from.size / 4 {
			low, _ := w.loaded[i].Overwrite()
			w.planes = append(w.planes, low)
		}
		from.LoadWords(w.planes)
		to.StoreWords(w.planes)
	}
	return ok
}

func (c *asyncCopy) copyByLane(w *warp, active uint64) {
	size := c.from.size
	staged := func(lane int) []byte { return w.staged[uint64(lane)*size:][:size] }
	clear(w.staged[:uint64(w.warpSize)*size])
	w.computePointers(c.from)
	for left, wanted := active, w.read(w.frame, c.wanted, &w.values); left != 0; {
		n, same := firstGroup(wanted, left, 1<<32-1)
		left &^= same
		part := *c.from
		if part.size = min(n, size); n == 0 {
			continue
		}
		w.resolveLanes(&part, same, func(data []byte, reached uint64) {
			for lane := range vector.Each(reached) {
				copy(staged(lane)[:part.size], data[w.offsets[lane]:])
			}
		})
	}
	w.accessByLane(c.to, active, func(data []byte, reached uint64) {
		for lane := range vector.Each(reached) {
			copy(data[w.offsets[lane]:], staged(lane))
		}
	})
}

// bytesWanted returns the row that says how much of a copy comes from its source.
func (d *decoder) bytesWanted(size uint64) row {
	operands := len(d.in.Operands)
	if d.in.Has("L2::cache_hint") {
		operands--
	}
	if operands < 4 {
		return d.number(size)
	}
	if o := d.operand(3); o.Kind != syntax.KindRegister || d.Registers[o.Reg].Type != syntax.Pred {
		return d.source(3, syntax.U32)
	}
	return d.mapped(d.source(3, syntax.Pred), func(ignore uint64) uint64 { return size * (1 - ignore&1) })
}
