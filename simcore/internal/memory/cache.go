package memory

import "math/bits"

// entry is a line's state in one cache: some flags, and above them the cycle at
// which its latest fill arrives. It is packed into a word because the host's own
// cache misses on entries are much of what an access costs.
type entry int64

const (
	sectorFlags entry = 0xf // those that it has
	dirtyShift        = 4
	dirtyFlags        = sectorFlags << dirtyShift
	present     entry = 1 << 8
	used        entry = 1 << 9 // since its last chance
	flagBits          = 10
	allFlags    entry = 1<<flagBits - 1
)

func (e entry) sectors() uint8 { return uint8(e & sectorFlags) }
func (e entry) dirty() uint8   { return uint8(e & dirtyFlags >> dirtyShift) }
func (e entry) ready() int64   { return int64(e >> flagBits) }

// fill adds sectors that arrive in the given cycle.
func (e *entry) fill(sectors uint8, arrives int64) {
	*e = max(*e, entry(arrives)<<flagBits|*e&allFlags) | entry(sectors)
}

// cache is L1 or L2. Lines are numbered densely, so a look-up is an index and
// needs no search of tags. Replacement is second-chance, which comes close to LRU
// while a hit costs one store and finding a victim takes constant time.
type cache struct {
	entries        []entry    // by line; 0 unless it is resident
	ring           []resident // oldest first; its length is a power of two
	head, tail     uint
	held, capacity int64
}

type resident struct {
	line   uint32
	weight uint32
}

// reset empties the cache, and readies it for a footprint of so many lines.
func (c *cache) reset(lines int) {
	for c.len() > 0 {
		c.entries[c.pop().line] = 0
	}
	if lines > len(c.entries) {
		c.entries = make([]entry, lines)
	}
}

func (c *cache) len() int { return int(c.tail - c.head) }

func (c *cache) push(r resident) {
	c.ring[c.tail&uint(len(c.ring)-1)] = r
	c.tail++
	c.held += int64(r.weight)
}

func (c *cache) pop() resident {
	r := c.ring[c.head&uint(len(c.ring)-1)]
	c.head++
	c.held -= int64(r.weight)
	return r
}

// popVictim takes the oldest line that has not been used since its last chance off the ring.
func (c *cache) popVictim() resident {
	for {
		oldest := c.pop()
		if c.entries[oldest.line]&used == 0 {
			return oldest
		}
		c.entries[oldest.line] &^= used
		c.push(oldest)
	}
}

// lighten limits the weight of every line.
func (c *cache) lighten(most uint32) {
	for range c.len() {
		r := c.pop()
		r.weight = min(r.weight, most)
		c.push(r)
	}
}

// reserve makes room for so many lines, so that push need not check.
func (c *cache) reserve(lines int64) {
	if lines <= int64(len(c.ring)) {
		return
	}
	ring := make([]resident, 1<<bits.Len64(uint64(lines)))
	for i := c.head; i != c.tail; i++ {
		ring[i&uint(len(ring)-1)] = c.ring[i&uint(len(c.ring)-1)]
	}
	c.ring = ring
}
