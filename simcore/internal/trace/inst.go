package trace

// Class says how an instruction is timed.
type Class uint8

// The classes before Load take their unit, latency and issue interval from a
// design's class table. The rest are timed by the memory system or by waiting.
const (
	Nop        Class = iota // takes an issue slot and nothing else
	Move                    // moves, address conversions and integer width changes
	Logic                   // bit operations, shifts, compares, selects, neg, abs and votes
	IntAdd                  // integer add and subtract
	IntMul                  // integer multiply
	IntMad                  // integer multiply-add and dot products
	IntMinMax               // integer minimum and maximum
	IntDiv                  // integer division and remainder, as one instruction
	FP32                    // fp32 add, subtract and multiply
	FMA                     // fp32 fused multiply-add
	FP32MinMax              // fp32 minimum and maximum
	FP32Div                 // fp32 division, as one instruction
	FP16                    // f16 and bf16 arithmetic
	FP64                    // fp64 arithmetic
	FP64Div                 // fp64 division and square root, as one instruction
	SFU                     // rcp, sqrt, rsqrt, sin, cos, ex2, lg2, tanh
	Convert                 // conversions to or from floating point
	Shuffle                 // exchanges between lanes: shfl, match, redux
	Special                 // machine code's read of a special register (S2R)
	Uniform                 // machine code's once-per-warp datapath
	Param                   // a load of a kernel parameter
	Tensor                  // matrix multiply-accumulate; see Inst.Work
	Branch                  // branches, calls, returns and exits

	Load        // recorded with Log.Access, like the next three
	Store       // of any space
	Atomic      // with or without a result
	AsyncCopy   // global to shared, in the background; the addresses are the global ones
	AsyncCommit // closes a group of copies
	AsyncWait   // waits until at most Inst.Work groups are in flight
	Fence       // waits for all of the warp's stores and copies; also cp.async.wait_all
	Barrier     // recorded with Log.Barrier

	// The classes from here to End do nothing if no lane executes them.

	AsyncTensor   // a warp's part of a matrix product that runs in the background; see Inst.Work
	TensorCommit  // closes a group of those
	TensorWait    // waits until at most Inst.Work of those groups are in flight
	BulkLoad      // global to shared, by the copy engine; recorded with Log.Bulk, like the next four
	BulkPrefetch  // global to L2
	BulkStore     // shared to global
	BulkReduce    // shared to global, as an atomic operation
	BulkToPeer    // shared memory or registers to the shared memory of a block of the cluster
	BulkCommit    // closes a group of BulkStore and BulkReduce
	BulkWait      // waits until at most Inst.Work of those groups are in flight
	BulkReadWait  // the same, but a group counts only until it has read shared memory
	MBarrier      // recorded with Log.MBarrier
	ClusterArrive // the warp arrives at its cluster's barrier
	ClusterWait   // waits until all running warps of the cluster have arrived as often as this one
	GridArrive    // one warp arrives for its block at the grid's barrier
	GridWait      // waits until all running blocks of the grid have arrived as often as this one
	SetRegisters  // the warp goes on with Inst.Work registers a thread, once its block has them to spare

	End // closes every path; front ends never use it
)

// TableClasses is the number of classes that a design's class table times.
const TableClasses = int(Load)

// ClassNames holds the name that users know each table class by.
var ClassNames = [TableClasses]string{
	"nop", "move", "logic", "int_add", "int_mul", "int_mad", "int_minmax", "int_div",
	"fp32", "fma", "fp32_minmax", "fp32_div", "fp16", "fp64", "fp64_div", "sfu",
	"convert", "shuffle", "special", "uniform", "param", "tensor", "branch",
}

func (c Class) accessesMemory() bool { return c >= Load && c <= AsyncCopy }

// IsAsync reports whether the class is one of those from AsyncTensor on, which work in the background or wait for such work.
func (c Class) IsAsync() bool { return c >= AsyncTensor && c < End }

// IsBulk reports whether the class is a request to the copy engine.
func (c Class) IsBulk() bool { return c >= BulkLoad && c <= BulkToPeer }

// hasOperands reports whether the class has words in a stream.
func (c Class) hasOperands() bool {
	return c.accessesMemory() || c == Barrier || c.IsBulk() || c == MBarrier
}

// ClassSet has a bit for each class.
type ClassSet uint64

// Has reports whether any of the classes is in the set.
func (s ClassSet) Has(classes ...Class) bool {
	for _, c := range classes {
		if s>>c&1 != 0 {
			return true
		}
	}
	return false
}

// HasAsync reports whether the set has a class of which [Class.IsAsync] holds.
func (s ClassSet) HasAsync() bool { return s%(1<<End)>>AsyncTensor != 0 }

