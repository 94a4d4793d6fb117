// Package chip times a whole GPU: a work distributor, its SMs, and the L2 and DRAM
// that they share.
//
// exact.go is the definition: every block runs on its SM. sampled.go estimates the
// same from a part of the work, and bounds.go says what neither may pass.
package chip

import (
	"context"
	"fmt"
	"weak"

	"github.com/smfarm/smfarm/simcore/internal/memory"
	"github.com/smfarm/smfarm/simcore/internal/sm"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// Chip holds all the storage of a simulation, for reuse. Its zero value is ready.
type Chip struct {
	plan    *Plan
	trace   *trace.Trace
	hooks   Hooks
	program sm.Program
	nodes   []*node
	l2      memory.L2
	dealer  distributor
	agenda  agenda[int64]
	sampler sampler

	lastSMs    []int   // by stage, the SM that finished it
	ends       []int64 // by launch of the current stage, when its latest block retired
	unreported int64   // cycles of SMs since the last report of progress
	lastTrace  weak.Pointer[trace.Trace]
}

// Hooks let a caller watch a simulation. Any may be nil.
type Hooks struct {
	// Observe gets each instruction of the SM that finishes its stage last.
	Observe func(*sm.Issue)
	// ObserveWork gets the work of that SM's asynchronous units, if Observe is set.
	ObserveWork func(*sm.Work)
	// Progress is called now and then with the share of the work that is done.
	Progress func(done, total int64)
}

// FailedError ends a simulation that cannot finish, through no fault of the caller's.
type FailedError struct{ Reason string }

func (e FailedError) Error() string { return e.Reason }

// node is an SM with what belongs to it.
type node struct {
	sm   sm.SM
	l1   memory.L1
	room room
	// In the current stage: the work dealt to it, and when its last block retired.
	instructions, threadInstructions int64
	finished                         int64
	atStart                          Totals

	now int64 // the cycle that it has reached in a coupled stage
	// The SMs that run the rest of its clusters in a replay, and how many of them have been reset.
	companions      []*companion
	readyCompanions int
}

// totals returns the node's counts as of cycle now.
func (n *node) totals(now int64) Totals {
	return Totals{Cycles: now, Counters: n.sm.Counters(now), Own: n.l1.Counters}
}

// Run times a trace. The error is a [FailedError], or that of the context.
func (c *Chip) Run(ctx context.Context, p *Plan, t *trace.Trace, hooks Hooks) (Timing, error) {
	c.begin(p, t, hooks)
	defer func() { c.plan, c.trace, c.hooks = nil, nil, Hooks{} }()

	run := c.runExact
	if p.takesShortcut(t) {
		run = c.runSampled
	}
	timing, err := run(ctx)
	switch {
	case err != nil:
		return Timing{}, err
	case timing.Cycles > p.CycleLimit:
		return Timing{}, c.pastLimit()
	default:
		return timing, checkBounds(p, t, &timing)
	}
}

func (c *Chip) begin(p *Plan, t *trace.Trace, hooks Hooks) {
	if c.lastTrace.Value() != t {
		// An SM that this trace leaves idle must not keep an earlier one alive.
		for _, n := range c.nodes {
			n.sm.Forget()
			n.companions = nil
		}
		c.lastTrace = weak.Make(t)
	}
	c.plan, c.trace, c.hooks = p, t, hooks
	c.program.Decode(t, &p.SM, &p.Memory)
}

// resetNodes readies so many SMs, above one level of memory.
func (c *Chip) resetNodes(count int, below memory.Level) {
	for len(c.nodes) < count {
		c.nodes = append(c.nodes, new(node))
	}
	for i, n := range c.nodes[:count] {
		c.resetNode(n, i, below)
	}
}

func (c *Chip) resetNode(n *node, number int, below memory.Level) {
	// Each warp slot's local memory follows the global lines.
	local := c.trace.Lines + number*c.plan.SM.WarpSlots*c.trace.LocalLines
	n.l1.Reset(&c.plan.Memory, below, uint32(local), uint32(c.trace.LocalLines))
	n.sm.Reset(&c.plan.SM, &c.program, &n.l1)
	n.readyCompanions = 0
}

// beginStage readies an SM for the distributor's stage, which starts in cycle now.
func (c *Chip) beginStage(n *node, now int64) {
	c.dealer.empty(&n.room)
	n.l1.Begin(c.dealer.stage.L1Lines)
	n.instructions, n.threadInstructions, n.finished, n.atStart = 0, 0, now, n.totals(now)
}

// launchGap returns the cycles before a stage.
func (p *Plan) launchGap(stage int) int64 {
	if stage == 0 {
		return p.FirstLaunch
	}
	return p.NextLaunch
}

// activeSMs returns how many SMs get blocks in a stage.
func (p *Plan) activeSMs(t *trace.Trace, s Stage) int {
	var blocks, usable int
	for i := s.First; i < s.End; i++ {
		blocks += t.Launches[i].GridBlocks
		if usable = max(usable, ClusteredSMs(p.SMs, p.GroupSMs, t.Launches[i].ClusterBlocks())); p.Launches[i].Resident > 1 {
			usable = p.SMs
		}
	}
	return max(min(blocks, usable), 1)
}

// offeredSMs returns how many SMs, from the first, are offered blocks in a stage. Clusters may leave some out.
func (p *Plan) offeredSMs(t *trace.Trace, s Stage) int {
	if largestCluster(t, s) > 1 {
		return p.SMs
	}
	return p.activeSMs(t, s)
}

// advance runs an SM that has blocks for at most so many cycles, and returns the cycle of its next event.
func (c *Chip) advance(ctx context.Context, n *node, now, cycles int64) (int64, error) {
	switch next := n.sm.Run(now + cycles); {
	case next == sm.Never:
		return 0, FailedError{sm.Deadlock(&n.sm)}
	case next > c.plan.CycleLimit:
		return 0, c.pastLimit()
	default:
		return next, ctx.Err()
	}
}

func (c *Chip) pastLimit() error {
	return FailedError{fmt.Sprintf("the simulation passed its limit of %d cycles; set cycle_limit higher", c.plan.CycleLimit)}
}

func (c *Chip) counts(b sm.Block) *trace.Counts {
	return c.trace.BlockCounts(&c.trace.Launches[b.Launch], b.Index)
}

// wave returns how many blocks of a launch are resident at once.
func (c *Chip) wave(launch, sms int) int {
	return min(sms*c.plan.Launches[launch].Resident, c.trace.Launches[launch].GridBlocks)
}
