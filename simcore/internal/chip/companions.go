package chip

import (
	"context"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/memory"
	"github.com/smfarm/smfarm/simcore/internal/sm"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// companions lets the SM of a replay run blocks that depend on others. The rest of each block's
// cluster runs on further SMs, in step with it and each with a share of the memory system.
// The SM's own blocks stand for all at a grid's barrier.
type companions struct {
	chip *Chip
	main *node
	all  []*companion
	turn int64 // or 0 if no SM sends messages
	// share is the main SM's, as in companion.
	share float64
}

type companion struct {
	node
	estimate memory.Estimate
	// share is the mean traffic of the cluster's SMs over its own, and at most 1: an SM with
	// much traffic gets what the others leave, and one with little is no slower for that.
	share   float64
	waiting []waitingBlock // for room
}

type waitingBlock struct {
	sm.Block
	cluster *sm.Cluster
	rank    int
	keep    []int
	arrives int64
}

// beginCompanions readies the companions of an SM whose replay starts in the given cycle.
func (c *Chip) beginCompanions(n *node, r *replay, start int64) companions {
	g := companions{chip: c, main: n, turn: c.plan.messageCycles(c.trace, r.stage), share: 1}
	if g.turn == 0 {
		return g
	}
	c.beginGrids(true)
	others := largestCluster(c.trace, r.stage) - 1
	for len(n.companions) < others {
		n.companions = append(n.companions, new(companion))
	}
	for ; n.readyCompanions < others; n.readyCompanions++ {
		p := n.companions[n.readyCompanions]
		c.resetNode(&p.node, 0, &p.estimate)
	}
	g.all = n.companions[:others]
	for _, p := range g.all {
		p.estimate.Begin(&c.plan.Memory, &c.sampler.forecast, &p.l1, c.trace.Ops, r.sms*c.plan.Copies)
		p.waiting, p.now = p.waiting[:0], start
		c.beginStage(&p.node, start)
	}
	g.divideTraffic(r)
	return g
}

func (g *companions) divideTraffic(r *replay) {
	traffic, total := make([]float64, 1+len(g.all)), 0.0
	for i, list := range r.lists {
		for _, index := range list {
			for place, b := range g.clusterOf(sm.Block{Launch: r.stage.First + i, Index: index}) {
				own := float64(sectors(g.chip.counts(b.Block)) + 1)
				traffic[place], total = traffic[place]+own, total+own
			}
		}
	}
	mean := total / float64(len(traffic))
	g.share = min((mean+1)/(traffic[0]+1), 1)
	for i, p := range g.all {
		p.share = min((mean+1)/(traffic[1+i]+1), 1)
	}
}

// busiestInCluster returns the block of a block's cluster that has the most traffic, or that block if none has more.
// Its SM stands for the cluster, since the chip's traffic is scaled up from that SM's.
func busiestInCluster(t *trace.Trace, l *trace.Launch, block int) int {
	cluster, _ := l.ClusterOf(block)
	for rank := range l.ClusterBlocks() {
		if other := l.BlockOf(cluster, rank); sectors(t.BlockCounts(l, other)) > sectors(t.BlockCounts(l, block)) {
			block = other
		}
	}
	return block
}

// clusterOf lists a block and then the others of its cluster.
func (g *companions) clusterOf(b sm.Block) []waitingBlock {
	l := &g.chip.trace.Launches[b.Launch]
	cluster, first := l.ClusterOf(b.Index)
	blocks := make([]waitingBlock, l.ClusterBlocks())
	for i := range blocks {
		rank := (first + i) % len(blocks)
		blocks[i] = waitingBlock{Block: sm.Block{Launch: b.Launch, Index: l.BlockOf(cluster, rank)}, rank: rank}
	}
	return blocks
}

// launch gives the main SM a block in cycle now, with a share of its loops' trips. The others of
// its cluster follow as soon as their SMs have room.
func (g *companions) launch(b sm.Block, share float64, now, arrives int64) {
	c := g.chip
	if g.turn == 0 {
		keep, _ := c.shorten(b, share)
		g.main.launch(b, c.counts(b), keep, now, arrives)
		return
	}
	blocks := g.clusterOf(b)
	sms := make([]*sm.SM, len(blocks))
	sms[blocks[0].rank] = &g.main.sm
	for i, other := range blocks[1:] {
		sms[other.rank] = &g.all[i].sm
	}
	cluster := sm.NewCluster(&c.trace.Launches[b.Launch], sms, c.dealer.grids[b.Launch-c.dealer.stage.First].barrier)
	for i := range blocks {
		keep, _ := c.shorten(blocks[i].Block, share)
		blocks[i].cluster, blocks[i].keep, blocks[i].arrives = cluster, slices.Clone(keep), arrives
	}
	g.main.count(c.counts(b))
	blocks[0].launch(g.main, now)
	for i, other := range blocks[1:] {
		g.all[i].waiting = append(g.all[i].waiting, other)
	}
}

func (b *waitingBlock) launch(n *node, now int64) {
	n.sm.HoldLauncher(b.arrives)
	n.sm.LaunchIn(b.cluster, b.rank, b.Block, b.keep, now)
}

// busy reports whether any companion has blocks.
func (g *companions) busy() bool {
	return slices.ContainsFunc(g.all, func(p *companion) bool { return p.room.resident+len(p.waiting) > 0 })
}

// setShare is [memory.Estimate.SetShare] for all the SMs.
func (g *companions) setShare(share float64, slack, now int64) {
	g.chip.sampler.estimate.SetShare(share*g.share, slack, now)
	for _, p := range g.all {
		p.estimate.SetShare(share*p.share, slack, now)
	}
}

// advance is [Chip.advance] for the main SM and its companions.
func (g *companions) advance(ctx context.Context, now, cycles int64) (int64, error) {
	if len(g.all) == 0 {
		return g.chip.advance(ctx, g.main, now, cycles)
	}
	for end := now + cycles; now < end && (g.main.room.resident > 0 || g.busy()); {
		until := now + g.turn
		next := g.main.sm.Run(until)
		now = min(next, until)
		for _, p := range g.all {
			next = min(next, p.advance(&g.chip.dealer, now))
		}
		if next == sm.Never && g.stuck(now) {
			nodes := []*node{g.main}
			for _, p := range g.all {
				nodes = append(nodes, &p.node)
			}
			return 0, deadlockOf(nodes)
		}
		if now < until {
			break // a block retires
		}
	}
	if now > g.chip.plan.CycleLimit {
		return 0, g.chip.pastLimit()
	}
	return now, ctx.Err()
}

// stuck reports whether blocks are left, and no SM will do anything.
func (g *companions) stuck(now int64) bool {
	g.main.now = now
	return (g.main.room.resident > 0 || g.busy()) && !g.main.canGoOn() && !slices.ContainsFunc(g.all, (*companion).canGoOn)
}

// advance runs a companion up to a cycle, and returns that of its next event.
func (p *companion) advance(d *distributor, until int64) (next int64) {
	for {
		for b, ok := p.sm.Retire(p.now); ok; b, ok = p.sm.Retire(p.now) {
			d.release(&p.room, b)
		}
		for len(p.waiting) > 0 && d.admit(&p.room, p.waiting[0].Launch) {
			p.waiting[0].launch(&p.node, p.now)
			p.waiting = slices.Delete(p.waiting, 0, 1)
		}
		next = p.sm.Run(until)
		if p.now = min(next, until); p.now == until {
			return next
		}
	}
}

// storesDone returns when the companions' memory has done all that it was given.
func (g *companions) storesDone() (cycle int64) {
	for _, p := range g.all {
		cycle = max(cycle, p.sm.StoresDone(), p.estimate.Idle())
	}
	return cycle
}
