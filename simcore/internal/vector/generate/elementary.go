package main

import "math"

// These repeat the functions of package fp, operation for operation, on four float64s at a time.

var plus, minus, times, over = binary(x.VADDPD), binary(x.VSUBPD), binary(x.VMULPD), binary(x.VDIVPD)

func elementaryKernels() {
	for _, e := range []entry[func(value) value]{
		{"ex2", exp2}, {"lg2", log2}, {"tanh", tanh},
		{"rsqrt", func(a value) value { return over(double(1), do(x.VSQRTPD, a)) }},
		{"sin", func(a value) value {
			return chooseWide(compare(a, isEqual, 0), a, sineOfHalfTurns(over(a, double(math.Pi))))
		}},
		{"cos", func(a value) value { return sineOfHalfTurns(plus(over(a, double(math.Pi)), double(0.5))) }},
	} {
		arithmetic(e.name, 1, func(s []value) value {
			low, high := halves(s[0])
			return join(doNarrow(x.VCVTPD2PSY, e.is(do(x.VCVTPS2PD, low))), doNarrow(x.VCVTPD2PSY, e.is(do(x.VCVTPS2PD, high))))
		})
	}
}

func compare(a value, condition int, b float64) value {
	return do(x.VCMPPD, a, double(b), imm(condition))
}

func series(a value, coefficients []float64) value {
	sum := double(coefficients[len(coefficients)-1])
	for i := len(coefficients) - 2; i >= 0; i-- {
		sum = plus(times(a, sum), double(coefficients[i]))
	}
	return sum
}

var (
	expm1Terms = []float64{1, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040, 1. / 40320, 1. / 362880}
	atanhTerms = []float64{1, 1. / 3, 1. / 5, 1. / 7, 1. / 9, 1. / 11}
	sineTerms  = []float64{1, -1. / 6, 1. / 120, -1. / 5040, 1. / 362880, -1. / 39916800, 1. / 6227020800, -1. / 1307674368000}
)

// integerBias is a float64 whose low bits are those of any small integer added to it.
const integerBias = 1 << 52

// The host's min and max pass on a NaN that is their second source.
func exp2(a value) value {
	a = do(x.VMINPD, double(1000), do(x.VMAXPD, double(-1000), a))
	whole := do(x.VROUNDPD, a, imm(nearest))
	y := times(minus(a, whole), double(math.Ln2))
	power := do(x.VPSLLQ, plus(whole, double(integerBias+1023)), imm(52))
	return times(plus(times(y, series(y, expm1Terms)), double(1)), power)
}

// log2 counts on its source being a normal number, as every f32 is in float64.
func log2(a value) value {
	fraction := or(and(a, quad(1<<52-1)), double(0.5))
	exponent := minus(or(do(x.VPSRLQ, a, imm(52)), double(integerBias)), double(integerBias+1022))
	small := compare(fraction, isLess, math.Sqrt2/2)
	fraction, exponent = plus(fraction, and(small, fraction)), minus(exponent, and(small, double(1)))
	y := over(minus(fraction, double(1)), plus(fraction, double(1)))
	result := plus(exponent, times(times(y, series(times(y, y), atanhTerms)), double(2/math.Ln2)))
	result = chooseWide(compare(a, isEqual, math.Inf(1)), a, result)
	result = chooseWide(compare(a, isEqual, 0), double(math.Inf(-1)), result)
	return chooseWide(compare(a, isGreaterOrEqual, 0), result, double(math.NaN()))
}

func sineOfHalfTurns(turns value) value {
	whole := do(x.VROUNDPD, turns, imm(nearest))
	y := times(minus(turns, whole), double(math.Pi))
	half := times(whole, double(0.5))
	even := do(x.VCMPPD, do(x.VROUNDPD, half, imm(towardZero)), half, imm(isEqual))
	y = xor(y, andNot(quad(1<<63), even))
	return times(y, series(times(y, y), sineTerms))
}

func tanh(a value) value {
	y := times(do(x.VMINPD, double(20), and(a, quad(1<<63-1))), double(2))
	grown := chooseWide(compare(y, isGreater, 0.3), minus(exp2(times(y, double(math.Log2E))), double(1)), times(y, series(y, expm1Terms)))
	return or(over(grown, plus(grown, double(2))), and(a, quad(1<<63)))
}
