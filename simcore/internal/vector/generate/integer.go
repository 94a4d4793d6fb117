package main

import "github.com/mmcloughlin/avo/operand"

var (
	multiply = binary(x.VPMULLD)
	greater  = binary(x.VPCMPGTD)
	bitwise  = []entry[func(a, b value) value]{{"and", and}, {"or", or}, {"xor", xor}}
)

func integerKernels() {
	for _, e := range append([]entry[func(a, b value) value]{{"add", add}, {"sub", sub}, {"mul", multiply}, {"shl", binary(x.VPSLLVD)}}, bitwise...) {
		narrow(e.name+".b32", 2, of2(e.is))
	}
	for _, e := range []entry[func(a, b value) value]{
		{"shr.u32", binary(x.VPSRLVD)}, {"shr.s32", binary(x.VPSRAVD)},
		{"shr.u16", func(a, n value) value { return do(x.VPSRLVD, extend(a, 16, false), n) }},
		{"shr.s16", func(a, n value) value { return do(x.VPSRAVD, extend(a, 16, true), n) }},
		{"min.u32", binary(x.VPMINUD)}, {"min.s32", binary(x.VPMINSD)},
		{"max.u32", binary(x.VPMAXUD)}, {"max.s32", binary(x.VPMAXSD)},
		{"pack.b16", packHalves},
	} {
		narrow(e.name, 2, of2(e.is))
	}
	for _, e := range []entry[func(a value) value]{
		{"mov.b32", func(a value) value { return a }}, {"not.b32", not},
		{"neg.b32", func(a value) value { return sub(word(0), a) }},
		{"abs.s32", func(a value) value { return do(x.VPABSD, a) }},
		{"upper.b16", func(a value) value { return shiftRight(a, 16) }},
	} {
		narrow(e.name, 1, of1(e.is))
	}
	narrow("mad.b32", 3, func(s []value) value { return add(multiply(s[0], s[1]), s[2]) })
	narrow("selp.b32", 3, func(s []value) value { return choose(shiftLeft(s[2], 31), s[0], s[1]) })
	narrow("prmt.b32", 3, permuteBytes)
	for _, t := range signedness {
		narrow("extend."+t.name+"8", 1, func(s []value) value { return extend(s[0], 8, t.is) })
		narrow("extend."+t.name+"16", 1, func(s []value) value { return extend(s[0], 16, t.is) })
		narrow("mul.hi."+t.name+"32", 2, func(s []value) value { return highProduct(s[0], s[1], t.is) })
		narrow("mul.wide."+t.name+"16", 2, func(s []value) value { return multiply(extend(s[0], 16, t.is), extend(s[1], 16, t.is)) })
		narrow("bfe."+t.name+"32", 3, func(s []value) value { return extractField(s, t.is) })
		narrow("div."+t.name+"32", 2, func(s []value) value { return or(quotient(s[0], s[1], t.is), equal(s[1], word(0))) })
		narrow("rem."+t.name+"32", 2, func(s []value) value {
			return or(sub(s[0], multiply(quotient(s[0], s[1], t.is), s[1])), equal(s[1], word(0)))
		})
		for _, u := range signedness {
			narrow("dp4a."+t.name+"32."+u.name+"32", 3, func(s []value) value { return dotProduct(s, t.is, u.is) })
		}
		for _, r := range relations(equal, greater) {
			narrow("setp."+r.name+"."+t.name+"32", 2, func(s []value) value {
				if t.is {
					return shiftRight(r.is(s[0], s[1]), 31)
				}
				return shiftRight(r.is(xor(s[0], word(signBit)), xor(s[1], word(signBit))), 31)
			})
		}
	}
	routine("lookUp", "(d, a, b, c *Register, table *[8]uint32)", lookUp)
}

var signedness = []entry[bool]{{"u", false}, {"s", true}}

