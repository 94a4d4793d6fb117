package memsys

import "cmp"

// dram is this SM's share of the chip's DRAM: a queue of limited size in front
// of banks that each have an equal part of the bandwidth.
type dram struct {
	queue window
	banks [MaxBanks]bank
}

type bank struct {
	free    int64 // ticks
	reading bool
}

func (m *System) bankOf(number uint32) *bank {
	// The mixing stands for the other SMs' traffic too, which arrives at random.
	h := number * 0x9e3779b1
	h = (h ^ h>>15) * 0x85ebca6b
	return &m.dram.banks[uint64(h)*uint64(m.params.DRAMBanks)>>32%MaxBanks]
}

// transfer holds a bank for sectors of the given cost each, and returns the cycle
// at which the last one starts and the amount charged to this SM.
func (m *System) transfer(b *bank, at, sectors, chipTicks, sharers int64) (last, charged int64) {
	each, charged := chipTicks*int64(m.stage.ActiveSMs), sectors<<tickBits
	if sharers > 1 {
		each, charged = each/sharers, charged/sharers
	}
	start := max(b.free, at<<tickBits)
	b.free = start + sectors*each*int64(m.params.DRAMBanks)
	m.Counters[DRAMTicks] += sectors * each
	return (start + (sectors-1)*each) >> tickBits, charged
}

// readDRAM returns when the sectors reach the SM. Each is a request of its own.
func (m *System) readDRAM(at int64, number uint32, sectors, sharers int64) int64 {
	p, b := &m.params, m.bankOf(number)
	entries := int((sectors + sharers - 1) / sharers)
	at = max(at, m.dram.queue.room(entries))
	last, charged := m.transfer(b, at, sectors, p.ReadTicks, sharers)
	b.reading = true
	m.Counters[DRAMReads] += charged
	m.dram.queue.take(entries, last+p.DRAMLatency-p.L2Latency)
	return last + p.DRAMLatency
}

// writeDRAM returns when the queue has taken the write, which is one request.
func (m *System) writeDRAM(at int64, number uint32, sectors, sharers int64) int64 {
	p, b := &m.params, m.bankOf(number)
	at = max(at, m.dram.queue.room(1))
	ticks := p.ReadTicks
	if b.reading {
		ticks = p.TurnWriteTicks
	}
	share := cmp.Or(m.stage.EarlyWriteBack, TicksPerCycle)
	ticks = ticks * share >> tickBits
	last, charged := m.transfer(b, at, sectors, ticks, sharers)
	b.reading = false
	m.Counters[DRAMWrites] += charged * share >> tickBits
	m.dram.queue.take(1, last+p.DRAMLatency-p.L2Latency)
	return at
}
