package main

import "fmt"

var (
	mnemonics = map[op]string{
		opAdd: "ADD", opSub: "SUB", opMul: "IMUL", opAnd: "AND", opOr: "OR", opXor: "XOR",
		opShiftLeft: "SHL", opShiftRight: "SHR", opShiftRightSigned: "SAR",
		opClearLowestBit: "BLSRQ", opTrailingZeros32: "TZCNTL", opTrailingZeros64: "TZCNTQ", opOnesCount: "POPCNTQ",
	}
	suffixes = map[int64]string{1: "B", 2: "W", 4: "L", 8: "Q"}
)

// loadMnemonic returns the instruction that extends a scalar to a word.
func loadMnemonic(k kind) string {
	switch {
	case k.size == 8:
		return "MOVQ"
	case k.signed:
		return "MOV" + suffixes[k.size] + "QSX"
	case k.size == 4:
		return "MOVL"
	default:
		return "MOV" + suffixes[k.size] + "LZX"
	}
}

// memory returns the operand for what lies some bytes past an address.
func (a *allocator) memory(address *value, offset int64) string {
	switch {
	case !address.fused:
		return fmt.Sprintf("%d(%s)", offset, a.register(address))
	case address.op == opGlobal:
		return fmt.Sprintf("%s+%d(SB)", address.symbol, offset)
	default:
		return a.addressOperand(address, offset)
	}
}

func (a *allocator) addressOperand(address *value, offset int64) string {
	text := fmt.Sprintf("%d(%s)", address.number+offset, a.register(address.args[0]))
	if len(address.args) == 2 {
		text += fmt.Sprintf("(%s*%d)", a.register(address.args[1]), address.scale)
	}
	return text
}

// operand returns an immediate, a fused load's memory, or a register.
func (a *allocator) operand(v *value) string {
	if v.isImmediate() {
		return fmt.Sprint("$", v.number)
	}
	return a.registerOrMemory(v)
}

func (a *allocator) registerOrMemory(v *value) string {
	if v.fused {
		return a.memory(v.args[0], 0)
	}
	return a.register(v)
}

// storedOperand is operand for an instruction that writes so many bytes.
func (a *allocator) storedOperand(v *value, size int64) string {
	if n := (kind{size, true}).extend(v.number); v.op == opConst && fitsInt32(n) {
		return fmt.Sprint("$", n)
	}
	return a.register(v)
}

// prepareComparison puts a comparison's operands in place, and returns a function that sets the flags.
func (a *allocator) prepareComparison(test *value) (compare func()) {
	x, y := test.args[0], test.args[1]
	var instruction, first, second string
	switch {
	case x.fused && x.op == opAnd:
		instruction, first, second = "TESTQ", a.operand(x.args[1]), a.register(x.args[0])
	case x.fused:
		instruction, first, second = "CMP"+suffixes[x.kind.size], a.operand(x), a.operand(y)
	case y.is(0):
		instruction, first, second = "TESTQ", a.register(x), a.register(x)
	default:
		instruction, first, second = "CMPQ", a.register(x), a.operand(y)
	}
	return func() {
		if a.flags != [2]*value{x, y} && (a.flags != [2]*value{x} || !y.is(0) || !test.cond.isEquality()) {
			a.write(instruction, first, second)
			a.flags = [2]*value{x, y}
		}
	}
}

