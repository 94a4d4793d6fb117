package chip

// warmUpWaves is the waves of a head that pass before its rate is measured.
const warmUpWaves = 2

// rateMeter measures the cycles that an SM takes for each unit of its blocks' steady
// cost, from the end of the warm-up to the head's last wave. It compares sums over
// whole waves, which hide where in a wave the blocks bunch up.
type rateMeter struct {
	perWave, waves int
	retired        int
	cost           float64 // of those
	firstRetired   int64
	sum, first     wave
	last           wave
	from, to       Totals
}

// wave is the sum over a wave's blocks of the cycle, and of the cost so far, at each retirement.
type wave struct {
	cycles, cost float64
}

func (m *rateMeter) retire(c *Chip, n *node, cost float64, start, now int64) {
	if m.retired == 0 {
		m.firstRetired = now
	}
	if m.retired < m.perWave {
		// Blocks that start together stay in step for many waves before they drift apart.
		// Spreading the second wave over half a block's life gets there at once.
		n.sm.HoldLauncher(m.firstRetired + (m.firstRetired-start)/2*int64(m.retired)/int64(m.perWave))
	}
	m.retired, m.cost = m.retired+1, m.cost+cost
	m.sum.cycles, m.sum.cost = m.sum.cycles+float64(now), m.sum.cost+m.cost
	if m.retired%m.perWave != 0 {
		return
	}
	snapshot := func() Totals {
		t := n.totals(now)
		t.Own.Add(&c.sampler.estimate.Counters)
		return t
	}
	switch m.retired / m.perWave {
	case warmUpWaves:
		m.first, m.from = m.sum, snapshot()
	case m.waves:
		m.last, m.to = m.sum, snapshot()
	}
	m.sum = wave{}
}

// extrapolate returns what blocks of some steady cost would add to the totals.
func (m *rateMeter) extrapolate(cost float64) (extra Totals) {
	cycles := cost * (m.last.cycles - m.first.cycles) / (m.last.cost - m.first.cost)
	scale := cycles / float64(max(m.to.Cycles-m.from.Cycles, 1))
	extra.combine(&m.to, &m.from, func(to, from int64) int64 { return int64(float64(max(to-from, 0)) * scale) })
	extra.Cycles = int64(cycles)
	return extra
}
