package main

import (
	"maps"
	"slices"
)

// distances holds the values that are still needed, each with the number of instructions until its next use.
type distances map[*value]int

func (d distances) note(v *value, distance int) {
	if known, ok := d[v]; v.op != opConst && (!ok || distance < known) {
		d[v] = distance
	}
}

// rareBlocks returns the blocks that are taken to run seldom: those that call into Go
// or panic, and those that only such blocks lead to or follow.
func (f *function) rareBlocks() map[*block]bool {
	rare := map[*block]bool{}
	for _, b := range slices.Backward(f.blocks) {
		rare[b] = slices.ContainsFunc(b.values, func(v *value) bool { return v.op == opCall || v.op == opPanic }) ||
			len(b.edges) > 0 && !slices.ContainsFunc(b.edges, func(e *edge) bool { return !rare[e.to] })
	}
	for _, b := range f.blocks[1:] {
		rare[b] = rare[b] || !slices.ContainsFunc(b.incoming, func(e *edge) bool { return e.from.index < b.index && !rare[e.from] })
	}
	return rare
}

// liveness returns what is needed at the start and at the end of each block. A use in
// a rare block counts as far away.
func (f *function) liveness(rare map[*block]bool) (atStart, atEnd map[*block]distances) {
	const far = 1000
	atStart, atEnd = map[*block]distances{}, map[*block]distances{}
	for changed := true; changed; {
		changed = false
		for _, b := range slices.Backward(f.blocks) {
			end := distances{}
			for _, e := range b.edges {
				penalty := far * int(truth(rare[e.to]))
				for v, distance := range atStart[e.to] {
					end.note(v, distance+penalty)
				}
				for _, v := range e.args {
					end.note(v, penalty)
				}
			}
			start := distances{}
			for v, distance := range end {
				start[v] = len(b.values) + distance
			}
			for i, v := range slices.Backward(b.values) {
				delete(start, v)
				for _, input := range v.inputs() {
					start.note(input, i)
				}
			}
			for _, p := range b.params {
				delete(start, p)
			}
			changed = changed || !maps.Equal(start, atStart[b])
			atStart[b], atEnd[b] = start, end
		}
	}
	return atStart, atEnd
}
