package sm

// dispatch is what delays a scheduler between one issue and the next: an issue
// interval above 1, and a cost for switching warps.
type dispatch struct {
	free      int64 // the end of the issue interval or the warp switch
	switching bool  // the scheduler has paid for a switch to the warp that it chose last
}

// mayDispatch reports whether the chosen warp issues in cycle now. If not, it plans the next visit.
func (m *SM) mayDispatch(s *scheduler, w *warp, position uint8, now int64) bool {
	d := &s.dispatch
	switch {
	case d.switching:
		// The scheduler waits for the warp that it has paid for, which no other warp's
		// claim to a collector outranks.
		if free := m.freeAt(s, w.next.unit); free > now {
			s.since, s.held = now, m.heldByPipelines(s)
			m.wheel.visitAt(min(free, now+reach), s.bit)
			return false
		}
		if m.operandCollectors && s.collectors[0] == now {
			for i := range m.groups {
				s.view.Eligible[i] = s.groups[i].ready
			}
		}
		d.switching = false
	case m.params.SwitchCycles > 0 && (position != s.view.Last || !s.view.LastIsRunning):
		d.switching, d.free = true, now+m.params.SwitchCycles
		s.view.Last, s.view.LastIsRunning = position, true
		s.since, s.held = now, heldInDispatch
		m.wheel.visitAt(min(d.free, now+reach), s.bit)
		return false
	}
	d.free = now + m.params.IssueInterval
	return true
}

// chargeDispatchStall moves the ready warps' cycles since the scheduler's last visit
// from their pipelines to the dispatch stall, if that is what held them.
func (m *SM) chargeDispatchStall(s *scheduler, now int64) {
	cycles := now - s.since
	if s.held != heldInDispatch {
		cycles = 0
	}
	for i := range m.groups {
		g := &s.groups[i]
		m.counts.inDispatch.add(g.ready, &g.queues, cycles)
		if m.observed {
			m.observer.passOver(s, i, g.ready, WarpDispatchStall, cycles)
		}
	}
}
