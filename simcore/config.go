package simcore

import (
	"fmt"

	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/policy"
)

// Config is one design: an SM and the chip around it. Start from a preset.
// [Parameters] gives each field's name, unit, range and meaning. Every field can
// be changed alone; whatever depends on it is derived when the design is run.
//
// Configs are comparable, and encode to JSON as one key per parameter.
type Config struct {
	// Scheduling.
	Schedulers        int
	Policy            Policy
	FetchGroup        int
	IssueInterval     int
	DualIssue         bool
	WarpSwitchCycles  int
	BarrierCycles     int
	OperandCollectors int
	WarpSize          int
	Lowering          bool
	SASSArch          SASSArch

	// Residency.
	WarpSlots            int
	BlockSlots           int
	MaxBlockThreads      int
	Registers            int
	MaxThreadRegisters   int
	RegisterUnit         int
	RegisterPartitions   int
	RegistersByBlock     bool
	SharedKB             int
	MaxBlockSharedKB     int
	SharedUnit           int
	SharedReservedBytes  int
	BarriersPerBlockSlot int
	BlockLaunchCycles    int
	WarpLaunchCycles     int
	BlockRetireCycles    int
	RetireWaitsForStores bool
	KernelLaunchCycles   int
	RotateWarps          bool

	// Pipelines. A pool of 0 gives each scheduler a pipeline of its own.
	SIMDWidth     int
	ALULatency    int
	FP32Pool      int
	IntPipeline   IntPipeline
	IntPool       int
	FP64Lanes     int
	FP64Latency   int
	FP64Pool      int
	SFULanes      int
	SFULatency    int
	SFUPool       int
	TensorFMAs    int
	TensorLatency int
	TensorPool    int
	BranchLanes   int
	BranchPool    int
	LSULanes      int
	LSUPool       int
	LSUQueue      int
	Classes       ClassTable

	// Operands.
	RegisterBanks     int
	RegisterBankPorts int
	ReuseCache        bool
	UniformDatapath   bool
	UniformLatency    int

	// Instruction fetch.
	BranchCycles        int
	UntakenBranchCycles int
	GuardLatency        int
	PerfectICache       bool
	ICacheKB            int
	FetchBufferLines    int
	FetchBytesPerCycle  int

	// The SM's memories.
	SharedBanks        int
	SharedLatency      int
	SharedAtomicCycles int
	BankCycles         int
	PassLatency        int
	L1KB               int
	UnifiedL1          bool
	L1Usable           float64
	L1Ways             int
	L1Replacement      Replacement
	L1Latency          int
	L1BankBytes        int
	L1TagBanks         int
	L1CachesGlobal     bool
	L1MissRegisters    int
	L1MissQueue        int
	StoreQueue         int
	ConstantLatency    int
	PerfectConstants   bool
	TextureLatency     int
	TextureLanes       int

	// Asynchronous units and clusters.
	AsyncTensorQueue     int
	AsyncTensorLatency   int
	CopyBytesPerCycle    int
	CopyQueue            int
	CopyIssueCycles      int
	CopyLatency          int
	TensorMapLatency     int
	CopyMulticast        bool
	MulticastLatency     int
	MBarrierLatency      int
	DynamicRegisters     bool
	ClusterSMs           int
	ClusterLatency       int
	ClusterBytesPerCycle float64

	// The chip.
	SMCount           int
	ClockMHz          float64
	BaseClockMHz      float64
	ProcessNM         float64
	BlockIssueCycles  float64
	FirstLaunchCycles int
	SMPortBytes       float64
	L2KB              int
	L2Latency         int
	L2FarLatency      int
	L2Ways            int
	L2Replacement     Replacement
	L2BytesPerCycle   float64
	L2SliceBytes      int
	L2WriteHeader     bool
	L2WriteCost       float64
	CrossbarBlocking  bool
	L2FetchBytes      int
	CopiesFillL2      bool
	AtomicCycles      int
	EagerWriteBack    bool
	DRAMGBps          float64
	DRAMEfficiency    float64
	DRAMLatency       int
	DRAMChannels      int
	DRAMChannelQueues int
	DRAMRowCycles     int
	DRAMRowInterval   int
	DRAMQueue         int
	DRAMWriteCost     float64

	// The simulation.
	Fidelity    Fidelity
	SampleScale int
	CycleLimit  int
}

// Policy is how a scheduler chooses among its eligible warps.
type Policy string

// The built-in policies. Package policy says how to add one.
const (
	LooseRoundRobin  Policy = "lrr"       // the next warp after the last one issued
	GreedyThenOldest Policy = "gto"       // the last one issued, else the oldest
	OldestFirst      Policy = "oldest"    // always the oldest
	TwoLevel         Policy = "two_level" // round robin in one fetch group until all of it stalls
)

// Replacement is how a cache chooses the line to evict.
type Replacement string

// The built-in replacement policies.
const (
	SecondChance      Replacement = "second_chance" // the next line with no hit since it was last passed
	LeastRecentlyUsed Replacement = "lru"
	FirstInFirstOut   Replacement = "fifo"
	RandomVictim      Replacement = "random"
)

// IntPipeline says where integer instructions run.
type IntPipeline string

// The integer pipelines.
const (
	IntShared   IntPipeline = "shared"   // on the fp32 lanes
	IntSeparate IntPipeline = "separate" // on SIMDWidth lanes of their own
	IntHalf     IntPipeline = "half"     // on half as many
)

// Fidelity says how much of the work is simulated.
type Fidelity string

// The fidelities.
const (
	Exact   Fidelity = "exact"   // every block on every SM
	Sampled Fidelity = "sampled" // the same if the work is small, and otherwise an estimate from a part of it
)

// PolicyVersions names the design's policies with their versions, which are part
// of a result's identity beside the Config and [ModelVersion].
func (c *Config) PolicyVersions() string {
	scheduling, _ := policy.Schedulers.Lookup(string(c.Policy))
	l1, _ := policy.Replacers.Lookup(string(c.L1Replacement))
	l2, _ := policy.Replacers.Lookup(string(c.L2Replacement))
	return fmt.Sprintf("%s/%d %s/%d %s/%d", c.Policy, scheduling.Version, c.L1Replacement, l1.Version, c.L2Replacement, l2.Version)
}

// Shape returns the parameters that a trace depends on. Designs of one shape
// replay the same trace.
func (c *Config) Shape() trace.Shape {
	return trace.Shape{
		WarpSize: c.WarpSize, Lowering: c.Lowering, Arch: c.SASSArch.capability(),
		SharedBanks: c.SharedBanks, L1BankBytes: c.L1BankBytes, L1TagBanks: c.L1TagBanks,
	}
}

// StorageKB returns the size of the arrays that hold shared memory and L1 data.
func (c *Config) StorageKB() int {
	if c.UnifiedL1 {
		return max(c.L1KB, c.SharedKB)
	}
	return c.L1KB + c.SharedKB
}
