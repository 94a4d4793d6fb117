package main

import "slices"

// optimize simplifies operations and control flow in turn, since each opens the way for the other.
func (f *function) optimize() {
	passes := []func(*block) bool{foldBranch, removeEqualParams, mergeSuccessor, bypass, f.convertToSelects}
	for changed := true; changed; {
		changed = false
		f.order()
		f.simplify()
		f.removeDead()
		for _, pass := range passes {
			for _, b := range f.blocks {
				// A change can cut blocks off, and makes the lists of edges and the counts of uses out of date.
				if slices.Contains(f.blocks, b) && pass(b) {
					changed = true
					f.order()
					f.removeDead()
				}
			}
			if changed {
				break
			}
		}
	}
}

// order drops the blocks that cannot be reached, and sorts the others so that only
// loops have edges that lead back.
func (f *function) order() {
	var sorted []*block
	seen := map[*block]bool{}
	var visit func(*block)
	visit = func(b *block) {
		if seen[b] {
			return
		}
		seen[b], b.incoming = true, nil
		for _, e := range slices.Backward(b.edges) {
			visit(e.to)
		}
		sorted = append(sorted, b)
	}
	visit(f.blocks[0])
	slices.Reverse(sorted)
	f.blocks = sorted
	for i, b := range sorted {
		b.index = i
		for _, e := range b.edges {
			e.from, e.to.incoming = b, append(e.to.incoming, e)
		}
	}
}

// removeDead removes the values and parameters that no effect depends on, and counts the uses of the rest.
func (f *function) removeDead() {
	sources := map[*value][]*value{} // of each parameter
	for _, b := range f.blocks {
		for _, v := range b.values {
			resolveAll(v.args)
			v.uses = 0
		}
		for _, p := range b.params {
			p.uses = 0
		}
		for _, e := range b.incoming {
			resolveAll(e.args)
			for i, p := range b.params {
				sources[p] = append(sources[p], e.args[i])
			}
		}
	}
	var use func(*value)
	use = func(v *value) {
		if v.uses++; v.uses == 1 || v.fused {
			for _, arg := range slices.Concat(v.args, sources[v]) {
				use(arg)
			}
		}
	}
	for _, b := range f.blocks {
		for _, v := range b.values {
			if v.op.hasEffect() {
				use(v)
			}
		}
	}
	for _, b := range f.blocks {
		b.values = slices.DeleteFunc(b.values, func(v *value) bool { return v.uses == 0 })
		for i := len(b.params) - 1; i >= 0 && b.index > 0; i-- {
			if b.params[i].uses == 0 {
				b.removeParam(i)
			}
		}
	}
}

func (b *block) removeParam(i int) {
	b.params = slices.Delete(b.params, i, i+1)
	for _, e := range b.incoming {
		e.args = slices.Delete(e.args, i, i+1)
	}
}

func (b *block) jumpAlong(e *edge) {
	b.last().op, b.last().args, b.edges = opJump, nil, []*edge{e}
}

// foldBranch turns a branch on a constant into a jump.
func foldBranch(b *block) bool {
	if last := b.last(); last.op == opBranch && last.args[0].op == opConst {
		b.jumpAlong(b.edges[1-last.args[0].number])
		return true
	}
	return false
}

// removeEqualParams replaces the parameters that get the same value on all edges.
func removeEqualParams(b *block) (changed bool) {
	for i := len(b.params) - 1; i >= 0 && b.index > 0; i-- {
		p, first := b.params[i], b.incoming[0].args[i].resolved()
		if !slices.ContainsFunc(b.incoming, func(e *edge) bool { return e.args[i].resolved() != first && e.args[i] != p }) {
			p.replacement, changed = first, true
			b.removeParam(i)
		}
	}
	return changed
}

// mergeSuccessor appends the blocks that only this one leads to.
func mergeSuccessor(b *block) (changed bool) {
	for b.last().op == opJump && len(b.edges[0].to.incoming) == 1 && len(b.edges[0].args) == 0 {
		next := b.edges[0].to
		b.values, b.edges, changed = append(b.body(), next.values...), next.edges, true
	}
	return changed
}

// bypass leads an edge past a block that only passes control on, if the edge's
// arguments decide where to. That is how `if inlined()` loses its boolean.
func bypass(b *block) bool {
	var test *value
	if b.last().op == opBranch && len(b.values) == 2 && b.last().args[0] == b.values[0] && b.values[0].uses == 1 {
		test = b.values[0]
	} else if b.last().op != opJump || len(b.values) > 1 {
		return false
	}
	if b.isLoopHeader() || !b.keepsParamsToItself() {
		return false
	}
	for _, e := range b.incoming {
		passed := func(values []*value) []*value {
			values = slices.Clone(values)
			for i, v := range values {
				if at := slices.Index(b.params, v); at >= 0 {
					values[i] = e.args[at]
				}
			}
			return values
		}
		onward := b.edges[0]
		if test != nil {
			holds, known := evaluate(&value{op: opCompare, cond: test.cond, args: passed(test.args)})
			if !known {
				continue
			}
			onward = b.edges[1-holds]
		}
		e.to, e.args = onward.to, passed(onward.args)
		return true
	}
	return false
}

// keepsParamsToItself reports whether no other block uses the block's parameters.
func (b *block) keepsParamsToItself() bool {
	uses := map[*value]int{}
	for _, v := range b.values {
		for _, arg := range v.args {
			uses[arg]++
		}
	}
	for _, e := range b.edges {
		for _, arg := range e.args {
			uses[arg]++
		}
	}
	return !slices.ContainsFunc(b.params, func(p *value) bool { return p.uses != uses[p] })
}

// convertToSelects replaces a branch whose arms only do a little arithmetic: both are
// computed, and conditional moves choose. An arm that loads or stores keeps its branch.
func (f *function) convertToSelects(b *block) bool {
	if b.last().op != opBranch {
		return false
	}
	const longestArm = 5
	var hoisted []*value
	arms := slices.Clone(b.edges)
	for i, e := range arms {
		arm := e.to
		// A pointer that Go would not have computed may be invalid.
		unsafe := slices.ContainsFunc(arm.body(), func(v *value) bool { return !v.op.isPure() || v.pointer })
		if len(arm.incoming) == 1 && len(arm.params) == 0 && arm.last().op == opJump && len(arm.body()) <= longestArm && !unsafe {
			hoisted, arms[i] = append(hoisted, arm.body()...), arm.edges[0]
		}
	}
	if arms[0].to != arms[1].to {
		return false
	}
	joined := &edge{to: arms[0].to}
	for i, p := range joined.to.params {
		args := []*value{b.last().args[0], arms[0].args[i], arms[1].args[i]}
		chosen := f.newValue(value{op: opSelect, args: args, pointer: p.pointer, origin: b.last().origin})
		hoisted, joined.args = append(hoisted, chosen), append(joined.args, chosen)
	}
	b.values = slices.Insert(b.values, len(b.values)-1, hoisted...)
	b.jumpAlong(joined)
	return true
}
