package ptx

import (
	"fmt"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// rankShift is where an address in shared memory has the rank of its block in the cluster, as on a GPU.
const rankShift = 24

// cluster is blocks that run together. In a launch without clusters, each block is one.
type cluster struct {
	index   int      // in the grid
	blocks  []*block // by rank
	warps   []*warp  // those of one block after another's
	logs    []*trace.Log
	running int // warps that have not finished
	cost    int64

	arrived, completions int // at its barrier: warps this time, and times that all have come

	stall
	surplus map[mbarrier]*op // those with more bytes than were expected, and the latest copy to each
}

// ClusterShape returns the blocks of a cluster along each axis: the launch's, or else the kernel's.
func (l *Launch) ClusterShape() [3]int {
	for _, shape := range [...][3]int{l.Cluster, l.Entry.ClusterBlocks} {
		if shape != ([3]int{}) {
			return shape
		}
	}
	return [3]int{1, 1, 1}
}

// CheckCluster returns why the launch's grid cannot be cut into its clusters, or nil.
func (l *Launch) CheckCluster() error {
	shape, e := l.ClusterShape(), l.Entry
	switch {
	case e.ClusterBlocks != [3]int{} && shape != e.ClusterBlocks:
		return fmt.Errorf("kernel %s requires a cluster of %s blocks (.reqnctapercluster), not %s", e.Name, extent(e.ClusterBlocks), extent(shape))
	case slices.Min(shape[:]) < 1 || volume(shape) > trace.MaxClusterBlocks:
		return fmt.Errorf("a cluster has 1 to %d blocks, not %s", trace.MaxClusterBlocks, extent(shape))
	case l.Grid[0]%shape[0]+l.Grid[1]%shape[1]+l.Grid[2]%shape[2] != 0:
		return fmt.Errorf("a grid of %s blocks is not a whole number of clusters of %s", extent(l.Grid), extent(shape))
	}
	return nil
}

// ClusterOf returns the indices in the grid of the blocks that share a cluster with one, by rank.
func (l *Launch) ClusterOf(block int) []int {
	g := trace.Geometry{Grid: l.Grid, Cluster: l.ClusterShape()}
	index, blocks := clusterIndex(&g, block), make([]int, g.ClusterBlocks())
	for rank := range blocks {
		blocks[rank] = g.BlockOf(index, rank)
	}
	return blocks
}

func clusterIndex(g *trace.Geometry, block int) (index int) {
	for axis, at := range slices.Backward(new(coordinates(block, g.Grid))[:]) {
		index = index*(g.Grid[axis]/g.Cluster[axis]) + at/g.Cluster[axis]
	}
	return index
}

// chooseClusters lists those that hold the launch's Blocks.
func (m *machine) chooseClusters() {
	m.geometry, m.chosen = trace.Geometry{Grid: m.Grid, Cluster: m.ClusterShape()}, nil
	if m.Blocks == nil || m.meetsAcrossGrid() {
		return
	}
	m.chosen = make([]int, 0, len(m.Blocks))
	listed := map[int]bool{}
	for _, block := range m.Blocks {
		if index := clusterIndex(&m.geometry, block); !listed[index] {
			m.chosen, listed[index] = append(m.chosen, index), true
		}
	}
}

// clusterCount returns the number of clusters to execute.
func (m *machine) clusterCount() int {
	if m.chosen != nil {
		return len(m.chosen)
	}
	return int(volume(m.Grid)) / m.geometry.ClusterBlocks()
}

// clusterAt returns the index in the grid of the n-th cluster to execute.
func (m *machine) clusterAt(n int) int {
	if m.chosen != nil {
		return m.chosen[n]
	}
	return n
}

// findShared sets a region to the shared memory that an address is meant for. Only an access to the
// cluster's memory heeds the rank in it. An address with no block's rank is out of the own block's bounds.
func (w *warp) findShared(r *region, a *access, address uint64) {
	r.block = w.block
	rank := uint64(w.block.rank)
	if peers := w.block.cluster.blocks; address>>rankShift < uint64(len(peers)) {
		if rank = address >> rankShift; a.clusterWide {
			r.block = peers[rank]
		}
	}
	r.data, r.size, r.space, r.origin = r.block.shared, uint64(len(r.block.shared)), trace.Shared, r.origin+rank<<rankShift
}

// ClusterSpecial returns how to find a special register that describes the cluster of the block at a position, or nil.
func ClusterSpecial(name string) func(l *Launch, block [3]int) int {
	register, component, _ := strings.Cut(name, ".")
	if axis := strings.Index("xyz", component); len(component) == 1 && axis >= 0 {
		return map[string]func(l *Launch, block [3]int) int{
			"%clusterid":      func(l *Launch, block [3]int) int { return block[axis] / l.ClusterShape()[axis] },
			"%nclusterid":     func(l *Launch, _ [3]int) int { return l.Grid[axis] / l.ClusterShape()[axis] },
			"%cluster_ctaid":  func(l *Launch, block [3]int) int { return block[axis] % l.ClusterShape()[axis] },
			"%cluster_nctaid": func(l *Launch, _ [3]int) int { return l.ClusterShape()[axis] },
		}[register]
	}
	return map[string]func(l *Launch, block [3]int) int{
		"%cluster_ctarank":  (*Launch).RankOf,
		"%cluster_nctarank": func(l *Launch, _ [3]int) int { return int(volume(l.ClusterShape())) },
		"%is_explicit_cluster": func(l *Launch, _ [3]int) int {
			return int(bit(l.Cluster != [3]int{} || l.Entry.ClusterBlocks != [3]int{}))
		},
	}[name]
}

// RankOf returns the rank in its cluster of the block at a position.
func (l *Launch) RankOf(block [3]int) (rank int) {
	for axis, blocks := range slices.Backward(new(l.ClusterShape())[:]) {
		rank = rank*blocks + block[axis]%blocks
	}
	return rank
}

// addRank moves the addresses of shared variables in a fresh frame to the warp's own block.
func (w *warp) addRank(f *frame) {
	for _, i := range f.sharedConstants {
		f.fill(f.constantRows[i], f.values[i]+uint64(w.block.rank)<<rankShift)
	}
}

func (c constant) inShared() bool { return c.variable != nil && c.variable.Space == syntax.SpaceShared }

// clusterBarrier decodes barrier.cluster.
func (d *decoder) clusterBarrier() {
	d.skipOrdering()
	d.Take("aligned")
	if d.Take("wait") {
		d.op.gate = clusterGate
		d.does(trace.ClusterWait, func(*warp, uint64) {})
		return
	}
	d.require(d.Take("arrive"))
	d.op.syncPoint, d.op.recordsItself = &syncPoint{members: noRow, sent: noRow, barrier: noRow}, true
	d.does(trace.ClusterArrive, (*warp).arriveInCluster)
}

// arriveInCluster counts the warp once, however many ways its lanes have come by.
func (w *warp) arriveInCluster(active uint64) {
	c, counts := w.block.cluster, lowest(active) == lowest(w.present)
	if w.log != nil {
		w.log.Exec(w.task.inst, active*bit(counts))
	}
	switch {
	case !counts:
	case w.clusterArrivals > c.completions:
		w.failWarp("arrives at the cluster's barrier again, before all other warps have arrived once")
	default:
		w.clusterArrivals++
		c.arrived++
		c.completeIfAllArrived()
	}
}

func (c *cluster) completeIfAllArrived() {
	if c.arrived > 0 && c.arrived >= c.running {
		c.arrived, c.completions = 0, c.completions+1
	}
}

// retire notes that a warp has finished, so that the cluster's barrier waits for it no longer.
func (c *cluster) retire(w *warp) {
	if c.running--; w.clusterArrivals > c.completions {
		c.arrived--
	}
	c.completeIfAllArrived()
}

var clusterGate = &gate{
	isOpen: func(w *warp, _ uint64) bool { return w.block.cluster.completions >= w.clusterArrivals },
	describe: func(w *warp, _ uint64) string {
		return fmt.Sprintf("the cluster's barrier (%d of %d warps have arrived)", w.block.cluster.arrived, w.block.cluster.running)
	},
}
