package vector

import (
	"iter"
	"math/bits"
)

// Each yields the lanes of a mask, from the lowest up.
func Each[M uint32 | uint64](mask M) iter.Seq[int] {
	return func(yield func(int) bool) {
		for m := uint64(mask); m != 0 && yield(bits.TrailingZeros64(m)%64); {
			m &= m - 1
		}
	}
}
