package chip

import (
	"math"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/memory"
	"github.com/smfarm/smfarm/simcore/internal/sm"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// scaleToChip completes the totals of a stage whose last SM has been timed. Own is
// that SM's work.
func (c *Chip) scaleToChip(t *Totals, stage Stage, own *trace.Counts) {
	p := c.plan
	var all trace.Counts
	for i := stage.First; i < stage.End; i++ {
		all.Add(&c.trace.Launches[i].Total, 1)
	}
	c.scaleTraffic(t, stage, own, &all)

	least, _ := c.sampler.peaks.least(&all)
	ownLeast, _ := c.sampler.peaks.least(own)
	least = max(least/float64(p.SMs), ownLeast)
	for i := stage.First; i < stage.End; i++ {
		least = max(least, float64(c.leastLaunchCycles(i)))
	}
	// Shared parts start to work only when the first blocks have been launched.
	dram := float64(t.Traffic[memory.DRAMTicks]) * float64(p.Copies) / memory.TicksPerCycle
	shared := max(dram, dramCycles(p, &t.Traffic), float64(t.BusiestSlice)/memory.TicksPerCycle)
	least = max(least, shared+float64(p.SM.BlockLaunch), c.hotLinesDone(t, stage))

	issues := own.Instructions
	if p.SM.DualIssue {
		issues = min(t.Stalls[sm.Issued], issues)
	}
	t.Instructions, t.ThreadInstructions = own.Instructions, own.ThreadInstructions()
	t.restate(max(t.Cycles, int64(math.Ceil(least)), issues/int64(p.SM.Schedulers)+1), issues, p.SM.Schedulers)
	t.SMCycles = int64(c.sampler.sketch.busySMs() * float64(t.Cycles))
}

// scaleTraffic derives the chip's traffic from that of one SM, in proportion to their work.
func (c *Chip) scaleTraffic(t *Totals, stage Stage, own, all *trace.Counts) {
	p := c.plan
	byPasses := float64(all.BankPasses) / float64(max(own.BankPasses, 1))
	bySectors := float64(sectors(all)) / float64(max(sectors(own), 1))
	if sectors(own) == 0 {
		bySectors = byPasses // local and constant memory
	} else if own.BankPasses == 0 {
		byPasses = bySectors // multicast copies
	}
	for i, n := range t.Own {
		scale := byPasses
		if i >= memory.L2Sectors {
			scale = bySectors
		}
		t.Traffic[i] = int64(float64(n) * scale)
	}
	if missing := leastReads(p, c.trace, stage)*memory.TicksPerCycle - t.Traffic[memory.DRAMReads]; missing > 0 {
		t.Traffic[memory.DRAMReads] += missing
		t.Traffic[memory.DRAMTicks] += int64(float64(missing) / memory.TicksPerCycle * float64(p.Memory.ReadTicks))
	}

	t.BusiestSlice = t.Traffic[memory.L2Sectors] * p.Memory.L2Ticks * int64(p.Copies)
}

// hotLinesDone returns when the lines that many blocks use have served them all, if
// the blocks run as in the sketch, stretched to the totals' cycles. It notes the
// busiest of them in the totals.
func (c *Chip) hotLinesDone(t *Totals, stage Stage) (cycles float64) {
	p := &c.plan.Memory
	for i, l := range c.sampler.survey.launches[stage.First:stage.End] {
		var busiest int64
		var from float32
		for _, h := range l.hot {
			slice, line := h.sectors*p.L2Ticks*int64(p.L2Slices), h.turns*p.AtomicCycles*memory.TicksPerCycle
			t.BusiestSlice, t.BusiestLine = max(t.BusiestSlice, slice), max(t.BusiestLine, line)
			if max(slice, line) > busiest {
				busiest, from = max(slice, line), h.from
			}
		}
		if busiest > 0 {
			work := float64(busiest) / memory.TicksPerCycle
			cycles = max(cycles, c.sampler.sketch.served(stage.First+i, float64(from), work, float64(t.Cycles))+float64(p.L2Latency))
		}
	}
	return cycles
}

// leastLaunchCycles returns the time that a launch's longest block needs at the SM's peak rates.
func (c *Chip) leastLaunchCycles(launch int) int64 {
	l := &c.trace.Launches[launch]
	var least float64
	for counts := range c.sampler.costs[launch-c.dealer.stage.First].byCounts {
		least = max(least, c.sampler.peaks.leastAlone(&c.trace.Counts[counts], l.WarpsPerBlock))
	}
	return int64(math.Ceil(least))
}

// restate gives estimated totals their final cycles and issues, and makes the stalls add
// up again. Cycles beyond those that were timed are waits for the chip's memory system.
func (t *Totals) restate(cycles, issues int64, schedulers int) {
	added := cycles - t.Cycles
	t.Stalls[sm.StallMemory] += added * int64(schedulers)
	t.WarpStalls[sm.WarpLongScoreboard] += int64(float64(added) * float64(t.ResidentCycles) / float64(max(t.Cycles, 1)))
	t.Cycles, t.Stalls[sm.Issued], t.WarpStalls[sm.WarpSelected] = cycles, issues, issues
	t.ResidentCycles = t.WarpStalls.Total()

	stalled := t.Stalls[sm.Issued+1:]
	scale := float64(cycles*int64(schedulers)-issues) / float64(max(t.Stalls.Total()-issues, 1))
	for i, n := range stalled {
		stalled[i] = int64(float64(n) * scale)
	}
	stalled[slices.Index(stalled, slices.Max(stalled))] += cycles*int64(schedulers) - t.Stalls.Total()
}

// sectors returns the traffic of some work to and from global memory.
func sectors(work *trace.Counts) int64 { return work.LoadSectors + work.StoreSectors + work.AtomicOps }
