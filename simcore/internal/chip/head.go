package chip

import (
	"math"

	"github.com/smfarm/smfarm/simcore/internal/sm"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// A long grid has a head, in which every SM is always full and gets an equal part
// of the work, and a tail, which decides which SM finishes last.

const (
	leastTailWaves = 2
	leastHeadWaves = 6 // in a sample of the head
	// mostSketched is the blocks beyond which a tail grows only if it must.
	mostSketched = 1 << 15
)

// headOf returns how many blocks are in a launch's head: whole waves, of which even the
// longest block has ended well before the grid is dealt. It leaves the tail as many
// of the affordable waves as it can.
func headOf(costs *launchCosts, sms, resident, affordable int) int {
	wave, blocks := sms*resident, costs.launch.GridBlocks
	tail := blocks / wave
	if tail > affordable {
		tail = (affordable - leastHeadWaves) / 3
	}
	head := max(blocks/wave-max(min(tail, mostSketched/wave), leastTailWaves), 0) * wave
	var after float64 // the steady cost of the blocks that follow
	for b := blocks - 1; b >= 0; b-- {
		cost := costs.of(b)
		if b < head && cost.steady*float64(wave) > after {
			head = b / wave * wave
		}
		after += cost.steady
	}
	return head
}

// skewOf returns the mean square of the costs of a head's blocks over the square of their mean, or 1 if that
// is small. It is about n when only one block in n has work, and a sample must then be n times as long.
func skewOf(costs *launchCosts, head int) float64 {
	const mild = 2
	var sum, squares float64
	for b := range head {
		steady := costs.of(b).steady
		sum, squares = sum+steady, squares+float64(steady*steady)
	}
	if skew := squares * float64(head) / (sum * sum); skew > mild {
		return skew
	}
	return 1
}

// sampleHead chooses so many blocks from a head, one from each equal stretch of it.
// Each is the one of a few that best keeps the sample's cost in step with the head's,
// so that no period in the blocks' lengths can mislead it. It returns them with the
// head's work and steady cost.
func sampleHead(t *trace.Trace, costs *launchCosts, head, count int) (chosen []int, work trace.Counts, steady float64) {
	var sampled float64
	for i := range count {
		first, end := i*head/count, (i+1)*head/count
		run := 0
		for b := first; b < end; b++ {
			steady += costs.of(b).steady
			if run++; b+1 == end || costs.launch.Blocks[b+1].Counts != costs.launch.Blocks[b].Counts {
				work.Add(t.BlockCounts(costs.launch, b), int64(run))
				run = 0
			}
		}
		wanted := steady*float64(count)/float64(head) - sampled
		// The search starts at a place that changes without a period, and takes a later block
		// only for a clear gain. So the sample keeps the head's mix of lengths.
		_, start := math.Modf(float64(i) * math.Phi)
		offset, mean := int(start*float64(end-first)), steady/float64(end)
		best, miss := -1, math.Inf(1)
		for j := 0; j < end-first && miss > mean; j++ {
			b := first + (offset+j)%(end-first)
			if m := math.Abs(costs.of(b).steady - wanted); m < miss {
				best, miss = b, m
			}
		}
		chosen, sampled = append(chosen, best), sampled+costs.of(best).steady
	}
	return chosen, work, steady
}

// chooseBlocks returns the run of the SM that finishes last, and all the work that it stands for.
func (c *Chip) chooseBlocks(stage Stage, sms int, budget int64) (r replay, own trace.Counts) {
	costs, resident := &c.sampler.costs[0], c.plan.Launches[stage.First].Resident
	r = replay{stage: stage, sms: sms, lists: make([][]int, stage.End-stage.First), keep: 1}
	c.dealer.begin(c.plan, c.trace, stage, 0)
	perWave := costs.launch.Total.Instructions*int64(resident)/int64(max(costs.launch.GridBlocks, 1)) + 1
	var head int
	if len(r.lists) == 1 {
		head = headOf(costs, sms, resident, int(budget/perWave))
		c.dealer.grids[0].next = head
	}
	k := c.sketch(sms)
	r.shares, r.delay = k.shares(), k.sendingOffset(c.plan)
	for i := range k.blocks {
		if b := &k.blocks[i]; b.sm == k.last {
			l := &c.trace.Launches[b.Launch]
			index := busiestInCluster(c.trace, l, b.Index)
			r.lists[b.Launch-stage.First] = append(r.lists[b.Launch-stage.First], index)
			own.Add(c.trace.BlockCounts(l, index), 1)
		}
	}

	if head > 0 {
		r.skew = skewOf(costs, head)
		waves := max(int((budget-own.Instructions)/perWave), int(leastHeadWaves*r.skew))
		r.head = min(waves*resident, head/sms)
		chosen, work, steady := sampleHead(c.trace, costs, head, r.head)
		r.lists[0], k.headCycles = append(chosen, r.lists[0]...), steady/float64(sms)
		if r.head < head/sms {
			r.skipped = k.headCycles
			for _, b := range chosen {
				r.skipped -= costs.of(b).steady
			}
		}
		if r.skipped > 0 {
			addPart(&own, &work, sms)
		} else {
			for _, b := range chosen {
				own.Add(c.counts(sm.Block{Launch: stage.First, Index: b}), 1)
			}
		}
	}
	return r, own
}

// addPart adds one of so many equal parts of some work to a total.
func addPart(total, work *trace.Counts, parts int) {
	n := int64(parts)
	part := trace.Counts{
		Instructions: work.Instructions / n, TensorWork: work.TensorWork / n, BankPasses: work.BankPasses / n,
		LoadSectors: work.LoadSectors / n, StoreSectors: work.StoreSectors / n, AtomicOps: work.AtomicOps / n, CopyBytes: work.CopyBytes / n,
	}
	for g, lanes := range work.Lanes {
		part.Lanes[g] = lanes / n
	}
	total.Add(&part, 1)
}
