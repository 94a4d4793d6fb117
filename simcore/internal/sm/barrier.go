package sm

import (
	"fmt"
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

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
		w.barrier, w.parkedAt = uint8(arrival.ID())+1, now
		m.schedulers[w.scheduler].waits += oneWaiting[WarpBarrier]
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
		s.waits -= oneWaiting[WarpBarrier]
		m.counts.waited[WarpBarrier] += now - w.parkedAt
		if m.observer != nil {
			m.observer.warps[slot].stalls[WarpBarrier] += now - w.parkedAt
		}
		m.advance(s, w, now, at(now+m.params.BarrierCycles, WarpBarrier))
	}
}

// Deadlock says who waits where, on an SM whose blocks cannot go on.
func (m *SM) Deadlock() string {
	const mostListed = 8
	var waits []string
	for _, w := range m.warps[:m.params.WarpSlots] {
		if w.barrier != 0 && len(waits) < mostListed {
			inst, b := &m.program.trace.Code[m.current(w).Inst], m.blocks[w.block]
			waits = append(waits, fmt.Sprintf("warp %d of block %d at barrier %d (%s:%d)",
				b.indexOf(w), b.Index, w.barrier-1, inst.File, inst.Line))
		}
	}
	return "every warp waits at a barrier that cannot complete: " + strings.Join(waits, ", ")
}
