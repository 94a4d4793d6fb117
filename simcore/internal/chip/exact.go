package chip

import (
	"context"
	"fmt"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/sm"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

const (
	// aloneCycles is the turn of an SM that runs by itself. It ends only so that
	// the context gets a look.
	aloneCycles = 1 << 16
	// progressEvery is the cycles of SMs between two reports of progress.
	progressEvery = 1 << 20
)

// runExact times every block on its SM.
func (c *Chip) runExact(ctx context.Context) (Timing, error) {
	c.lastSMs = slices.Grow(c.lastSMs[:0], len(c.plan.Stages))[:len(c.plan.Stages)]
	clear(c.lastSMs)
	if c.hooks.Observe != nil && c.mostSMs() > 1 {
		// Only a first run can tell which SMs to observe.
		if _, err := c.runStages(ctx, nil); err != nil {
			return Timing{}, err
		}
	}
	return c.runStages(ctx, c.hooks.Observe)
}

// checkRoom fails a stage whose resident blocks, on so many SMs, would take too much
// of the host's memory. A few bytes of a trace can stand for billions of instructions.
func (c *Chip) checkRoom(s Stage, sms int, keep float64) error {
	const bytesEach, mostGiB = 6, 8
	var bytes float64
	for i := s.First; i < s.End; i++ {
		if l := &c.trace.Launches[i]; len(l.Templates) > 0 {
			bytes += bytesEach * keep * float64(l.Total.Instructions) / float64(l.GridBlocks) * float64(c.wave(i, sms))
		}
	}
	if bytes > mostGiB<<30 {
		return FailedError{fmt.Sprintf("the resident blocks of %s would take %.0f GiB to simulate; use fidelity sampled, or a smaller problem",
			c.trace.Launches[s.First].Kernel, bytes/(1<<30))}
	}
	return nil
}

func (c *Chip) mostSMs() (most int) {
	for _, s := range c.plan.Stages {
		most = max(most, c.plan.offeredSMs(c.trace, s))
	}
	return most
}

// runStages plays the stages one after another. It observes the SMs in c.lastSMs,
// and then leaves there those that did finish last.
func (c *Chip) runStages(ctx context.Context, observe func(*sm.Issue)) (Timing, error) {
	p := c.plan
	c.l2.Reset(&p.Memory, p.Copies)
	c.resetNodes(c.mostSMs(), &c.l2)
	timing := Timing{LaunchCycles: make([]int64, len(p.Launches))}
	var earlier int64 // instructions of the stages before
	for i, s := range p.Stages {
		began := timing.Cycles
		timing.addIdle(p.launchGap(i), p.SM.Schedulers)
		for _, l := range c.trace.Launches[s.First:s.End] {
			if p.CopiesFillL2 {
				c.l2.CopyIn(l.Copied)
			}
		}
		observed := c.nodes[c.lastSMs[i]]
		observed.sm.Observe(observe)
		observed.sm.ObserveWork(c.hooks.ObserveWork)
		if err := c.runStage(ctx, s, timing.Cycles, earlier); err != nil {
			return Timing{}, err
		}
		observed.sm.Observe(nil)
		for _, l := range c.trace.Launches[s.First:s.End] {
			earlier += l.Total.Instructions
		}
		c.lastSMs[i] = c.addStage(&timing.Totals, s)
		c.noteLaunchCycles(timing.LaunchCycles[s.First:s.End], began, timing.Cycles)
	}
	timing.Traffic = c.l2.Counters
	for _, n := range c.nodes[:c.mostSMs()] {
		timing.Traffic.Add(&n.l1.Counters)
	}
	timing.BusiestSlice, timing.BusiestLine = c.l2.Busiest()
	return timing, nil
}

// runStage plays a stage from cycle start until its last block has retired.
//
// The SM that is furthest behind always goes next, for one turn or until it
// retires a block. So blocks are dealt in the exact order of time, while an SM's
// state stays in the host's caches for many instructions on end.
func (c *Chip) runStage(ctx context.Context, s Stage, start int64, earlier int64) error {
	nodes := c.nodes[:c.plan.offeredSMs(c.trace, s)]
	if err := c.checkRoom(s, len(nodes), 1); err != nil {
		return err
	}
	c.dealer.begin(c.plan, c.trace, s, start)
	c.ends = append(c.ends[:0], make([]int64, s.End-s.First)...)
	for _, n := range nodes {
		c.beginStage(n, start)
	}
	if cycles := c.plan.messageCycles(c.trace, s); cycles > 0 {
		return c.runCoupled(ctx, nodes, start, min(cycles, c.plan.TurnCycles), earlier)
	}
	// The first blocks go round the SMs, one to each.
	for dealt := true; dealt; {
		dealt = false
		for _, n := range nodes {
			dealt = c.launchBlock(n, start) || dealt
		}
	}

	for c.agenda.reset(len(nodes), start); len(c.agenda) > 0; {
		n, now := nodes[c.agenda[0].sm], c.agenda[0].time
		c.retireBlocks(n, now)
		for n.finished == now && c.launchBlock(n, now) {
			continue
		}
		if n.room.resident == 0 {
			c.agenda.drop()
			continue
		}

		turn := c.plan.TurnCycles
		if len(c.agenda) > 1 {
			c.l2.BeginTurn(now, turn)
		} else {
			c.l2.BeginTurnAlone()
			turn = aloneCycles
		}
		next, err := c.advance(ctx, n, now, turn)
		if err != nil {
			return err
		}
		if next-now > turn {
			next -= (next - now) % turn // the start of the first turn in which anything happens
		}
		c.agenda.postpone(next)
		if c.unreported += min(next-now, turn); c.unreported >= progressEvery && c.hooks.Progress != nil {
			c.reportProgress(nodes, earlier)
		}
	}
	return nil
}

func (c *Chip) retireBlocks(n *node, now int64) {
	for b, ok := n.sm.Retire(now); ok; b, ok = n.sm.Retire(now) {
		c.dealer.release(&n.room, b)
		c.ends[b.Launch-c.dealer.stage.First], n.finished = now, now
	}
}

// launchBlock gives an SM a block in cycle now if one fits.
func (c *Chip) launchBlock(n *node, now int64) bool {
	b, ok := c.dealer.deal(&n.room)
	if ok {
		c.l2.BeginTurnAlone() // or the block's first fetches would join the previous SM's turn
		n.launch(b, c.counts(b), nil, now, c.dealer.send(now))
	}
	return ok
}

// count adds a block's work to what the SM has been dealt.
func (n *node) count(work *trace.Counts) {
	n.instructions += work.Instructions
	n.threadInstructions += work.ThreadInstructions()
}

func (n *node) launch(b sm.Block, work *trace.Counts, keep []int, now, arrives int64) {
	n.count(work)
	n.sm.HoldLauncher(arrives)
	n.sm.Launch(b, keep, now)
}

// addStage adds the stage that has just run to the totals, and returns the SM that
// finished last. The stage ends when its stores and write-backs have too.
func (c *Chip) addStage(totals *Totals, s Stage) (last int) {
	nodes := c.nodes[:c.plan.offeredSMs(c.trace, s)]
	start, end := totals.Cycles, c.l2.Idle()
	for i, n := range nodes {
		end = max(end, n.finished, n.sm.StoresDone())
		totals.SMCycles += n.finished - start
		if l := nodes[last]; n.finished > l.finished || n.finished == l.finished && n.instructions > l.instructions {
			last = i
		}
	}
	stage := nodes[last].stageTotals(end)
	totals.add(&stage)
	return last
}

// stageTotals returns the SM's counts from the start of its stage to a cycle.
func (n *node) stageTotals(end int64) Totals {
	totals := n.totals(end)
	totals.subtract(&n.atStart)
	totals.Instructions, totals.ThreadInstructions = n.instructions, n.threadInstructions
	return totals
}

// noteLaunchCycles gives each launch of a stage its time. The one that ends last gets the stage's.
func (c *Chip) noteLaunchCycles(cycles []int64, began, ended int64) {
	last := slices.Max(c.ends)
	for i, end := range c.ends {
		if cycles[i] = max(end-began, 0); end == last {
			cycles[i] = ended - began
		}
	}
}

func (c *Chip) reportProgress(nodes []*node, done int64) {
	for _, n := range nodes {
		done += n.sm.Counters(0).Stalls[sm.Issued] - n.atStart.Stalls[sm.Issued]
	}
	c.unreported = 0
	c.hooks.Progress(done, c.trace.Instructions())
}
