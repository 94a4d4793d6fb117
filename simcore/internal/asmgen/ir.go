package main

import (
	"math"
	"math/bits"
	"slices"
)

// function is a control-flow graph in static single assignment form.
type function struct {
	blocks    []*block // the entry is first
	constants map[int64]*value
	count     int // of values and blocks, for their ids
}

// block is straight-line code. Its parameters take the place of phi nodes: each edge
// that leads to it has an argument for each.
type block struct {
	id     int
	params []*value
	values []*value // the last is a jump, branch, return or panic
	edges  []*edge  // of a branch, the one for true is first

	// These are set by function.order.
	index    int
	incoming []*edge
}

type edge struct {
	from, to *block
	args     []*value
}

// value is an operation and its result. Every result is a 64-bit word; one of a
// narrower type is kept extended to that, with its sign if it has one.
type value struct {
	id      int
	op      op
	args    []*value
	number  int64     // a constant, an offset, or the length of a copy
	scale   int64     // of an address's index
	kind    kind      // of what is loaded, stored, passed or extended
	cond    condition // of a comparison
	update  op        // what opUpdate does to memory
	symbol  string    // of a global or a callee
	layout  []part    // of a call's arguments on the stack
	place   place     // that an address points to, or that is accessed
	pointer bool      // the garbage collector must know of it
	origin  string    // the Go function that it came from

	replacement *value // set once another value stands for it
	uses        int    // set by function.removeDead
	fused       bool   // it is an operand of its one user's instruction
}

type op uint8

const (
	// These depend on their arguments alone.
	opConst op = iota // belongs to no block
	opGlobal
	opAdd
	opMul
	opAnd
	opOr
	opXor
	opSub
	opAndNot
	opShiftLeft // shifts take their count modulo 64
	opShiftRight
	opShiftRightSigned
	opNegate
	opClearLowestBit
	opTrailingZeros32
	opTrailingZeros64
	opOnesCount
	opExtend
	opAddress // args[0] + args[1]*scale + number; args[1] may be missing
	opCompare
	opSelect // args[1] if the comparison args[0] holds, and otherwise args[2]

	// These stay where they are, but may be removed if unused.
	opParam
	opResult // of the call before it
	opLoad

	// These have effects.
	opStore  // args[1] to the address args[0]
	opUpdate // the same, combined with what is there
	opCopy   // to args[0] from args[1]
	opCheck  // panics unless the comparison args[0] holds
	opPrefetch
	opCall
	opJump
	opBranch
	opReturn
	opPanic
)

func (o op) isPure() bool        { return o <= opSelect }
func (o op) hasEffect() bool     { return o >= opStore }
func (o op) isCommutative() bool { return o >= opAdd && o <= opXor }

// kind is the size and signedness of a scalar.
type kind struct {
	size   int64
	signed bool
}

var word = kind{size: 8}

// extend returns the word that stands for the low bytes of n.
func (k kind) extend(n int64) int64 {
	unused := 64 - 8*k.size
	if k.signed {
		return n << unused >> unused
	}
	return int64(uint64(n) << unused >> unused)
}

// condition is a comparison, under its name in the assembler.
type condition string

const (
	equal, notEqual      condition = "EQ", "NE"
	less, greaterOrEqual condition = "LT", "GE"
	greater, lessOrEqual condition = "GT", "LE"
	below, aboveOrEqual  condition = "CS", "CC" // these four are unsigned
	above, belowOrEqual  condition = "HI", "LS"
)

func (c condition) negated() condition {
	pairs := []condition{equal, notEqual, less, greaterOrEqual, greater, lessOrEqual, below, aboveOrEqual, above, belowOrEqual}
	return pairs[slices.Index(pairs, c)^1]
}

// swapped returns the condition that says the same of the operands in the other order.
func (c condition) swapped() condition {
	pairs := []condition{less, greater, lessOrEqual, greaterOrEqual, below, above, belowOrEqual, aboveOrEqual, c, c}
	return pairs[slices.Index(pairs, c)^1]
}

