package search

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/smfarm/smfarm/internal/explore/pareto"
)

const (
	samples         = 96   // joint draws from the surrogates
	probeCount      = 1024 // lines along which hypervolume is measured
	referenceMargin = 0.1  // how far past the worst seen an objective still counts, of its range
	// Users look first at the front of the first two objectives alone, so this
	// share of the probes puts no bound on each further one.
	unbounded = 0.8
)

// outcome is what a candidate achieves in one sample of the surrogates.
type outcome struct {
	sample     int
	objectives []float64
}

// choose takes n designs from the shortlist, each the one that adds most
// hypervolume on average over the samples, given those taken before it.
func (g *generation) choose(shortlist []candidate, n int) []int64 {
	outcomes := g.sampleOutcomes(shortlist)
	v := g.newVolume(outcomes)
	gains := make([]float64, len(shortlist))
	for i := range gains {
		gains[i] = math.Inf(1)
	}
	var picked []int64
	for len(picked) < min(n, len(shortlist)) {
		// Gains only shrink, so a stale one is a bound, and few need renewing.
		i := slices.Index(gains, slices.Max(gains))
		if gain := shortlist[i].chance * v.add(outcomes[i], false); gain < gains[i] {
			gains[i] = gain
			continue
		}
		v.add(outcomes[i], true)
		picked, gains[i] = append(picked, shortlist[i].design), -1
	}
	return picked
}

// sampleOutcomes returns, for each candidate, the samples in which it reaches the front.
func (g *generation) sampleOutcomes(shortlist []candidate) [][]outcome {
	if len(shortlist) == 0 {
		return nil
	}
	var draws []*mat.Dense
	for _, s := range g.measures {
		draws = append(draws, s.draw(g.rng, designsOf(shortlist), samples))
	}
	outcomes, measured := make([][]outcome, len(shortlist)), make([]float64, len(draws))
	for i, c := range shortlist {
		for w := range samples {
			for m, draw := range draws {
				measured[m] = draw.At(w, i)
			}
			p := c.judge(measured)
			if p != nil && !slices.ContainsFunc(g.front, func(q []float64) bool { return pareto.Dominates(q, p) }) {
				outcomes[i] = append(outcomes[i], outcome{w, p})
			}
		}
	}
	return outcomes
}

// A volume estimates the hypervolume of the front in each sample, for any number
// of objectives. A probe is a bound on all objectives but the first; the volume
// is the sum over the probes of the best first objective within the bound.
type volume struct {
	probes [][]float64 // by rising second objective
	level  [][]float64 // by sample and probe
}

func (g *generation) newVolume(outcomes [][]outcome) *volume {
	points := slices.Clone(g.front)
	for _, list := range outcomes {
		for _, o := range list {
			points = append(points, o.objectives)
		}
	}
	if len(points) == 0 {
		return &volume{}
	}
	best, worst := pareto.Bounds(points)
	if g.front != nil {
		worst = g.worst
	}
	v := &volume{probes: make([][]float64, probeCount)}
	for k := range v.probes {
		probe := make([]float64, len(best))
		for d := range probe {
			share := g.rng.Float64()
			if d == 1 {
				share = (float64(k) + share) / probeCount
			}
			probe[d] = best[d] + share*(1+referenceMargin)*(worst[d]-best[d])
			if d > 1 && g.rng.Float64() < unbounded {
				probe[d] = math.Inf(1)
			}
		}
		v.probes[k] = probe
	}
	floor := worst[0] + referenceMargin*(worst[0]-best[0])
	v.level = [][]float64{slices.Repeat([]float64{floor}, probeCount)}
	for _, p := range g.front {
		v.add([]outcome{{0, p}}, true)
	}
	for len(v.level) < samples {
		v.level = append(v.level, slices.Clone(v.level[0]))
	}
	return v
}

// add returns the volume that the outcomes add, summed over their samples, and
// makes them part of the front if keep is set.
func (v *volume) add(outcomes []outcome, keep bool) (gain float64) {
	for _, o := range outcomes {
		p, level, first := o.objectives, v.level[o.sample], 0
		if len(p) > 1 {
			first, _ = slices.BinarySearchFunc(v.probes, p[1], func(probe []float64, x float64) int { return cmp.Compare(probe[1], x) })
		}
		for k := first; k < len(level); k++ {
			if p[0] < level[k] && within(p, v.probes[k]) {
				if gain += level[k] - p[0]; keep {
					level[k] = p[0]
				}
			}
		}
	}
	return gain
}

// within reports whether p meets the probe's bounds past the second objective.
func within(p, probe []float64) bool {
	for d := 2; d < len(p); d++ {
		if p[d] > probe[d] {
			return false
		}
	}
	return true
}
