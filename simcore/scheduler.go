package simcore

import (
	"math/bits"
	"unsafe"
)

// scheduler is one warp scheduler. Its warp at position p has slot
// p*schedulers+index, and bit p%64 in word p/64 of each mask.
type scheduler struct {
	schedulerState
	_     [cacheLine - unsafe.Sizeof(schedulerState{})%cacheLine]byte
	warps [maxWarps]warp // by position
	track track          // its part of the wheel, for the first word
}

// schedulerState is what a run starts afresh.
type schedulerState struct {
	since   int64 // its cycles before this one are accounted for
	waits   waitCounts
	held    waitCounts // the reasons of its ready warps, on a simple machine
	lastBit uint64     // of the warp that issued last, while that lives
	last    uint8      // its position
	bit     uint32     // its turnBits

	switching  bool  // it has paid for a switch to warp last
	dispatchAt int64 // end of the issue interval or the warp switch

	ready      set // warps whose next instruction is ready
	tracks     [maxWords]*track
	pipes      [lineCount]*pipeline // by line
	collectors [maxCollectors]int64 // when each is free, earliest first
	lines      [byteRange]uint64    // by word, warps by the line of their next instruction

	live  set              // kept, like older, for the policies that go by age
	older [maxWarps]uint64 // by position, the older warps of the same word
}

func (m *sm) resetScheduler(index int) {
	s := &m.sched[index]
	s.schedulerState = schedulerState{bit: turnBits(index), last: maxWarps - 1}
	s.tracks[0] = &s.track
	for word := 1; word < m.words; word++ {
		s.tracks[word] = &m.wheel.spare[index*(m.words-1)+word-1]
	}
	m.turns[index], m.turns[index+maxSchedulers] = s, s
	for u, pool := range m.pools {
		if s.pipes[u] = &m.pipes[index][u]; pool > 0 {
			s.pipes[u] = &m.pipes[0][u]
		}
	}
	s.pipes[lgLine] = s.pipes[LSUUnit]
	for i := max(m.collectors, 1); i < maxCollectors; i++ {
		s.collectors[i] = never
	}
}

// waitCounts packs the number of warps that wait for each of the scheduler's
// reasons into one word, the most pressing lowest, so that finding the reason
// for a stall is a count of trailing zeros. A warp stays counted until it
// issues, which is harmless, since a ready warp outranks every wait.
type waitCounts uint64

const countBits = 9

// waitStalls gives the scheduler's reason for each wait of a warp.
var waitStalls = [1 << reasonBits]Stall{
	WarpWait: StallDependency, WarpBranchResolving: StallFetch, WarpNoInstruction: StallFetch,
	WarpShortScoreboard: StallShared, WarpLongScoreboard: StallMemory, WarpMembar: StallMemory,
	WarpBarrier: StallBarrier, WarpMisc: StallLaunch,
}

// The two lowest bits are left for the reasons of ready warps.
const (
	memoryPipeBit = iota
	mathPipeBit
	firstCountBit
)

// oneWaiting holds the count of one warp for each wait, and stallAtBit the reason
// that each bit belongs to.
var oneWaiting, stallAtBit = func() (one [1 << reasonBits]waitCounts, reasons [65]Stall) {
	for wait, reason := range waitStalls {
		one[wait] = 1 << (firstCountBit + countBits*(reason-StallMemory))
	}
	reasons[memoryPipeBit], reasons[mathPipeBit] = StallMemoryPipe, StallMathPipe
	for bit := firstCountBit; bit < len(reasons); bit++ {
		reasons[bit] = min(StallMemory+Stall((bit-firstCountBit)/countBits), StallIdle)
	}
	return one, reasons
}()

// reason returns the most pressing reason that has a count.
func (c waitCounts) reason() Stall { return stallAtBit[bits.TrailingZeros64(uint64(c))] }

// heldBy returns the reasons of ready warps that cannot issue.
func heldBy(ready, accesses uint64) waitCounts {
	return waitCounts(some(ready)<<mathPipeBit | some(ready&accesses)<<memoryPipeBit)
}

// some returns 1 if a mask has any warp, and otherwise 0.
func some(mask uint64) uint64 {
	if mask != 0 {
		return 1
	}
	return 0
}

// takeWakers returns the warps of a word that wake in cycle now.
func (s *scheduler) takeWakers(word int, now int64) uint64 {
	due := &s.tracks[word][uint(now)%horizon]
	warps := *due
	*due = 0
	return warps
}

