package simcore

import (
	"context"
	"errors"
	"fmt"

	"github.com/smfarm/smfarm/simcore/internal/memory"
	"github.com/smfarm/smfarm/simcore/internal/sm"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// chip is the simulated SM, its memory, and the work distributor that feeds it.
type chip struct {
	machine machine
	trace   *trace.Trace
	observe func(*sm.Issue)
	program sm.Program
	sm      sm.SM
	mem     memory.System
	sampler sampler

	first    int        // the current stage's first launch
	launches []progress // from first on
	turn     int        // the launch that is offered the next place
	free     resources
	resident int // blocks
}

type progress struct {
	launchTiming
	next, held int
}

func (m *chip) reset(design *machine, t *trace.Trace) {
	m.machine, m.trace = *design, t
	m.mem.Reset(&m.machine.memory, t, design.sm.WarpSlots)
	m.program.Decode(t, &design.sm, &m.machine.memory)
	m.sm.Reset(&design.sm, &m.program, &m.mem)
	if m.observe != nil {
		m.sm.Observe(m.observe)
	}
}

func (m *chip) release() {
	m.trace, m.observe = nil, nil
	m.mem.Release()
}

func (m *chip) counters(now int64) timing {
	return timing{Counters: m.sm.Counters(now), cycles: now, memory: m.mem.Counters}
}

// beginStage makes the stage's launches wait for admission in cycle now.
func (m *chip) beginStage(s *stage, launches []launch, now int64) {
	m.first, m.launches, m.turn, m.free, m.resident = s.first, m.launches[:0], 0, s.capacity, 0
	for i := s.first; i < s.end; i++ {
		m.launches = append(m.launches, progress{launchTiming: launches[i].timing})
	}
	if m.sampler.active = false; m.machine.sampled && len(m.launches) == 1 {
		m.sampler.begin(m.trace, &m.trace.Launches[s.first], &launches[s.first], now)
	}
	m.mem.Begin(s.memory)
}

// run plays the current stage until its last block retires, and returns that cycle.
func (m *chip) run(ctx context.Context, now int64) (int64, error) {
	const checkCycles = 1 << 16 // between looks at the context
	for {
		if now > m.machine.cycleLimit {
			return now, m.pastLimit()
		}
		for b, ok := m.sm.Retire(now); ok; b, ok = m.sm.Retire(now) {
			m.retire(b, now)
		}
		if m.admit(now); m.resident == 0 || ctx.Err() != nil {
			return now, ctx.Err()
		}
		if now = m.sm.Run(now + checkCycles); now == sm.Never {
			return now, failure{errors.New(m.sm.Deadlock())}
		}
	}
}

func (m *chip) pastLimit() error {
	return failure{fmt.Errorf("the simulation passed its limit of %d cycles; set cycle_limit higher", m.machine.cycleLimit)}
}

// admit starts every block that fits. Launches side by side take turns.
func (m *chip) admit(now int64) {
	for refused := 0; refused < len(m.launches); {
		index := m.turn
		m.turn = (m.turn + 1) % len(m.launches)
		p := &m.launches[index]
		if p.next == p.blocks || p.held == p.resident || !m.free.holds(p.footprint) {
			refused++
			continue
		}
		refused = 0
		b := sm.Block{Launch: m.first + index, Index: m.sampler.block(p.next) * p.step}
		if m.sampler.active {
			m.sampler.admitted += m.instructions(b)
		}
		m.sm.Launch(b, now)
		m.free.add(p.footprint, -1)
		p.next++
		p.held++
		m.resident++
	}
}

func (m *chip) instructions(b sm.Block) int64 {
	return m.trace.BlockCounts(&m.trace.Launches[b.Launch], b.Index).Instructions
}

func (m *chip) retire(b sm.Block, now int64) {
	p := &m.launches[b.Launch-m.first]
	m.free.add(p.footprint, 1)
	p.held--
	m.resident--
	if m.sampler.active {
		m.sampleRetirement(p, m.instructions(b), now)
	}
}
