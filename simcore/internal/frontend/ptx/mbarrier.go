package ptx

import (
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// phaseBarrier is an mbarrier object: a barrier in a word of shared memory, which threads poll.
type phaseBarrier struct {
	pending, expected, bytes uint64 // arrivals, and bytes of transfers, that the phase waits for
	phase                    uint64
}

const (
	countBits = 21
	countMask = 1<<countBits - 1
)

func unpackBarrier(word uint64) phaseBarrier {
	return phaseBarrier{word & countMask, word >> countBits & countMask, word >> (2 * countBits) & countMask, word >> 63}
}

func (b *phaseBarrier) pack() uint64 {
	return b.pending&countMask | b.expected&countMask<<countBits | b.bytes&countMask<<(2*countBits) | b.phase<<63
}

// arrive counts arrivals, and returns the state from before any change of phase.
func (b *phaseBarrier) arrive(count uint64) uint64 {
	state := b.pack()
	if b.pending -= count; (b.pending|b.bytes)&countMask == 0 {
		b.pending, b.phase = b.expected, b.phase^1
	}
	return state
}

func (d *decoder) memoryBarrier() {
	d.skipOrdering()
	d.Type()
	name := d.OneOf("init", "inval", "arrive", "arrive_drop", "expect_tx", "complete_tx", "test_wait", "try_wait", "pending_count")
	switch name {
	case "init":
		d.onBarrier(trace.Store, 0, d.source(1, syntax.U32), func(b *phaseBarrier, count uint64) uint64 {
			*b = phaseBarrier{pending: count, expected: count}
			return 0
		})
	case "inval":
		d.onBarrier(trace.Store, 0, d.number(0), func(*phaseBarrier, uint64) uint64 { return 0 })
	case "expect_tx", "complete_tx":
		sign := 1 - 2*bit(name == "complete_tx")
		d.onBarrier(trace.Atomic, 0, d.source(1, syntax.U32), func(b *phaseBarrier, bytes uint64) uint64 {
			b.bytes += sign * bytes
			return b.arrive(0)
		})
	case "arrive", "arrive_drop":
		d.barrierArrival(name == "arrive_drop")
	case "test_wait", "try_wait":
		phaseBit := 63 * bit(!d.Take("parity"))
		d.op.racy = true
		d.onBarrier(trace.Load, 1, d.source(2, syntax.B64), func(b *phaseBarrier, state uint64) uint64 {
			return b.phase ^ state>>phaseBit&1
		})
	default:
		d.require(name != "")
		result, state := d.result(), d.source(1, syntax.B64)
		d.does(trace.Logic, func(w *warp, active uint64) {
			for lane := range vector.Each(active) {
				w.frame.set(result, lane, unpackBarrier(w.frame.get(state, lane)).pending)
			}
		})
	}
}

func (d *decoder) barrierArrival(drop bool) {
	d.Take("noComplete")
	withBytes, operand := d.Take("expect_tx"), d.number(1)
	if len(d.in.Operands) > 2 {
		operand = d.source(2, syntax.U32)
	}
	d.onBarrier(trace.Atomic, 1, operand, func(b *phaseBarrier, count uint64) uint64 {
		if withBytes {
			b.bytes, count = b.bytes+count, 1
		}
		b.expected -= count * bit(drop)
		return b.arrive(count)
	})
}

// arriveAfterCopies decodes cp.async.mbarrier.arrive. Without .noinc it expects one more arrival
// and then makes it, which changes nothing.
func (d *decoder) arriveAfterCopies() {
	d.require(d.Take("arrive") && d.Take("b64"))
	d.onBarrier(trace.Fence, 0, d.number(bit(d.Take("noinc"))), (*phaseBarrier).arrive)
}

// onBarrier has each lane apply a change to the object at the i-th operand. A result, if that is
// not the first operand, is what the change returns.
func (d *decoder) onBarrier(class trace.Class, i int, operand row, change func(b *phaseBarrier, operand uint64) uint64) {
	const size = 8
	a, result := d.address(i, d.Space(), size), d.extraRow(extra{kind: extraSink})
	if i > 0 {
		result = d.result()
	}
	a.writes, a.updates, a.unrecorded, d.op.inst.Bytes = true, true, class == trace.Fence, size
	d.does(class, func(w *warp, active uint64) {
		w.accessByLane(a, active, func(data []byte, reached uint64) {
			for lane := range vector.Each(reached) {
				cell := data[w.offsets[lane]:]
				b := unpackBarrier(loadBytes(cell, size))
				w.frame.set(result, lane, change(&b, w.frame.get(operand, lane)))
				storeBytes(cell, size, b.pack())
			}
		})
	})
}
