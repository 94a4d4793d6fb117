package memory

import (
	"math/bits"

	"github.com/smfarm/smfarm/simcore/policy"
)

// state is what a cache knows of a line: which sectors it has, which of them are
// dirty, and above those the cycle at which its latest fill arrives.
type state int64

const (
	sectorFlags state = 0xf
	dirtyShift        = 4
	dirtyFlags        = sectorFlags << dirtyShift
	flagBits          = 8
)

func (s state) sectors() uint8 { return uint8(s & sectorFlags) }
func (s state) dirty() uint8   { return uint8(s & dirtyFlags >> dirtyShift) }
func (s state) ready() int64   { return int64(s >> flagBits) }

// fill adds sectors that arrive in the given cycle.
func (s *state) fill(sectors uint8, arrives int64) {
	*s = max(*s, state(arrives)<<flagBits|*s&(sectorFlags|dirtyFlags)) | state(sectors)
}

// entry is a resident line.
type entry struct {
	state
	line      uint32
	next      uint32 // entry in the same bucket, or 0
	slot      uint32 // its set times the ways, plus its way
	nearSince uint32 // in a split L2, see L2.nearCount
}

// cache is the tags of a set-associative cache. Sets and ways decide what is
// evicted. A look-up does not search the ways of a set, as hardware does all at
// once, but a hash table over the whole cache, so it costs the same with any
// number of ways.
type cache struct {
	sets        places
	ways        uint32 // 0 if there is no cache
	replacer    policy.Replacer
	replacement string

	entries []entry  // from 1 on, in the order in which their slots were first filled
	buckets []uint32 // the first entry of each; the length is a power of two
	// fewestBuckets is 0 or a power of two. More of them collide less, but crowd the host's caches.
	fewestBuckets int
	slots         []uint32 // the entry of each that is filled
	filled        []uint16 // ways, by set
}

// shape returns the sets and ways of a cache of so many lines. It gives up a few
// ways if whole sets then hold more of the lines.
func shape(lines, mostWays int) (sets, ways int) {
	if lines == 0 {
		return 0, 0
	}
	if sets = (lines + mostWays - 1) / mostWays; lines%sets < lines%mostWays {
		return sets, lines / sets
	}
	return lines / mostWays, mostWays
}

// reset empties the cache and gives it a size.
func (c *cache) reset(lines int, a Associativity) {
	for i := 1; i < len(c.entries); i++ {
		*c.bucket(c.entries[i].line) = 0
	}
	sets, ways := shape(lines, a.Ways)
	c.sets, c.ways = placesOf(sets), uint32(ways)
	c.entries, c.buckets = append(c.entries[:0], entry{}), resize(c.buckets, max(4<<bits.Len(uint(lines)), c.fewestBuckets))
	c.slots, c.filled = resize(c.slots, sets*ways), zeroed(c.filled, sets)
	if ways == 0 {
		return
	}
	if c.replacement != a.Replacement {
		chosen, _ := policy.Replacers.Lookup(a.Replacement)
		c.replacer, c.replacement = chosen.New(policy.Params{}), a.Replacement
	}
	c.replacer.Reset(sets, ways)
}

// bucket keeps neighbouring lines together, for the host's caches.
func (c *cache) bucket(line uint32) *uint32 {
	return &c.buckets[(line+line>>10*goldenRatio>>8)&uint32(len(c.buckets)-1)]
}

// find returns the line's entry, or nil if it is not resident. An entry is valid
// until the next insert.
func (c *cache) find(line uint32) *entry {
	for i := *c.bucket(line); i != 0; {
		e := &c.entries[i]
		if e.line == line {
			return e
		}
		i = e.next
	}
	return nil
}

func (c *cache) hit(e *entry) { c.replacer.Hit(int(e.slot)) }

// use returns the line's entry after a hit or an insertInterleaved.
func (c *cache) use(line uint32) *entry {
	e := c.find(line)
	if e == nil {
		return c.insertInterleaved(line)
	}
	c.hit(e)
	return e
}

// insertInterleaved is insert for a cache whose sets are not divided among slices,
// and whose lines are never dirty.
func (c *cache) insertInterleaved(line uint32) *entry {
	set, _ := c.sets.interleave(line)
	e, _, _ := c.insert(line, set)
	return e
}

// insert makes a line resident in a set, with no sectors. It returns its entry, and
// the line that it evicts with that one's state, which is 0 if the set had room.
func (c *cache) insert(line, set uint32) (e *entry, victim uint32, evicted state) {
	var index uint32
	slot := set * c.ways
	if way := uint32(c.filled[set]); way < c.ways {
		c.filled[set]++
		slot, index = slot+way, uint32(len(c.entries))
		c.slots[slot], c.entries = index, append(c.entries, entry{})
	} else {
		slot += uint32(c.replacer.Victim(int(set)))
		index = c.slots[slot]
		victim, evicted = c.entries[index].line, c.entries[index].state
		link := c.bucket(victim)
		for *link != index {
			link = &c.entries[*link].next
		}
		*link = c.entries[index].next
	}
	bucket, e := c.bucket(line), &c.entries[index]
	*e, *bucket = entry{line: line, next: *bucket, slot: slot}, index
	c.replacer.Fill(int(slot), line)
	return e, victim, evicted
}
