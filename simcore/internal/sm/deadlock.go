package sm

import (
	"fmt"
	"strings"
)

// Deadlock says who waits where, on SMs whose blocks cannot go on. Of a block's warps that
// wait for the same at one instruction, it names the first.
func Deadlock(sms ...*SM) string {
	const mostListed = 8
	var waits []string
	for _, m := range sms {
		listed := map[string]bool{}
		for _, w := range m.warps[:m.params.WarpSlots] {
			what := m.awaitedBy(w)
			if what == "" || len(waits) == mostListed {
				continue
			}
			inst, b := &m.program.trace.Code[m.current(w).Inst], m.blocks[w.block]
			if wait := fmt.Sprintf("of block %d %s (%s:%d)", b.Index, what, inst.File, inst.Line); !listed[wait] {
				listed[wait], waits = true, append(waits, fmt.Sprintf("warp %d %s", b.indexOf(w), wait))
			}
		}
	}
	return "every warp waits at a barrier that cannot complete: " + strings.Join(waits, ", ")
}

// awaitedBy says what a warp slot is parked for, or nothing if it is not parked.
func (m *SM) awaitedBy(w *warp) string {
	if w.barrier != 0 {
		return fmt.Sprintf("at barrier %d", w.barrier-1)
	}
	if a := m.parkedAsync(w); a != nil {
		return a.awaited()
	}
	return ""
}
