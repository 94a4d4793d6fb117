package search

import (
	"cmp"
	"math"
	"slices"
)

// candidate is a design that has not been simulated.
type candidate struct {
	design int64
	judge  Judge
	chance float64 // that it runs at all
	// margin is how far it passes the front if the surrogates erred in its
	// favour, as a share of the objectives' ranges; negative if it falls short.
	margin float64
	rival  int // the point of the front that sets the margin
}

const (
	shortlistSize = 300
	breedRounds   = 5
	broodSize     = 700
	optimism      = 2.0 // standard deviations
	minChance     = 0.25
)

// shortlist returns up to n promising designs, spread along the front, best
// first. It breeds them on the surrogates, so its cost is the same in any space.
func (g *generation) shortlist(n int) []candidate {
	var pool []candidate
	tried, parents := map[int64]bool{}, g.leaders
	for round := range breedRounds {
		var brood []candidate
		for try := 0; try < 8*broodSize && len(brood) < broodSize; try++ {
			design := g.Space.mutate(g.rng, parents[g.rng.IntN(len(parents))], parents[g.rng.IntN(len(parents))])
			if round == 0 && try%2 == 0 {
				design = g.rng.Int64N(g.Space.Size())
			}
			if g.taken[design] || tried[design] {
				continue
			}
			if tried[design] = true; !g.Contains(design) {
				continue
			}
			if judge := g.Judge(design); judge != nil {
				brood = append(brood, candidate{design: design, judge: judge, chance: 1})
			}
		}
		pool = spread(append(pool, g.appraise(brood)...), n)
		parents = append(designsOf(pool[:min(len(pool), n/4)]), g.leaders...)
	}
	return pool
}

func designsOf(candidates []candidate) []int64 {
	designs := make([]int64, len(candidates))
	for i, c := range candidates {
		designs[i] = c.design
	}
	return designs
}

// appraise gives the candidates their chances and margins, and drops those
// that will hardly run.
func (g *generation) appraise(brood []candidate) []candidate {
	if g.runs != nil && len(brood) > 0 {
		means, deviations := g.runs.predict(designsOf(brood))
		for i := range brood {
			brood[i].chance = math.Erfc(-means[i]/deviations[i]/math.Sqrt2) / 2
		}
		brood = slices.DeleteFunc(brood, func(c candidate) bool { return c.chance < minChance })
	}
	if len(brood) == 0 {
		return nil
	}
	means, deviations := make([][]float64, len(g.measures)), make([][]float64, len(g.measures))
	for m, s := range g.measures {
		means[m], deviations[m] = s.predict(designsOf(brood))
	}
	measured := make([]float64, len(g.measures))
	for i := range brood {
		c := &brood[i]
		c.margin = math.Inf(-1)
		// Only the judge knows which direction of a measure is the good one.
		for corner := range 1 << len(measured) {
			for m := range measured {
				measured[m] = means[m][i] + optimism*deviations[m][i]*float64(corner>>m&1*2-1)
			}
			if objectives := c.judge(measured); objectives != nil {
				if margin, rival := g.margin(objectives); margin > c.margin {
					c.margin, c.rival = margin, rival
				}
			}
		}
	}
	return brood
}

// margin returns by how much p could worsen in every objective before the
// front dominated it, and which point then would.
func (g *generation) margin(p []float64) (margin float64, rival int) {
	margin = math.Inf(1)
	for i, q := range g.front {
		lead := math.Inf(-1)
		for d := range p {
			lead = max(lead, (q[d]-p[d])/max(g.worst[d]-g.best[d], 1e-300))
		}
		if lead < margin {
			margin, rival = lead, i
		}
	}
	return margin, rival
}

// spread keeps n candidates. The points of the front take turns to name their
// best remaining challenger, first among those that could win.
func spread(pool []candidate, n int) []candidate {
	slices.SortStableFunc(pool, func(a, b candidate) int { return cmp.Compare(b.margin, a.margin) })
	turn, challengers := map[int64]int{}, map[int]int{}
	for _, c := range pool {
		if turn[c.design] = len(pool); c.margin > 0 {
			turn[c.design] = challengers[c.rival]
			challengers[c.rival]++
		}
	}
	slices.SortStableFunc(pool, func(a, b candidate) int { return turn[a.design] - turn[b.design] })
	return pool[:min(len(pool), n)]
}
