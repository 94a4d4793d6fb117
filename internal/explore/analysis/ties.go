package analysis

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/simcore"
)

// Tie says that the model cannot tell a design's speed from another's.
type Tie struct {
	Design int64 `json:"design"`
	// With is the smallest chip that it is tied with.
	With int64 `json:"with"`
	// Scatter is the range of the ratio of their speeds over the reruns.
	Scatter float64 `json:"scatter"`
}

// nudges are changes that no architect would care about. They reorder events,
// and so show the scatter of a design's cycle counts.
var nudges = []struct{ dram, l2, launch int }{{+3, 0, 0}, {-2, +1, 0}, {0, -1, +1}, {+1, +2, +3}}

func nudged(c simcore.Config, k int) simcore.Config {
	moved := c
	moved.DRAMLatency += nudges[k].dram
	moved.L2Latency += nudges[k].l2
	moved.BlockLaunchCycles += nudges[k].launch
	if moved.Validate() != nil {
		return c
	}
	return moved
}

// finalists returns the designs that a user would choose between: the knee, the
// fastest, and those on or just behind the front that are closest to them in speed.
func (s *study) finalists(knee Score) []Score {
	fastest := slices.MaxFunc(s.front, func(a, b Score) int { return cmp.Compare(a.Speedup, b.Speedup) })
	pool := slices.Clone(s.front)
	if len(pool) < s.Finalists {
		pool = slices.Clone(s.near[:min(len(s.near), s.Finalists)])
	}
	distance := func(x Score) float64 {
		if x.Design == knee.Design || x.Design == fastest.Design {
			return -1
		}
		return min(math.Abs(math.Log(x.Speedup/knee.Speedup)), math.Abs(math.Log(x.Speedup/fastest.Speedup)))
	}
	slices.SortStableFunc(pool, func(a, b Score) int { return cmp.Compare(distance(a), distance(b)) })
	if pool = pool[:min(len(pool), s.Finalists)]; len(pool) < 2 {
		return nil
	}
	slices.SortStableFunc(pool, func(a, b Score) int { return cmp.Compare(a.ChipAreaMM2, b.ChipAreaMM2) })
	return pool
}

// ties reruns the finalists under every nudge. Two are tied if the mean gap
// between their speeds is no larger than the range of that gap; what a nudge
// does to both alike cancels out.
func (s *study) ties(ctx context.Context, finalists []Score) ([]Tie, error) {
	var points []sweep.Point
	for _, f := range finalists {
		for k := range nudges {
			for c := range s.ConditionCount() {
				point := s.Point(f.Design, c)
				point.Config = nudged(point.Config, k)
				points = append(points, point)
			}
		}
	}
	results, err := s.simulate(ctx, points)
	if err != nil {
		return nil, err
	}
	speeds := make([][]float64, len(finalists)) // logarithms
	for i, f := range finalists {
		speeds[i] = []float64{math.Log(f.Speedup)}
		for range nudges {
			rerun := ScoreDesign(s.Plan, f.Design, results[:s.RunsPerDesign()], s.baseline)
			speeds[i] = append(speeds[i], math.Log(cmp.Or(rerun.Speedup, f.Speedup)))
			results = results[s.RunsPerDesign():]
		}
	}
	var ties []Tie
	for i, f := range finalists {
		for j, other := range finalists {
			if gap, scatter := gapBetween(speeds[i], speeds[j]); i != j && gap <= scatter {
				ties = append(ties, Tie{f.Design, other.Design, math.Expm1(scatter)})
				break
			}
		}
	}
	return ties, nil
}

func gapBetween(a, b []float64) (mean, scatter float64) {
	low, high := math.Inf(1), math.Inf(-1)
	for k := range a {
		gap := a[k] - b[k]
		mean, low, high = mean+gap/float64(len(a)), min(low, gap), max(high, gap)
	}
	return math.Abs(mean), high - low
}
