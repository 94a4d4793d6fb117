package main

import (
	"math"
	"math/bits"
	"slices"
)

// simplifier rewrites a block's operations one by one. It folds constants, applies
// identities, and reuses what is available: the results, loads, stores and checks
// that lie on every path to the operation and still hold.
type simplifier struct {
	*function
	values    []*value
	available []*value
	origin    string
}

func (f *function) simplify() {
	atEnd := map[*block][]*value{}
	for _, b := range f.blocks {
		s := simplifier{function: f}
		if len(b.incoming) > 0 && !b.isLoopHeader() {
			s.available = slices.Clone(atEnd[b.incoming[0].from])
			for _, e := range b.incoming[1:] {
				s.available = slices.DeleteFunc(s.available, func(v *value) bool { return !slices.Contains(atEnd[e.from], v) })
			}
		}
		if len(b.incoming) == 1 && b.incoming[0].from.last().op == opBranch {
			s.available = append(s.available, factOn(b.incoming[0]))
		}
		for _, v := range b.values {
			resolveAll(v.args)
			s.origin = v.origin
			if simpler := s.add(v); simpler != v {
				v.replacement = simpler
			}
		}
		b.values, atEnd[b] = s.values, s.available
	}
}

// factOn returns a check that is sure to pass after one of a branch's edges.
func factOn(e *edge) *value {
	test := *e.from.last().args[0]
	if test.op == opCompare && e == e.from.edges[1] {
		test.cond = test.cond.negated()
	}
	return &value{op: opCheck, args: []*value{&test}}
}

func resolveAll(values []*value) {
	for i, v := range values {
		values[i] = v.resolved()
	}
}

// add appends an operation, unless another value can stand for it.
func (s *simplifier) add(v *value) *value {
	if simpler := s.rewrite(v); simpler != nil {
		return simpler
	}
	for _, known := range s.available {
		switch {
		case known.sameAs(v), v.op == opCheck && known.op == opCheck && v.args[0].op == opCompare && known.args[0].sameAs(v.args[0]):
			return known
		case v.op != opLoad || known.op != opLoad && known.op != opStore || known.kind != v.kind || !known.args[0].sameAs(v.args[0]):
		case known.op == opLoad:
			return known
		default:
			return s.make(value{op: opExtend, kind: v.kind, args: []*value{known.args[1]}})
		}
	}
	s.available = slices.DeleteFunc(s.available, func(known *value) bool {
		// After a call, computing a value again is cheaper than saving and restoring it.
		return v.op == opCall || (known.op == opLoad || known.op == opStore) && v.mayChange(known)
	})
	if base, _ := v.baseAndOffset(); base == v && v.op != opGlobal && v.op <= opCheck { // those two are not worth a register
		s.available = append(s.available, v)
	}
	s.values = append(s.values, v)
	return v
}

func (s *simplifier) make(v value) *value {
	v.origin = s.origin
	return s.add(s.newValue(v))
}

// change returns the simplest form of another operation in place of v.
func (s *simplifier) change(v *value, o op, args ...*value) *value {
	return s.make(value{op: o, args: args, pointer: v.pointer})
}

// rewrite returns a simpler value, or nil. It may also change v in place.
func (s *simplifier) rewrite(v *value) *value {
	if n, ok := evaluate(v); ok {
		return s.constant(n)
	}
	switch {
	case v.op >= opAdd && v.op <= opShiftRightSigned:
		return s.rewriteBinary(v)
	case v.op == opExtend:
		return rewriteExtend(v)
	case v.op == opAddress:
		return rewriteAddress(v)
	case v.op == opCompare:
		return s.rewriteCompare(v)
	case v.op == opSelect:
		switch test, x, y := v.args[0], v.args[1], v.args[2]; {
		case test.is(1) || x == y:
			return x
		case test.is(0):
			return y
		case x.is(1) && y.is(0):
			return test
		}
	case v.op == opStore:
		v.args[1] = lowBits(v.args[1], 8*int(v.kind.size))
	case v.op == opTrailingZeros32:
		v.args[0] = lowBits(v.args[0], 32)
	case v.op == opCheck && v.args[0].is(1):
		return v.args[0]
	}
	return nil
}

// evaluate computes an operation on constants.
func evaluate(v *value) (n int64, ok bool) {
	if !v.op.isPure() || len(v.args) == 0 || slices.ContainsFunc(v.args, func(arg *value) bool { return arg.op != opConst }) {
		return 0, false
	}
	x, y := v.args[0].number, v.args[len(v.args)-1].number
	if v.op == opCompare {
		return truth(v.cond.holds(x, y)), true
	}
	n, ok = map[op]int64{
		opAdd: x + y, opSub: x - y, opMul: x * y, opAnd: x & y, opOr: x | y, opXor: x ^ y, opAndNot: x &^ y, opNegate: -x,
		opShiftLeft: x << (y & 63), opShiftRight: int64(uint64(x) >> (y & 63)), opShiftRightSigned: x >> (y & 63), opExtend: v.kind.extend(x),
	}[v.op]
	return n, ok
}

