package sm

import "math/bits"

// counts holds the SM's accounts in the form that is cheapest to keep.
type counts struct {
	residentCycles, drainCycles int64 // of warps
	// A warp's cycles up to when it is ready go to the reason of that moment, and the
	// rest to its queue. Those in which it was not selected, or was in a dispatch stall,
	// are counted a second time, and taken off the queues at the end.
	waited                  [1 << reasonBits]int64
	queued                  [queueCount]int64
	notSelected, inDispatch readyCycles
	// stalled holds the schedulers' cycles without an issue, by the lowest bit of their waitCounts.
	// The last is for those without any.
	stalled [64 + 1]int64
}

// readyCycles counts cycles of ready warps: of all, and of those in each of the load/store unit's queues.
type readyCycles struct {
	all, mio, lg int64
}

func (c *readyCycles) add(warps uint64, q *queues, cycles int64) {
	c.all += cycles * int64(bits.OnesCount64(warps))
	c.mio += cycles * int64(bits.OnesCount64(warps&q[mioQueue]))
	c.lg += cycles * int64(bits.OnesCount64(warps&q[lgQueue]))
}

// moveTo takes the cycles off the pipelines' stalls, and gives them to a reason.
func (c *readyCycles) moveTo(reason WarpStall, stalls *WarpStalls) {
	stalls[reason] += c.all
	stalls[WarpMathPipeThrottle] -= c.all - c.mio - c.lg
	stalls[WarpMIOThrottle] -= c.mio
	stalls[WarpLGThrottle] -= c.lg
}

// charge gives the scheduler's cycles before now to its most pressing reason.
func (c *counts) charge(s *scheduler, now int64) {
	c.stalled[bits.TrailingZeros64(uint64(s.waits|s.held))] += now - s.since
}

// settle accounts for the scheduler's cycles before now. It must be called before
// anything but a visit changes what the scheduler's warps are waiting for.
func (m *SM) settle(s *scheduler, now int64) {
	if now > s.since {
		if m.dispatchDelay {
			m.chargeDispatchStall(s, now)
		}
		m.counts.charge(s, now)
		s.since = now
	}
}

// Issued returns the cycles in which schedulers have issued so far: all that are accounted for and are no stalls.
func (m *SM) Issued() int64 {
	issued := -sum(m.counts.stalled[:])
	for _, s := range m.schedulers[:m.params.Schedulers] {
		issued += s.since
	}
	return issued
}

// Counters say how an SM has spent its time.
type Counters struct {
	Stalls         Stalls
	WarpStalls     WarpStalls
	ResidentCycles int64            // of warps
	Busy           [UnitCount]int64 // summed over the pipelines of a unit
	CopyTicks      int64            // for which the copy engine was busy
}

// Counters returns the SM's counters as of cycle now, which no visit may have passed.
func (m *SM) Counters(now int64) (c Counters) {
	for p, cycles := range m.pipelines.busy[:pipelineOf(m.params.Schedulers, 0)] {
		c.Busy[pipeline(p).unit()] += cycles
	}
	for _, s := range m.schedulers[:m.params.Schedulers] {
		m.settle(s, now)
	}
	n := &m.counts
	c.CopyTicks = m.copier.busy
	c.ResidentCycles, c.Stalls[Issued] = n.residentCycles, m.Issued()
	for bit, cycles := range n.stalled {
		c.Stalls[stallAtBit(bit)] += cycles
	}
	w := &c.WarpStalls
	copy(w[:], n.waited[:])
	w[WarpSelected], w[WarpDrain] = c.Stalls[Issued], n.drainCycles
	w[WarpMathPipeThrottle], w[WarpMIOThrottle], w[WarpLGThrottle] = sum(n.queued[:mioQueue]), n.queued[mioQueue], n.queued[lgQueue]
	n.notSelected.moveTo(WarpNotSelected, w)
	n.inDispatch.moveTo(WarpDispatchStall, w)
	return c
}

// waitCounts packs the number of warps that wait for each of the scheduler's
// reasons into one word, the most pressing lowest, so that finding the reason
// for a stall is a count of trailing zeros. A warp stays counted until it
// issues, which is harmless, since a ready warp outranks every wait.
type waitCounts uint64

// The lowest bits are the reasons of ready warps, which need no count. The last of them is also
// the first bit of a count: that of warps which wait for asynchronous matrix products.
const (
	heldInDispatch waitCounts = 1 << iota
	heldByMemoryPipe
	heldByMathPipe
	mathPipeBit   = iota - 1
	firstCountBit = mathPipeBit + 8
	countBits     = 9
)

// oneWaiting holds the count of one warp for each of a warp's waits.
var oneWaiting = [1 << reasonBits]waitCounts{
	WarpWait: one(StallDependency), WarpBranchResolving: one(StallFetch), WarpNoInstruction: one(StallFetch),
	WarpShortScoreboard: one(StallShared), WarpLongScoreboard: one(StallMemory), WarpMembar: one(StallMemory),
	WarpBarrier: one(StallBarrier), WarpMisc: one(StallLaunch), WarpGMMA: heldByMathPipe,
}

func one(reason Stall) waitCounts { return 1 << (firstCountBit + countBits*(reason-StallMemory)) }

// stallAtBit returns the reason that a bit of waitCounts belongs to.
func stallAtBit(bit int) Stall {
	if bit < firstCountBit {
		return StallDispatch + Stall(min(bit, mathPipeBit))
	}
	return min(StallMemory+Stall((bit-firstCountBit)/countBits), StallIdle)
}
