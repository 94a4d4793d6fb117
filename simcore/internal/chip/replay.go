package chip

import (
	"context"
	"math"

	"github.com/smfarm/smfarm/simcore/internal/memory"
	"github.com/smfarm/smfarm/simcore/internal/sm"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// replay describes a run of one SM that stands for a chip.
type replay struct {
	stage Stage
	sms   int     // that have blocks
	delay int64   // until its first block is sent
	lists [][]int // its blocks, by launch of the stage
	// keep is the share of each steady loop's trips to run.
	keep   float64
	shares []share // while it runs the blocks that follow the head

	// The first blocks of the list are a sample of the grid's head. Skipped is the
	// steady cost of the head's further blocks that fall to this SM.
	head    int
	skipped float64

	observe func(*sm.Issue)
}

// warmUpWaves is the waves of a head that pass before its rate is measured.
const warmUpWaves = 2

// replay times an SM from cycle start, and adds what the skipped blocks would take.
// It also returns the share of the blocks' instructions that it ran.
func (c *Chip) replay(ctx context.Context, n *node, r *replay, start int64) (totals Totals, kept float64, err error) {
	if err := c.checkRoom(r.stage, 1, r.keep); err != nil {
		return Totals{}, 0, err
	}
	estimate := &c.sampler.estimate
	estimate.Begin(&c.plan.Memory, &c.sampler.forecast, &n.l1, c.trace.Ops, r.sms*c.plan.Copies)
	c.dealer.begin(c.plan, c.trace, r.stage, start+r.delay)
	c.dealer.interval *= int64(r.sms)
	for i, list := range r.lists {
		c.dealer.grids[i].chosen, c.dealer.grids[i].end = list, len(list)
	}
	c.beginStage(n, start)
	n.sm.Observe(r.observe)
	pace := c.newPacer(n, r, start)
	rate := rateMeter{perWave: c.dealer.grids[0].Resident, waves: r.head / c.dealer.grids[0].Resident}

	now := start
	for {
		for b, ok := n.sm.Retire(now); ok; b, ok = n.sm.Retire(now) {
			c.dealer.release(&n.room, b)
			if r.skipped > 0 {
				rate.retire(c, n, c.costOf(b).steady, start, now)
			}
		}
		for b, ok := c.dealer.deal(&n.room); ok; b, ok = c.dealer.deal(&n.room) {
			keep, _ := c.shorten(b, r.keep)
			n.launch(b, c.counts(b), keep, now, c.dealer.send(now))
		}
		if n.room.resident == 0 {
			break
		}
		pace.setShare(estimate, now)
		if now, err = c.advance(ctx, n, now, pace.turn(now)); err != nil {
			return Totals{}, 0, err
		}
	}
	n.finished = max(now, n.sm.StoresDone(), estimate.Idle())
	n.sm.Observe(nil)
	totals = n.stageTotals(n.finished)
	totals.Own.Add(&estimate.Counters)
	if r.skipped > 0 {
		extra := rate.extrapolate(r.skipped)
		totals.add(&extra)
	}
	return totals, pace.kept, nil
}

// shorten returns the trips to keep of a block's loops, and the share of its
// instructions that is then left. The list is valid until the next call.
func (c *Chip) shorten(b sm.Block, share float64) (keep []int, left float64) {
	if share >= 1 {
		return nil, 1
	}
	all := c.counts(b).Instructions
	kept := all
	keep = c.sampler.keep[:0]
	for _, loop := range c.trace.Loops(&c.trace.Launches[b.Launch], b.Index) {
		trips := max(int(math.Round(share*float64(loop.Trips))), 1)
		keep, kept = append(keep, trips), kept-int64(loop.Trips-trips)*loop.Instructions
	}
	c.sampler.keep = keep
	return keep, float64(kept+1) / float64(all+1)
}

// pacer gives a replayed SM its share of the memory system as its work goes on.
type pacer struct {
	node   *node
	start  int64
	copies float64
	sms    float64
	shares []share
	// The SM's progress is told by its passes through the banks: those of the head, and of the rest.
	headPasses, restPasses float64
	kept                   float64
}

func (c *Chip) newPacer(n *node, r *replay, start int64) *pacer {
	p := &pacer{node: n, start: start, copies: float64(c.plan.Copies), sms: float64(r.sms), shares: r.shares}
	var all, kept float64
	for i, list := range r.lists {
		for position, index := range list {
			b := sm.Block{Launch: r.stage.First + i, Index: index}
			_, left := c.shorten(b, r.keep)
			work := c.counts(b)
			all, kept = all+float64(work.Instructions), kept+float64(float64(work.Instructions)*left)
			if passes := float64(float64(work.BankPasses) * left); position < r.head {
				p.headPasses += passes
			} else {
				p.restPasses += passes
			}
		}
	}
	p.kept = (kept + 1) / (all + 1)
	return p
}

// turn returns the cycles until the share is set again.
func (p *pacer) turn(now int64) int64 { return min(max((now-p.start)/64, 128), aloneCycles) }

func (p *pacer) setShare(estimate *memory.Estimate, now int64) {
	done, atStart := &p.node.l1.Counters, &p.node.atStart.Own
	passes := done[memory.SharedPasses] + done[memory.L1Passes] - atStart[memory.SharedPasses] - atStart[memory.L1Passes]
	times := p.sms
	if progress := (float64(passes) - p.headPasses) / max(p.restPasses, 1); progress >= 0 && len(p.shares) > 0 {
		for len(p.shares) > 1 && progress > p.shares[0].until {
			p.shares = p.shares[1:]
		}
		times = p.shares[0].times
	}
	// SMs start in step and drift apart, so that their bursts overlap less. Copies of one
	// workload never do. Both figures were chosen to match exact runs of random kernels.
	const driftEvery, mostSlack = 256, 400 // cycles
	var slack int64
	if p.sms > 1 {
		slack = min((now-p.start)/driftEvery, mostSlack)
	}
	estimate.SetShare(times*p.copies, slack, now)
}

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

// sectors returns the traffic of some work to and from global memory.
func sectors(work *trace.Counts) int64 { return work.LoadSectors + work.StoreSectors + work.AtomicOps }
