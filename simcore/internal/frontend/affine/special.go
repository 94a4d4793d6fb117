package affine

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// specialValue returns how to find a special register in a lane of the template's origin, or nil
// if only the executor knows it.
func specialValue(name string) func(w *warp, lane int) int {
	if axis, ok := axisOf(name, "%tid"); ok {
		return func(w *warp, lane int) int { return trace.Position(w.index*w.warpSize+lane, w.Block)[axis] }
	}
	if axis, ok := axisOf(name, "%ntid"); ok {
		return func(w *warp, _ int) int { return w.Block[axis] }
	}
	if axis, ok := axisOf(name, "%ctaid"); ok {
		return func(w *warp, _ int) int { return w.algebra.origin[axis] }
	}
	if axis, ok := axisOf(name, "%nctaid"); ok {
		return func(w *warp, _ int) int { return w.Grid[axis] }
	}
	if value := ptx.ClusterSpecial(name); value != nil {
		return func(w *warp, _ int) int { return value(&w.Launch.Launch, w.algebra.origin) }
	}
	if mask := ptx.LaneMask(name); mask != nil {
		return func(_ *warp, lane int) int { return int(mask(1 << lane)) }
	}
	return otherSpecials[name]
}

// findClocks returns the registers that hold a reading of a clock, or a part of one. A wait that backs off starts
// with such a reading, but uses it only after a failure. So only an instruction that uses one cannot be followed.
func findClocks(body []syntax.Instruction) (registers []int) {
	for found := true; found; {
		found = false
		for pc := range body {
			if in := &body[pc]; copiesClock(in, registers) && !slices.Contains(registers, in.Operands[0].Reg) {
				registers, found = append(registers, in.Operands[0].Reg), true
			}
		}
	}
	return registers
}

// copiesClock reports whether an instruction moves a clock, or a part of one of some registers, to a register.
func copiesClock(in *syntax.Instruction, registers []int) bool {
	if in.Op != "mov" && in.Op != "cvt" && in.Op != "shr" || in.Operands[0].Kind != syntax.KindRegister {
		return false
	}
	return slices.ContainsFunc(flatten(in.Operands[1]), func(o syntax.Operand) bool {
		return o.Kind == syntax.KindRegister && slices.Contains(registers, o.Reg) ||
			o.Kind == syntax.KindSpecial && slices.Contains([]string{"%clock", "%clock64", "%globaltimer", "%globaltimer_lo"}, o.Name)
	})
}

var otherSpecials = map[string]func(w *warp, lane int) int{
	"WARP_SZ":            func(w *warp, _ int) int { return w.warpSize },
	"%warpid":            func(w *warp, _ int) int { return w.index },
	"%dynamic_smem_size": func(w *warp, _ int) int { return w.SharedBytes },
	"%laneid":            func(_ *warp, lane int) int { return lane },
}

// axisOf returns which component of a vector a name such as "%tid.y" means.
func axisOf(name, vector string) (axis int, ok bool) {
	for axis, component := range []string{".x", ".y", ".z"} {
		if name == vector+component {
			return axis, true
		}
	}
	return 0, false
}
