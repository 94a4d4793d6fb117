package sm

// This file has what delays a scheduler between one issue and the next: an issue
// interval above 1, and a cost for switching warps.

// chargeDispatchStall moves the ready warps' cycles since the scheduler's last
// visit from their pipelines to the dispatch stall.
func (m *SM) chargeDispatchStall(s *scheduler, now int64) {
	for i := range s.groups() {
		g := s.group(i)
		m.counts.inDispatch.add(g.ready, &g.queues, now-s.since)
		if m.observer != nil {
			m.observer.passOver(s, i, g.ready, WarpDispatchStall, now-s.since)
		}
	}
}

// switchWarp chooses a warp on a machine that pays for changing it. It returns nil
// if the scheduler does not issue in cycle now.
func (m *SM) switchWarp(s *scheduler, now int64) *warp {
	if !s.switching {
		last, running := s.view.Last, s.view.LastIsRunning
		if w := s.choose(now); w.position == last && running {
			return w
		}
		s.switching, s.dispatchAt = true, now+m.params.SwitchCycles
		m.hold(s, now)
		return nil
	}

	// The scheduler waits for the warp that it has paid for, which no other warp's
	// claim to a collector outranks.
	w := &s.warps[s.view.Last]
	if free := m.freeAt(s, w.next.unit); free > now {
		for i := range s.groups() {
			s.held |= heldByPipeline(s.group(i).ready, &s.group(i).queues)
		}
		m.wheel.visitAt(min(free, now+reach), s.bit)
		return nil
	}
	if m.params.Collectors > 0 && s.collectors[0] == now {
		for i := range s.groups() {
			s.view.Eligible[i] = s.group(i).ready
		}
	}
	s.switching = false
	return w
}
