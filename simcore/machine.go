package simcore

import (
	"fmt"
	"math"

	"github.com/smfarm/smfarm/simcore/internal/memory"
	"github.com/smfarm/smfarm/simcore/internal/sm"
	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/policy"
)

// machine is the part of a plan that holds for all launches.
type machine struct {
	sm           sm.Params
	memory       memory.Params
	kernelLaunch int64
	sampled      bool
	cycleLimit   int64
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
	*m = machine{memory: memoryParams(c, t, &used), sampled: c.Fidelity == Sampled, cycleLimit: int64(c.CycleLimit)}
	m.sm = sm.Params{
		Schedulers: c.Schedulers, Policy: string(c.Policy), DualIssue: c.DualIssue, Collectors: c.OperandCollectors,
		IssueInterval: int64(c.IssueInterval), SwitchCycles: int64(c.WarpSwitchCycles), BranchCycles: 1,
		BlockLaunch: int64(c.BlockLaunchCycles), WarpLaunch: int64(c.WarpLaunchCycles),
		BlockRetire: int64(c.BlockRetireCycles), RetireWaitsForStores: c.RetireWaitsForStores,
	}
	if scheduling, _ := policy.Schedulers.Lookup(string(c.Policy)); scheduling.ReadsFetchGroup {
		m.sm.FetchGroup = c.FetchGroup
	}
	if used.classes[trace.Barrier] {
		m.sm.BarrierCycles = int64(c.BarrierCycles)
	}
	if used.jumps {
		m.sm.BranchCycles = int64(c.BranchCycles)
	}
	if len(t.Launches) > 1 {
		m.kernelLaunch = int64(c.KernelLaunchCycles)
	}
	if !c.PerfectICache {
		m.sm.ICacheLines = max(min(c.ICacheKB*1024/trace.LineBytes, t.CodeLines), 1)
		m.sm.FetchLines, m.sm.FetchLatency = min(c.FetchBufferLines, m.sm.ICacheLines), c.l2Cycles()
	}
	if used.classes[trace.Load] || used.classes[trace.Store] || used.classes[trace.Atomic] || used.classes[trace.AsyncCopy] {
		m.sm.LSUInterval, m.sm.Pools[LSUUnit] = int64(ceilDiv(c.WarpSize, c.LSULanes)), c.LSUPool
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
		m.sm.Pools[unit] = pipes.Count
	}
	latency, interval := entry.Latency, entry.Interval
	if latency == 0 {
		latency = pipes.Latency
	}
	switch {
	case unit == NoUnit:
		interval = 0
	case interval == 0 && unit == TensorUnit && class == trace.Tensor:
		m.sm.TensorFMAs = int64(max(pipes.Lanes/(1+entry.ExtraPasses), 1)) // each instruction has its own work
	case interval == 0:
		interval = ceilDiv(c.WarpSize, pipes.Lanes) * (1 + entry.ExtraPasses)
	}
	m.sm.Classes[class] = sm.ClassTiming{Unit: unit, Latency: int64(latency + entry.ExtraLatency), Interval: int64(interval)}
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
