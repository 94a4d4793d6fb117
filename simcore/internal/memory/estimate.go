package memory

import "github.com/smfarm/smfarm/simcore/internal/trace"

// Estimate stands for L2 and DRAM when only one SM of a chip is timed. It gives
// that SM a share of the bandwidth, and decides from a [Forecast] which of its
// requests find data that other SMs or earlier launches have left in L2.
type Estimate struct {
	Counters Counters
	params   Params
	forecast *Forecast
	above    *L1
	ops      []trace.Op
	lags     lags
	recent   cache // the lines that this SM has asked for lately, which are surely in L2
	data     sliceArray
	dram     dram
	// owed is the write-backs still to make, in ticks of a sector.
	owed                      int64
	load                      float64 // of DRAM, lately
	measuredAt, measuredTicks int64
	requests                  uint32 // to DRAM so far
	// Of bulk copies: the bursts so far, and what DRAM is still to read, in ticks of a sector.
	bursts uint32
	unread int64
}

// Begin starts a run of one SM among so many, below its L1.
func (m *Estimate) Begin(p *Params, f *Forecast, above *L1, ops []trace.Op, sms int) {
	m.above, m.ops = above, ops
	m.Counters, m.params, m.forecast, m.owed, m.requests = Counters{}, *p, f, 0, 0
	m.load, m.measuredAt, m.measuredTicks = 0, -1, 0
	m.bursts, m.unread = 0, 0
	m.lags.reset()
	m.recent.reset(f.recentLines, recency)
	m.data.reset(&m.params, sms)
	m.dram.reset(&m.params, sms, &m.Counters)
}

// SetShare says that the chip's traffic is now so many times this SM's. With slack,
// the SM can use bandwidth that it left unused in the last so many cycles, as it
// can when the other SMs' bursts do not coincide with its own.
func (m *Estimate) SetShare(share float64, slack, now int64) {
	m.measureLoad(share, now)
	m.data.setShare(&m.params, share)
	m.dram.setShare(share)
	m.data.slack, m.dram.slack = slack<<tickBits, slack<<tickBits
}

// measureLoad moves DRAM's load toward what it has been since the last call.
func (m *Estimate) measureLoad(share float64, now int64) {
	const latencies = 4 // over which it is averaged
	if cycles := float64(now - m.measuredAt); m.measuredAt >= 0 && cycles > 0 {
		busy := float64(m.Counters[DRAMTicks]-m.measuredTicks) * share / TicksPerCycle
		m.load += (busy - float64(m.load*cycles)) / (cycles + float64(latencies*m.params.DRAMLatency))
	}
	m.measuredAt, m.measuredTicks = now, m.Counters[DRAMTicks]
}

// waitForOthers returns how long a request waits behind those of other SMs. As far as
// slack frees the SM from waiting behind its own, it waits as in an M/D/1 queue at
// DRAM's load. Near saturation the limit on its bandwidth takes over.
func (m *Estimate) waitForOthers(line uint32, sent int64) int64 {
	const (
		steps      = 1 << 16
		mostLoad   = 0.8
		collisions = 0.7 // of shuffled lines, over those of random ones; an estimate
	)
	load, service := min(m.load, mostLoad), float64(trace.SectorsPerLine*m.params.ReadTicks)*float64(m.params.DRAMChannels*m.params.ChannelQueues)
	draw := float64(scatter(line+uint32(sent), steps)) / steps
	if draw >= load {
		return 0
	}
	return int64(collisions * min(service, float64(m.dram.slack)) / TicksPerCycle * draw / load / (1 - load))
}

// Idle returns the cycle by which DRAM has done all that it was given.
func (m *Estimate) Idle() int64 { return m.dram.idle() }

func (m *Estimate) read(line uint32, sectors uint8, sent int64) (arrives, latency int64) {
	return m.fetch(line, sectors, sent, m.pass(line, sectorCount(sectors), m.data.readTicks, sent))
}

func (m *Estimate) readCode(line uint32, sent int64) int64 {
	return m.pass(line, trace.SectorsPerLine, m.data.readTicks, sent) + m.params.L2Latency
}

