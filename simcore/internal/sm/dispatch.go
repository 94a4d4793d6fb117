package sm

// This file has what delays a scheduler between one issue and the next: an issue
// interval above 1, and a cost for switching warps.

// chargeDispatchStall moves some cycles of the ready warps from their pipelines to the dispatch stall.
func (m *SM) chargeDispatchStall(s *scheduler, cycles int64) {
	m.counts.inDispatch.add(s.first.ready, &s.first.queues, cycles)
	if m.has(manyWarps) {
		for i := range s.more {
			m.counts.inDispatch.add(s.more[i].ready, &s.more[i].queues, cycles)
		}
	}
	if m.has(observing) {
		m.observer.heldInDispatch(s, cycles)
	}
}

// dispatch reports whether the chosen warp issues in cycle now. If not, it plans the next visit.
func (m *SM) dispatch(s *scheduler, w *warp, now int64) bool {
	switch {
	case s.switching:
		// The scheduler waits for the warp that it has paid for, which no other warp's
		// claim to a collector outranks.
		if free := m.freeAt(s, w.next.unit); free > now {
			s.held = m.heldByPipelines(s)
			m.wheel.visitAt(min(free, now+reach), s.bit)
			return false
		}
		if m.has(operandCollectors) && s.collectors[0] == now {
			s.view.Eligible[0] = s.first.ready
			for i := range s.more {
				s.view.Eligible[i+1] = s.more[i].ready
			}
		}
		s.switching = false
	case m.params.SwitchCycles > 0 && s.changed:
		s.switching, s.dispatchAt, s.held = true, now+m.params.SwitchCycles, heldInDispatch
		m.wheel.visitAt(min(s.dispatchAt, now+reach), s.bit)
		return false
	}
	s.dispatchAt = now + m.params.IssueInterval
	return true
}