// relations builds the six comparisons of integers from the two that the host has.
func relations(equal, greater func(a, b value) value) []entry[func(a, b value) value] {
	return []entry[func(a, b value) value]{
		{"eq", equal}, {"ne", func(a, b value) value { return not(equal(a, b)) }},
		{"gt", greater}, {"le", func(a, b value) value { return not(greater(a, b)) }},
		{"lt", func(a, b value) value { return greater(b, a) }}, {"ge", func(a, b value) value { return not(greater(b, a)) }},
	}
}

func extend(a value, bits int, signed bool) value {
	if signed {
		return shiftRightSigned(shiftLeft(a, 32-bits), 32-bits)
	}
	return and(a, word(1<<bits-1))
}

func packHalves(low, high value) value {
	return do(x.VPBLENDW, low, shiftLeft(high, 16), imm(0b10101010))
}

// widening returns the instruction that multiplies the low 32 bits of 64-bit elements.
func widening(signed bool) func(a, b value) value {
	if signed {
		return binary(x.VPMULDQ)
	}
	return binary(x.VPMULUDQ)
}

func highProduct(a, b value, signed bool) value {
	upper := func(v value) value { return do(x.VPSRLQ, v, imm(32)) }
	return do(x.VPBLENDD, upper(widening(signed)(a, b)), widening(signed)(upper(a), upper(b)), imm(0b10101010))
}

func extractField(s []value, signed bool) value {
	at, length := and(s[1], word(0xff)), and(s[2], word(0xff))
	if !signed {
		return andNot(do(x.VPSRLVD, s[0], at), do(x.VPSLLVD, word(allBits), length))
	}
	above := sub(word(32), do(x.VPMINUD, length, word(32)))
	return do(x.VPSRAVD, do(x.VPSLLVD, do(x.VPSRAVD, s[0], at), above), above)
}

// quotient divides in float64, whose 53 bits keep an inexact quotient away from every integer.
// The host converts only signed integers, so unsigned ones travel with 2^31 taken off.
func quotient(a, b value, signed bool) value {
	if !signed {
		a, b = xor(a, word(signBit)), xor(b, word(signBit))
	}
	divide := func(a, b value) value {
		a, b = do(x.VCVTDQ2PD, a), do(x.VCVTDQ2PD, b)
		if signed {
			return do(x.VDIVPD, a, b)
		}
		exact := do(x.VDIVPD, do(x.VADDPD, a, double(signBit)), do(x.VADDPD, b, double(signBit)))
		return do(x.VSUBPD, do(x.VROUNDPD, exact, imm(down)), double(signBit))
	}
	a0, a1 := halves(a)
	b0, b1 := halves(b)
	q := join(doNarrow(x.VCVTTPD2DQY, divide(a0, b0)), doNarrow(x.VCVTTPD2DQY, divide(a1, b1)))
	if !signed {
		return xor(q, word(signBit))
	}
	return q
}

// dotProduct widens the even and the odd bytes to 16 bits, where the host multiplies and adds pairs.
func dotProduct(s []value, signedA, signedB bool) value {
	odd := func(v value, signed bool) value {
		if signed {
			return do(x.VPSRAW, v, imm(8))
		}
		return do(x.VPSRLW, v, imm(8))
	}
	products := func(a, b value) value { return do(x.VPMADDWD, odd(a, signedA), odd(b, signedB)) }
	return add(add(products(s[0], s[1]), products(shiftLeft(s[0], 8), shiftLeft(s[1], 8))), s[2])
}

// permuteBytes spreads the selector's four nibbles over four bytes. In each, bits 0 and 1 choose a
// byte, bit 2 the source, and bit 3 asks for the byte's sign.
func permuteBytes(s []value) value {
	selector := and(s[2], word(0xffff))
	selector = and(or(selector, shiftLeft(selector, 8)), word(0x00ff00ff))
	selector = and(or(selector, shiftLeft(selector, 4)), word(0x0f0f0f0f))
	index := or(and(selector, word(0x03030303)), words(func(i int) uint32 { return uint32(i%4) * 0x04040404 }))
	picked := do(x.VPBLENDVB, do(x.VPSHUFB, s[0], index), do(x.VPSHUFB, s[1], index), shiftLeft(selector, 5))
	return do(x.VPBLENDVB, picked, do(x.VPCMPGTB, word(0), picked), shiftLeft(selector, 4))
}

