package main

import "slices"

// fuse makes operations into operands of their users where one instruction can do
// both: addresses, comparisons, loads, and the arithmetic between a load and a store.
// What is fused is a copy, and the original is removed once nothing else uses it.
func (f *function) fuse() {
	for _, step := range []func(fuser, *value){fuser.update, fuser.address, fuser.comparison, fuser.sum, fuser.operand} {
		for _, b := range f.blocks {
			for i, v := range b.values {
				step(fuser{f, b.values[:i]}, v)
			}
		}
		f.removeDead()
	}
}

type fuser struct {
	*function
	before []*value // the values of the block that come before the user
}

func (f fuser) fused(v *value) *value {
	clone := f.newValue(*v)
	clone.args, clone.fused = slices.Clone(v.args), true
	return clone
}

// isPrivate reports whether the user is the only one of a value, and in the same block.
func (f fuser) isPrivate(v *value) bool { return v.uses == 1 && slices.Contains(f.before, v) }

// canLoadLate reports whether a value is a load that its user could do.
func (f fuser) canLoadLate(v *value) bool {
	return v.op == opLoad && f.isPrivate(v) &&
		!slices.ContainsFunc(f.before[slices.Index(f.before, v):], func(between *value) bool { return between.mayChange(v) })
}

func (f fuser) update(store *value) {
	if store.op != opStore {
		return
	}
	result := store.args[1]
	if result.op < opAdd || result.op > opSub || result.op == opMul || !f.isPrivate(result) {
		return
	}
	for i, old := range result.args {
		if (i == 0 || result.op.isCommutative()) && f.canLoadLate(old) && old.kind == store.kind && old.args[0].sameAs(store.args[0]) {
			store.op, store.update, store.args[1] = opUpdate, result.op, result.args[1-i]
			return
		}
	}
}

func (f fuser) address(v *value) {
	for i, arg := range v.args {
		isAddress := i == 0 && (v.op >= opLoad && v.op <= opCopy || v.op == opPrefetch) || v.op == opCopy
		if isAddress && (arg.op == opAddress || arg.op == opGlobal) {
			v.args[i] = f.fused(arg)
		}
	}
}

func (f fuser) comparison(v *value) {
	if v.op != opSelect && v.op != opBranch && v.op != opCheck {
		return
	}
	private, test := f.isPrivate(v.args[0]), v.args[0]
	if test.op == opConst { // a check that always fails
		test = &value{op: opCompare, cond: notEqual, args: []*value{test, f.constant(0)}}
	}
	test = f.fused(test)
	v.args[0] = test
	switch x, y := test.args[0], test.args[1]; {
	case !private:
	case x.op == opAnd && y.is(0) && test.cond.isEquality() && f.isPrivate(x):
		test.args[0] = f.fused(x)
		f.operand(test.args[0])
	case f.canLoadLate(x) && (x.kind.size == 8 || test.cond.isEquality() && y.op == opConst && uint64(y.number) < 128):
		test.args[0] = f.fused(x)
	case f.canLoadLate(y) && y.kind.size == 8:
		test.args[1] = f.fused(y)
	}
}

// sum has the processor's address arithmetic do x + y<<n and x + y + constant.
func (f fuser) sum(v *value) {
	for i, x := range v.args {
		other := v.args[len(v.args)-1-i]
		switch {
		case v.op != opAdd:
			return
		case x.op == opShiftLeft && x.args[1].op == opConst && x.args[1].bound() <= 3 && other.op != opConst:
			v.op, v.args, v.scale = opAddress, []*value{other, x.args[0]}, 1<<x.args[1].number
		case x.op == opAdd && f.isPrivate(x) && other.isImmediate():
			v.op, v.args, v.scale, v.number = opAddress, slices.Clone(x.args), 1, other.number
		}
	}
}

func (f fuser) operand(v *value) {
	canFuse := func(x *value) bool { return f.canLoadLate(x) && x.kind.size == 8 }
	if (v.op == opTrailingZeros64 || v.op == opOnesCount) && canFuse(v.args[0]) {
		v.args[0] = f.fused(v.args[0])
	}
	if v.op < opAdd || v.op > opSub || v.args[1].op == opConst {
		return
	}
	if v.op.isCommutative() && !canFuse(v.args[1]) && canFuse(v.args[0]) {
		slices.Reverse(v.args)
	}
	if canFuse(v.args[1]) {
		v.args[1] = f.fused(v.args[1])
	}
}

// inputs returns the values that an instruction reads from registers.
func (v *value) inputs() (inputs []*value) {
	for _, arg := range v.args {
		if arg.fused {
			inputs = append(inputs, arg.inputs()...)
		} else if arg.op != opConst {
			inputs = append(inputs, arg)
		}
	}
	return inputs
}
