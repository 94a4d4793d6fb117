package affine

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// A trace holds what warps do to mbarriers, not what comes of it. So a warp can be followed alone, with
// every wait taken to end. That they all do end is left to the executor: see [recorder.crossCheck].

// mbarrier decodes an instruction on an mbarrier.
func (d *decoder) mbarrier() {
	in, modifiers := d.in, d.in.ReadModifiers()
	form := ptx.ReadMBarrierForm(in.Instruction, modifiers)
	if form.Signals == nil {
		d.refused = d.needed // only the executor knows a pending count
		return
	}
	barrier, value := d.address(form.Address, modifiers.Space(), ptx.MBarrierBytes), d.number(uint64(form.Signals[0].Value))
	if form.TakesValue {
		value = d.source(in.Operands[form.Address+1], syntax.B64).slot
	}
	if d.needed && form.Address > 0 {
		in.results = d.results()
	}
	in.action, in.record = async, func(w *warp, active uint64) { w.signal(in, &form, &barrier, value, active) }
}

func (w *warp) signal(in *instruction, form *ptx.MBarrierForm, barrier *memoryOperand, value slot, active uint64) {
	values := w.mbarrierOperand(form, value, active)
	w.signals = w.signals[:0]
	for lane := range each(active) {
		rank, offset := w.locateShared(barrier, lane, ptx.MBarrierBytes)
		for i, s := range form.Signals {
			if s.Offset, s.Remote = offset, rank != w.rank; s.Remote {
				s.Rank = uint8(rank)
			}
			if i == 0 {
				s.Value = uint32(values[lane])
			}
			if form.Waits() {
				s.Kind, s.Value = trace.AwaitOwnPhase, 0
				if parity, isToken := form.Phase(values[lane]); !isToken {
					s.Kind, s.Value = trace.AwaitPhase, uint32(parity)
				}
				w.awaited = awaited{w.pc, s}
			}
			if s.Value > ptx.MaxMBarrierCount || s.Kind == trace.Init && s.Value == 0 || s.Remote && form.Waits() {
				w.fail(errFault)
			}
			w.signals = append(w.signals, s)
		}
	}
	if in.results != nil {
		result := uint64(ptx.AnyToken) // which has no use but in a wait
		if form.Waits() {
			result = 1
		}
		w.write(in.results[0], active, slices.Repeat([]uint64{result}, w.warpSize), nil)
	}
	w.template.Log.MBarrier(w.traceIndex(), active, w.signals...)
}

// mbarrierOperand returns the values of a slot, and keeps those of its bits constant that an instruction heeds.
func (w *warp) mbarrierOperand(form *ptx.MBarrierForm, s slot, lanes uint64) []uint64 {
	r, period := w.read(s, lanes), int64(1<<32)
	if form.Signals[0].Kind == trace.AwaitPhase {
		period = 2
	}
	for _, p := range r.parts {
		if p.lanes&lanes != 0 {
			w.keepMultiple(p.variation, period)
		}
	}
	return r.values
}

// locateShared returns the block and the offset of some bytes of shared memory that a lane points at.
// They must be the same in all blocks and trips.
func (w *warp) locateShared(a *memoryOperand, lane int, size uint64) (rank int, offset uint32) {
	w.fixed(a.base, 1<<lane)
	m, at, _ := w.locateBytes(a, lane, size)
	if m.Space != trace.Shared {
		w.fail(errFault)
	}
	return m.Rank, uint32(at)
}

// locateBytes keeps some bytes that a lane points at within one memory. It returns their offset in it, and how that varies.
func (w *warp) locateBytes(a *memoryOperand, lane int, size uint64) (ptx.Memory, uint64, variation) {
	base := w.read(a.base, 1<<lane)
	v, _ := variationAt(base.parts, lane)
	m, offset := w.keepInside(a, (base.values[lane]+a.offset)&a.significant, v, size)
	return m, offset, v
}

// keepInside makes sure that some bytes from a pointer lie aligned in one memory, and returns their offset in it.
func (w *warp) keepInside(a *memoryOperand, pointer uint64, v variation, size uint64) (ptx.Memory, uint64) {
	m := w.locate(a, pointer)
	offset := pointer - m.Origin
	if m.Size < size || offset > m.Size-size || offset%a.align != 0 || a.writes && m.Space == trace.Constant {
		w.fail(errFault)
		return m, 0
	}
	w.bound(v, interval{-int64(offset), int64(m.Size - size - offset)})
	w.keepMultiple(v, int64(a.align))
	return m, offset
}

// awaited is a wait for a phase, and the instruction that did it.
type awaited struct {
	pc int
	trace.Signal
}

// notePipeline is called after each trip of a loop. The trips of a pipeline are alike only after it has
// gone through its stages twice, since phases alternate. That shows when a trip ends with the same wait as
// an earlier one, and the attempts to prove the loop then start afresh with that period.
func (w *warp) notePipeline(l *loop) {
	n := len(l.awaited)
	if l.provenPeriod > 1 || n > longestPeriod {
		return
	}
	if n > 0 && l.awaited[n-1] != w.awaited && w.proof.head == nil {
		for i, earlier := range slices.Backward(l.awaited) {
			if earlier == w.awaited {
				l.provenPeriod, l.period, l.failures, l.watching, l.watchAt = n-i, n-i, 0, false, l.trips
				break
			}
		}
	}
	l.awaited = append(l.awaited, w.awaited)
}
