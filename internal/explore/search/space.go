// Package search chooses which designs of a space to simulate. It knows
// nothing of GPUs: a design is an index, and every function is pure.
package search

import (
	"math/bits"
	"math/rand/v2"
	"slices"
)

// Axis is one dimension of a space.
type Axis struct {
	// Position places each level between 0 and 1, so that levels that should
	// behave alike are close.
	Position []float64
	// Unordered is set for levels such as policies, which are all equally far apart.
	Unordered bool
}

// Space is the product of its axes. A design's index counts through the levels
// with the last axis fastest.
type Space []Axis

// Size returns the number of designs.
func (s Space) Size() int64 {
	size := int64(1)
	for _, a := range s {
		size *= int64(len(a.Position))
	}
	return size
}

func (s Space) levels(design int64) []int {
	levels := make([]int, len(s))
	for a, axis := range slices.Backward(s) {
		n := int64(len(axis.Position))
		levels[a], design = int(design%n), design/n
	}
	return levels
}

func (s Space) index(levels []int) int64 {
	var design int64
	for a, level := range levels {
		design = design*int64(len(s[a].Position)) + int64(level)
	}
	return design
}

// mutate moves a design along one axis or a few: mostly by a short step, or
// else to an end, to anywhere, or to the level of a second parent.
func (s Space) mutate(rng *rand.Rand, design, mate int64) int64 {
	levels, other := s.levels(design), s.levels(mate)
	for more := len(s) > 0; more; more = rng.IntN(2) == 0 {
		a := rng.IntN(len(s))
		n := len(s[a].Position)
		switch move := rng.IntN(8); {
		case move == 0 || s[a].Unordered:
			levels[a] = rng.IntN(n)
		case move == 1:
			levels[a] = rng.IntN(2) * (n - 1)
		case move == 2:
			levels[a] = other[a]
		default:
			step := (1 + rng.IntN(1+n/8)) * (2*rng.IntN(2) - 1)
			levels[a] = min(max(levels[a]+step, 0), n-1)
		}
	}
	return s.index(levels)
}

// Shuffle returns element i of a seeded permutation of 0 to size-1, in constant
// memory: a Feistel network over enough bits, repeated until it lands in range.
func Shuffle(seed uint64, size, i int64) int64 {
	half := max((bits.Len64(uint64(size))+1)/2, 2)
	mask := uint64(1)<<half - 1
	for x := uint64(i); ; {
		left, right := x>>half, x&mask
		for round := range uint64(6) {
			left, right = right, left^mix(mix(seed+round<<56)+right)&mask
		}
		if x = left<<half | right; x < uint64(size) {
			return int64(x)
		}
	}
}

// mix is the output function of splitmix64.
func mix(z uint64) uint64 {
	z += 0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}
