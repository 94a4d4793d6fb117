package sm

import "github.com/smfarm/smfarm/simcore/policy"

// scheduler is one warp scheduler. It works on masks with a bit for each warp, and
// with few branches, since the host would mispredict most of them.
type scheduler struct {
	since int64        // its cycles before this one are accounted for
	waits waitCounts   // of its sleeping and parked warps
	held  waitCounts   // the reason why its ready warps do not issue
	bit   schedulerSet // in the wheel

	dispatch   dispatch
	pipes      [queueCount]pipeline
	warps      []warp // by position
	collectors collectors
	groups     [MaxWarps / groupSize]group

	policy policy.Scheduler
	view   policy.Warps
}

func (m *SM) resetSchedulers() {
	p := &m.params
	positions := p.positions()
	chosen, _ := policy.Schedulers.Lookup(p.Policy)
	m.allWarps = resize(m.allWarps, positions*p.Schedulers)
	for i := range p.Schedulers {
		if m.schedulers[i] == nil {
			m.schedulers[i] = new(scheduler)
		}
		s := m.schedulers[i]
		m.schedulers[MaxSchedulers+i] = s
		*s = scheduler{bit: (1<<MaxSchedulers + 1) << i, warps: m.allWarps[i*positions:][:positions], policy: chosen.New(policy.Params{FetchGroup: p.FetchGroup})}
		s.view.Positions, s.view.Last = positions, policy.MaxWarps-1
		s.collectors.reset(p.Collectors)
		for u, size := range p.Pools {
			s.pipes[u] = pipelineOf(i, Unit(u))
			if size > 0 {
				s.pipes[u] = poolOf(Unit(u))
			}
		}
		s.pipes[lgQueue] = s.pipes[LSUUnit]
		for g := range m.groups {
			s.groups[g].queues[everyQueue] = ^uint64(0)
			m.wheel.place(&s.groups[g], i*m.groups+g, min(positions, groupSize))
		}
		for position := range s.warps {
			w := &s.warps[position]
			w.slot, w.scheduler, w.position, w.barrier = uint8(position*p.Schedulers+i), uint8(i), uint8(position), 0
			w.bit = 1 << (position % groupSize)
			w.trackBit = w.bit << s.groupOf(w).shift
		}
	}
}

// resize returns n elements, reusing the storage of s. They keep their old values.
func resize[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}

// visit lets a scheduler issue in cycle now if it can. It returns the scheduler's
// bit if it needs another visit in the next cycle, and otherwise 0.
func (m *SM) visit(s *scheduler, now int64) (again schedulerSet) {
	if m.dispatchDelay {
		m.chargeDispatchStall(s, now)
	}

	// Find the warps that can issue.
	eligible := m.eligible(s, &s.groups[0], now)
	s.view.Eligible[0] = eligible
	if m.groups > 1 {
		eligible = m.eligibleInAllGroups(s, now)
	}
	if eligible == 0 || m.dispatchDelay && now < s.dispatch.free {
		m.counts.charge(s, now)
		s.since = now
		m.hold(s, now)
		return 0
	}

	// The policy chooses one, unless the scheduler has already paid for a switch.
	position := s.view.Last
	if !m.dispatchDelay || !s.dispatch.switching {
		s.view.Cycle = now
		position = s.policy.Choose(&s.view)
	}
	if uint(position) >= uint(len(s.warps)) {
		panic("a scheduling policy chose a position that does not exist")
	}
	g, w := &s.groups[0], &s.warps[position]
	if m.groups > 1 {
		g, eligible = &s.groups[position/groupSize], s.view.Eligible[position/groupSize]
	}
	if eligible&w.bit == 0 && !s.dispatch.switching {
		panic("a scheduling policy chose a warp that is not eligible")
	}
	m.counts.charge(s, now)
	if m.dispatchDelay && !m.mayDispatch(s, w, position, now) {
		return 0
	}

	// That warp issues, and the other eligible ones are not selected.
	g.ready ^= w.bit
	s.view.Last, s.view.LastIsRunning = position, true
	s.since, s.held = now+1, 0
	stillReady := s.groups[0].ready
	m.counts.notSelected.add(s.view.Eligible[0]&stillReady, &s.groups[0].queues, 1)
	if m.groups > 1 {
		stillReady |= m.passOverOtherGroups(s)
	}
	if m.observed {
		m.observer.issuing(m, s, w, now)
	}
	m.issue(s, g, w, now)

	// Warps that are still ready need a visit as soon as one of them may issue.
	if (m.dispatchDelay && s.dispatch.free > now+1 || m.operandCollectors && s.collectors[0] > now+1) && m.holdEarly(s, now+1) {
		return 0
	}
	again = s.bit
	if stillReady == 0 {
		again = 0
	}
	return again
}

// eligible wakes the warps of a group that are due in cycle now, and returns the
// ready ones whose collector or pipeline is free.
func (m *SM) eligible(s *scheduler, g *group, now int64) uint64 {
	ready, q, p := m.wake(g, now), &g.queues, &m.pipelines
	if m.operandCollectors {
		if s.collectors[0] > now {
			return ready & q[NoUnit]
		}
		if m.groups > 1 {
			return ready // for arbitrate to narrow
		}
		admitted := bestClaim(ready, q)
		if s.collectors[0] < now {
			admitted = ready
		}
		return admitted | ready&q[NoUnit]
	}
	blocked := p.blocked(s.pipes[LSUUnit], q.accesses(), now) | p.blocked(s.pipes[FP32Unit], q[FP32Unit], now) |
		p.blocked(s.pipes[IntUnit], q[IntUnit], now) | p.blocked(s.pipes[SFUUnit], q[SFUUnit], now) |
		p.blocked(s.pipes[BranchUnit], q[BranchUnit], now)
	if m.program.rareUnits {
		blocked |= p.blocked(s.pipes[FP64Unit], q[FP64Unit], now) | p.blocked(s.pipes[TensorUnit], q[TensorUnit], now)
	}
	return ready &^ blocked
}

// freeAt returns the cycle from which the scheduler can issue to a unit.
func (m *SM) freeAt(s *scheduler, u Unit) int64 {
	switch {
	case u == NoUnit:
		return 0
	case m.operandCollectors:
		return s.collectors[0]
	default:
		return m.pipelines.free[s.pipes[u]]
	}
}
