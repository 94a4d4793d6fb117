package memory

import "github.com/smfarm/smfarm/simcore/internal/trace"

// MaxChannels is the most DRAM channels.
const MaxChannels = 64

// banks is the number of rows that are open at once, as in an HBM channel.
const banks = 16

// dram is this SM's share of the chip's DRAM: a queue of limited size in front
// of channels that each have an equal part of the bandwidth. The controller is
// taken to reorder well, so a change of row delays its own requests and no others.
type dram struct {
	queue    window
	channels [MaxChannels]channel
	banks    [banks]bank
}

type channel struct {
	free    int64 // ticks
	reading bool
}

type bank struct {
	page   uint32 // of its open row, counted from 1
	opened int64
}

// scatter mixes an address. That stands for the other SMs' traffic too, which
// arrives at random.
func scatter(address uint32) uint32 {
	h := address * 0x9e3779b1
	return (h ^ h>>15) * 0x85ebca6b
}

// open returns when the line's row is open. A row is 2 KiB: every other 256
// bytes of a page, whose two rows lie in different banks.
func (m *System) open(at int64, number uint32) int64 {
	p := &m.params
	if p.RowCycles == 0 {
		return at
	}
	page := number/trace.PageLines + 1
	b := &m.dram.banks[(scatter(page)>>29<<1|number>>1&1)%banks]
	if page != b.page {
		b.page, b.opened = page, max(at+p.RowCycles, b.opened+p.RowInterval)
	}
	return b.opened
}

// transfer moves sectors of a line, each of which holds the chip's bus for the
// given ticks, and returns the cycle at which the last one starts.
func (m *System) transfer(c *channel, at int64, number uint32, sectors, ticks, sharers int64) int64 {
	each := ticks * int64(m.stage.ActiveSMs)
	if sharers > 1 {
		each /= sharers
	}
	start := max(c.free, at<<tickBits)
	c.free = start + sectors*each*int64(m.params.DRAMChannels)
	m.Counters[DRAMTicks] += sectors * each
	return max((start+(sectors-1)*each)>>tickBits, m.open(at, number))
}

func (m *System) channelOf(number uint32) *channel {
	return &m.dram.channels[uint64(scatter(number))*uint64(m.params.DRAMChannels)>>32%MaxChannels]
}

// readDRAM returns when the sectors reach the SM. Each is a request of its own.
func (m *System) readDRAM(at int64, number uint32, sectors, sharers int64) int64 {
	p, c := &m.params, m.channelOf(number)
	requests, charged := sectors, sectors<<tickBits
	if sharers > 1 {
		requests, charged = (sectors+sharers-1)/sharers, charged/sharers
	}
	at = max(at, m.dram.queue.room(int(requests)))
	arrives := m.transfer(c, at, number, sectors, p.ReadTicks, sharers) + p.DRAMLatency
	c.reading = true
	m.Counters[DRAMReads] += charged
	m.dram.queue.take(int(requests), arrives-p.L2Latency)
	return arrives
}

// writeDRAM returns when the queue has taken the write, which is one request.
func (m *System) writeDRAM(at int64, number uint32, sectors, sharers int64) int64 {
	p, c := &m.params, m.channelOf(number)
	ticks := p.ReadTicks
	if c.reading {
		ticks = p.TurnWriteTicks
	}
	at = max(at, m.dram.queue.room(1))
	last := m.transfer(c, at, number, sectors, ticks, sharers)
	c.reading = false
	m.Counters[DRAMWrites] += sectors << tickBits / sharers
	m.dram.queue.take(1, last+p.DRAMLatency-p.L2Latency)
	return at
}
