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
	// margin is how far it passes the front at the optimistic end of the surrogates'
	// confidence intervals, as a share of the objectives' ranges; negative if it falls short.
	margin         float64
	nearestOnFront int // the point of the front that sets the margin
}

const (
	shortlistSize     = 300
	mutationRounds    = 5
	offspringPerRound = 700
	confidenceBound   = 2.0 // standard deviations
	minChance         = 0.25
)

// shortlist returns up to n promising designs, spread along the front, best
// first. It mutates designs and asks only the surrogates, so its cost is the same in any space.
func (g *generation) shortlist(n int) []candidate {
	var pool []candidate
	tried, parents := map[int64]bool{}, g.elite
	for round := range mutationRounds {
		var offspring []candidate
		for try := 0; try < 8*offspringPerRound && len(offspring) < offspringPerRound; try++ {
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
				offspring = append(offspring, candidate{design: design, judge: judge, chance: 1})
			}
		}
		pool = spread(append(pool, g.predict(offspring)...), n)
		parents = append(designsOf(pool[:min(len(pool), n/4)]), g.elite...)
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

// predict gives the candidates their chances and margins, and drops those
// that will hardly run.
func (g *generation) predict(offspring []candidate) []candidate {
	if g.runs != nil && len(offspring) > 0 {
		means, deviations := g.runs.predict(designsOf(offspring))
		for i := range offspring {
			offspring[i].chance = math.Erfc(-means[i]/deviations[i]/math.Sqrt2) / 2
		}
		offspring = slices.DeleteFunc(offspring, func(c candidate) bool { return c.chance < minChance })
	}
	if len(offspring) == 0 {
		return nil
	}
	means, deviations := make([][]float64, len(g.measures)), make([][]float64, len(g.measures))
	for m, s := range g.measures {
		means[m], deviations[m] = s.predict(designsOf(offspring))
	}
	measured := make([]float64, len(g.measures))
	for i := range offspring {
		c := &offspring[i]
		c.margin = math.Inf(-1)
		// Only the judge knows which direction of a measure is the good one.
		for corner := range 1 << len(measured) {
			for m := range measured {
				measured[m] = means[m][i] + confidenceBound*deviations[m][i]*float64(corner>>m&1*2-1)
			}
			if objectives := c.judge(measured); objectives != nil {
				if margin, nearestOnFront := g.margin(objectives); margin > c.margin {
					c.margin, c.nearestOnFront = margin, nearestOnFront
				}
			}
		}
	}
	return offspring
}

// margin returns by how much p could worsen in every objective before the
// front dominated it, and which point then would.
func (g *generation) margin(p []float64) (margin float64, nearestOnFront int) {
	margin = math.Inf(1)
	for i, q := range g.front {
		lead := math.Inf(-1)
		for d := range p {
			lead = max(lead, (q[d]-p[d])/max(g.worst[d]-g.best[d], 1e-300))
		}
		if lead < margin {
			margin, nearestOnFront = lead, i
		}
	}
	return margin, nearestOnFront
}

// spread keeps n candidates. Those that could pass the front come first, taken in turn from
// beside each of its points, so that no one region fills the list.
func spread(pool []candidate, n int) []candidate {
	slices.SortStableFunc(pool, func(a, b candidate) int { return cmp.Compare(b.margin, a.margin) })
	turn, turnsTaken := map[int64]int{}, map[int]int{}
	for _, c := range pool {
		if turn[c.design] = len(pool); c.margin > 0 {
			turn[c.design] = turnsTaken[c.nearestOnFront]
			turnsTaken[c.nearestOnFront]++
		}
	}
	slices.SortStableFunc(pool, func(a, b candidate) int { return turn[a.design] - turn[b.design] })
	return pool[:min(len(pool), n)]
}
