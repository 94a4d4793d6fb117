package simcore

import (
	"github.com/smfarm/smfarm/simcore/internal/chip"
	"github.com/smfarm/smfarm/simcore/internal/memory"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// Products in this file are converted before they are added. That forbids fusing
// the two, which arm64 would do and amd64 would not.

func (s *simulator) setOccupancy(r *Result, t *trace.Trace, launch int) {
	r.BlocksPerSM, r.Limiter = s.plan.occupancy[launch].BlocksPerSM, s.plan.occupancy[launch].Limiter
	if r.BlocksPerSM > 0 {
		r.Waves = float64(blocksPerSM(&s.config, &t.Launches[launch])) / float64(r.BlocksPerSM)
	}
}

// unfinished is the result of a simulation that has no timing. Planning stops at
// the launch that does not fit, if one does not.
func (s *simulator) unfinished(t *trace.Trace, status Status, reason string) Result {
	r := Result{Status: status, Reason: reason, OrderDependent: t.OrderDependent, Code: Code(t.Origin)}
	if n := len(s.plan.occupancy); n > 0 {
		s.setOccupancy(&r, t, n-1)
	}
	return r
}

func (s *simulator) summarize(t *trace.Trace, timing *chip.Timing) Result {
	c := &s.config
	r := Result{
		Status: OK, Estimated: timing.Estimated, OrderDependent: t.OrderDependent, Copies: copiesOf(c, t),
		Cycles: timing.Cycles, Seconds: float64(timing.Cycles) / (c.ClockMHz * 1e6),
		WarpInstructions: timing.Instructions, ThreadInstructions: timing.ThreadInstructions,
		Stalls: Stalls(timing.Stalls), WarpStalls: WarpStalls(timing.WarpStalls), ResidentWarpCycles: timing.ResidentCycles,
		Launches: launchesOf(t, timing.LaunchCycles), Code: Code(t.Origin),
	}
	most := int64(-1)
	for _, stage := range s.plan.Stages {
		var blocks int
		for i := stage.First; i < stage.End; i++ {
			l := &t.Launches[i]
			if l.Total.Instructions > most {
				most = l.Total.Instructions
				s.setOccupancy(&r, t, i)
			}
			blocks += l.GridBlocks
			r.Events.addWork(&l.Total, float64(r.Copies))
		}
		r.ActiveSMs = max(r.ActiveSMs, min(blocks*r.Copies, c.SMCount))
	}
	r.Events.setTraffic(&timing.Traffic, float64(r.Copies))
	if r.Cycles > 0 {
		r.IPC = float64(r.WarpInstructions) / float64(r.Cycles)
		r.ChipGFLOPS = r.Events.Flops / r.Seconds / 1e9
		r.ChipDRAMGBps = (r.Events.DRAMReadBytes + r.Events.DRAMWriteBytes) / r.Seconds / 1e9
		r.Utilization = utilization(c, timing, r.Copies)
	}
	return r
}

func (e *Events) addWork(c *trace.Counts, scale float64) {
	scaled := func(count int64) float64 { return float64(float64(count) * scale) }
	e.WarpInstructions += scaled(c.Instructions)
	e.ControlLanes += scaled(c.Lanes[trace.GroupControl])
	e.IntLanes += scaled(c.Lanes[trace.GroupInt])
	e.FP32Lanes += scaled(c.Lanes[trace.GroupFP32])
	e.FP64Lanes += scaled(c.Lanes[trace.GroupFP64])
	e.SFULanes += scaled(c.Lanes[trace.GroupSFU])
	e.TensorLanes += scaled(c.Lanes[trace.GroupTensor])
	e.MemoryLanes += scaled(c.Lanes[trace.GroupMemory])
	e.Operands += scaled(c.Operands)
	e.Flops += scaled(c.Flops)
	e.TensorFMAs += scaled(c.TensorWork)
	e.CopyBytes += scaled(c.CopyBytes)
}

func (e *Events) setTraffic(t *memory.Counters, copies float64) {
	const bytesPerTick = float64(trace.SectorBytes) / memory.TicksPerCycle
	all := func(counter int) float64 { return float64(t[counter]) * copies }
	e.SharedAccesses, e.SharedPasses, e.SharedConflicts = all(memory.SharedAccesses), all(memory.SharedPasses), all(memory.SharedConflicts)
	e.L1Accesses, e.L1Passes = all(memory.L1Accesses), all(memory.L1Passes)
	e.AsyncPasses, e.ClusterBytes = all(memory.UnitPasses), all(memory.LinkSectors)*trace.SectorBytes
	e.L2Bytes = all(memory.L2Sectors) * trace.SectorBytes
	e.DRAMReadBytes, e.DRAMWriteBytes = float64(all(memory.DRAMReads)*bytesPerTick), float64(all(memory.DRAMWrites)*bytesPerTick)
}

func utilization(c *Config, t *chip.Timing, copies int) Utilization {
	share := func(busy int64, capacity int) float64 {
		return min(float64(busy)/float64(max(capacity, 1))/float64(t.Cycles), 1)
	}
	unit := func(u Unit) float64 { return share(t.Busy[u], c.Pipelines(u).Count) }
	return Utilization{
		Issue: share(t.Stalls[Issued]*int64(c.IssueInterval), c.Schedulers),
		FP32:  unit(FP32Unit), Int: unit(IntUnit), FP64: unit(FP64Unit), SFU: unit(SFUUnit),
		Tensor: unit(TensorUnit), Branch: unit(BranchUnit), LSU: unit(LSUUnit),
		Banks:   share(t.Own[memory.BankCycles], 1),
		L2:      share(max(t.Own[memory.PortTicks], t.BusiestSlice), memory.TicksPerCycle),
		DRAM:    share(t.Traffic[memory.DRAMTicks]*int64(copies), memory.TicksPerCycle),
		Copy:    share(t.CopyTicks, memory.TicksPerCycle),
		Cluster: share(t.Own[memory.LinkTicks], memory.TicksPerCycle),
		Atomics: share(t.BusiestLine, memory.TicksPerCycle),
		SMs:     share(t.SMCycles*int64(copies), c.SMCount),
	}
}
