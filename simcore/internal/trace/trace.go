// Package trace is the layout of a trace, and the builder that front ends fill.
//
// Everything that no timing parameter can change is worked out here, once:
// register dependencies, coalescing and bank conflicts. A front end makes a [Builder], describes each kernel with
// [Builder.NewKernel], opens a launch with [Builder.Launch], records each warp
// in a [Log], and hands over the logs a block at a time:
//
//	b := trace.NewBuilder(shape)
//	launch := b.Launch(b.NewKernel("saxpy", code, nil), geometry)
//	log := launch.NewLog()
//	log.Exec(0, active)
//	log.Access(1, trace.Global, active, addresses)
//	launch.AddBlock(0, []*trace.Log{log})
//	t, err := b.Finish()
//
// A front end that can prove blocks to be alike records one of them as a [Template] instead.
package trace

import (
	"slices"
	"unsafe"
)

// Sizes that the whole model shares.
const (
	LineBytes        = 128
	SectorBytes      = 32
	SectorsPerLine   = LineBytes / SectorBytes
	PageLines        = 32
	AddressSpace     = LineBytes << (32 - SectorsPerLine) // front ends keep global addresses below it
	InstructionBytes = 16
	MaxWarpSize      = 64
	Barriers         = 16 // named barriers of a block
	GroupWarps       = 4  // of a warpgroup, which makes asynchronous products together
)

// Shape holds the parameters that a trace depends on.
type Shape struct {
	WarpSize    int
	Lowering    bool
	Arch        int // whose machine code the design runs, such as 80, or 0
	SharedBanks int // of 4 bytes each; a power of two
	L1BankBytes int // a line is spread over banks of this width; a power of two
	L1TagBanks  int // each looks up one line a pass; a power of two, or 0 for no limit
}

// HasMachineCode reports whether PTX can be assembled for the shape, unless it is to be timed as written.
func (s Shape) HasMachineCode() bool {
	const machineWarpSize = 32
	return s.Lowering && s.Arch != 0 && s.WarpSize == machineWarpSize
}

// Trace is a whole trace. It is read-only once built.
type Trace struct {
	Shape    Shape
	Launches []Launch

	Code   []Inst   // of all kernels, for reports; the registers are dropped
	Ops    []Op     // Ops[0] is End
	Paths  []uint32 // runs of indices into Ops, each closed by 0
	Sites  []Site   // for each path, a run of its accesses to cached memory, closed by one whose Op is 0
	Stream []uint32 // runs of a warp's Header, Line and Arrival words, in path order
	Counts []Counts // distinct totals of blocks

	Lines      int // global, constant and texture lines are numbered by their address, below this
	LocalLines int // the most lines of local memory that one warp uses
	CodeLines  int // lines of instructions

	// Origin is the kind of code that the instructions are, as a result names it.
	Origin string
	// Infeasible, if set, is why the workload cannot run in this shape.
	Infeasible string
	// OrderDependent marks a path that would change with timing.
	OrderDependent bool
	// Notes holds what the user should know, such as an estimated register count.
	Notes []string
}

// Geometry is what a front end says of a launch.
type Geometry struct {
	GridBlocks  int
	Grid        [3]int // its extents; only templates and clusters need them
	Cluster     [3]int // the extents of a cluster, which divide the grid's; zeros for none
	Threads     int    // per block
	Registers   int    // per thread
	SharedBytes int    // per block, static and dynamic
	// PerSM has every SM run the whole grid on data of its own.
	PerSM bool
	// Beside starts the launch together with the one before, not after it.
	Beside bool
}

// Launch is one grid.
type Launch struct {
	Geometry
	Kernel        string
	WarpsPerBlock int
	Barriers      int // named barriers used
	Total         Counts
	// Classes holds those that its kernel executes, in this or any other launch.
	Classes ClassSet
	// Kinds is the number of kinds of block; see [Trace.BlockKind].
	Kinds int
	// Copied is what the host has written to the device since the launch before, in order.
	Copied []LineRange
	// ReadSectors is at most the number of distinct global sectors that the launch loads, and that
	// neither it nor an earlier launch writes. It is that number unless counting would take long.
	ReadSectors int64

	// Repeats, if not 0, is the number from 1 of an earlier launch whose blocks and templates this one shares.
	Repeats int
	Blocks  []Block // by index in the grid
	// A launch has either templates, or WarpsPerBlock warps for each block up to the last that has
	// instructions. [BlockReader] reads both.
	Templates []Template
	Warps     []Warp
}

