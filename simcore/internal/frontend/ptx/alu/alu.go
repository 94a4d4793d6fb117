// Package alu decodes the PTX instructions that turn registers into registers, lane by lane.
//
// Each is defined on one uint64 per lane. Bits above a value's width are unspecified: every
// consumer drops them, so most integer operations need not know their width. Conversions extend
// their results, since PTX lets them write a wider register. Most also come as a [vector.Op].
package alu

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// Rows holds some registers.
type Rows = [][]uint64

// Func computes every lane of the rows out from the rows in. A row may be in both, and any bits
// are valid input, so the caller may run it on idle lanes too and discard their results.
type Func func(out, in Rows)

// Op is a decoded instruction.
type Op struct {
	Run Func
	// Vector, unless it is empty, gives each result from the first three sources. It computes only
	// 32 bits of a result unless Wide is set.
	Vector  []vector.Op
	Wide    bool
	Class   trace.Class
	Flops   int           // per lane
	Results int           // rows that the first operand names
	Sources []syntax.Type // one for each row that the other operands name
	// The carry flag is one more row, after the others.
	ReadsCarry, WritesCarry bool
	// Cost is what the instruction counts as toward a warp's turn and a block's limit.
	Cost int

	lane laneFunc // if it has one result and at most three sources; Run and Vector come from it
}

// Costs above 1.
const (
	costOfCalls    = 3   // a function call or two for each lane
	costOfRounding = 8   // rounding in software
	costOfBigMath  = 256 // arithmetic of arbitrary precision
)

// Shape tells how many rows an instruction's operands name.
type Shape struct{ Results, Sources int }

// decoder reads one instruction. Its methods return the zero Op for a form that does not exist.
type decoder struct {
	*syntax.Modifiers
	Shape
	in *syntax.Instruction
	t  syntax.Type // the first type
}

// Decode returns the operation, or false if there is no such operation between registers.
func Decode(in *syntax.Instruction, shape Shape) (Op, bool) {
	d := decoder{Modifiers: in.ReadModifiers(), Shape: shape, in: in}
	var op Op
	if in.Op == "cvt" && d.Take("pack") {
		op = d.saturatingPack()
	} else if d.t = d.Type(); d.t != syntax.NoType && !d.t.Opaque() {
		op = d.decode()
	}
	if op.lane != nil {
		op.Run, op.Vector = overRows(op.lane), []vector.Op{vectorOp(kernelName(in, len(op.Sources)), op.lane)}
		op.Wide = hasWideResult(in)
	}
	op.Results, op.Cost = max(op.Results, 1), max(op.Cost, 1)
	switch op.Class {
	case trace.IntDiv, trace.FP32Div, trace.FP64Div, trace.FP32MinMax, trace.Convert:
		op.Cost = max(op.Cost, costOfCalls)
	}
	if d.t == syntax.F64 && (in.Has("rz") || in.Has("rm") || in.Has("rp")) && op.Class != trace.Convert {
		op.Cost = costOfBigMath
	}
	return op, op.Run != nil && d.Done()
}

func (d *decoder) decode() Op {
	switch d.in.Op {
	case "mov":
		return d.move()
	case "cvt":
		return d.convert()
	case "set", "setp":
		return d.compare()
	case "selp", "slct":
		return d.choose()
	case "mapa", "getctarank":
		return d.rank()
	}
	switch {
	case d.t.Float():
		return d.float()
	case d.t.Bits() > 64:
		return Op{}
	case d.t.Packed():
		return d.packedInteger()
	case d.in.Op[0] == 'v':
		return d.video()
	}
	if op := d.integer(); op.Sources != nil {
		return op
	}
	return d.bitwise()
}

// op returns an operation with one result, and n sources of the instruction's type.
func (d *decoder) op(class trace.Class, n int, lane laneFunc) Op {
	return Op{lane: lane, Class: class, Sources: slices.Repeat([]syntax.Type{d.t}, n)}
}

// laneFunc ignores the sources that its operation does not have.
type laneFunc = vector.LaneFunc

func unary(f func(a uint64) uint64) laneFunc { return func(a, _, _ uint64) uint64 { return f(a) } }
func binary(f func(a, b uint64) uint64) laneFunc {
	return func(a, b, _ uint64) uint64 { return f(a, b) }
}

// overRows runs a function of one lane on all of them.
func overRows(f laneFunc) Func {
	return func(out, in Rows) {
		d, last := out[0], len(in)-1
		a, b, c := in[0][:len(d)], in[min(1, last)][:len(d)], in[min(2, last)][:len(d)]
		for i := range d {
			d[i] = f(a[i], b[i], c[i])
		}
	}
}

// values holds one lane's sources or results. Sources that are absent are zero.
type values [8]uint64

// general returns an operation with any number of sources and results.
func (d *decoder) general(class trace.Class, sources int, f func(v values) values) Op {
	op := d.op(class, sources, nil)
	op.Run = func(out, in Rows) {
		for lane := range out[0] {
			var v values
			for i, row := range in {
				v[i] = row[lane]
			}
			v = f(v)
			for i, row := range out {
				row[lane] = v[i]
			}
		}
	}
	op.Cost = costOfCalls
	return op
}

// halves applies f to both halves of a packed type, and leaves it alone for any other.
func halves(t syntax.Type, f laneFunc) laneFunc {
	if !t.Packed() {
		return f
	}
	width := t.Bits() / 2
	return func(a, b, c uint64) uint64 {
		return f(a, b, c)&ones(uint64(width)) | f(a>>width, b>>width, c>>width)<<width
	}
}

// ones returns a mask of the low n bits.
func ones(n uint64) uint64 { return 1<<n - 1 }

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

// width is what the lane loops need to know of an integer type.
type width struct {
	spare uint8  // bits above the value
	mask  uint64 // all ones if signed, else the value's own bits
	sign  uint64 // bit 63 if signed
}

func widthOf(t syntax.Type) width {
	w := width{spare: uint8(64-t.Bits()) & 63, mask: ones(uint64(t.Bits()))}
	if t.Signed() {
		w.mask, w.sign = ^uint64(0), 1<<63
	}
	return w
}

// extend is syntax.Type.Extend with no branch.
func (w width) extend(x uint64) uint64 {
	return uint64(int64(x<<(w.spare&63))>>(w.spare&63)) & w.mask
}

// rank maps values to unsigned numbers in the same order.
func (w width) rank(x uint64) uint64 { return x<<(w.spare&63) ^ w.sign }

// clamp holds x to the range of an integer of at most 32 bits.
func clamp(x int64, bits int, signed bool) int64 {
	if signed {
		return min(max(x, -1<<(bits-1)), 1<<(bits-1)-1)
	}
	return min(max(x, 0), 1<<bits-1)
}
