package simcore

import "math/bits"

const maxWords = maxWarps / 64

// set has a bit for each position of a scheduler, or for each slot of an SM.
type set [maxWords]uint64

func (s *set) empty() bool { return s[0]|s[1]|s[2]|s[3] == 0 }

func (s *set) has(position uint8) bool { return s[position/64]>>(position%64)&1 != 0 }

// from returns the first member at or after a position, going round. The set must not be empty.
func (s *set) from(position uint8) uint8 {
	for {
		if rest := s[position/64] >> (position % 64); rest != 0 {
			return position + uint8(bits.TrailingZeros64(rest))
		}
		position = position&^63 + 64
	}
}

func (s *set) add(position uint8) { s[position/64] |= 1 << (position % 64) }

func (s *set) remove(position uint8) { s[position/64] &^= 1 << (position % 64) }

func (s *set) takeLowest() uint8 {
	position := s.from(0)
	s.remove(position)
	return position
}
