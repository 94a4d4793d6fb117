package lower

import (
	"maps"
	"math/bits"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

const (
	widestLoad  = 16
	maxLowZeros = 4 // low zero bits in an address aligned for the widest load
)

// widen joins loads of neighbouring words of shared memory, whose layout the assembler knows, into
// aligned vector loads. The joined load takes the addresses of its lowest part. Aligned lanes
// conflict in all of their banks or in none, so that part's conflicts stand for the whole.
func (f *function) widen(zeros []int) {
	type place struct {
		base   operand
		offset int64
	}
	for _, r := range f.regions {
		for size := int64(4); size < widestLoad; size *= 2 {
			open := map[place]*inst{} // loads with nothing after them that could change what they read
			joined := map[*inst]bool{}
			for _, in := range r.code {
				if in.class > trace.Load && in.space != syntax.SpaceGlobal {
					clear(open)
					continue
				}
				// A register that is written twice may be the base of an open load, and its own load must stay in place.
				if slices.ContainsFunc(in.defs, func(d trace.Reg) bool { return !f.isInvariant(use(d)) }) {
					maps.DeleteFunc(open, func(p place, _ *inst) bool { return p.base.kind == inRegister && slices.Contains(in.defs, p.base.reg) })
					continue
				}
				if !in.plainSharedLoad() || int64(in.bytes) != size || 1<<zerosOf(in.args[0], zeros) <= size {
					continue
				}
				other := place{in.args[0], in.offset ^ size}
				first := open[other]
				if first == nil || in.offset%size != 0 {
					open[place{in.args[0], in.offset}] = in
					continue
				}
				if in.offset < first.offset {
					first.from, first.offset = in.from, in.offset
				}
				first.defs, first.bytes, first.machine = append(first.defs, in.defs...), 2*in.bytes, "LDS"
				joined[in] = true
				delete(open, other)
			}
			r.code = slices.DeleteFunc(r.code, func(in *inst) bool { return joined[in] })
		}
	}
	f.count()
}

func (in *inst) plainSharedLoad() bool {
	return in.Op == "ld" && in.space == syntax.SpaceShared && len(in.guards) == 0 && !in.ordered()
}

// lowZeros finds, for each register, how many of its low bits are always zero, up to maxLowZeros.
func (f *function) lowZeros() []int {
	zeros := make([]int, len(f.registers))
	for r := range zeros {
		if f.registers[r].defs > 0 {
			zeros[r] = maxLowZeros
		}
	}
	for changed := true; changed; {
		changed = false
		for in := range f.all() {
			result := in.resultZeros(zeros)
			for _, d := range in.defs {
				if result < zeros[d] {
					zeros[d], changed = result, true
				}
			}
		}
	}
	return zeros
}

func zerosOf(a operand, zeros []int) int {
	switch a.kind {
	case inRegister:
		return zeros[a.reg]
	case immediate:
		return min(bits.TrailingZeros64(uint64(a.value)), maxLowZeros)
	default:
		return 0
	}
}

func (in *inst) resultZeros(zeros []int) int {
	if in.typ.Float() || in.Has("hi") || len(in.args) == 0 {
		return 0
	}
	arg := func(i int) int { return zerosOf(in.args[min(i, len(in.args)-1)], zeros) }
	switch {
	case in.is("mov", "cvt", "add", "sub", "selp"):
		return min(arg(0), arg(1))
	case in.is("and"):
		return max(arg(0), arg(1))
	case in.is("mul"):
		return arg(0) + arg(1)
	case in.is("mad"):
		return min(arg(0)+arg(1), arg(2))
	case isScaling(in):
		return arg(0) + int(min(uint64(in.args[1].value), maxLowZeros))
	default:
		return 0
	}
}
