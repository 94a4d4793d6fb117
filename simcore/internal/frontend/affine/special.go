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

// readsClock reports whether an instruction moves the time to a register.
func readsClock(in *syntax.Instruction) bool {
	return in.Op == "mov" && in.Operands[0].Kind == syntax.KindRegister && in.Operands[1].Kind == syntax.KindSpecial &&
		slices.Contains([]string{"%clock", "%clock64", "%globaltimer", "%globaltimer_lo"}, in.Operands[1].Name)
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
