package simcore

import (
	"fmt"
	"math"

	"github.com/smfarm/smfarm/simcore/internal/memory"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// machine is the part of a plan that holds for all launches.
type machine struct {
	schedulers    int
	slots         int // warp slots that the launches can fill
	policy        Policy
	fetchGroup    int
	issueInterval int64
	switchCycles  int64
	barrierCycles int64
	dualIssue     bool
	collectors    int

	pools       [unitCount]int
	classes     [trace.TableClasses]classTiming
	lsuInterval int64 // of an access
	tensorFMAs  int64

	branchCycles int64
	icacheLines  int // 0 if fetch never misses
	fetchLines   int
	fetchLatency int64

	blockLaunch, warpLaunch, blockRetire, kernelLaunch int64
	retireWaitsForStores                               bool

	memory     memory.Params
	sampled    bool
	cycleLimit int64
}

type classTiming struct {
	unit              Unit
	latency, interval int64
}

// usage says which classes and routes a trace's instructions have.
type usage struct {
	classes [trace.End + 1]bool
	spaces  [trace.Texture + 1]bool
	jumps   bool
}

func usageOf(t *trace.Trace) (u usage) {
	for i := range t.Ops {
		op := &t.Ops[i]
		u.classes[op.Class], u.spaces[op.Space] = true, true
		u.jumps = u.jumps || op.Jump
	}
	return u
}

func (m *machine) resolve(c *Config, t *trace.Trace) (infeasible string) {
	used := usageOf(t)
	*m = machine{
		schedulers: c.Schedulers, policy: c.Policy, dualIssue: c.DualIssue, collectors: c.OperandCollectors,
		issueInterval: int64(c.IssueInterval), switchCycles: int64(c.WarpSwitchCycles),
		blockLaunch: int64(c.BlockLaunchCycles), warpLaunch: int64(c.WarpLaunchCycles),
		blockRetire: int64(c.BlockRetireCycles), retireWaitsForStores: c.RetireWaitsForStores,
		branchCycles: 1, memory: memoryParams(c, t, &used),
		sampled: c.Fidelity == Sampled, cycleLimit: int64(c.CycleLimit),
	}
	if c.Policy == TwoLevel {
		m.fetchGroup = c.FetchGroup
	}
	if used.classes[trace.Barrier] {
		m.barrierCycles = int64(c.BarrierCycles)
	}
	if used.jumps {
		m.branchCycles = int64(c.BranchCycles)
	}
	if len(t.Launches) > 1 {
		m.kernelLaunch = int64(c.KernelLaunchCycles)
	}
	if !c.PerfectICache {
		m.icacheLines = max(min(c.ICacheKB*1024/trace.LineBytes, t.CodeLines), 1)
		m.fetchLines, m.fetchLatency = min(c.FetchBufferLines, m.icacheLines), c.l2Cycles()
	}
	if used.classes[trace.Load] || used.classes[trace.Store] || used.classes[trace.Atomic] || used.classes[trace.AsyncCopy] {
		m.lsuInterval, m.pools[LSUUnit] = int64(ceilDiv(c.WarpSize, c.LSULanes)), c.LSUPool
	}
	for class, entry := range c.Classes.classes {
		if used.classes[class] && !m.resolveClass(c, trace.Class(class), entry) {
			return fmt.Sprintf("the workload has %s instructions, and the design has no %s unit", trace.ClassNames[class], entry.Unit)
		}
	}
	return ""
}

// resolveClass reports false if the design lacks the class's unit.
func (m *machine) resolveClass(c *Config, class trace.Class, entry Class) bool {
	unit := entry.Unit
	if unit == IntUnit && c.IntPipeline == IntShared {
		unit = FP32Unit
	}
	pipes := c.Pipelines(unit)
	if unit != NoUnit && pipes.Count == 0 {
		return false
	}
	if pipes.Pooled {
		m.pools[unit] = pipes.Count
	}
	latency, interval := entry.Latency, entry.Interval
	if latency == 0 {
		latency = pipes.Latency
	}
	switch {
	case unit == NoUnit:
		interval = 0
	case interval == 0 && unit == TensorUnit && class == trace.Tensor:
		m.tensorFMAs = int64(max(pipes.Lanes/(1+entry.ExtraPasses), 1)) // each instruction has its own work
	case interval == 0:
		interval = ceilDiv(c.WarpSize, pipes.Lanes) * (1 + entry.ExtraPasses)
	}
	m.classes[class] = classTiming{unit, int64(latency + entry.ExtraLatency), int64(interval)}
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

func memoryParams(c *Config, t *trace.Trace, used *usage) memory.Params {
	p := memory.Params{Queue: c.LSUQueue, BankCycles: int64(c.BankCycles)}
	if used.spaces[trace.Shared] {
		p.SharedLatency = int64(c.SharedLatency)
	}
	if used.classes[trace.Atomic] {
		p.SharedAtomicCycles, p.AtomicCycles = int64(c.SharedAtomicCycles), int64(c.AtomicCycles)
	}
	if used.spaces[trace.Constant] {
		p.ConstantLatency, p.PerfectConstants = int64(c.ConstantLatency), c.PerfectConstants
	}
	if used.spaces[trace.Texture] {
		p.TextureLatency, p.TexturePasses = int64(c.TextureLatency), int64(ceilDiv(c.WarpSize, c.TextureLanes))
	}
	if t.Lines+t.LocalLines == 0 {
		return p
	}
	ticks := func(bytesPerCycle float64) int64 {
		return int64(math.Ceil(trace.SectorBytes * memory.TicksPerCycle / bytesPerCycle))
	}
	dramBytes := c.DRAMGBps * c.DRAMEfficiency * 1000 / c.ClockMHz
	p.L1Latency, p.L1CachesGlobal = int64(c.L1Latency), c.L1CachesGlobal
	p.MissRegisters, p.StoreQueue = c.L1MissRegisters, c.StoreQueue
	p.L2Lines, p.EagerWriteBack = int64(c.L2KB)*1024/trace.LineBytes, c.EagerWriteBack
	if len(t.Sharing) > 1 {
		p.L2Ways = c.L2Ways
	}
	p.PortTicks, p.L2Ticks = ticks(c.SMPortBytes), ticks(c.L2BytesPerCycle)
	p.DRAMLatency, p.L2Latency = c.dramCycles(), c.l2Cycles()
	p.L2FarLatency = min(int64(c.L2FarLatency), p.DRAMLatency)
	p.MissQueue = int64(c.L1MissQueue)
	if c.DRAMRowCycles > 0 {
		p.RowCycles, p.RowInterval = max(c.atClock(c.DRAMRowCycles), 1), c.atClock(c.DRAMRowInterval)
	}
	p.DRAMChannels, p.DRAMQueue = c.DRAMChannels, c.DRAMQueue
	p.ReadTicks, p.TurnWriteTicks = ticks(dramBytes), ticks(dramBytes/c.DRAMWriteCost)
	return p
}
