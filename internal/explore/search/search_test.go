package search

import (
	"math"
	"slices"
	"testing"

	"github.com/smfarm/smfarm/internal/explore/pareto"
)

func TestShuffleIsAPermutation(t *testing.T) {
	for _, size := range []int64{1, 2, 3, 16, 17, 1000, 4096} {
		seen := make([]bool, size)
		for i := range size {
			seen[Shuffle(7, size, i)] = true
		}
		if slices.Contains(seen, false) {
			t.Errorf("size %d: an element is missing", size)
		}
	}
	var top int64
	for i := range int64(100) {
		top = max(top, Shuffle(7, 1<<62, i))
	}
	if top < 1<<61 {
		t.Errorf("100 draws from 2^62 reach only %d", top)
	}
}

func evenSpace(levels ...int) Space {
	var s Space
	for _, n := range levels {
		var a Axis
		for i := range n {
			a.Position = append(a.Position, float64(i)/float64(max(n-1, 1)))
		}
		s = append(s, a)
	}
	return s
}

// machine is a made-up chip whose time is the sum of three bottlenecks. Its
// fourth axis only costs area, and it runs only if the fifth is high enough.
type machine struct{ Space }

func (m machine) area(design int64) float64 {
	l := m.levels(design)
	return float64(10 + 3*l[0] + 2*l[1] + l[2] + l[3] + l[4])
}

func (m machine) observe(design int64) Observation {
	l := m.levels(design)
	if l[4] < 3 {
		return Observation{Design: design}
	}
	time := 4/float64(1+l[0]) + 2/float64(1+min(l[1], 3)) + 1/float64(1+l[2])
	return Observation{design, []float64{-math.Log(time)}}
}

func (m machine) judge(design int64) Judge {
	return func(measured []float64) []float64 { return []float64{-math.Exp(measured[0]), m.area(design)} }
}

func (m machine) search(budget int64) (seen []Observation) {
	a := Adaptive{Space: m.Space, Budget: budget, Seed: 1, Contains: func(int64) bool { return true }, Judge: m.judge}
	for next := a.Next(nil); len(next) > 0; next = a.Next(seen) {
		for _, design := range next {
			seen = append(seen, m.observe(design))
		}
	}
	return seen
}

func (m machine) volume(seen []Observation) float64 {
	var points [][]float64
	for _, o := range seen {
		if o.Measured != nil {
			points = append(points, m.judge(o.Design)(o.Measured))
		}
	}
	return pareto.Hypervolume(points, []float64{0, 45})
}

func TestAdaptiveFindsTheFrontAndAvoidsWhatCannotRun(t *testing.T) {
	m := machine{evenSpace(6, 6, 6, 4, 6)}
	var all []Observation
	for design := range m.Size() {
		all = append(all, m.observe(design))
	}
	seen := m.search(120)
	if missed := 1 - m.volume(seen)/m.volume(all); missed > 0.01 {
		t.Errorf("%d of %d designs miss %.1f%% of the hypervolume", len(seen), len(all), 100*missed)
	}
	// Half of the space cannot run, and that half is the cheaper one.
	if wasted := slices.DeleteFunc(seen[40:], func(o Observation) bool { return o.Measured != nil }); len(wasted) > 12 {
		t.Errorf("%d of the last 80 designs could not run", len(wasted))
	}
}

func TestAdaptiveExhaustsASmallSpace(t *testing.T) {
	for _, m := range []machine{{evenSpace(3, 1, 2, 1, 6)}, {evenSpace(3, 3, 1, 1, 2)}, {evenSpace(1, 1, 1, 1, 1)}} {
		visits := make([]int, m.Size())
		for _, o := range m.search(50) {
			visits[o.Design]++
		}
		if slices.Min(visits) != 1 || slices.Max(visits) != 1 {
			t.Errorf("visits: %v", visits)
		}
	}
}
