package chip

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/memory"
	"github.com/smfarm/smfarm/simcore/internal/sm"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// distributor is the work distributor. It deals the blocks of a stage in the order
// of their grids, each to an SM that has room for it, and sends them out one at a time.
type distributor struct {
	stage    Stage
	grids    []grid // by launch, from the stage's first
	interval int64  // ticks between two blocks
	free     int64  // ticks
}

// grid is a launch's blocks that are still to be dealt.
type grid struct {
	Launch
	next, end int
	// chosen, if not nil, lists the blocks to deal in place of all. Next and end then count in it.
	chosen []int
}

// room is what the distributor knows of an SM.
type room struct {
	free     Resources
	held     []int // blocks, by grid
	resident int   // blocks
	turn     int   // the grid that is offered the next place
}

// begin starts a stage in cycle now.
func (d *distributor) begin(p *Plan, t *trace.Trace, s Stage, now int64) {
	*d = distributor{stage: s, grids: d.grids[:0], interval: p.BlockTicks, free: now * memory.TicksPerCycle}
	for i := s.First; i < s.End; i++ {
		d.grids = append(d.grids, grid{Launch: p.Launches[i], end: t.Launches[i].GridBlocks})
	}
}

// empty makes an SM's room that of one with no blocks.
func (d *distributor) empty(r *room) {
	*r = room{free: d.stage.Capacity, held: slices.Grow(r.held[:0], len(d.grids))[:len(d.grids)]}
	clear(r.held)
}

// deal returns a block for an SM if one fits. Launches side by side take turns.
func (d *distributor) deal(r *room) (b sm.Block, ok bool) {
	for range d.grids {
		i := r.turn
		r.turn = (i + 1) % len(d.grids)
		g := &d.grids[i]
		if g.next == g.end || r.held[i] == g.Resident || !r.free.Holds(g.Footprint) {
			continue
		}
		b = sm.Block{Launch: d.stage.First + i, Index: g.next}
		if g.chosen != nil {
			b.Index = g.chosen[g.next]
		}
		g.next++
		r.free.Add(g.Footprint, -1)
		r.held[i]++
		r.resident++
		return b, true
	}
	return b, false
}

// send returns the cycle in which a block that is dealt in cycle now reaches its SM.
func (d *distributor) send(now int64) int64 {
	start := max(d.free, now*memory.TicksPerCycle)
	d.free = start + d.interval
	return start / memory.TicksPerCycle
}

// release gives an SM back the room of a block that has retired.
func (d *distributor) release(r *room, b sm.Block) {
	i := b.Launch - d.stage.First
	r.free.Add(d.grids[i].Footprint, 1)
	r.held[i]--
	r.resident--
}
