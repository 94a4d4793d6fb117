package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// This file lets the others read as expressions: each helper emits an instruction or a few, and
// returns a new virtual register that holds the result.

// value is a vector of 256 bits, in a register or in memory.
type value = operand.Op

// x is short for the context, whose methods are the instructions.
var x = context

// instruction is a method of x. Its operands are in Go's order: sources backward, then the result.
type instruction interface {
	func(...operand.Op) | func(_, _ operand.Op) | func(_, _, _ operand.Op) | func(_, _, _, _ operand.Op)
}

// do emits an instruction whose sources are given in the order of Intel's manual.
func do[I instruction](emit I, sources ...value) reg.VecVirtual {
	result := x.YMM()
	into(result, emit, sources...)
	return result
}

// doNarrow is do for a result of 128 bits.
func doNarrow[I instruction](emit I, sources ...value) reg.VecVirtual {
	result := x.XMM()
	into(result, emit, sources...)
	return result
}

func into[I instruction](result value, emit I, sources ...value) {
	o := []operand.Op{result}
	for i, source := range sources {
		if i == 0 && len(sources) > 1 { // the first of several sources cannot be in memory
			source = loaded(source)
		}
		o = append([]operand.Op{source}, o...)
	}
	switch emit := any(emit).(type) {
	case func(...operand.Op):
		emit(o...)
	case func(_, _ operand.Op):
		emit(o[0], o[1])
	case func(_, _, _ operand.Op):
		emit(o[0], o[1], o[2])
	case func(_, _, _, _ operand.Op):
		emit(o[0], o[1], o[2], o[3])
	}
}

// binary returns a function that emits the instruction.
func binary[I instruction](emit I) func(a, b value) value {
	return func(a, b value) value { return do(emit, a, b) }
}

// loaded returns v in a register.
func loaded(v value) reg.VecVirtual {
	if r, ok := v.(reg.VecVirtual); ok {
		return r
	}
	return do(x.VMOVDQU, v)
}

func store(v value, to operand.Mem) { x.VMOVDQU(loaded(v), to) }

func imm(n int) value { return operand.U8(n) }

// parameter loads an argument of 64 bits.
func parameter(name string) reg.Register { return x.Load(x.Param(name), x.GP64()) }

// pointer returns the memory that an argument points to.
func pointer(name string) operand.Mem { return operand.Mem{Base: parameter(name)} }

var constants = map[[4]uint64]operand.Mem{}

// constant returns a vector in read-only memory.
func constant(quarters [4]uint64) value {
	if _, known := constants[quarters]; !known {
		constants[quarters] = operand.NewDataAddr(operand.NewStaticSymbol(fmt.Sprint("constant", len(constants))), 0)
		x.StaticGlobal(constants[quarters].Symbol.Name)
		x.DataAttributes(build.RODATA | build.NOPTR)
		for _, q := range quarters {
			x.AppendDatum(operand.U64(q))
		}
	}
	return constants[quarters]
}

// words returns the constant whose i-th 32-bit element is f(i).
func words(f func(i int) uint32) value {
	var quarters [4]uint64
	for i := range 8 {
		quarters[i/2] |= uint64(f(i)) << (i % 2 * 32)
	}
	return constant(quarters)
}

func word(n uint32) value    { return words(func(int) uint32 { return n }) }
func quad(n uint64) value    { return constant([4]uint64{n, n, n, n}) }
func single(f float32) value { return word(math.Float32bits(f)) }
func double(f float64) value { return quad(math.Float64bits(f)) }

const (
	signBit = 1 << 31
	allBits = 1<<32 - 1
)

func and(a, b value) value    { return do(x.VPAND, a, b) }
func or(a, b value) value     { return do(x.VPOR, a, b) }
func xor(a, b value) value    { return do(x.VPXOR, a, b) }
func andNot(a, b value) value { return do(x.VPANDN, b, a) } // a &^ b
func not(a value) value       { return xor(a, word(allBits)) }
func add(a, b value) value    { return do(x.VPADDD, a, b) }
func sub(a, b value) value    { return do(x.VPSUBD, a, b) }
func equal(a, b value) value  { return do(x.VPCMPEQD, a, b) }

func shiftLeft(a value, n int) value        { return do(x.VPSLLD, a, imm(n)) }
func shiftRight(a value, n int) value       { return do(x.VPSRLD, a, imm(n)) }
func shiftRightSigned(a value, n int) value { return do(x.VPSRAD, a, imm(n)) }

// choose returns yes in the 32-bit elements where the condition's top bit is set, and no in the others.
func choose(condition, yes, no value) value { return do(x.VBLENDVPS, no, yes, loaded(condition)) }

// chooseWide is choose for 64-bit elements.
func chooseWide(condition, yes, no value) value { return do(x.VBLENDVPD, no, yes, loaded(condition)) }

// halves splits a vector into two of 128 bits.
func halves(v value) (low, high value) {
	r := loaded(v)
	return r.AsX(), doNarrow(x.VEXTRACTI128, r, imm(1))
}

// join is the reverse of halves.
func join(low reg.VecVirtual, high value) value { return do(x.VINSERTI128, low.AsY(), high, imm(1)) }

// The layout of a vector.Register: two planes of 32 lanes, each of four groups of eight.
const (
	groups     = 4
	groupBytes = 32
	planeBytes = groups * groupBytes
)

var labels int

// repeat emits a loop whose index runs from 0 by step up to end.
func repeat(step int, end operand.Op, body func(index reg.Register)) {
	labels++
	index, label := x.GP64(), fmt.Sprint("loop", labels)
	x.XORL(index.As32(), index.As32())
	x.Label(label)
	body(index)
	x.ADDQ(operand.U32(step), index)
	x.CMPQ(index, end)
	x.JNE(operand.LabelRef(label))
}

// group finds the group of eight lanes being worked on, in the plane that starts at an address.
type group func(plane operand.Mem) operand.Mem

// eachGroup emits the body once, in a loop over the groups.
func eachGroup(body func(group)) {
	repeat(groupBytes, operand.U32(planeBytes), func(index reg.Register) {
		body(func(plane operand.Mem) operand.Mem { return plane.Idx(index, 1) })
	})
}

// eachGroupUnrolled is eachGroup for a short body that runs often.
func eachGroupUnrolled(body func(group)) {
	for i := range groups {
		body(func(plane operand.Mem) operand.Mem { return plane.Offset(i * groupBytes) })
	}
}

// The host's rounding modes, as its instructions number them.
const (
	nearest = iota
	down
	up
	towardZero
)

// rounding emits code that runs in a rounding mode, and then restores the one before.
func rounding(mode int, body func()) {
	const masksAllExceptions, modeShift = 0x1f80, 13
	control := x.AllocLocal(8)
	x.VSTMXCSR(control)
	x.MOVL(operand.U32(masksAllExceptions|mode<<modeShift), control.Offset(4))
	x.VLDMXCSR(control.Offset(4))
	body()
	x.VLDMXCSR(control)
}
