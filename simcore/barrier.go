package simcore

import (
	"errors"
	"fmt"
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// barrier is one named barrier of a block.
type barrier struct {
	arrived, waiting int16
	expected         int16 // 0 for every live warp
}

// arrive counts the warp in, and reports whether it has stopped to wait. If so,
// it is released like the others, even if it was the last.
func (m *sm) arrive(w *warp, now int64) (parked bool) {
	arrival := trace.Arrival(m.stream[w.stream])
	w.stream++
	b := &m.blocks[w.block]
	bar := &b.barriers[arrival.ID()]
	bar.arrived++
	bar.expected = int16(arrival.Warps())
	b.open |= 1 << arrival.ID()
	if arrival.Waits() {
		bar.waiting++
		w.barrier, w.parkedAt = uint8(arrival.ID())+1, now
		m.sched[w.scheduler].waits += oneWaiting[WarpBarrier]
		m.grid.parked++
	}
	m.complete(b, arrival.ID(), now)
	return arrival.Waits()
}

// complete releases a barrier's warps if nobody else is to come.
func (m *sm) complete(b *block, id int, now int64) {
	bar := &b.barriers[id]
	expected := bar.expected
	if expected == 0 {
		expected = b.live
	}
	if bar.arrived < expected && bar.waiting < b.live {
		return
	}
	*bar = barrier{}
	b.open &^= 1 << id
	for _, slot := range b.slots[:b.warps] {
		w := m.warps[slot]
		if int(w.barrier) != id+1 {
			continue
		}
		s := &m.sched[w.scheduler]
		m.settle(s, now)
		w.barrier = 0
		s.waits -= oneWaiting[WarpBarrier]
		m.grid.parked--
		m.ledger.warpStalls[WarpBarrier] += now - w.parkedAt
		if m.observer != nil {
			m.observer.warps[slot].stalls[WarpBarrier] += now - w.parkedAt
		}
		m.advance(s, w, now, at(now+m.barrierCycles, WarpBarrier))
	}
}

// deadlock says who waits where when no warp can go on.
func (m *sm) deadlock() error {
	const mostListed = 8
	var waits []string
	for i := range m.slots {
		if w := m.warps[i]; w.barrier != 0 && len(waits) < mostListed {
			inst := &m.trace.Code[m.current(w).Inst]
			b := &m.blocks[w.block]
			waits = append(waits, fmt.Sprintf("warp %d of block %d at barrier %d (%s:%d)",
				b.indexOf(w), b.index, w.barrier-1, inst.File, inst.Line))
		}
	}
	return failure{errors.New("every warp waits at a barrier that cannot complete: " + strings.Join(waits, ", "))}
}
