package memory

import "github.com/smfarm/smfarm/simcore/internal/trace"

// This file has what an SM's memory does for its asynchronous units. They share the banks and
// the port with loads and stores, but need no place in the load/store queue and no miss registers.

// UseBanks gives a unit so many passes through the banks, no earlier than now, and returns when they end.
func (m *L1) UseBanks(passes, now int64) (done int64) {
	if passes == 0 {
		return now
	}
	m.Counters[UnitPasses] += passes
	m.Counters[BankCycles] += passes * m.params.BankCycles
	m.banks.free = max(m.banks.free, now) + passes*m.params.BankCycles
	return m.banks.free
}

// Bulk has L2 serve some lines of a bulk copy of the given class, from cycle now. It returns when
// the last has arrived or is acknowledged, and when the port has sent them all.
func (m *L1) Bulk(class trace.Class, lines []uint32, now int64) (done, sent int64) {
	if estimate, ok := m.below.(*Estimate); ok && len(lines) > 0 && (class == trace.BulkLoad || class == trace.BulkPrefetch) {
		return m.estimateBulk(estimate, class, lines, now)
	}
	for _, word := range lines {
		line, sectors := trace.Line(word).Number(), trace.Line(word).Sectors()
		if class == trace.BulkPrefetch {
			m.below.read(line, sectors, now)
			continue
		}
		crossed := m.usePort(sectorCount(sectors), now)
		m.Counters[L2Sectors] += sectorCount(sectors)
		var arrives, latency int64
		switch class {
		case trace.BulkStore:
			arrives = m.below.write(line, sectors, crossed)
		case trace.BulkReduce:
			arrives, latency = m.below.atomic(line, sectors, crossed, 1)
		default:
			arrives, latency = m.below.read(line, sectors, now)
		}
		done, sent = max(done, arrives, crossed+latency), m.portFree>>tickBits
	}
	return done, sent
}

// Receive takes sectors that another SM's copy has read for this one too. They reach the
// port in cycle now. It returns when they have arrived, which is then unless the port is busy.
func (m *L1) Receive(sectors, now int64) (arrived int64) {
	arrived = max(now, m.portFree>>tickBits)
	m.usePort(sectors, now)
	return arrived
}

// usePort reserves the port for some sectors, and returns the cycle at which the last of them starts.
func (m *L1) usePort(sectors, now int64) int64 {
	ticks := m.params.PortTicks
	m.portFree = max(m.portFree, now<<tickBits) + sectors*ticks
	m.Counters[PortTicks] += sectors * ticks
	return (m.portFree - ticks) >> tickBits
}

// UseLink reserves the SM's link to the others of its cluster for some sectors, and returns when they have crossed it.
func (m *L1) UseLink(sectors, now int64) (crossed int64) {
	m.linkFree = max(m.linkFree, now<<tickBits) + sectors*m.params.LinkTicks
	m.Counters[LinkSectors] += sectors
	m.Counters[LinkTicks] += sectors * m.params.LinkTicks
	return m.linkFree >> tickBits
}

// remote serves an access to the shared memory of other SMs, and returns when it is done.
// The banks stall while more waits for the link than it moves in a round trip.
func (m *L1) remote(lines []uint32) (done int64) {
	crossed := m.UseLink(sectorsOf(lines), m.at)
	m.at = max(m.at, crossed-m.params.RemoteLatency)
	return crossed + m.params.RemoteLatency
}

func sectorsOf(lines []uint32) (sectors int64) {
	for _, word := range lines {
		sectors += sectorCount(trace.Line(word).Sectors())
	}
	return sectors
}
