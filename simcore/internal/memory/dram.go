package memory

import "github.com/smfarm/smfarm/simcore/internal/trace"

// rowBanks is the number of rows that a channel has open at once, as in HBM.
const rowBanks = 16

// dram is a queue of limited size in front of channels, over which addresses are
// interleaved every 256 bytes. A channel has queues of its own, which divide its
// bandwidth and get its lines in a shuffled order. The controller is taken to reorder
// well, so a change of row delays its own requests and no others.
type dram struct {
	params         *Params
	counters       *Counters
	inFlight       window
	channels       places
	queuesEach     places // of a channel
	banks          uint32 // of a channel
	queues         []dramQueue
	rows           []openRow
	readTicks      int64 // a sector's time in a queue
	turnWriteTicks int64
	burstTicks     int64 // between the sectors of a line, which leave at the speed of the channel
	// slack is how many ticks before its arrival a request can be served. It lets one
	// SM that stands for many borrow, in a burst, what it left unused just before.
	slack int64
}

type dramQueue struct {
	server
	reading bool
}

type openRow struct {
	page   uint32 // counted from 1
	opened int64
}

// reset makes the DRAM 1/share of the chip's. That has fewer queues rather than
// slower ones where it can, so that requests wait as long at the same load.
func (d *dram) reset(p *Params, share int, counters *Counters) {
	channels := part(p.DRAMChannels, share)
	d.params, d.counters, d.channels, d.slack = p, counters, placesOf(channels), 0
	d.queuesEach = placesOf(part(p.DRAMChannels*p.ChannelQueues, share*channels))
	d.banks = 2 * uint32(part(p.DRAMChannels*rowBanks/2, share*channels))
	d.queues = zeroed(d.queues, channels*int(d.queuesEach.n))
	if p.RowCycles > 0 {
		d.rows = zeroed(d.rows, channels*int(d.banks))
	}
	d.inFlight.reset(max(p.DRAMQueue/share, trace.SectorsPerLine))
	d.burstTicks = p.ReadTicks * int64(p.DRAMChannels)
	d.setShare(float64(share))
}

func (d *dram) setShare(share float64) {
	slower := share * float64(len(d.queues))
	d.readTicks, d.turnWriteTicks = int64(float64(d.params.ReadTicks)*slower), int64(float64(d.params.TurnWriteTicks)*slower)
}

// idle returns the cycle by which DRAM has done all that it was given.
func (d *dram) idle() int64 {
	var ticks int64
	for i := range d.queues {
		ticks = max(ticks, d.queues[i].free)
	}
	return (ticks + TicksPerCycle - 1) >> tickBits
}

// read returns when a line's sectors reach the SM. Each is a request of its own.
// The amount is in ticks of a sector.
func (d *dram) read(line uint32, amount, at int64) int64 {
	requests := int((amount + TicksPerCycle - 1) >> tickBits)
	at = max(at, d.inFlight.room(requests))
	arrives := d.transfer(line, amount, at, true) + d.params.DRAMLatency
	d.counters[DRAMReads] += amount
	d.inFlight.take(requests, arrives-d.params.L2Latency)
	return arrives
}

// write returns when DRAM has taken a write, which is one request.
func (d *dram) write(line uint32, amount, at int64) int64 {
	at = max(at, d.inFlight.room(1))
	last := d.transfer(line, amount, at, false)
	d.counters[DRAMWrites] += amount
	d.inFlight.take(1, last+d.params.DRAMLatency-d.params.L2Latency)
	return at
}

// transfer reserves the line's queue, and returns the cycle at which its last sector starts.
func (d *dram) transfer(line uint32, amount, at int64, reading bool) int64 {
	channel, run := d.channels.interleave(line / 2)
	q := d.queueOf(channel, 2*run+line%2, at)
	ticks, whole := d.readTicks, d.params.ReadTicks
	if q.reading && !reading {
		ticks, whole = d.turnWriteTicks, d.params.TurnWriteTicks
	}
	q.reading = reading
	d.counters[DRAMTicks] += timeFor(amount, whole)
	start := q.reserve(at<<tickBits-d.slack, timeFor(amount, ticks))
	last := (start + max(amount>>tickBits-1, 0)*d.burstTicks) >> tickBits
	return max(last, d.open(channel, run, at))
}

// queueOf returns the queue of a channel's nth line. A channel does not leave its bandwidth
// unused while requests pile up, so a line that would wait long has a second choice.
func (d *dram) queueOf(channel, n uint32, at int64) *dramQueue {
	if d.queuesEach.n == 1 {
		return &d.queues[channel]
	}
	first := channel * d.queuesEach.n
	_, queue := d.queuesEach.divide(shuffle(n))
	q := &d.queues[first+queue]
	if q.free > (at+d.params.DRAMLatency)<<tickBits {
		if other := &d.queues[first+scatter(n, d.queuesEach.n)]; other.free < q.free {
			return other
		}
	}
	return q
}

// timeFor returns the time of an amount, given that of a sector.
func timeFor(amount, sectorTicks int64) int64 {
	if amount%TicksPerCycle == 0 { // only an estimate has fractions of a sector
		return amount >> tickBits * sectorTicks
	}
	return int64(float64(amount) * float64(sectorTicks) / TicksPerCycle)
}

// open returns when a row is open. A row is 2 KiB: every other 256 bytes of a
// 4 KiB page of the channel, whose two rows lie in different banks.
func (d *dram) open(channel, run uint32, at int64) int64 {
	p := d.params
	if p.RowCycles == 0 {
		return at
	}
	page := run/(trace.PageLines/2) + 1
	row := &d.rows[channel*d.banks+2*scatter(page, d.banks/2)+run%2]
	if page != row.page {
		row.page, row.opened = page, max(at+p.RowCycles, row.opened+p.RowInterval)
	}
	return max(row.opened, at)
}
