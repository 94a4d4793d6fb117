package simcore

// ModelVersion names the behaviour of the model and of the front ends. Results
// of one version are the same bits on every machine; any change to them changes it.
const ModelVersion = "2"

// Status says whether a simulation gave a result.
type Status string

// The statuses.
const (
	OK         Status = "ok"
	Infeasible Status = "infeasible" // the workload cannot run on the design
	Failed     Status = "failed"     // it passed the cycle limit, could not finish, or broke a bound
)

// Result is the outcome of one simulation. Counts are of the SM that finishes last,
// in each launch, unless they are named for the chip. Results are comparable, and
// survive a round trip through JSON unchanged.
type Result struct {
	Status Status `json:"status"`
	Reason string `json:"reason"`
	// Estimated marks a result for which the sampled fidelity took a shortcut.
	Estimated bool `json:"estimated"`
	// OrderDependent marks a kernel whose real path would change with timing.
	OrderDependent bool `json:"order_dependent"`

	Cycles             int64   `json:"cycles"`
	Seconds            float64 `json:"seconds"`
	IPC                float64 `json:"ipc"`
	WarpInstructions   int64   `json:"warp_instructions"`
	ThreadInstructions int64   `json:"thread_instructions"`

	// BlocksPerSM, Limiter and Waves are of the launch with the most instructions.
	// With Waves below 1, it cannot fill the SM.
	BlocksPerSM int     `json:"blocks_per_sm"`
	Limiter     Limiter `json:"limiter"`
	Waves       float64 `json:"waves"`

	// Stalls add up to Cycles times the schedulers, and WarpStalls to ResidentWarpCycles.
	Stalls             Stalls      `json:"stalls"`
	WarpStalls         WarpStalls  `json:"warp_stalls"`
	ResidentWarpCycles int64       `json:"resident_warp_cycles"`
	Utilization        Utilization `json:"utilization"`

	// ActiveSMs is the most SMs that have work at once.
	ActiveSMs int `json:"active_sms"`
	// Copies is how many times the chip runs the workload: once, or on every SM.
	Copies       int     `json:"copies"`
	ChipGFLOPS   float64 `json:"chip_gflops"`
	ChipDRAMGBps float64 `json:"chip_dram_gbps"`
	Events       Events  `json:"events"`

	Launches Launches `json:"launches"`
	Code     Code     `json:"code"`
}

// Utilization is the share of its capacity that each resource was busy, from 0 to 1.
type Utilization struct {
	Issue  float64 `json:"issue"`
	FP32   float64 `json:"fp32"`
	Int    float64 `json:"int"`
	FP64   float64 `json:"fp64"`
	SFU    float64 `json:"sfu"`
	Tensor float64 `json:"tensor"`
	Branch float64 `json:"branch"`
	LSU    float64 `json:"lsu"`
	Banks  float64 `json:"banks"` // of shared memory and L1
	L2     float64 `json:"l2"`    // the SM's port or the busiest slice
	DRAM   float64 `json:"dram"`  // the chip's achievable bandwidth
	// Copy is the copy engine, and Cluster the SM's link to the others of its cluster.
	Copy    float64 `json:"copy"`
	Cluster float64 `json:"cluster"`
	// Atomics is the line that atomics keep busiest.
	Atomics float64 `json:"atomics"`
	// SMs is the share of the time that the chip's average SM has blocks.
	SMs float64 `json:"sms"`
}

// Events counts what the whole chip did, for energy and for explanations.
type Events struct {
	WarpInstructions float64 `json:"warp_instructions"`
	// Lanes that executed, by kind of instruction.
	ControlLanes float64 `json:"control_lanes"`
	IntLanes     float64 `json:"int_lanes"`
	FP32Lanes    float64 `json:"fp32_lanes"`
	FP64Lanes    float64 `json:"fp64_lanes"`
	SFULanes     float64 `json:"sfu_lanes"`
	TensorLanes  float64 `json:"tensor_lanes"`
	MemoryLanes  float64 `json:"memory_lanes"`
	// Operands counts registers read or written, summed over those lanes.
	Operands float64 `json:"operands"`
	// Flops includes the tensor units'; TensorFMAs is their work in fp16 equivalents.
	Flops      float64 `json:"flops"`
	TensorFMAs float64 `json:"tensor_fmas"`

	// Accesses are warp instructions, and passes their trips through the banks.
	SharedAccesses  float64 `json:"shared_accesses"`
	SharedPasses    float64 `json:"shared_passes"`
	SharedConflicts float64 `json:"shared_conflicts"` // of those passes
	L1Accesses      float64 `json:"l1_accesses"`
	L1Passes        float64 `json:"l1_passes"`
	L2Bytes         float64 `json:"l2_bytes"`
	DRAMReadBytes   float64 `json:"dram_read_bytes"`
	DRAMWriteBytes  float64 `json:"dram_write_bytes"`

	// AsyncPasses are the passes through the banks of asynchronous products and bulk copies.
	AsyncPasses  float64 `json:"async_passes"`
	CopyBytes    float64 `json:"copy_bytes"`    // through the copy engines
	ClusterBytes float64 `json:"cluster_bytes"` // from one SM's shared memory to another's
}
