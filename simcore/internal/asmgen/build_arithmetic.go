package main

import (
	"go/token"
	"go/types"
	"math/bits"

	"golang.org/x/tools/go/ssa"
)

var (
	binaryOps = map[token.Token]op{
		token.ADD: opAdd, token.SUB: opSub, token.MUL: opMul, token.AND: opAnd, token.OR: opOr, token.XOR: opXor, token.AND_NOT: opAndNot,
	}
	signedConditions = map[token.Token]condition{
		token.EQL: equal, token.NEQ: notEqual, token.LSS: less, token.LEQ: lessOrEqual, token.GTR: greater, token.GEQ: greaterOrEqual,
	}
	unsignedConditions = map[token.Token]condition{
		token.EQL: equal, token.NEQ: notEqual, token.LSS: below, token.LEQ: belowOrEqual, token.GTR: above, token.GEQ: aboveOrEqual,
	}
)

func (b *builder) kindOf(t types.Type) kind {
	parts := b.parts(t)
	if len(parts) != 1 {
		b.unsupported("this operation on a value of type " + t.String())
	}
	return parts[0].kind
}

func (b *builder) conditionFor(operator token.Token, t types.Type) condition {
	if b.kindOf(t).signed {
		return signedConditions[operator]
	}
	return unsignedConditions[operator]
}

// narrow wraps a result around to its type.
func (b *builder) narrow(x *value, t types.Type) *value {
	return b.add(value{op: opExtend, kind: b.kindOf(t), args: []*value{x}})
}

func (b *builder) unary(v *ssa.UnOp) *value {
	x := b.scalar(v.X)
	switch v.Op {
	case token.NOT:
		return b.compare(equal, x, b.constant(0))
	case token.SUB:
		return b.narrow(b.apply(opNegate, x), v.Type())
	default:
		return b.narrow(b.apply(opXor, x, b.constant(-1)), v.Type())
	}
}

func (b *builder) binary(v *ssa.BinOp) *value {
	k, x, y := b.kindOf(v.X.Type()), b.scalar(v.X), b.scalar(v.Y)
	switch v.Op {
	case token.SHL, token.SHR:
		if b.kindOf(v.Y.Type()).signed {
			b.apply(opCheck, b.compare(greaterOrEqual, y, b.constant(0)))
		}
		return b.narrow(b.shift(v.Op, k, x, y), v.Type())
	case token.QUO, token.REM:
		return b.divide(v.Op, k, x, y)
	case token.AND, token.OR, token.XOR, token.AND_NOT:
		return b.apply(binaryOps[v.Op], x, y)
	case token.ADD, token.SUB, token.MUL:
		return b.narrow(b.apply(binaryOps[v.Op], x, y), v.Type())
	default:
		return b.compare(b.conditionFor(v.Op, v.X.Type()), x, y)
	}
}

// shift gives Go's result for a count of 64 or more, which the processor would take modulo 64.
func (b *builder) shift(operator token.Token, k kind, x, count *value) *value {
	small := b.compare(below, count, b.constant(64))
	switch {
	case operator == token.SHL:
		return b.apply(opSelect, small, b.apply(opShiftLeft, x, count), b.constant(0))
	case k.signed:
		return b.apply(opShiftRightSigned, x, b.apply(opSelect, small, count, b.constant(63)))
	default:
		return b.apply(opSelect, small, b.apply(opShiftRight, x, count), b.constant(0))
	}
}

func (b *builder) divide(operator token.Token, k kind, x, y *value) *value {
	if y.op != opConst || y.number <= 0 || !isPowerOfTwo(y.number) {
		b.unsupported("a division by anything but a constant power of two")
	}
	mask, count := b.constant(y.number-1), b.constant(int64(bits.TrailingZeros64(uint64(y.number))))
	if !k.signed {
		if operator == token.QUO {
			return b.apply(opShiftRight, x, count)
		}
		return b.apply(opAnd, x, mask)
	}
	bias := b.apply(opSelect, b.compare(less, x, b.constant(0)), mask, b.constant(0)) // to round towards zero
	if operator == token.QUO {
		return b.apply(opShiftRightSigned, b.apply(opAdd, x, bias), count)
	}
	return b.apply(opSub, b.apply(opAnd, b.apply(opAdd, x, bias), mask), bias)
}

func isPowerOfTwo(n int64) bool { return bits.OnesCount64(uint64(n)) == 1 }
