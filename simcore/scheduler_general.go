package simcore

import "math/bits"

// This file serves the machines that are not simple: those with more than 64
// warps to a scheduler, an issue interval, a cost for switching warps or the
// two-level policy, and any machine that is being observed.

// inLines returns the ready warps that stand in one of two lines.
func (m *sm) inLines(s *scheduler, a, b uint8) (warps set) {
	for word := range uint8(m.words) {
		warps[word%maxWords] = s.ready[word%maxWords] & (s.lines[word*lineCount+a] | s.lines[word*lineCount+b])
	}
	return warps
}

// settle accounts for the scheduler's cycles before now. It must be called
// before anything changes what the scheduler's warps are waiting for.
func (m *sm) settle(s *scheduler, now int64) {
	gap := now - s.since
	if gap <= 0 {
		return
	}
	reason := s.waits.reason()
	switch {
	case s.ready.empty():
	case s.since < s.dispatchAt:
		reason = StallDispatch
		m.passOver(s, &s.ready, WarpDispatchStall, gap)
	default:
		reason = StallMathPipe
		if accesses := m.inLines(s, mioLine, lgLine); !accesses.empty() {
			reason = StallMemoryPipe
		}
	}
	m.ledger.stalls[reason] += gap
	s.since = now
}

// passOver charges cycles of ready warps to reason rather than to their pipelines.
func (m *sm) passOver(s *scheduler, passed *set, reason WarpStall, cycles int64) {
	for word, warps := range passed[:m.words] {
		all := int64(bits.OnesCount64(warps))
		mio := int64(bits.OnesCount64(warps & s.lines[uint8(word)*lineCount+mioLine]))
		lg := int64(bits.OnesCount64(warps & s.lines[uint8(word)*lineCount+lgLine]))
		stalls := &m.ledger.warpStalls
		stalls[reason] += all * cycles
		stalls[WarpMIOThrottle] -= mio * cycles
		stalls[WarpLGThrottle] -= lg * cycles
		stalls[WarpMathPipeThrottle] -= (all - mio - lg) * cycles
		for ; m.observer != nil && warps != 0; warps &= warps - 1 {
			m.observer.passOver(&s.warps[word*64+bits.TrailingZeros64(warps)], reason, cycles)
		}
	}
}

func (m *sm) visitGeneral(s *scheduler, now int64) {
	m.settle(s, now)
	for word := range m.words {
		s.ready[word] |= s.takeWakers(word, now)
	}
	if s.ready.empty() {
		return
	}
	if now < s.dispatchAt {
		m.wheel.visitAt(min(s.dispatchAt, now+reach), s.bit)
		return
	}
	eligible := m.eligible(s, now)
	if s.switching && !eligible.has(s.last) { // it waits for the warp that it has paid for
		m.wheel.visitAt(min(m.freeAt(s, s.warps[s.last].next.unit), now+reach), s.bit)
		return
	}
	if eligible.empty() {
		for word := range uint(m.words) {
			m.visitWhenFree(s, word, now)
		}
		return
	}

	position := m.choose(s, &eligible)
	w, stays := &s.warps[position], position == s.last && s.lastBit != 0
	s.last, s.lastBit = position, w.bit
	if s.switching = m.switchCycles > 0 && !stays; s.switching {
		s.dispatchAt = now + m.switchCycles
		m.wheel.visitAt(min(s.dispatchAt, now+reach), s.bit)
		return
	}
	m.ledger.stalls[Issued]++
	s.since, s.dispatchAt = now+1, now+m.issueInterval
	s.ready.remove(position)
	eligible.remove(position)
	if !s.ready.empty() {
		m.wheel.visitAt(s.dispatchAt, s.bit)
		m.passOver(s, &eligible, WarpNotSelected, 1)
	}
	if m.observer != nil {
		m.observer.issuing(m, w, now)
	}
	m.issue(s, w, now)
}

// collectorOrder lists the lines that have first claim to a collector that has just come free.
var collectorOrder = [...][2]uint8{
	{uint8(FP32Unit), uint8(FP32Unit)}, {uint8(SFUUnit), uint8(SFUUnit)}, {mioLine, lgLine}, {uint8(FP64Unit), uint8(FP64Unit)},
}

// eligible returns the ready warps that can issue in cycle now.
func (m *sm) eligible(s *scheduler, now int64) set {
	eligible := s.ready
	switch {
	case m.collectors == 0:
		for word := range uint8(m.words) {
			for line := uint8(FP32Unit); line <= lgLine; line++ {
				busy := uint64((now - s.pipes[min(Unit(line), LSUUnit)%unitCount].free) >> 63)
				eligible[word%maxWords] &^= s.lines[word*lineCount+line] & busy
			}
		}
	case s.collectors[0] > now:
		eligible = m.inLines(s, freeLine, freeLine)
	case s.collectors[0] == now && !s.switching:
		for _, lines := range collectorOrder {
			if first := m.inLines(s, lines[0], lines[1]); !first.empty() {
				for word, warps := range m.inLines(s, freeLine, freeLine) {
					first[word] |= warps
				}
				return first
			}
		}
	}
	return eligible
}

// choose returns the position of the eligible warp that the policy ranks first.
func (m *sm) choose(s *scheduler, eligible *set) uint8 {
	switch {
	case s.switching, m.greedy&s.lastBit != 0 && eligible.has(s.last):
		return s.last
	case m.roundRobin:
		return eligible.from(s.last + 1)
	case m.fetchGroup > 0:
		size := uint8(m.fetchGroup)
		if next := eligible.from(s.last + 1); next > s.last && next/size == s.last/size {
			return next
		}
		return eligible.from(s.last - s.last%size)
	}
	var oldest uint8
	age := int64(never)
	for word, warps := range eligible[:m.words] {
		if position := s.oldest(uint8(word*64), warps); warps != 0 && s.warps[position].age < age {
			oldest, age = position, s.warps[position].age
		}
	}
	return oldest
}
