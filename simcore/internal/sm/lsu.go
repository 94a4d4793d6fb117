package sm

// access has the memory system serve the instruction that the warp is issuing.
// The load/store pipeline stays busy for as long as the memory's queue is full.
//
//asmgen:go
func (m *SM) access(w *warp, start int64) (writeBack moment) {
	o := &w.next
	done, room, words := m.memory.Access(o.route, start, w.stream[w.consumed:], int(w.slot))
	w.consumed += words
	m.pipelines.free[w.pipeline] = max(m.pipelines.free[w.pipeline], room)
	if o.kind == storing {
		w.storesDone = max(w.storesDone, done)
	}
	if o.kind == copying {
		w.copiesDone = max(w.copiesDone, done)
	}
	return at(max(done, start+1), 0) + moment(o.result)
}

// prefetch has the host load the cache line after a word's. The streams of all warps
// are too many for the host to follow by itself.
//
//asmgen:prefetch
func prefetch(*uint32) {}
