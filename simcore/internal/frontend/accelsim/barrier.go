package accelsim

import (
	"math/bits"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// maxMBarrierValue bounds an mbarrier's count of arrivals, and that of its bytes.
const maxMBarrierValue = 1 << 20

// mbarrierStep is a signal that each lane of an instruction gives.
type mbarrierStep struct {
	kind  trace.SignalKind
	value func(operand uint32) uint32 // nil if it takes no operand
	fixed uint32
}

// mbarrierSteps decodes SYNCS and ARRIVES, as ptxas 12.6 writes them for each form of mbarrier.
// It returns nil for a form that it does not know.
func (s *sass) mbarrierSteps() []mbarrierStep {
	same := func(operand uint32) uint32 { return operand % maxMBarrierValue }
	arrive := trace.Arrive
	if s.has("OPTOUT") {
		arrive = trace.ArriveAndDrop
	}
	switch {
	case s.has("ARVCNT"):
		return []mbarrierStep{{kind: trace.ArriveAfterCopies, fixed: 1}}
	case s.has("TRANSCNT"):
		return []mbarrierStep{{kind: trace.ArriveAfterCopies}}
	case s.has("EXCH"): // of the barrier's word, which holds the count negated, from bit 1
		return []mbarrierStep{{kind: trace.Init, value: func(word uint32) uint32 { return -(word >> 1) % maxMBarrierValue }}}
	case s.has("PHASECHK"):
		return []mbarrierStep{{kind: trace.AwaitPhase, value: func(word uint32) uint32 { return word >> 31 }}}
	case !s.has("ARRIVE"):
		return nil
	// The modifier gives the arrivals after A and the bytes after T: 0, 1, or R for the register's.
	case s.has("A1T0"):
		return []mbarrierStep{{kind: arrive, fixed: 1}}
	case s.has("ART0"):
		return []mbarrierStep{{kind: arrive, value: same}}
	case s.has("A0TR"):
		return []mbarrierStep{{kind: trace.ExpectBytes, value: same}}
	case s.has("A0TX"):
		return []mbarrierStep{{kind: trace.CompleteBytes, value: same}}
	case s.has("A0T1"): // it holds the phase for the ARRIVES that follows, whose signal does that too
		return []mbarrierStep{}
	}
	return []mbarrierStep{{kind: trace.ExpectBytes, value: same}, {kind: arrive, fixed: 1}}
}

// mbarrierSignals returns what the lanes of the line's instruction do. The list lasts until the next call.
func (f *file) mbarrierSignals(d *decoded, mask uint64) []trace.Signal {
	f.signals = f.signals[:0]
	for _, step := range d.steps {
		if step.value != nil && len(f.values) == 0 {
			f.fail("an mbarrier cannot be timed without the values of registers; trace the kernel again with them, as version 6")
			return nil
		}
		for lane := range lanes(mask) {
			s := trace.Signal{Kind: step.kind, Offset: f.mbarrierOffset(f.addresses[lane]), Value: step.fixed}
			if step.value != nil {
				s.Value = step.value(f.values[len(f.values)-1][lane])
			}
			// Only an arrival or a count of bytes can go to another block.
			if step.kind != trace.Init && step.kind != trace.AwaitPhase && step.kind != trace.ArriveAfterCopies {
				if rank := f.reach(f.addresses[lane]); rank != f.clusters.rank {
					s.Remote, s.Rank = true, uint8(rank)
				}
			}
			f.signals = append(f.signals, s)
		}
	}
	return f.signals
}

func (f *file) mbarrierOffset(address uint64) uint32 {
	const mostSharedBytes = 1 << 20
	offset := address % windowBytes
	if offset%8 != 0 || offset >= mostSharedBytes {
		f.fail("no mbarrier can lie at %#x", address)
	}
	return uint32(offset)
}

// namedBarrier records a BAR whose number and thread count are known, each as an immediate or in a register.
func (f *file) namedBarrier(log *trace.Log, d *decoded, mask uint64) {
	if len(f.values) < d.registers {
		f.fail("a barrier that a register names cannot be timed without its value; trace the kernel again with values, as version 6")
		return
	}
	lane := bits.TrailingZeros64(mask)
	id, threads := uint32(f.immediates[0]), uint32(f.immediates[1])
	if d.numberInRegister {
		id, threads = f.values[0][lane], uint32(f.immediates[0])
	}
	if d.countInRegister {
		// One register for both has the count in its upper half.
		if threads = f.values[len(f.values)-1][lane]; threads>>16 != 0 {
			threads >>= 16
		}
	}
	warps := (int(threads) + warpSize - 1) / warpSize
	if warps > len(f.logs) {
		f.fail("the barrier waits for %d threads, in a block of %d", threads, f.threads())
		return
	}
	log.Barrier(d.index, mask, int(id%trace.Barriers), warps, !d.onlyArrives)
}

// polling drops the trips of a loop that polls an mbarrier, since how many there were is a matter
// of the traced chip's timing. The first poll is recorded as the wait. What follows is held back
// for as long as it could be the rest of a trip, and is dropped if the same poll comes again.
type polling struct {
	wait []trace.Signal // empty unless the warp may be in such a loop
	held []executed
}

type executed struct {
	index int
	mask  uint64
}

// longestPoll is the most instructions that a trip of such a loop is taken to have.
const longestPoll = 64

// exec records an instruction that touches only registers.
func (p *polling) exec(log *trace.Log, index int, mask uint64) {
	if len(p.wait) == 0 {
		log.Exec(index, mask)
	} else if p.held = append(p.held, executed{index, mask}); len(p.held) > longestPoll {
		p.end(log)
	}
}

// mbarrier records an operation on an mbarrier, unless it repeats the wait.
func (p *polling) mbarrier(log *trace.Log, index int, mask uint64, signals []trace.Signal) {
	waits := len(signals) > 0 && signals[0].Kind == trace.AwaitPhase
	if waits && !slices.ContainsFunc(signals, func(s trace.Signal) bool { return !slices.Contains(p.wait, s) }) {
		p.held = p.held[:0]
		return
	}
	p.end(log)
	if log.MBarrier(index, mask, signals...); waits {
		p.wait = append(p.wait, signals...)
	}
}

// end records what was held back.
func (p *polling) end(log *trace.Log) {
	for _, e := range p.held {
		log.Exec(e.index, e.mask)
	}
	p.wait, p.held = p.wait[:0], p.held[:0]
}
