package sweep

import (
	"math"
	"slices"

	"github.com/smfarm/smfarm/internal/explore/search"
	"github.com/smfarm/smfarm/internal/input"
)

// Contains reports whether Where admits an index.
func (p *Plan) Contains(index int64) bool {
	if len(p.Where) == 0 {
		return true
	}
	// Most filters name only axes, and then no design needs building.
	values, _ := valuesAt(p.Space, index)
	var built *Design
	lookup := func(name string) input.Value {
		if a := slices.IndexFunc(p.Space, func(a Axis) bool { return a.Name == name }); a >= 0 {
			return operand(values[a])
		}
		if built == nil {
			built = new(p.build(index, noCondition))
			built.Area = p.Cost.Area(built.Config)
		}
		return built.Lookup(name)
	}
	return !slices.ContainsFunc(p.Where, func(e *input.Expr) bool { return !holds(e, lookup) })
}

// Page returns up to n designs of a grid or random search, and the cursor that
// follows them. Start at cursor 0, and stop at Total designs or an empty page.
func (p *Plan) Page(cursor int64, n int) (designs []int64, next int64) {
	size := p.Size()
	for misses := 0; cursor < size && len(designs) < n && misses < search.MaxMisses; cursor++ {
		index := cursor
		if p.Search.Strategy != Grid {
			index = search.Shuffle(p.Search.Seed, size, cursor)
			misses++
		}
		if p.Contains(index) {
			designs, misses = append(designs, index), 0
		}
	}
	return designs, cursor
}

// count returns the number of designs to simulate.
func (p *Plan) count() int64 {
	limit := p.Size()
	if p.Search.Strategy != Grid {
		limit = min(limit, p.Search.Budget)
	}
	if len(p.Where) == 0 {
		return limit
	}
	// The axes that no filter sees only multiply what the others leave.
	seen, others := *p, int64(1)
	seen.Space = nil
	for _, a := range p.Space {
		if slices.ContainsFunc(p.Where, func(e *input.Expr) bool { return p.dependsOn(e, a.Name) }) {
			seen.Space = append(seen.Space, a)
		} else {
			others *= int64(len(a.Values))
		}
	}
	var n int64
	for cursor := int64(0); n < limit; {
		var page []int64
		if page, cursor = seen.Page(cursor, int(min((limit-n)/others+1, 1024))); len(page) == 0 {
			break
		}
		n += int64(len(page)) * others
	}
	return min(n, limit)
}

func (p *Plan) dependsOn(e *input.Expr, axis string) bool {
	return slices.ContainsFunc(p.inputsOf(e), func(name string) bool {
		return name == axis || totals[name] != nil || name == smCountName && p.ChipAreaMM2 > 0
	})
}

// Adaptive reports whether designs come from [Plan.Generation] instead of [Plan.Page].
func (p *Plan) Adaptive() bool { return p.Search.Strategy == Adaptive }

// Generation returns the designs that an adaptive search simulates after the
// earlier ones, which may come in any order. It is empty when the search is over.
func (p *Plan) Generation(earlier []Outcome) []int64 {
	learnt := p.measuresInUse()
	observations := make([]search.Observation, len(earlier))
	for i, o := range earlier {
		if observations[i].Design = o.Design; !o.Ran {
			continue
		}
		// Causes multiply in these measures, so surrogates learn their logarithms.
		observations[i].Measured = make([]float64, len(learnt))
		for m, name := range learnt {
			observations[i].Measured[m] = math.Log(max(*measures[name](&o.Metrics), 1e-30))
		}
	}
	a := search.Adaptive{Budget: p.Total, Seed: p.Search.Seed, Contains: p.Contains}
	for _, axis := range p.Axes() {
		a.Space = append(a.Space, axis.geometry())
	}
	a.Judge = func(index int64) search.Judge {
		d := p.build(index, noCondition)
		d.Area = p.Cost.Area(d.Config)
		if d.Invalid != "" || slices.ContainsFunc(p.Constraints, func(c *input.Expr) bool { return !isMeasured(c) && !holds(c, d.Lookup) }) {
			return nil
		}
		return func(logarithms []float64) []float64 {
			var metrics Metrics
			for m, name := range learnt {
				*measures[name](&metrics) = math.Exp(logarithms[m])
			}
			objectives, _ := p.Judge(&d, &metrics) // nil tells the search enough
			return objectives
		}
	}
	p.holdFreeAxes(&a, earlier)
	return a.Next(observations)
}

// measuresInUse returns the measures that the objectives and constraints name.
func (p *Plan) measuresInUse() []string {
	var names []string
	for _, o := range p.Objectives {
		names = append(names, o.Expr.Names()...)
	}
	for _, c := range p.Constraints {
		names = append(names, c.Names()...)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return measures[name] == nil })
}

// geometry places numbers by their logarithms, since doubling a resource tends
// to matter alike wherever it starts.
func (a Axis) geometry() search.Axis {
	g := search.Axis{Unordered: a.Values[0].Word != ""}
	least := math.Inf(1)
	for _, v := range a.Values {
		if v.Number > 0 {
			least = min(least, v.Number)
		}
	}
	for i, v := range a.Values {
		if g.Unordered || len(a.Values) == 1 {
			g.Position = append(g.Position, float64(i))
		} else {
			g.Position = append(g.Position, math.Log(max(v.Number, least/2)))
		}
	}
	low, high := slices.Min(g.Position), slices.Max(g.Position)
	for i, x := range g.Position {
		g.Position[i] = (x - low) / max(high-low, 1e-9)
	}
	return g
}
