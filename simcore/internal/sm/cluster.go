package sm

import "github.com/smfarm/smfarm/simcore/internal/trace"

// Cluster is blocks that run at the same time, each on an SM of its own, and send each other
// messages. None takes less than ClusterLatency, so SMs may run that far apart in time.
// A block of a launch without clusters is a cluster of one.
type Cluster struct {
	members []member // by rank
	barrier rendezvous
	grid    *Grid
}

// Grid is the barrier of all blocks of a launch.
type Grid struct{ barrier rendezvous }

// NewGrid returns the barrier for so many blocks. No message of it takes less than GridTrip.
func NewGrid(p *Params, blocks int) *Grid {
	return &Grid{rendezvous{expected: blocks, latency: 2 * p.Async.GridTrip, release: gridRelease}}
}

// NewCluster returns a cluster of a launch that is to run on some SMs, by rank. The grid is nil
// unless the launch uses its barrier.
func NewCluster(l *trace.Launch, sms []*SM, grid *Grid) *Cluster {
	p := &sms[0].params
	c := &Cluster{members: make([]member, len(sms)), grid: grid}
	// Arrivals go to one SM, and the release comes back.
	c.barrier = rendezvous{expected: len(sms) * l.WarpsPerBlock, latency: 2 * p.Async.ClusterLatency, release: clusterRelease}
	if len(sms) == 1 {
		c.barrier.latency = p.BarrierCycles
	}
	for rank, m := range sms {
		b := &c.members[rank]
		*b = member{sm: m, cluster: c, rank: rank}
		if l.Classes.Has(trace.ClusterArrive) {
			c.barrier.members = append(c.barrier.members, b)
		}
		if grid != nil {
			grid.barrier.members = append(grid.barrier.members, b)
		}
	}
	return c
}

// member returns the block of a rank. A trace that names a rank beyond the cluster reaches one within it.
func (c *Cluster) member(rank int) *member { return &c.members[rank%len(c.members)] }

// join makes a block that has taken its slots a member of its cluster.
func (m *SM) join(own *member, slot uint8, l *trace.Launch) {
	b := m.blocks[slot]
	b.member, own.block, own.slot, own.warps = own, b, slot, make([]asyncWarp, len(b.slots))
	var group *warpgroup
	for i, slot := range b.slots {
		if i%trace.GroupWarps == 0 {
			group = &warpgroup{warps: own.warps[i:min(i+trace.GroupWarps, len(own.warps))]}
		}
		own.warps[i] = asyncWarp{warp: m.warps[slot], member: own, group: group, index: i, registers: l.Registers}
	}
}

// leave takes a warp that has ended in cycle now out of its cluster's barrier.
func (b *block) leave(w *warp, now int64) {
	if own := b.member; own != nil {
		own.cluster.barrier.leave(own.warps[b.indexOf(w)].clusterArrival, now)
	}
}

// rendezvous is a barrier across SMs, at which arriving and waiting are separate. Its uses are
// counted from 1. Since SMs run a little apart, arrivals may come in any order of time.
type rendezvous struct {
	members           []*member // that hear of a release
	expected, arrived int       // warps of a cluster, or blocks of a grid
	released          uint32    // uses
	latest, latency   int64
	release           eventKind
}

// arrive counts an arrival in some cycle, unless its last, which it updates, is at the current use.
func (r *rendezvous) arrive(last *uint32, cycle int64) {
	if *last <= r.released {
		*last, r.arrived = r.released+1, r.arrived+1
		r.releaseIfComplete(cycle)
	}
}

// leave makes the barrier do without one that has ended, and arrived last at the given use.
func (r *rendezvous) leave(last uint32, cycle int64) {
	if r.expected--; last > r.released {
		r.arrived--
	}
	r.releaseIfComplete(cycle)
}

func (r *rendezvous) releaseIfComplete(cycle int64) {
	if r.latest = max(r.latest, cycle); r.arrived == 0 || r.arrived < r.expected {
		return
	}
	r.arrived, r.released = 0, r.released+1
	for _, b := range r.members {
		b.sm.post(event{cycle: r.latest + r.latency, kind: r.release, to: b, signal: trace.Signal{Value: r.released}})
	}
}
