package sass

import "slices"

// The assembler uses a register for an address in one place and for data in another. The executor and package
// affine ask what a register may ever hold, so each live range gets a value of its own.

// liveRange is a register at the start of a block, or from its copy at the end of one.
type liveRange struct {
	block   *block
	reg     register
	fromEnd bool
}

// separateLiveRanges replaces the registers by new values, one for each set of ranges that are connected.
func (r *routine) separateLiveRanges() {
	numbers := map[liveRange]int{}
	var parents []int
	root := func(key liveRange) int {
		n, known := numbers[key]
		if !known {
			n = len(parents)
			numbers[key], parents = n, append(parents, n)
		}
		for parents[n] != n {
			n, parents[n] = parents[n], parents[parents[n]]
		}
		return n
	}
	for _, b := range r.blocks {
		var copied registerSet
		for _, o := range b.ops {
			if len(o.results) == 1 && o.results[0].isRegister() {
				copied.add(register(o.results[0]))
			}
		}
		for _, next := range b.successors {
			for reg := range next.liveIn.all() {
				from, to := root(liveRange{b, reg, copied.has(reg)}), root(liveRange{next, reg, false})
				parents[to] = from
			}
		}
	}
	names := map[int]value{}
	name := func(key liveRange) value {
		n := root(key)
		if _, known := names[n]; !known {
			names[n] = r.newValue(key.reg.typ())
		}
		return names[n]
	}
	for reg := range r.params.all() {
		r.incoming = append(r.incoming, name(liveRange{r.blocks[0], reg, false}))
	}
	for _, b := range r.blocks {
		for _, o := range b.ops {
			o.eachRead(func(v *value) {
				if v.isRegister() {
					*v = name(liveRange{b, register(*v), false})
				}
			})
			if len(o.results) == 1 && o.results[0].isRegister() {
				o.results[0], o.endsBlock = name(liveRange{b, register(o.results[0]), true}), true
			}
		}
	}
}

// removeCopies has an op write straight to where its result would be copied at the end of the block,
// unless what was there before is still to be read.
func (r *routine) removeCopies() {
	for _, b := range r.blocks[1:] {
		writtenAt, lastRead, renamed := map[value]int{}, map[value]int{}, map[value]value{}
		for i, o := range b.ops {
			o.eachRead(func(v *value) { lastRead[*v] = i })
			for _, v := range o.results {
				writtenAt[v] = i
			}
		}
		for _, o := range b.ops {
			if !o.endsBlock {
				continue
			}
			to, from := o.results[0], o.sources[0]
			at, isLocal := writtenAt[from]
			if _, taken := renamed[from]; isLocal && !taken && !b.ops[at].endsBlock && lastRead[to] <= at && r.values[to].typ == r.values[from].typ {
				renamed[from] = to
			}
		}
		for _, o := range b.ops {
			o.eachValue(func(v *value) {
				if to, ok := renamed[*v]; ok {
					*v = to
				}
			})
		}
		b.ops = slices.DeleteFunc(b.ops, func(o *op) bool { return o.isCopy() && o.results[0] == o.sources[0] })
	}
}

// removeMarkers has each piece of arithmetic stand for its machine instruction, in place of the nop that marks its end.
func (r *routine) removeMarkers() {
	for _, b := range r.blocks {
		var kept []*op
		for _, o := range b.ops {
			last := len(kept) - 1
			switch {
			case o.name != "nop":
				kept = append(kept, o)
			case !o.recorded:
			case last >= 0 && kept[last].inst == o.inst && kept[last].operands == nil && kept[last].removable:
				kept[last].recorded = true
			default:
				kept = append(kept, o)
			}
		}
		b.ops = kept
	}
}
