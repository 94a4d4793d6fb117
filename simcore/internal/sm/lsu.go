package sm

import (
	"github.com/smfarm/smfarm/simcore/internal/memory"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// access has the memory system serve the instruction that the warp is issuing.
// The load/store pipeline stays busy for as long as the memory's queue is full.
func (m *SM) access(w *warp, start int64) (writeBack moment) {
	o, header := &w.next, &w.stream[w.consumed]
	prefetch(header)
	var done, room int64
	if o.route == memory.SharedAccess {
		done, room = m.memory.Shared(trace.Header(*header), start)
		w.consumed++
	} else {
		done, room = m.accessL1(w, start)
	}
	m.pipelines.free[w.pipeline] = max(m.pipelines.free[w.pipeline], room)
	return at(max(done, start+1), 0) + moment(o.result)
}

// accessL1 serves an access to any space but shared memory.
//
//asmgen:go
func (m *SM) accessL1(w *warp, start int64) (done, room int64) {
	m.memory.Serving = memory.Origin{Op: w.path[w.pc-1], Slot: w.slot, Position: w.pc}
	done, room, words := m.memory.Access(w.next.route, start, w.stream[w.consumed:], int(w.slot))
	w.consumed += words
	if w.next.kind == storing {
		w.storesDone = max(w.storesDone, done)
	}
	if w.next.kind == copying {
		w.copiesDone = max(w.copiesDone, done)
	}
	return done, room
}

// prefetch has the host load the cache line after a word's. The streams of all warps
// are too many for the host to follow by itself.
//
//asmgen:prefetch
func prefetch(*uint32) {}
