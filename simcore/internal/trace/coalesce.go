package trace

import (
	"math/bits"
	"slices"
)

const (
	wordBytes    = 4
	maxLaneBytes = 32
)

type access struct {
	inst      *Inst
	space     Space
	active    uint64
	addresses []uint64
}

// coalescer turns the lanes' addresses into bank passes and cache lines.
type coalescer struct {
	shape      Shape
	localLines int // that accesses to local memory have reached
	touched    []touchedLine
	seen       tally
	addresses  [len(Pattern{}.Offsets)]uint64
	recent     [1 << recentBits]recentAccess
}

type touchedLine struct {
	line    uint64
	sectors uint32
}

// encode appends the access's header and lines to words.
func (c *coalescer) encode(words []uint32, a access) []uint32 {
	size := uint64(min(max(a.inst.Bytes, 1), maxLaneBytes))
	collisions := 0
	if a.inst.Class == Atomic {
		_, most := c.repeats(a)
		collisions = most - 1
	}
	var passes, conflicts int
	c.touched = c.touched[:0]
	switch a.space {
	case Shared:
		passes, conflicts = c.spread(a, size)
	case Local:
		passes = c.touchLocal(a, size)
	case Constant:
		passes, _ = c.repeats(a) // the constant cache serves one address at a time
		c.touchLanes(a, size)
	default:
		passes, _ = c.spread(a, size)
		passes = max(passes, c.tagPasses())
	}

	words = append(words, uint32(newHeader(passes, conflicts, len(c.touched), collisions)))
	for _, t := range c.touched {
		words = append(words, uint32(t.line)<<SectorsPerLine|t.sectors)
	}
	return words
}

func (c *coalescer) touchLanes(a access, size uint64) {
	for m := a.active; m != 0; m &= m - 1 {
		first := a.addresses[bits.TrailingZeros64(m)]
		c.touch(first)
		if last := first + size - 1; last/SectorBytes != first/SectorBytes {
			c.touch(last)
		}
	}
}

// touchLocal lays local memory out as hardware does, word i of every lane side
// by side, so that lanes using the same offset coalesce. Lanes never share a
// bank, and the result is the number of passes.
func (c *coalescer) touchLocal(a access, size uint64) int {
	const maxWords = 4 // keeps the line count within a header's field
	const maxOffset = 1 << 20
	words := min((size+wordBytes-1)/wordBytes, maxWords)
	for w := range words {
		for m := a.active; m != 0 && len(c.touched) < 2*MaxWarpSize; m &= m - 1 {
			lane := uint64(bits.TrailingZeros64(m))
			word := a.addresses[lane]%maxOffset/wordBytes + w
			address := (word*uint64(c.shape.WarpSize) + lane) * wordBytes
			c.touch(address)
			c.localLines = max(c.localLines, int(address/LineBytes)+1)
		}
	}
	return int(words)
}

func (c *coalescer) touch(address uint64) {
	line, sector := address/LineBytes, uint32(1)<<(address%LineBytes/SectorBytes)
	for i, t := range slices.Backward(c.touched) {
		if t.line == line {
			c.touched[i].sectors |= sector
			return
		}
	}
	c.touched = append(c.touched, touchedLine{line, sector})
}

// bankPasses counts trips through banks that each serve one cell of width bytes
// at a time, to any number of lanes. One trip delivers as many bytes as the
// banks hold, so wide accesses go through a part of the warp at a time.
func (c *coalescer) bankPasses(a access, size, width, banks uint64) (passes, conflicts int) {
	part := max(banks*width/max(size, wordBytes), 1)
	if a.space == Shared && size > wordBytes && lanesPairUp(a) {
		part *= 2
	}
	shift := bits.TrailingZeros64(width)
	for first := uint64(0); first < MaxWarpSize && a.active>>first != 0; first += part {
		lanes := a.active
		if part < MaxWarpSize {
			lanes &= (1<<part - 1) << first
		}
		var depth [MaxWarpSize]uint8
		deepest := uint8(0)
		c.seen.clear()
		for ; lanes != 0; lanes &= lanes - 1 {
			// Aligned lanes conflict in all of their banks or in none: the first tells.
			cell := a.addresses[bits.TrailingZeros64(lanes)] >> shift
			if bank := cell & (banks - 1) % MaxWarpSize; c.seen.add(cell) == 1 {
				depth[bank]++
				deepest = max(deepest, depth[bank])
			}
		}
		passes += int(deepest)
		conflicts += max(int(deepest)-1, 0)
	}
	return passes, conflicts
}

