package simcore

import (
	"fmt"

	"github.com/smfarm/smfarm/simcore/internal/chip"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// plan is a design resolved against a trace. Its chip.Plan leaves out what the trace
// cannot feel, so that designs which differ only in that share a timing run.
type plan struct {
	chip.Plan
	occupancy []Occupancy // by launch
}

// make fills the plan in, and returns why the trace cannot run if it cannot.
func (p *plan) make(c *Config, t *trace.Trace) (infeasible string) {
	p.Stages, p.Launches, p.occupancy = p.Stages[:0], p.Launches[:0], p.occupancy[:0]
	if t.Infeasible != "" {
		return t.Infeasible
	}
	for i := range t.Launches {
		l := &t.Launches[i]
		occupancy := c.Occupancy(blockOf(l))
		p.occupancy = append(p.occupancy, occupancy)
		if occupancy.BlocksPerSM == 0 {
			return whyNoBlockFits(c, l, occupancy.Limiter)
		}
		if why := whyNotTogether(c, l, occupancy.BlocksPerSM); why != "" {
			return why
		}
		if !l.Beside || i == 0 {
			p.Stages = append(p.Stages, chip.Stage{First: i})
		}
		p.Stages[len(p.Stages)-1].End = i + 1
	}
	infeasible = resolve(&p.Params, c, t)
	for i := range p.Stages {
		p.planStage(c, t, &p.Stages[i])
	}
	return infeasible
}

func blockOf(l *trace.Launch) Block {
	return Block{Threads: l.Threads, Registers: l.Registers, SharedBytes: l.SharedBytes, Barriers: l.Barriers}
}

// copiesOf returns how many times the chip runs a trace: once, or on every SM.
func copiesOf(c *Config, t *trace.Trace) int {
	if len(t.Launches) > 0 && t.Launches[0].PerSM {
		return c.SMCount
	}
	return 1
}

// blocksPerSM returns a launch's blocks over the SMs, rounded up.
func blocksPerSM(c *Config, l *trace.Launch) int {
	if l.PerSM {
		return l.GridBlocks
	}
	return ceilDiv(l.GridBlocks, max(chip.ClusteredSMs(c.SMCount, c.ClusterSMs, l.ClusterBlocks()), 1))
}

func (p *plan) planStage(c *Config, t *trace.Trace, s *chip.Stage) {
	var warps, shared int
	for i := s.First; i < s.End; i++ {
		l, need := &t.Launches[i], c.footprint(blockOf(&t.Launches[i]))
		planned := chip.Launch{Resident: max(min(p.occupancy[i].BlocksPerSM, blocksPerSM(c, l)), 1)}
		if s.End-s.First > 1 {
			// Where other launches fill some SMs, the rest get more than their part of this one.
			planned = chip.Launch{Resident: max(min(p.occupancy[i].BlocksPerSM, l.GridBlocks), 1), Footprint: need}
			s.Capacity = c.capacity()
		}
		warps += planned.Resident * need.Warps
		shared += planned.Resident * need.Shared
		p.Launches = append(p.Launches, planned)
	}
	p.SM.WarpSlots = max(p.SM.WarpSlots, min(warps, c.WarpSlots))
	if t.Lines+t.LocalLines > 0 {
		s.L1Lines = c.l1Lines(shared)
	}
}

// l1Lines returns the lines that L1 holds beside so much resident shared memory.
func (c *Config) l1Lines(sharedBytes int) int {
	kb := c.L1KB
	if c.UnifiedL1 {
		kb = min(kb, c.StorageKB()-c.carveOutKB(ceilDiv(sharedBytes, 1024)))
	}
	return int(float64(kb*1024/trace.LineBytes) * c.L1Usable)
}

// carveOutKB rounds shared memory up to a size that the hardware offers: powers
// of two from 8 to 64, and above that steps of 32 down from the most.
func (c *Config) carveOutKB(needKB int) int {
	const smallest, step, stepsFrom = 8, 32, 96
	size := c.SharedKB
	for size-step >= max(needKB, stepsFrom) {
		size -= step
	}
	for small := 2 * step; small >= max(needKB, smallest); small /= 2 {
		size = min(size, small)
	}
	if needKB == 0 {
		return 0
	}
	return size
}

func whyNoBlockFits(c *Config, l *trace.Launch, limiter Limiter) string {
	need := c.footprint(blockOf(l))
	var why string
	switch {
	case l.Threads > c.MaxBlockThreads:
		why = fmt.Sprintf("has %d threads, and max_block_threads is %d", l.Threads, c.MaxBlockThreads)
	case limiter == ByWarps:
		why = fmt.Sprintf("has %d warps, and warp_slots is %d", need.Warps, c.WarpSlots)
	case limiter == ByRegisters && l.Registers > c.MaxThreadRegisters:
		why = fmt.Sprintf("needs %d registers a thread, and max_thread_registers is %d", l.Registers, c.MaxThreadRegisters)
	case limiter == ByRegisters:
		why = fmt.Sprintf("needs %d registers, which a register_file of %d cannot give it", need.Registers, c.Registers)
	case limiter == ByShared && need.Shared > c.SharedKB*1024:
		why = fmt.Sprintf("needs %d bytes of shared memory, and shared_kb is %d", need.Shared, c.SharedKB)
	case limiter == ByShared:
		why = fmt.Sprintf("needs %d bytes of shared memory, and max_block_shared_kb is %d", l.SharedBytes, c.MaxBlockSharedKB)
	default:
		why = fmt.Sprintf("uses %d barriers, and the SM has %d", need.Barriers, c.capacity().Barriers)
	}
	return "a block of " + l.Kernel + " " + why
}
