package chip

import (
	"context"

	"github.com/smfarm/smfarm/simcore/internal/memory"
	"github.com/smfarm/smfarm/simcore/internal/sm"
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
	skew    float64 // of the head; see skewOf

	// budget, if not 0, is about how many instructions to time of a persistent kernel.
	budget int64

	observe func(*sm.Issue)
}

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
	n.sm.ObserveWork(c.hooks.ObserveWork)
	sms := c.beginCompanions(n, r, start)
	pace := c.newPacer(n, r, start)
	rate := c.newRateMeter(r)
	cut := c.newCutoff(r)

	now := start
	for {
		for b, ok := n.sm.Retire(now); ok; b, ok = n.sm.Retire(now) {
			c.dealer.release(&n.room, b)
			if r.skipped > 0 {
				rate.retire(c, n, c.costOf(b).steady, start, now)
			}
		}
		for b, ok := c.dealer.deal(&n.room); ok; b, ok = c.dealer.deal(&n.room) {
			sms.launch(b, r.keep, now, c.dealer.send(now))
		}
		if n.room.resident == 0 && !sms.busy() {
			break
		}
		if totals, ok := cut.reached(n, estimate, now); ok {
			c.resetNode(n, 0, estimate)
			n.finished = now
			return totals, 1, nil
		}
		pace.setShare(&sms, now)
		if now, err = sms.advance(ctx, now, pace.turn(now)); err != nil {
			return Totals{}, 0, err
		}
	}
	n.finished = max(now, n.sm.StoresDone(), estimate.Idle(), sms.storesDone())
	n.sm.Observe(nil)
	totals = n.stageTotals(n.finished)
	totals.Own.Add(&estimate.Counters)
	if r.skipped > 0 {
		extra := rate.extrapolate(r.skipped)
		totals.add(&extra)
	}
	return totals, pace.kept, nil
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

func (p *pacer) setShare(sms *companions, now int64) {
	done, atStart := &p.node.l1.Counters, &p.node.atStart.Own
	var passes int64
	for _, kind := range [...]int{memory.SharedPasses, memory.L1Passes, memory.UnitPasses} {
		passes += done[kind] - atStart[kind]
	}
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
	sms.setShare(times*p.copies, slack, now)
}
