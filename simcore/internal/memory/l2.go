package memory

import (
	"math/bits"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// L2 is the chip's L2 cache, with the DRAM behind it.
type L2 struct {
	Counters Counters
	params   Params
	turn     turn
	tags     cache
	setsEach places // of a slice, or 0 if the slices have too few to divide them
	data     sliceArray
	dram     dram

	// A split L2 holds a line in the near half until half of L2's lines have entered
	// that half after it. nearCount counts those entries, and wraps round.
	nearCount, nearLines uint32
}

// Reset empties L2. With a share above 1, it is the part that one of so many SMs
// has if all do the same work, on data of their own.
func (m *L2) Reset(p *Params, share int) {
	m.Counters, m.params, m.turn = Counters{}, *p, alone
	m.data.reset(&m.params, share)
	m.dram.reset(&m.params, share, &m.Counters)
	m.resetTags(p.L2Lines/share, len(m.data.slices))
}

func (m *L2) resetTags(lines, slices int) {
	const fewestSets = 16 // with fewer, rounding a slice to whole sets would lose too much
	m.setsEach = places{}
	if sets := lines / slices / max(m.params.L2.Ways, 1); sets >= fewestSets {
		m.setsEach, lines = placesOf(sets), sets*slices*m.params.L2.Ways
	}
	m.tags.fewestBuckets = 1 << 14 // there is only one L2
	m.tags.reset(lines, m.params.L2)
	m.nearCount, m.nearLines = 0, uint32(lines/2)
}

// BeginTurn says that the requests that follow are of an SM that runs from cycle
// start, for at most so many cycles, while others are not yet past that cycle.
func (m *L2) BeginTurn(start, length int64) { m.turn = turn{start, length} }

// BeginTurnAlone says that the requests that follow are of the only SM that runs.
func (m *L2) BeginTurnAlone() { m.turn = alone }

// Idle returns the cycle by which DRAM has done all that it was given.
func (m *L2) Idle() int64 { return m.dram.idle() }

// Busiest returns the most ticks for which one slice has been held, and one line by atomics.
func (m *L2) Busiest() (slice, line int64) { return m.data.busiestSlice(), m.data.busiestLine }

// CopyIn takes what the host has written, in order. As much as fits stays in L2, clean.
// In a split L2, the parity of a line's number decides which half it starts in.
// The copies are no part of the simulated time.
func (m *L2) CopyIn(ranges []trace.LineRange) {
	// What comes before the last lines that fit would only be evicted again.
	skip := -int64(m.tags.sets.n * m.tags.ways)
	for _, r := range ranges {
		skip += int64(r.End - r.First)
	}
	for _, r := range ranges {
		skipped := min(max(skip, 0), int64(r.End-r.First))
		skip -= skipped
		for line := r.First + uint32(skipped); line < r.End; line++ {
			e := m.tags.find(line)
			if e == nil {
				e, _, _ = m.tags.insert(line, m.setOf(line))
			}
			e.state, e.nearSince = sectorFlags, m.nearCount
			if bits.OnesCount32(line)%2 == 1 {
				e.nearSince -= m.nearLines + 1
			}
		}
	}
}

func (m *L2) sliceOf(line uint32) uint32 {
	slice, _ := m.data.places.interleave(line)
	return slice
}

func (m *L2) setOf(line uint32) uint32 {
	if m.setsEach.n == 0 {
		set, _ := m.tags.sets.interleave(line)
		return set
	}
	slice, run := m.data.places.interleave(line)
	set, _ := m.setsEach.interleave(run)
	return slice*m.setsEach.n + set
}

func (m *L2) read(line uint32, sectors uint8, sent int64) (arrives, latency int64) {
	at, lag := m.turn.join(sent)
	_, arrives, latency = m.fetch(line, sectors, at, lag)
	return arrives, latency
}

func (m *L2) readCode(line uint32, sent int64) int64 {
	at, lag := m.turn.join(sent)
	return m.data.pass(m.sliceOf(line), trace.SectorsPerLine, m.data.readTicks, at) + lag + m.params.L2Latency
}

func (m *L2) atomic(line uint32, sectors uint8, sent, turns int64) (arrives, latency int64) {
	p := &m.params
	at, lag := m.turn.join(sent)
	e, arrives, latency := m.fetch(line, sectors, at, lag)
	lastTurn := m.data.holdLine(line, turns*p.AtomicCycles<<tickBits, at) + (turns-1)*p.AtomicCycles
	m.markDirty(e, line, sectors, at)
	return max(arrives, lastTurn+lag+latency), latency
}

// write stores sectors without fetching the rest of their line.
func (m *L2) write(line uint32, sectors uint8, sent int64) int64 {
	at, lag := m.turn.join(sent)
	n := sectorCount(sectors)
	passed := m.data.pass(m.sliceOf(line), n+m.params.WriteHeader, m.data.writeTicks, at-m.params.portLead(n))
	e := m.tags.find(line)
	if e != nil {
		m.tags.hit(e)
	} else {
		e, at = m.insert(line, at)
	}
	if e != nil {
		e.state |= state(sectors)
	}
	return max(sent, max(passed, m.markDirty(e, line, sectors, at))+lag) + m.params.L2Latency
}

// fetch passes sectors through their slice, from DRAM if need be. It also returns
// the line's entry, which is nil if there is no L2.
func (m *L2) fetch(line uint32, sectors uint8, at, lag int64) (e *entry, arrives, latency int64) {
	p := &m.params
	passed := m.data.pass(m.sliceOf(line), sectorCount(sectors), m.data.readTicks, at) + lag
	e, latency = m.tags.find(line), p.L2Latency
	var present uint8
	if e != nil {
		m.tags.hit(e)
		if p.L2FarLatency > 0 && m.nearCount-e.nearSince > m.nearLines {
			latency = p.L2FarLatency
			m.enterNear(e)
			e.fill(0, passed+latency) // later requests wait for the line to cross too
		}
		if present = e.sectors(); sectors&present != 0 {
			arrives = e.ready()
		}
		if sectors&^present == 0 {
			return e, max(arrives, passed+latency), latency
		}
	}

	missing := p.widen(sectors&^present) &^ present
	filled := max(m.dram.read(line, sectorCount(missing)<<tickBits, at)+lag, passed+p.DRAMLatency)
	if e == nil {
		e, _ = m.insert(line, at)
	}
	if e != nil {
		e.fill(missing, filled)
	}
	return e, max(arrives, filled), p.DRAMLatency
}

// portLead returns how long before the last of a write's sectors the first crossed the port.
func (p *Params) portLead(sectors int64) int64 { return (sectors - 1) * p.PortTicks >> tickBits }

// widen adds the sectors that a miss reads together with the given ones.
func (p *Params) widen(sectors uint8) uint8 {
	switch {
	case p.FetchSectors == 2:
		return sectors | sectors&0b0101<<1 | sectors&0b1010>>1
	case p.FetchSectors > 2:
		return uint8(sectorFlags)
	default:
		return sectors
	}
}

func (m *L2) enterNear(e *entry) {
	e.nearSince = m.nearCount
	m.nearCount++
}

// insert makes a line resident, if there is an L2. It also returns when DRAM has
// taken the write-back of the line that had to go.
func (m *L2) insert(line uint32, at int64) (*entry, int64) {
	if m.tags.ways == 0 {
		return nil, at
	}
	e, victim, evicted := m.tags.insert(line, m.setOf(line))
	m.enterNear(e)
	if evicted.dirty() != 0 && !m.params.EagerWriteBack {
		at = m.dram.write(victim, sectorCount(evicted.dirty())<<tickBits, at)
	}
	return e, at
}

// markDirty returns when DRAM has taken any write that the sectors cause now.
func (m *L2) markDirty(e *entry, line uint32, sectors uint8, at int64) int64 {
	if e != nil {
		sectors &^= e.dirty()
		e.state |= state(sectors) << dirtyShift
		if sectors == 0 || !m.params.EagerWriteBack {
			return at
		}
	}
	return m.dram.write(line, sectorCount(sectors)<<tickBits, at)
}
