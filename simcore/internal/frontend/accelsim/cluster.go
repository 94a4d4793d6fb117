package accelsim

import "github.com/smfarm/smfarm/simcore/internal/trace"

// rankShift is where an address of shared memory has the rank of its block.
const rankShift = 24

// clusters gathers the shape of a launch's clusters, which only the blocks tell.
type clusters struct {
	shape [3]int
	rank  int // of the block being read
	ranks int // one more than the highest that a block has or reaches
}

// clusterLine reads the line if it is one of those that place a block in its cluster.
func (f *file) clusterLine() bool {
	const most = trace.MaxClusterBlocks
	switch {
	case f.keyed("cluster id"): // it follows from the block and the shape
	case f.keyed("cluster cta"):
		for axis, at := range f.triple("a place in a cluster", [3]int{most, most, most}) {
			f.clusters.shape[axis] = max(f.clusters.shape[axis], at+1)
		}
	case f.keyed("cluster rank"):
		f.clusters.rank = f.reach(uint64(f.count("a rank in a cluster", most-1)) << rankShift)
	default:
		return false
	}
	f.extended = true
	return true
}

// reach returns the rank of the block that an address of shared memory lies in.
func (f *file) reach(address uint64) int {
	rank := int(address >> rankShift % trace.MaxClusterBlocks)
	f.clusters.ranks = max(f.clusters.ranks, rank+1)
	return rank
}

// placeShared returns Cluster if an access reaches another block's shared memory, and rewrites its addresses for that space.
func (f *file) placeShared(mask uint64) trace.Space {
	space := trace.Shared
	for lane := range lanes(mask) {
		address := &f.addresses[lane]
		rank := f.reach(*address - f.sharedBase)
		if *address = trace.ClusterAddress(rank, *address%windowBytes); rank != f.clusters.rank {
			space = trace.Cluster
		}
	}
	return space
}

// finishClusters gives the launch the shape that its blocks have shown.
func (f *file) finishClusters() {
	g := trace.Geometry{Cluster: f.clusters.shape}
	switch blocks := g.ClusterBlocks(); {
	case f.clusters.ranks > blocks:
		f.fail("the trace reaches rank %d of a cluster, but its clusters have %d blocks", f.clusters.ranks-1, blocks)
	case blocks == 1:
	case blocks > trace.MaxClusterBlocks || f.grid[0]%g.Cluster[0]+f.grid[1]%g.Cluster[1]+f.grid[2]%g.Cluster[2] != 0:
		f.fail("clusters of %v blocks pass the limit of %d, or do not divide the grid %v", g.Cluster, trace.MaxClusterBlocks, f.grid)
	default:
		f.launch.Grid, f.launch.Cluster = f.grid, g.Cluster
	}
}