// evaluateDeeply computes an expression that has not been simplified yet.
func evaluateDeeply(v *value) (n int64, ok bool) {
	flat := *v
	flat.args = nil
	for _, arg := range v.args {
		if n, ok = evaluateDeeply(arg); !ok {
			return 0, false
		}
		flat.args = append(flat.args, &value{op: opConst, number: n})
	}
	if v.op == opConst {
		return v.number, true
	}
	return evaluate(&flat)
}

// lowBits returns a value that has the same lowest n bits, and may be cheaper.
func lowBits(v *value, n int) *value {
	for v.op == opExtend && 8*int(v.kind.size) >= n ||
		v.op == opAnd && v.args[1].op == opConst && bits.TrailingZeros64(^uint64(v.args[1].number)) >= n {
		v = v.args[0]
	}
	return v
}

func (s *simplifier) rewriteBinary(v *value) *value {
	if v.op.isCommutative() && v.args[0].op == opConst {
		slices.Reverse(v.args)
	}
	if v.op >= opShiftLeft {
		v.args[1] = lowBits(v.args[1], 6)
	}
	x, y := v.args[0], v.args[1]
	if v.op == opAnd {
		if less := lowBits(y, bits.Len64(x.bound())); less.op == opAdd && less.args[0] == x && less.args[1].is(-1) {
			return s.change(v, opClearLowestBit, x)
		}
	}
	if y.op != opConst {
		return nil
	}
	switch n := y.number; {
	case n == 0 && (v.op == opAnd || v.op == opMul):
		return y
	case n == 0, v.op == opAnd && uint64(n)&uint64(n+1) == 0 && x.bound() <= uint64(n):
		return x
	case v.op == opAdd && v.pointer && fitsInt32(n):
		return s.make(value{op: opAddress, args: []*value{x}, number: n, pointer: true})
	case v.op == opSub:
		return s.change(v, opAdd, x, s.constant(-n))
	case v.op == opAndNot:
		return s.change(v, opAnd, x, s.constant(^n))
	case v.op == opMul && isPowerOfTwo(n):
		return s.change(v, opShiftLeft, x, s.constant(int64(bits.TrailingZeros64(uint64(n)))))
	case v.op.isCommutative() && x.op == v.op && x.args[1].op == opConst:
		return s.change(v, v.op, x.args[0], s.change(y, v.op, x.args[1], y))
	case v.op == opShiftRightSigned && x.bound() <= math.MaxInt64:
		return s.change(v, opShiftRight, x, y)
	case v.op == opAnd:
		v.args[0] = lowBits(x, bits.Len64(uint64(n)))
	}
	if v.bound() == 0 {
		return s.constant(0)
	}
	return nil
}

func rewriteExtend(v *value) *value {
	x, valueBits := v.args[0], 8*v.kind.size-truth(v.kind.signed)
	if v.kind.size == 8 || x.bound() < 1<<valueBits || x.kind == v.kind {
		return x
	}
	if x.op == opExtend && x.kind.size >= v.kind.size {
		v.args[0] = x.args[0]
	}
	return nil
}

func rewriteAddress(v *value) *value {
	if len(v.args) == 2 && v.args[1].isImmediate() && fitsInt32(v.number+v.args[1].number*v.scale) {
		v.args, v.number, v.scale = v.args[:1], v.number+v.args[1].number*v.scale, 0
	}
	switch base := v.args[0]; {
	case len(v.args) == 1 && v.number == 0:
		return base
	case base.op == opAddress && len(base.args)+len(v.args) <= 3 && fitsInt32(v.number+base.number):
		v.args, v.number, v.scale = slices.Concat(base.args, v.args[1:]), v.number+base.number, v.scale+base.scale
	}
	return nil
}

func (s *simplifier) rewriteCompare(v *value) *value {
	if v.args[0].op == opConst {
		slices.Reverse(v.args)
		v.cond = v.cond.swapped()
	}
	x, y := v.args[0], v.args[1]
	switch {
	case x.op == opCompare && y.is(0) && v.cond == notEqual:
		return x
	case x.op == opCompare && y.is(0) && v.cond == equal:
		return s.make(value{op: opCompare, cond: x.cond.negated(), args: slices.Clone(x.args)})
	case y.op == opConst && !v.cond.isEquality() && x.bound() <= math.MaxInt64:
		if holds := v.cond.holds(0, y.number); holds == v.cond.holds(int64(x.bound()), y.number) {
			return s.constant(truth(holds))
		}
	}
	return nil
}
