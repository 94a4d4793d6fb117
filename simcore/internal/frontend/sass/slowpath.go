package sass

import (
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/frontend/sass/listing"
	"github.com/smfarm/smfarm/simcore/internal/frontend/sass/opcode"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// The assembler expands floating-point division, reciprocals and square roots into a fast path, and a call of
// a routine for rare operands:
//
//	     @P0 BRA fast
//	         CALL slowpath
//	         BRA done      // only if the fast path has more to do
//	fast:    ...
//	done:
//
// If that branch were recorded as it goes, the trace of every kernel that divides would depend on all of its
// data, and no launch could be derived without executing it. So the slow path is executed in silence, and the
// trace shows the fast one, with all lanes.

// isSlowPath reports whether a routine is one of the assembler's for rare operands.
func (k *kernel) isSlowPath(start int) bool {
	for _, s := range k.Routines {
		if s.Offset == start*listing.InstructionBytes {
			return strings.Contains(s.Name, "$__cuda_") && (strings.Contains(s.Name, "slowpath") || strings.Contains(s.Name, "mediumpath") || strings.HasSuffix(s.Name, "_f64_full"))
		}
	}
	return false
}

// findSlowPath marks the two paths after a branch, if it is one that skips a slow path.
func (t *translator) findSlowPath(branch int, entries []int) {
	fast := labelOf(&t.Code[branch])
	if fast <= branch+1 || len(t.Code[branch].Modifiers) > 0 || !t.fallsThrough(branch) {
		return
	}
	done, calls := fast, false
	for i := branch + 1; i < fast; i++ {
		switch in := &t.Code[i]; {
		case entries[i] > 0:
			return
		case in.Opcode == "CALL" && t.isSlowPath(labelOf(in)):
			calls = true
		case in.Opcode == "BRA" && i == fast-1 && !t.fallsThrough(i) && labelOf(in) >= fast:
			done = labelOf(in)
		case !isArithmetic(in):
			return
		}
	}
	for i := fast; i < done; i++ {
		calls = calls && entries[i] == either(i == fast, 1, 0) && isArithmetic(&t.Code[i])
	}
	for i := branch + 1; i < done && calls; i++ {
		t.onSlowPath[i], t.onFastPath[i] = i < fast, i >= fast
	}
}

func isArithmetic(in *listing.Instruction) bool {
	class, inTable := opcode.ClassOf(in.Opcode)
	return inTable && class < trace.Tensor && class != trace.Shuffle && !strings.HasPrefix(in.Opcode, "VOTE")
}

// skipSlowPath translates the branch. Its predicate is false if nobody computes it, so the slow path is then skipped.
func (t *translator) skipSlowPath(taken value, fast *block) {
	slow := t.copyOf(t.not(taken))
	t.put(takesSlowPath, slow)
	t.jump(t.not(slow), fast)
	t.main = nil
}
