package memory

// The other SMs are taken to do as this one does. Each line that it brings into
// L2 therefore stands for one line of every active SM, less those that share it,
// and weighs that much against the capacity of the whole L2.
const weightUnit = 16

// sharers says what the other SMs do with the data of an access.
type sharers struct {
	count int64 // SMs, this one included, that one fetch from DRAM serves
	// fetched means that an earlier wave or launch left the data in L2, and
	// paid means that it was an earlier launch. Distance is how deep in L2 it lies.
	fetched, paid bool
	distance      int64
}

func (m *System) sharersOf(*request, uint32) sharers { return sharers{count: 1} }

// link sends sectors between the SM and L2, holding the link extra cycles more,
// and returns the cycle at which the last of them starts. L1 stalls until they
// are all in its miss queue.
func (m *System) link(r *request, sectors, extra int64) int64 {
	busy := sectors*m.linkTicks + extra<<tickBits
	m.linkFree = max(m.linkFree, r.at<<tickBits) + busy
	r.at = max(r.at, (m.linkFree-m.params.MissQueue*m.linkTicks)>>tickBits)
	m.Counters[L2Sectors] += sectors
	m.Counters[LinkTicks] += busy
	return (m.linkFree - m.linkTicks) >> tickBits
}

// read returns when sectors arrive from L2, or from DRAM through it.
func (m *System) read(r *request, number uint32, sectors uint8, extra int64) int64 {
	p, e := &m.params, &m.l2.entries[number]
	at := m.link(r, sectorCount(sectors), extra)
	others := m.sharersOf(r, number)
	weight := m.weight(others.count)
	arrives := at + p.L2Latency
	if p.L2FarLatency > 0 && *e&present != 0 && m.near-m.nearSince[number] > m.l2.capacity/2 {
		arrives = at + p.L2FarLatency
		m.enterNear(number, weight)
	}
	missing := sectors &^ e.sectors()
	if missing != sectors {
		*e |= used
		arrives = max(arrives, e.ready())
		if missing == 0 {
			return arrives
		}
	}

	filled := arrives
	if others.fetched && p.L2FarLatency > 0 && others.distance > p.L2Lines/2 {
		filled = at + p.L2FarLatency
	}
	if !others.paid {
		// Fetched data comes from L2 at once, but this SM still bears its part of the bus.
		if fromDRAM := m.readDRAM(r.at, number, sectorCount(missing), others.count); !others.fetched {
			filled = max(fromDRAM, at+p.DRAMLatency)
		}
	}
	if resident, _ := m.allocateL2(number, weight, at); resident {
		e.fill(missing, filled)
	}
	return max(arrives, filled)
}

// write stores sectors in L2 without fetching, and returns when that is acknowledged.
func (m *System) write(r *request, number uint32, sectors uint8) int64 {
	at := m.link(r, sectorCount(sectors), 0)
	count := m.sharersOf(r, number).count
	resident, at := m.allocateL2(number, m.weight(count), at)
	if resident {
		m.l2.entries[number] |= entry(sectors)
	}
	return m.soil(number, sectors, at, count) + m.params.L2Latency
}

// soil marks sectors dirty, and returns when DRAM's queue has taken any write that this causes.
func (m *System) soil(number uint32, sectors uint8, at, sharers int64) int64 {
	e := &m.l2.entries[number]
	fresh := sectors &^ e.dirty()
	if *e&present != 0 {
		*e |= entry(sectors) << dirtyShift
		if fresh == 0 || !m.params.EagerWriteBack {
			return at
		}
	}
	return m.writeDRAM(at, number, sectorCount(fresh), sharers)
}

func (m *System) weight(sharers int64) int64 {
	weight := int64(m.stage.ActiveSMs) * weightUnit
	if sharers > 1 {
		weight /= sharers
	}
	return weight
}

func (m *System) enterNear(number uint32, weight int64) {
	if m.params.L2FarLatency > 0 {
		m.nearSince[number] = m.near
		m.near += weight
	}
}

// allocateL2 makes the line resident if L2 can hold it at all. It also returns
// when DRAM's queue has taken the dirty lines that had to go.
func (m *System) allocateL2(number uint32, weight, at int64) (bool, int64) {
	e := &m.l2.entries[number]
	if *e&present != 0 {
		*e |= used
		return true, at
	}
	if weight > m.l2.capacity {
		return false, at
	}
	for m.l2.held+weight > m.l2.capacity {
		victim := m.l2.popVictim()
		at = m.clean(victim, at)
		m.l2.entries[victim.line] = 0
	}
	if m.early.share > 0 {
		at = m.cleanNext(at)
	}
	m.l2.push(resident{number, uint32(weight)})
	*e = present
	m.enterNear(number, weight)
	return true, at
}

// clean writes a resident line back if that is still to do, and returns when DRAM's queue has taken it.
func (m *System) clean(r resident, at int64) int64 {
	e := &m.l2.entries[r.line]
	if e.dirty() != 0 && !m.params.EagerWriteBack {
		at = m.writeDRAM(at, r.line, sectorCount(e.dirty()), max(m.weight(1)/int64(r.weight), 1))
	}
	*e &^= dirtyFlags
	return at
}

// FillsWithin reports whether L2 would be full with n times what it holds.
func (m *System) FillsWithin(n int64) bool { return n*m.l2.held >= m.l2.capacity }

// earlyCleaning is the state of WriteBackEarly. Shares are in ticks of a whole.
type earlyCleaning struct {
	share, credit int64
	next          uint // in L2's ring
}

// WriteBackEarly has each new line of this stage cause the write-back that it
// would if L2 were full, for the share of a footprint of so many lines that L2
// cannot hold. It lets a short sample of a launch see the launch's write-backs.
func (m *System) WriteBackEarly(footprint int64) {
	if excess := footprint - m.params.L2Lines; excess > 0 && !m.params.EagerWriteBack {
		m.early = earlyCleaning{share: excess * TicksPerCycle / footprint, next: m.l2.head}
	}
}

func (m *System) cleanNext(at int64) int64 {
	e := &m.early
	if e.credit += e.share; e.credit < TicksPerCycle {
		return at
	}
	e.credit -= TicksPerCycle
	if e.next++; e.next <= m.l2.head || e.next > m.l2.tail {
		return at // eviction has caught up
	}
	return m.clean(m.l2.ring[(e.next-1)&uint(len(m.l2.ring)-1)], at)
}
