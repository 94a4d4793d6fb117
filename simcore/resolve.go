package simcore

import (
	"cmp"
	"fmt"
	"math"

	"github.com/smfarm/smfarm/simcore/internal/chip"
	"github.com/smfarm/smfarm/simcore/internal/memory"
	"github.com/smfarm/smfarm/simcore/internal/sm"
	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/policy"
)

// usage says which classes and routes a trace's instructions have.
type usage struct {
	classes       [trace.End + 1]bool
	spaces        [trace.Cluster + 1]bool
	fallsThrough  bool // a branch is not taken
	guards        bool
	jumps         bool
	remote        bool // it loads or stores in other blocks' shared memory
	mostRegisters int  // that a warp changes to
	sources       bool // some name their registers as machine code does
}

func usageOf(t *trace.Trace) (u usage) {
	for i := range t.Ops {
		op := &t.Ops[i]
		u.classes[op.Class], u.spaces[op.Space] = true, true
		u.jumps = u.jumps || op.Jump
		u.fallsThrough = u.fallsThrough || !op.Jump && t.Code[op.Inst].FollowsBranch
		u.guards = u.guards || t.Code[op.Inst].SetsGuard
		u.remote = u.remote || op.Space == trace.Cluster && !op.Class.IsAsync()
		if op.Class == trace.SetRegisters {
			u.mostRegisters = max(u.mostRegisters, int(t.Code[op.Inst].Work))
		}
		u.sources = u.sources || t.Code[op.Inst].Sources != trace.Sources{}
	}
	return u
}

// At a sample_scale of 1, the sampled fidelity takes no shortcut up to smallWork warp
// instructions, and times about sampleWork of any larger workload.
const (
	smallWork  = 1 << 22
	sampleWork = 1 << 20
)

// resolve sets the parameters that a trace can feel, and returns why it cannot run if it cannot.
func resolve(p *chip.Params, c *Config, t *trace.Trace) (infeasible string) {
	used, copies := usageOf(t), copiesOf(c, t)
	*p = chip.Params{
		SMs: c.SMCount / copies, Copies: 1, Memory: memoryParams(c, t, &used),
		BlockTicks:  int64(c.BlockIssueCycles*memory.TicksPerCycle) * int64(copies),
		FirstLaunch: int64(c.FirstLaunchCycles), CycleLimit: int64(c.CycleLimit),
	}
	p.TurnCycles = turnCycles(p.SMs)
	if reachesL2(c, t) {
		p.Copies, p.CopiesFillL2 = copies, c.CopiesFillL2
	}
	if len(t.Launches) > 1 {
		p.NextLaunch = int64(c.KernelLaunchCycles)
	}
	if scale := int64(c.SampleScale); c.Fidelity == Sampled && chip.Effort(t) > scale*smallWork {
		p.SampleWork = scale * sampleWork
	}
	return cmp.Or(resolveSM(&p.SM, c, t, &used), resolveAsync(p, c, t, &used))
}

// reachesL2 reports whether a trace has data beyond shared memory, or more code than the instruction cache holds.
func reachesL2(c *Config, t *trace.Trace) bool {
	return t.Lines+t.LocalLines > 0 || !c.PerfectICache && t.CodeLines*trace.LineBytes > c.ICacheKB*1024
}

// turnCycles returns how far one SM is advanced before the others catch up. Short turns
// keep SMs in step, but cost more time the more SMs have to fit the host's caches.
func turnCycles(sms int) int64 { return int64(min(max(2*sms, 16), 512)) }

