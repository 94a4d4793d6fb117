package pareto

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// lattice draws points with whole coordinates, so that ties and copies are common.
func lattice(rng *rand.Rand, n, dims, levels int) [][]float64 {
	points := make([][]float64, n)
	for i := range points {
		for range dims {
			points[i] = append(points[i], float64(rng.IntN(levels)))
		}
	}
	return points
}

// simplex draws points of which none dominates another.
func simplex(rng *rand.Rand, n, dims int) [][]float64 {
	points := lattice(rng, n, dims, 1<<30)
	for _, p := range points {
		p[0] = 0
		for _, x := range p[1:] {
			p[0] -= x
		}
	}
	return points
}

func noWorse(a, b []float64) bool {
	for d := range a {
		if a[d] > b[d] {
			return false
		}
	}
	return true
}

func TestFrontEqualsBruteForce(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for round := range 300 {
		dims := 1 + round%6
		points := append(lattice(rng, rng.IntN(300), dims, 1+rng.IntN(40)), nil)
		if round%5 == 0 {
			points = append(points, simplex(rng, 200, dims)...)
		}
		for i, got := range Front(points) {
			p := points[i]
			want := p != nil && !slices.ContainsFunc(points, func(q []float64) bool {
				return q != nil && noWorse(q, p) && !slices.Equal(q, p)
			})
			if got != want {
				t.Fatalf("round %d: %v is marked %t", round, p, got)
			}
		}
	}
}

func TestHypervolumeCountsDominatedCells(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	const side = 6
	for dims, cells := 1, side; dims <= 4; dims, cells = dims+1, cells*side {
		points, want := lattice(rng, 12, dims, side+2), 0.0
		for cell := range cells {
			corner := make([]float64, dims)
			for d := range corner {
				corner[d], cell = float64(cell%side), cell/side
			}
			if slices.ContainsFunc(points, func(p []float64) bool { return noWorse(p, corner) }) {
				want++
			}
		}
		if got := Hypervolume(points, slices.Repeat([]float64{side}, dims)); got != want {
			t.Errorf("%d objectives: got %v, want %v", dims, got, want)
		}
	}
}

func TestNearestPeelsLayers(t *testing.T) {
	points := [][]float64{{9, 9}, {1, 5}, {2, 6}, nil, {5, 1}, {4, 5}, {6, 2}}
	if got, want := Nearest(points, 4), []int{1, 4, 2, 6}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func BenchmarkFrontOfAMillion(b *testing.B) {
	rng := rand.New(rand.NewPCG(3, 3))
	for _, dims := range []int{2, 3, 5, 8} {
		for _, shape := range []string{"scattered", "all-on-front"} {
			b.Run(fmt.Sprintf("%s/%d", shape, dims), func(b *testing.B) {
				points := lattice(rng, 1_000_000, dims, 1000)
				if shape != "scattered" {
					points = simplex(rng, len(points), dims)
				}
				for b.Loop() {
					Front(points)
				}
			})
		}
	}
}
