package policy

import (
	"iter"
	"math/bits"
)

// MaxWarps is the most warps that one scheduler can have.
const MaxWarps = 256

// Warps is what a scheduling policy sees of its scheduler in one cycle. A warp is
// named by its position among the scheduler's warp slots, counted from 0.
type Warps struct {
	// Eligible holds the warps that can issue now. It is never empty.
	Eligible Set
	// Positions is the number of the scheduler's warp slots.
	Positions int
	// Last is the position that was chosen last, or MaxWarps-1 before the first choice.
	Last uint8
	// LastIsRunning is false once that warp has exited.
	LastIsRunning bool
	// Cycle is the current cycle.
	Cycle int64
	// Ages orders the running warps by their launch.
	Ages Ages
}

// Next returns the first eligible position after Last, going round.
func (w *Warps) Next() uint8 {
	if w.Positions > 128 {
		return w.Eligible.From(w.Last + 1)
	}
	if w.Positions > 64 {
		word := w.Last / 64 % 2
		same, other := w.Eligible[word], w.Eligible[word^1]
		warps, first := same, word*64
		if other != 0 {
			warps, first = other, first^64
		}
		if later := same & (^uint64(1) << (w.Last % 64)); later != 0 {
			warps, first = later, word*64
		}
		return first + uint8(bits.TrailingZeros64(warps))
	}
	warps := w.Eligible[0]
	if later := warps & (^uint64(1) << (w.Last % 64)); later != 0 {
		warps = later
	}
	return uint8(bits.TrailingZeros64(warps))
}

// Set is a set of positions.
type Set [MaxWarps / 64]uint64

// Has reports whether a position is in the set.
func (s *Set) Has(position uint8) bool { return s[position/64]>>(position%64)&1 != 0 }

// Add puts a position into the set.
func (s *Set) Add(position uint8) { s[position/64] |= 1 << (position % 64) }

// Remove takes a position out of the set.
func (s *Set) Remove(position uint8) { s[position/64] &^= 1 << (position % 64) }

// All yields the members in rising order.
func (s *Set) All() iter.Seq[uint8] {
	return func(yield func(uint8) bool) {
		for word, members := range s {
			for ; members != 0; members &= members - 1 {
				if !yield(uint8(64*word + bits.TrailingZeros64(members))) {
					return
				}
			}
		}
	}
}

// From returns the first member at or after a position, going round. The set must not be empty.
func (s *Set) From(position uint8) uint8 {
	for {
		if rest := s[position/64] >> (position % 64); rest != 0 {
			return position + uint8(bits.TrailingZeros64(rest))
		}
		position = position&^63 + 64
	}
}

// Ages orders a scheduler's warps by their launch.
type Ages struct {
	older   [MaxWarps]uint64 // by position, the older warps in the same word of a Set
	serial  [MaxWarps]int64
	present Set
	count   int64
}

// Launch makes the warp at a position the youngest. The scheduler calls it; a policy does not.
func (a *Ages) Launch(position uint8) {
	a.present.Remove(position)
	word := a.present[position/64]
	neighbours := a.older[position&^63:][:bits.Len64(word)]
	for i := range neighbours {
		neighbours[i] &^= 1 << (position % 64)
	}
	a.older[position], a.serial[position] = word, a.count
	a.present.Add(position)
	a.count++
}

// Older reports whether the warp at one position was launched before that at another.
func (a *Ages) Older(position, other uint8) bool { return a.serial[position] < a.serial[other] }

// Oldest returns the member of a set that was launched first. The set must not be empty.
func (a *Ages) Oldest(s *Set) uint8 {
	oldest, found := a.oldestInWord(0, s[0]), s[0] != 0
	if s[1]|s[2]|s[3] == 0 {
		return oldest
	}
	for word := 1; word < len(s); word++ {
		if position := a.oldestInWord(uint8(word*64), s[word]); s[word] != 0 && (!found || a.Older(position, oldest)) {
			oldest, found = position, true
		}
	}
	return oldest
}

func (a *Ages) oldestInWord(first uint8, warps uint64) (position uint8) {
	for ; warps != 0; warps &= a.older[position] {
		position = first + uint8(bits.TrailingZeros64(warps))
	}
	return position
}
