package pareto

import (
	"cmp"
	"slices"
)

// Hypervolume returns the volume that the points dominate within reference.
// It is exact; each objective past the second multiplies its time by the
// number of points.
func Hypervolume(points [][]float64, reference []float64) float64 {
	inside := slices.DeleteFunc(slices.Clone(points), func(p []float64) bool {
		return len(p) == 0 || !Dominates(p, reference)
	})
	last := len(reference) - 1
	slices.SortFunc(inside, func(a, b []float64) int { return cmp.Compare(a[last], b[last]) })
	var volume, section float64
	var below [][]float64
	for i, p := range inside {
		switch last {
		case 0:
			section = 1
		case 1:
			section = max(section, reference[0]-p[0])
		default:
			below = append(below, p[:last])
			section = Hypervolume(below, reference[:last])
		}
		next := reference
		if i+1 < len(inside) {
			next = inside[i+1]
		}
		volume += section * (next[last] - p[last])
	}
	return volume
}

// Bounds returns the best and the worst value of each objective among points,
// of which there is at least one.
func Bounds(points [][]float64) (best, worst []float64) {
	best, worst = slices.Clone(points[0]), slices.Clone(points[0])
	for _, p := range points {
		for d, x := range p {
			best[d], worst[d] = min(best[d], x), max(worst[d], x)
		}
	}
	return best, worst
}
