package fp

import (
	"math"
	"slices"
)

// The functions here stand in for the special-function unit. They are good to about 1e-10,
// better than any GPU, and unlike those of package math have no per-architecture versions.

// series sums x^i * coefficients[i].
func series(x float64, coefficients []float64) float64 {
	sum := 0.0
	for _, c := range slices.Backward(coefficients) {
		sum = float64(sum*x) + c
	}
	return sum
}

var (
	// expm1Terms is the Taylor series of (e^x - 1) / x.
	expm1Terms = []float64{1, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040, 1. / 40320, 1. / 362880}
	// atanhTerms and sineTerms are those of atanh(x) / x and sin(x) / x, in powers of x².
	atanhTerms = []float64{1, 1. / 3, 1. / 5, 1. / 7, 1. / 9, 1. / 11}
	sineTerms  = []float64{1, -1. / 6, 1. / 120, -1. / 5040, 1. / 362880, -1. / 39916800, 1. / 6227020800, -1. / 1307674368000}
)

// Exp2 returns 2 to the power of x.
func Exp2(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	x = min(max(x, -1000), 1000) // far outside every format that has the instruction
	whole := math.RoundToEven(x)
	y := float64((x - whole) * math.Ln2)
	return (1 + float64(y*series(y, expm1Terms))) * math.Float64frombits(uint64(1023+int64(whole))<<52)
}

// Log2 returns the binary logarithm of x.
func Log2(x float64) float64 {
	switch {
	case x == 0:
		return math.Inf(-1)
	case x < 0 || math.IsNaN(x):
		return math.NaN()
	case math.IsInf(x, 1):
		return x
	}
	fraction, exponent := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, exponent = float64(fraction*2), exponent-1
	}
	y := (fraction - 1) / (fraction + 1)
	return float64(exponent) + float64(y*series(y*y, atanhTerms)*(2/math.Ln2))
}

// Sin returns the sine of x. As on a GPU, it loses accuracy as x grows.
func Sin(x float64) float64 {
	if x == 0 {
		return x
	}
	return sineOfHalfTurns(x / math.Pi)
}

// Cos returns the cosine of x.
func Cos(x float64) float64 { return sineOfHalfTurns(float64(x/math.Pi) + 0.5) }

func sineOfHalfTurns(turns float64) float64 {
	whole := math.RoundToEven(turns)
	y := (turns - whole) * math.Pi
	if math.Trunc(whole/2)*2 != whole {
		y = -y
	}
	return y * series(y*y, sineTerms)
}

// Tanh returns the hyperbolic tangent of x.
func Tanh(x float64) float64 {
	y := 2 * min(math.Abs(x), 20)
	grown := float64(y * series(y, expm1Terms)) // e^y - 1, without cancellation near 0
	if y > 0.3 {
		grown = float64(Exp2(float64(y*math.Log2E))) - 1
	}
	return math.Copysign(grown/(grown+2), x)
}
