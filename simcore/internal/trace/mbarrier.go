package trace

import "iter"

// Signal is what an instruction does to an mbarrier, a barrier that lives in shared memory. A trace
// holds these operations and not their outcome, so a replay finds out for itself when a phase completes.
type Signal struct {
	Kind   SignalKind
	Offset uint32 // of the mbarrier in its block's shared memory
	Value  uint32 // see the kinds
	// Remote says that the mbarrier is that of the cluster's block with this Rank, which may be the warp's own.
	Remote bool
	Rank   uint8
}

// SignalKind is an operation on an mbarrier.
type SignalKind uint8

// The operations. A phase completes when it lacks neither arrivals nor bytes.
const (
	Init          SignalKind = iota // each phase is to take Value arrivals
	Arrive                          // Value arrivals
	ArriveAndDrop                   // Value arrivals, which later phases do without
	ExpectBytes                     // the phase is to wait for Value more bytes
	CompleteBytes                   // Value bytes have come
	AwaitPhase                      // the warp waits for as long as the current phase has the parity Value
	// ArriveAfterCopies makes Value arrivals once the warp's AsyncCopy instructions so far are done.
	// With a Value of 0 it only keeps the phase from completing until then.
	ArriveAfterCopies
	// AwaitOwnPhase has the warp wait for the end of the phase in which it last arrived at the mbarrier.
	AwaitOwnPhase
)

// A signal's word has these fields, from the lowest bit. A value that does not fit follows in a word of its own.
const (
	signalKindBits   = 3
	signalTargetBits = 5 // 0, or one more than the rank
	signalValueBits  = 6
	valueFollows     = 1<<signalValueBits - 1
	mbarrierBytes    = 8
)

// MBarrier records an instruction of that class, with the signals of its lanes in their order.
// A poll that fails has none: only the one that ends a wait awaits a phase.
func (l *Log) MBarrier(inst int, active uint64, signals ...Signal) {
	var storage [2 * MaxWarpSize]Signal
	merged := storage[:0]
	for _, s := range signals {
		merged = mergeSignal(merged, s)
	}
	r := l.beginRecord(inst, active, Cluster)
	for _, s := range merged {
		var target uint32
		if s.Remote {
			target = 1 + uint32(s.Rank)%MaxClusterBlocks
		}
		word := ((s.Offset/mbarrierBytes<<signalValueBits|min(s.Value, valueFollows))<<signalTargetBits|target)<<signalKindBits | uint32(s.Kind)
		if s.Value < valueFollows {
			r.add(word)
		} else {
			r.add(word, s.Value)
		}
	}
}

// mergeSignal adds a signal to a list that has one entry for each operation on each mbarrier.
func mergeSignal(list []Signal, s Signal) []Signal {
	for i := range list {
		if other := &list[i]; other.Kind == s.Kind && other.Offset == s.Offset && other.Remote == s.Remote && other.Rank == s.Rank {
			if s.Kind != Init && s.Kind != AwaitPhase {
				other.Value += s.Value
			}
			return list
		}
	}
	return append(list, s)
}

// Signals decodes the words that follow the header of an MBarrier instruction.
func Signals(words []uint32) iter.Seq[Signal] {
	return func(yield func(Signal) bool) {
		for i := 0; i < len(words); i++ {
			word := words[i]
			target, rest := word>>signalKindBits%(1<<signalTargetBits), word>>(signalKindBits+signalTargetBits)
			s := Signal{Kind: SignalKind(word % (1 << signalKindBits)), Offset: rest >> signalValueBits * mbarrierBytes, Value: rest & valueFollows}
			if target != 0 {
				s.Remote, s.Rank = true, uint8(target-1)
			}
			if s.Value == valueFollows {
				i++
				s.Value = words[i]
			}
			if !yield(s) {
				return
			}
		}
	}
}
