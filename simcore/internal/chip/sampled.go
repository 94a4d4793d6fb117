package chip

import (
	"context"
	"math"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/memory"
	"github.com/smfarm/smfarm/simcore/internal/sm"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// sampler estimates a chip's timing from one SM. For each stage it
//
//  1. forecasts what the SMs find in L2, from a sample of the lines (survey.go),
//  2. gives each block a rough cost (cost.go),
//  3. deals the blocks by those costs, to find the SM that finishes last (sketch.go),
//  4. times that SM in full detail, with its share of L2 and DRAM (replay.go), and
//  5. raises the result to what the chip's shared parts need at least (scale.go).
//
// If that SM's work is still too much, two more shortcuts apply. Of the many waves at
// the head of a grid only a sample is timed, and the rest is charged at the sample's
// rate (head.go). And steady loops are cut short: the SM is timed twice, with fewer
// and with more trips, and the line through the two leads to all of them.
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

// takesShortcut reports whether sampling would save most of the time.
func (p *Plan) takesShortcut(t *trace.Trace) bool {
	const leastGain = 2
	return p.SampleWork > 0 && t.Instructions() > leastGain*p.sampledWork(t)
}

// Work returns about how many warp instructions a simulation times.
func (p *Plan) Work(t *trace.Trace) int64 {
	if p.takesShortcut(t) {
		return p.sampledWork(t)
	}
	return t.Instructions()
}

func (p *Plan) sampledWork(t *trace.Trace) (work int64) {
	all := t.Instructions()
	for _, s := range p.Stages {
		var own, least int64
		for i := s.First; i < s.End; i++ {
			l := &t.Launches[i]
			if l.GridBlocks == 0 {
				continue
			}
			block := l.Total.Instructions / int64(l.GridBlocks)
			own += max(l.Total.Instructions/int64(p.SMs), block)
			for _, loop := range t.Loops(l, l.GridBlocks/2) {
				block -= int64(loop.Trips-1) * loop.Instructions
			}
			least += block * int64(p.Launches[i].Resident) * (leastHeadWaves + leastTailWaves)
		}
		work += min(own, max(least, p.budget(t, s, all)))
	}
	return work
}

// budget returns the instructions to spend on a stage, of a trace with so many.
func (p *Plan) budget(t *trace.Trace, s Stage, all int64) int64 {
	const leastShare = 0.25
	var own int64
	for i := s.First; i < s.End; i++ {
		own += t.Launches[i].Total.Instructions
	}
	return int64(float64(p.SampleWork) * max(float64(own)/float64(all), leastShare))
}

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

// forecastStage plays the stage's sampled accesses in the order in which a chip
// would make them, if the stage took so many cycles.
func (c *Chip) forecastStage(stage Stage, sms int, start int64, cycles float64) {
	const (
		indexBits = 24
		timeSteps = 1 << 32
	)
	s, surveyed := &c.sampler, c.sampler.survey.launches[stage.First:stage.End]
	s.order = s.order[:0]
	for i, l := range surveyed {
		launch := &c.trace.Launches[stage.First+i]
		if c.plan.CopiesFillL2 {
			s.forecast.CopyIn(launch.Copied)
		}
		// The first wave starts at once. Later blocks start one by one, as the work before them gets done.
		wave := c.wave(stage.First+i, sms)
		for _, t := range l.touches {
			at := t.age(wave)
			if int(t.block) >= wave {
				at = float64(at) + max(float64(t.before)-float64(wave)/2/float64(launch.GridBlocks), 0)
			}
			s.order = append(s.order, uint64(min(at, 255)*timeSteps)<<indexBits|uint64(len(s.order)))
		}
	}
	slices.Sort(s.order)

	s.forecast.Begin(sms, stage.L1Lines)
	for _, key := range s.order {
		launch, index := 0, int(key%(1<<indexBits))
		for ; index >= len(surveyed[launch].touches); launch++ {
			index -= len(surveyed[launch].touches)
		}
		t := &surveyed[launch].touches[index]
		// The first wave goes round the SMs. Where later blocks go is a matter of chance.
		sm, wave := int(t.block)%sms, c.wave(stage.First+launch, sms)
		if int(t.block) >= wave {
			sm = int(uint64(uint32(t.block)*0x9e3779b9) * uint64(sms) >> 32)
		}
		op := &c.trace.Ops[t.op]
		s.forecast.Add(&memory.Access{
			Inst: op.Inst, Route: c.plan.Memory.RouteOf(op, c.trace.Code[op.Inst].BypassL1),
			Line: t.line, SM: sm, Block: int(t.block)*len(surveyed) + launch,
			At: start + int64(float64(key>>indexBits)/timeSteps*cycles), Age: int64(t.age(wave) * cycles),
		})
	}
}

// wave returns how many blocks of a launch are resident at once.
func (c *Chip) wave(launch, sms int) int {
	return min(sms*c.plan.Launches[launch].Resident, c.trace.Launches[launch].GridBlocks)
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
			r.lists[b.Launch-stage.First] = append(r.lists[b.Launch-stage.First], b.Index)
			own.Add(c.counts(b.Block), 1)
		}
	}

	if head > 0 {
		waves := max(int((budget-own.Instructions)/perWave), leastHeadWaves)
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
		LoadSectors: work.LoadSectors / n, StoreSectors: work.StoreSectors / n, AtomicOps: work.AtomicOps / n,
	}
	for g, lanes := range work.Lanes {
		part.Lanes[g] = lanes / n
	}
	total.Add(&part, 1)
}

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
		r.observe = c.hooks.Observe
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
