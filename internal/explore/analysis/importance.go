package analysis

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/simcore"
)

// Axis is what one swept parameter did to speed.
type Axis struct {
	Name string `json:"name"`
	// Importance is its share, from 0 to 1, of the variance of the logarithm of
	// speed-up that the axes explain one at a time. It is 0 for a condition.
	Importance float64 `json:"importance"`
	// Inert is set if designs that differ only in it were always equally fast.
	Inert     bool `json:"inert"`
	Condition bool `json:"condition"`
}

// digit reads one axis out of an index.
type digit struct{ stride, levels int64 }

func (d digit) of(index int64) int64          { return index / d.stride % d.levels }
func (d digit) with(index, level int64) int64 { return index + (level-d.of(index))*d.stride }

func digitsOf(axes []sweep.Axis) []digit {
	digits, stride := make([]digit, len(axes)), int64(1)
	for a, axis := range slices.Backward(axes) {
		digits[a] = digit{stride, int64(len(axis.Values))}
		stride *= digits[a].levels
	}
	return digits
}

// axes reports on every axis and condition that has more than one value.
func (s *study) axes(ctx context.Context) ([]Axis, error) {
	var axes []Axis
	var total float64
	space := s.Axes()
	digits := digitsOf(space)
	for a, variance := range mainEffects(s.scores, space) {
		if digits[a].levels == 1 {
			continue
		}
		inert, err := s.isInert(ctx, digits[a])
		if err != nil {
			return nil, err
		}
		if inert {
			variance = 0
		}
		axes, total = append(axes, Axis{Name: space[a].Name, Importance: variance, Inert: inert}), total+variance
	}
	for a := range axes {
		axes[a].Importance /= max(total, tiny)
	}
	slices.SortStableFunc(axes, func(a, b Axis) int { return cmp.Compare(b.Importance, a.Importance) })
	for a, d := range digitsOf(s.Conditions) {
		if d.levels > 1 {
			axes = append(axes, Axis{Name: s.Conditions[a].Name, Inert: s.isInertCondition(d), Condition: true})
		}
	}
	return axes, nil
}

// mainEffects fits the logarithm of speed-up as a sum of one effect per axis,
// by backfitting, and returns each effect's variance. Unlike plain means by
// value, that is fair when a search or a filter has correlated the axes.
func mainEffects(scores []Score, axes []sweep.Axis) []float64 {
	n, residuals, mean := float64(len(scores)), make([]float64, len(scores)), 0.0
	for i := range scores {
		residuals[i] = math.Log(scores[i].Speedup)
		mean += residuals[i] / n
	}
	for i := range residuals {
		residuals[i] -= mean
	}
	// Few designs on a long axis would explain anything, so its values share bins.
	most := min(max(int64(len(scores)/(4*max(len(axes), 1))), 4), 32)
	bins, effects := make([][]uint8, len(axes)), make([][]float64, len(axes))
	for a, d := range digitsOf(axes) {
		count := min(d.levels, most)
		effects[a] = make([]float64, count)
		for i := range scores {
			bins[a] = append(bins[a], uint8(d.of(scores[i].Design)*count/d.levels))
		}
	}
	for range 20 {
		for a, effect := range effects {
			sums, counts := make([]float64, len(effect)), make([]float64, len(effect))
			for i, b := range bins[a] {
				sums[b] += residuals[i]
				counts[b]++
			}
			for b := range effect {
				sums[b] /= max(counts[b], 1)
				effect[b] += sums[b]
			}
			for i, b := range bins[a] {
				residuals[i] -= sums[b]
			}
		}
	}
	variances := make([]float64, len(axes))
	for a, effect := range effects {
		for _, b := range bins[a] {
			variances[a] += effect[b] * effect[b] / n
		}
	}
	return variances
}

// probedDesigns is how many designs are moved to both ends of an axis for which
// a search has left no evidence of an effect.
const probedDesigns = 3

func (s *study) isInert(ctx context.Context, d digit) (bool, error) {
	speedups, compared := make(map[int64]float64, len(s.scores)), false
	for i := range s.scores {
		line, speedup := d.with(s.scores[i].Design, 0), s.scores[i].Speedup
		if other, ok := speedups[line]; ok && other != speedup {
			return false, nil
		} else if ok {
			compared = true
		}
		speedups[line] = speedup
	}
	if s.Search.Strategy == sweep.Grid {
		return compared, nil
	}
	for k := range min(probedDesigns, len(s.scores)) {
		from := s.scores[(len(s.scores)-1)*k/max(min(probedDesigns, len(s.scores))-1, 1)]
		for _, level := range []int64{0, d.levels - 1} {
			moved, err := s.try(ctx, d.with(from.Design, level))
			if err != nil || moved.Ran && moved.Speedup != from.Speedup {
				return false, err
			}
			compared = compared || moved.Ran && moved.Design != from.Design
		}
	}
	return compared, nil
}

// try simulates and scores a design that the campaign may not hold.
func (s *study) try(ctx context.Context, index int64) (Score, error) {
	e := newEntrant(s.Plan, index, nil)
	if !s.Contains(index) || slices.ContainsFunc(e.points, func(p sweep.Point) bool { return p.Invalid != "" }) {
		return Score{}, nil
	}
	var err error
	e.runs, err = s.simulate(ctx, e.points)
	return e.score(s.Plan, s.Cost, s.baseline), err
}

// isInertCondition compares the times of the baseline and the designs near the front.
func (s *study) isInertCondition(d digit) bool {
	d.stride *= int64(len(s.Workloads))
	same := func(runs []simcore.Result) bool {
		for i := range runs {
			if first := &runs[d.with(int64(i), 0)]; runs[i].Seconds != first.Seconds || runs[i].Copies != first.Copies {
				return false
			}
		}
		return true
	}
	return same(s.baseline) && !slices.ContainsFunc(s.entrants, func(e *entrant) bool { return !same(e.runs) })
}
