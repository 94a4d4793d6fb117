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
	pipes      [queueCount]*pipeline
	collectors collectors
	dispatchAt int64 // the end of the issue interval or the warp switch
	switching  bool  // it has paid for a switch to the warp that it chose last

	policy policy.Scheduler
	view   policy.Warps
	own    [UnitCount]pipeline
}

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
	positions := max((p.WarpSlots+p.Schedulers-1)/p.Schedulers, 1)
	width := min(positions, 64)
	chosen, _ := policy.Schedulers.Lookup(p.Policy)
	var placed int // groups
	for i := range p.Schedulers {
		if m.schedulers[i] == nil {
			m.schedulers[i] = new(scheduler)
		}
		s := m.schedulers[i]
		m.schedulers[MaxSchedulers+i] = s
		*s = scheduler{bit: 1 << i, more: resize(s.more, (positions-1)/64), warps: resize(s.warps, positions), policy: chosen.New(policy.Params{FetchGroup: p.FetchGroup})}
		s.view.Last = policy.MaxWarps - 1
		s.collectors.reset(p.Collectors)
		for u, size := range p.Pools {
			if s.pipes[u] = &s.own[u]; size > 0 {
				s.pipes[u] = &m.pools[u].pipeline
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
			w.group, w.track, w.bit, w.trackBit = g, g.track, 1<<(position%64), 1<<(position%64)<<g.shift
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

// visit lets a scheduler issue in cycle now if it can.
func (m *SM) visit(s *scheduler, now int64) {
	if s.held == heldInDispatch {
		m.chargeDispatchStall(s, now)
	}
	m.counts.charge(s, now)
	s.held = 0

	eligible := m.eligible(s, &s.first, now)
	s.view.Eligible[0] = eligible
	if len(s.more) > 0 {
		eligible = m.eligibleInAllGroups(s, now)
	}
	if eligible == 0 || now < s.dispatchAt {
		m.hold(s, now)
		return
	}

	var w *warp
	if m.params.SwitchCycles == 0 {
		w = s.choose(now)
	} else if w = m.switchWarp(s, now); w == nil {
		return
	}
	w.group.ready ^= w.bit
	s.since, s.dispatchAt = now+1, now+m.params.IssueInterval
	m.counts.issues++
	m.passOver(s)
	if m.observer != nil {
		m.observer.issuing(m, s, w, now)
	}
	m.issue(s, w, now)

	// Warps that are still ready get another visit in the next cycle, unless it is
	// already clear that none could issue then.
	ready, needingNoUnit := s.first.ready, s.first.ready&s.first.queues[NoUnit]
	for i := range s.more {
		ready, needingNoUnit = ready|s.more[i].ready, needingNoUnit|s.more[i].ready&s.more[i].queues[NoUnit]
	}
	if s.dispatchAt > now+1 || s.collectors[0] > now+1 && needingNoUnit == 0 {
		m.hold(s, now+1)
	} else {
		m.wheel.visitIfAny(ready, now+1, s.bit)
	}
}

// choose has the policy pick one of the eligible warps.
func (s *scheduler) choose(now int64) *warp {
	s.view.Cycle = now
	position := s.policy.Choose(&s.view)
	if !s.view.Eligible.Has(position) {
		panic("a scheduling policy chose a warp that is not eligible")
	}
	s.view.Last, s.view.LastIsRunning = position, true
	return &s.warps[position]
}

// passOver counts a cycle for each eligible warp that is still ready.
func (m *SM) passOver(s *scheduler) {
	m.counts.notSelected.add(s.view.Eligible[0]&s.first.ready, &s.first.queues, 1)
	for i := range s.more {
		m.counts.notSelected.add(s.view.Eligible[i+1]&s.more[i].ready, &s.more[i].queues, 1)
	}
}

// eligibleInAllGroups adds the further groups to the scheduler's view. It returns
// 0 if no warp of any is eligible.
func (m *SM) eligibleInAllGroups(s *scheduler, now int64) uint64 {
	eligible := &s.view.Eligible
	for i := range s.more {
		eligible[i+1] = m.eligible(s, &s.more[i], now)
	}
	if m.params.Collectors > 0 && s.collectors[0] == now {
		s.arbitrate(now)
	}
	return eligible[0] | eligible[1] | eligible[2] | eligible[3]
}

// eligible wakes the warps of a group that are due in cycle now, and returns the
// ready ones that can issue.
func (m *SM) eligible(s *scheduler, g *group, now int64) uint64 {
	due := &g.track[uint(now)%horizon]
	waking := *due & g.members
	*due ^= waking
	ready, q := g.ready|waking>>(g.shift%64), &g.queues
	g.ready = ready
	if m.params.Collectors > 0 {
		return s.collectors.admit(ready, q, now)
	}
	blocked := q.accesses()&s.pipes[LSUUnit].blocks(now) | q[FP32Unit]&s.pipes[FP32Unit].blocks(now) |
		q[IntUnit]&s.pipes[IntUnit].blocks(now) | q[SFUUnit]&s.pipes[SFUUnit].blocks(now) |
		q[BranchUnit]&s.pipes[BranchUnit].blocks(now)
	if m.program.rareUnits {
		blocked |= q[FP64Unit]&s.pipes[FP64Unit].blocks(now) | q[TensorUnit]&s.pipes[TensorUnit].blocks(now)
	}
	return ready &^ blocked
}

// freeAt returns the cycle from which the scheduler can issue to a unit.
func (m *SM) freeAt(s *scheduler, u Unit) int64 {
	switch {
	case u == NoUnit:
		return 0
	case m.params.Collectors > 0:
		return s.collectors[0]
	default:
		return s.pipes[u].free
	}
}

// hold is for a scheduler that cannot issue in a cycle. It notes what holds up its
// ready warps, if it has any, and plans a visit for when the first can issue.
func (m *SM) hold(s *scheduler, cycle int64) {
	earliest := int64(Never)
	for i := range s.groups() {
		if g := s.group(i); g.ready != 0 {
			s.held |= heldByPipeline(g.ready, &g.queues)
			earliest = min(earliest, m.firstFree(s, g))
		}
	}
	if s.held == 0 {
		return
	}
	if cycle < s.dispatchAt {
		s.held, earliest = heldInDispatch, s.dispatchAt
	}
	m.wheel.visitAt(min(earliest, cycle+reach), s.bit)
}

// firstFree returns when the first of a group's ready warps, none of which can
// issue now, finds its collector or pipeline free.
func (m *SM) firstFree(s *scheduler, g *group) int64 {
	if m.params.Collectors > 0 {
		return s.collectors[0]
	}
	ready, q, earliest := g.ready, &g.queues, int64(Never)
	if ready&q.accesses() != 0 {
		earliest = s.pipes[LSUUnit].free
	}
	ready &^= q.accesses()
	for u := FP32Unit; u < LSUUnit && ready != 0; u++ {
		free := s.pipes[u].free
		if ready&q[u] == 0 {
			free = Never
		}
		earliest, ready = min(earliest, free), ready&^q[u]
	}
	return earliest
}
