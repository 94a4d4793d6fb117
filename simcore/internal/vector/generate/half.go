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

// sources widens the lower (0) or upper (1) half of each source.
func (h halfFormat) sources(s []value, half int) []value {
	if half == 1 {
		s = mapped(s, func(a value) value { return shiftRight(a, 16) })
	}
	return mapped(s, h.widen)
}

// results narrows and packs what f gives for each of n halves.
func (h halfFormat) results(n int, f func(half int) value) value {
	if n == 1 {
		return h.narrow(f(0))
	}
	return packHalves(h.narrow(f(0)), h.narrow(f(1)))
}

// halfKernels computes in f32. With more than twice the precision of the halves, rounding a sum
// or a product twice gives the same as rounding it once.
func halfKernels() {
	for _, h := range halfFormats {
		narrow("cvt.f32."+h.name, 1, func(s []value) value { return canonical(h.widen(s[0])) })
		narrow("cvt."+h.name+".f32", 1, of1(h.narrow))
		narrow("cvt."+h.name+"x2.f32", 2, func(s []value) value { return h.results(2, func(half int) value { return s[1-half] }) })
		for i, t := range []string{h.name, h.name + "x2"} {
			for _, e := range basic {
				narrow(e.name+"."+t, 2, func(s []value) value {
					return h.results(i+1, func(half int) value { return e.is(h.sources(s, half)) })
				})
			}
			kernel("fma."+t, 3, func(d operand.Mem, sources []operand.Mem) { h.fused(i+1, d, sources) })
		}
	}
}

// fused needs more care, since a*b + c can fall as near to a tie as it likes. It rounds both down
// and up to f32 and takes the result that is odd, which keeps the knowledge that it was inexact.
func (h halfFormat) fused(n int, d operand.Mem, sources []operand.Mem) {
	below := x.AllocLocal(n * planeBytes)
	rounding(down, func() {
		eachGroup(func(g group) {
			for half := range n {
				store(fused(h.sources(g.of(sources), half)), g(below.Offset(half*planeBytes)))
			}
		})
	})
	rounding(up, func() {
		eachGroup(func(g group) {
			store(h.results(n, func(half int) value {
				low := g(below.Offset(half * planeBytes))
				return choose(shiftLeft(low, 31), low, fused(h.sources(g.of(sources), half)))
			}), g(d))
		})
	})
}
