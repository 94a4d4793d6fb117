package main

import "github.com/mmcloughlin/avo/operand"

// halfFormat is a format of 16 bits, held in the low half of each 32-bit element.
type halfFormat struct {
	name  string
	widen func(a value) value // to f32, which is exact
	round func(a value) value // from an f32 that is no NaN, to the nearest
}

var halfFormats = []halfFormat{
	{
		"f16",
		func(a value) value {
			low, high := halves(and(a, word(0xffff)))
			return do(x.VCVTPH2PS, doNarrow(x.VPACKUSDW, low, high))
		},
		func(a value) value { return do(x.VPMOVZXWD, doNarrow(x.VCVTPS2PH, a, imm(nearest))) },
	},
	{
		"bf16",
		func(a value) value { return shiftLeft(a, 16) },
		func(a value) value { return shiftRight(add(add(a, word(0x7fff)), and(shiftRight(a, 16), word(1))), 16) },
	},
}

func (h halfFormat) narrow(a value) value { return choose(isNaN(a), word(0x7fff), h.round(a)) }

// parts says how a kernel takes its registers apart into vectors of f32, and puts the result together.
type parts struct {
	n       int
	widen   func(a value, part int) value
	combine func(results []value) value
}

func (h halfFormat) scalar() parts {
	return parts{1, func(a value, _ int) value { return h.widen(a) }, func(r []value) value { return h.narrow(r[0]) }}
}

// pairs takes the lower and the upper half of each lane.
func (h halfFormat) pairs() parts {
	return parts{
		2, func(a value, part int) value {
			if part == 1 {
				a = shiftRight(a, 16)
			}
			return h.widen(a)
		},
		func(r []value) value { return packHalves(h.narrow(r[0]), h.narrow(r[1])) },
	}
}

// pairsOfF16 takes the first and the last four lanes, whose halves the host converts where they lie.
var pairsOfF16 = parts{
	2, func(a value, part int) value { return do(x.VCVTPH2PS, a.(operand.Mem).Offset(16*part)) },
	func(r []value) value {
		return join(doNarrow(x.VCVTPS2PH, canonical(r[0]), imm(nearest)), doNarrow(x.VCVTPS2PH, canonical(r[1]), imm(nearest)))
	},
}

func (p parts) sources(s []value, part int) []value {
	return mapped(s, func(a value) value { return p.widen(a, part) })
}

func (p parts) result(f func(part int) value) value {
	var results []value
	for part := range p.n {
		results = append(results, f(part))
	}
	return p.combine(results)
}

// halfKernels computes in f32. With more than twice the precision of the halves, rounding a sum
// or a product twice gives the same as rounding it once.
func halfKernels() {
	for _, h := range halfFormats {
		narrow("cvt.f32."+h.name, 1, func(s []value) value { return canonical(h.widen(s[0])) })
		narrow("cvt."+h.name+".f32", 1, of1(h.narrow))
		narrow("cvt."+h.name+"x2.f32", 2, func(s []value) value { return h.pairs().combine([]value{s[1], s[0]}) })
		pairs := h.pairs()
		if h.name == "f16" {
			pairs = pairsOfF16
		}
		for _, t := range []entry[parts]{{h.name, h.scalar()}, {h.name + "x2", pairs}} {
			for _, e := range basic {
				narrow(e.name+"."+t.name, 2, func(s []value) value {
					return t.is.result(func(part int) value { return e.is(t.is.sources(s, part)) })
				})
			}
			kernel("fma."+t.name, 3, t.is.fused)
		}
	}
}

// fused needs more care, since a*b + c can fall as near to a tie as it likes. It rounds both down
// and up to f32 and takes the result that is odd, which keeps the knowledge that it was inexact.
func (p parts) fused(d operand.Mem, sources []operand.Mem) {
	below := x.AllocLocal(p.n * planeBytes)
	rounding(down, func() {
		eachGroup(func(g group) {
			for part := range p.n {
				store(fused(p.sources(g.of(sources), part)), g(below.Offset(part*planeBytes)))
			}
		})
	})
	rounding(up, func() {
		eachGroup(func(g group) {
			store(p.result(func(part int) value {
				low := g(below.Offset(part * planeBytes))
				return choose(shiftLeft(low, 31), low, fused(p.sources(g.of(sources), part)))
			}), g(d))
		})
	})
}
