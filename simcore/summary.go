package simcore

import (
	"github.com/smfarm/smfarm/simcore/internal/memory"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// Products in this file are converted before they are added. That forbids fusing
// the two, which arm64 would do and amd64 would not.

// traffic is the memory traffic of the chip, for one copy of the workload.
type traffic [len(memory.Counters{})]float64

// add adds scale times what the SM did between two readings of its counters.
func (t *traffic) add(before, after *memory.Counters, scale float64) {
	for i := range t {
		t[i] += float64(float64(after[i]-before[i]) * scale)
	}
}

// chipScale returns a stage's blocks over those that the simulated SM runs.
func (p *plan) chipScale(t *trace.Trace, s *stage) float64 {
	var all, own int
	for i := s.first; i < s.end; i++ {
		all += t.Launches[i].GridBlocks
		own += p.launches[i].timing.blocks
	}
	return float64(all) / float64(max(own, 1))
}

// ownCounts totals the work of the blocks that the simulated SM runs.
func ownCounts(t *trace.Trace, l *trace.Launch, planned *launchTiming) trace.Counts {
	if planned.step == 1 && planned.blocks == len(l.Blocks) {
		return l.Total
	}
	var counts trace.Counts
	for i := range planned.blocks {
		counts.Add(t.BlockCounts(l, i*planned.step), 1)
	}
	return counts
}

func (r *Result) setOccupancy(l *launch) {
	r.BlocksPerSM, r.Limiter = l.occupancy.BlocksPerSM, l.occupancy.Limiter
	if r.BlocksPerSM > 0 {
		r.Waves = float64(l.timing.blocks) / float64(r.BlocksPerSM)
	}
}

// unfinished is the result of a simulation that has no timing. Planning stops at
// the launch that does not fit, if one does not.
func (s *simulator) unfinished(t *trace.Trace, status Status, reason string) Result {
	r := Result{Status: status, Reason: reason, OrderDependent: t.OrderDependent}
	if n := len(s.plan.launches); n > 0 {
		r.setOccupancy(&s.plan.launches[n-1])
	}
	return r
}

func (s *simulator) summarize(t *trace.Trace, outcome *timing) Result {
	c := &s.config
	r := Result{
		Status: OK, Estimated: outcome.estimated, OrderDependent: t.OrderDependent, Copies: 1,
		Cycles: outcome.cycles, Seconds: float64(outcome.cycles) / (c.ClockMHz * 1e6),
		Stalls: Stalls(outcome.Stalls), WarpStalls: WarpStalls(outcome.WarpStalls), ResidentWarpCycles: outcome.ResidentCycles,
	}
	most := int64(-1)
	for i := range t.Launches {
		l, planned := &t.Launches[i], &s.plan.launches[i]
		own := ownCounts(t, l, &planned.timing)
		r.WarpInstructions += own.Instructions
		r.ThreadInstructions += own.ThreadInstructions()
		if own.Instructions > most {
			most = own.Instructions
			r.setOccupancy(planned)
		}
		r.Copies = max(r.Copies, planned.copies)
		r.ActiveSMs = max(r.ActiveSMs, min(l.GridBlocks*planned.copies, c.SMCount))
		scale := float64(planned.copies)
		r.Events.addWork(&l.Total, scale)
	}
	r.Events.setTraffic(&outcome.traffic, float64(r.Copies))
	if r.Cycles > 0 {
		r.IPC = float64(r.WarpInstructions) / float64(r.Cycles)
		r.ChipGFLOPS = r.Events.Flops / r.Seconds / 1e9
		r.ChipDRAMGBps = (r.Events.DRAMReadBytes + r.Events.DRAMWriteBytes) / r.Seconds / 1e9
		r.Utilization = utilization(c, outcome)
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
}

func (e *Events) setTraffic(t *traffic, copies float64) {
	const bytesPerTick = float64(trace.SectorBytes) / memory.TicksPerCycle
	e.SharedAccesses, e.SharedPasses = t[memory.SharedAccesses]*copies, t[memory.SharedPasses]*copies
	e.SharedConflicts = t[memory.SharedConflicts] * copies
	e.L1Accesses, e.L1Passes = t[memory.L1Accesses]*copies, t[memory.L1Passes]*copies
	e.L2Bytes = t[memory.L2Sectors] * copies * trace.SectorBytes
	e.DRAMReadBytes = float64(t[memory.DRAMReads] * copies * bytesPerTick)
	e.DRAMWriteBytes = float64(t[memory.DRAMWrites] * copies * bytesPerTick)
}

func utilization(c *Config, outcome *timing) Utilization {
	share := func(busy int64, capacity int) float64 {
		return min(float64(busy)/float64(max(capacity, 1))/float64(outcome.cycles), 1)
	}
	unit := func(u Unit) float64 { return share(outcome.Busy[u], c.Pipelines(u).Count) }
	return Utilization{
		Issue: share(outcome.Stalls[Issued]*int64(c.IssueInterval), c.Schedulers),
		FP32:  unit(FP32Unit), Int: unit(IntUnit), FP64: unit(FP64Unit), SFU: unit(SFUUnit),
		Tensor: unit(TensorUnit), Branch: unit(BranchUnit), LSU: unit(LSUUnit),
		Banks: share(outcome.memory[memory.BankCycles], 1),
		L2:    share(outcome.memory[memory.LinkTicks], memory.TicksPerCycle),
		DRAM:  share(outcome.memory[memory.DRAMTicks], memory.TicksPerCycle),
	}
}
