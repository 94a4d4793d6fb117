package fp_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/smfarm/smfarm/simcore/internal/fp"
)

var modes = map[fp.Mode]big.RoundingMode{
	fp.Nearest: big.ToNearestEven, fp.TowardZero: big.ToZero, fp.Down: big.ToNegativeInf, fp.Up: big.ToPositiveInf,
}

// reference rounds an exact value to a format with math/big.
func reference(f *fp.Format, precision int, exact *big.Float, mode fp.Mode) float64 {
	smallest := big.NewFloat(f.Decode(1))
	// Adding the smallest normal number gives a subnormal one the spacing that it should have.
	lift := new(big.Float).SetMantExp(smallest, precision-1)
	if new(big.Float).Abs(exact).Cmp(lift) >= 0 {
		lift.SetInt64(0)
	} else if exact.Sign() < 0 {
		lift.Neg(lift)
	}
	rounded := new(big.Float).SetPrec(uint(precision)).SetMode(modes[mode]).Add(exact, lift)
	x, _ := rounded.Sub(rounded, lift).Float64()
	if math.Abs(x) <= f.Largest() {
		return x
	}
	if mode == fp.TowardZero || mode == fp.Down && x > 0 || mode == fp.Up && x < 0 {
		return math.Copysign(f.Largest(), x)
	}
	return math.Inf(exact.Sign())
}

func TestArithmeticIsCorrectlyRounded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	wide := func(x float64) *big.Float { return big.NewFloat(x).SetPrec(4500) }
	for f, precision := range map[*fp.Format]int{fp.Half: 11, fp.BFloat: 8, fp.Single: 24, fp.Double: 53} {
		draw := func() float64 {
			for { // sparse bits make ties, subnormal numbers and exact results common
				bits := random.Uint64()
				if random.IntN(2) == 0 {
					bits &= random.Uint64() & random.Uint64()
					bits ^= f.Encode(float64(random.IntN(2)), fp.Nearest)
				}
				if x := f.Decode(bits); math.Abs(x) <= f.Largest() && x != 0 {
					return x
				}
			}
		}
		for range 400 {
			a, b, c, n := draw(), draw(), draw(), random.Uint64()>>random.IntN(64)
			product := wide(0).Mul(wide(a), wide(b))
			for mode := range modes {
				check := func(name string, got float64, exact *big.Float) {
					if got, want := f.Decode(f.Encode(got, mode)), reference(f, precision, exact, mode); got != want {
						t.Fatalf("%s with %d bits in mode %d of %x, %x, %x or %d is %x, want %x", name, precision, mode, a, b, c, n, got, want)
					}
				}
				check("add", f.FMA(a, 1, c, mode), wide(0).Add(wide(a), wide(c)))
				check("mul", f.Mul(a, b, mode), product)
				check("fma", f.FMA(a, b, c, mode), wide(0).Add(product, wide(c)))
				check("div", f.Div(a, b, mode), wide(0).Quo(wide(a), wide(b)))
				check("sqrt", f.Sqrt(math.Abs(a), mode), new(big.Float).SetPrec(200).Set(new(big.Float).SetPrec(300).Sqrt(wide(math.Abs(a)))))
				check("cvt", f.FromInteger(n, false, mode), wide(0).SetUint64(n))
				check("cvt", f.FromInteger(-n, true, mode), wide(0).SetInt64(int64(-n)))
			}
		}
	}
}

func TestEveryNarrowValueSurvivesARoundTrip(t *testing.T) {
	for name, f := range map[string]*fp.Format{"f16": fp.Half, "bf16": fp.BFloat, "e4m3": fp.E4M3, "e5m2": fp.E5M2} {
		for code := range 2 * f.SignBit() {
			if x := f.Decode(code); !math.IsNaN(x) && f.Encode(x, fp.Up) != code {
				t.Fatalf("%s %#x is %g, which encodes as %#x", name, code, x, f.Encode(x, fp.Up))
			}
		}
	}
}

func TestElementaryFunctions(t *testing.T) {
	for name, pair := range map[string][2]func(float64) float64{
		"exp2": {fp.Exp2, math.Exp2}, "log2": {fp.Log2, math.Log2}, "tanh": {fp.Tanh, math.Tanh},
		"sin": {fp.Sin, math.Sin}, "cos": {fp.Cos, math.Cos},
	} {
		arguments := []float64{0, 1e-30, math.Inf(1), math.Inf(-1), math.NaN()}
		for i := range 2000 {
			arguments = append(arguments, float64(i-1000)*0.0371)
		}
		for _, x := range arguments {
			got, want := pair[0](x), pair[1](x)
			same := float32(got) == float32(want) || math.IsNaN(got) && math.IsNaN(want)
			if near := math.Abs(got-want) <= 1e-9*math.Abs(want); !same && !near {
				t.Errorf("%s(%g) = %g, want %g", name, x, got, want)
			}
		}
	}
}
