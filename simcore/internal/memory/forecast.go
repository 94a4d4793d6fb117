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
// Only an SM's first request for a line in a while counts. Its further ones are served
// by L1, or surely hit in L2, and an [Estimate] tells them apart in the same way.
type Forecast struct {
	l2          L2
	shift       uint
	began       int64 // the current launch
	sms         uint32
	recentLines int   // of one SM
	recent      cache // those of all SMs, in the sample
	regions     map[uint32]outcomes
	whole       outcomes
}

// outcomes sums up some first requests.
type outcomes struct {
	reads, far, waits float64 // requests; one that waits for a part of DRAM's latency counts in part
	asked, fetched    float64 // sectors
	stored, written   float64 // sectors: new in L2, and written back
	writes            float64 // requests that wrote them back
}

// odds are those of one first request.
type odds struct {
	waits, far float64 // chances
	fetches    float64 // sectors read from DRAM for each that is asked for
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
	unlimited.L2Ticks, unlimited.ReadTicks, unlimited.TurnWriteTicks, unlimited.RowCycles, unlimited.AtomicCycles = 0, 0, 0, 0, 0
	unlimited.L2Slices, unlimited.DRAMChannels, unlimited.ChannelQueues, unlimited.DRAMQueue = 1, 1, 1, roomy
	if p.L2Lines >= copies {
		unlimited.L2Lines = part(p.L2Lines/copies, 1<<shift)
	}
	f.l2.Reset(&unlimited, 1)
	f.shift = shift
	if f.regions == nil {
		f.regions = map[uint32]outcomes{}
	}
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
func (f *Forecast) Begin(now int64, sms, l1Lines int) {
	const most = 4096 // a short run of one SM must be able to fill it
	f.began, f.sms, f.whole = now, uint32(sms), outcomes{}
	f.recentLines = min(f.l2.params.L2Lines<<f.shift/sms, most)
	if f.l2.params.L1CachesGlobal {
		f.recentLines = max(f.recentLines, l1Lines)
	}
	f.recentLines = max(f.recentLines, 1)
	f.recent.reset(part(f.recentLines*sms, 1<<f.shift), recency)
	clear(f.regions)
}

// Add plays an SM's access to a sampled line. Accesses must come in the order of their cycles.
//
// Blocks that read the same data form a convoy: one that hits in L2 runs faster than
// the one that fetches, until it has caught up and waits for the same fills. Gain is
// how many cycles the block would have caught up by now.
func (f *Forecast) Add(class trace.Class, word trace.Line, sm int, at, gain int64) {
	line, before := word.Number()>>f.shift, f.l2.Counters[DRAMWrites]
	e := f.recent.use(line*f.sms + uint32(sm))
	if missing := word.Sectors() &^ e.sectors(); missing != 0 && class != trace.Store {
		e.state |= state(f.l2.params.widen(missing))
		f.addRead(line, missing, at, gain)
	}
	if fresh := word.Sectors() &^ e.dirty(); fresh != 0 && (class == trace.Store || class == trace.Atomic) {
		e.state |= state(fresh) | state(fresh)<<dirtyShift
		f.l2.write(line, fresh, at)
		f.whole.stored += float64(sectorCount(fresh))
	}
	if written := f.l2.Counters[DRAMWrites] - before; written > 0 {
		f.whole.written += float64(written >> tickBits)
		f.whole.writes++
	}
}

func (f *Forecast) addRead(line uint32, sectors uint8, at, gain int64) {
	p, before := &f.l2.params, f.l2.Counters[DRAMReads]
	var filled int64
	if e := f.l2.tags.find(line); e != nil {
		filled = e.ready()
	}
	_, latency := f.l2.read(line, sectors, at)
	one := outcomes{reads: 1, asked: float64(sectorCount(sectors)), fetched: float64((f.l2.Counters[DRAMReads] - before) >> tickBits)}
	switch {
	case one.fetched > 0:
		one.waits = 1
	case filled > f.began && filled > at-gain+latency:
		one.waits = min(float64(filled-(at-gain)-p.L2Latency)/float64(max(p.DRAMLatency-p.L2Latency, 1)), 1)
	case latency != p.L2Latency:
		one.far = 1
	}
	region := f.regions[line]
	region.add(&one)
	f.regions[line] = region
	f.whole.add(&one)
}

func (o *outcomes) add(other *outcomes) {
	o.reads, o.far, o.waits = o.reads+other.reads, o.far+other.far, o.waits+other.waits
	o.asked, o.fetched = o.asked+other.asked, o.fetched+other.fetched
}

// oddsAt returns the odds of the line's region, or else those of the whole launch.
func (f *Forecast) oddsAt(line uint32) odds {
	o, sampled := f.regions[line>>f.shift]
	if !sampled {
		o = f.whole
	}
	if o.reads == 0 {
		return odds{waits: 1, fetches: 1}
	}
	return odds{waits: o.waits / o.reads, far: o.far / o.reads, fetches: o.fetched / o.asked}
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