func resolveSM(p *sm.Params, c *Config, t *trace.Trace, used *usage) (infeasible string) {
	*p = sm.Params{
		Schedulers: c.Schedulers, Policy: string(c.Policy), DualIssue: c.DualIssue, Collectors: c.OperandCollectors,
		IssueInterval: int64(c.IssueInterval), SwitchCycles: int64(c.WarpSwitchCycles), BranchCycles: 1,
		BlockLaunch: int64(c.BlockLaunchCycles), WarpLaunch: int64(c.WarpLaunchCycles),
		BlockRetire: int64(c.BlockRetireCycles), RetireWaitsForStores: c.RetireWaitsForStores, RotateWarps: c.RotateWarps,
	}
	if scheduling, _ := policy.Schedulers.Lookup(string(c.Policy)); scheduling.ReadsFetchGroup {
		p.FetchGroup = c.FetchGroup
	}
	if used.classes[trace.Barrier] {
		p.BarrierCycles = int64(c.BarrierCycles)
	}
	if used.jumps {
		p.BranchCycles = int64(c.BranchCycles)
	}
	if used.fallsThrough {
		p.UntakenBranchCycles = int64(c.UntakenBranchCycles)
	}
	if used.guards {
		p.GuardLatency = int64(c.GuardLatency)
	}
	if used.sources {
		p.Registers = sm.RegisterFile{Banks: c.RegisterBanks, Ports: c.RegisterBankPorts, ReuseCache: c.ReuseCache}
	}
	if !c.PerfectICache {
		p.ICacheLines = max(min(c.ICacheKB*1024/trace.LineBytes, t.CodeLines), 1)
		p.FetchLines, p.FetchLatency = min(c.FetchBufferLines, p.ICacheLines), c.l2Cycles()
		if p.ICacheLines < t.CodeLines {
			p.RefetchCycles = int64(ceilDiv(trace.LineBytes, c.FetchBytesPerCycle))
		}
	}
	if used.classes[trace.Load] || used.classes[trace.Store] || used.classes[trace.Atomic] || used.classes[trace.AsyncCopy] {
		p.LSUInterval, p.Pools[LSUUnit] = int64(ceilDiv(c.WarpSize, c.LSULanes)), c.LSUPool
	}
	for class := range c.Classes.classes {
		entry := c.classOf(trace.Class(class))
		if used.classes[class] && !resolveClass(p, c, trace.Class(class), entry) {
			return fmt.Sprintf("the workload has %s instructions, and the design has no %s unit", trace.ClassNames[class], entry.Unit)
		}
	}
	return ""
}

// classOf returns a class's entry of the class table, as the uniform datapath changes it.
func (c *Config) classOf(class trace.Class) Class {
	entry := c.Classes.classes[class]
	switch {
	case class != trace.Uniform:
	case !c.UniformDatapath:
		entry = c.Classes.classes[trace.IntAdd]
	case entry.Latency == 0:
		entry.Latency = c.UniformLatency
	}
	return entry
}

// resolveClass reports false if the design lacks the class's unit.
func resolveClass(p *sm.Params, c *Config, class trace.Class, entry Class) bool {
	unit := entry.Unit
	if unit == IntUnit && c.IntPipeline == IntShared {
		unit = FP32Unit
	}
	pipes := c.Pipelines(unit)
	if unit != NoUnit && pipes.Count == 0 {
		return false
	}
	if pipes.Pooled {
		p.Pools[unit] = pipes.Count
	}
	latency, interval := entry.Latency, entry.Interval
	if latency == 0 {
		latency = pipes.Latency
	}
	switch {
	case unit == NoUnit:
		interval = 0
	case interval == 0 && unit == TensorUnit && class == trace.Tensor:
		p.TensorFMAs = int64(max(pipes.Lanes/(1+entry.ExtraPasses), 1)) // each instruction has its own work
	case interval == 0:
		interval = ceilDiv(c.WarpSize, pipes.Lanes) * (1 + entry.ExtraPasses)
	}
	p.Classes[class] = sm.ClassTiming{Unit: unit, Latency: int64(latency + entry.ExtraLatency), Interval: int64(interval)}
	return true
}

// atClock converts one of DRAM's times to the design's clock, which does not speed it up.
func (c *Config) atClock(baseCycles int) int64 {
	return int64(math.Round(float64(baseCycles) * c.ClockMHz / c.BaseClockMHz))
}

func (c *Config) dramCycles() int64 { return max(c.atClock(c.DRAMLatency), 1) }

