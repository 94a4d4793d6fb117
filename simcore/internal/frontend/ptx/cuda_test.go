package ptx_test

import (
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/smfarm/smfarm/simcore/internal/frontend/cuda/cudatest"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
)

// The size of the launches in this file.
const (
	blocks  = 2
	threads = 64
	total   = blocks * threads
)

// withEachCompiler runs every test on the file as each compiler translates it, and on
// machine code for some targets from the oldest architecture on.
func withEachCompiler(t *testing.T, file string, oldest int, tests map[string]func(*testing.T, gpu)) {
	for _, compiler := range cudatest.Compilers {
		t.Run(compiler.Name, func(t *testing.T) {
			t.Parallel()
			text := string(compiler.Compile(t, file))
			cudatest.OnTargets(t, func(t *testing.T, on cudatest.Target) {
				if on.Tool == compiler.Name && (on.Has(0, oldest) || on.Has(1, oldest) || on.Has(2, oldest)) {
					m := on.Load(t, text)
					for name, test := range tests {
						t.Run(name, func(t *testing.T) { test(t, newGPU(m)) })
					}
				}
			})
			m := load(t, text)
			for name, test := range tests {
				needsNVCC := strings.HasPrefix(name, "wmma") || name == "wide_division"
				if compiler.Name != "clang" || !needsNVCC {
					t.Run(name, func(t *testing.T) { test(t, newGPU(m)) })
				}
			}
		})
	}
}

func expect[T number](t *testing.T, b *ptx.Buffer, want []T, options ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(want, download[T](b), options...); diff != "" {
		t.Errorf("-want +got:\n%.2000s", diff)
	}
}

func randomInts(n int) []int32 {
	random := rand.New(rand.NewPCG(1, 1))
	return generate(n, func(int) int32 { return random.Int32N(1000) })
}

func TestCompiledLanguageFeatures(t *testing.T) {
	withEachCompiler(t, "testdata/cuda/language.cu", 70, map[string]func(*testing.T, gpu){
		"math32":   func(t *testing.T, g gpu) { testMath[float32](t, g, "math32", 2e-5) },
		"math64":   func(t *testing.T, g gpu) { testMath[float64](t, g, "math64", 1e-12) },
		"integers": testIntegers, "wide_division": testWideDivision,
		"halves": testHalves, "recursion": testRecursion, "virtuals": testVirtuals,
		"locals": testLocals, "constants": testConstants, "votes": testVotes,
		"lock": testLock, "lookback": testLookBack, "histogram": testHistogram, "talk": testTalk,
	})
}

func testMath[T float32 | float64](t *testing.T, g gpu, entry string, tolerance float64) {
	in := generate(total, func(i int) T { return T(i+1) / 64 })
	var want []T
	for _, value := range in {
		x := float64(value)
		for _, y := range []float64{
			math.Sin(40 * x), math.Cos(40 * x), math.Exp(x), math.Log(x), math.Sqrt(x), 1 / x,
			math.Pow(x, 2.5), math.Atan2(x, 0.5), math.Erf(x), math.Tanh(x), math.Cbrt(x), 1 / math.Sqrt(x),
		} {
			want = append(want, T(y))
		}
	}
	out := upload(g.Device, make([]T, len(want)))
	g.run(t, entry, blocks, threads, upload(g.Device, in), out)
	expect(t, out, want, cmpopts.EquateApprox(tolerance, tolerance/10))
}

func testIntegers(t *testing.T, g gpu) {
	in := generate(total, func(i int) uint64 { return uint64(i+1) * 0x9e3779b97f4a7c15 })
	out := g.Alloc("out", 8*total)
	g.run(t, "integers", blocks, threads, upload(g.Device, in), out)
	expect(t, out, generate(total, func(i int) uint64 {
		x := in[i]
		high, low := bits.Mul64(x, x)
		_, carry := bits.Add64(low, x, 0)
		return x/uint64(i+3) + uint64(int64(x)%1000) + (high+carry)>>6 + uint64(bits.OnesCount64(x)+bits.LeadingZeros32(uint32(x))+int(int8(x)))
	}))
}

// nvcc divides 128-bit integers with chains of carries that mix addition and subtraction.
func testWideDivision(t *testing.T, g gpu) {
	in := generate(total, func(i int) uint64 { return uint64(i+1)*0x9e3779b97f4a7c15 | 1<<63 })
	out := g.Alloc("out", 8*total)
	g.run(t, "wide_division", blocks, threads, upload(g.Device, in), out)
	expect(t, out, generate(total, func(i int) uint64 {
		x := new(big.Int).SetUint64(in[i])
		divisor := new(big.Int).Lsh(x, 64)
		divisor.Or(divisor, new(big.Int).SetUint64(^in[i])).Rsh(divisor, uint(i))
		return x.Mul(x, x).Quo(x, divisor).And(x, new(big.Int).SetUint64(math.MaxUint64)).Uint64()
	}))
}

