package simcore

import (
	"context"
	"fmt"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// block is a resident block.
type block struct {
	live     int16 // warps that have not exited
	warps    int16
	open     uint16 // barriers that some warp has arrived at
	launch   int
	index    int   // in the grid
	last     int64 // the last cycle in which it is busy, so far
	barriers [trace.Barriers]barrier
	slots    [maxWarps]uint8
}

func (b *block) indexOf(w *warp) int { return slices.Index(b.slots[:b.warps], w.slot) }

// grid is the work distributor's state in the current stage.
type grid struct {
	first    int        // the stage's first launch
	launches []progress // from first on
	turn     int        // the launch that is offered the next place
	free     resources

	freeWarps, freeBlocks set
	resident              int // blocks
	running, parked       int // warps
	age                   int64
	launcherFree          int64
	storesDone            int64
}

type progress struct {
	launchTiming
	next, held int
}

// beginStage makes the stage's launches wait for admission in cycle now.
func (m *sm) beginStage(s *stage, launches []launch, now int64) {
	g := &m.grid
	all := set{^uint64(0), ^uint64(0), ^uint64(0), ^uint64(0)}
	*g = grid{first: s.first, launches: g.launches[:0], free: s.capacity, freeWarps: all, freeBlocks: all}
	for i := s.first; i < s.end; i++ {
		g.launches = append(g.launches, progress{launchTiming: launches[i].timing})
	}
	if m.sampler.active = false; m.sampled && len(g.launches) == 1 {
		m.sampler.begin(m.trace, &m.trace.Launches[s.first], &launches[s.first], now)
	}
	m.mem.Begin(s.memory)
}

// checkCycles is how many cycles pass between looks at the context.
const checkCycles = 1 << 16

// ring handles the alarms of cycle now, and reports whether the stage is over.
func (m *sm) ring(ctx context.Context, now int64) (done bool, err error) {
	g, w := &m.grid, &m.wheel
	if now > m.cycleLimit {
		return false, m.pastLimit()
	}
	for w.nextAlarm() <= now {
		if a := w.popAlarm(); a.retire {
			m.retire(a.slot, now)
		} else {
			sleeper := m.warps[a.slot]
			m.wake(&m.sched[sleeper.scheduler], sleeper)
		}
	}
	m.admit(now)
	if g.resident == 0 {
		return true, nil
	}
	if g.parked == g.running && len(w.alarms) == 0 {
		return false, m.deadlock()
	}
	w.alarm = min(w.nextAlarm(), now+checkCycles)
	return false, ctx.Err()
}

func (m *sm) pastLimit() error {
	return failure{fmt.Errorf("the simulation passed its limit of %d cycles; set cycle_limit higher", m.cycleLimit)}
}

// admit starts every block that fits. Launches side by side take turns.
func (m *sm) admit(now int64) {
	g := &m.grid
	for refused := 0; refused < len(g.launches); {
		index := g.turn
		if g.turn++; g.turn == len(g.launches) {
			g.turn = 0
		}
		p := &g.launches[index]
		if p.next == p.blocks || p.held == p.resident || !g.free.holds(p.footprint) {
			refused++
			continue
		}
		refused = 0
		m.start(g.first+index, m.sampler.block(p.next)*p.step, now)
		g.free.add(p.footprint, -1)
		p.next++
		p.held++
	}
}

// start gives a block its slots, and has its warps wake when it is launched.
func (m *sm) start(launch, index int, now int64) {
	g, l := &m.grid, &m.trace.Launches[launch]
	setUp := int64(l.WarpsPerBlock) * m.warpLaunch
	begin := max(now, g.launcherFree)
	g.launcherFree = begin + max(setUp, 1)
	launched := begin + setUp + m.blockLaunch

	slot := g.freeBlocks.takeLowest()
	b := &m.blocks[slot]
	b.live, b.warps, b.open, b.launch, b.index, b.last = 0, int16(l.WarpsPerBlock), 0, launch, index, launched
	b.barriers = [trace.Barriers]barrier{}
	g.resident++
	if m.sampler.active {
		m.sampler.admitted += m.trace.BlockCounts(l, index).Instructions
	}
	recorded := l.BlockWarps(index)
	for i := range l.WarpsPerBlock {
		b.slots[i] = g.freeWarps.takeLowest()
		if i >= len(recorded) || m.paths[recorded[i].Path] == 0 {
			continue
		}
		w := m.warps[b.slots[i]]
		w.path, w.stream, w.block = recorded[i].Path, recorded[i].Stream, slot
		w.age, w.since, w.storesDone, w.copiesDone = g.age, now, 0, 0
		g.age++
		g.running++
		b.live++

		if m.observer != nil {
			m.observer.warps[w.slot] = observed{since: now}
		}

		s := &m.sched[w.scheduler]
		m.settle(s, now)
		if !m.roundRobin && m.fetchGroup == 0 {
			s.enroll(w)
		}
		m.advance(s, w, now-1, at(launched, WarpMisc))
	}
	if b.live == 0 {
		m.wheel.setAlarm(alarm{cycle: b.last + m.blockRetire, slot: slot, retire: true})
	}
}

// exit ends a warp whose last cycle of running is now.
func (m *sm) exit(s *scheduler, w *warp, now int64) {
	g, b := &m.grid, &m.blocks[w.block]
	end := now + 1
	if m.retireWaitsForStores {
		end = max(end, w.storesDone)
	}
	m.ledger.warpStalls[WarpDrain] += end - now - 1
	m.ledger.resident += end - w.since
	g.storesDone = max(g.storesDone, w.storesDone)
	g.running--
	s.live[w.word] &^= w.bit
	if s.lastBit == w.bit && s.last/64 == w.word {
		s.lastBit = 0
	}

	b.last = max(b.last, end-1)
	if b.live--; b.live == 0 {
		m.wheel.setAlarm(alarm{cycle: b.last + m.blockRetire, slot: w.block, retire: true})
		return
	}
	for id := 0; b.open>>id != 0; id++ {
		if b.open&(1<<id) != 0 {
			m.complete(b, id, now)
		}
	}
}

func (m *sm) retire(slot uint8, now int64) {
	g, b := &m.grid, &m.blocks[slot]
	for _, w := range b.slots[:b.warps] {
		g.freeWarps.add(w)
	}
	g.freeBlocks.add(slot)
	p := &g.launches[b.launch-g.first]
	g.free.add(p.footprint, 1)
	p.held--
	g.resident--
	if m.sampler.active {
		m.sampleRetirement(p, m.trace.BlockCounts(&m.trace.Launches[b.launch], b.index).Instructions, now)
	}
}
