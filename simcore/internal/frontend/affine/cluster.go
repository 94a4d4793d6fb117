package affine

import "github.com/smfarm/smfarm/simcore/internal/frontend/ptx"

// keepRank admits to the template only blocks with the origin's place in their cluster, and sets its rank.
func (w *warp) keepRank() {
	w.rank = w.RankOf(w.algebra.origin)
	for axis, blocks := range w.ClusterShape() {
		w.bound(w.add(variation{form: w.algebra.axis(axis)}, w.clustersAlong(axis), -int64(blocks)), onlyZero)
	}
}

// clustersAlong returns how a cluster's position varies along an axis.
func (w *warp) clustersAlong(axis int) variation {
	return variation{form: w.algebra.divide(w.algebra.axis(axis), 0, int64(w.ClusterShape()[axis]))}
}

// locate returns the memory that a pointer of the template's origin is meant for.
func (w *warp) locate(a *memoryOperand, pointer uint64) ptx.Memory {
	m := w.layout.Locate(a.space, pointer, a.significant>>32 == 0)
	if !a.clusterWide {
		m.Rank = w.rank
	}
	return m
}