// Block is what is known of a block without reading it.
type Block struct {
	Counts   uint32 // index into Trace.Counts
	Kind     uint32
	Template uint32 // index into Launch.Templates, if there are any
}

// BlockBytes is what a trace takes for every block, and again for every warp that it stores.
const BlockBytes = int64(unsafe.Sizeof(Block{}))

// Warp locates one warp's instructions and their operands. Warps that run the
// same instructions share a path and its sites.
type Warp struct {
	Path, Sites, Stream uint32
}

// Site is the place in a path of an access whose header is followed by lines.
type Site struct {
	Op       uint32 // index into Trace.Ops
	Position uint32 // instructions before it in the path
	Skip     uint32 // words of shared accesses and barriers since the site before
}

// Op is an instruction together with its dependencies at one place in a path.
// Results in flight live in scoreboard slots rather than registers, so a value
// is waited for once however often it is read.
type Op struct {
	Waits    uint64 // slots whose results must be ready
	Inst     uint32 // index into Trace.Code
	CodeLine uint32
	Post     uint8 // slot that receives the result
	Chain    uint8 // the one of Waits that the instruction just before posts to, or 0
	Class    Class
	Space    Space
	Jump     bool // reached by a taken branch
}

// Scoreboard slots. Nothing is posted to slot 0, and nobody waits for NoResult.
const (
	Slots    = 64
	NoResult = 1
)

// Instructions returns the number of warp instructions recorded.
func (t *Trace) Instructions() int64 {
	var total int64
	for i := range t.Launches {
		total += t.Launches[i].Total.Instructions
	}
	return total
}

// Bytes returns the memory that the trace occupies.
func (t *Trace) Bytes() int64 {
	total := sizeOf(t.Launches) + sizeOf(t.Code) + sizeOf(t.Ops) + sizeOf(t.Paths) +
		sizeOf(t.Stream) + sizeOf(t.Counts) + sizeOf(t.Sites)
	for i := range t.Launches {
		if t.Launches[i].Repeats != 0 {
			continue
		}
		total += sizeOf(t.Launches[i].Blocks) + sizeOf(t.Launches[i].Warps)
		for j := range t.Launches[i].Templates {
			total += t.Launches[i].Templates[j].bytes()
		}
	}
	for i := range t.Code {
		total += int64(len(t.Code[i].Text))
	}
	return total
}

// WithoutRepeats returns a copy for encoding, in which launches that repeat others hold no blocks.
func (t *Trace) WithoutRepeats() *Trace {
	packed := *t
	packed.Launches = slices.Clone(t.Launches)
	for i := range packed.Launches {
		if l := &packed.Launches[i]; l.Repeats != 0 {
			l.Blocks, l.Templates = nil, nil
		}
	}
	return &packed
}

// ShareRepeats gives the launches that repeat others their blocks.
func (t *Trace) ShareRepeats() {
	for i := range t.Launches {
		if l := &t.Launches[i]; l.Repeats != 0 {
			first := &t.Launches[l.Repeats-1]
			l.Blocks, l.Templates, l.Kinds, l.Total, l.Barriers = first.Blocks, first.Templates, first.Kinds, first.Total, first.Barriers
		}
	}
}

func sizeOf[T any](s []T) int64 {
	var element T
	return int64(len(s)) * int64(unsafe.Sizeof(element))
}

// BlockWarps returns the warps of the block with the given index in the grid, or
// none if it has no instructions.
func (l *Launch) BlockWarps(index int) []Warp {
	if first := index * l.WarpsPerBlock; first < len(l.Warps) {
		return l.Warps[first:][:l.WarpsPerBlock]
	}
	return nil
}

// BlockCounts returns the work of a launch's block, by its index in the grid.
func (t *Trace) BlockCounts(l *Launch, index int) *Counts { return &t.Counts[l.Blocks[index].Counts] }

// BlockKind returns a number below l.Kinds. Blocks have the same kind if their warps run the same
// paths with the same headers and barriers, whatever lines they touch. Kinds are numbered in the
// order of their first blocks.
func (t *Trace) BlockKind(l *Launch, index int) int { return int(l.Blocks[index].Kind) }