func (c condition) holds(x, y int64) bool {
	switch c {
	case equal:
		return x == y
	case less:
		return x < y
	case greater:
		return x > y
	case below:
		return uint64(x) < uint64(y)
	case above:
		return uint64(x) > uint64(y)
	default:
		return !c.negated().holds(x, y)
	}
}

func (c condition) isEquality() bool { return c == equal || c == notEqual }

// place says what Go's types tell of some memory. Without package unsafe, two places
// overlap only if they have a type in common and do not lie in different containers.
type place struct {
	types     []string
	container string // the struct field or the type of array, if known
}

// mayChange reports whether an operation may change what a load reads.
func (v *value) mayChange(load *value) bool {
	if v.op != opStore && v.op != opUpdate && v.op != opCopy {
		return v.op == opCall
	}
	a, b := v.place, load.place
	if !slices.Contains(a.types, b.types[0]) || a.container != b.container && a.container != "" && b.container != "" {
		return false
	}
	base, offset := v.args[0].baseAndOffset()
	loadBase, loadOffset := load.args[0].baseAndOffset()
	return v.op == opCopy || base != loadBase || offset == loadOffset
}

func (v *value) baseAndOffset() (*value, int64) {
	if v.op == opAddress && len(v.args) == 1 {
		return v.args[0], v.number
	}
	return v, 0
}

// sameAs reports whether two pure operations do the same.
func (v *value) sameAs(w *value) bool {
	return v == w || v.op == w.op && v.op.isPure() && v.number == w.number && v.scale == w.scale &&
		v.kind == w.kind && v.cond == w.cond && v.symbol == w.symbol && v.pointer == w.pointer && slices.Equal(v.args, w.args)
}

func (v *value) is(n int64) bool { return v.op == opConst && v.number == n }

func (v *value) isImmediate() bool { return v.op == opConst && fitsInt32(v.number) }

func fitsInt32(n int64) bool { return n == int64(int32(n)) }

// bound returns a number that the value, taken as unsigned, never exceeds.
func (v *value) bound() uint64 { return v.boundWithin(6) }

func (v *value) boundWithin(depth int) uint64 {
	arg := func(i int) uint64 {
		if depth == 0 {
			return math.MaxUint64
		}
		return v.args[i].boundWithin(depth - 1)
	}
	switch v.op {
	case opConst:
		return uint64(v.number)
	case opParam, opResult, opLoad, opExtend:
		return uint64(v.kind.extend(-1))
	case opCompare:
		return 1
	case opTrailingZeros32:
		return 32
	case opTrailingZeros64, opOnesCount:
		return 64
	case opAnd:
		return min(arg(0), arg(1))
	case opAndNot, opClearLowestBit:
		return arg(0)
	case opOr, opXor:
		return 1<<bits.Len64(arg(0)|arg(1)) - 1
	case opSelect:
		return max(arg(1), arg(2))
	case opAdd:
		if sum, carry := bits.Add64(arg(0), arg(1), 0); carry == 0 {
			return sum
		}
	case opShiftLeft:
		if x, count := arg(0), arg(1); count <= uint64(bits.LeadingZeros64(x)) {
			return x << count
		}
	case opShiftRight:
		if v.args[1].op == opConst {
			return arg(0) >> (arg(1) % 64)
		}
		return arg(0)
	}
	return math.MaxUint64
}

// resolved returns the value that now stands for v.
func (v *value) resolved() *value {
	for v.replacement != nil {
		v = v.replacement
	}
	return v
}

func (f *function) newValue(v value) *value {
	f.count++
	v.id = f.count
	return &v
}

func (f *function) constant(n int64) *value {
	if f.constants[n] == nil {
		f.constants[n] = f.newValue(value{op: opConst, number: n})
	}
	return f.constants[n]
}

func (f *function) newBlock() *block {
	f.count++
	f.blocks = append(f.blocks, &block{id: f.count})
	return f.blocks[len(f.blocks)-1]
}

func (b *block) last() *value   { return b.values[len(b.values)-1] }
func (b *block) body() []*value { return b.values[:len(b.values)-1] }

// isLoopHeader reports whether an edge leads back to the block.
func (b *block) isLoopHeader() bool {
	return slices.ContainsFunc(b.incoming, func(e *edge) bool { return e.from.index >= b.index })
}