// Space is the memory that an access reached.
type Space uint8

// The spaces. A generic access has the space that its address resolved to.
const (
	NoSpace  Space = iota
	Global         // addresses are the device's
	Local          // addresses are offsets in the thread's own local memory
	Shared         // addresses are offsets in the block's shared memory
	Constant       // addresses are the device's too
	Texture        // addresses are those of the texels in global memory
	Cluster        // the shared memory of a cluster's blocks; addresses come from ClusterAddress
)

func (s Space) isGlobal() bool { return s == Global || s == Texture }

// Reg names a register or predicate. Numbers should be dense from zero.
type Reg uint32

// Inst is one static instruction.
type Inst struct {
	Class Class
	// Bytes is the size of one lane's access, at most 32.
	Bytes uint8
	// BypassL1 marks a volatile, coherent or cache-global load.
	BypassL1 bool
	// Commits marks an AsyncTensor that also closes its group, as machine code's does.
	Commits bool
	// SetsGuard marks an instruction that writes a predicate which guards a later one.
	SetsGuard bool
	// FollowsBranch says that the instruction at the address before is a branch. NewKernel fills it in.
	FollowsBranch bool
	// Flops counts floating-point operations per lane: 2 for a fused multiply-add.
	Flops uint16
	// Work is, for Tensor and AsyncTensor, the multiply-adds of the whole warp in fp16 equivalents
	// (int8 counts a half, tf32 two). Other classes that use it say so.
	Work uint32
	// SharedBytes is, for AsyncTensor, the warp's part of the operands that come from shared memory.
	SharedBytes uint32
	// PC is the instruction's byte address. NewKernel fills it in.
	PC uint32
	// Reads includes the guard predicate and address registers.
	Reads, Writes []Reg
	// Sources holds the general registers that machine code's arithmetic reads, by operand
	// position. It is empty where registers are not the assembler's, as in lowered code.
	Sources Sources

	// File and Line give the source line if the kernel has line information,
	// and otherwise the instruction's own place. Text is the instruction as written.
	File string
	Line int
	Text string
}

// Group is a kind of work, as energy is counted.
type Group uint8

// The groups.
const (
	GroupControl Group = iota
	GroupInt
	GroupFP32
	GroupFP64
	GroupSFU
	GroupTensor
	GroupMemory
	Groups
)

// groups is a table, as a switch would be mispredicted at nearly every instruction.
var groups = [256]Group{
	Move: GroupInt, Logic: GroupInt, IntAdd: GroupInt, IntMul: GroupInt, IntMad: GroupInt, IntMinMax: GroupInt, Special: GroupInt, Convert: GroupInt,
	FP32: GroupFP32, FMA: GroupFP32, FP32MinMax: GroupFP32, FP16: GroupFP32,
	FP64: GroupFP64, FP64Div: GroupFP64,
	SFU: GroupSFU, FP32Div: GroupSFU, IntDiv: GroupSFU,
	Tensor: GroupTensor, AsyncTensor: GroupTensor,
	Load: GroupMemory, Store: GroupMemory, Atomic: GroupMemory, AsyncCopy: GroupMemory, Shuffle: GroupMemory, Param: GroupMemory,
}

// Group returns the kind of work that the class does.
func (c Class) Group() Group { return groups[c] }

// Counts totals the work of some warps. No design changes it.
type Counts struct {
	Instructions int64
	Lanes        [Groups]int64 // lanes that executed
	Operands     int64         // registers read or written, summed over those lanes
	Flops        int64
	TensorWork   int64

	// Of global and texture memory. An asynchronous copy is a load, and an atomic neither load nor store.
	LoadSectors, StoreSectors int64
	AtomicOps                 int64 // each atomic's lines and collisions
	BankPasses                int64 // of the accesses to every space
	CopyBytes                 int64 // that the copy engine is asked to move
}

// Add adds n times other to c.
func (c *Counts) Add(other *Counts, n int64) {
	c.Instructions += n * other.Instructions
	for g, lanes := range other.Lanes {
		c.Lanes[g] += n * lanes
	}
	c.Operands += n * other.Operands
	c.Flops += n * other.Flops
	c.TensorWork += n * other.TensorWork
	c.LoadSectors += n * other.LoadSectors
	c.StoreSectors += n * other.StoreSectors
	c.AtomicOps += n * other.AtomicOps
	c.BankPasses += n * other.BankPasses
	c.CopyBytes += n * other.CopyBytes
}

// ThreadInstructions returns the lanes that executed, over all groups.
func (c *Counts) ThreadInstructions() int64 {
	var total int64
	for _, lanes := range c.Lanes {
		total += lanes
	}
	return total
}
