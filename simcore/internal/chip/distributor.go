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
	places   []int  // of the latest cluster
}

// grid is a launch's blocks that are still to be dealt.
type grid struct {
	Launch
	next, end int
	// chosen, if not nil, lists the blocks to deal in place of all. Next and end then count in it.
	chosen  []int
	size    int      // of a cluster
	barrier *sm.Grid // if its blocks use one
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
	*d = distributor{stage: s, grids: d.grids[:0], places: d.places, interval: p.BlockTicks, free: now * memory.TicksPerCycle}
	for i := s.First; i < s.End; i++ {
		d.grids = append(d.grids, grid{Launch: p.Launches[i], end: t.Launches[i].GridBlocks, size: t.Launches[i].ClusterBlocks()})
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
		if g.next == g.end || !d.admit(r, d.stage.First+i) {
			continue
		}
		b = sm.Block{Launch: d.stage.First + i, Index: g.next}
		if g.chosen != nil {
			b.Index = g.chosen[g.next]
		}
		g.next++
		return b, true
	}
	return b, false
}

func (d *distributor) fits(r *room, grid int) bool {
	return r.held[grid] < d.grids[grid].Resident && r.free.Holds(d.grids[grid].Footprint)
}

// admit gives a block of a launch its room on an SM, and reports whether it fits.
func (d *distributor) admit(r *room, launch int) bool {
	i := launch - d.stage.First
	if !d.fits(r, i) {
		return false
	}
	r.free.Add(d.grids[i].Footprint, -1)
	r.held[i]++
	r.resident++
	return true
}

// dealCluster is deal for a whole cluster, and returns the SM of each rank if one fits. The given SM
// gets the first block. The others go to the emptiest SMs of its group, and of equals to those that
// follow it. SMs with more than so many blocks get none.
func (d *distributor) dealCluster(nodes []*node, first, mostResident, groupSMs int) (launch, cluster int, places []int) {
	r := &nodes[first].room
	if r.resident > mostResident {
		return 0, 0, nil
	}
	for range d.grids {
		i := r.turn
		r.turn = (i + 1) % len(d.grids)
		g := &d.grids[i]
		if g.next == g.end || !d.fits(r, i) {
			continue
		}
		d.places = append(d.places[:0], first)
		for step := 1; step < groupSMs && g.size > 1; step++ {
			other := first - first%groupSMs + (first+step)%groupSMs
			if other < len(nodes) && nodes[other].room.resident <= mostResident && d.fits(&nodes[other].room, i) {
				d.places = append(d.places, other)
			}
		}
		if len(d.places) < g.size {
			continue
		}
		slices.SortStableFunc(d.places[1:], func(a, b int) int { return nodes[a].room.resident - nodes[b].room.resident })
		for _, place := range d.places[:g.size] {
			d.admit(&nodes[place].room, d.stage.First+i)
		}
		g.next += g.size
		return d.stage.First + i, g.next/g.size - 1, d.places[:g.size]
	}
	return 0, 0, nil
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
