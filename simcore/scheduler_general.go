package simcore

import "math/bits"

// This file serves the machines that are not simple, a warp at a time: those
// with more than 64 warps to a scheduler, an issue interval, a cost for switching
// warps or the two-level policy, and any machine that is being observed.

// readyWarps yields the scheduler's ready warps with their positions.
func (m *sm) readyWarps(s *scheduler) func(yield func(int, *warp) bool) {
	return func(yield func(int, *warp) bool) {
		for word, mask := range s.ready[:m.words] {
			for ; mask != 0; mask &= mask - 1 {
				position := word*64 + bits.TrailingZeros64(mask)
				if !yield(position, s.warps[position]) {
					return
				}
			}
		}
	}
}

// settle accounts for the scheduler's cycles before now. It must be called
// before anything changes what the scheduler's warps are waiting for.
func (m *sm) settle(s *scheduler, now int64) {
	gap := now - s.since
	if gap <= 0 {
		return
	}
	reason := s.waits.reason()
	for _, w := range m.readyWarps(s) {
		switch {
		case s.since < s.dispatchAt:
			reason = StallDispatch
			m.passOver(w, WarpDispatchStall, gap)
		case w.next.unit == LSUUnit:
			reason = StallMemoryPipe
		default:
			reason = min(reason, StallMathPipe)
		}
	}
	m.ledger.stalls[reason] += gap
	s.since = now
}

// passOver charges cycles of a ready warp to reason rather than to its pipeline.
func (m *sm) passOver(w *warp, reason WarpStall, cycles int64) {
	m.charge(w, reason, cycles)
	m.charge(w, w.next.throttle, -cycles)
}

func (m *sm) visitGeneral(s *scheduler, now int64) {
	m.settle(s, now)
	var anyReady uint64
	for word := range m.words {
		s.ready[word] |= s.takeWakers(word, now)
		anyReady |= s.ready[word]
	}
	if anyReady == 0 {
		return
	}
	if now < s.dispatchAt {
		m.wheel.visitAt(min(s.dispatchAt, now+reach), s.bit)
		return
	}

	leastRank := m.leastRank(s, now)
	position, chosen := m.choose(s, leastRank, now)
	if chosen == nil {
		if s.switching {
			m.wheel.visitAt(now+1, s.bit)
		} else {
			for word := range uint(m.words) {
				m.visitWhenFree(s, word, now)
			}
		}
		return
	}
	stays := position == int(s.last) && s.lastBit != 0
	s.last, s.lastBit = uint8(position), chosen.bit
	if s.switching = m.switchCycles > 0 && !stays; s.switching {
		s.dispatchAt = now + m.switchCycles
		m.wheel.visitAt(min(s.dispatchAt, now+reach), s.bit)
		return
	}

	m.ledger.stalls[Issued]++
	s.ready[chosen.word] &^= chosen.bit
	s.since, s.dispatchAt = now+1, now+m.issueInterval
	for _, w := range m.readyWarps(s) {
		m.wheel.visitAt(s.dispatchAt, s.bit)
		if m.eligible(s, w, leastRank, now) {
			m.passOver(w, WarpNotSelected, 1)
		}
	}
	if m.observer != nil {
		m.observer.issuing(m, chosen, now)
	}
	m.issue(s, chosen, now)
}

// leastRank returns the rank that a warp needs to get a collector in this cycle.
func (m *sm) leastRank(s *scheduler, now int64) (rank uint8) {
	if m.collectors > 0 && s.collectors[0] == now && !s.switching {
		for _, w := range m.readyWarps(s) {
			rank = max(rank, collectorRanks[w.next.unit])
		}
	}
	return rank
}

func (m *sm) eligible(s *scheduler, w *warp, leastRank uint8, now int64) bool {
	unit := w.next.unit
	return unit == NoUnit || m.freeAt(s, unit) <= now && collectorRanks[unit] >= leastRank
}

// choose returns the eligible warp that the policy ranks first. After paying for
// a switch, the scheduler waits for the warp that it switched to.
func (m *sm) choose(s *scheduler, leastRank uint8, now int64) (position int, chosen *warp) {
	best, last := int64(never), int(s.last)
	for p, w := range m.readyWarps(s) {
		if !m.eligible(s, w, leastRank, now) || s.switching && p != last {
			continue
		}
		turn := int64(uint8(p - last - 1))
		rank := w.age
		switch m.policy {
		case LooseRoundRobin:
			rank = turn
		case TwoLevel:
			rank = int64(uint8(p/m.fetchGroup-last/m.fetchGroup))*maxWarps + turn
		case GreedyThenOldest:
			if p == last && s.lastBit != 0 {
				rank = -1
			}
		case OldestFirst:
		}
		if rank < best {
			best, position, chosen = rank, p, w
		}
	}
	return position, chosen
}
