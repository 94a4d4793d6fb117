package affine

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// A form is a sum of terms, by its number in an algebra. Every form is zero in the template's
// origin, and form 0 is zero in all blocks.
type form uint32

// An interval holds the numbers from least to most.
type interval struct{ least, most int64 }

var (
	everything = interval{math.MinInt64, math.MaxInt64}
	onlyZero   = interval{}
	// safe holds numbers of which a few can be added without overflow.
	safe = interval{-1 << 60, 1 << 60}
	// smallFactor holds numbers whose products with one of 32 bits are safe.
	smallFactor = interval{-1 << 28, 1 << 28}
)

// algebra holds what one template knows of other blocks: functions of a block's position, and the
// bounds on them within which a block does as the origin did.
type algebra struct {
	origin, grid [3]int

	forms     [][]trace.Term
	numbers   map[string]form
	sums      map[sum]form
	variables map[quotient]trace.Variable

	formulas []trace.Formula
	bounds   []interval // of each formula
	key      []byte
}

type sum struct {
	a, b   form
	factor int64 // of b
}

type quotient struct {
	form
	start, divisor int64
}

func newAlgebra(origin, grid [3]int) *algebra {
	return &algebra{
		origin: origin, grid: grid, forms: [][]trace.Term{nil},
		numbers: map[string]form{"": 0}, sums: map[sum]form{}, variables: map[quotient]trace.Variable{},
	}
}

// intern returns the form with these terms, which it may reorder and keep.
func (g *algebra) intern(terms []trace.Term) form {
	slices.SortFunc(terms, func(a, b trace.Term) int { return cmp.Or(cmp.Compare(a.A, b.A), cmp.Compare(a.B, b.B)) })
	merged := terms[:0]
	for _, t := range terms {
		if n := len(merged); n > 0 && merged[n-1].A == t.A && merged[n-1].B == t.B {
			merged[n-1].Factor += t.Factor
		} else {
			merged = append(merged, t)
		}
	}
	merged = slices.DeleteFunc(merged, func(t trace.Term) bool { return t.Factor == 0 })
	g.key = g.key[:0]
	for _, t := range merged {
		g.key = binary.AppendUvarint(binary.AppendUvarint(binary.AppendVarint(g.key, t.Factor), uint64(t.A)), uint64(t.B))
	}
	f, known := g.numbers[string(g.key)]
	if !known {
		f = form(len(g.forms))
		g.forms, g.numbers[string(g.key)] = append(g.forms, merged), f
	}
	return f
}

// axis returns a block's distance from the origin along x, y or z.
func (g *algebra) axis(axis int) form {
	if g.grid[axis] == 1 {
		return 0
	}
	return g.intern([]trace.Term{{Factor: 1, A: trace.AxisX + trace.Variable(axis)}})
}

// add returns a + factor × b.
func (g *algebra) add(a, b form, factor int64) form {
	switch {
	case b == 0 || factor == 0:
		return a
	case a == 0 && factor == 1:
		return b
	}
	f, known := g.sums[sum{a, b, factor}]
	if !known {
		terms := slices.Clone(g.forms[a])
		for _, t := range g.forms[b] {
			t.Factor *= factor
			terms = append(terms, t)
		}
		f = g.intern(terms)
		g.sums[sum{a, b, factor}] = f
	}
	return f
}

func (g *algebra) multiply(a, b form) form {
	if a == 0 || b == 0 {
		return 0
	}
	x, y := g.variable(quotient{a, 0, 1}), g.variable(quotient{b, 0, 1})
	return g.intern([]trace.Term{{Factor: 1, A: min(x, y), B: max(x, y)}})
}

// divide returns (f + start) / divisor, rounded down, for a start from 0 up to the divisor.
func (g *algebra) divide(f form, start, divisor int64) form {
	var whole, rest []trace.Term
	for _, t := range g.forms[f] {
		if t.Factor%divisor == 0 {
			t.Factor /= divisor
			whole = append(whole, t)
		} else {
			rest = append(rest, t)
		}
	}
	if rest != nil {
		whole = append(whole, trace.Term{Factor: 1, A: g.variable(quotient{g.intern(rest), start, divisor})})
	}
	return g.intern(whole)
}

func (g *algebra) variable(q quotient) trace.Variable {
	v, known := g.variables[q]
	if !known {
		v = trace.FirstFormula + trace.Variable(len(g.formulas))
		g.formulas = append(g.formulas, trace.Formula{Terms: g.forms[q.form], Start: q.start, Divisor: q.divisor})
		g.bounds, g.variables[q] = append(g.bounds, everything), v
	}
	return v
}

// bound admits to the template only blocks in which a form lies within an interval.
func (g *algebra) bound(f form, within interval) {
	if f == 0 || g.holdsThroughout(f, within) {
		return
	}
	b := &g.bounds[g.variable(quotient{f, 0, 1})-trace.FirstFormula]
	*b = interval{max(b.least, within.least), min(b.most, within.most)}
}

// holdsThroughout reports whether a form is sure to lie within an interval in every block.
func (g *algebra) holdsThroughout(f form, within interval) bool {
	var reach interval
	for _, t := range g.forms[f] {
		if t.A >= trace.FirstFormula || t.B != trace.One || t.Factor != int64(int32(t.Factor)) {
			return false
		}
		axis := t.A - trace.AxisX
		first, last := -t.Factor*int64(g.origin[axis]), t.Factor*int64(g.grid[axis]-1-g.origin[axis])
		reach = interval{reach.least + min(first, last), reach.most + max(first, last)}
	}
	return within.least <= reach.least && reach.most <= within.most
}

// region is the blocks that a template stands for.
type region struct {
	origin   [3]int
	formulas []trace.Formula
	bounds   []interval
}

// contains reports whether the block at a position is in the region. It uses scratch as memory.
func (r *region) contains(position [3]int, scratch *[]int64) bool {
	variables := trace.AppendAxes((*scratch)[:0], position, r.origin)
	for i, b := range r.bounds {
		value := r.formulas[i].Value(variables)
		if value < b.least || value > b.most {
			return false
		}
		variables = append(variables, value)
	}
	*scratch = variables
	return true
}

// region returns the blocks within all bounds so far.
func (g *algebra) region() region {
	n := len(g.bounds)
	for n > 0 && g.bounds[n-1] == everything {
		n--
	}
	return region{g.origin, g.formulas[:n], g.bounds[:n]}
}

// formulasOf returns the formulas, with those that the wanted variables do not need left empty.
func (g *algebra) formulasOf(wanted map[trace.Variable]bool) []trace.Formula {
	var formulas []trace.Formula
	for i, f := range slices.Backward(g.formulas) {
		if !wanted[trace.FirstFormula+trace.Variable(i)] {
			continue
		}
		if formulas == nil {
			formulas = slices.Repeat([]trace.Formula{{Divisor: 1}}, i+1)
		}
		formulas[i] = f
		for _, t := range f.Terms {
			wanted[t.A], wanted[t.B] = true, true
		}
	}
	return formulas
}
