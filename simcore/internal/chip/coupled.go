package chip

import (
	"context"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/sm"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// In a coupled stage SMs send each other messages: within clusters, or at a grid's barrier. No turn
// is then longer than the quickest message takes, so none reaches an SM in a cycle that it has passed.

// messageCycles returns the least time of a message between two SMs in a stage, or 0 if there are none.
func (p *Plan) messageCycles(t *trace.Trace, s Stage) (cycles int64) {
	consider := func(sent bool, latency int64) {
		if sent && (cycles == 0 || latency < cycles) {
			cycles = latency
		}
	}
	for i := s.First; i < s.End; i++ {
		consider(t.Launches[i].ClusterBlocks() > 1, p.SM.Async.ClusterLatency)
		consider(t.Launches[i].Classes.Has(trace.GridArrive), p.SM.Async.GridTrip)
	}
	return cycles
}

// largestCluster returns the most blocks in a cluster of a stage.
func largestCluster(t *trace.Trace, s Stage) (blocks int) {
	for i := s.First; i < s.End; i++ {
		blocks = max(blocks, t.Launches[i].ClusterBlocks())
	}
	return blocks
}

// ClusteredSMs returns how many of some SMs, in groups of a size, clusters of so many blocks can fill side by side.
func ClusteredSMs(sms, group, blocks int) int {
	switch {
	case blocks == 1:
		return sms
	case group == 0:
		return 0
	default:
		return (sms/group*(group/blocks) + sms%group/blocks) * blocks
	}
}

// beginGrids makes the barriers of the distributor's grids. Each block that it holds stands for a
// whole cluster, or else for itself.
func (c *Chip) beginGrids(wholeClusters bool) {
	for i := range c.dealer.grids {
		g, l := &c.dealer.grids[i], &c.trace.Launches[c.dealer.stage.First+i]
		if blocks := g.end; l.Classes.Has(trace.GridArrive) {
			if wholeClusters {
				blocks *= g.size
			}
			g.barrier = sm.NewGrid(&c.plan.SM, blocks)
		}
	}
}

// runCoupled is runStage's loop for a coupled stage, in which no turn is longer than so many cycles.
// An SM takes every turn, since a message may wake it at any time.
func (c *Chip) runCoupled(ctx context.Context, nodes []*node, start, turn, earlier int64) error {
	c.beginGrids(false)
	c.agenda = c.agenda[:0]
	// The first clusters go round the SMs, a block to each.
	for round, dealt := 0, true; dealt; round++ {
		dealt = false
		for i := range nodes {
			dealt = c.launchCluster(nodes, i, round, start) || dealt
		}
	}

	for silent := 0; len(c.agenda) > 0; {
		i, now := c.agenda[0].sm, c.agenda[0].time
		n := nodes[i]
		c.retireBlocks(n, now)
		if n.room.resident == 0 {
			c.agenda.drop()
		}
		if n.finished == now && c.launchCluster(nodes, i, sm.MaxWarps, now) {
			for c.launchCluster(nodes, i, sm.MaxWarps, now) {
				continue
			}
			continue // an SM with a lower number may now be first
		}
		if n.room.resident == 0 {
			continue
		}

		if c.l2.BeginTurn(now, turn); len(c.agenda) == 1 {
			c.l2.BeginTurnAlone()
		}
		next := n.sm.Run(now + turn)
		n.now = min(next, now+turn)
		c.agenda.postpone(n.now)
		if silent++; next != sm.Never {
			silent = 0
		}
		if silent > len(c.agenda) {
			if silent = 0; !slices.ContainsFunc(nodes, (*node).canGoOn) {
				return deadlockOf(nodes)
			}
		}
		if c.unreported += turn; c.unreported >= progressEvery {
			if err := ctx.Err(); err != nil {
				return err
			}
			if c.hooks.Progress != nil {
				c.reportProgress(nodes, earlier)
			}
			c.unreported = 0
		}
		if now > c.plan.CycleLimit {
			return c.pastLimit()
		}
	}
	return nil
}

// canGoOn reports whether an SM of a coupled stage will do anything unless it gets a message.
func (n *node) canGoOn() bool { return n.room.resident > 0 && n.sm.Run(n.now) != sm.Never }

func deadlockOf(nodes []*node) error {
	var sms []*sm.SM
	for _, n := range nodes {
		sms = append(sms, &n.sm)
	}
	return FailedError{sm.Deadlock(sms...)}
}

// launchCluster gives an SM a block in cycle now if its whole cluster fits, on SMs that have at most
// so many blocks. An SM that is past that cycle gets its block at the end of its turn.
func (c *Chip) launchCluster(nodes []*node, first, mostResident int, now int64) bool {
	launch, cluster, places := c.dealer.dealCluster(nodes, first, mostResident, c.plan.GroupSMs)
	if places == nil {
		return false
	}
	c.l2.BeginTurnAlone() // as in launchBlock
	l := &c.trace.Launches[launch]
	sms := make([]*sm.SM, len(places))
	for rank, i := range places {
		sms[rank] = &nodes[i].sm
	}
	joined := sm.NewCluster(l, sms, c.dealer.grids[launch-c.dealer.stage.First].barrier)
	for rank, i := range places {
		n, b := nodes[i], sm.Block{Launch: launch, Index: l.BlockOf(cluster, rank)}
		if n.room.resident == 1 {
			n.now = now
			c.agenda.add(appointment[int64]{now, i})
		}
		n.count(c.counts(b))
		n.sm.HoldLauncher(c.dealer.send(now))
		n.sm.LaunchIn(joined, rank, b, nil, n.now)
	}
	return true
}
