package search

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/smfarm/smfarm/internal/explore/pareto"
)

// A Judge turns the measured quantities of one design into its objectives, all
// to be minimised, or into nil if they break a constraint. What is known
// without simulating, such as area, it computes exactly.
type Judge func(measured []float64) []float64

// Observation is a simulated design. Measured is nil if it could not run.
type Observation struct {
	Design   int64
	Measured []float64
}

// Adaptive is a Bayesian search for the Pareto front. Each generation fits a
// surrogate to every measured quantity and one to feasibility, draws up a
// shortlist of designs that could reach the front, and takes from it the set
// that is expected to add most hypervolume.
type Adaptive struct {
	Space  Space
	Budget int64
	Seed   uint64
	// Contains reports whether an index is a design of the campaign at all.
	Contains func(design int64) bool
	// Judge returns nil for a design that is known to be useless in advance.
	Judge func(design int64) Judge
}

const (
	// More generations learn more from a budget; larger ones keep more workers busy.
	generations   = 14
	minGeneration = 8
	maxGeneration = 512
	firstShare    = 2   // the first, random generation is this many times as large
	modelPoints   = 480 // observations that a surrogate is conditioned on
	minElite      = 32
)

// MaxMisses is how many indices in a row a sampler tries before it takes the
// space for exhausted.
const MaxMisses = 4_000_000

// Next returns the generation that follows the observations, whose order does
// not matter. It is empty once the budget or the space is spent.
func (a Adaptive) Next(seen []Observation) []int64 {
	size := min(max((a.Budget+generations-1)/generations, minGeneration), maxGeneration)
	if len(seen) == 0 && a.Budget > 4*size {
		size *= firstShare
	}
	if left := a.Budget - int64(len(seen)); left < size+size/2 {
		size = left
	}
	if size <= 0 {
		return nil
	}
	seen = slices.SortedFunc(slices.Values(seen), func(x, y Observation) int { return cmp.Compare(x.Design, y.Design) })
	g := generation{Adaptive: a, rng: rand.New(rand.NewPCG(a.Seed, uint64(len(seen)))), taken: map[int64]bool{}}
	for _, o := range seen {
		g.taken[o.Design] = true
	}
	var picked []int64
	if g.learn(g.rank(seen)) {
		picked = g.choose(g.shortlist(shortlistSize+int(size)), int(size))
	}
	picked = g.fill(picked, int(size), func(design int64) bool { return a.Contains(design) && a.Judge(design) != nil })
	return g.fill(picked, int(size), a.Contains)
}

// generation is the state of one call of [Adaptive.Next].
type generation struct {
	Adaptive
	rng   *rand.Rand
	taken map[int64]bool

	measures []*surrogate
	runs     *surrogate // 1 for a design that runs, -1 if not; nil while all did
	elite    []int64    // the designs on and near the front
	front    [][]float64
	// The best and worst of each objective over all observations.
	best, worst []float64
}

// fill tops picked up with random designs that pass accept.
func (g *generation) fill(picked []int64, size int, accept func(int64) bool) []int64 {
	for _, design := range picked {
		g.taken[design] = true
	}
	total := g.Space.Size()
	for i, misses := int64(0), 0; i < total && len(picked) < size && misses < MaxMisses; i++ {
		switch design := Shuffle(g.Seed, total, i); {
		case g.taken[design]:
		case accept(design):
			picked, misses = append(picked, design), 0
		default:
			misses++
		}
	}
	return picked
}

// rank finds the front of the observations, and returns them by their nearness
// to it as far as that matters, and the rest at random.
func (g *generation) rank(seen []Observation) []Observation {
	objectives := make([][]float64, len(seen))
	var ranked [][]float64
	for i, o := range seen {
		if judge := g.Judge(o.Design); judge != nil && o.Measured != nil {
			if objectives[i] = judge(o.Measured); objectives[i] != nil {
				ranked = append(ranked, objectives[i])
			}
		}
	}
	for i, marked := range pareto.Front(objectives) {
		if marked {
			g.front = append(g.front, objectives[i])
		}
	}
	if len(ranked) > 0 {
		g.best, g.worst = pareto.Bounds(ranked)
	}
	var ordered []Observation
	used := make([]bool, len(seen))
	for _, i := range append(pareto.Nearest(objectives, modelPoints*2/3), g.rng.Perm(len(seen))...) {
		if !used[i] {
			used[i], ordered = true, append(ordered, seen[i])
		}
	}
	return ordered
}

// learn fits the surrogates to the first of the ranked observations, and
// reports whether there is anything to fit.
func (g *generation) learn(ranked []Observation) bool {
	var all, ran []int64
	var runs []float64
	var columns [][]float64
	for _, o := range ranked[:min(len(ranked), modelPoints)] {
		if all = append(all, o.Design); o.Measured == nil {
			runs = append(runs, -1)
			continue
		}
		runs, ran = append(runs, 1), append(ran, o.Design)
		if columns == nil {
			columns = make([][]float64, len(o.Measured))
		}
		for m, value := range o.Measured {
			columns[m] = append(columns[m], value)
		}
	}
	if len(ran) < 3 {
		return false
	}
	e := newEmbedding(g.Space)
	for _, values := range columns {
		g.measures = append(g.measures, newSurrogate(e, ran, values))
	}
	if len(ran) < len(all) {
		g.runs = newSurrogate(e, all, runs)
	}
	g.elite = ran[:min(len(ran), max(len(g.front), minElite))]
	return true
}
