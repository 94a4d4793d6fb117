package ptx_test

import (
	"bytes"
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
	withEachCompiler(t, "testdata/cuda/tensor.cu", tests)
}
