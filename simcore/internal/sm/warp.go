package sm

import "github.com/smfarm/smfarm/simcore/internal/trace"

// warp is a warp slot. It keeps copies of the ops that it needs next, so that
// issuing does not wait to load them.
type warp struct {
	next      action    // its next instruction
	following readiness // the one after that
	ready     moment    // when next is ready
	bit       uint64    // in its group's masks
	group     *group
	pc        int // where following lies in path

	path     []uint32 // indices of its ops
	track    *track
	trackBit uint64
	consumed int      // words of stream
	stream   []uint32 // the operands of its accesses and barriers

	scoreboard scoreboard

	slot, scheduler, block uint8
	position               uint8 // among its scheduler's warps
	barrier                uint8 // the one it waits at plus one, or 0
	storesDone, copiesDone int64
	since                  int64 // when it became resident
	parkedAt               int64
	_                      [16]byte // to an odd number of the host's cache lines, which spreads warps over its sets
}

// step moves the warp on to its following instruction.
func (w *warp) step(ops []op) {
	w.next = ops[w.following.index].action
	w.pc++
	w.following = ops[w.path[w.pc]].readiness
}

// current returns the trace's form of the warp's next instruction.
func (m *SM) current(w *warp) *trace.Op { return &m.program.trace.Ops[w.path[w.pc-1]] }
