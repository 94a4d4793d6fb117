package alu

import (
	"math"
	"strconv"

	"github.com/smfarm/smfarm/simcore/internal/fp"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// convert decodes cvt.
func (d *decoder) convert() Op {
	to, from := d.t, d.Type()
	d.t = from
	scalar := func(t syntax.Type) bool { return t.Integer() && !t.Packed() && t.Bits() <= 64 }
	switch {
	case scalar(to) && scalar(from):
		return d.op(trace.Move, 1, resize(to, from, d.Take("sat")))
	case scalar(to) && from.Float() && !from.Packed():
		return d.op(trace.Convert, 1, d.toInteger(to, from))
	case to.Float() && !to.Packed() && scalar(from):
		n, w := d.numbers(to), widthOf(from)
		if to == syntax.F32 && from.Bits() <= 32 && n.mode == fp.Nearest && !n.sat {
			return d.op(trace.Convert, 1, func(a, _, _ uint64) uint64 { return fp.Bits32(float32(int64(w.extend(a)))) })
		}
		return d.op(trace.Convert, 1, func(a, _, _ uint64) uint64 {
			return n.write(n.FromInteger(w.extend(a), w.sign != 0, n.mode))
		})
	case to.Float() && from.Float():
		return d.betweenFloats(to, from)
	}
	return Op{}
}

func resize(to, from syntax.Type, saturate bool) laneFunc {
	result, source := widthOf(to), widthOf(from)
	if !saturate {
		return func(a, _, _ uint64) uint64 { return result.extend(source.extend(a)) }
	}
	least, most := bounds(to)
	return func(a, _, _ uint64) uint64 {
		if a = source.extend(a); a&source.sign != 0 {
			return uint64(max(int64(a), least))
		}
		return min(a, most)
	}
}

func bounds(t syntax.Type) (least int64, most uint64) {
	if t.Signed() {
		return -1 << (t.Bits() - 1), ones(uint64(t.Bits() - 1))
	}
	return 0, ones(uint64(t.Bits()))
}

func (d *decoder) wholeMode() (fp.Mode, bool) {
	name := d.OneOf("rni", "rzi", "rmi", "rpi")
	return fp.ModeNamed(name), name != ""
}

func (d *decoder) toInteger(to, from syntax.Type) laneFunc {
	mode, given := d.wholeMode()
	if !given {
		return nil
	}
	n := d.numbers(from)
	least, most := bounds(to)
	var nan uint64
	if from == syntax.F64 || to.Bits() == 64 {
		nan = to.Extend(1 << (to.Bits() - 1))
	}
	return func(a, _, _ uint64) uint64 {
		switch x := mode.Whole(n.read(a)); {
		case math.IsNaN(x):
			return nan
		case x >= float64(most):
			return most
		case x < 0:
			return uint64(int64(max(x, float64(least))))
		default:
			return uint64(x)
		}
	}
}

func (d *decoder) betweenFloats(to, from syntax.Type) Op {
	mode, whole := d.wholeMode()
	out := d.numbers(to)
	in := &numbers{Format: from.Format(), ftz: out.ftz && from == syntax.F32}
	out.ftz = out.ftz && to == syntax.F32
	convert := func(a uint64) uint64 {
		if whole {
			return out.write(mode.Whole(in.read(a)))
		}
		return out.write(in.read(a))
	}
	toHalf, fromHalf := to.Bits()/2, from.Bits()/2
	switch {
	case to.Packed() && from.Packed():
		return d.op(trace.Convert, 1, func(a, _, _ uint64) uint64 { return convert(a>>fromHalf)<<toHalf | convert(a) })
	case to.Packed():
		return d.op(trace.Convert, 2, func(a, b, _ uint64) uint64 { return convert(a)<<toHalf | convert(b) })
	case from.Packed():
		return Op{}
	}
	return d.op(trace.Convert, 1, unary(convert))
}

// saturatingPack decodes cvt.pack, which narrows two integers into the low bits of a word.
func (d *decoder) saturatingPack() Op {
	to := d.OneOf("u2", "s2", "u4", "s4", "u8", "s8", "u16", "s16")
	if d.t = d.Type(); to == "" || d.t != syntax.S32 || !d.Take("sat") {
		return Op{}
	}
	size, _ := strconv.Atoi(to[1:])
	narrow := func(x uint64) uint64 {
		return uint64(clamp(int64(int32(x)), size, to[0] == 's')) & ones(uint64(size))
	}
	return d.op(trace.Move, 2+int(bit(d.Take("b32"))), func(a, b, c uint64) uint64 {
		return c<<(2*size) | narrow(a)<<size | narrow(b)
	})
}