func (m *Estimate) atomic(line uint32, sectors uint8, sent, turns int64) (arrives, latency int64) {
	each := m.params.AtomicCycles
	arrives, latency = m.fetch(line, sectors, sent, m.pass(line, sectorCount(sectors), m.data.readTicks, sent))
	lastTurn := m.data.holdLine(line, turns*each<<tickBits, sent) + (turns-1)*each
	m.store(line, sectors, sent)
	return max(arrives, lastTurn+latency), latency
}

func (m *Estimate) write(line uint32, sectors uint8, sent int64) int64 {
	n := sectorCount(sectors)
	passed := m.pass(line, n+m.params.WriteHeader, m.data.writeTicks, sent-m.params.portLead(n))
	return max(passed, m.store(line, sectors, sent)) + m.params.L2Latency
}

func (m *Estimate) pass(line uint32, sectors, ticks, at int64) int64 {
	slice, _ := m.data.places.interleave(line)
	return m.data.pass(slice, sectors, ticks, at)
}

// standIn returns the address under which a line goes to DRAM. The lines of one SM lie
// here and there, while those of the whole chip mostly spread evenly over the queues,
// as consecutive addresses do. Only a DRAM that times its rows needs the true ones.
func (m *Estimate) standIn(line uint32) uint32 {
	if m.params.RowCycles > 0 {
		return line
	}
	m.requests++
	return m.requests
}

// fetch times sectors that pass their slice in the given cycle.
func (m *Estimate) fetch(line uint32, sectors uint8, sent, passed int64) (arrives, latency int64) {
	p := &m.params
	e := m.recent.use(line)
	missing := sectors &^ e.sectors()
	if missing == 0 {
		return max(e.ready(), passed+p.L2Latency), p.L2Latency
	}
	odds := m.forecast.oddsOf(m.ops[m.above.Serving.Op].Inst, line)
	fetched := min(int64(float64(sectorCount(missing)<<tickBits)*odds.fetches), trace.SectorsPerLine<<tickBits)
	lag := m.lags.of(m.above.Serving, sent)
	spared := lag.spend(p.DRAMLatency - p.L2Latency) // a hit makes up lag too
	fromDRAM := max(m.dram.read(m.standIn(line), fetched, sent), sent+m.waitForOthers(line, sent)+p.DRAMLatency)

	// Requests that are sent together share a draw, since one block's data tends to
	// be all there or all missing. Successive draws cover the odds evenly.
	switch draw := float64(uint32(sent/p.DRAMLatency)*goldenRatio) / (1 << 32); {
	case draw < odds.leads:
		arrives, latency = max(fromDRAM, passed+p.DRAMLatency), p.DRAMLatency
	case draw < odds.waits:
		arrives, latency = max(fromDRAM, passed+p.DRAMLatency)-spared, p.DRAMLatency-spared
	case draw < odds.waits+odds.far:
		arrives, latency = passed+p.L2FarLatency, p.L2FarLatency
	default:
		arrives, latency = passed+p.L2Latency, p.L2Latency
	}
	lag.served = max(lag.served, arrives)
	e.fill(p.widen(missing), arrives)
	if !p.EagerWriteBack {
		m.writeBack(line, missing, sent)
	}
	return max(e.ready(), arrives), latency
}

// store returns when DRAM has taken the write-backs that the sectors stand for.
func (m *Estimate) store(line uint32, sectors uint8, at int64) int64 {
	e := m.recent.use(line)
	sectors &^= e.dirty()
	e.state |= state(sectors) | state(sectors)<<dirtyShift
	return m.writeBack(line, sectors, at)
}

// writeBack makes the write-backs that some new sectors cause on average, in
// requests of their own size.
func (m *Estimate) writeBack(line uint32, sectors uint8, at int64) int64 {
	size := sectorCount(sectors) << tickBits
	m.owed += int64(float64(size) * m.forecast.writeBacks())
	if m.forecast.whole.writes > 0 {
		size = int64(m.forecast.whole.written * TicksPerCycle / m.forecast.whole.writes)
	}
	for ; size > 0 && m.owed >= size; m.owed -= size {
		at = m.dram.write(m.standIn(line), size, at)
	}
	return at
}
