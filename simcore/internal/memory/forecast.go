package memory

import (
	"math/bits"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// Forecast says what becomes of the requests that SMs send to L2 during a launch.
//
// It plays the whole chip's accesses to a sample of the lines, one in each aligned
// region of 2^shift, through an L2 that is smaller by the same factor and has no limit
// on bandwidth. That L2 keeps its contents from launch to launch. What happens to a
// sampled line stands for its region.
//
// Only an SM's first request for a line in a while counts. Its further ones surely hit
// in L2, and an [Estimate] tells them apart in the same way. Every read of the copy engine counts.
// Outcomes are kept by instruction, since one load may always find its data where another never does.
type Forecast struct {
	l2          L2
	shift       uint
	sms         uint32
	recentLines int // of one SM
	// These hold the sampled lines of all SMs' L1s, and those that each has asked for lately.
	l1, recent cache

	fills   map[uint32]fill // by sampled line
	bySite  map[site]outcomes
	byInst  map[uint32]outcomes
	byBlock map[int]outcomes
	whole   outcomes
	// ownWaits is how many times as often as the chip's the timed SM's requests wait for DRAM.
	ownWaits float64
}

// site is an instruction's use of a region.
type site struct {
	inst, region uint32
}

// outcomes sums up some first requests.
type outcomes struct {
	reads, far, waits float64 // requests; one that waits for a part of DRAM's latency counts in part
	leads             float64 // requests that fetch
	asked, fetched    float64 // sectors
	stored, written   float64 // sectors: new in L2, and written back
	writes            float64 // requests that wrote them back
}

// fill is the latest fetch of a sampled line in the current launch.
type fill struct {
	arrives int64
	sectors uint8
	// The block that fetched it, how long that had run, and the share of its requests that had waited for DRAM.
	block int
	age   int64
	waits float64
}

// odds are those of one first request.
type odds struct {
	// The chances that it fetches, that it fetches or waits for another's fetch, and that it hits in the far half.
	leads, waits, far float64
	fetches           float64 // sectors read from DRAM for each that is asked for
}

// recency is how the caches of recent lines are organised.
var recency = Associativity{Ways: 16, Replacement: "second_chance"}

// InSample reports whether a line is the one of its region of 2^shift that is
// sampled. The sample of a larger shift is a part of that of a smaller one.
func InSample(line uint32, shift uint) bool {
	// After the reversal, each bit of the product depends on one bit of the line and,
	// erratically, on all higher ones.
	return uint64((bits.Reverse32(line)+goldenRatio)*goldenRatio)>>(32-shift) == 0
}

// Reset empties the forecast's L2. With copies above 1, that is the part of one of
// so many SMs with data of their own.
func (f *Forecast) Reset(p *Params, copies int, shift uint) {
	const roomy = 1 << 16
	unlimited := *p
	unlimited.L2Ticks, unlimited.L2WriteTicks, unlimited.AtomicCycles = 0, 0, 0
	unlimited.ReadTicks, unlimited.TurnWriteTicks, unlimited.RowCycles = 0, 0, 0
	unlimited.L2Slices, unlimited.DRAMChannels, unlimited.ChannelQueues, unlimited.DRAMQueue = 1, 1, 1, roomy
	if p.L2Lines >= copies {
		unlimited.L2Lines = part(p.L2Lines/copies, 1<<shift)
	}
	f.l2.Reset(&unlimited, 1)
	f.shift = shift
}

// CopyIn is [L2.CopyIn] for the sample.
func (f *Forecast) CopyIn(ranges []trace.LineRange) {
	sampled := make([]trace.LineRange, len(ranges))
	for i, r := range ranges {
		sampled[i] = trace.LineRange{First: r.First >> f.shift, End: (r.End + 1<<f.shift - 1) >> f.shift}
	}
	f.l2.CopyIn(sampled)
}

// Begin starts a launch on so many SMs, whose L1s hold so many lines.
func (f *Forecast) Begin(sms, l1Lines int) {
	const most = 4096 // a short run of one SM must be able to fill it
	f.sms, f.whole, f.ownWaits = uint32(sms), outcomes{}, 1
	f.recentLines = max(min(f.l2.params.L2Lines<<f.shift/sms/4, most), 1)
	f.recent.reset(part(f.recentLines*sms, 1<<f.shift), recency)
	f.l1.reset(l1Lines*sms>>f.shift, recency)
	f.fills, f.bySite, f.byInst, f.byBlock = map[uint32]fill{}, map[site]outcomes{}, map[uint32]outcomes{}, map[int]outcomes{}
}

// Access is a block's access to a sampled line.
type Access struct {
	Inst      uint32
	Route     Route
	Line      trace.Line
	SM, Block int
	At, Age   int64 // its cycle, and how long the block has run by then
}

// Add plays an access. Accesses must come in the order of their cycles.
func (f *Forecast) Add(a *Access) {
	line, sectors, before := a.Line.Number()>>f.shift, a.Line.Sectors(), f.l2.Counters[DRAMWrites]
	if a.Route == BulkRead {
		f.addRead(line, sectors, a)
	} else {
		f.addThroughL1(line, sectors, a)
	}
	if written := f.l2.Counters[DRAMWrites] - before; written > 0 {
		f.whole.written += float64(written >> tickBits)
		f.whole.writes++
	}
}

// addThroughL1 plays an access that L1, or the SM's own earlier requests, may spare L2.
func (f *Forecast) addThroughL1(line uint32, sectors uint8, a *Access) {
	own := line*f.sms + uint32(a.SM)
	if f.l1.ways > 0 && a.Route != LoadPastL1 && a.Route != Atomic && (a.Route != Store || f.l2.params.L1CachesGlobal) {
		e := f.l1.use(own)
		if a.Route != Store {
			sectors &^= e.sectors()
		}
		e.state |= state(sectors)
	}
	if sectors == 0 || a.Route == LoadConstant && f.l2.params.PerfectConstants {
		return
	}
	e := f.recent.use(own)
	if missing := sectors &^ e.sectors(); missing != 0 && a.Route != Store {
		e.state |= state(f.l2.params.widen(missing))
		f.addRead(line, missing, a)
	}
	if fresh := sectors &^ e.dirty(); fresh != 0 && (a.Route == Store || a.Route == Atomic) {
		e.state |= state(fresh) | state(fresh)<<dirtyShift
		f.l2.write(line, fresh, a.At)
		f.whole.stored += float64(sectorCount(fresh))
	}
}

// addRead plays a first request.
func (f *Forecast) addRead(line uint32, sectors uint8, a *Access) {
	p, before := &f.l2.params, f.l2.Counters[DRAMReads]
	arrives, latency := f.l2.read(line, sectors, a.At)
	one := outcomes{reads: 1, asked: float64(sectorCount(sectors)), fetched: float64((f.l2.Counters[DRAMReads] - before) >> tickBits)}
	latest, block := f.fills[line], f.byBlock[a.Block]
	switch wait := f.waitFor(&latest, a); {
	case wait > 0 && sectors&^latest.sectors == 0:
		one.waits, one.fetched = wait, 0
	case one.fetched > 0:
		one.leads, one.waits = 1, 1
		f.fills[line] = fill{a.At + p.DRAMLatency, latest.sectors | p.widen(sectors), a.Block, a.Age, (block.waits + 1) / (block.reads + 1)}
	case latency != p.L2Latency:
		one.far = 1
	case p.L2FarLatency > p.L2Latency && latest.sectors == 0: // the line may be on its way from the far half
		one.far = min(float64(arrives-a.At-p.L2Latency)/float64(p.L2FarLatency-p.L2Latency), 1)
	}
	here := site{a.Inst, line}
	f.bySite[here], f.byInst[a.Inst] = f.bySite[here].plus(&one), f.byInst[a.Inst].plus(&one)
	f.byBlock[a.Block], f.whole = block.plus(&one), f.whole.plus(&one)
}

// waitFor returns the part of DRAM's extra latency that an access waits for an earlier fill.
//
// The cycles of accesses take all blocks to run at one pace. But blocks that read the same
// data in the same order form a convoy: one that hits in L2 runs faster than the one
// that fetches, until it has caught up and waits for the same fills. So such a block
// is taken to have gained all the time that the fetcher has lost to DRAM, at a pace
// halfway between those of always hitting and always missing.
func (f *Forecast) waitFor(latest *fill, a *Access) float64 {
	const sameAgeWithin = 8 // an eighth
	p := &f.l2.params
	if latest.sectors == 0 {
		return 0
	}
	early, extra := float64(latest.arrives-a.At-p.L2Latency), float64(max(p.DRAMLatency-p.L2Latency, 1))
	if latest.block != a.Block && max(a.Age-latest.age, latest.age-a.Age) <= a.Age/sameAgeWithin {
		early += float64(float64(a.Age) * latest.waits * extra / float64(p.L2Latency+p.DRAMLatency) * 2)
	}
	return min(early/extra, 1)
}

func (o outcomes) plus(read *outcomes) outcomes {
	o.reads, o.far, o.waits = o.reads+read.reads, o.far+read.far, o.waits+read.waits
	o.leads, o.asked, o.fetched = o.leads+read.leads, o.asked+read.asked, o.fetched+read.fetched
	return o
}

// Waits returns how many times as often as the chip's the requests of some blocks
// wait for DRAM, or 1 if too few were sampled to tell.
func (f *Forecast) Waits(blocks []int) float64 {
	const fewest = 32
	var sum outcomes
	for _, block := range blocks {
		o := f.byBlock[block]
		sum = sum.plus(&o)
	}
	if sum.reads < fewest || f.whole.waits < fewest {
		return 1
	}
	return sum.waits / sum.reads / (f.whole.waits / f.whole.reads)
}

// SetOwnWaits gives the [Forecast.Waits] of the SM that is timed. Its requests keep their
// own latencies, but load DRAM as those of the average SM do, for which they stand.
func (f *Forecast) SetOwnWaits(ratio float64) { f.ownWaits = max(ratio, 0.5) }

// oddsOf returns an instruction's odds in a line's region, or else anywhere, or else those of the whole launch.
func (f *Forecast) oddsOf(inst, line uint32) odds {
	if o, sampled := f.bySite[site{inst, line >> f.shift}]; sampled {
		here := o.odds()
		here.fetches /= f.ownWaits
		return here
	}
	return f.oddsAnywhere(inst)
}

func (f *Forecast) oddsAnywhere(inst uint32) odds {
	if o, sampled := f.byInst[inst]; sampled {
		return o.odds()
	}
	return f.whole.odds()
}

func (o *outcomes) odds() odds {
	if o.reads == 0 {
		return odds{leads: 1, waits: 1, fetches: 1}
	}
	return odds{leads: o.leads / o.reads, waits: o.waits / o.reads, far: o.far / o.reads, fetches: o.fetched / o.asked}
}

// writeBacks returns the sectors written back for each that is new to an SM: each
// that it stores if write-backs are eager, and otherwise each that it reads too,
// since any new line may evict a dirty one.
func (f *Forecast) writeBacks() float64 {
	causes := f.whole.stored
	if !f.l2.params.EagerWriteBack {
		causes += f.whole.asked
	}
	if causes == 0 {
		return 0
	}
	return f.whole.written / causes
}
