package sass

import "slices"

// removeDeadCode drops the ops, and the arguments and results of calls, whose values nobody needs.
// Most are those that keep a register in a form in which it is never read.
func removeDeadCode(routines []*routine) {
	for _, r := range routines {
		r.needed = make([]bool, len(r.values))
	}
	for changed := true; changed; {
		changed = false
		for _, r := range routines {
			for _, b := range slices.Backward(r.blocks) {
				live := r.walkBackward(b, func(*op) {}, &changed)
				changed, b.liveIn = changed || live != b.liveIn, live
			}
			for reg := range r.blocks[0].liveIn.all() {
				if r.start != 0 && r.used.has(reg) && !r.params.has(reg) {
					r.params.add(reg)
					changed = true
				}
			}
		}
	}
	for _, r := range routines {
		for _, b := range r.blocks {
			var kept []*op
			r.walkBackward(b, func(o *op) { kept = append(kept, o) }, new(bool))
			slices.Reverse(kept)
			b.ops = kept
			for _, o := range kept {
				r.trim(o)
			}
		}
	}
}

// walkBackward visits the ops of a block that are needed, and returns the registers that are live at its start.
// It sets changed if it finds that another temporary, or another result of a callee, is needed.
func (r *routine) walkBackward(b *block, visit func(*op), changed *bool) (live registerSet) {
	for _, next := range b.successors {
		live.addAll(&next.liveIn)
	}
	isNeeded := func(v value) bool { return v.isRegister() && live.has(register(v)) || r.needed[v] }
	need := func(v value) {
		if v.isRegister() {
			live.add(register(v))
		} else if !r.needed[v] {
			r.needed[v], *changed = true, true
		}
	}
	for _, o := range slices.Backward(b.ops) {
		if o.removable && !slices.ContainsFunc(o.results, isNeeded) {
			continue
		}
		visit(o)
		for _, v := range o.results {
			if v.isRegister() {
				live.remove(register(v))
			}
		}
		if o.callee != nil {
			for i, reg := range slices.Collect(o.callee.changed.all()) {
				if isNeeded(o.results[i]) && !o.callee.results.has(reg) {
					o.callee.results.add(reg)
					*changed = true
				}
			}
		}
		for _, v := range r.neededSources(o) {
			need(v)
		}
		if o.guard != none {
			need(o.guard)
		}
	}
	return live
}

func (r *routine) neededSources(o *op) []value {
	switch {
	case o.callee != nil:
		return subset(o.sources, o.callee.used, o.callee.params)
	case o.name == "ret":
		return subset(o.sources, r.changed, r.results)
	}
	return o.sources
}

// subset takes a value for each register of one set, and returns those for the registers of another.
func subset(values []value, all, wanted registerSet) (kept []value) {
	for r := range all.all() {
		if wanted.has(r) {
			kept = append(kept, values[0])
		}
		values = values[1:]
	}
	return kept
}

// trim leaves a call or a return only the values that are needed.
func (r *routine) trim(o *op) {
	sources := r.neededSources(o)
	if o.callee == nil {
		o.sources = sources
		return
	}
	trimmed := newOp(o.name, written(list(subset(o.results, o.callee.changed, o.callee.results)...)), list(sources...))
	o.results, o.sources, o.operands = trimmed.results, trimmed.sources, trimmed.operands
}
