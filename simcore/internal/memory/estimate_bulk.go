package memory

import (
	"math"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// Only the last line of a bulk copy matters to the warps that wait for it. So an estimate
// takes a burst of lines as one request, with the latency of the slowest.

// estimateBulk is [L1.Bulk] for reads above an estimate.
func (m *L1) estimateBulk(below *Estimate, class trace.Class, lines []uint32, now int64) (done, sent int64) {
	sectors := sectorsOf(lines)
	arrives, latency := below.readBurst(lines, sectors, now)
	if class == trace.BulkPrefetch {
		return 0, 0
	}
	m.Counters[L2Sectors] += sectors
	crossed := m.usePort(sectors, now)
	return max(arrives, crossed+latency), m.portFree >> tickBits
}

// readBurst is read for lines that have so many sectors in all.
func (m *Estimate) readBurst(lines []uint32, sectors, sent int64) (arrives, latency int64) {
	p, inst := &m.params, m.ops[m.above.Serving.Op].Inst
	var passed int64
	if len(m.data.slices) == 1 {
		passed = m.data.pass(0, sectors, m.data.readTicks, sent)
	} else {
		for _, word := range lines {
			passed = max(passed, m.pass(trace.Line(word).Number(), sectorCount(trace.Line(word).Sectors()), m.data.readTicks, sent))
		}
	}
	m.bursts++
	chosen := trace.Line(lines[scatter(m.bursts, uint32(len(lines)))]).Number()
	fromDRAM := m.fetchShare(lines, m.forecast.oddsAnywhere(inst).fetches, sectors, sent)

	// The draw is as in fetch.
	switch odds, draw := m.forecast.oddsOf(inst, chosen), float64(uint32(sent/p.DRAMLatency)*goldenRatio)/(1<<32); {
	case draw < odds.waits:
		return max(fromDRAM, passed+p.DRAMLatency, sent+m.longestWait(len(lines))+p.DRAMLatency), p.DRAMLatency
	case draw < odds.waits+odds.far:
		return passed + p.L2FarLatency, p.L2FarLatency
	default:
		return passed + p.L2Latency, p.L2Latency
	}
}

// fetchShare has DRAM read a share of a burst's sectors, in whole lines, and returns when they arrive.
// The share is that of the whole chip, since all SMs wait in the same queues.
func (m *Estimate) fetchShare(lines []uint32, share float64, sectors, sent int64) (arrives int64) {
	const line = trace.SectorsPerLine << tickBits
	m.unread += int64(float64(sectors<<tickBits) * share)
	for i := 0; m.unread >= line; i, m.unread = i+1, m.unread-line {
		arrives = max(arrives, m.dram.read(m.standIn(trace.Line(lines[i%len(lines)]).Number()), line, sent))
	}
	if !m.params.EagerWriteBack {
		for _, word := range lines {
			m.writeBack(trace.Line(word).Number(), trace.Line(word).Sectors(), sent)
		}
	}
	return arrives
}

// longestWait draws the longest time that any of so many lines waits behind those of other SMs.
// In an M/D/1 queue at a load r, the chance to wait for more than t services is close to r^(1+1.8t).
func (m *Estimate) longestWait(lines int) int64 {
	const (
		steps    = 1 << 16
		mostLoad = 0.8 // as in waitForOthers
		decay    = 1.8
	)
	load, chance := min(m.load, mostLoad), float64(1+scatter(^m.bursts, steps))/steps/float64(lines)
	if chance >= load || m.dram.slack == 0 {
		return 0
	}
	p := &m.params
	service := float64(trace.SectorsPerLine*p.ReadTicks) * float64(p.DRAMChannels*p.ChannelQueues) / TicksPerCycle
	wait := int64(service * (roughLog2(chance)/roughLog2(load) - 1) / decay)
	if p.ChannelQueues > 1 { // a line that would wait longer takes another queue
		wait = min(wait, p.DRAMLatency+int64(service))
	}
	return wait
}

// roughLog2 is linear between powers of two. Unlike math.Log2, it gives the same bits on every machine.
func roughLog2(x float64) float64 {
	fraction, exponent := math.Frexp(x)
	return float64(exponent-2) + float64(2*fraction)
}
