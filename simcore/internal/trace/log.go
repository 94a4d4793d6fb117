package trace

import (
	"math"
	"math/bits"
	"slices"
	"unsafe"
)

// Log records what one warp executes. Instructions are named by their index in
// the code given to NewKernel. The active mask has a bit for each lane that
// executes: those masked by divergence or predicated off are left out, and a
// mask of zero still takes an issue slot.
type Log struct {
	launch    *LaunchBuilder
	coalescer *coalescer
	contents
	length int // instructions
	origin int // the position that instruction 0 would have, if the latest run reached back to it

	barriers, localLines int // what the launch needs of each, for this warp's sake

	spilled      []contents // what came before, if the log has been spilled
	spilledWords int
}

type contents struct {
	runs  []run
	marks []mark   // one for each access or barrier that has operands
	words []uint32 // those operands
}

// run is instructions that follow each other in the code, and were executed by equally many lanes.
type run struct {
	first         uint32
	length, lanes uint16
}

// mark has the low bits of an instruction's position in the log, and below them its Space.
type mark uint32

const spaceBits = 3

// Recorder makes logs that share no working memory with the builder. Logs of different recorders
// may be written at the same time, also while the builder is in use.
type Recorder struct{ coalescer coalescer }

// NewRecorder returns a recorder for traces of a shape.
func NewRecorder(shape Shape) *Recorder { return &Recorder{coalescer{shape: shape}} }

// Shape returns the shape that the recorder was made for.
func (r *Recorder) Shape() Shape { return r.coalescer.shape }

// NewLog returns an empty log for a warp of the launch.
func (r *Recorder) NewLog(l *LaunchBuilder) *Log { return &Log{launch: l, coalescer: &r.coalescer} }

// Exec records an instruction that is neither an access nor a barrier.
func (l *Log) Exec(inst int, active uint64) { l.Run(inst, 1, active) }

// Run records up to 65,535 instructions that follow each other in the code, all with the same lanes.
// The accesses among them then get their addresses from Addresses or Pattern, in their order.
func (l *Log) Run(first, length int, active uint64) {
	lanes := uint16(bits.OnesCount64(active))
	follows := l.origin+first == l.length
	l.origin = l.length - first
	l.length += length
	if n := len(l.runs); n > 0 && follows {
		if last := &l.runs[n-1]; last.lanes == lanes && int(last.length)+length <= math.MaxUint16 {
			last.length += uint16(length)
			return
		}
	}
	l.runs = append(l.runs, run{uint32(first), uint16(length), lanes})
}

// Addresses gives an access of the latest run the addresses of some lanes, of which there is at least one.
func (l *Log) Addresses(inst int, space Space, reaching uint64, addresses []uint64) {
	c := l.coalescer
	c.localLines = 0
	l.words = c.encode(l.words, access{inst: &l.launch.kernel.source[inst], space: space, active: reaching, addresses: addresses})
	l.localLines = max(l.localLines, c.localLines)
	l.mark(inst, space)
}

func (l *Log) mark(inst int, space Space) {
	l.marks = append(l.marks, mark(l.origin+inst)<<spaceBits|mark(space))
}

// Access records a load, store, atomic or asynchronous copy. Addresses are
// indexed by lane; those of inactive lanes are ignored.
func (l *Log) Access(inst int, space Space, active uint64, addresses []uint64) {
	l.PartialAccess(inst, space, active, active, addresses)
}

// PartialAccess is Access for an instruction in which only some of the active
// lanes, those in reaching, have an address.
func (l *Log) PartialAccess(inst int, space Space, active, reaching uint64, addresses []uint64) {
	if l.Exec(inst, active); reaching != 0 {
		l.Addresses(inst, space, reaching, addresses)
	}
}

// Barrier records the warp's arrival at barrier id, which completes when warps
// warps have arrived, or all live warps of the block if that is 0. A warp that
// arrives in several divergent parts records the last with Barrier and the
// others with Exec.
func (l *Log) Barrier(inst int, active uint64, id, warps int, wait bool) {
	l.Exec(inst, active)
	l.barriers = max(l.barriers, id%Barriers+1)
	l.words = append(l.words, uint32(newArrival(id, warps, wait)))
	l.mark(inst, NoSpace)
}

