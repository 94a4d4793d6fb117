package trace

// MaxClusterBlocks is the size of the largest cluster.
const MaxClusterBlocks = 16

// rankShift is where an address of the Cluster space has the rank of its block.
const rankShift = 24

// ClusterAddress returns the address, in the Cluster space, of an offset in a block's shared memory.
func ClusterAddress(rank int, offset uint64) uint64 { return uint64(rank)<<rankShift | offset }

// ClusterBlocks returns the number of blocks in a cluster, which is 1 for a launch without clusters.
func (g *Geometry) ClusterBlocks() int {
	return max(g.Cluster[0], 1) * max(g.Cluster[1], 1) * max(g.Cluster[2], 1)
}

// BlockOf returns the index in the grid of a cluster's block. Clusters are numbered, and
// ranked within, with x varying fastest.
func (g *Geometry) BlockOf(cluster, rank int) int {
	if g.ClusterBlocks() == 1 {
		return cluster
	}
	shape, clusters := g.clusterShape()
	outer, inner := Position(cluster, clusters), Position(rank, shape)
	var index int
	for axis := len(shape) - 1; axis >= 0; axis-- {
		index = index*g.Grid[axis] + outer[axis]*shape[axis] + inner[axis]
	}
	return index
}

// ClusterOf is the reverse of BlockOf.
func (g *Geometry) ClusterOf(index int) (cluster, rank int) {
	if g.ClusterBlocks() == 1 {
		return index, 0
	}
	shape, clusters := g.clusterShape()
	position := Position(index, g.Grid)
	for axis := len(shape) - 1; axis >= 0; axis-- {
		cluster, rank = cluster*clusters[axis]+position[axis]/shape[axis], rank*shape[axis]+position[axis]%shape[axis]
	}
	return cluster, rank
}

// clusterShape returns the extents of a cluster in blocks, and those of the grid in clusters.
func (g *Geometry) clusterShape() (shape, clusters [3]int) {
	for axis := range shape {
		shape[axis] = max(g.Cluster[axis], 1)
		clusters[axis] = g.Grid[axis] / shape[axis]
	}
	return shape, clusters
}
