package lower

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// longestPredicated is the most instructions that are cheaper to issue with no active lane than to branch over.
const longestPredicated = 14

// predicate removes the branches over short blocks, whose instructions then issue whether or not
// any lane needs them. The blocks around them become one region, so that loads can overlap.
func (f *function) predicate() {
	entries := map[*region]int{}
	for _, r := range f.regions {
		for _, next := range r.next {
			entries[next]++
		}
	}
	var merged []*region
	for rest := f.regions; len(rest) > 0; {
		head := rest[0]
		merged, rest = append(merged, head), rest[1:]
		for len(rest) >= 2 && entries[rest[0]] == 1 && head.skips(rest[0], rest[1]) {
			body, join := rest[0], rest[1]
			branch := head.code[len(head.code)-1]
			for _, in := range body.code {
				in.guards = append(in.guards, branch.guards...)
			}
			head.code = append(head.code[:len(head.code)-1], body.code...)
			head.next, rest = body.next, rest[1:]
			if entries[join]--; entries[join] > 1 || len(head.code)+len(join.code) > longestRegion {
				break
			}
			head.code, head.next, rest = append(head.code, join.code...), join.next, rest[1:]
		}
	}
	f.regions = merged
	f.count()
}

// skips reports whether r ends in a branch over a short, plain body to the join right after it.
func (r *region) skips(body, join *region) bool {
	return len(r.code) > 0 && r.code[len(r.code)-1].is("bra") &&
		slices.Equal(r.next, []*region{join, body}) && slices.Equal(body.next, []*region{join}) &&
		len(body.code) <= longestPredicated &&
		!slices.ContainsFunc(body.code, func(in *inst) bool { return in.pinned }) &&
		(len(join.code) != 1 || !join.code[0].is("ret", "exit")) // lanes that are done just exit
}

// inputs returns the registers whose values in needs. A guarded write keeps the old value in the
// other lanes, so it needs that too, if there is one.
func (f *function) inputs(in *inst) []trace.Reg {
	regs := in.reads()
	for _, d := range in.defs {
		if len(in.guards) > 0 && f.registers[d].first != in && !slices.Contains(regs, d) {
			regs = append(regs, d)
		}
	}
	return regs
}

// findLiveness fills in each region's liveOut, by walking back from the uses of each register.
func (f *function) findLiveness() {
	type marks struct {
		previous         []*region
		defines, liveOut int // the latest register, counted from 1, for which each holds
	}
	marked := map[*region]*marks{}
	for _, r := range f.regions {
		marked[r] = &marks{}
	}
	exposed := make([][]*region, len(f.registers)) // regions that read a register before writing it
	writers := make([][]*region, len(f.registers))
	endsWith := func(list []*region, r *region) bool { return len(list) > 0 && list[len(list)-1] == r }
	for _, r := range f.regions {
		for _, next := range r.next {
			marked[next].previous = append(marked[next].previous, r)
		}
		for _, in := range r.code {
			for _, reg := range f.inputs(in) {
				if !endsWith(writers[reg], r) && !endsWith(exposed[reg], r) {
					exposed[reg] = append(exposed[reg], r)
				}
			}
			for _, reg := range in.defs {
				writers[reg] = append(writers[reg], r)
			}
		}
	}
	for reg, work := range exposed {
		if f.registers[reg].width == 0 {
			continue
		}
		stamp := reg + 1
		for _, r := range writers[reg] {
			marked[r].defines = stamp
		}
		for len(work) > 0 {
			m := marked[work[len(work)-1]]
			work = work[:len(work)-1]
			for _, before := range m.previous {
				if b := marked[before]; b.liveOut != stamp {
					b.liveOut = stamp
					before.liveOut = append(before.liveOut, trace.Reg(reg))
					if b.defines != stamp {
						work = append(work, before)
					}
				}
			}
		}
	}
}
