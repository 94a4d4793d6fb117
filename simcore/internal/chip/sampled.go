package chip

import (
	"context"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/memory"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// sampler estimates a chip's timing from one SM. For each stage it
//
//  1. forecasts what the SMs find in L2, from a sample of the lines (survey.go, forecast.go),
//  2. gives each block a rough cost (cost.go),
//  3. deals the blocks by those costs, to find the SM that finishes last (sketch.go),
//  4. times that SM in full detail, with its share of L2 and DRAM (replay.go), and
//  5. raises the result to what the chip's shared parts need at least (scale.go).
//
// If that SM's work is still too much, two more shortcuts apply. Of the many waves at
// the head of a grid only a sample is timed, and the rest is charged at the sample's
// rate (head.go). And steady loops are cut short: the SM is timed twice, with fewer
// and with more trips, and the line through the two leads to all of them (loops.go).
// A persistent pipeline is timed for a few tiles, and the rest is charged at their rate (persistent.go).
type sampler struct {
	survey   *survey
	peaks    peaks
	forecast memory.Forecast
	estimate memory.Estimate
	costs    []launchCosts // by launch of the current stage
	sketch   sketch
	order    []uint64
	keep     []int
	nodes    []*node
}

// Each kind of run has an SM of its own, so that none warms another's instruction cache.
const (
	mainSM = iota
	shorterSM
	calibrationSM
	samplerSMs
)

// nextStart returns the cycle at which a side run can start on one of the sampler's SMs.
func (s *sampler) nextStart(sm int) int64 { return s.nodes[sm].finished + 1 }

func (c *Chip) runSampled(ctx context.Context) (timing Timing, err error) {
	p, s := c.plan, &c.sampler
	if s.survey, err = surveyOf(ctx, c.trace); err != nil {
		return Timing{}, err
	}
	defer func() { s.survey, s.costs = nil, nil }()
	s.peaks = peaksOf(p, c.trace)
	s.forecast.Reset(&p.Memory, p.Copies, s.survey.shift)
	c.resetNodes(samplerSMs, &s.estimate)
	s.nodes = c.nodes[:samplerSMs]
	for _, n := range s.nodes {
		n.finished = 0
	}

	timing = Timing{Estimated: true, LaunchCycles: make([]int64, len(p.Launches))}
	all := c.trace.Instructions()
	for i, stage := range p.Stages {
		timing.addIdle(p.launchGap(i), p.SM.Schedulers)
		totals, err := c.sampleStage(ctx, stage, timing.Cycles, p.budget(c.trace, stage, all))
		if err != nil {
			return Timing{}, err
		}
		for j, end := range s.sketch.ends {
			share := (end + 1) / (slices.Max(s.sketch.ends) + 1)
			timing.LaunchCycles[stage.First+j] = p.launchGap(i) + max(int64(share*float64(totals.Cycles)), c.leastLaunchCycles(stage.First+j))
		}
		timing.add(&totals)
		if c.hooks.Progress != nil {
			c.hooks.Progress(int64(i+1), int64(len(p.Stages)))
		}
	}
	return timing, nil
}

// sampleStage estimates a stage that starts in the given cycle, by timing about so many instructions.
func (c *Chip) sampleStage(ctx context.Context, stage Stage, start, budget int64) (Totals, error) {
	sms := c.plan.activeSMs(c.trace, stage)
	if err := c.prepareStage(ctx, stage, sms, start); err != nil {
		return Totals{}, err
	}
	r, own := c.chooseBlocks(stage, sms, budget)
	totals, err := c.timeBlocks(ctx, &r, start, budget)
	if err != nil {
		return Totals{}, err
	}
	c.scaleToChip(&totals, stage, &own)
	return totals, nil
}

// prepareStage makes the stage's forecast and prices its blocks.
func (c *Chip) prepareStage(ctx context.Context, stage Stage, sms int, start int64) error {
	s := &c.sampler
	s.costs = make([]launchCosts, stage.End-stage.First)
	lists := make([][]exemplar, len(s.costs))
	var cycles float64
	for i := range s.costs {
		l := &c.trace.Launches[stage.First+i]
		lists[i] = exemplars(c.trace, l)
		c.priceBlocks(&s.costs[i], stage.First+i, sms, lists[i], func(work *trace.Counts) float64 { return c.guessAlone(l, work) })
		cycles += s.costs[i].steady / float64(sms)
	}
	c.forecastStage(stage, sms, start, cycles)
	for i, list := range lists {
		if len(list) == 0 || isEven(list) && len(lists) == 1 {
			continue
		}
		alone, err := c.measureAlone(ctx, stage, stage.First+i, list)
		if err != nil {
			return err
		}
		c.priceBlocks(&s.costs[i], stage.First+i, sms, list, alone)
	}
	return nil
}
