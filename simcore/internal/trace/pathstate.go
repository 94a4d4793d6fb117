package trace

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
)

// pathState is all that the rest of a warp's path depends on at some place in it, in a form that
// is equal whenever the rest would be. It is empty at the warp's start.
type pathState string

// continuation is a stored stretch of a path, and the state after it.
type continuation struct {
	path  uint32
	state pathState
}

type continuationKey struct {
	state pathState
	steps pathKey
}

// continuePath returns the path of some steps that follow a state, and stores it if it is new.
func (b *Builder) continuePath(k *Kernel, state pathState, key pathKey, steps []step) continuation {
	next, known := k.continuations[continuationKey{state, key}]
	if !known {
		b.scoreboard.restore(state)
		next.path = b.extendPath(k, steps)
		next.state = b.scoreboard.save()
		k.continuations[continuationKey{state, key}] = next
		b.stateBytes += int64(len(next.state))
	}
	return next
}

// save lists the previous instruction, the live slots from the oldest, and then which of them
// the fence, each group of copies and each register waits for.
func (s *scoreboard) save() pathState {
	var live []byte
	for m := s.live; m != 0; m &= m - 1 {
		live = append(live, byte(bits.TrailingZeros64(m)))
	}
	slices.SortFunc(live, func(a, b byte) int { return cmp.Compare(s.held[a], s.held[b]) })
	slot := func(r result) byte { return byte(bits.TrailingZeros64(s.pending(r)) % Slots) }
	groups := s.groups
	for len(groups) > 0 && slot(groups[0]) == 0 {
		groups = groups[1:]
	}

	data := binary.LittleEndian.AppendUint32(nil, s.nextPC)
	data = binary.LittleEndian.AppendUint64(data, s.slow&s.live)
	data = append(append(data, s.posted, byte(len(live))), live...)
	data = binary.LittleEndian.AppendUint32(append(data, slot(s.fence)), uint32(len(groups)))
	for _, g := range groups {
		data = append(data, slot(g))
	}
	for register, r := range s.owner {
		if slot(r) != 0 {
			data = append(binary.LittleEndian.AppendUint32(data, uint32(register)), slot(r))
		}
	}
	return pathState(data)
}

// restore is the reverse of save.
func (s *scoreboard) restore(state pathState) {
	s.reset()
	if state == "" {
		return
	}
	data := []byte(state)
	take := func(n int) []byte {
		taken := data[:n]
		data = data[n:]
		return taken
	}
	number := func() uint32 { return binary.LittleEndian.Uint32(take(4)) }
	held := func() result { slot := take(1)[0]; return result{s.held[slot], slot} }

	s.nextPC, s.slow, s.posted = number(), binary.LittleEndian.Uint64(take(8)), take(1)[0]
	for _, slot := range take(int(take(1)[0])) {
		s.serial++
		s.held[slot], s.live = s.serial, s.live|1<<slot
	}
	s.fence = held()
	for range number() {
		s.groups = append(s.groups, held())
	}
	for len(data) > 0 {
		register := number()
		s.owner[register] = held()
	}
}