// instruction writes an operation. For a branch, it only sets the flags.
func (a *allocator) instruction(v *value) {
	switch v.op {
	case opAdd, opSub, opMul, opAnd, opOr, opXor, opAndNot:
		a.arithmetic(v)
	case opShiftLeft, opShiftRight, opShiftRightSigned:
		if count := v.args[1]; count.op == opConst {
			a.write(mnemonics[v.op]+"Q", fmt.Sprint("$", count.number&63), a.overwrite(v, v.args[0]))
		} else {
			a.write(mnemonics[v.op]+"XQ", a.register(count), a.register(v.args[0]), a.result(v))
		}
	case opNegate:
		a.write("NEGQ", a.overwrite(v, v.args[0]))
	case opClearLowestBit, opTrailingZeros32, opTrailingZeros64, opOnesCount:
		a.write(mnemonics[v.op], a.registerOrMemory(v.args[0]), a.result(v))
	case opExtend:
		a.write(loadMnemonic(v.kind), a.register(v.args[0]), a.result(v))
	case opGlobal:
		a.write("LEAQ", v.symbol+"(SB)", a.result(v))
	case opAddress:
		a.write("LEAQ", a.addressOperand(v, 0), a.result(v))
	case opCompare:
		a.prepareComparison(v)()
		to := a.result(v)
		a.write("SET"+string(v.cond), to)
		a.write("MOVBLZX", to, to)
	case opSelect:
		a.conditionalMove(v)
	case opLoad:
		a.write(loadMnemonic(v.kind), a.memory(v.args[0], 0), a.result(v))
	case opStore:
		a.write("MOV"+suffixes[v.kind.size], a.storedOperand(v.args[1], v.kind.size), a.memory(v.args[0], 0))
	case opUpdate:
		a.write(mnemonics[v.update]+suffixes[v.kind.size], a.storedOperand(v.args[1], v.kind.size), a.memory(v.args[0], 0))
	case opCopy:
		a.copy(v)
	case opPrefetch:
		a.write("PREFETCHT0", a.memory(v.args[0], 0))
	case opCheck:
		a.prepareComparison(v.args[0])()
		a.write("J"+string(v.args[0].cond.negated()), outOfRangeLabel)
	case opBranch:
		a.prepareComparison(v.args[0])()
	case opCall:
		a.call(v)
	case opResult:
		a.write(loadMnemonic(v.kind), fmt.Sprintf("%d(SP)", v.number), a.result(v))
	case opPanic:
		a.callGo(v.symbol)
		a.write("UNDEF")
	case opReturn:
		a.write("MOVQ", a.register(v.args[0]), resultOperand)
		a.write("RET")
	}
}

func (a *allocator) arithmetic(v *value) {
	x, y := v.args[0], v.args[1]
	if v.op.isCommutative() && !y.fused && !y.isImmediate() && a.nextUse(x) != never {
		x, y = y, x
	}
	switch {
	case v.op == opAdd && y.isImmediate() && a.nextUse(x) != never:
		a.write("LEAQ", fmt.Sprintf("%d(%s)", y.number, a.register(x)), a.result(v))
	case v.op == opAdd && !y.fused && a.nextUse(x) != never:
		a.write("LEAQ", fmt.Sprintf("(%s)(%s*1)", a.register(x), a.register(y)), a.result(v))
	case v.op == opMul && y.isImmediate():
		a.write("IMUL3Q", a.operand(y), a.register(x), a.result(v))
	case v.op == opMul:
		a.write("IMULQ", a.operand(y), a.overwrite(v, x))
	case v.op == opAndNot:
		a.write("ANDNQ", a.register(x), a.register(y), a.result(v))
		a.flags = [2]*value{v}
	case v.op.isCommutative() && y.fused && a.nextUse(x) != never: // a load is cheaper than a copy and a load
		a.write("MOVQ", a.operand(y), a.allocate(v))
		a.write(mnemonics[v.op]+"Q", a.register(x), a.register(v))
		a.flags = [2]*value{v}
	default:
		a.write(mnemonics[v.op]+"Q", a.operand(y), a.overwrite(v, x))
		a.flags = [2]*value{v} // they tell whether it is zero
	}
}

func (a *allocator) conditionalMove(v *value) {
	cond, moved, kept := v.args[0].cond, v.args[1], v.args[2]
	if kept.op != opConst && (moved.op == opConst || a.nextUse(kept) != never) {
		cond, moved, kept = cond.negated(), kept, moved
	}
	compare := a.prepareComparison(v.args[0])
	from, to := a.register(moved), a.overwrite(v, kept)
	compare()
	a.write("CMOVQ"+string(cond), from, to)
}

// copy moves memory in the largest pieces that fit.
func (a *allocator) copy(v *value) {
	for done, size := int64(0), int64(16); done < v.number; done += size {
		for size > v.number-done {
			size /= 2
		}
		from, to := a.memory(v.args[1], done), a.memory(v.args[0], done)
		if size == 16 {
			a.write("MOVUPS", from, "X0")
			a.write("MOVUPS", "X0", to)
		} else {
			through := a.allocate(&value{})
			a.write(loadMnemonic(kind{size: size}), from, through)
			a.write("MOV"+suffixes[size], through, to)
		}
	}
}

func (a *allocator) call(v *value) {
	for i, p := range v.layout {
		a.write("MOV"+suffixes[p.kind.size], a.storedOperand(v.args[i], p.kind.size), fmt.Sprintf("%d(SP)", p.offset))
		a.locked = [len(registerNames)]bool{}
		for r, held := range a.registers {
			if held != nil && held.op == opConst {
				a.registers[r] = nil
			}
		}
	}
	a.release()
	for r := range a.registers {
		a.spill(r)
	}
	a.callGo(v.symbol)
}

func (a *allocator) callGo(stub string) { a.write("CALL", "·"+stub+"(SB)") }
