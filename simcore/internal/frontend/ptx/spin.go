package ptx

import "slices"

// A warp keeps its turn until it has to wait, so one that spins on a lock or a flag must be
// noticed. Only loads whose value depends on other threads can end a spin; they are called polls
// here. A warp gives way when a poll sees what an earlier one saw, and is taken to spin when that
// goes on. If a whole round of turns then passes with nothing new, the thread that is waited for
// cannot be running: it is either held at a join, and is let go, or in a block that has not started.
const (
	maxRepeats = 32   // polls that see nothing new, while registers such as a counter do change
	maxPolls   = 1024 // polls of any kind, for loops that change memory as they spin
	patience   = 1024 // idle rounds before more blocks start
	certainty  = 256  // what a round counts as if a warp came back to the very same state
)

// round is what the turns of one round of all resident blocks showed.
type round struct {
	progress  bool
	suspicion int // 0 if nobody spun
	idle      int // suspicion summed since the last progress
}

// spinWatch is a warp's memory of its latest polls.
type spinWatch struct {
	results, states history
	polls, repeats  int
	sawNews         bool // in this turn
	spinning        bool
}

// history holds the latest few hashes.
type history [8]uint64

// repeats reports whether the hash is among them, and adds it if not.
func (h *history) repeats(hash uint64) bool {
	if slices.Contains(h[:], hash) {
		return true
	}
	copy(h[1:], h[:])
	h[0] = hash
	return false
}

func mix(hash uint64, values ...uint64) uint64 {
	for _, x := range values {
		hash = (hash ^ x ^ hash>>29) * 0x9e3779b97f4a7c15
	}
	return hash
}

// notePoll is called after each poll, and ends the warp's turn if it seems to spin.
func (w *warp) notePoll(f *frame, o *op, active uint64) {
	seen := mix(1, uint64(o.line), active)
	for _, rows := range [...][]row{o.steers, o.writes} {
		for _, r := range rows {
			seen = mix(seen, w.read(f, r, &w.values)...)
		}
	}
	w.spent += slowCost
	w.watch.polls++
	w.watch.repeats++
	switch {
	case w.watch.polls >= maxPolls:
		w.watch.polls, w.watch.sawNews = 0, false
		w.spin(patience / 16)
	case w.changedMemory || !w.watch.results.repeats(seen):
		w.watch.sawNews, w.watch.repeats = true, 0
	case w.watch.states.repeats(w.hashRegisters(f, seen)):
		w.spin(certainty)
	case w.watch.repeats >= maxRepeats:
		w.spin(1)
	default:
		w.gaveWay = true
	}
}

func (w *warp) hashRegisters(f *frame, seed uint64) uint64 {
	w.spent += len(f.Registers)
	for r := range f.Registers {
		seed = mix(seed, w.read(f, row(r), &w.values)...)
	}
	return seed
}

func (w *warp) spin(suspicion int) {
	w.watch.spinning, w.gaveWay = true, true
	w.suspicion = max(w.suspicion, suspicion)
}

// endRound lets held lanes go if the round was idle, and reports whether more blocks should start.
func (m *machine) endRound(resident []*block) bool {
	last := m.round
	m.round = round{}
	if last.progress {
		return false
	}
	for _, b := range resident {
		for _, w := range b.warps {
			if w.watch.spinning {
				w.releaseJoin()
			}
		}
	}
	m.idle = (last.idle + last.suspicion) % patience
	return last.idle+last.suspicion >= patience
}
