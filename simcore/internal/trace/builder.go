package trace

import (
	"crypto/sha256"
	"errors"
	"math"
	"slices"
	"unsafe"
)

// Builder assembles a Trace. It is not safe for concurrent use, and neither are
// its launches and logs.
type Builder struct {
	trace           Trace
	launches        []*LaunchBuilder
	coalescer       coalescer
	scoreboard      scoreboard
	ops             map[Op]uint32
	counts          map[Counts]uint32
	sites           map[uint32]uint32 // by the start of a path, the start of its sites
	copied          []LineRange       // since the latest launch
	source, lowered []step
	operandStarts   []uint32
	key             []byte
	stateBytes      int64 // of the kernels' continuations
}

type pathKey [sha256.Size]byte

// NewBuilder starts an empty trace.
func NewBuilder(shape Shape) *Builder {
	return &Builder{
		trace: Trace{
			Shape:  shape,
			Code:   []Inst{{Class: End}},
			Ops:    []Op{{Class: End, Post: NoResult}},
			Paths:  []uint32{0}, // the path of a warp with no instructions
			Sites:  []Site{{}},
			Counts: []Counts{{}},
		},
		coalescer: coalescer{shape: shape},
		ops:       map[Op]uint32{},
		counts:    map[Counts]uint32{{}: 0},
		sites:     map[uint32]uint32{0: 0},
	}
}

// Shape returns the shape that the builder was made for.
func (b *Builder) Shape() Shape { return b.trace.Shape }

// MarkOrderDependent records that a real run's path would depend on timing.
func (b *Builder) MarkOrderDependent() { b.trace.OrderDependent = true }

// MarkInfeasible records why the workload cannot run in this shape.
func (b *Builder) MarkInfeasible(reason string) { b.trace.Infeasible = reason }

// Note keeps a remark for the user, once.
func (b *Builder) Note(text string) {
	if !slices.Contains(b.trace.Notes, text) {
		b.trace.Notes = append(b.trace.Notes, text)
	}
}

// Bytes returns roughly the memory taken so far, for front ends to hold to a limit.
func (b *Builder) Bytes() int64 {
	const mapEntry = 48
	total := sizeOf(b.trace.Paths) + sizeOf(b.trace.Sites) + sizeOf(b.trace.Stream) + sizeOf(b.trace.Ops) + 2*sizeOf(b.trace.Counts) +
		mapEntry*int64(len(b.ops)) + b.stateBytes + int64(len(b.launches))*int64(unsafe.Sizeof(Launch{}))
	if n := len(b.launches); n > 0 {
		total += b.launches[n-1].bytesSoFar()
	}
	return total
}

// LaunchBuilder records one launch.
type LaunchBuilder struct {
	Launch
	builder       *Builder
	kernel        *Kernel
	earlierBytes  int64
	kinds         map[signature]uint32
	firstWord     int // in the stream
	templateBytes int64
}

func (l *LaunchBuilder) bytesSoFar() int64 {
	return l.earlierBytes + sizeOf(l.Blocks) + sizeOf(l.Warps) + l.templateBytes
}

// HostWrote records that the host has written some bytes of global memory.
func (b *Builder) HostWrote(address, bytes uint64) {
	if bytes > 0 {
		b.copied = append(b.copied, LineRange{uint32(address / LineBytes), uint32((address + bytes + LineBytes - 1) / LineBytes)})
	}
}

// Launch opens the next launch.
func (b *Builder) Launch(k *Kernel, g Geometry) *LaunchBuilder {
	warpSize := b.trace.Shape.WarpSize
	l := &LaunchBuilder{
		Launch:  Launch{Geometry: g, Kernel: k.name, WarpsPerBlock: (g.Threads + warpSize - 1) / warpSize},
		builder: b, kernel: k, kinds: map[signature]uint32{{}: 0}, firstWord: len(b.trace.Stream),
	}
	l.Copied, b.copied = b.copied, nil
	if n := len(b.launches); n > 0 {
		l.earlierBytes = b.launches[n-1].bytesSoFar()
	}
	b.launches = append(b.launches, l)
	return l
}

// Builder returns the builder that the launch belongs to.
func (l *LaunchBuilder) Builder() *Builder { return l.builder }

// NewLog returns an empty log for a warp of this launch.
func (l *LaunchBuilder) NewLog() *Log { return &Log{launch: l, coalescer: &l.builder.coalescer} }

// AddBlock stores the block with the given linear index in the grid, and empties
// its logs for reuse. Blocks may come in any order; a block or warp that is left
// out, or a nil log, runs no instructions.
func (l *LaunchBuilder) AddBlock(index int, logs []*Log) {
	b := l.builder
	if missing := (index+1)*l.WarpsPerBlock - len(l.Warps); missing > 0 {
		l.Warps = append(l.Warps, make([]Warp, missing)...)
	}
	var sum blockSummary
	for i, log := range logs[:min(len(logs), l.WarpsPerBlock)] {
		if log != nil {
			w := b.addWarp(l.kernel, log, &sum.Counts)
			w.Sites = b.sitesOf(w.Path)
			sum.addWarp(&b.trace, i, w)
			l.Warps[index*l.WarpsPerBlock+i] = w
			log.clear()
		}
	}
	l.growBlocks(index + 1)
	l.Blocks[index] = Block{Counts: b.internCounts(sum.Counts), Kind: l.internKind(sum.signature)}
	l.Total.Add(&sum.Counts, 1)
}

// growBlocks adds empty blocks up to so many. A grid that a limit ends early never takes its full size.
func (l *LaunchBuilder) growBlocks(count int) {
	if missing := count - len(l.Blocks); missing > 0 {
		l.Blocks = append(l.Blocks, make([]Block, missing)...)
	}
}

func (b *Builder) internCounts(c Counts) uint32 {
	index, ok := b.counts[c]
	if !ok {
		index = uint32(len(b.trace.Counts))
		b.counts[c] = index
		b.trace.Counts = append(b.trace.Counts, c)
	}
	return index
}

// internInst copies an instruction to the trace when it is first executed.
func (b *Builder) internInst(k *Kernel, i uint32) uint32 {
	if k.index[i] == 0 {
		inst := k.machine[i]
		inst.Reads, inst.Writes = nil, nil
		k.index[i] = uint32(len(b.trace.Code))
		b.trace.Code = append(b.trace.Code, inst)
	}
	return k.index[i]
}

// codeLine numbers lines of instructions in the order of their first execution.
// Line 0 is End's, and is always present.
func (b *Builder) codeLine(k *Kernel, pc uint32) uint32 {
	line, ok := k.codeLines[pc/LineBytes]
	if !ok {
		b.trace.CodeLines++
		line = uint32(b.trace.CodeLines)
		k.codeLines[pc/LineBytes] = line
	}
	return line
}

// Finish returns the trace. The builder must not be used again.
func (b *Builder) Finish() (*Trace, error) {
	t := b.trace
	if int64(max(len(t.Paths), len(t.Stream))) > math.MaxUint32 {
		return nil, errors.New("the trace passes its format's limit of 2^32 accesses; run a smaller grid")
	}
	for _, l := range b.launches {
		if l.Repeats == 0 {
			l.growBlocks(l.GridBlocks)
			l.numberKinds()
		}
		l.Classes = l.kernel.classes
		t.Launches = append(t.Launches, l.Launch)
	}
	t.ShareRepeats()
	t.measureFootprints()
	return &t, nil
}
