package memory

import (
	"math/bits"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// window is a queue of limited size whose entries leave in order, at times that
// are known when they enter. A request takes at most a line's sectors.
type window struct {
	leaves []int64 // by entry number, modulo mask+1
	mask   int
	size   int
	taken  int
	latest int64
}

func (w *window) reset(size int) {
	span := 1 << bits.Len(uint(size+2*trace.SectorsPerLine))
	if length := span + trace.SectorsPerLine; length > len(w.leaves) {
		w.leaves = make([]int64, length)
	}
	w.mask, w.size, w.taken, w.latest = span-1, size, 0, 0
}

// room returns the time from which n more entries fit.
func (w *window) room(n int) int64 {
	oldest := w.taken + n - 1 - w.size
	if oldest < 0 {
		return 0
	}
	return w.leaves[oldest&w.mask]
}

// take adds n entries that leave at the given time.
func (w *window) take(n int, leave int64) {
	leave = max(leave, w.latest)
	w.latest = leave
	// Writing a whole line's worth is cheaper than counting; the ring has room to spare.
	first := w.taken & w.mask
	spare := (*[trace.SectorsPerLine]int64)(w.leaves[first:])
	spare[0], spare[1], spare[2], spare[3] = leave, leave, leave, leave
	if first+n > w.mask { // what ran past the ring's end belongs at its start
		*(*[trace.SectorsPerLine]int64)(w.leaves) = *spare
	}
	w.taken += n
}
