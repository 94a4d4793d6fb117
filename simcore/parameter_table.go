package simcore

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/sm"
	"github.com/smfarm/smfarm/simcore/policy"
)

// parameters is the one table from which validation, --set, the sweep file's
// schema, the manual and the dashboards' axes all come.
var parameters = slices.Concat(
	section("Scheduling",
		integer("schedulers", "", 1, sm.MaxSchedulers, func(c *Config) *int { return &c.Schedulers },
			"Warp schedulers. Pipelines that a scheduler owns grow with them; a pool stays as it is."),
		openChoice("policy", policy.Schedulers.Names, func(c *Config) *string { return (*string)(&c.Policy) },
			"How a scheduler chooses among its eligible warps."),
		integer("fetch_group", "warps", 1, 64, func(c *Config) *int { return &c.FetchGroup },
			"Warps of one scheduler in a group of the two_level policy."),
		integer("issue_interval", "cycles", 1, 16, func(c *Config) *int { return &c.IssueInterval },
			"Cycles from one issue of a scheduler to its next."),
		boolean("dual_issue", func(c *Config) *bool { return &c.DualIssue },
			"Whether a warp issues two instructions at once if they are independent and find two pipelines free."),
		integer("warp_switch_cycles", "cycles", 0, 100000, func(c *Config) *int { return &c.WarpSwitchCycles },
			"Cycles lost when a scheduler changes warp. It is 0 on every GPU."),
		integer("barrier_cycles", "cycles", 1, 1000, func(c *Config) *int { return &c.BarrierCycles },
			"Cycles from the last warp's arrival at a barrier until its warps can issue again."),
		integer("operand_collectors", "", 0, sm.MaxCollectors, func(c *Config) *int { return &c.OperandCollectors },
			"Places of each scheduler in which an issued instruction waits for a busy pipeline. With 0, a warp issues only to a free pipeline."),
		integer("warp_size", "threads", 8, 64, func(c *Config) *int { return &c.WarpSize },
			"Threads in a warp.").powersOfTwo(),
		boolean("lowering", func(c *Config) *bool { return &c.Lowering },
			"Whether PTX is lowered toward machine code before it is timed."),
	),
	section("Residency",
		integer("warp_slots", "warps", 1, sm.MaxWarps, func(c *Config) *int { return &c.WarpSlots },
			"Resident warps in an SM."),
		integer("block_slots", "blocks", 1, sm.MaxWarps, func(c *Config) *int { return &c.BlockSlots },
			"Resident blocks in an SM."),
		integer("max_block_threads", "threads", 1, 16384, func(c *Config) *int { return &c.MaxBlockThreads },
			"The largest block."),
		integer("register_file", "registers", 256, 1<<22, func(c *Config) *int { return &c.Registers },
			"32-bit registers in an SM."),
		integer("max_thread_registers", "registers", 1, 4096, func(c *Config) *int { return &c.MaxThreadRegisters },
			"The most registers that one thread can have."),
		integer("register_unit", "registers", 1, 4096, func(c *Config) *int { return &c.RegisterUnit },
			"Registers are allocated in multiples of this."),
		integer("register_partitions", "", 1, 16, func(c *Config) *int { return &c.RegisterPartitions },
			"Equal parts of the register file. A warp's registers lie in one."),
		boolean("registers_by_block", func(c *Config) *bool { return &c.RegistersByBlock },
			"Whether registers are allocated for a block at once, its warps rounded up to a multiple of register_partitions."),
		integer("shared_kb", "KiB", 0, 16384, func(c *Config) *int { return &c.SharedKB },
			"The most shared memory in an SM."),
		integer("max_block_shared_kb", "KiB", 0, 16384, func(c *Config) *int { return &c.MaxBlockSharedKB },
			"The most shared memory that one block can have; 0 for all there is."),
		integer("shared_unit", "bytes", 1, 4096, func(c *Config) *int { return &c.SharedUnit },
			"Shared memory is allocated in multiples of this."),
		integer("shared_reserved_bytes", "bytes", 0, 65536, func(c *Config) *int { return &c.SharedReservedBytes },
			"Shared memory that the system takes for each block."),
		integer("barriers_per_block_slot", "", 1, 16, func(c *Config) *int { return &c.BarriersPerBlockSlot },
			"Named barriers in an SM, divided by its block slots."),
		integer("block_launch_cycles", "cycles", 0, 100000, func(c *Config) *int { return &c.BlockLaunchCycles },
			"Cycles from a block's getting its resources until it can issue. Launches overlap."),
		integer("warp_launch_cycles", "cycles", 0, 1000, func(c *Config) *int { return &c.WarpLaunchCycles },
			"Cycles to set up one warp. An SM sets up one at a time, and at most one block a cycle."),
		integer("block_retire_cycles", "cycles", 1, 100000, func(c *Config) *int { return &c.BlockRetireCycles },
			"Cycles from a block's last instruction until its resources are free."),
		boolean("retire_waits_for_stores", func(c *Config) *bool { return &c.RetireWaitsForStores },
			"Whether a block keeps its resources until its stores are acknowledged."),
		integer("kernel_launch_cycles", "cycles", 0, 1000000, func(c *Config) *int { return &c.KernelLaunchCycles },
			"Idle cycles between launches in sequence."),
		boolean("rotate_warps", func(c *Config) *bool { return &c.RotateWarps },
			"Whether successive blocks start on different schedulers."),
	),
	section("Pipelines",
		integer("simd_width", "lanes", 1, 128, func(c *Config) *int { return &c.SIMDWidth },
			"Lanes of one fp32 or integer pipeline. An instruction holds it ceil(warp_size / simd_width) cycles."),
		integer("alu_latency", "cycles", 1, 1000, func(c *Config) *int { return &c.ALULatency },
			"Cycles from issuing an fp32 add until a dependent instruction can issue."),
		pool("fp32_pool", "fp32", func(c *Config) *int { return &c.FP32Pool }),
		choice("int_pipeline", []IntPipeline{IntShared, IntSeparate, IntHalf}, func(c *Config) *string { return (*string)(&c.IntPipeline) },
			"Whether integer instructions run on the fp32 lanes, on simd_width lanes of their own, or on half as many."),
		pool("int_pool", "Integer", func(c *Config) *int { return &c.IntPool }),
		integer("fp64_lanes", "lanes", 0, 128, func(c *Config) *int { return &c.FP64Lanes },
			"Lanes of one fp64 pipeline; 0 for none."),
		integer("fp64_latency", "cycles", 1, 1000, func(c *Config) *int { return &c.FP64Latency },
			"Latency of fp64 arithmetic."),
		pool("fp64_pool", "fp64", func(c *Config) *int { return &c.FP64Pool }),
		integer("sfu_lanes", "lanes", 1, 128, func(c *Config) *int { return &c.SFULanes },
			"Lanes of one special-function pipeline."),
		integer("sfu_latency", "cycles", 1, 1000, func(c *Config) *int { return &c.SFULatency },
			"Latency of a special function."),
		pool("sfu_pool", "Special-function", func(c *Config) *int { return &c.SFUPool }),
		integer("tensor_fmas", "FMA/cycle", 0, 65536, func(c *Config) *int { return &c.TensorFMAs },
			"Dense fp16 multiply-adds of one tensor unit; 0 for none."),
		integer("tensor_latency", "cycles", 1, 1000, func(c *Config) *int { return &c.TensorLatency },
			"Latency of a tensor instruction beyond the cycles that it holds the unit."),
		pool("tensor_pool", "Tensor", func(c *Config) *int { return &c.TensorPool }),
		integer("branch_lanes", "lanes", 1, 128, func(c *Config) *int { return &c.BranchLanes },
			"Lanes of one branch pipeline."),
		pool("branch_pool", "Branch", func(c *Config) *int { return &c.BranchPool }),
		integer("lsu_lanes", "lanes", 1, 128, func(c *Config) *int { return &c.LSULanes },
			"Lanes of one load/store pipeline. All of them feed one set of banks."),
		pool("lsu_pool", "Load/store", func(c *Config) *int { return &c.LSUPool }),
		integer("lsu_queue", "instructions", 1, 256, func(c *Config) *int { return &c.LSUQueue },
			"Issued accesses that can be waiting for the banks or in them."),
	),
	section("Instruction fetch",
		integer("branch_cycles", "cycles", 1, 1000, func(c *Config) *int { return &c.BranchCycles },
			"Cycles from issuing a taken branch until its target can issue."),
		boolean("perfect_icache", func(c *Config) *bool { return &c.PerfectICache },
			"Whether instruction fetch never misses."),
		integer("icache_kb", "KiB", 1, 16384, func(c *Config) *int { return &c.ICacheKB },
			"Instruction cache of an SM. An instruction takes 16 bytes."),
		integer("fetch_buffer_lines", "lines", 1, 64, func(c *Config) *int { return &c.FetchBufferLines },
			"Lines of 8 instructions that one miss brings in."),
	),
	section("Memories of an SM",
		integer("shared_banks", "banks", 1, 64, func(c *Config) *int { return &c.SharedBanks },
			"Shared-memory banks of 4 bytes.").powersOfTwo(),
		integer("shared_latency", "cycles", 1, 10000, func(c *Config) *int { return &c.SharedLatency },
			"Load to use from shared memory with no conflict."),
		integer("shared_atomic_cycles", "cycles", 0, 1000, func(c *Config) *int { return &c.SharedAtomicCycles },
			"Cycles that a shared atomic holds the banks for each further lane on one address."),
		integer("bank_cycles", "cycles", 1, 16, func(c *Config) *int { return &c.BankCycles },
			"Cycles of one pass through the banks of shared memory or L1."),
		integer("l1_kb", "KiB", 0, 16384, func(c *Config) *int { return &c.L1KB },
			"L1 data cache of an SM."),
		boolean("unified_l1", func(c *Config) *bool { return &c.UnifiedL1 },
			"Whether L1 and shared memory are one array, as large as the larger of them, from which resident blocks carve their shared memory."),
		number("l1_usable", "share", 0.05, 1, func(c *Config) *float64 { return &c.L1Usable },
			"The share of L1 that holds data."),
		integer("l1_ways", "", 1, 1024, func(c *Config) *int { return &c.L1Ways },
			"Associativity of L1."),
		openChoice("l1_replacement", policy.Replacers.Names, func(c *Config) *string { return (*string)(&c.L1Replacement) },
			"Replacement policy of L1."),
		integer("l1_latency", "cycles", 1, 10000, func(c *Config) *int { return &c.L1Latency },
			"Load to use for an L1 hit."),
		integer("l1_bank_bytes", "bytes", 4, 128, func(c *Config) *int { return &c.L1BankBytes },
			"Width of L1's data banks, which together hold one 128-byte line.").powersOfTwo(),
		integer("l1_tag_banks", "banks", 0, 32, func(c *Config) *int { return &c.L1TagBanks },
			"Banks of L1 tags, each looking up one line a pass; 0 for no limit.").powersOfTwo(),
		boolean("l1_caches_global", func(c *Config) *bool { return &c.L1CachesGlobal },
			"Whether global loads use L1. Local, constant and texture loads always do."),
		integer("l1_miss_registers", "sectors", 4, 65536, func(c *Config) *int { return &c.L1MissRegisters },
			"Sectors of 32 bytes that an SM can be waiting for."),
		integer("l1_miss_queue", "sectors", 4, 65536, func(c *Config) *int { return &c.L1MissQueue },
			"Sectors that can wait for the way to L2 before L1 and shared memory stall."),
		integer("store_queue", "sectors", 4, 65536, func(c *Config) *int { return &c.StoreQueue },
			"Sectors that an SM can have stored without an acknowledgement."),
		integer("constant_latency", "cycles", 1, 10000, func(c *Config) *int { return &c.ConstantLatency },
			"Load to use for a hit in constant memory, which serves one address a pass."),
		boolean("perfect_constants", func(c *Config) *bool { return &c.PerfectConstants },
			"Whether constant loads never miss."),
		integer("texture_latency", "cycles", 1, 10000, func(c *Config) *int { return &c.TextureLatency },
			"Fetch to use for a texture hit."),
		integer("texture_lanes", "lanes", 1, 128, func(c *Config) *int { return &c.TextureLanes },
			"Texture fetches of an SM in a cycle."),
	),
	section("The chip",
		integer("sm_count", "SMs", 1, 4096, func(c *Config) *int { return &c.SMCount },
			"SMs on the chip."),
		number("clock_mhz", "MHz", 10, 20000, func(c *Config) *float64 { return &c.ClockMHz },
			"The clock of the SMs and L2."),
		number("base_clock_mhz", "MHz", 10, 20000, func(c *Config) *float64 { return &c.BaseClockMHz },
			"The preset's own clock, at which dram_latency is counted."),
		number("process_nm", "nm", 1, 250, func(c *Config) *float64 { return &c.ProcessNM },
			"The process node. It changes area and energy, not timing."),
		number("block_issue_cycles", "cycles", 0, 10000, func(c *Config) *float64 { return &c.BlockIssueCycles },
			"Time between two blocks that the work distributor sends out."),
		integer("first_launch_cycles", "cycles", 0, 1000000, func(c *Config) *int { return &c.FirstLaunchCycles },
			"Idle cycles before the first launch."),
		number("sm_port_bytes", "bytes/cycle", 1, 4096, func(c *Config) *float64 { return &c.SMPortBytes },
			"Bandwidth between one SM and L2, for reads and writes together."),
		integer("l2_kb", "KiB", 0, 1<<22, func(c *Config) *int { return &c.L2KB },
			"L2 of the chip; 0 for none."),
		integer("l2_ways", "", 1, 1024, func(c *Config) *int { return &c.L2Ways },
			"Associativity of L2."),
		openChoice("l2_replacement", policy.Replacers.Names, func(c *Config) *string { return (*string)(&c.L2Replacement) },
			"Replacement policy of L2."),
		integer("l2_latency", "cycles", 1, 100000, func(c *Config) *int { return &c.L2Latency },
			"Load to use for an L2 hit on an idle machine."),
		integer("l2_far_latency", "cycles", 0, 100000, func(c *Config) *int { return &c.L2FarLatency },
			"The same for a line that is only in the far half of a split L2; 0 if L2 is not split."),
		number("l2_bytes_per_cycle", "bytes/cycle", 1, 1<<20, func(c *Config) *float64 { return &c.L2BytesPerCycle },
			"L2 bandwidth of the chip."),
		integer("l2_slice_bytes", "bytes/cycle", 16, 4096, func(c *Config) *int { return &c.L2SliceBytes },
			"Bandwidth of one slice. L2 has as many as its own takes."),
		boolean("crossbar_blocking", func(c *Config) *bool { return &c.CrossbarBlocking },
			"Whether a slice waits while the SM that it sends to is taken, and so loses bandwidth."),
		integer("l2_fetch_bytes", "bytes", 32, 128, func(c *Config) *int { return &c.L2FetchBytes },
			"The least that a miss reads from DRAM.").powersOfTwo(),
		boolean("copies_fill_l2", func(c *Config) *bool { return &c.CopiesFillL2 },
			"Whether the host's copies stay in L2."),
		integer("atomic_cycles", "cycles", 0, 1000, func(c *Config) *int { return &c.AtomicCycles },
			"Cycles that a global atomic holds its line, for each lane on one address."),
		boolean("eager_write_back", func(c *Config) *bool { return &c.EagerWriteBack },
			"Whether a sector's write-back takes DRAM time when it turns dirty, rather than when it is evicted."),
		number("dram_gbps", "GB/s", 1, 1000000, func(c *Config) *float64 { return &c.DRAMGBps },
			"Peak DRAM bandwidth of the chip."),
		number("dram_efficiency", "share", 0.05, 1, func(c *Config) *float64 { return &c.DRAMEfficiency },
			"The share of the peak that refresh and row changes leave."),
		integer("dram_latency", "cycles", 1, 100000, func(c *Config) *int { return &c.DRAMLatency },
			"Load to use for a miss in every cache on an idle machine, at base_clock_mhz."),
		integer("dram_channels", "channels", 1, 1024, func(c *Config) *int { return &c.DRAMChannels },
			"DRAM channels of the chip."),
		integer("dram_channel_queues", "", 1, 64, func(c *Config) *int { return &c.DRAMChannelQueues },
			"Queues that divide a channel's bandwidth. More of them mean more waiting under load."),
		integer("dram_row_cycles", "cycles", 0, 10000, func(c *Config) *int { return &c.DRAMRowCycles },
			"Further latency of an access that must open its DRAM row; 0 leaves rows to dram_efficiency."),
		integer("dram_row_interval", "cycles", 0, 10000, func(c *Config) *int { return &c.DRAMRowInterval },
			"The least time between two rows' opening in one of a channel's 16 banks."),
		integer("dram_queue", "requests", 4, 1<<20, func(c *Config) *int { return &c.DRAMQueue },
			"Sector reads and line writes that the chip can have in flight beyond L2."),
		number("dram_write_cost", "ratio", 1, 8, func(c *Config) *float64 { return &c.DRAMWriteCost },
			"Bus time of a write among reads, turnaround included, over that of a read."),
	),
	section("The simulation",
		choice("fidelity", []Fidelity{Exact, Sampled}, func(c *Config) *string { return (*string)(&c.Fidelity) },
			"Whether every block is simulated, or large work is estimated from a part."),
		integer("sample_scale", "times", 1, 1000000, func(c *Config) *int { return &c.SampleScale },
			"How much larger a sample to take."),
		integer("cycle_limit", "cycles", 1, 1e12, func(c *Config) *int { return &c.CycleLimit },
			"A simulation that passes this many cycles fails."),
	),
)