// visit lets a scheduler of a simple machine issue in cycle now if it can. It
// works on masks with few branches, since most of them would be mispredicted.
func (m *sm) visit(s *scheduler, now int64) {
	m.ledger.stalls[(s.waits | s.held).reason()] += now - s.since
	ready := s.ready[0] | s.takeWakers(0, now)
	eligible, accesses := ready, s.lines[mioLine]|s.lines[lgLine]
	switch {
	case m.collectors == 0:
		busy := func(u Unit) uint64 { return uint64((now - s.pipes[u].free) >> 63) }
		eligible &^= accesses&busy(LSUUnit) | s.lines[FP32Unit]&busy(FP32Unit) | s.lines[IntUnit]&busy(IntUnit) |
			s.lines[SFUUnit]&busy(SFUUnit) | s.lines[BranchUnit]&busy(BranchUnit)
		if m.rareUnits {
			eligible &^= s.lines[FP64Unit]&busy(FP64Unit) | s.lines[TensorUnit]&busy(TensorUnit)
		}
	case s.collectors[0] < now:
	case s.collectors[0] > now:
		eligible &= s.lines[NoUnit]
	// A collector that has just come free goes by collectorOrder.
	case ready&s.lines[FP32Unit] != 0:
		eligible &= s.lines[NoUnit] | s.lines[FP32Unit]
	case ready&s.lines[SFUUnit] != 0:
		eligible &= s.lines[NoUnit] | s.lines[SFUUnit]
	case ready&accesses != 0:
		eligible &= s.lines[NoUnit] | accesses
	case ready&s.lines[FP64Unit] != 0:
		eligible &= s.lines[NoUnit] | s.lines[FP64Unit]
	}
	if eligible == 0 {
		s.ready[0], s.since, s.held = ready, now, heldBy(ready, accesses)
		m.visitWhenFree(s, 0, now)
		return
	}

	var position uint8
	if m.roundRobin {
		after := s.last + 1
		position = (uint8(bits.TrailingZeros64(bits.RotateLeft64(eligible, -int(after)))) + after) % 64
	} else {
		position = s.oldest(0, prefer(eligible, eligible&s.lastBit&m.greedy))
	}
	w := &s.warps[position]
	bit := w.bit
	s.last, s.lastBit, s.since, s.ready[0], s.held = position, bit, now+1, ready&^bit, 0
	m.ledger.stalls[Issued]++
	if ready == bit {
		m.issue(s, w, now)
		return
	}
	passed := eligible &^ bit
	m.ledger.passed += bits.OnesCount64(passed)
	m.ledger.passedAccesses += bits.OnesCount64(passed & accesses)
	m.ledger.passedMIO += bits.OnesCount64(passed & s.lines[mioLine])
	m.issue(s, w, now)
	if ready = s.ready[0]; s.collectors[0] > now+1 && ready&s.lines[NoUnit] == 0 {
		s.held = heldBy(ready, s.lines[mioLine]|s.lines[lgLine])
		m.wheel.visitAt(min(s.collectors[0], now+reach), s.bit)
	} else {
		m.wheel.visitAt(now+1, s.bit)
	}
}

// prefer returns the preferred warps, or the others if there are none.
func prefer(others, preferred uint64) uint64 { return preferred | others&(some(preferred)-1) }

// freeAt returns the cycle from which the scheduler can issue to a unit.
func (m *sm) freeAt(s *scheduler, u Unit) int64 {
	switch {
	case u == NoUnit:
		return 0
	case m.collectors > 0:
		return s.collectors[0]
	default:
		return s.pipes[u].free
	}
}

// visitWhenFree plans a visit for when the first ready warp of a word, all of
// which are held up, no longer is.
func (m *sm) visitWhenFree(s *scheduler, word uint, now int64) {
	ready, earliest := s.ready[word%maxWords], s.collectors[0]
	if ready == 0 {
		return
	}
	if m.collectors == 0 {
		lines := (*[lineCount]uint64)(s.lines[word%maxWords*lineCount:])
		earliest = s.pipes[LSUUnit].free
		if ready&(lines[mioLine]|lines[lgLine]) == 0 {
			earliest = never
		}
		for u := FP32Unit; u < LSUUnit && ready&^(lines[mioLine]|lines[lgLine]) != 0; u++ {
			free := s.pipes[u].free
			if ready&lines[u] == 0 {
				free = never
			}
			earliest, ready = min(earliest, free), ready&^lines[u]
		}
	}
	m.wheel.visitAt(min(earliest, now+reach), s.bit)
}

// oldest returns the position of the oldest of some warps in the word that starts at base.
func (s *scheduler) oldest(base uint8, warps uint64) (position uint8) {
	for ; warps != 0; warps &= s.older[position] {
		position = base + uint8(bits.TrailingZeros64(warps))
	}
	return position
}

// enroll records a new warp as the youngest in its word.
func (s *scheduler) enroll(w *warp) {
	base, live := w.word*64, &s.live[w.word]
	for others := *live; others != 0; others &= others - 1 {
		s.older[base+uint8(bits.TrailingZeros64(others))] &^= w.bit
	}
	s.older[base+uint8(bits.TrailingZeros64(w.bit))] = *live
	*live |= w.bit
}
