package affine

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
)

// This file follows what only translated machine code has; see package sass.

// findSlowPaths returns, for each instruction, the silent branch that skips it, or -1. Such a branch is
// taken unless its guard is computed, which it need be only if the slice has an instruction that it skips.
func findSlowPaths(body []syntax.Instruction) []int {
	skippedBy := slices.Repeat([]int{-1}, len(body))
	for pc := range body {
		if in := &body[pc]; in.Silent && in.Op == "bra" && in.Guard != nil {
			for skipped := pc; skipped < in.Operands[0].Target; skipped++ {
				skippedBy[skipped] = pc
			}
		}
	}
	return skippedBy
}

// isOptional reports whether an instruction matters only if its results do.
func (k *Kernel) isOptional(pc int) bool {
	in := &k.entry.Body[pc]
	return k.skippedBy[pc] >= 0 || in.Silent && in.Op == "ld"
}

// expectJoin follows bssy.
func (w *warp) expectJoin(label int) {
	if i := w.skipToJoin(label); i >= 0 {
		w.stack[i].lanes &^= w.lanes
		w.rejoin = w.stack[i].rejoin
	}
	w.stack = append(w.stack, path{pc: label, rejoin: w.rejoin, lanes: w.lanes, rejoined: true})
	w.rejoin = label
}

// skipToJoin has the current path leave the joins within the one at pc. It returns that one's place on the stack, or -1 if it has none.
func (w *warp) skipToJoin(pc int) int {
	for i, p := range slices.Backward(w.stack) {
		if p.rejoined && p.pc == pc && p.lanes&w.lanes != 0 {
			for inner := i + 1; inner < len(w.stack); inner++ {
				w.stack[inner].lanes &^= w.lanes
			}
			w.rejoin = pc
			return i
		}
	}
	return -1
}
