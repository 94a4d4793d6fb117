package sm

// This file has what a scheduler does in a cycle in which it cannot issue.

// hold notes what holds up a scheduler's ready warps, if it has any, and plans a
// visit for when the first can issue.
func (m *SM) hold(s *scheduler, cycle int64) {
	held, free := m.heldByPipelines(s), int64(Never)
	switch {
	case m.dispatchDelay && cycle < s.dispatch.free:
		held, free = min(held, heldInDispatch), s.dispatch.free
	case m.operandCollectors:
		free = s.collectors[0]
	default:
		for i := range m.groups {
			free = min(free, m.firstFree(s, &s.groups[i]))
		}
	}
	s.held = held
	m.wheel.visitIfAny(uint64(held), min(free, cycle+reach), s.bit)
}

// holdEarly is for a scheduler whose dispatch or collectors will be busy in the next
// cycle. It spares the visit of that cycle by doing now what that would do. It
// reports false if the visit is needed after all, for a warp that takes no collector.
func (m *SM) holdEarly(s *scheduler, next int64) bool {
	var needNoUnit uint64
	for i := range m.groups {
		g := &s.groups[i]
		needNoUnit |= m.wake(g, next) & g.queues[NoUnit]
	}
	if needNoUnit != 0 && (!m.dispatchDelay || s.dispatch.free <= next) {
		return false
	}
	m.wheel.cancel(next, s.bit)
	m.hold(s, next)
	return true
}

// heldByPipelines returns the reason of ready warps that find no collector or pipeline.
func (m *SM) heldByPipelines(s *scheduler) (held waitCounts) {
	var ready, accesses uint64
	for i := range m.groups {
		g := &s.groups[i]
		ready, accesses = ready|g.ready, accesses|g.ready&g.queues.accesses()
	}
	if ready != 0 {
		held = heldByMathPipe
	}
	if accesses != 0 {
		held = heldByMemoryPipe
	}
	return held
}

// firstFree returns when the first of a group's ready warps finds its pipeline free.
func (m *SM) firstFree(s *scheduler, g *group) int64 {
	ready, q, p := g.ready, &g.queues, &m.pipelines
	free := p.freeFor(s.pipes[LSUUnit], ready&q.accesses())
	if ready&^q.accesses() == 0 {
		return free
	}
	free = min(free, p.freeFor(s.pipes[FP32Unit], ready&q[FP32Unit]), p.freeFor(s.pipes[IntUnit], ready&q[IntUnit]),
		p.freeFor(s.pipes[SFUUnit], ready&q[SFUUnit]), p.freeFor(s.pipes[BranchUnit], ready&q[BranchUnit]))
	if m.program.rareUnits {
		free = min(free, p.freeFor(s.pipes[FP64Unit], ready&q[FP64Unit]), p.freeFor(s.pipes[TensorUnit], ready&q[TensorUnit]))
	}
	return free
}