func section(name string, members ...Parameter) []Parameter {
	for i := range members {
		members[i].Section = name
	}
	return members
}

func integer(name, unit string, least, most float64, field func(*Config) *int, doc string) Parameter {
	return Parameter{Name: name, Kind: Integer, Unit: unit, Min: least, Max: most, Doc: doc, integer: field}
}

func (p Parameter) powersOfTwo() Parameter {
	p.PowerOfTwo = true
	return p
}

func pool(name, kind string, field func(*Config) *int) Parameter {
	return integer(name, "pipelines", 0, sm.MaxPool, field, kind+" pipelines that all schedulers share; with 0, each owns one.")
}

func number(name, unit string, least, most float64, field func(*Config) *float64, doc string) Parameter {
	return Parameter{Name: name, Kind: Number, Unit: unit, Min: least, Max: most, Doc: doc, number: field}
}

func boolean(name string, field func(*Config) *bool, doc string) Parameter {
	return Parameter{Name: name, Kind: Boolean, Max: 1, Doc: doc, boolean: field}
}

func choice[T ~string](name string, values []T, field func(*Config) *string, doc string) Parameter {
	p := Parameter{Name: name, Kind: Choice, Max: float64(len(values) - 1), Doc: doc, choice: field}
	for _, value := range values {
		p.Choices = append(p.Choices, string(value))
	}
	return p
}

// openChoice is a choice to which a program can add values.
func openChoice(name string, values func() []string, field func(*Config) *string, doc string) Parameter {
	return Parameter{Name: name, Kind: Choice, Doc: doc, choice: field, choices: values}
}
