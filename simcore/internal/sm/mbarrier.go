package sm

import (
	"fmt"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// mbarrier is a barrier in a block's shared memory, which counts arrivals and the bytes of copies.
type mbarrier struct {
	offset                   uint32
	phase                    uint32 // those that have completed
	expected, pending, bytes int64
	// When all signals so far have taken effect, and when the latest phase completed.
	// A delivery takes effect only once its bytes have been through the banks.
	settled, completed int64
	arrivedBefore      []uint32 // by warp, the phase after that of its latest arrival
}

func (b *member) mbarrier(offset uint32) *mbarrier {
	for i := range b.mbarriers {
		if b.mbarriers[i].offset == offset {
			return &b.mbarriers[i]
		}
	}
	b.mbarriers = append(b.mbarriers, mbarrier{offset: offset})
	return &b.mbarriers[len(b.mbarriers)-1]
}

// apply makes a signal that takes effect in the given cycle, and reports whether it completes a phase.
func (b *member) apply(s trace.Signal, cycle int64) (completes bool) {
	bar, value := b.mbarrier(s.Offset), int64(s.Value)
	switch s.Kind {
	case trace.Init:
		clear(bar.arrivedBefore)
		*bar = mbarrier{offset: s.Offset, expected: value, pending: value, arrivedBefore: bar.arrivedBefore}
		return false
	case trace.ArriveAndDrop:
		bar.expected, bar.pending = bar.expected-value, bar.pending-value
	case trace.ExpectBytes:
		bar.bytes += value
	case trace.CompleteBytes:
		bar.bytes -= value
	default:
		bar.pending -= value
	}
	bar.settled = max(bar.settled, cycle)
	if value == 0 || bar.pending != 0 || bar.bytes != 0 {
		return false
	}
	bar.phase, bar.pending, bar.completed = bar.phase+1, bar.expected, bar.settled
	return true
}

// sendSignals makes the signals of an MBarrier instruction, but for its waits.
func (m *SM) sendSignals(a *asyncWarp, now int64) {
	own := a.member
	for s := range trace.Signals(a.operands) {
		switch {
		case s.Kind == trace.AwaitPhase || s.Kind == trace.AwaitOwnPhase:
		case s.Remote && int(s.Rank) != own.rank:
			to := own.cluster.member(int(s.Rank))
			to.sm.post(event{cycle: now + m.params.Async.ClusterLatency, kind: signalArrives, to: to, signal: s})
		case s.Kind == trace.ArriveAfterCopies:
			if s.Value == 0 { // a byte that is outstanding keeps the phase open
				own.apply(trace.Signal{Kind: trace.ExpectBytes, Offset: s.Offset, Value: 1}, now)
				s.Kind, s.Value = trace.CompleteBytes, 1
			}
			m.post(event{cycle: max(a.copiesDone, now+1), kind: signalArrives, to: own, signal: s})
		default:
			if s.Kind == trace.Arrive || s.Kind == trace.ArriveAndDrop {
				own.mbarrier(s.Offset).noteArrival(a)
			}
			if own.apply(s, now) {
				m.post(event{cycle: now + 1, kind: recheck, to: own})
			}
		}
	}
}

func (bar *mbarrier) noteArrival(a *asyncWarp) {
	if bar.arrivedBefore == nil {
		bar.arrivedBefore = make([]uint32, len(a.member.warps))
	}
	bar.arrivedBefore[a.index] = bar.phase + 1
}

// blocks reports whether a signal of a warp is a wait for the current phase.
func (bar *mbarrier) blocks(s trace.Signal, a *asyncWarp) bool {
	return s.Kind == trace.AwaitPhase && bar.phase%2 == s.Value%2 ||
		s.Kind == trace.AwaitOwnPhase && bar.arrivedBefore != nil && bar.phase < bar.arrivedBefore[a.index]
}

// awaitPhases returns when the waits of a warp's MBarrier instruction end, if their phases are complete in cycle now.
func (m *SM) awaitPhases(a *asyncWarp, now int64) (cycle int64, ok bool) {
	for s := range trace.Signals(a.operands) {
		if s.Kind == trace.AwaitPhase || s.Kind == trace.AwaitOwnPhase {
			bar := a.member.mbarrier(s.Offset)
			if bar.blocks(s, a) {
				return 0, false
			}
			cycle = max(cycle, max(now, bar.completed)+m.params.Async.MBarrierLatency)
		}
	}
	return cycle, true
}

func (a *asyncWarp) awaitedPhase() string {
	for s := range trace.Signals(a.operands) {
		if bar := a.member.mbarrier(s.Offset); bar.blocks(s, a) {
			return fmt.Sprintf("at the mbarrier at %#x, whose phase lacks %d arrivals and %d bytes", s.Offset, bar.pending, bar.bytes)
		}
	}
	return "at an mbarrier"
}
