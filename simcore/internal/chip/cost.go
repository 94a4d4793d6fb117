package chip

import (
	"cmp"
	"context"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/memory"
	"github.com/smfarm/smfarm/simcore/internal/sm"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// blockCost is a rough account of a block's time, in cycles. It only has to tell
// long blocks from short ones, since the estimate itself comes from timing blocks.
type blockCost struct {
	alone float64 // with the SM to itself
	busy  float64 // of the SM's busiest unit, or of its share of DRAM
	// steady is what the block adds to the time of an SM that is always full.
	steady float64
	// traffic is its sectors to and from global memory.
	traffic float64
}

// launchCosts holds the costs of a launch's blocks.
type launchCosts struct {
	launch   *trace.Launch
	byCounts map[uint32]blockCost
	steady   float64 // of all blocks
	// computeBound says that a unit of the SM is busier than DRAM, in most of the work.
	computeBound bool
	// inStep says that the blocks of each wave start and end together.
	inStep bool

	// The block looked up last, since neighbours are mostly alike.
	latestCounts uint32
	latest       blockCost
}

// of returns a block's cost. One of a cluster is taken to last as long as the longest of them, and to have their mean traffic.
func (l *launchCosts) of(block int) (cost blockCost) {
	size := l.launch.ClusterBlocks()
	if size == 1 {
		return l.own(block)
	}
	cluster, _ := l.launch.ClusterOf(block)
	for rank := range size {
		c := l.own(l.launch.BlockOf(cluster, rank))
		cost = blockCost{max(cost.alone, c.alone), max(cost.busy, c.busy), max(cost.steady, c.steady), cost.traffic + c.traffic/float64(size)}
	}
	return cost
}

func (l *launchCosts) own(block int) blockCost {
	if counts := l.launch.Blocks[block].Counts; counts != l.latestCounts {
		l.latestCounts, l.latest = counts, l.byCounts[counts]
	}
	return l.latest
}

// exemplar is one of a launch's blocks with the given counts.
type exemplar struct {
	block  int
	counts uint32
	blocks int // that have them
	work   *trace.Counts
}

// exemplars returns a block for each distinct total of a launch, the shortest first.
func exemplars(t *trace.Trace, l *trace.Launch) []exemplar {
	var list []exemplar
	index, at := map[uint32]int{}, -1
	for i, b := range l.Blocks {
		if at < 0 || list[at].counts != b.Counts {
			var known bool
			if at, known = index[b.Counts]; !known {
				at, index[b.Counts] = len(list), len(list)
				list = append(list, exemplar{block: i, counts: b.Counts, work: &t.Counts[b.Counts]})
			}
		}
		list[at].blocks++
	}
	slices.SortStableFunc(list, func(a, b exemplar) int { return cmp.Compare(a.work.Instructions, b.work.Instructions) })
	return list
}

// guessAlone returns a block's time alone from its counts: a warp's instructions at the
// pace of dependent arithmetic, and a trip to DRAM for every few of its loads.
func (c *Chip) guessAlone(l *trace.Launch, work *trace.Counts) float64 {
	const cyclesEach, sectorsInFlight = 4, 4 * trace.SectorsPerLine
	p, warps := c.plan, float64(l.WarpsPerBlock)
	trips := float64(work.LoadSectors) / warps / sectorsInFlight
	trips += min(trips*sectorsInFlight, 1)
	fixed := p.SM.BlockLaunch + p.SM.WarpLaunch*int64(l.WarpsPerBlock) + p.SM.BlockRetire
	return float64(fixed) + float64(cyclesEach*float64(work.Instructions)/warps) + float64(trips*float64(p.Memory.DRAMLatency))
}

// priceBlocks fills in the costs of a launch's blocks. Alone gives their times alone.
func (c *Chip) priceBlocks(costs *launchCosts, launch, sms int, list []exemplar, alone func(*trace.Counts) float64) {
	p, l := c.plan, &c.trace.Launches[launch]
	// Of the sectors that it loads, at least the distinct ones come from DRAM.
	missRate := min(float64(l.ReadSectors)/float64(max(l.Total.LoadSectors, 1)), 1)
	sectorCycles := float64(p.Memory.ReadTicks) * float64(sms*p.Copies) / memory.TicksPerCycle
	*costs = launchCosts{launch: l, byCounts: make(map[uint32]blockCost, len(list)), latestCounts: ^uint32(0)}
	var computeBound float64
	for _, e := range list {
		units, _ := c.sampler.peaks.least(e.work)
		dram := (float64(float64(e.work.LoadSectors)*missRate) + float64(e.work.StoreSectors)) * sectorCycles
		cost := blockCost{
			alone: max(alone(e.work), units, 1), busy: max(units, dram),
			traffic: float64(e.work.LoadSectors + e.work.StoreSectors + e.work.AtomicOps),
		}
		cost.steady = max(cost.busy, cost.alone/float64(p.Launches[launch].Resident))
		costs.byCounts[e.counts] = cost
		costs.steady += float64(cost.steady * float64(e.blocks))
		if units > dram {
			computeBound += float64(cost.steady * float64(e.blocks))
		}
	}
	costs.computeBound = computeBound > costs.steady/2
	costs.inStep = staysInStep(l, list)
}

// staysInStep reports whether the asynchronous units set the pace of all blocks alike. Unlike a
// scheduler, they serve blocks in turn, and a block that runs ahead is the one that waits for DRAM.
func staysInStep(l *trace.Launch, list []exemplar) bool {
	if len(list) == 0 || !l.Classes.Has(trace.AsyncTensor, trace.BulkLoad) {
		return false
	}
	products := list[0].work.TensorWork
	return isEven(list) || products > 0 && !slices.ContainsFunc(list, func(e exemplar) bool { return e.work.TensorWork != products })
}

// isEven reports whether blocks are so alike that their exact costs do not matter.
func isEven(list []exemplar) bool {
	const spread = 1.1
	return float64(list[len(list)-1].work.Instructions) <= spread*float64(list[0].work.Instructions)
}

// measureAlone times the shortest, the median and the longest block of a launch by
// itself, and returns a function that corrects guessAlone by the nearest of them.
func (c *Chip) measureAlone(ctx context.Context, s Stage, launch int, list []exemplar) (func(*trace.Counts) float64, error) {
	const affordable = 1 << 14 // instructions
	l := &c.trace.Launches[launch]
	median, blocks := 0, list[0].blocks
	for ; blocks < l.GridBlocks/2; blocks += list[median].blocks {
		median++
	}
	var guessed, measured []float64
	for _, i := range slices.Compact([]int{0, median, len(list) - 1}) {
		e := list[i]
		r := replay{stage: s, sms: 1, lists: make([][]int, s.End-s.First), keep: min(affordable/float64(e.work.Instructions+1), 1)}
		r.lists[launch-s.First] = []int{e.block}
		totals, kept, err := c.replay(ctx, c.nodes[calibrationSM], &r, c.sampler.nextStart(calibrationSM))
		if err != nil {
			return nil, err
		}
		fixed := c.guessAlone(l, &trace.Counts{})
		guessed = append(guessed, c.guessAlone(l, e.work))
		measured = append(measured, fixed+max(float64(totals.Cycles)-fixed, 0)/kept)
	}
	return func(work *trace.Counts) float64 { return interpolate(guessed, measured, c.guessAlone(l, work)) }, nil
}

// interpolate returns y at x on the lines between some points, and in proportion beyond them.
func interpolate(xs, ys []float64, x float64) float64 {
	for i := 1; i < len(xs); i++ {
		if xs[i-1] < x && x < xs[i] {
			return ys[i-1] + float64((ys[i]-ys[i-1])*(x-xs[i-1])/(xs[i]-xs[i-1]))
		}
	}
	nearest := 0
	for i := range xs {
		if xs[i] <= x {
			nearest = i
		}
	}
	return ys[nearest] * x / xs[nearest]
}

func (c *Chip) costOf(b sm.Block) blockCost {
	return c.sampler.costs[b.Launch-c.dealer.stage.First].of(b.Index)
}
