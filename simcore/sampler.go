package simcore

import (
	"math"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

const (
	leastSampledWaves = 16    // shorter launches are simulated whole
	warmUpWaves       = 2     // the measurement starts at the last of these
	fillWaves         = 3     // an L2 that takes more to fill has its write-backs brought forward
	leastWaves        = 7     // before the rate counts as steady
	budget            = 0.085 // steady or not, at most this share of the blocks is simulated
	steadyWithin      = 0.01  // between the rates of the measurement's two halves
	unevenBeyond      = 0.05  // mean deviation of the blocks' work at which they count as uneven
)

// sampler cuts a long launch short. It notes when each wave of blocks retires,
// and once their rate is steady it has the work distributor skip whole waves, so
// that the start and the tail are both simulated. The skipped instructions are
// then charged at the measured rate.
type sampler struct {
	active    bool
	blocks    int
	footprint int64 // lines, of the chip
	leap      int   // from one block that runs to the next, modulo blocks

	work, admitted, retired int64 // instructions: all, of blocks started, and of blocks finished
	began, firstRetired     int64 // cycles
	inWave                  int
	sum                     wave
	waves                   []wave
	from, to                timing // the counters at both ends of the measurement
}

// wave is the sum over a wave's blocks of the cycle, and of the instructions
// finished, at each retirement. Sums hide where in a wave the blocks bunch up.
type wave struct {
	cycles, instructions float64
}

// begin starts to sample a launch if it is long enough.
func (s *sampler) begin(t *trace.Trace, l *trace.Launch, planned *launch, now int64) {
	p := &planned.timing
	if p.blocks < leastSampledWaves*p.resident {
		return
	}
	*s = sampler{active: true, began: now, blocks: p.blocks, leap: 1, waves: s.waves[:0], work: ownCounts(t, l, p).Instructions}
	s.footprint = int64(t.Lines) * int64(planned.copies)
	var deviation int64
	for i := range p.blocks {
		deviation += max(t.BlockCounts(l, i*p.step).Instructions-s.work/int64(p.blocks), 0)
	}
	// Even blocks run in order, which keeps their locality. Uneven ones are drawn
	// from all over the grid, by leaps of its golden section.
	if float64(2*deviation) > unevenBeyond*float64(s.work) {
		for s.leap = int(float64(p.blocks) / math.Phi); gcd(s.leap, p.blocks) != 1; {
			s.leap++
		}
	}
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// block returns which of the SM's blocks runs nth.
func (s *sampler) block(n int) int {
	if !s.active {
		return n
	}
	return n * s.leap % s.blocks
}

// rate returns the cycles an instruction took between two waves.
func (s *sampler) rate(first, last int) float64 {
	a, b := s.waves[first], s.waves[last]
	return (b.cycles - a.cycles) / max(b.instructions-a.instructions, 1)
}

func (s *sampler) steady() bool {
	first, last := warmUpWaves-1, len(s.waves)-1
	early, late := s.rate(first, (first+last)/2), s.rate((first+last)/2, last)
	return math.Abs(early-late) <= steadyWithin*late
}

// sampleRetirement notes that a block of the sampled launch retires in cycle now.
func (m *chip) sampleRetirement(p *progress, instructions, now int64) {
	s := &m.sampler
	if p.blocks < s.blocks {
		return // the rest is skipped already
	}
	if len(s.waves) == 0 {
		// Blocks that start together stay in step for many waves before they drift
		// apart. Spreading the second wave over half a block's life gets there at once.
		if s.inWave == 0 {
			s.firstRetired = now
		}
		spread := (s.firstRetired - s.began) / 2 * int64(s.inWave) / int64(p.resident)
		m.sm.HoldLauncher(s.firstRetired + spread)
	}
	s.retired += instructions
	s.sum.cycles += float64(now)
	s.sum.instructions += float64(s.retired)
	if s.inWave++; s.inWave < p.resident {
		return
	}
	s.waves, s.inWave, s.sum = append(s.waves, s.sum), 0, wave{}
	stop := p.next + (p.blocks-p.next)%p.resident // leaves the last wave as full as it would be
	switch n := len(s.waves); {
	case n == 1 && !m.mem.FillsWithin(fillWaves):
		m.mem.WriteBackEarly(s.footprint)
	case n == warmUpWaves:
		s.from = m.counters(now)
	case n >= leastWaves && (float64(stop+p.resident) > budget*float64(s.blocks) || s.steady()):
		s.to, p.blocks = m.counters(now), stop
	}
}

// skipped returns what the blocks that never ran would have added to the counters.
func (s *sampler) skipped(schedulers int) (extra timing) {
	cycles := float64(s.work-s.admitted) * s.rate(warmUpWaves-1, len(s.waves)-1)
	scale := cycles / float64(max(s.to.cycles-s.from.cycles, 1))
	extra.combine(&s.to, &s.from, func(to, from int64) int64 { return int64(float64(max(to-from, 0)) * scale) })
	// Rounding must not break the sums.
	extra.cycles = ceilDiv(extra.Stalls.Total(), int64(schedulers))
	extra.Stalls[StallIdle] += extra.cycles*int64(schedulers) - extra.Stalls.Total()
	extra.ResidentCycles = extra.WarpStalls.Total()
	return extra
}

// combine sets each counter to f of the same counter in a and in b.
func (t *timing) combine(a, b *timing, f func(a, b int64) int64) {
	each := func(into, a, b []int64) {
		for i := range into {
			into[i] = f(a[i], b[i])
		}
	}
	t.cycles, t.ResidentCycles = f(a.cycles, b.cycles), f(a.ResidentCycles, b.ResidentCycles)
	each(t.Stalls[:], a.Stalls[:], b.Stalls[:])
	each(t.WarpStalls[:], a.WarpStalls[:], b.WarpStalls[:])
	each(t.Busy[:], a.Busy[:], b.Busy[:])
	each(t.memory[:], a.memory[:], b.memory[:])
}
