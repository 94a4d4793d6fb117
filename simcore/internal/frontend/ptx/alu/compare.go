package alu

import (
	"math"

	"github.com/smfarm/smfarm/simcore/internal/fp"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// relation is the set of outcomes for which a comparison holds.
type relation uint64

const (
	unordered relation = 1 << iota
	less
	equal
	greater
)

var relations = map[string]relation{
	"eq": equal, "ne": less | greater, "lt": less, "le": less | equal, "gt": greater, "ge": greater | equal,
	"lo": less, "ls": less | equal, "hi": greater, "hs": greater | equal,
	"equ": unordered | equal, "neu": unordered | less | greater,
	"ltu": unordered | less, "leu": unordered | less | equal,
	"gtu": unordered | greater, "geu": unordered | greater | equal,
	"num": less | equal | greater, "nan": unordered,
}

// holds returns 1 if a and b are in the relation, else 0.
func holds[T uint64 | int64 | float32 | float64](r relation, a, b T) uint64 {
	return uint64(r) >> ((bit(a < b) + 2*bit(a == b) + 3*bit(a > b)) & 3) & 1
}

func (d *decoder) relation() relation {
	return relations[d.First(func(name string) bool { return relations[name] != 0 })]
}

// combiner returns how .and, .or or .xor joins a result with a predicate, and whether one is given.
func (d *decoder) combiner() (func(a, b uint64) uint64, bool) {
	switch d.OneOf("and", "or", "xor") {
	case "and":
		return func(a, b uint64) uint64 { return a & b & 1 }, true
	case "or":
		return func(a, b uint64) uint64 { return (a | b) & 1 }, true
	case "xor":
		return func(a, b uint64) uint64 { return (a ^ b) & 1 }, true
	}
	return func(a, _ uint64) uint64 { return a }, false
}

// compare decodes setp and set.
func (d *decoder) compare() Op {
	result := syntax.Pred
	if d.in.Op == "set" {
		result, d.t = d.t, d.Type()
	}
	r, ftz := d.relation(), d.Take("ftz")
	if r == 0 || d.t == syntax.NoType || d.t.Bits() > 64 {
		return Op{}
	}
	combine, combined := d.combiner()
	op := d.op(trace.Logic, 2, nil)
	switch w := widthOf(d.t); {
	case combined || result != syntax.Pred || d.Results > 1 || ftz:
	case !d.t.Float():
		op.lane = func(a, b, _ uint64) uint64 { return holds(r, w.rank(a), w.rank(b)) }
		return op
	case d.t == syntax.F32:
		op.lane = func(a, b, _ uint64) uint64 { return holds(r, single(a), single(b)) }
		return op
	case d.t == syntax.F64:
		op.lane = func(a, b, _ uint64) uint64 { return holds(r, double(a), double(b)) }
		return op
	}
	test := tester(r, d.t.Element(), ftz)
	if result == syntax.Pred {
		op = d.setPredicates(test, combine)
	} else {
		yes := ^uint64(0)
		if f := result.Format(); f != nil {
			yes = f.Encode(1, fp.Nearest)
		}
		set := halves(d.t, func(a, b, c uint64) uint64 { return yes * combine(test(a, b), c) })
		op.lane = func(a, b, c uint64) uint64 { return set(a, b, -(c & 1)) }
	}
	if op.Cost = costOfRounding; combined {
		op.Sources = append(op.Sources, syntax.Pred)
	}
	return op
}

// setPredicates is setp in full. A second result is the opposite, or that for the upper halves.
func (d *decoder) setPredicates(test, combine func(a, b uint64) uint64) Op {
	if d.Results == 1 {
		return d.op(trace.Logic, 2, func(a, b, c uint64) uint64 { return combine(test(a, b), c) })
	}
	packed, half := d.t.Packed(), d.t.Bits()/2
	op := d.general(trace.Logic, 2, func(v values) values {
		first := test(v[0], v[1])
		second := first ^ 1
		if packed {
			second = test(v[0]>>half, v[1]>>half)
		}
		return values{combine(first, v[2]), combine(second, v[2])}
	})
	op.Results = min(d.Results, 2)
	return op
}

func tester(r relation, t syntax.Type, ftz bool) func(a, b uint64) uint64 {
	if w := widthOf(t); !t.Float() {
		return func(a, b uint64) uint64 { return holds(r, w.rank(a), w.rank(b)) }
	}
	n := numbers{Format: t.Format(), ftz: ftz}
	return func(a, b uint64) uint64 { return holds(r, n.read(a), n.read(b)) }
}

// choose decodes selp and slct.
func (d *decoder) choose() Op {
	op := d.op(trace.Logic, 3, nil)
	if d.in.Op == "selp" {
		op.Sources[2] = syntax.Pred
		op.lane = func(a, b, c uint64) uint64 { return b ^ (a^b)&-(c&1) }
		return op
	}
	if op.Sources[2] = d.Type(); op.Sources[2] != syntax.S32 && op.Sources[2] != syntax.F32 {
		return Op{}
	}
	test := tester(greater|equal, op.Sources[2], d.Take("ftz"))
	op.lane = func(a, b, c uint64) uint64 { return b ^ (a^b)&-test(c, 0) }
	return op
}

// classify decodes testp.
func (d *decoder) classify(f *fp.Format) Op {
	class := d.OneOf("finite", "infinite", "number", "notanumber", "normal", "subnormal")
	if class == "" {
		return Op{}
	}
	return d.op(trace.Logic, 1, func(a, _, _ uint64) uint64 {
		x := f.Decode(a)
		nan, infinite, subnormal := math.IsNaN(x), math.IsInf(x, 0), x != 0 && f.Subnormal(a)
		switch class {
		case "finite":
			return bit(!nan && !infinite)
		case "infinite":
			return bit(infinite)
		case "number":
			return bit(!nan)
		case "notanumber":
			return bit(nan)
		case "normal": // the manual counts zero as normal
			return bit(!nan && !infinite && !subnormal)
		}
		return bit(subnormal)
	})
}
