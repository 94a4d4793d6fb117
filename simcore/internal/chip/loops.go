package chip

import (
	"context"
	"math"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/sm"
)

// timeBlocks replays an SM's blocks, with their loops cut short if they pass the budget.
func (c *Chip) timeBlocks(ctx context.Context, r *replay, start, budget int64) (Totals, error) {
	const (
		shorter     = 0.3 // times as many trips in the shorter run
		leastTrips  = 12  // of the longest loop, in the longer run
		leastSaving = 0.5
	)
	var all, inLoops float64
	var mostTrips int
	for i, list := range r.lists {
		l := &c.trace.Launches[r.stage.First+i]
		for _, index := range list {
			all += float64(c.trace.BlockCounts(l, index).Instructions)
			for _, loop := range c.trace.Loops(l, index) {
				inLoops += float64(int64(loop.Trips) * loop.Instructions)
				mostTrips = max(mostTrips, loop.Trips)
			}
		}
	}
	keep := max((float64(budget)/(1+shorter)-(all-inLoops))/inLoops, leastTrips/float64(mostTrips))
	// Shorter passes over the same data would fit caches that the true ones do not.
	rereads := slices.ContainsFunc(c.sampler.survey.launches[r.stage.First:r.stage.End], func(l launchSurvey) bool { return l.rereads() })
	if inLoops == 0 || rereads || 2*(all-inLoops)+float64((1+shorter)*keep*inLoops) > leastSaving*all {
		r.observe, r.budget = c.hooks.Observe, budget
		totals, _, err := c.replay(ctx, c.nodes[mainSM], r, start)
		return totals, err
	}

	r.keep = shorter * keep
	short, shortKept, err := c.replay(ctx, c.nodes[shorterSM], r, c.sampler.nextStart(shorterSM))
	if err != nil {
		return Totals{}, err
	}
	r.keep, r.observe = keep, c.hooks.Observe
	long, longKept, err := c.replay(ctx, c.nodes[mainSM], r, start)
	beyond := (1 - longKept) / math.Max(longKept-shortKept, 1e-12)
	long.combine(&short, &long, func(short, long int64) int64 { return long + int64(float64(max(long-short, 0))*beyond) })
	return long, err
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
