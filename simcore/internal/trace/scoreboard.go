package trace

import "math/bits"

// scoreboard turns the registers along one path into waits on slots.
//
// A warp issues in order, so once one instruction has waited for a result, no
// later one needs to, and its slot is free again. Taking the lowest free slot
// keeps a warp's hot state small and makes each trip of a loop look alike.
type scoreboard struct {
	owner  []result // by register, the latest result written to it
	serial uint64
	held   [Slots]uint64 // the serial of the result in each slot
	live   uint64        // slots not yet waited for
	slow   uint64        // slots whose result comes from memory
	groups []result      // committed groups of asynchronous copies
	fence  result

	// Of the latest instruction: the address after it, or 0 if there is none, and its slot.
	nextPC uint32
	posted uint8
}

type result struct {
	serial uint64
	slot   uint8
}

const usableSlots = 1<<Slots - 2<<NoResult

// reset starts a path. Serials never repeat, so old owners need no clearing.
func (s *scoreboard) reset() {
	s.live, s.groups, s.nextPC, s.posted = 0, s.groups[:0], 0, 0
}

func (s *scoreboard) pending(r result) uint64 {
	if s.held[r.slot] != r.serial {
		return 0
	}
	return s.live & (1 << r.slot)
}

// resolve returns the slots that inst waits for and the one that it posts to.
func (s *scoreboard) resolve(inst *Inst, class Class) (waits uint64, post uint8) {
	waits = s.pending(s.fence)
	for _, regs := range [...][]Reg{inst.Reads, inst.Writes} {
		for _, r := range regs {
			if int(r) >= len(s.owner) {
				s.owner = append(s.owner, make([]result, int(r)+1-len(s.owner))...)
			}
			waits |= s.pending(s.owner[r])
		}
	}
	for class == AsyncWait && len(s.groups) > int(inst.Work) {
		waits |= s.pending(s.groups[0])
		s.groups = s.groups[1:]
	}
	s.live &^= waits
	// Only a TensorWait waits for the accumulators of an AsyncTensor.
	if len(inst.Writes) == 0 && class != AsyncCommit && class != Fence || inst.Class == AsyncTensor {
		return waits, NoResult
	}

	if s.live == usableSlots {
		victim := s.oldest()
		waits |= victim
		s.live &^= victim
	}
	post = uint8(bits.TrailingZeros64(usableSlots &^ s.live))
	s.serial++
	s.held[post] = s.serial
	s.live |= 1 << post
	s.slow &^= 1 << post
	if class >= Load {
		s.slow |= 1 << post
	}
	made := result{s.serial, post}
	for _, r := range inst.Writes {
		s.owner[r] = made
	}
	switch class {
	case AsyncCommit:
		s.groups = append(s.groups, made)
	case Fence:
		s.fence = made
	}
	return waits, post
}

// oldest returns the slot to give up when all are taken. An old arithmetic
// result is long done, while waiting for a load would undo a prefetch.
func (s *scoreboard) oldest() uint64 {
	candidates := s.live &^ s.slow
	if candidates == 0 {
		candidates = s.live
	}
	best := bits.TrailingZeros64(candidates)
	for ; candidates != 0; candidates &= candidates - 1 {
		if slot := bits.TrailingZeros64(candidates); s.held[slot] < s.held[best] {
			best = slot
		}
	}
	return 1 << best
}
