// Package fp is floating-point arithmetic in every format and rounding mode of a GPU, with the
// same bits on any machine.
//
// Values travel as float64. For a narrower format, an operation yields a float64 that is exact
// or rounded to odd, so that the one rounding in [Format.Encode] gives the correct result.
// Products that feed a sum are wrapped in float64(), which forbids the compiler to fuse them,
// and of package math only the exactly rounded functions are used.
package fp

import "math"

// Mode is a rounding mode.
type Mode uint8

// The rounding modes.
const (
	Nearest     Mode = iota // ties to even
	NearestAway             // ties away from zero
	TowardZero
	Down
	Up
)

// ModeNamed returns the mode of a modifier such as "rz" or "rmi"; Nearest for any other text.
func ModeNamed(name string) Mode {
	switch name {
	case "rna":
		return NearestAway
	case "rz", "rzi":
		return TowardZero
	case "rm", "rmi":
		return Down
	case "rp", "rpi":
		return Up
	}
	return Nearest
}

// truncates reports whether the mode lessens the magnitude of every inexact number of that sign.
func (m Mode) truncates(negative bool) bool {
	return m == TowardZero || m == Down && !negative || m == Up && negative
}

// Whole rounds x to a whole number.
func (m Mode) Whole(x float64) float64 {
	switch m {
	case TowardZero:
		return math.Trunc(x)
	case Down:
		return math.Floor(x)
	case Up:
		return math.Ceil(x)
	}
	return math.RoundToEven(x)
}

// The NaNs that arithmetic yields. Hosts differ in theirs, so every result is made one of these.
const (
	NaN32 = 0x7fffffff
	NaN64 = 0xfff8000000000000
)

// Format is a binary floating-point format.
type Format struct {
	fraction uint8  // bits
	padding  uint8  // unused bits below the fraction
	bias     int    // of the exponent
	sign     uint64 // the sign bit, like the next two without padding
	largest  uint64 // finite value; the next code is infinity, unless it is NaN
	unit     float64
}

func newFormat(exponent, fraction, padding uint8) *Format {
	f := &Format{fraction: fraction, padding: padding, bias: 1<<(exponent-1) - 1, sign: 1 << (exponent + fraction)}
	f.largest = f.sign - 1<<fraction - 1
	f.unit = math.Ldexp(1, 1-f.bias-int(fraction))
	return f
}

// The formats.
var (
	Double = newFormat(11, 52, 0)
	Single = newFormat(8, 23, 0)
	Half   = newFormat(5, 10, 0)
	BFloat = newFormat(8, 7, 0)
	TF32   = newFormat(8, 10, 13)
	E5M2   = newFormat(5, 2, 0)
	E4M3   = &Format{fraction: 3, bias: 7, sign: 0x80, largest: 0x7e, unit: 0x1p-9} // has no infinity
)

// SignBit returns the mask of the sign.
func (f *Format) SignBit() uint64 { return f.sign << f.padding }

// Largest returns the largest finite value.
func (f *Format) Largest() float64 { return f.Decode(f.largest << f.padding) }

// Subnormal reports whether x is a subnormal number or zero.
func (f *Format) Subnormal(x uint64) bool { return x>>f.padding&(f.sign-1)>>f.fraction == 0 }

// Flush turns a subnormal number into a zero of its sign.
func (f *Format) Flush(x uint64) uint64 {
	if f.Subnormal(x) {
		return x & f.SignBit()
	}
	return x
}

// Decode returns the value of the low bits of x.
func (f *Format) Decode(x uint64) float64 {
	switch f {
	case Single:
		return float64(math.Float32frombits(uint32(x)))
	case Double:
		return math.Float64frombits(x)
	}
	x >>= f.padding
	var value float64
	switch magnitude := x & (f.sign - 1); {
	case magnitude>>f.fraction == 0:
		value = float64(magnitude) * f.unit
	case magnitude <= f.largest:
		value = math.Float64frombits(magnitude<<(52-f.fraction) + uint64(1023-f.bias)<<52)
	case magnitude == f.largest+1 && f != E4M3:
		value = math.Inf(1)
	default:
		return math.NaN()
	}
	if x&f.sign != 0 {
		return -value
	}
	return value
}

// Encode rounds x to the format.
func (f *Format) Encode(x float64, mode Mode) uint64 {
	switch {
	case f == Double:
		return Bits64(x)
	case f == Single && mode == Nearest:
		return Bits32(float32(x))
	case math.IsNaN(x):
		return (f.sign - 1) << f.padding
	}
	negative := math.Signbit(x)
	code := f.largest + 1
	if !math.IsInf(x, 0) {
		code = min(f.round(math.Abs(x), mode, negative), code)
		if mode.truncates(negative) {
			code = min(code, f.largest)
		}
	}
	if negative {
		code |= f.sign
	}
	return code << f.padding
}

// round returns the code of a magnitude as though the exponent had no upper bound.
func (f *Format) round(magnitude float64, mode Mode, negative bool) uint64 {
	if magnitude == 0 {
		return 0
	}
	bits := math.Float64bits(magnitude)
	exponent := int(bits>>52) - 1023 + f.bias
	significand := bits&(1<<52-1) | 1<<52
	drop := min(52-int(f.fraction)+max(1-exponent, 0), 60)
	kept, rest, half := significand>>drop, significand&(1<<drop-1), uint64(1)<<(drop-1)
	switch {
	case rest == 0 || mode.truncates(negative):
	case mode == Down, mode == Up, rest > half, rest == half && (mode == NearestAway || kept&1 == 1):
		kept++
	}
	// The leading one, and any carry out of the fraction, add to the exponent.
	return uint64(max(exponent-1, 0))<<f.fraction + kept
}

// Bits32 returns the bits of x, with one NaN for all.
func Bits32(x float32) uint64 {
	if x != x { // the test for NaN, without a conversion
		return NaN32
	}
	return uint64(math.Float32bits(x))
}

// Bits64 returns the bits of x, with one NaN for all.
func Bits64(x float64) uint64 {
	if math.IsNaN(x) {
		return NaN64
	}
	return math.Float64bits(x)
}
