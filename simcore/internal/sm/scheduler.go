package sm

import (
	"github.com/smfarm/smfarm/simcore/policy"
)

// scheduler is one warp scheduler. It works on masks with a bit for each warp, and
// with few branches, since the host would mispredict most of them.
type scheduler struct {
	since int64      // its cycles before this one are accounted for
	waits waitCounts // of its sleeping and parked warps
	held  waitCounts // the reasons of its ready warps
	bit   uint16     // in the wheel

	first      group
	more       []group // if it has over 64 warps
	warps      []warp  // by position
	pipes      [queueCount]pipeline
	collectors collectors
	dispatchAt int64 // the end of the issue interval or the warp switch
	switching  bool  // it has paid for a switch to the warp that it chose last
	changed    bool  // that warp is not the one before

	policy policy.Scheduler
	view   policy.Warps
}

const groupSize = 64

// group is up to 64 warps of a scheduler, with a bit for each in its masks.
type group struct {
	track   *track
	shift   uint   // of its bits in the track
	members uint64 // its bits in the track
	ready   uint64 // warps whose next instruction is fetched and has its operands
	queues  queues
}

// queues sorts the running warps by what their next instruction needs. A unit's
// queue has the unit's number. The load/store unit has a second one for accesses
// that go through L1, which warp stalls tell apart.
type queues [queueCount]uint64

const (
	mioQueue   = uint8(LSUUnit)
	lgQueue    = uint8(UnitCount)
	queueCount = 16
)

func (q *queues) accesses() uint64 { return q[mioQueue] | q[lgQueue] }

func (s *scheduler) groups() int { return 1 + len(s.more) }

func (s *scheduler) group(i int) *group {
	if i == 0 {
		return &s.first
	}
	return &s.more[i-1]
}

