package chip

import (
	"math"

	"github.com/smfarm/smfarm/simcore/internal/memory"
	"github.com/smfarm/smfarm/simcore/internal/sm"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// A persistent kernel has one wave, and its pipelines cannot be cut short: other warps and blocks
// count on each trip. So its replay ends early instead, and the rest is charged at the rate so far.
// It ends only where the instructions since the warm-up have the same mix of products, copies and
// other work as those that are left. That takes whole tiles, and never ends a kernel that changes its work.

// cutoff decides when a replay has timed enough.
type cutoff struct {
	all    mix     // of the SM's blocks
	budget float64 // instructions to time at least, or 0 to time all
	warm   bool
	from   Totals // at the end of the warm-up
}

// mix is the work of an SM: instructions, cycles of the tensor units, and cycles of the copy engine.
type mix [3]float64

func mixOf(t *Totals) mix {
	return mix{float64(t.Stalls[sm.Issued]), float64(t.Busy[sm.TensorUnit]), float64(t.CopyTicks) / memory.TicksPerCycle}
}

func (c *Chip) newCutoff(r *replay) (cut cutoff) {
	p, first := c.plan, r.stage.First
	if r.budget == 0 || len(r.lists) > 1 || len(r.lists[0]) > p.Launches[first].Resident || !c.sampler.costs[0].inStep || p.SM.DualIssue {
		return cut
	}
	var work trace.Counts
	for _, index := range r.lists[0] {
		work.Add(c.counts(sm.Block{Launch: first, Index: index}), 1)
	}
	k, units := &c.sampler.peaks, p.SM.Pipelines(sm.TensorUnit)
	cut.all = mix{float64(work.Instructions), float64(work.TensorWork) * k.tensorWork * float64(units), float64(work.CopyBytes) * k.copyByte}
	// Products and copies make each instruction cost the host several times the usual.
	const costEach, leastGain = 4, 2
	if budget := float64(r.budget) / costEach; cut.all[0] > leastGain*budget {
		cut.budget = budget
	}
	return cut
}

// reached reports whether the replay can end in cycle now, and then returns its totals with those of the rest.
func (cut *cutoff) reached(n *node, below *memory.Estimate, now int64) (totals Totals, ok bool) {
	const (
		warmUp    = 0.25 // of the budget
		tolerance = 0.02
	)
	if cut.budget == 0 {
		return totals, false
	}
	n.sm.SettleParked(now)
	totals = n.stageTotals(now)
	totals.Own.Add(&below.Counters)
	done := mixOf(&totals)
	if !cut.warm {
		cut.from, cut.warm = totals, done[0] >= warmUp*cut.budget
		return totals, false
	}
	if done[0] < cut.budget {
		return totals, false
	}
	before := mixOf(&cut.from)
	windows := (cut.all[0] - done[0]) / (done[0] - before[0])
	for i := range done {
		left := cut.all[i] - done[i]
		if math.Abs(float64(windows*(done[i]-before[i]))-left) > tolerance*left {
			return totals, false
		}
	}
	totals.combine(&cut.from, &totals, func(from, to int64) int64 { return to + int64(float64(max(to-from, 0))*windows) })
	totals.ResidentCycles = totals.WarpStalls.Total()
	return totals, true
}