// lookUp applies a truth table, given as a word of zeros or ones for each row, as a tree of choices.
func lookUp() {
	d, sources, table := pointer("d"), []operand.Mem{pointer("a"), pointer("b"), pointer("c")}, pointer("table")
	var rows []value
	for i := range 8 {
		rows = append(rows, do(x.VPBROADCASTD, table.Offset(4*i)))
	}
	var pick func(rows, by []value) value
	pick = func(rows, by []value) value {
		if len(by) == 0 {
			return rows[0]
		}
		no, yes := pick(rows[:len(rows)/2], by[1:]), pick(rows[len(rows)/2:], by[1:])
		return xor(no, and(xor(no, yes), by[0]))
	}
	eachGroup(func(g group) { store(pick(rows, g.of(sources)), g(d)) })
}

func wideKernels() {
	add, shift := binary(x.VPADDQ), func(n value) value { return and(n, quad(allBits)) }
	multiply := func(a, b value) value {
		upper := func(v value) value { return do(x.VPSRLQ, v, imm(32)) }
		crossed := add(do(x.VPMULUDQ, upper(a), b), do(x.VPMULUDQ, a, upper(b)))
		return add(do(x.VPMULUDQ, a, b), do(x.VPSLLQ, crossed, imm(32)))
	}
	for _, e := range []entry[func(a, b value) value]{
		{"add.b64", add}, {"sub.b64", binary(x.VPSUBQ)}, {"mul.b64", multiply},
		{"shl.b64", func(a, n value) value { return do(x.VPSLLVQ, a, shift(n)) }},
		{"shr.u64", func(a, n value) value { return do(x.VPSRLVQ, a, shift(n)) }},
		{"shr.s64", func(a, n value) value {
			sign := do(x.VPCMPGTQ, quad(0), a)
			return xor(do(x.VPSRLVQ, xor(a, sign), shift(n)), sign)
		}},
	} {
		wide(e.name, 2, of2(e.is))
	}
	wide("mad.b64", 3, func(s []value) value { return add(multiply(s[0], s[1]), s[2]) })
	for _, t := range signedness {
		wide("mul.wide."+t.name+"32", 2, of2(widening(t.is)))
		wide("mad.wide."+t.name+"32", 3, func(s []value) value { return add(widening(t.is)(s[0], s[1]), s[2]) })
		for _, r := range relations(binary(x.VPCMPEQQ), binary(x.VPCMPGTQ)) {
			wide("setp."+r.name+"."+t.name+"64", 2, func(s []value) value {
				if t.is {
					return and(r.is(s[0], s[1]), quad(1))
				}
				return and(r.is(xor(s[0], quad(1<<63)), xor(s[1], quad(1<<63))), quad(1))
			})
		}
	}
	for _, e := range bitwise {
		planes(e.name+".b64", 2, func(low, high []value) (value, value) { return e.is(low[0], low[1]), e.is(high[0], high[1]) })
	}
	planes("mov.b64", 1, func(low, high []value) (value, value) { return low[0], high[0] })
	planes("pack.b32", 2, func(low, _ []value) (value, value) { return low[0], low[1] })
	planes("upper.b32", 1, func(_, high []value) (value, value) { return high[0], word(0) })
	planes("extend.u32", 1, func(low, _ []value) (value, value) { return low[0], word(0) })
	planes("extend.s32", 1, func(low, _ []value) (value, value) { return low[0], shiftRightSigned(low[0], 31) })
	planes("selp.b64", 3, func(low, high []value) (value, value) {
		condition := shiftLeft(low[2], 31)
		return choose(condition, low[0], low[1]), choose(condition, high[0], high[1])
	})
}
