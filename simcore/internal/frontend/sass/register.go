package sass

import (
	"iter"
	"math/bits"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/frontend/sass/listing"
)

// register numbers the state that a thread keeps from one block to the next. A uniform register is
// kept for each thread too: the assembler uses one only where all threads that read it agree.
type register int32

const (
	firstUniform          register = listing.RZ + 1
	firstPredicate                 = firstUniform + listing.URZ + 1
	firstUniformPredicate          = firstPredicate + listing.PT + 1

	// These are no registers of the machine.
	isCandidate   = firstUniformPredicate + listing.PT + 1 // in the latest ELECT of a loop over the lanes
	takesSlowPath = isCandidate + 1                        // see slowpath.go
	barrierResult = takesSlowPath + 1                      // what BAR.RED leaves for B2R
	firstSpilled  = barrierResult + 1                      // see spill.go

	// Each even register and the next are also kept as one value of 64 bits. Whichever form nobody reads is removed.
	firstPair = firstSpilled + spillWords
	registers = firstPair + firstPredicate/2

	discarded register = -1 // RZ or PT as a destination
)

// registerOf returns the register that an operand names, or discarded for one that is constant.
func registerOf(kind listing.Kind, number int) register {
	switch {
	case kind == listing.Register && number < listing.RZ:
		return register(number)
	case kind == listing.UniformRegister && number < listing.URZ:
		return firstUniform + register(number)
	case kind == listing.Predicate && number < listing.PT:
		return firstPredicate + register(number)
	case kind == listing.UniformPredicate && number < listing.PT:
		return firstUniformPredicate + register(number)
	}
	return discarded
}

// plus returns the register n further on in the same file, or discarded at its end.
func (r register) plus(n int) register {
	last := register(listing.RZ)
	if r >= firstUniform {
		last = firstUniform + listing.URZ
	}
	if n > 0 && (r == discarded || r+register(n) >= last) {
		return discarded
	}
	return r + register(n)
}

// pair returns the 64 bits that a general or uniform register is half of.
func (r register) pair() register { return firstPair + r/2 }

// lowHalf is the reverse of pair.
func (r register) lowHalf() register { return (r - firstPair) * 2 }

func (r register) typ() syntax.Type {
	switch {
	case r >= firstPair:
		return syntax.B64
	case r >= firstPredicate && r <= takesSlowPath:
		return syntax.Pred
	}
	return syntax.B32
}

// isRegister reports whether a value stands for a register.
func (v value) isRegister() bool { return v < value(registers) }

type registerSet [(registers + 63) / 64]uint64

func (s *registerSet) add(r register)      { s[r/64] |= 1 << (r % 64) }
func (s *registerSet) remove(r register)   { s[r/64] &^= 1 << (r % 64) }
func (s *registerSet) has(r register) bool { return s[r/64]>>(r%64)&1 != 0 }

func (s *registerSet) addAll(other *registerSet) {
	for i := range s {
		s[i] |= other[i]
	}
}

// all yields the registers in order.
func (s registerSet) all() iter.Seq[register] {
	return func(yield func(register) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(register(64*i + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}