// tagPasses returns the most touched lines in one bank of tags.
//
// That depends on where in memory the lines lie, but a trace must not change when an
// access moves by whole lines. So lines are counted from the lowest, and the result is
// the mean over the positions that the lowest could have. The first sector touched
// decides how the mean is rounded, so that rounding errors cancel over a kernel.
func (c *coalescer) tagPasses() int {
	banks := uint64(c.shape.L1TagBanks)
	if banks == 0 {
		return 0
	}
	if banks == 1 || len(c.touched) == 1 {
		return len(c.touched)
	}
	lowest, highest := c.touched[0], c.touched[0].line
	for _, t := range c.touched {
		if t.line < lowest.line {
			lowest = t
		}
		highest = max(highest, t.line)
	}
	// One position will do for two neighbours, which is an unaligned contiguous access
	// and takes one pass on silicon, and for lines so far apart that a move changes little.
	const positions, farApart = 16, 256
	if span := highest - lowest.line; span == 1 || span >= farApart {
		return c.fullestTagBank(-lowest.line, banks)
	}
	sum := 0
	for position := range uint64(positions) {
		sum += c.fullestTagBank(position-lowest.line, banks)
	}
	rounding := (2*bits.TrailingZeros32(lowest.sectors) + 1) * positions / (2 * SectorsPerLine)
	return (sum + rounding) / positions
}

// fullestTagBank moves the touched lines by an offset, and returns the most in one bank. The
// bank is the exclusive or of the digits of a line's number, so that strides spread over all banks.
func (c *coalescer) fullestTagBank(offset, banks uint64) int {
	var depth [MaxWarpSize]uint8
	digit := bits.TrailingZeros64(banks)
	for _, t := range c.touched {
		folded := t.line + offset
		for shift := digit; folded>>shift != 0; shift *= 2 {
			folded ^= folded >> shift
		}
		depth[folded&(banks-1)]++
	}
	return int(slices.Max(depth[:banks]))
}

// lanesPairUp reports whether each lane reads what its neighbour, or each what
// its second neighbour, reads. Shared memory then serves the pair as one.
func lanesPairUp(a access) bool {
	pairs := func(distance int) bool {
		for m := a.active; m != 0; m &= m - 1 {
			lane := bits.TrailingZeros64(m)
			if other := lane ^ distance; a.active>>other&1 != 0 && a.addresses[lane] != a.addresses[other] {
				return false
			}
		}
		return true
	}
	return pairs(1) || pairs(2)
}

// repeats returns the number of distinct addresses and the most lanes on one.
func (c *coalescer) repeats(a access) (distinct, most int) {
	c.seen.clear()
	for m := a.active; m != 0; m &= m - 1 {
		n := c.seen.add(a.addresses[bits.TrailingZeros64(m)])
		if most = max(most, n); n == 1 {
			distinct++
		}
	}
	return distinct, most
}

// tally counts the values of one warp's lanes, in a hash table that they cannot fill.
type tally struct {
	counts [256]uint8
	values [256]uint64
}

func (t *tally) clear() { t.counts = [256]uint8{} }

// add returns how often the value has been added, this time included.
func (t *tally) add(value uint64) int {
	i := uint8(value * 0x9e3779b97f4a7c15 >> 56)
	for t.counts[i] != 0 && t.values[i] != value {
		i++
	}
	t.values[i] = value
	t.counts[i]++
	return int(t.counts[i])
}