// l2Cycles is the L2 latency, which is never more than that of going on to DRAM.
func (c *Config) l2Cycles() int64 {
	if c.L2KB == 0 {
		return c.dramCycles()
	}
	return min(int64(c.L2Latency), c.dramCycles())
}

// crossbarEfficiency returns the throughput of a saturated crossbar with a queue at
// each input, over that of one whose queues never block each other. Packets go to
// outputs at random, and only the first of a queue can leave. This is Baskett and
// Smith's approximation; for a large square crossbar it gives the known 0.586.
func crossbarEfficiency(inputs, outputs int) float64 {
	ports := float64(inputs+outputs) - 0.5
	return (ports - math.Sqrt(float64(ports*ports)-float64(2*inputs*outputs))) / float64(min(inputs, outputs))
}

func memoryParams(c *Config, t *trace.Trace, used *usage) memory.Params {
	p := memory.Params{Queue: c.LSUQueue, BankCycles: int64(c.BankCycles), PassLatency: int64(c.PassLatency), DRAMLatency: 1}
	if used.spaces[trace.Shared] {
		p.SharedLatency = int64(c.SharedLatency)
	}
	if used.classes[trace.Atomic] || used.classes[trace.BulkReduce] {
		p.SharedAtomicCycles, p.AtomicCycles = int64(c.SharedAtomicCycles), int64(c.AtomicCycles)
	}
	if used.spaces[trace.Constant] {
		p.ConstantLatency, p.PerfectConstants = int64(c.ConstantLatency), c.PerfectConstants
	}
	if used.spaces[trace.Texture] {
		p.TextureLatency, p.TexturePasses = int64(c.TextureLatency), int64(ceilDiv(c.WarpSize, c.TextureLanes))
	}
	if !reachesL2(c, t) {
		return p
	}
	ticks := func(bytesPerCycle float64) int64 { return ticksOf(trace.SectorBytes, bytesPerCycle) }
	dramBytes := c.DRAMGBps * c.DRAMEfficiency * 1000 / c.ClockMHz
	p.L1Latency, p.L1CachesGlobal = int64(c.L1Latency), c.L1CachesGlobal
	p.MissRegisters, p.StoreQueue = c.L1MissRegisters, c.StoreQueue
	p.L2Lines, p.EagerWriteBack = c.L2KB*1024/trace.LineBytes, c.EagerWriteBack
	p.L1 = memory.Associativity{Ways: c.L1Ways, Replacement: string(c.L1Replacement)}
	p.L2 = memory.Associativity{Ways: c.L2Ways, Replacement: string(c.L2Replacement)}
	p.L2Slices = max(int(math.Round(c.L2BytesPerCycle/float64(c.L2SliceBytes))), 1)
	if p.FetchSectors = 1; c.L2KB > 0 {
		p.FetchSectors = c.L2FetchBytes / trace.SectorBytes
	}
	l2Bytes := c.L2BytesPerCycle
	if c.CrossbarBlocking {
		l2Bytes *= crossbarEfficiency(p.L2Slices, c.SMCount)
	}
	p.PortTicks, p.L2Ticks, p.L2WriteTicks = ticks(c.SMPortBytes), ticks(l2Bytes), ticks(l2Bytes/c.L2WriteCost)
	p.DRAMLatency, p.L2Latency = c.dramCycles(), c.l2Cycles()
	p.L2FarLatency = min(int64(c.L2FarLatency), p.DRAMLatency)
	if c.L2WriteHeader {
		p.WriteHeader = 1
	}
	p.MissQueue = int64(c.L1MissQueue)
	if c.DRAMRowCycles > 0 {
		p.RowCycles, p.RowInterval = max(c.atClock(c.DRAMRowCycles), 1), c.atClock(c.DRAMRowInterval)
	}
	p.DRAMChannels, p.ChannelQueues, p.DRAMQueue = c.DRAMChannels, c.DRAMChannelQueues, c.DRAMQueue
	p.ReadTicks, p.TurnWriteTicks = ticks(dramBytes), ticks(dramBytes/c.DRAMWriteCost)
	return p
}
