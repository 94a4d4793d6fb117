package alu

import (
	"math/bits"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// integer decodes integer arithmetic.
func (d *decoder) integer() Op {
	w := widthOf(d.t)
	switch name := d.in.Op; name {
	case "add", "sub":
		return d.sum(name == "sub")
	case "addc", "subc", "madc":
		return d.withCarry()
	case "mul", "mad", "mul24", "mad24":
		return d.product(name[1] == 'a', len(name) > 3)
	case "div", "rem":
		return d.quotient(name == "rem")
	case "min", "max":
		return d.op(trace.IntMinMax, 2, binary(d.extreme()))
	case "neg":
		return d.op(trace.Logic, 1, func(a, _, _ uint64) uint64 { return -a })
	case "abs":
		return d.op(trace.Logic, 1, func(a, _, _ uint64) uint64 {
			x := int64(w.extend(a))
			return uint64(max(x, -x))
		})
	case "sad":
		return d.op(trace.IntMad, 3, func(a, b, c uint64) uint64 {
			if w.rank(a) < w.rank(b) {
				return c + b - a
			}
			return c + a - b
		})
	case "dp4a", "dp2a":
		return d.dotProduct(int(name[2] - '0'))
	}
	return Op{}
}

func (d *decoder) sum(subtract bool) Op {
	switch {
	case d.in.Has("cc"):
		return d.withCarry()
	case d.t == syntax.S32 && d.Take("sat"):
		sign := 1 - 2*int64(bit(subtract))
		return d.op(trace.IntAdd, 2, func(a, b, _ uint64) uint64 {
			return uint64(clamp(int64(int32(a))+sign*int64(int32(b)), 32, true))
		})
	case subtract:
		return d.op(trace.IntAdd, 2, func(a, b, _ uint64) uint64 { return a - b })
	}
	return d.op(trace.IntAdd, 2, func(a, b, _ uint64) uint64 { return a + b })
}

// high returns the upper half of the product of a and b.
func (w width) high(a, b uint64) uint64 {
	if w.spare > 0 {
		return w.extend(a) * w.extend(b) >> (64 - w.spare)
	}
	upper, _ := bits.Mul64(a, b)
	if w.sign != 0 {
		upper -= a>>63*b + b>>63*a
	}
	return upper
}

func (d *decoder) product(adds, of24Bits bool) Op {
	if d.in.Has("cc") && adds && !of24Bits {
		return d.withCarry()
	}
	w, class, sources := widthOf(d.t), trace.IntMul, 2
	if adds {
		class, sources = trace.IntMad, 3
	}
	var times func(a, b uint64) uint64
	switch part := d.OneOf("lo", "hi", "wide"); {
	case part == "" || part == "wide" && (of24Bits || d.t.Bits() > 32):
		return Op{}
	case of24Bits:
		w.spare, w.mask = 64-24, ones(24)|-bit(d.t.Signed())
		drop := 16 * bit(part == "hi")
		times = func(a, b uint64) uint64 { return w.extend(a) * w.extend(b) >> drop }
	case part == "hi":
		times = w.high
	case part == "lo" && adds:
		return d.op(class, sources, func(a, b, c uint64) uint64 { return a*b + c })
	case part == "lo":
		return d.op(class, sources, func(a, b, _ uint64) uint64 { return a * b })
	case adds:
		op := d.op(class, sources, func(a, b, c uint64) uint64 { return w.extend(a)*w.extend(b) + c })
		if d.t.Bits() == 32 {
			op.Sources[2] = syntax.B64
		}
		return op
	default:
		return d.op(class, sources, func(a, b, _ uint64) uint64 { return w.extend(a) * w.extend(b) })
	}
	switch {
	case !adds:
		return d.op(class, sources, binary(times))
	case d.t == syntax.S32 && d.Take("sat"):
		return d.op(class, sources, func(a, b, c uint64) uint64 {
			return uint64(clamp(int64(int32(times(a, b)))+int64(int32(c)), 32, true))
		})
	}
	return d.op(class, sources, func(a, b, c uint64) uint64 { return times(a, b) + c })
}

// withCarry decodes the additions, subtractions and multiply-adds that read or write the carry.
//
// A subtraction adds the complement, so it leaves the flag set when it does not borrow. The manual
// speaks of a borrow instead, but nvcc's 128-bit division reads the flag of subc with addc.
func (d *decoder) withCarry() Op {
	w, name, part := widthOf(d.t), d.in.Op[:3], ""
	class, sources, readsCarry := trace.IntAdd, 2, len(d.in.Op) > 3
	if name == "mad" {
		class, sources, part = trace.IntMad, 3, d.OneOf("lo", "hi")
	}
	op := d.general(class, sources, func(v values) values {
		a, b, carry := v[0], v[1], v[sources]
		switch {
		case part == "hi":
			a, b = w.high(a, b), v[2]
		case name == "mad":
			a, b = a*b, v[2]
		case name == "sub" && readsCarry:
			b = ^b
		case name == "sub":
			b, carry = ^b, 1
		}
		// In the top bits, with the carry's path held open below, any width carries like 64 bits.
		a, carry = bits.Add64(a<<w.spare|ones(uint64(w.spare)), b<<w.spare, carry)
		return values{a >> w.spare, carry}
	})
	op.ReadsCarry, op.WritesCarry = readsCarry, d.Take("cc")
	return op
}

// quotient decodes div and rem. Dividing by zero gives all ones, as GPUs do.
func (d *decoder) quotient(remainder bool) Op {
	w := widthOf(d.t)
	return d.op(trace.IntDiv, 2, func(a, b, _ uint64) uint64 {
		a, b = w.extend(a), w.extend(b)
		var q uint64
		switch {
		case b == 0:
			return ^uint64(0)
		case w.sign != 0:
			q = uint64(int64(a) / int64(b))
		default:
			q = a / b
		}
		if remainder {
			return a - q*b
		}
		return q
	})
}

// extreme returns min or max for the elements of the instruction's type.
func (d *decoder) extreme() func(a, b uint64) uint64 {
	w, greatest := widthOf(d.t.Element()), d.in.Op == "max"
	relu := d.t.Signed() && d.Take("relu")
	return func(a, b uint64) uint64 {
		if w.rank(a) < w.rank(b) == greatest {
			a = b
		}
		if relu && int64(w.extend(a)) < 0 {
			return 0
		}
		return a
	}
}

func (d *decoder) packedInteger() Op {
	switch d.in.Op {
	case "add":
		return d.op(trace.IntAdd, 2, halves(d.t, func(a, b, _ uint64) uint64 { return a + b }))
	case "min", "max":
		extreme := d.extreme()
		return d.op(trace.IntMinMax, 2, halves(d.t, func(a, b, _ uint64) uint64 { return extreme(a, b) }))
	}
	return Op{}
}

// field returns the size bits of x from bit at, extended.
func field(x uint64, at, size int, signed bool) int64 {
	if x <<= 64 - at - size; signed {
		return int64(x) >> (64 - size)
	}
	return int64(x >> (64 - size))
}

// dotProduct decodes dp4a and dp2a, whose a has n elements and whose b has bytes.
func (d *decoder) dotProduct(n int) Op {
	signedA, signedB := d.t.Signed(), d.Type().Signed()
	first := 2 * int(bit(n == 2 && d.OneOf("lo", "hi") == "hi"))
	return d.op(trace.IntMad, 3, func(a, b, c uint64) uint64 {
		for i := range n {
			c += uint64(field(a, i*32/n, 32/n, signedA) * field(b, (first+i)*8, 8, signedB))
		}
		return c
	})
}
