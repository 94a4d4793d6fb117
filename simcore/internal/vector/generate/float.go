package main

import "github.com/mmcloughlin/avo/operand"

// Conditions of the host's comparisons of floats. Those without "Or" are false for a NaN.
const (
	isEqual          = 0x00
	isLess           = 0x11
	isGreater        = 0x1e
	isGreaterOrEqual = 0x1d
	isUnordered      = 0x03
)

var floatRelations = []entry[int]{
	{"eq", isEqual}, {"ne", 0x0c}, {"lt", isLess}, {"le", 0x12}, {"gt", isGreater}, {"ge", isGreaterOrEqual},
	{"equ", 0x08}, {"neu", 0x04}, {"ltu", 0x19}, {"leu", 0x1a}, {"gtu", 0x16}, {"geu", 0x15},
	{"num", 0x07}, {"nan", isUnordered},
}

func isNaN(a value) value {
	a = loaded(a)
	return do(x.VCMPPS, a, a, imm(isUnordered))
}

// canonical replaces every NaN by fp.NaN32.
func canonical(a value) value { return choose(isNaN(a), word(0x7fffffff), a) }

// canonicalWide replaces every NaN of 64 bits by fp.NaN64.
func canonicalWide(a value) value {
	return chooseWide(do(x.VCMPPD, a, a, imm(isUnordered)), quad(0xfff8<<48), a)
}

// flush turns subnormal numbers into zeros of their sign.
func flush(a value) value {
	a = loaded(a)
	return andNot(a, shiftRight(equal(and(a, word(0x7f800000)), word(0)), 1))
}

func mapped(s []value, f func(value) value) []value {
	var results []value
	for _, v := range s {
		results = append(results, f(v))
	}
	return results
}

// arithmetic emits an f32 kernel, and its twin that flushes sources and result.
func arithmetic(name string, n int, f lanewise) {
	narrow(name+".f32", n, func(s []value) value { return canonical(f(s)) })
	narrow(name+".ftz.f32", n, func(s []value) value { return flush(canonical(f(mapped(s, flush)))) })
}

// fused is a*b + c with one rounding. It overwrites a, if that is a register.
func fused(s []value) value {
	result := loaded(s[0])
	into(result, x.VFMADD213PS, s[1], s[2])
	return result
}

// extreme is min or max where a NaN loses to a number, and -0 is less than +0. The host returns
// its second source if the two are equal, so both orders are tried and their signs merged.
func extreme(pick, merge func(a, b value) value) lanewise {
	return func(s []value) value {
		a, b := loaded(s[0]), loaded(s[1])
		return choose(isNaN(b), a, choose(isNaN(a), b, merge(pick(a, b), pick(b, a))))
	}
}

// basic lists the operations that every format has. All but fma have two sources.
var basic = []entry[lanewise]{
	{"add", of2(binary(x.VADDPS))}, {"sub", of2(binary(x.VSUBPS))}, {"mul", of2(binary(x.VMULPS))},
	{"min", extreme(binary(x.VMINPS), or)}, {"max", extreme(binary(x.VMAXPS), and)},
}

