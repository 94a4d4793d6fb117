package simcore

import "math/bits"

const maxWords = maxWarps / 64

// scheduler is one warp scheduler. Its warp at position p has slot
// p*schedulers+index, and bit p%64 in word p/64 of each mask.
type scheduler struct {
	since int64 // its cycles before this one are accounted for
	// until holds, by Stall, the cycle at which its last warp to wait for that reason wakes.
	until  [16]int64
	parked int // warps at a barrier
	index  uint8
	last   uint8  // position of the warp that issued last
	greedy uint64 // that warp's bit, while it lives

	ready [maxWords]uint64            // warps whose next instruction is ready
	lines [maxWords][lineCount]uint64 // warps by the line of their next instruction
	pipe  [unitCount]uint8            // by unit, its index in sm.pipes

	collectors [maxCollectors]int64 // when each is free, earliest first

	live  uint64     // running warps of the first word
	older [64]uint64 // by position in the first word, the warps that are older

	dispatchAt int64 // end of the issue interval or the warp switch
	switching  bool  // it has paid for a switch to warp last
}

// waitStalls gives the scheduler's reason for each wait of a warp.
var waitStalls = [1 << reasonBits]Stall{
	WarpWait: StallDependency, WarpBranchResolving: StallFetch, WarpNoInstruction: StallFetch,
	WarpShortScoreboard: StallShared, WarpLongScoreboard: StallMemory, WarpMembar: StallMemory,
	WarpBarrier: StallBarrier, WarpMisc: StallLaunch,
}

// waitReason returns why, with no warp ready, the scheduler stalls in cycle since.
// The assignments compile to conditional moves, which cannot be mispredicted.
func (s *scheduler) waitReason() Stall {
	reason, since := StallIdle, s.since
	if s.until[StallLaunch] > since {
		reason = StallLaunch
	}
	if s.until[StallDependency] > since {
		reason = StallDependency
	}
	if s.until[StallFetch] > since {
		reason = StallFetch
	}
	if s.until[StallShared] > since {
		reason = StallShared
	}
	if s.until[StallBarrier]+int64(s.parked)<<48 > since {
		reason = StallBarrier
	}
	if s.until[StallMemory] > since {
		reason = StallMemory
	}
	return reason
}

// visit lets a scheduler of a simple machine issue in cycle now if it can.
func (m *sm) visit(s *scheduler, now int64) {
	lines, ready := &s.lines[0], s.ready[0]
	accesses := lines[mioLine] | lines[lgLine]
	if gap := now - s.since; gap > 0 {
		reason := s.waitReason()
		if ready != 0 {
			reason = StallMathPipe
		}
		if ready&accesses != 0 {
			reason = StallMemoryPipe
		}
		m.stalls[reason] += gap
	}
	woken := m.wheel.row(now, uint16(s.index))
	ready |= *woken
	*woken = 0

	var eligible uint64
	if m.collectors > 0 {
		eligible = s.collectable(lines, ready, now)
	} else {
		busy := func(u Unit) uint64 { return uint64((now - m.pipes[s.pipe[u]].free) >> 63) }
		eligible = ready &^ (accesses&busy(LSUUnit) | lines[FP32Unit]&busy(FP32Unit) | lines[IntUnit]&busy(IntUnit) |
			lines[FP64Unit]&busy(FP64Unit) | lines[SFUUnit]&busy(SFUUnit) | lines[TensorUnit]&busy(TensorUnit) |
			lines[BranchUnit]&busy(BranchUnit))
	}
	if eligible == 0 {
		s.ready[0], s.since = ready, now
		m.visitWhenFree(s, now)
		return
	}

	var position int
	if m.policy == LooseRoundRobin {
		after := int(s.last) + 1
		position = (bits.TrailingZeros64(bits.RotateLeft64(eligible, -after)) + after) % 64
	} else {
		candidates := eligible
		if eligible&s.greedy != 0 && m.policy == GreedyThenOldest {
			candidates = s.greedy
		}
		for candidates != 0 {
			position = bits.TrailingZeros64(candidates) % 64
			candidates &= s.older[position]
		}
	}
	bit := uint64(1) << (position % 64)
	s.last, s.greedy, s.since = uint8(position), bit, now+1
	s.ready[0] = ready &^ bit
	if ready != bit {
		m.wheel.visitAt(now+1, s.index)
		// Issuing charges a warp's whole time ready to its pipeline. Take these cycles out.
		passed := eligible &^ bit
		all, mio, lg := bits.OnesCount64(passed), bits.OnesCount64(passed&lines[mioLine]), bits.OnesCount64(passed&lines[lgLine])
		m.warpStalls[WarpNotSelected] += int64(all)
		m.warpStalls[WarpMIOThrottle] -= int64(mio)
		m.warpStalls[WarpLGThrottle] -= int64(lg)
		m.warpStalls[WarpMathPipeThrottle] -= int64(all - mio - lg)
	}
	m.issue(s, &m.warps[uint8(position*m.schedulers)+s.index], now)
}

// collectorRanks orders the units' claims to a collector that has just come free.
var collectorRanks = [unitCount]uint8{FP32Unit: 5, SFUUnit: 4, LSUUnit: 3, FP64Unit: 2, IntUnit: 1, TensorUnit: 1, BranchUnit: 1}

// collectable returns the ready warps that can have a collector, or need none.
func (s *scheduler) collectable(lines *[lineCount]uint64, ready uint64, now int64) uint64 {
	if s.collectors[0] < now {
		return ready
	}
	first := ready
	if warps := ready & lines[FP64Unit]; warps != 0 {
		first = warps
	}
	if warps := ready & (lines[mioLine] | lines[lgLine]); warps != 0 {
		first = warps
	}
	if warps := ready & lines[SFUUnit]; warps != 0 {
		first = warps
	}
	if warps := ready & lines[FP32Unit]; warps != 0 {
		first = warps
	}
	if s.collectors[0] > now {
		first = 0
	}
	return first | ready&lines[NoUnit]
}

// freeAt returns the cycle from which the scheduler can issue to a unit.
func (m *sm) freeAt(s *scheduler, u Unit) int64 {
	switch {
	case u == NoUnit:
		return 0
	case m.collectors > 0:
		return s.collectors[0]
	default:
		return m.pipes[s.pipe[u%unitCount]].free
	}
}

// visitWhenFree plans the next visit to a scheduler all of whose ready warps are
// held up: when the first of them no longer is.
func (m *sm) visitWhenFree(s *scheduler, now int64) {
	earliest := int64(never)
	for word := range m.words {
		for line := uint8(FP32Unit); line <= lgLine; line++ {
			free := m.freeAt(s, min(Unit(line), LSUUnit))
			if s.ready[word%maxWords]&s.lines[word%maxWords][line] == 0 {
				free = never
			}
			earliest = min(earliest, free)
		}
	}
	if earliest != never {
		m.wheel.visitAt(min(earliest, now+reach), s.index)
	}
}

// enroll records a new warp as the scheduler's youngest.
func (s *scheduler) enroll(w *warp) {
	if w.word != 0 {
		return
	}
	for others := s.live; others != 0; others &= others - 1 {
		s.older[bits.TrailingZeros64(others)%64] &^= w.bit
	}
	s.older[bits.TrailingZeros64(w.bit)%64] = s.live
	s.live |= w.bit
}