// record collects the words of an instruction whose header counts them in place of lines.
type record struct {
	log    *Log
	inst   int
	active uint64
	space  Space
	header int // its place in the log's words, or -1 while there is none
}

func (l *Log) beginRecord(inst int, active uint64, space Space) record {
	l.Exec(inst, active)
	return record{l, inst, active, space, -1}
}

// add appends words that belong together. If the header cannot count so many, the instruction is
// issued again for the rest, as hardware does for each lane.
func (r *record) add(words ...uint32) {
	const mostWords = math.MaxUint8 - 1
	l := r.log
	if r.header >= 0 && Header(l.words[r.header]).Lines()+len(words) > mostWords {
		*r = l.beginRecord(r.inst, r.active, r.space)
	}
	if r.header < 0 {
		r.header, l.words = len(l.words), append(l.words, 0)
		l.mark(r.inst, r.space)
	}
	l.words[r.header] += uint32(newHeader(0, 0, len(words), 0))
	l.words = append(l.words, words...)
}

// clear empties a log that has been stored, and passes its needs on to the launch.
func (l *Log) clear() {
	t := &l.launch.builder.trace
	l.launch.Barriers, t.LocalLines = max(l.launch.Barriers, l.barriers), max(t.LocalLines, l.localLines)
	*l = Log{launch: l.launch, coalescer: l.coalescer, contents: contents{l.runs[:0], l.marks[:0], l.words[:0]}}
}

// Len returns the number of instructions recorded.
func (l *Log) Len() int { return l.length }

// Bytes returns the memory that storing the log may take.
func (l *Log) Bytes() int64 {
	return int64(l.length)*int64(unsafe.Sizeof(step{})) + int64(l.spilledWords+len(l.words))*wordBytes
}

// Spill sets the contents aside if they are large. A front end that may record
// an endless loop calls it now and then, since one ever-growing array would take
// three times the memory of its contents.
func (l *Log) Spill() {
	const large = 1 << 20
	if sizeOf(l.runs)+sizeOf(l.marks)+sizeOf(l.words) >= large {
		l.spilled = append(l.spilled, contents{slices.Clone(l.runs), slices.Clone(l.marks), slices.Clone(l.words)})
		l.spilledWords += len(l.words)
		l.contents = contents{l.runs[:0], l.marks[:0], l.words[:0]}
	}
}

// unspill makes one piece of the log again.
func (l *Log) unspill() {
	if l.spilled == nil {
		return
	}
	whole := contents{words: make([]uint32, 0, l.spilledWords+len(l.words))}
	for _, piece := range append(l.spilled, l.contents) {
		whole = contents{append(whole.runs, piece.runs...), append(whole.marks, piece.marks...), append(whole.words, piece.words...)}
	}
	l.contents, l.spilled, l.spilledWords = whole, nil, 0
}

// step is one executed instruction; its operands are words[at:at+size].
type step struct {
	inst  uint32
	at    uint32
	size  uint8
	lanes uint8
	space Space
	idle  bool // Class.IsAsync holds of it, and no lane executes it
}

// steps lists the instructions of a log that is in one piece, in the memory of an earlier list.
func (l *Log) steps(reused []step) []step {
	steps := slices.Grow(reused[:0], l.length)
	for _, r := range l.runs {
		for i := range uint32(r.length) {
			steps = append(steps, step{inst: r.first + i, lanes: uint8(r.lanes)})
		}
	}
	var position, at uint32
	for _, m := range l.marks {
		position += (uint32(m) - position<<spaceBits) >> spaceBits
		s := &steps[position]
		s.at, s.size, s.space = at, uint8(1+Header(l.words[at]).Lines()), Space(m%(1<<spaceBits))
		at += uint32(s.size)
	}
	return steps
}
