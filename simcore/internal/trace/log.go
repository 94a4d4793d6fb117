package trace

import (
	"math/bits"
	"slices"
)

// Log records what one warp executes. Instructions are named by their index in
// the code given to NewKernel. The active mask has a bit for each lane that
// executes: those masked by divergence or predicated off are left out, and a
// mask of zero still takes an issue slot.
type Log struct {
	launch *LaunchBuilder
	steps  []step
	words  []uint32

	// What came before steps and words, if the log has been spilled.
	spilledSteps [][]step
	spilledWords [][]uint32
	spilledLen   int
	spilledBytes int64
}

// step is one executed instruction; its operands are words[at:at+size].
type step struct {
	inst  uint32
	at    uint32
	size  uint8
	lanes uint8
	space Space
}

// Exec records an instruction that is neither an access nor a barrier.
func (l *Log) Exec(inst int, active uint64) {
	l.steps = append(l.steps, step{inst: uint32(inst), lanes: uint8(bits.OnesCount64(active))})
}

// Access records a load, store, atomic or asynchronous copy. Addresses are
// indexed by lane; those of inactive lanes are ignored.
func (l *Log) Access(inst int, space Space, active uint64, addresses []uint64) {
	l.PartialAccess(inst, space, active, active, addresses)
}

// PartialAccess is Access for an instruction in which only some of the active
// lanes, those in reaching, have an address.
func (l *Log) PartialAccess(inst int, space Space, active, reaching uint64, addresses []uint64) {
	if reaching == 0 {
		l.Exec(inst, active)
		return
	}
	at := len(l.words)
	l.words = l.launch.builder.coalescer.encode(l.words, access{
		inst: &l.launch.kernel.source[inst], space: space, active: reaching, addresses: addresses,
	})
	l.record(inst, active, space, at)
}

// Barrier records the warp's arrival at barrier id, which completes when warps
// warps have arrived, or all live warps of the block if that is 0. A warp that
// arrives in several divergent parts records the last with Barrier and the
// others with Exec.
func (l *Log) Barrier(inst int, active uint64, id, warps int, wait bool) {
	l.launch.Barriers = max(l.launch.Barriers, id%Barriers+1)
	l.words = append(l.words, uint32(newArrival(id, warps, wait)))
	l.record(inst, active, NoSpace, len(l.words)-1)
}

func (l *Log) record(inst int, active uint64, space Space, at int) {
	l.steps = append(l.steps, step{
		inst: uint32(inst), at: uint32(at), size: uint8(len(l.words) - at),
		lanes: uint8(bits.OnesCount64(active)), space: space,
	})
}

func (l *Log) clear() { l.steps, l.words = l.steps[:0], l.words[:0] }

// Len returns the number of instructions recorded.
func (l *Log) Len() int { return l.spilledLen + len(l.steps) }

// Bytes returns the memory that the recorded instructions occupy.
func (l *Log) Bytes() int64 { return l.spilledBytes + sizeOf(l.steps) + sizeOf(l.words) }

// Spill sets the contents aside if they are large. A front end that may record
// an endless loop calls it now and then, since one ever-growing array would take
// three times the memory that Bytes reports.
func (l *Log) Spill() {
	const large = 1 << 18
	if sizeOf(l.steps)+sizeOf(l.words) >= large {
		l.spilledSteps = append(l.spilledSteps, slices.Clone(l.steps))
		l.spilledWords = append(l.spilledWords, slices.Clone(l.words))
		l.spilledLen, l.spilledBytes = l.Len(), l.Bytes()
		l.steps, l.words = l.steps[:0], l.words[:0]
	}
}

// unspill makes one piece of the log again.
func (l *Log) unspill() {
	if l.spilledBytes == 0 {
		return
	}
	l.spilledSteps, l.spilledWords = append(l.spilledSteps, l.steps), append(l.spilledWords, l.words)
	var earlier uint32
	for i, piece := range l.spilledSteps {
		for j := range piece {
			piece[j].at += earlier
		}
		earlier += uint32(len(l.spilledWords[i]))
	}
	*l = Log{launch: l.launch, steps: slices.Concat(l.spilledSteps...), words: slices.Concat(l.spilledWords...)}
}