func singleKernels() {
	for _, e := range basic {
		arithmetic(e.name, 2, e.is)
	}
	arithmetic("fma", 3, fused)
	arithmetic("div", 2, of2(binary(x.VDIVPS)))
	arithmetic("rcp", 1, func(s []value) value { return do(x.VDIVPS, single(1), s[0]) })
	arithmetic("sqrt", 1, func(s []value) value { return do(x.VSQRTPS, s[0]) })
	for _, mode := range []entry[int]{{"rm", down}, {"rp", up}, {"rz", towardZero}} {
		kernel("fma."+mode.name+".f32", 3, func(d operand.Mem, sources []operand.Mem) {
			rounding(mode.is, func() {
				eachGroup(func(g group) { store(canonical(fused(g.of(sources))), g(d)) })
			})
		})
	}
	for _, e := range []entry[func(a value) value]{
		{"neg", func(a value) value { return xor(a, word(signBit)) }},
		{"abs", func(a value) value { return and(a, word(signBit-1)) }},
	} {
		narrow(e.name+".f32", 1, of1(e.is))
		narrow(e.name+".ftz.f32", 1, func(s []value) value { return e.is(flush(s[0])) })
	}
	narrow("copysign.f32", 2, func(s []value) value { return or(and(s[0], word(signBit)), and(s[1], word(signBit-1))) })
	for _, r := range floatRelations {
		compare := func(s []value) value { return shiftRight(do(x.VCMPPS, s[0], s[1], imm(r.is)), 31) }
		narrow("setp."+r.name+".f32", 2, compare)
		narrow("setp."+r.name+".ftz.f32", 2, func(s []value) value { return compare(mapped(s, flush)) })
		wide("setp."+r.name+".f64", 2, func(s []value) value { return and(do(x.VCMPPD, s[0], s[1], imm(r.is)), quad(1)) })
	}

	for _, e := range []entry[func(a, b value) value]{{"add", plus}, {"sub", minus}, {"mul", times}, {"div", over}} {
		wide(e.name+".f64", 2, func(s []value) value { return canonicalWide(e.is(s[0], s[1])) })
	}
	wide("sqrt.f64", 1, func(s []value) value { return canonicalWide(do(x.VSQRTPD, s[0])) })
	wide("rcp.f64", 1, func(s []value) value { return canonicalWide(over(double(1), s[0])) })
	wide("fma.f64", 3, func(s []value) value {
		into(s[0], x.VFMADD213PD, s[1], s[2])
		return canonicalWide(s[0])
	})
}

func conversionKernels() {
	narrow("cvt.f32.s32", 1, func(s []value) value { return do(x.VCVTDQ2PS, s[0]) })
	narrow("cvt.f32.u32", 1, func(s []value) value {
		return fused([]value{do(x.VCVTDQ2PS, shiftRight(s[0], 16)), single(1 << 16), do(x.VCVTDQ2PS, and(s[0], word(0xffff)))})
	})
	// The host's max gives its second source for a NaN.
	narrow("cvt.sat.f32.f32", 1, func(s []value) value { return do(x.VMINPS, do(x.VMAXPS, s[0], single(0)), single(1)) })
	atLeast := func(a value, bound float32) value { return do(x.VCMPPS, a, single(bound), imm(isGreaterOrEqual)) }
	for _, mode := range []entry[int]{{"rni", nearest}, {"rmi", down}, {"rpi", up}, {"rzi", towardZero}} {
		whole := func(s []value) value { return do(x.VROUNDPS, s[0], imm(mode.is)) }
		narrow("cvt."+mode.name+".f32.f32", 1, func(s []value) value { return canonical(whole(s)) })
		// What does not fit converts to the least integer, whose complement is the greatest.
		narrow("cvt."+mode.name+".s32.f32", 1, func(s []value) value {
			a := whole(s)
			return andNot(xor(do(x.VCVTTPS2DQ, a), atLeast(a, 1<<31)), isNaN(a))
		})
		narrow("cvt."+mode.name+".u32.f32", 1, func(s []value) value {
			a := do(x.VMAXPS, whole(s), single(0))
			large := atLeast(a, 1<<31)
			lowBits := do(x.VCVTTPS2DQ, do(x.VSUBPS, a, and(large, single(1<<31))))
			return or(or(lowBits, shiftLeft(large, 31)), atLeast(a, 1<<32))
		})
	}
	wide("cvt.f32.f64", 1, func(s []value) value { return canonical(do(x.VPMOVZXDQ, doNarrow(x.VCVTPD2PSY, s[0]))) })
	wide("cvt.f64.f32", 1, func(s []value) value {
		lowWords := do(x.VPERMD, words(func(i int) uint32 { return uint32(2 * i % 8) }), s[0])
		return canonicalWide(do(x.VCVTPS2PD, lowWords.AsX()))
	})
}
