package memsys

import (
	"math/bits"

	"github.com/smfarm/smfarm/simcore/internal/tape"
)

// line is the state of one cache line at every level. Lines are numbered
// densely, so a look-up is an index and needs no search of tags.
type line struct {
	l1Ready, l2Ready int64 // when the latest fill arrives
	nearSince        int64 // System.near when it entered L2's near half
	l1, l2, dirty    uint8 // sector masks
	inL1, inL2       bool
	usedL1, usedL2   bool
}

// clock lists a cache's lines for second-chance replacement, which comes close
// to LRU while a hit costs one store and finding a victim takes constant time.
type clock struct {
	ring           []resident // its length is a power of two
	head, tail     uint
	held, capacity int64
}

type resident struct {
	line   uint32
	weight uint32
}

func (c *clock) len() int { return int(c.tail - c.head) }

func (c *clock) push(r resident) {
	c.ring[c.tail&uint(len(c.ring)-1)] = r
	c.tail++
	c.held += int64(r.weight)
}

func (c *clock) pop() resident {
	r := c.ring[c.head&uint(len(c.ring)-1)]
	c.head++
	c.held -= int64(r.weight)
	return r
}

// lighten limits the weight of every line.
func (c *clock) lighten(most uint32) {
	for range c.len() {
		r := c.pop()
		r.weight = min(r.weight, most)
		c.push(r)
	}
}

// reserve makes room for so many lines, so that push need not check.
func (c *clock) reserve(lines int64) {
	if lines <= int64(len(c.ring)) {
		return
	}
	ring := make([]resident, 1<<bits.Len64(uint64(lines)))
	for i := c.head; i != c.tail; i++ {
		ring[i&uint(len(ring)-1)] = c.ring[i&uint(len(c.ring)-1)]
	}
	c.ring = ring
}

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
	span := 1 << bits.Len(uint(size+2*tape.SectorsPerLine))
	if length := span + tape.SectorsPerLine; length > len(w.leaves) {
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
	spare := (*[tape.SectorsPerLine]int64)(w.leaves[first:])
	spare[0], spare[1], spare[2], spare[3] = leave, leave, leave, leave
	if first+n > w.mask {
		*(*[tape.SectorsPerLine]int64)(w.leaves) = *spare
	}
	w.taken += n
}
