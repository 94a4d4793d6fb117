package alu

import (
	"math"

	"github.com/smfarm/smfarm/simcore/internal/fp"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// numbers is a format together with the modifiers that say how it is read and written.
type numbers struct {
	*fp.Format
	mode                      fp.Mode
	ftz, sat, relu, satFinite bool
}

func (d *decoder) numbers(t syntax.Type) *numbers {
	return &numbers{
		Format: t.Format(), mode: fp.ModeNamed(d.OneOf("rn", "rna", "rz", "rm", "rp")),
		ftz: d.Take("ftz"), sat: d.Take("sat"), relu: d.Take("relu"), satFinite: d.Take("satfinite"),
	}
}

func (n *numbers) read(x uint64) float64 {
	if n.ftz {
		x = n.Flush(x)
	}
	return n.Decode(x)
}

func (n *numbers) write(x float64) uint64 {
	switch {
	case n.sat && math.IsNaN(x):
		x = 0
	case n.sat:
		x = min(max(x, 0), 1)
	case n.relu:
		x = max(x, 0)
	}
	if n.satFinite {
		x = min(max(x, -n.Largest()), n.Largest())
	}
	if n.ftz {
		return n.Flush(n.Encode(x, n.mode))
	}
	return n.Encode(x, n.mode)
}

func single(x uint64) float32 { return math.Float32frombits(uint32(x)) }
func double(x uint64) float64 { return math.Float64frombits(x) }

// flushed is fp.Single.Flush in a form that inlines.
func flushed(x uint64) uint64 {
	if x&0x7f800000 == 0 {
		return x & 0x80000000
	}
	return x
}

// float decodes floating-point arithmetic.
func (d *decoder) float() Op {
	n := d.numbers(d.t)
	switch d.in.Op {
	case "add", "sub", "mul", "fma", "mad":
		return d.arithmetic(n)
	case "min", "max":
		return d.floatExtreme(n)
	case "abs", "neg", "copysign":
		return d.sign(n)
	case "testp":
		return d.classify(n.Format)
	case "div":
		d.OneOf("approx", "full")
		op := d.op(d.byPrecision(trace.FP32Div, trace.FP32Div, trace.FP64Div), 2, func(a, b, _ uint64) uint64 {
			return n.write(n.Div(n.read(a), n.read(b), n.mode))
		})
		op.Flops = 1
		return op
	}
	return d.elementary(n)
}

func (d *decoder) byPrecision(half, single, double trace.Class) trace.Class {
	switch d.t.Element() {
	case syntax.F64:
		return double
	case syntax.F32:
		return single
	}
	return half
}

func (d *decoder) arithmetic(n *numbers) Op {
	name := d.in.Op
	op := d.op(d.byPrecision(trace.FP16, trace.FP32, trace.FP64), 2, nil)
	if name == "fma" || name == "mad" {
		name, op = "fma", d.op(d.byPrecision(trace.FP16, trace.FMA, trace.FP64), 3, nil)
	}
	op.Flops = (len(op.Sources) - 1) << bit(d.t.Packed())
	factors := n
	if narrow := d.Type(); narrow.Float() { // mixed precision: all but the last source are halves
		factors = &numbers{Format: narrow.Format()}
		op.Sources[0], op.Sources[len(op.Sources)-2] = narrow, narrow
	} else if narrow != syntax.NoType {
		return Op{}
	} else if op.lane = native(name, d.t, n); op.lane != nil {
		return op
	}
	var f func(a, b, c uint64) uint64
	switch name {
	case "add":
		f = func(a, b, _ uint64) uint64 { return n.write(n.FMA(factors.read(a), 1, n.read(b), n.mode)) }
	case "sub":
		f = func(a, b, _ uint64) uint64 { return n.write(n.FMA(factors.read(a), 1, -n.read(b), n.mode)) }
	case "mul":
		f = func(a, b, _ uint64) uint64 { return n.write(n.Mul(n.read(a), n.read(b), n.mode)) }
	default:
		f = func(a, b, c uint64) uint64 {
			return n.write(n.FMA(factors.read(a), factors.read(b), n.read(c), n.mode))
		}
	}
	op.lane, op.Cost = halves(d.t, f), costOfRounding
	return op
}

// native returns arithmetic that the host does as it is, or nil.
func native(name string, t syntax.Type, n *numbers) laneFunc {
	if n.mode != fp.Nearest || n.sat || n.relu || n.satFinite {
		return nil
	}
	if n.ftz {
		name += ".ftz"
	}
	switch name + "." + t.String() {
	case "add.f32":
		return func(a, b, _ uint64) uint64 { return fp.Bits32(single(a) + single(b)) }
	case "sub.f32":
		return func(a, b, _ uint64) uint64 { return fp.Bits32(single(a) - single(b)) }
	case "mul.f32":
		return func(a, b, _ uint64) uint64 { return fp.Bits32(single(a) * single(b)) }
	case "fma.f32":
		return func(a, b, c uint64) uint64 { return fp.FMA32(single(a), single(b), single(c)) }
	case "add.ftz.f32":
		return func(a, b, _ uint64) uint64 { return flushed(fp.Bits32(single(flushed(a)) + single(flushed(b)))) }
	case "sub.ftz.f32":
		return func(a, b, _ uint64) uint64 { return flushed(fp.Bits32(single(flushed(a)) - single(flushed(b)))) }
	case "mul.ftz.f32":
		return func(a, b, _ uint64) uint64 { return flushed(fp.Bits32(single(flushed(a)) * single(flushed(b)))) }
	case "fma.ftz.f32":
		return func(a, b, c uint64) uint64 {
			return flushed(fp.FMA32(single(flushed(a)), single(flushed(b)), single(flushed(c))))
		}
	case "add.f64":
		return func(a, b, _ uint64) uint64 { return fp.Bits64(double(a) + double(b)) }
	case "sub.f64":
		return func(a, b, _ uint64) uint64 { return fp.Bits64(double(a) - double(b)) }
	case "mul.f64":
		return func(a, b, _ uint64) uint64 { return fp.Bits64(double(a) * double(b)) }
	case "fma.f64":
		return func(a, b, c uint64) uint64 { return fp.Bits64(math.FMA(double(a), double(b), double(c))) }
	}
	return nil
}

func (d *decoder) floatExtreme(n *numbers) Op {
	greatest, keepNaN, xorSign, abs := d.in.Op == "max", d.Take("NaN"), d.Take("xorsign"), d.Take("abs")
	pick := func(x, y float64) float64 {
		if keepNaN && (math.IsNaN(x) || math.IsNaN(y)) {
			return math.NaN()
		}
		return fp.Extreme(x, y, greatest)
	}
	drop := n.SignBit() * bit(abs)
	sources := 2 + int(bit(d.Sources == 3))
	class := d.byPrecision(trace.FP16, trace.FP32MinMax, trace.FP64)
	return d.op(class, sources, halves(d.t, func(a, b, c uint64) uint64 {
		x := pick(n.read(a&^drop), n.read(b&^drop))
		if sources == 3 {
			x = pick(x, n.read(c&^drop))
		}
		if xorSign && (a^b)&n.SignBit() != 0 {
			x = -x
		}
		return n.Encode(x, fp.Nearest)
	}))
}

// sign decodes the operations that change only the sign bit.
func (d *decoder) sign(n *numbers) Op {
	sign := n.SignBit()
	if d.in.Op == "copysign" {
		return d.op(trace.Logic, 2, func(a, b, _ uint64) uint64 { return a&sign | b&^sign })
	}
	drop, flip := sign*bit(d.in.Op == "abs"), sign*bit(d.in.Op == "neg")
	if !n.ftz && !d.t.Packed() {
		return d.op(trace.Logic, 1, func(a, _, _ uint64) uint64 { return a&^drop ^ flip })
	}
	return d.op(trace.Logic, 1, halves(d.t, func(a, _, _ uint64) uint64 {
		if n.ftz {
			a = n.Flush(a)
		}
		return a&^drop ^ flip
	}))
}

// elementary decodes the functions of one argument.
func (d *decoder) elementary(n *numbers) Op {
	f := map[string]func(float64) float64{
		"rcp":   func(x float64) float64 { return n.Div(1, x, n.mode) },
		"sqrt":  func(x float64) float64 { return n.Sqrt(x, n.mode) },
		"rsqrt": func(x float64) float64 { return 1 / math.Sqrt(x) },
		"sin":   fp.Sin, "cos": fp.Cos, "lg2": fp.Log2, "ex2": fp.Exp2, "tanh": fp.Tanh,
	}[d.in.Op]
	if f == nil {
		return Op{}
	}
	class, kept := d.byPrecision(trace.SFU, trace.SFU, trace.FP64Div), ^uint64(0)
	if d.Take("approx") && d.t == syntax.F64 && n.ftz { // a first guess, from and to the upper word
		class, kept = trace.SFU, kept<<32
	}
	op := d.op(class, 1, halves(d.t, func(a, _, _ uint64) uint64 { return n.write(f(n.read(a&kept))) & kept }))
	op.Flops, op.Cost = 1<<bit(d.t.Packed()), costOfRounding
	return op
}
