package ptx_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/simcore/internal/fp"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
)

// matrixOf stores small whole numbers, which every type holds exactly.
func matrixOf(g gpu, t syntax.Type, values []int32) *ptx.Buffer {
	b := g.Alloc("matrix", int64(len(values)*t.Bits()/8))
	for i, x := range values {
		code := uint64(x)
		if t.Float() {
			code = t.Format().Encode(float64(x), fp.Nearest)
		}
		for bit := range t.Bits() {
			at := i*t.Bits() + bit
			b.Data[at/8] |= byte(code>>bit&1) << (at % 8)
		}
	}
	return b
}

func TestCompiledTensorOperations(t *testing.T) {
	tests := map[string]func(*testing.T, gpu){}
	for entry, c := range map[string]struct {
		m, n, k    int
		input, sum syntax.Type
		rowMajorB  bool
	}{
		"staged":    {16, 8, 16, syntax.F16, syntax.F32, true},
		"tf32":      {16, 8, 8, syntax.TF32, syntax.F32, false},
		"s8":        {16, 8, 32, syntax.S8, syntax.S32, false},
		"f64":       {8, 8, 4, syntax.F64, syntax.F64, false},
		"quads":     {8, 8, 4, syntax.F16, syntax.F32, false},
		"wmma_f16":  {16, 16, 16, syntax.F16, syntax.F32, false},
		"wmma_half": {8, 32, 16, syntax.F16, syntax.F16, true},
		"wmma_bf16": {32, 8, 16, syntax.BF16, syntax.F32, true},
		"wmma_tf32": {16, 16, 8, syntax.TF32, syntax.F32, false},
		"wmma_s8":   {32, 8, 16, syntax.S8, syntax.S32, false},
		"wmma_s4":   {8, 8, 32, syntax.S4, syntax.S32, false},
		"wmma_f64":  {8, 8, 4, syntax.F64, syntax.F64, true},
	} {
		tests[entry] = func(t *testing.T, g gpu) {
			random := randomInts(c.m*c.k + c.k*c.n + c.m*c.n)
			small := generate(len(random), func(i int) int32 { return random[i]%15 - 7 })
			a, b, sums := small[:c.m*c.k], small[c.m*c.k:][:c.k*c.n], small[c.m*c.k+c.k*c.n:]
			d := matrixOf(g, c.sum, sums)
			g.run(t, entry, 1, 32, matrixOf(g, c.input, a), matrixOf(g, c.input, b), d)
			for cell := range sums {
				for i := range c.k {
					at := cell%c.n*c.k + i
					if c.rowMajorB {
						at = i*c.n + cell%c.n
					}
					sums[cell] += a[cell/c.n*c.k+i] * b[at]
				}
			}
			if want := matrixOf(g, c.sum, sums); !bytes.Equal(d.Data, want.Data) {
				t.Errorf("the product starts %x, want %x", d.Data[:32], want.Data[:32])
			}
		}
	}
	withEachCompiler(t, "testdata/cuda/tensor.cu", 80, tests)
}

// matrixKernel loads registers %r0 to %r23 with the input, runs some code, and stores them all.
func matrixKernel(t *testing.T, code string, input argument) job {
	var loads, stores strings.Builder
	for i := range 24 {
		fmt.Fprintf(&loads, "ld.global.b32 %%r%d, [%%own+%d];\n", i, 128*i)
		fmt.Fprintf(&stores, "st.global.b32 [%%own+%d], %%r%d;\n", 128*i, i)
	}
	code = regexp.MustCompile(`\{\d+-\d+\}`).ReplaceAllStringFunc(code, func(span string) string {
		var first, last int
		_, _ = fmt.Sscanf(span, "{%d-%d}", &first, &last) // it matched
		return "{" + strings.Join(generate(last-first+1, func(i int) string { return fmt.Sprint("%r", first+i) }), ",") + "}"
	})
	entry := load(t, header+`.entry k(.param .u64 p) { .reg .b32 %r<24>, %t; .reg .b64 %p, %own, %row;
		ld.param.u64 %p, [p]; mov.u32 %t, %tid.x; mad.wide.u32 %own, %t, 4, %p; mad.wide.u32 %row, %t, 48, %p;
		`+loads.String()+code+";\n"+stores.String()+"}").Entries[0]
	return job{name: code, entry: entry, grid: [3]int{2, 1, 1}, block: [3]int{32, 1, 1}, args: []argument{input}, warpSize: 32}
}

func TestMatrixShortcutsChangeNoBits(t *testing.T) {
	const mma, wmma = "mma.sync.aligned.", "wmma.mma.sync.aligned.row.col."
	for _, code := range []string{
		mma + "m16n8k16.row.col.f32.f16.f16.f32 {0-3}, {4-7}, {8-9}, {0-3}",
		mma + "m16n8k16.row.col.f32.bf16.bf16.f32 {4-7}, {4-7}, {8-9}, {0-3}",
		mma + "m16n8k8.row.col.f32.f16.f16.f32 {2-5}, {6-7}, {8-8}, {0-3}",
		mma + "m16n8k8.row.col.f32.tf32.tf32.f32 {0-3}, {4-7}, {8-9}, {0-3}",
		mma + "m16n8k32.row.col.s32.u8.s8.s32 {0-3}, {4-7}, {8-9}, {0-3}",
		mma + "m16n8k32.row.col.f32.e4m3.e5m2.f32 {0-3}, {4-7}, {8-9}, {0-3}",
		mma + "m8n8k16.row.col.s32.s8.u8.s32 {0-1}, {4-4}, {8-8}, {2-3}",
		wmma + "m8n32k16.f32.f32 {0-7}, {8-15}, {16-23}, {0-7}",
		wmma + "m32n8k16.f32.bf16.bf16.f32 {0-7}, {8-15}, {16-17}, {0-7}",
		"wmma.load.a.sync.aligned.row.m8n32k16.f16 {0-7}, [%p], 24",
		"wmma.load.a.sync.aligned.col.m32n8k16.bf16 {0-7}, [%p+32], 40",
		"wmma.load.b.sync.aligned.row.m8n32k16.f16 {0-7}, [%p], 32",
		"wmma.load.b.sync.aligned.col.m16n16k8.tf32 {0-3}, [%p], 12",
		"wmma.load.a.sync.aligned.row.m16n16k16.s8 {0-1}, [%p], 48",
		"wmma.load.a.sync.aligned.row.m8n8k32.s4 {0-0}, [%p], 64",
		"ldmatrix.sync.aligned.m8n8.x4.trans.b16 {0-3}, [%row]",
		"ldmatrix.sync.aligned.m8n8.x2.b16 {0-1}, [%row+16]",
	} {
		// Any bits give many NaNs; without the top bit of each exponent, every value is finite.
		for _, kept := range []uint32{1<<32 - 1, 0xbfffbfff, 0x807f807f} {
			input := randomWords(1024, func(r *rand.Rand) uint32 { return r.Uint32() & kept })
			if o := expectSameAsPlain(t, matrixKernel(t, code, input), matrixKernel(t, code, input)); o.Error != "" {
				t.Error(o.Error)
			}
		}
	}
}
