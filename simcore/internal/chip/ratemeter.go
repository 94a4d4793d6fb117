package chip

import "math"

// warmUpWaves is the waves of a head that pass before its rate is measured.
const warmUpWaves = 2

// rateMeter measures the cycles that an SM takes for each unit of its blocks' steady
// cost, from the end of the warm-up to the head's last wave. It compares sums over
// whole waves, which hide where in a wave the blocks bunch up.
type rateMeter struct {
	resident     int
	byCost       bool // a wave is an equal part of the sample's cost, and not of its blocks
	retired      int
	cost         float64 // of those
	firstRetired int64
	first, last  wave
}

// wave is a stretch of a head's sample, in blocks or in cost.
type wave struct {
	start, end float64
	// cycles and cost are sums over its blocks of the cycle, and of the cost so far, at each retirement.
	cycles, cost float64
	totals       Totals // at its end
}

func (c *Chip) newRateMeter(r *replay) rateMeter {
	m := rateMeter{resident: c.dealer.grids[0].Resident, byCost: r.skew > 1}
	waves, size := float64(r.head/m.resident), float64(m.resident)
	if m.byCost {
		var cost float64
		for _, b := range r.lists[0][:r.head] {
			cost += c.sampler.costs[0].of(b).steady
		}
		waves = max(math.Round(waves/r.skew), warmUpWaves+1)
		size = math.Floor(cost / waves)
	}
	m.first = wave{start: (warmUpWaves - 1) * size, end: warmUpWaves * size}
	m.last = wave{start: (waves - 1) * size, end: waves * size}
	return m
}

func (m *rateMeter) retire(c *Chip, n *node, cost float64, start, now int64) {
	if m.retired == 0 {
		m.firstRetired = now
	}
	if m.retired < m.resident {
		// Blocks that start together stay in step for many waves before they drift apart.
		// Spreading the second wave over half a block's life gets there at once.
		n.sm.HoldLauncher(m.firstRetired + (m.firstRetired-start)/2*int64(m.retired)/int64(m.resident))
	}
	from, to := float64(m.retired), float64(m.retired+1)
	if m.byCost {
		from, to = m.cost, m.cost+cost
	}
	m.retired, m.cost = m.retired+1, m.cost+cost
	for _, w := range [...]*wave{&m.first, &m.last} {
		part := min(to, w.end) - max(from, w.start)
		if part <= 0 {
			continue
		}
		w.cycles, w.cost = w.cycles+float64(part*float64(now)), w.cost+float64(part*m.cost)
		if to >= w.end {
			w.totals = n.totals(now)
			w.totals.Own.Add(&c.sampler.estimate.Counters)
		}
	}
}

// extrapolate returns what blocks of some steady cost would add to the totals.
func (m *rateMeter) extrapolate(cost float64) (extra Totals) {
	first, last := &m.first, &m.last
	cycles := cost * (last.cycles - first.cycles) / max(last.cost-first.cost, 1)
	scale := cycles / float64(max(last.totals.Cycles-first.totals.Cycles, 1))
	extra.combine(&last.totals, &first.totals, func(to, from int64) int64 { return int64(float64(max(to-from, 0)) * scale) })
	extra.Cycles = int64(cycles)
	return extra
}
