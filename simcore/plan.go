package simcore

import (
	"fmt"

	"github.com/smfarm/smfarm/simcore/internal/memory"
	"github.com/smfarm/smfarm/simcore/internal/sm"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// plan is a design resolved against a trace. Timing is a function of the trace,
// the machine and the stages' and launches' timing parts alone, and these leave
// out what the trace cannot feel. Designs with equal plans share a timing run.
type plan struct {
	machine  machine
	stages   []stage
	launches []launch
}

// stage is a run of launches that start together.
type stage struct {
	first, end int
	capacity   resources // if the launches compete for it
	memory     memory.Stage
}

// launch is the simulated SM's part of a grid: blocks 0, step, 2*step and so on.
type launch struct {
	timing    launchTiming
	occupancy Occupancy
	copies    int
}

type launchTiming struct {
	blocks, step int
	resident     int       // the most of them at once
	footprint    resources // if it competes with other launches
}

// make fills the plan in, and returns why the trace cannot run if it cannot.
func (p *plan) make(c *Config, t *trace.Trace) (infeasible string) {
	p.stages, p.launches = p.stages[:0], p.launches[:0]
	if t.Infeasible != "" {
		return t.Infeasible
	}
	for i := range t.Launches {
		l := &t.Launches[i]
		planned := planLaunch(c, l)
		p.launches = append(p.launches, planned)
		if planned.occupancy.BlocksPerSM == 0 {
			return whyNoBlockFits(c, l, planned.occupancy.Limiter)
		}
		if !l.Beside || i == 0 {
			p.stages = append(p.stages, stage{first: i})
		}
		p.stages[len(p.stages)-1].end = i + 1
	}
	infeasible = p.machine.resolve(c, t)
	for i := range p.stages {
		p.planStage(c, t, &p.stages[i])
	}
	return infeasible
}

func blockOf(l *trace.Launch) Block {
	return Block{Threads: l.Threads, Registers: l.Registers, SharedBytes: l.SharedBytes, Barriers: l.Barriers}
}

func planLaunch(c *Config, l *trace.Launch) launch {
	planned := launch{occupancy: c.Occupancy(blockOf(l)), copies: 1}
	sms := c.SMCount
	if l.PerSM {
		sms, planned.copies = 1, c.SMCount
	}
	blocks := ceilDiv(l.GridBlocks, sms)
	planned.timing = launchTiming{blocks: blocks, step: 1, resident: min(blocks, planned.occupancy.BlocksPerSM)}
	if blocks > 1 {
		planned.timing.step = sms
	}
	return planned
}

func (p *plan) planStage(c *Config, t *trace.Trace, s *stage) {
	var warps, shared, sms, resident int
	for i := s.first; i < s.end; i++ {
		planned, l := &p.launches[i], &t.Launches[i]
		need := c.footprint(blockOf(l))
		warps += planned.timing.resident * need.warps
		shared += planned.timing.resident * need.shared
		sms += l.GridBlocks * planned.copies
		resident += planned.timing.resident
		if s.end-s.first > 1 {
			planned.timing.footprint, s.capacity = need, c.capacity()
		}
	}
	p.machine.sm.WarpSlots = max(p.machine.sm.WarpSlots, min(warps, c.WarpSlots))
	s.memory.ActiveSMs = 1
	if t.Lines+t.LocalLines > 0 {
		sms = max(min(sms, c.SMCount), 1)
		everything := t.Lines + sm.MaxWarps*t.LocalLines
		s.memory = memory.Stage{ActiveSMs: sms, ResidentBlocks: resident * sms, L1Lines: min(c.l1Lines(shared), everything)}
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
		why = fmt.Sprintf("has %d warps, and warp_slots is %d", need.warps, c.WarpSlots)
	case limiter == ByRegisters && l.Registers > c.MaxThreadRegisters:
		why = fmt.Sprintf("needs %d registers a thread, and max_thread_registers is %d", l.Registers, c.MaxThreadRegisters)
	case limiter == ByRegisters:
		why = fmt.Sprintf("needs %d registers, which a register_file of %d cannot give it", need.registers, c.Registers)
	case limiter == ByShared && need.shared > c.SharedKB*1024:
		why = fmt.Sprintf("needs %d bytes of shared memory, and shared_kb is %d", need.shared, c.SharedKB)
	case limiter == ByShared:
		why = fmt.Sprintf("needs %d bytes of shared memory, and max_block_shared_kb is %d", l.SharedBytes, c.MaxBlockSharedKB)
	default:
		why = fmt.Sprintf("uses %d barriers, and the SM has %d", need.barriers, c.capacity().barriers)
	}
	return "a block of " + l.Kernel + " " + why
}
