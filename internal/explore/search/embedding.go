package search

import (
	"math"
	"slices"
)

// An embedding places designs in a Euclidean space in which distance predicts
// difference. An ordered axis is one dimension, cut into segments that stretch
// on their own: that is how a model learns that nothing happens above 32 warp
// slots. An unordered axis has a dimension for each level.
type embedding struct {
	space    Space
	dims     int
	segments []segment
}

type segment struct {
	axis, dim int
	from, to  float64 // positions
	only      int     // the level that an unordered segment stands for, or -1
}

const (
	maxSegments  = 7
	maxUnordered = 24 // more levels than this are placed in the order given
)

func newEmbedding(space Space) *embedding {
	e := &embedding{space: space}
	for a, axis := range space {
		n := len(axis.Position)
		if axis.Unordered && n > 2 && n <= maxUnordered {
			for level := range n {
				e.segments = append(e.segments, segment{axis: a, dim: e.dims, only: level})
				e.dims++
			}
			continue
		}
		sorted, cuts := slices.Sorted(slices.Values(axis.Position)), min(n-1, maxSegments)
		for k := range cuts {
			e.segments = append(e.segments, segment{a, e.dims, sorted[k*(n-1)/cuts], sorted[(k+1)*(n-1)/cuts], -1})
		}
		e.dims++
	}
	return e
}

// extents returns how far a design reaches into each segment.
func (e *embedding) extents(design int64) []float64 {
	levels, extents := e.space.levels(design), make([]float64, len(e.segments))
	for k, s := range e.segments {
		switch level := levels[s.axis]; {
		case s.only < 0:
			extents[k] = min(max(e.space[s.axis].Position[level], s.from), s.to) - s.from
		case s.only == level:
			extents[k] = math.Sqrt2 / 4
		}
	}
	return extents
}

// place returns the coordinates of a design under a stretch for each segment.
func (e *embedding) place(extents, stretch []float64) []float64 {
	x := make([]float64, e.dims)
	for k, s := range e.segments {
		x[s.dim] += stretch[k] * extents[k]
	}
	return x
}