func testHalves(t *testing.T, g gpu) {
	in := generate(total, func(i int) float32 { return float32(i%40) / 4 }) // all results are exact in f16
	out := g.Alloc("out", 4*total)
	g.run(t, "halves", blocks, threads, upload(g.Device, in), out)
	expect(t, out, generate(total, func(i int) float32 { return in[i]*in[i] + in[i] + 6 }))
}

func testRecursion(t *testing.T, g gpu) {
	out := g.Alloc("out", 4*total)
	g.run(t, "recursion", blocks, threads, out)
	expect(t, out, generate(total, func(i int) int32 { return int32([]int{i%5 + 1, i%5 + 2, 2*(i%5) + 3}[i%3]) }))
}

func testVirtuals(t *testing.T, g gpu) {
	out := g.Alloc("out", 4*total)
	g.run(t, "virtuals", blocks, threads, out)
	expect(t, out, generate(total, func(i int) int32 { return int32(i * i / (2 - min(i%3, 1))) }))
}

func testLocals(t *testing.T, g gpu) {
	in, out := randomInts(9*total), g.Alloc("out", 4*total)
	g.run(t, "locals", blocks, threads, upload(g.Device, in), out)
	expect(t, out, generate(total, func(i int) int32 { return slices.Sorted(slices.Values(in[9*i:][:9]))[4] }))
}

func testConstants(t *testing.T, g gpu) {
	weights, err := g.Symbol(g.module, "weights")
	if err != nil {
		t.Fatal(err)
	}
	copy(weights.Data, upload(g.Device, []int32{1, 2, 3, 4}).Data)
	settings := struct {
		Scale int8
		_     [7]byte
		Bias  float64
		Steps [4]int16
	}{Scale: 3, Bias: 1000.5, Steps: [4]int16{-1, -2, -3, -4}}
	out := g.Alloc("out", 4*total)
	g.run(t, "constants", blocks, threads, settings, out)
	expect(t, out, generate(total, func(i int) int32 { return int32((i%4+1)*[]int{2, 3, 5, 7, 11}[i%5]*3 + 200 - (i%4 + 1) + 1000) }))
}

func testVotes(t *testing.T, g gpu) {
	in, out, want := randomInts(total), g.Alloc("out", 4*total), make([]int32, total)
	g.run(t, "votes", blocks, threads, upload(g.Device, in), out)
	for first := 0; first < total; first += 32 {
		for i, x := range slices.DeleteFunc(slices.Clone(in[first:][:32]), func(x int32) bool { return x%2 == 0 }) {
			want[first+i] = x
			want[first+31] += x
		}
	}
	expect(t, out, want)
}

func testLock(t *testing.T, g gpu) {
	state := g.Alloc("state", 8)
	if !g.run(t, "lock", blocks, threads, state).OrderDependent {
		t.Error("a lock is not marked as order dependent")
	}
	expect(t, state, []int32{0, total * (total - 1) / 2})
}

func testLookBack(t *testing.T, g gpu) {
	in, out, sum := randomInts(5*64), g.Alloc("out", 4*5*64), int32(0)
	if !g.run(t, "lookback", 5, 64, upload(g.Device, in), out, g.Alloc("tickets", 4), g.Alloc("totals", 20)).OrderDependent {
		t.Error("a look-back scan is not marked as order dependent")
	}
	expect(t, out, generate(len(in), func(i int) int32 { sum += in[i]; return sum }))
}

func testHistogram(t *testing.T, g gpu) {
	in, bins, want := randomInts(total), g.Alloc("bins", 16), make([]int32, 4)
	if g.run(t, "histogram", blocks, threads, upload(g.Device, in), bins).OrderDependent {
		t.Error("a histogram is marked as order dependent")
	}
	for _, x := range in {
		want[x%4]++
	}
	expect(t, bins, want)
}

func testTalk(t *testing.T, g gpu) {
	e, err := g.module.Entry("talk")
	if err != nil {
		t.Fatal(err)
	}
	var output strings.Builder
	_, err = g.Run(t.Context(), ptx.Launch{Entry: e, Grid: [3]int{1, 1, 1}, Block: [3]int{2, 1, 1}, Output: &output})
	if want := "thread  0 0.00\nthread  1 0.25\n"; output.String() != want {
		t.Errorf("printed %q, want %q", &output, want)
	}
	if want := `thread (1,0,0) of block (0,0,0) fails the assertion "threadIdx.x < 1"`; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}
