package tensor

import (
	"math"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/fp"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// Multiply is a decoded mma or wmma.mma.
type Multiply struct {
	A, B, C, D *Fragment

	stacked  bool // four products of 8 rows each
	mode     fp.Mode
	saturate bool
	xor      bool // of single bits; and is their product
}

// Workspace is memory that a multiplication may use. The zero value is ready.
type Workspace struct {
	bits   []uint64
	values []float64
}

// Bits returns room for the elements of a matrix.
func (w *Workspace) Bits(n int) []uint64 {
	w.bits = slices.Grow(w.bits[:0], n)
	return w.bits[:n]
}

// ReadMultiply takes the modifiers of a multiplication, and returns nil if they describe none.
func ReadMultiply(m *syntax.Modifiers, wmma bool) *Multiply {
	s, ok := ReadShape(m)
	layoutA, layoutB := m.OneOf("row", "col"), m.OneOf("row", "col")
	d, a, b, c := m.Type(), m.Type(), m.Type(), m.Type()
	if wmma && b == syntax.NoType {
		a, b, c = syntax.F16, syntax.F16, a
	}
	x := &Multiply{mode: fp.ModeNamed(m.OneOf("rn", "rz", "rm", "rp")), saturate: m.Take("satfinite")}
	if a == syntax.B1 && m.Take("popc") {
		x.xor = m.OneOf("xor", "and") == "xor"
	}
	accumulates := func(t syntax.Type) bool {
		return t == syntax.S32 && !a.Float() || a.Float() && (t == syntax.F16 || t == syntax.F32 || t == syntax.F64)
	}
	switch {
	case !ok || layoutB == "" || !accumulates(c) || !accumulates(d) || a.Bits() != b.Bits():
		return nil
	case !wmma && a == syntax.F16 && s == Shape{8, 8, 4} && max(c.Bits(), d.Bits()) <= 32:
		x.A, x.B = quadFragment("a", a, layoutA == "row"), quadFragment("b", b, layoutB == "col")
		x.C, x.D, x.stacked = quadFragment("c", c, true), quadFragment("d", d, true), true
	case wmma || layoutA == "row" && layoutB == "col":
		x.A, x.B = NewFragment(s, "a", a, wmma), NewFragment(s, "b", b, wmma)
		x.C, x.D = NewFragment(s, "c", c, wmma), NewFragment(s, "d", d, wmma)
	}
	if slices.Contains([]*Fragment{x.A, x.B, x.C, x.D}, nil) {
		return nil
	}
	return x
}

// MultiplyAdds returns the number that the whole warp does.
func (x *Multiply) MultiplyAdds() int { return x.D.Rows * x.D.Columns * x.A.Columns }

var elements = map[syntax.Type]vector.Element{
	syntax.F16: vector.F16, syntax.BF16: vector.BF16, syntax.TF32: vector.TF32,
	syntax.E4M3: vector.E4M3, syntax.E5M2: vector.E5M2, syntax.S8: vector.S8, syntax.U8: vector.U8,
}

// Vector returns the same multiplication on vector registers, or nil if there is none.
func (x *Multiply) Vector() *vector.MatrixProduct {
	a, knownA := elements[x.A.Type]
	b, knownB := elements[x.B.Type]
	if !knownA || !knownB || x.A.Type.Float() != x.B.Type.Float() || x.stacked || x.saturate || x.C.Type.Bits() != 32 || x.D.Type.Bits() != 32 || x.A.Columns > vector.MaxDepth {
		return nil
	}
	return &vector.MatrixProduct{M: x.D.Rows, N: x.D.Columns, K: x.A.Columns, A: a, B: b}
}

// Run sets d to a×b + c. A sum is kept in float64, and rounded once; the manual leaves that open.
func (x *Multiply) Run(w *Workspace, d, a, b, c [][]uint64) {
	k, columns := x.A.Columns, x.D.Columns
	sizeA, sizeB, sizeC := x.A.Rows*k, x.B.Rows*k, x.D.Rows*columns
	w.values = slices.Grow(w.values[:0], sizeA+sizeB+sizeC)
	left, right, sums := w.values[:sizeA], w.values[sizeA:sizeA+sizeB], w.values[sizeA+sizeB:sizeA+sizeB+sizeC]
	bits := w.Bits(max(sizeA, sizeB, sizeC))
	x.A.values(left, bits, a)
	x.B.values(right, bits, b)
	x.C.values(sums, bits, c)
	format := x.D.Type.Format()
	for cell, sum := range sums {
		row, column := cell/columns, cell%columns
		if x.stacked {
			column += row &^ 7
		}
		bits[cell] = x.encode(format, x.dot(sum, left[row*k:][:k], right[column*k:][:k]))
	}
	x.D.Pack(d, bits)
}

func (x *Multiply) dot(sum float64, a, b []float64) float64 {
	b = b[:len(a)]
	switch {
	case x.A.Type == syntax.F64:
		for i := range a {
			sum = fp.Double.FMA(a[i], b[i], sum, x.mode)
		}
	case x.xor:
		for i := range a {
			sum += math.Abs(a[i] - b[i])
		}
	default:
		for i := range a {
			sum += float64(a[i] * b[i])
		}
	}
	return sum
}

func (x *Multiply) encode(format *fp.Format, sum float64) uint64 {
	switch {
	case format == nil && x.saturate:
		return uint64(int64(min(max(sum, math.MinInt32), math.MaxInt32)))
	case format == nil:
		return uint64(int64(sum))
	case x.saturate && math.IsNaN(sum):
		sum = 0
	case x.saturate:
		sum = min(max(sum, -format.Largest()), format.Largest())
	}
	return format.Encode(sum, fp.Nearest)
}
