package alu

import (
	"math/bits"
	"slices"
	"strconv"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// bitwise decodes logic, shifts and bit fields.
func (d *decoder) bitwise() Op {
	w, size := widthOf(d.t), uint64(d.t.Bits())
	logic := func(n int, lane laneFunc) Op { return d.op(trace.Logic, n, lane) }
	shift := func(lane laneFunc) Op {
		return Op{lane: lane, Class: trace.Logic, Sources: []syntax.Type{d.t, syntax.B32}}
	}
	switch d.in.Op {
	case "and":
		return logic(2, func(a, b, _ uint64) uint64 { return a & b })
	case "or":
		return logic(2, func(a, b, _ uint64) uint64 { return a | b })
	case "xor":
		return logic(2, func(a, b, _ uint64) uint64 { return a ^ b })
	case "not":
		return logic(1, func(a, _, _ uint64) uint64 { return ^a })
	case "cnot":
		return logic(1, func(a, _, _ uint64) uint64 { return bit(w.extend(a) == 0) })
	case "lop3":
		return d.lookUp()
	case "shl":
		return shift(func(a, n, _ uint64) uint64 { return a << uint32(n) })
	case "shr":
		if d.t.Signed() {
			return shift(func(a, n, _ uint64) uint64 { return uint64(int64(w.extend(a)) >> uint32(n)) })
		}
		return shift(func(a, n, _ uint64) uint64 { return a & w.mask >> uint32(n) })
	case "shf":
		return d.funnelShift()
	case "popc":
		return logic(1, func(a, _, _ uint64) uint64 { return uint64(bits.OnesCount64(a << w.spare)) })
	case "clz":
		return logic(1, func(a, _, _ uint64) uint64 { return min(uint64(bits.LeadingZeros64(a<<w.spare)), size) })
	case "brev":
		return logic(1, func(a, _, _ uint64) uint64 { return bits.Reverse64(a) >> w.spare })
	case "prmt":
		return d.permute()
	}
	return d.bitField()
}

func (d *decoder) bitField() Op {
	w, size, signed := widthOf(d.t), uint64(d.t.Bits()), d.t.Signed()
	switch d.in.Op {
	case "bfind":
		asShift := d.Take("shiftamt")
		return d.op(trace.Logic, 1, func(a, _, _ uint64) uint64 {
			if a = w.extend(a); a&w.sign != 0 {
				a = ^a
			}
			if asShift && a != 0 {
				return size - uint64(bits.Len64(a))
			}
			return uint64(bits.Len64(a)) - 1
		})
	case "bfe":
		return d.op(trace.Logic, 3, func(a, at, length uint64) uint64 {
			at, length = at&0xff, length&0xff
			if signed {
				return uint64(field(uint64(int64(w.extend(a))>>at), 0, int(min(length, 64)), true))
			}
			return w.extend(a) >> at & ones(length)
		})
	case "bfi":
		return d.general(trace.Logic, 4, func(v values) values {
			at := v[2] & 0xff
			mask := ones(v[3]&0xff) << at
			return values{v[0]<<at&mask | v[1]&^mask}
		})
	case "fns":
		return d.op(trace.Logic, 3, nthSetBit)
	case "szext":
		amount := d.amount()
		return d.op(trace.Logic, 2, func(a, n, _ uint64) uint64 { return uint64(field(a, 0, int(amount(n)), signed)) })
	case "bmsk":
		amount := d.amount()
		return d.op(trace.Logic, 2, func(at, n, _ uint64) uint64 { return ones(amount(n)) << amount(at) })
	}
	return Op{}
}

// amount returns how .clamp or .wrap bounds a number of bits.
func (d *decoder) amount() func(n uint64) uint64 {
	if d.OneOf("clamp", "wrap") == "clamp" {
		return func(n uint64) uint64 { return uint64(min(uint32(n), 32)) }
	}
	return func(n uint64) uint64 { return n & 31 }
}

func (d *decoder) funnelShift() Op {
	amount, left := d.amount(), d.OneOf("l", "r") == "l"
	return d.op(trace.Logic, 3, func(low, high, n uint64) uint64 {
		if left {
			return join(low, high) << amount(n) >> 32
		}
		return join(low, high) >> amount(n)
	})
}

func join(low, high uint64) uint64 { return high<<32 | low&ones(32) }

func nthSetBit(mask, base, offset uint64) uint64 {
	n, step := int64(int32(offset)), int64(1)
	if n < 0 {
		n, step = -n, -1
	}
	for at := int64(uint32(base)); at >= 0 && at < 32; at += step {
		set := mask>>at&1 != 0
		if set && n <= 1 {
			return uint64(at)
		}
		if n == 0 {
			break
		}
		n -= int64(bit(set))
	}
	return ^uint64(0)
}

// lookUp decodes lop3, whose fourth source is a truth table.
func (d *decoder) lookUp() Op {
	combine, combined := d.combiner()
	op := d.general(trace.Logic, 4+int(bit(combined)), func(v values) values {
		var result uint64
		for row := range uint64(8) {
			// Subtracting one turns a bit of the row's number into "keep" or "invert".
			result |= (v[0] ^ (row>>2&1 - 1)) & (v[1] ^ (row>>1&1 - 1)) & (v[2] ^ (row&1 - 1)) & -(v[3] >> row & 1)
		}
		return values{result, combine(bit(uint32(result) != 0), v[4])}
	})
	op.Results = 1 + int(bit(combined))
	if operands := d.in.Operands; !combined && len(operands) == 5 && operands[4].Kind == syntax.KindInteger {
		op.Vector = []vector.Op{vector.LookUp(uint8(operands[4].Bits))}
	}
	return op
}

// permutations spells each named mode of prmt as four selectors of the general mode.
var permutations = map[string][4]uint64{
	"f4e":  {0x3210, 0x4321, 0x5432, 0x6543},
	"b4e":  {0x5670, 0x6701, 0x7012, 0x0123},
	"rc8":  {0x0000, 0x1111, 0x2222, 0x3333},
	"ecl":  {0x3210, 0x3211, 0x3222, 0x3333},
	"ecr":  {0x0000, 0x1110, 0x2210, 0x3210},
	"rc16": {0x1010, 0x3232, 0x1010, 0x3232},
}

func (d *decoder) permute() Op {
	selectors, named := permutations[d.First(func(mode string) bool { _, ok := permutations[mode]; return ok })]
	return d.op(trace.Logic, 3, func(a, b, selector uint64) uint64 {
		if named {
			selector = selectors[selector&3]
		}
		var result uint64
		for i := range 4 {
			nibble := selector >> (4 * i)
			picked := join(a, b) >> (nibble & 7 * 8) & 0xff
			if nibble&8 != 0 {
				picked = picked >> 7 * 0xff
			}
			result |= picked << (8 * i)
		}
		return result
	})
}

// move decodes mov, which also packs vectors into scalars and back.
func (d *decoder) move() Op {
	n, results, sources := d.Vector(), d.Results, d.Sources
	total := n * d.t.Bits()
	switch {
	case results == 1 && sources == 1 && total <= 64 && n == 1:
		return d.op(trace.Move, 1, func(a, _, _ uint64) uint64 { return a })
	case !splits(total, results) || !splits(total, sources):
		return Op{}
	}
	from, to := total/sources, total/results
	op := d.general(trace.Move, sources, func(v values) (moved values) {
		piece := min(from, to)
		for at := 0; at < total; at += piece {
			moved[at/to] |= v[at/from] >> (at % from) & ones(uint64(piece)) << (at % to)
		}
		return moved
	})
	if op.Results = results; n == 1 && from == 32 {
		op.Sources = slices.Repeat([]syntax.Type{syntax.B32}, sources)
	}
	if total == 2*min(from, to) && (total == 32 || total == 64) && from != to {
		op.Vector, op.Wide = movePair(uint64(total/2), results == 1), to == 64
	}
	return op
}

// movePair returns the operations that pack two values of a size into one, or that take them out.
func movePair(size uint64, packs bool) []vector.Op {
	name := strconv.FormatUint(size, 10)
	if packs {
		return []vector.Op{vectorOp("pack.b"+name, func(a, b, _ uint64) uint64 { return a&ones(size) | b&ones(size)<<size })}
	}
	return []vector.Op{
		vectorOp("extend.u"+name, func(a, _, _ uint64) uint64 { return a & ones(size) }),
		vectorOp("upper.b"+name, func(a, _, _ uint64) uint64 { return a >> size & ones(size) }),
	}
}

// splits reports whether n registers can hold equal shares of so many bits.
func splits(total, n int) bool {
	return bits.OnesCount(uint(n)) == 1 && n <= len(values{}) && total/n >= 8 && total/n <= 64
}
