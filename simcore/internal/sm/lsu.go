package sm

// access has the memory system serve the instruction that the warp is issuing.
// The load/store pipeline stays busy for as long as the memory's queue is full.
//
//asmgen:go
func (m *SM) access(s *scheduler, w *warp, start int64) {
	o := &w.next
	done, room, words := m.memory.Access(o.route, start, w.stream[w.consumed:], int(w.slot))
	w.consumed += words
	pipe := s.pipes[LSUUnit]
	pipe.free = max(pipe.free, room)
	if o.kind == storing {
		w.storesDone = max(w.storesDone, done)
	}
	if o.kind == copying {
		w.copiesDone = max(w.copiesDone, done)
	}
	w.scoreboard.post(o, at(max(done, start+1), 0)+moment(o.result))
}
