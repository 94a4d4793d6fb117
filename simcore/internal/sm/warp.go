package sm

import "github.com/smfarm/smfarm/simcore/internal/trace"

// warp is a warp slot. It keeps copies of the ops that it needs next, so that
// issuing does not wait to load them.
type warp struct {
	next      action     // its next instruction
	following op         // the one after that
	ready     moment     // when next is ready
	waiting   waitCounts // its part of the scheduler's
	bit       uint64     // in its group's masks
	trackBit  uint64

	path     []uint32 // indices of its ops
	stream   []uint32 // the operands of its accesses and barriers
	pc       int      // where following lies in path
	consumed int      // words of stream
	pipeline pipeline // that next needs
	slot     uint8

	scoreboard scoreboard

	// Most instructions touch nothing from here on.
	scheduler, block       uint8
	position               uint8 // among its scheduler's warps
	barrier                uint8 // the one it waits at plus one, or 0
	storesDone, copiesDone int64
	since                  int64 // when it became resident
	parkedAt               int64
}

// step moves the warp on to its following instruction.
func (w *warp) step(ops []op) {
	w.next = w.following.action
	w.pc++
	w.following = ops[w.path[w.pc]]
}

// current returns the trace's form of the warp's next instruction.
func (m *SM) current(w *warp) *trace.Op { return &m.program.trace.Ops[w.path[w.pc-1]] }
