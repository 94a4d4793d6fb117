package sm

const groupSize = 64

// group is up to 64 warps of a scheduler, with a bit for each in its masks. The
// schedulers of real GPUs have one group.
type group struct {
	ready  uint64 // warps whose next instruction is fetched and has its operands
	queues queues

	track   *track
	shift   uint   // of its bits in the track
	members uint64 // its bits in the track
}

// queues sorts the running warps by what their next instruction needs. A unit's
// queue has the unit's number. The load/store unit has a second one for accesses
// that go through L1, which warp stalls tell apart.
type queues [queueCount]uint64

const (
	mioQueue   = uint8(LSUUnit)
	lgQueue    = uint8(UnitCount)
	everyQueue = lgQueue + 1 // not a queue: it has all bits set
	queueCount = 16
)

func (q *queues) accesses() uint64 { return q[mioQueue] | q[lgQueue] }

func (s *scheduler) groupOf(w *warp) *group { return &s.groups[w.position/groupSize] }

// eligibleInAllGroups adds the groups after the first to the policy's view. It returns
// 0 if no warp of any group is eligible.
func (m *SM) eligibleInAllGroups(s *scheduler, now int64) uint64 {
	eligible := s.view.Eligible[0]
	for i := range m.groups - 1 {
		s.view.Eligible[i+1] = m.eligible(s, &s.groups[i+1], now)
		eligible |= s.view.Eligible[i+1]
	}
	if m.operandCollectors {
		m.arbitrate(s, now)
	}
	return eligible
}

// arbitrate is bestClaim for several groups: it finds the queues that have the best
// claim in any group, and narrows the eligible warps of each to those.
func (m *SM) arbitrate(s *scheduler, now int64) {
	var fp64, accesses, sfu, fp32 uint64
	for i := range m.groups {
		ready, q := s.groups[i].ready, &s.groups[i].queues
		fp64, accesses, sfu, fp32 = fp64|ready&q[FP64Unit], accesses|ready&q.accesses(), sfu|ready&q[SFUUnit], fp32|ready&q[FP32Unit]
	}
	best := everyQueue
	if fp64 != 0 {
		best = uint8(FP64Unit)
	}
	if accesses != 0 {
		best = mioQueue
	}
	if sfu != 0 {
		best = uint8(SFUUnit)
	}
	if fp32 != 0 {
		best = uint8(FP32Unit)
	}
	if s.collectors[0] != now {
		best = everyQueue
	}
	also := best
	if best == mioQueue {
		also = lgQueue
	}
	for i := range m.groups {
		q := &s.groups[i].queues
		s.view.Eligible[i] &= q[best] | q[also] | q[NoUnit]
	}
}

// passOverOtherGroups counts a cycle for the eligible warps of the groups after the
// first that were not selected. It returns 0 if none of their warps is ready.
func (m *SM) passOverOtherGroups(s *scheduler) (ready uint64) {
	for i := range m.groups - 1 {
		g := &s.groups[i+1]
		m.counts.notSelected.add(s.view.Eligible[i+1]&g.ready, &g.queues, 1)
		ready |= g.ready
	}
	return ready
}
