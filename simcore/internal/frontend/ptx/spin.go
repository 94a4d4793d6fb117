package ptx

import "slices"

// A warp keeps its turn until it has to wait, so one that spins on a lock or a flag must be
// noticed. Only loads whose value depends on other threads can end a spin; they are called polls
// here. A warp yields when a poll returns what an earlier one did, and is taken to spin when that
// goes on. If a whole round of turns then passes with no progress, the thread that is waited for
// cannot be running: it is either held at a join, and is released, or in a block that has not started.
//
// Starting more blocks changes the order of execution, so it needs strong evidence. Each round with
// no progress adds to a score, the more the surer it is that a warp is stuck.
const (
	maxRepeats = 32   // polls that return nothing new, while registers such as a counter do change
	maxPolls   = 1024 // polls of any kind, for loops that change memory as they spin

	repeatsScore   = 1    // for passing maxRepeats
	pollsScore     = 64   // for passing maxPolls
	sameStateScore = 256  // for coming back to the very same registers
	stuckScore     = 1024 // at which more blocks start
)

// round is what the turns of one round of all resident blocks showed.
type round struct {
	progress  bool
	spinScore int // 0 if no warp spun
	idleScore int // summed since the last progress
}

// spinWatch is a warp's memory of its latest polls.
type spinWatch struct {
	results, states history
	polls, repeats  int
	progressed      bool // in this turn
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
	for _, rows := range [...][]row{o.controlInputs, o.writes} {
		for _, r := range rows {
			seen = mix(seen, w.read(f, r, &w.values)...)
		}
	}
	w.spent += slowCost
	w.watch.polls++
	w.watch.repeats++
	switch {
	case w.watch.polls >= maxPolls:
		w.watch.polls, w.watch.progressed = 0, false
		w.spin(pollsScore)
	case w.changedMemory || !w.watch.results.repeats(seen):
		w.watch.progressed, w.watch.repeats = true, 0
	case w.watch.states.repeats(w.hashRegisters(f, seen)):
		w.spin(sameStateScore)
	case w.watch.repeats >= maxRepeats:
		w.spin(repeatsScore)
	default:
		w.yielded = true
	}
}

func (w *warp) hashRegisters(f *frame, seed uint64) uint64 {
	w.spent += len(f.Registers)
	for r := range f.Registers {
		seed = mix(seed, w.read(f, row(r), &w.values)...)
	}
	return seed
}

func (w *warp) spin(score int) {
	w.watch.spinning, w.yielded = true, true
	w.spinScore = max(w.spinScore, score)
}

// endRound releases lanes held at joins if the round was idle, and reports whether more blocks should start.
func (m *machine) endRound(resident []*cluster) bool {
	last := m.round
	m.round = round{}
	if last.progress {
		return false
	}
	for _, c := range resident {
		for _, w := range c.warps {
			if w.watch.spinning {
				w.releaseJoin()
			}
		}
	}
	if last.idleScore+last.spinScore >= stuckScore {
		for _, c := range resident { // a warp may spin for one that stands at a test of an mbarrier
			m.counts.Irregular = c.timeOut() || m.counts.Irregular
		}
	}
	m.idleScore = (last.idleScore + last.spinScore) % stuckScore
	return last.idleScore+last.spinScore >= stuckScore
}
