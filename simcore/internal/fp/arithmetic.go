package fp

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
)

// FMA returns a*b + c, ready for Encode in the same mode. The operands are values of the format.
func (f *Format) FMA(a, b, c float64, mode Mode) float64 {
	var r float64
	switch {
	case f != Double:
		r = oddSum(float64(a*b), c) // the product is exact
	case mode == Nearest || !finite(a, b, c):
		r = math.FMA(a, b, c)
	default:
		r = math.FMA(a, b, c)
		r = redirect(r, excess(a, b, c, r), mode)
	}
	// Rounding down, terms that cancel give a negative zero.
	if r == 0 && mode == Down && math.Signbit(a*b) != math.Signbit(c) && float64(a*b) == -c && excess(a, b, c, 0) == 0 {
		return math.Copysign(0, -1)
	}
	return r
}

// Mul returns a*b, ready for Encode in the same mode.
func (f *Format) Mul(a, b float64, mode Mode) float64 {
	r := a * b
	if f != Double || mode == Nearest || !finite(a, b, 0) {
		return r
	}
	return redirect(r, excess(a, b, 0, r), mode)
}

// Div returns a/b, ready for Encode in the same mode. In a narrow format an inexact quotient, or
// root, is never so near a value of the format that rounding to float64 could hide it.
func (f *Format) Div(a, b float64, mode Mode) float64 {
	r := a / b
	switch {
	case f != Double || mode == Nearest || !finite(a, b, 0) || b == 0:
		return r
	case math.IsInf(r, 0):
		return redirect(r, cmp.Compare(0, r), mode)
	}
	return redirect(r, excess(-r, b, a, 0)*cmp.Compare(b, 0), mode)
}

// Sqrt returns the square root of a, ready for Encode in the same mode.
func (f *Format) Sqrt(a float64, mode Mode) float64 {
	r := math.Sqrt(a)
	if f != Double || mode == Nearest || !finite(r, 0, 0) {
		return r
	}
	return redirect(r, excess(-r, r, a, 0), mode)
}

// FromInteger returns an integer, ready for Encode in the same mode.
func (f *Format) FromInteger(x uint64, signed bool, mode Mode) float64 {
	negative := signed && int64(x) < 0
	if negative {
		x = -x
	}
	drop := max(bits.Len64(x)-53, 0)
	kept, inexact := x>>drop, x&(1<<drop-1) != 0
	switch {
	case !inexact:
	case f != Double:
		kept |= 1
	case mode == Nearest:
		kept, drop = x, 0
	case !mode.truncates(negative):
		kept++
	}
	r := float64(kept) * float64(uint64(1)<<drop)
	if negative {
		return -r
	}
	return r
}

// FMA32 returns the bits of a*b + c, rounded once to the nearest float32.
func FMA32(a, b, c float32) uint64 {
	return Bits32(float32(oddSum(float64(a)*float64(b), float64(c))))
}

// RoundsSafely reports whether rounding x, itself a rounded result, to float32 is sure to equal
// rounding the exact result: it is not NaN, subnormal in float32, or halfway between two values.
func RoundsSafely(x float64) bool {
	const leastNormal, infinity = (1023 - 126) << 53, 2047 << 53 // as bits without the sign
	code := math.Float64bits(x) << 1
	return code&(1<<30-1) != 1<<29 && (code-leastNormal <= infinity-leastNormal || code == 0)
}

// oddSum returns a + b, with its last bit set if it is inexact.
func oddSum(a, b float64) float64 {
	sum := a + b
	part := sum - a
	lost := (a - (sum - part)) + (b - part)
	code := math.Float64bits(sum)
	switch {
	case code&1 == 1 || lost == 0 || math.IsNaN(lost):
		return sum
	case lost > 0 == (sum > 0):
		return math.Float64frombits(code + 1)
	}
	return math.Float64frombits(code - 1)
}

func finite(a, b, c float64) bool {
	return math.Abs(a) <= math.MaxFloat64 && math.Abs(b) <= math.MaxFloat64 && math.Abs(c) <= math.MaxFloat64
}

// excess returns the exact sign of a*b + c - r. Only r may be infinite.
func excess(a, b, c, r float64) int {
	if math.IsInf(r, 0) {
		return cmp.Compare(0, r)
	}
	// With three terms the fused operation has the right sign, unless it underflows.
	if d := math.FMA(a, b, c-r); (c == 0 || r == 0) && (d != 0 || math.Abs(a*b) > 0x1p-900) {
		return cmp.Compare(d, 0)
	}
	const everyBit = 4400 // from the largest product down to the smallest
	exact := new(big.Float).SetPrec(everyBit).Mul(big.NewFloat(a), big.NewFloat(b))
	return exact.Add(exact, big.NewFloat(c)).Cmp(big.NewFloat(r))
}

// redirect turns the nearest result into a directed one, given on which side the exact one lies.
func redirect(nearest float64, side int, mode Mode) float64 {
	switch {
	case side < 0 && (mode == Down || mode == TowardZero && nearest > 0):
		return math.Nextafter(nearest, math.Inf(-1))
	case side > 0 && (mode == Up || mode == TowardZero && nearest < 0):
		return math.Nextafter(nearest, math.Inf(1))
	}
	return nearest
}

// Extreme returns the lesser or the greater of two numbers; a NaN loses to a number.
func Extreme(x, y float64, greatest bool) float64 {
	switch {
	case math.IsNaN(x):
		return y
	case math.IsNaN(y):
		return x
	case greatest:
		return max(x, y)
	}
	return min(x, y)
}
