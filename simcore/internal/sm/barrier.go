package sm

import "github.com/smfarm/smfarm/simcore/internal/trace"

// barrier is one named barrier of a block.
type barrier struct {
	arrived, waiting int16
	expected         int16 // 0 for every running warp
}

// arrive counts the warp in, and reports whether it has stopped to wait. If so,
// it is released like the others, even if it was the last.
func (m *SM) arrive(w *warp, now int64) (parked bool) {
	arrival := trace.Arrival(w.stream[w.consumed])
	w.consumed++
	b := m.blocks[w.block]
	bar := &b.barriers[arrival.ID()]
	bar.arrived++
	bar.expected = int16(arrival.Warps())
	b.openBarriers |= 1 << arrival.ID()
	if arrival.Waits() {
		bar.waiting++
		w.barrier = uint8(arrival.ID()) + 1
		m.park(w, now, WarpBarrier)
	}
	m.releaseIfComplete(b, arrival.ID(), now)
	return arrival.Waits()
}

// releaseIfComplete releases a barrier's warps if nobody else is to come.
func (m *SM) releaseIfComplete(b *block, id int, now int64) {
	bar := &b.barriers[id]
	expected := bar.expected
	if expected == 0 {
		expected = b.running
	}
	if bar.arrived < expected && bar.waiting < b.running {
		return
	}
	*bar = barrier{}
	b.openBarriers &^= 1 << id
	for _, slot := range b.slots {
		w := m.warps[slot]
		if int(w.barrier) != id+1 {
			continue
		}
		s := m.schedulers[w.scheduler]
		m.settle(s, now)
		w.barrier = 0
		m.unpark(w, now, WarpBarrier)
		m.advance(s, w, now, at(now+m.params.BarrierCycles, WarpBarrier))
	}
}

// park stops a warp that has issued in cycle now, until something lets it go on.
func (m *SM) park(w *warp, now int64, reason WarpStall) {
	w.parkedAt = now
	m.schedulers[w.scheduler].waits += oneWaiting[reason]
}

// unpark accounts for a parked warp's cycles up to and including now.
func (m *SM) unpark(w *warp, now int64, reason WarpStall) {
	m.schedulers[w.scheduler].waits -= oneWaiting[reason]
	m.counts.waited[reason] += now - w.parkedAt
	if m.observer != nil {
		m.observer.warps[w.slot].stalls[reason] += now - w.parkedAt
	}
}

// SettleParked accounts for the cycles before now of the warps that are parked, which Counters otherwise leaves out.
func (m *SM) SettleParked(now int64) {
	for _, w := range m.warps[:m.params.WarpSlots] {
		reason := WarpBarrier
		if a := m.parkedAsync(w); a != nil {
			reason = parkedReason(a.inst.Class)
		} else if w.barrier == 0 {
			continue
		}
		m.unpark(w, now-1, reason)
		m.park(w, now-1, reason)
	}
}
