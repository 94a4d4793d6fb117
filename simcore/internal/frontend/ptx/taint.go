package ptx

import (
	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// tracker follows values that depend on the order of threads, through registers, calls and memory,
// until one of them decides a branch or an address. It costs nothing before the first such value or
// after that finding. A register is tainted for the whole warp, and memory by the word.
type tracker struct {
	tracking      bool
	taintedSource bool // the instruction being executed has a tainted source
}

// shadow has a bit for each word of a memory.
type shadow map[uint64]uint64

const shadowWord = 4

func (s shadow) any(address, size uint64) bool {
	for word := address / shadowWord; word*shadowWord < address+size && len(s) > 0; word++ {
		if s[word/64]>>(word%64)&1 != 0 {
			return true
		}
	}
	return false
}

func (s shadow) set(address, size uint64, tainted bool) {
	for word := address / shadowWord; word*shadowWord < address+size; word++ {
		if tainted {
			s[word/64] |= 1 << (word % 64)
		} else if old := s[word/64]; old != 0 && size >= shadowWord {
			s[word/64] = old &^ (1 << (word % 64))
		}
	}
}

func (w *warp) trackSources(f *frame, o *op) {
	w.taintedSource = false
	for _, r := range o.reads {
		w.taintedSource = w.taintedSource || f.tainted[r]
	}
	for _, r := range o.controlInputs {
		if f.tainted[r] {
			w.counts.OrderDependent = true
			w.tracker = tracker{}
		}
	}
}

func (w *warp) trackResults(f *frame, o *op, active uint64) {
	if w.counts.OrderDependent {
		if o.compute == nil { // not a clock
			w.notePoll(f, o, active)
		}
		return
	}
	w.tracking = true
	for _, r := range o.out {
		f.tainted[r] = w.taintedSource || o.racy || f.tainted[r] && active != f.lanes
	}
}

// trackMemory moves taint between the instruction and the words that some of its lanes reach.
func (w *warp) trackMemory(a *access, r *region, reached uint64) {
	s := w.shadowOf(r)
	if len(s) == 0 && !w.taintedSource {
		return
	}
	w.spent += trackingCost
	for lane := range vector.Each(reached) {
		address := w.pointers[lane] - r.origin + r.place
		w.taintedSource = w.taintedSource || a.reads && s.any(address, a.size)
		if a.writes {
			s.set(address, a.size, w.taintedSource)
		}
	}
	if r.buffer != nil && a.writes && w.taintedSource {
		r.buffer.everTainted = true
	}
}

// trackingCost is what an access counts as in addition, once its memory has any taint.
const trackingCost = 2 * slowCost

func (w *warp) shadowOf(r *region) shadow {
	switch r.space {
	case trace.Shared:
		return r.block.tainted
	case trace.Local:
		return w.tainted
	}
	return w.device.tainted
}

// movesNoTaint reports whether an access needs no trackMemory, and if so charges it the same.
func (w *warp) movesNoTaint(r *region) bool {
	switch {
	case w.taintedSource:
		return false
	case len(w.shadowOf(r)) == 0:
		return true
	case r.buffer == nil || r.buffer.everTainted:
		return false
	}
	w.spent += trackingCost
	return true
}