func (m *SM) resetSchedulers() {
	p := &m.params
	positions := p.positions()
	width := min(positions, 64)
	chosen, _ := policy.Schedulers.Lookup(p.Policy)
	m.allWarps = resize(m.allWarps, positions*p.Schedulers)
	var placed int // groups
	for i := range p.Schedulers {
		if m.schedulers[i] == nil {
			m.schedulers[i] = new(scheduler)
		}
		s := m.schedulers[i]
		m.schedulers[MaxSchedulers+i] = s
		*s = scheduler{bit: 1 << i, more: resize(s.more, (positions-1)/64), warps: m.allWarps[i*positions:][:positions], policy: chosen.New(policy.Params{FetchGroup: p.FetchGroup})}
		s.view.Positions, s.view.Last = positions, policy.MaxWarps-1
		s.collectors.reset(p.Collectors)
		for u, size := range p.Pools {
			s.pipes[u] = pipelineOf(i, Unit(u))
			if size > 0 {
				s.pipes[u] = poolOf(Unit(u))
			}
		}
		s.pipes[lgQueue] = s.pipes[LSUUnit]
		for g := range s.groups() {
			shift := uint(placed % (64 / width) * width)
			*s.group(g) = group{track: m.wheel.track(placed / (64 / width)), shift: shift, members: (1<<width - 1) << shift}
			placed++
		}
		for position := range s.warps {
			g, w := s.group(position/64), &s.warps[position]
			w.group, w.bit, w.trackBit = g, 1<<(position%64), 1<<(position%64)<<g.shift
			w.slot, w.scheduler, w.position, w.barrier = uint8(position*p.Schedulers+i), uint8(i), uint8(position), 0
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
// bit if it needs another visit in the next cycle.
func (m *SM) visit(s *scheduler, now int64) (again uint16) {
	m.charge(s, now)
	if !m.findEligible(s, now) || m.has(dispatchDelay) && now < s.dispatchAt {
		s.since = now
		m.hold(s, now)
		return 0
	}
	g, w := m.choose(s, now)
	if m.has(dispatchDelay) && !m.dispatch(s, w, now) {
		s.since = now
		return 0
	}
	g.ready ^= w.bit
	s.since, s.held = now+1, 0
	m.passOver(s)
	if m.has(observing) {
		m.observer.issuing(m, s, w, now)
	}
	m.issue(s, g, w, now)
	return m.planVisit(s, now+1)
}

// findEligible wakes the warps that are due in cycle now, and shows the policy the
// ready ones that can issue. It reports whether there are any.
func (m *SM) findEligible(s *scheduler, now int64) bool {
	m.wake(&s.first, now)
	eligible := m.eligible(s, &s.first, now)
	s.view.Eligible[0] = eligible
	if m.has(manyWarps) {
		for i := range s.more {
			m.wake(&s.more[i], now)
			s.view.Eligible[i+1] = m.eligible(s, &s.more[i], now)
			eligible |= s.view.Eligible[i+1]
		}
		if m.has(operandCollectors) && s.collectors[0] == now {
			s.arbitrate(now)
		}
	}
	return eligible != 0
}

// eligible returns the ready warps of a group whose collector or pipeline is free.
func (m *SM) eligible(s *scheduler, g *group, now int64) uint64 {
	q, p := &g.queues, &m.pipelines
	if m.has(operandCollectors) {
		return s.collectors.admit(g.ready, q, now)
	}
	blocked := p.blocked(s.pipes[LSUUnit], q.accesses(), now) | p.blocked(s.pipes[FP32Unit], q[FP32Unit], now) |
		p.blocked(s.pipes[IntUnit], q[IntUnit], now) | p.blocked(s.pipes[SFUUnit], q[SFUUnit], now) |
		p.blocked(s.pipes[BranchUnit], q[BranchUnit], now)
	if m.program.rareUnits {
		blocked |= p.blocked(s.pipes[FP64Unit], q[FP64Unit], now) | p.blocked(s.pipes[TensorUnit], q[TensorUnit], now)
	}
	return g.ready &^ blocked
}

// choose has the policy pick one of the eligible warps.
func (m *SM) choose(s *scheduler, now int64) (*group, *warp) {
	if m.has(dispatchDelay) && s.switching {
		w := &s.warps[s.view.Last]
		return w.group, w
	}
	s.view.Cycle = now
	position := s.policy.Choose(&s.view)
	if uint(position) >= uint(len(s.warps)) {
		panic("a scheduling policy chose a position that does not exist")
	}
	g, w, eligible := &s.first, &s.warps[position], s.view.Eligible[0]
	if m.has(manyWarps) {
		g, eligible = w.group, s.view.Eligible[position/groupSize]
	}
	if eligible&w.bit == 0 {
		panic("a scheduling policy chose a warp that is not eligible")
	}
	if m.has(dispatchDelay) {
		s.changed = position != s.view.Last || !s.view.LastIsRunning
	}
	s.view.Last, s.view.LastIsRunning = position, true
	return g, w
}

// passOver counts a cycle for each eligible warp that is still ready.
func (m *SM) passOver(s *scheduler) {
	m.counts.notSelected.add(s.view.Eligible[0]&s.first.ready, &s.first.queues, 1)
	if m.has(manyWarps) {
		for i := range s.more {
			m.counts.notSelected.add(s.view.Eligible[i+1]&s.more[i].ready, &s.more[i].queues, 1)
		}
	}
}

// planVisit follows an issue. Warps that are still ready need a visit in the next
// cycle. If it is already clear that none can issue then, that visit is made at once.
func (m *SM) planVisit(s *scheduler, next int64) (again uint16) {
	delayed := m.has(dispatchDelay) && s.dispatchAt > next
	if delayed || m.has(operandCollectors) && s.collectors[0] > next {
		m.wake(&s.first, next)
		needNoUnit := s.first.ready & s.first.queues[NoUnit]
		if m.has(manyWarps) {
			for i := range s.more {
				m.wake(&s.more[i], next)
				needNoUnit |= s.more[i].ready & s.more[i].queues[NoUnit]
			}
		}
		if delayed || needNoUnit == 0 {
			m.wheel.cancel(next, s.bit)
			m.hold(s, next)
			return 0
		}
	}
	ready := s.first.ready
	if m.has(manyWarps) {
		for i := range s.more {
			ready |= s.more[i].ready
		}
	}
	again = s.bit
	if ready == 0 {
		again = 0
	}
	return again
}

// freeAt returns the cycle from which the scheduler can issue to a unit.
func (m *SM) freeAt(s *scheduler, u Unit) int64 {
	switch {
	case u == NoUnit:
		return 0
	case m.has(operandCollectors):
		return s.collectors[0]
	default:
		return m.pipelines.free[s.pipes[u]]
	}
}

// hold is for a scheduler that cannot issue in a cycle. It notes what holds up its
// ready warps, if it has any, and plans a visit for when the first can issue.
func (m *SM) hold(s *scheduler, cycle int64) {
	held := m.heldByPipelines(s)
	var free int64
	switch {
	case m.has(dispatchDelay) && cycle < s.dispatchAt:
		held, free = min(held, heldInDispatch), s.dispatchAt
	case m.has(operandCollectors):
		free = s.collectors[0]
	default:
		free = m.firstFree(s, &s.first)
		if m.has(manyWarps) {
			for i := range s.more {
				free = min(free, m.firstFree(s, &s.more[i]))
			}
		}
	}
	s.held = held
	m.wheel.visitIfAny(uint64(held), min(free, cycle+reach), s.bit)
}

// heldByPipelines returns the reasons of ready warps that find no collector or pipeline.
func (m *SM) heldByPipelines(s *scheduler) waitCounts {
	ready, accesses := s.first.ready, s.first.ready&s.first.queues.accesses()
	if m.has(manyWarps) {
		for i := range s.more {
			ready, accesses = ready|s.more[i].ready, accesses|s.more[i].ready&s.more[i].queues.accesses()
		}
	}
	var held waitCounts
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
