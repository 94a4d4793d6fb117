package affine

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// joinReciprocals finds divisions by a constant, which compilers write as
//
//	mul.hi.s32 high, x, reciprocal;
//	add.s32    sum, high, x;  // only if the reciprocal has 33 bits
//	shr.u32    sign, sum, 31; // only if x is signed
//	shr.s32    quotient, sum, shift;
//
// and has the shifts derive their variations straight from x. The steps between round, so that
// they vary unevenly across lanes even where the quotient does not.
func (k *Kernel) joinReciprocals(described []trace.Inst) {
	readers, isTarget := map[trace.Reg][]int{}, map[int]bool{}
	for pc, in := range k.code {
		for _, r := range described[pc].Reads {
			readers[r] = append(readers[r], pc)
		}
		if in.action == branch {
			isTarget[in.target] = true
		}
	}
	for pc := range k.code {
		in := &k.code[pc]
		if !in.isPlain("mul") || !in.Has("hi") || in.sources[0].Bits() != 32 || in.Operands[2].Kind != syntax.KindInteger {
			continue
		}
		x, last := in.sources[0], pc
		reciprocal := int64(x.Extend(in.Operands[2].Bits))
		if next := readers[trace.Reg(in.Operands[0].Reg)]; len(next) == 1 && x.Signed() && reciprocal < 0 {
			if add := &k.code[next[0]]; add.isPlain("add") && next[0] > pc && add.sources[0].slot == in.results[0] && add.sources[1].slot == x.slot {
				last, reciprocal = next[0], reciprocal+1<<32
			}
		}
		shifts := readers[trace.Reg(k.code[last].Operands[0].Reg)]
		isShift := func(at int) bool { return at > last && k.code[at].shiftOfProduct(x, reciprocal) != nil }
		if reciprocal <= 0 || len(shifts) == 0 || slices.ContainsFunc(shifts, func(at int) bool { return !isShift(at) }) {
			continue
		}
		// Nothing may come between the steps that changes their lanes or their sources.
		straight := in.results[0] != x.slot
		for at := pc + 1; at <= shifts[len(shifts)-1]; at++ {
			other := &k.code[at]
			straight = straight && !isTarget[at] && other.action != branch && !slices.Contains(other.results, x.slot) &&
				(at == last || !slices.Contains(other.results, k.code[last].results[0]) && !slices.Contains(other.results, in.results[0]))
		}
		if !straight {
			continue
		}
		in.rule, k.code[last].rule = unread, unread
		for _, at := range shifts {
			shift := &k.code[at]
			shift.rule, shift.sources = shift.shiftOfProduct(x, reciprocal), append(shift.sources, x)
		}
	}
}

func (in *instruction) isPlain(op string) bool {
	return in.Op == op && in.action == compute && in.rule != nil && in.guard == none && in.results[0] != none
}

// unread is the rule of a result whose variation nothing uses.
func unread(*warp, []operand, uint64) {}

// shiftOfProduct returns the rule of a shift of the high half of x times a reciprocal, which takes
// x as a third source. It returns nil for any other instruction.
func (in *instruction) shiftOfProduct(x source, reciprocal int64) rule {
	const signBit = 31
	if !in.isPlain("shr") || in.sources[0].Bits() != 32 || in.Operands[2].Kind != syntax.KindInteger {
		return nil
	}
	switch n := in.Operands[2].Bits; {
	case n == signBit && x.Signed():
		return func(w *warp, in []operand, lanes uint64) {
			w.unwrap(&in[2], lanes)
			w.keepSide(in[2].variation, lanes, 0, in[2].at)
		}
	case n <= widestField-32 && in.sources[0].Signed() == x.Signed():
		return func(w *warp, in []operand, lanes uint64) {
			x := &in[2]
			w.unwrap(x, lanes)
			w.bound(x.variation, smallFactor)
			product := w.add(constant, x.variation, reciprocal)
			quotient, _ := w.divide(product, lanes, 1<<(32+n), func(lane int) int64 { return x.at(lane) * reciprocal })
			w.derive(lanes, quotient)
		}
	}
	return nil
}
