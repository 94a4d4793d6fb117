package main

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// registerNames leaves BP to the frame pointer, and R15 to the linker of a plugin.
var registerNames = [...]string{"AX", "CX", "DX", "BX", "SI", "DI", "R8", "R9", "R10", "R11", "R12", "R13", "R14"}

// state says where values are at one point of the program.
type state struct {
	registers [len(registerNames)]*value
	saved     map[*value]bool // in their stack slots
}

func (s *state) clone() state { return state{s.registers, maps.Clone(s.saved)} }

func (s *state) registerOf(v *value) int { return slices.Index(s.registers[:], v) }

// allocator assigns registers while the instructions are written, in one pass.
//
// A value gets a register when it is computed. If none is free, the value whose next
// use is furthest away gives up its own, and is saved in a stack slot until it is
// needed. A block starts with the registers as its likeliest predecessor leaves them,
// and the other edges to it get moves that put values in the same places. So the cost
// of a call into Go, which keeps no register, stays on the path that makes the call.
type allocator struct {
	state
	code     []string
	origin   string // of the latest instruction
	block    *block
	position int                      // of the instruction in the block
	liveOut  distances                // at the end of the block
	locked   [len(registerNames)]bool // the instruction's operands
	hints    map[*value]int           // registers that would spare a move
	flags    [2]*value                // what the processor's flags compare, if known

	slots                   map[*value]string
	frameSize, pointerSlots int64
}

func (a *allocator) write(instruction string, operands ...string) {
	a.code = append(a.code, strings.TrimRight(fmt.Sprintf("\t%-8s%s", instruction+" ", strings.Join(operands, ", ")), " "))
	// The assembler turns a move of 0 into an exclusive or.
	keepsFlags := strings.Contains(instruction, "MOV") && operands[0] != "$0" || instruction == "LEAQ" || strings.HasSuffix(instruction, "XQ")
	if !keepsFlags {
		a.flags = [2]*value{}
	}
}

// slot returns a value's place on the stack. Pointers are kept in an argument of the
// function, whose Go declaration tells the garbage collector about them.
func (a *allocator) slot(v *value) string {
	switch {
	case a.slots[v] != "":
	case v.pointer:
		a.slots[v] = fmt.Sprintf("pointers_%d+%d(FP)", a.pointerSlots, 8+8*a.pointerSlots)
		a.pointerSlots++
	default:
		a.slots[v] = fmt.Sprintf("%d(SP)", a.frameSize)
		a.frameSize += 8
	}
	return a.slots[v]
}

// location returns the cheapest operand that holds a value in a state.
func (a *allocator) location(s *state, v *value) string {
	if v.op == opConst {
		return fmt.Sprint("$", v.number)
	}
	if r := s.registerOf(v); r >= 0 {
		return registerNames[r]
	}
	return a.slot(v)
}

const never = math.MaxInt

// nextUse returns when a value is next read, after the current instruction.
func (a *allocator) nextUse(v *value) int {
	for i := a.position + 1; i < len(a.block.values); i++ {
		if slices.Contains(a.block.values[i].inputs(), v) {
			return i
		}
	}
	if distance, ok := a.liveOut[v]; ok {
		return len(a.block.values) + distance
	}
	return never
}

// release frees the registers of the values that have had their last use.
func (a *allocator) release() {
	for r, v := range a.registers {
		if v != nil && a.nextUse(v) == never {
			a.registers[r], a.locked[r] = nil, false
		}
	}
}

// spill empties a register.
func (a *allocator) spill(r int) {
	if v := a.registers[r]; v != nil && !a.saved[v] {
		a.write("MOVQ", registerNames[r], a.slot(v))
		a.saved[v] = true
	}
	a.registers[r] = nil
}

// choose returns the best register to put a value in, or -1 if all are locked.
func (a *allocator) choose(v *value) int {
	if r, ok := a.hints[v]; ok && a.registers[r] == nil && !a.locked[r] {
		return r
	}
	best := -1
	for r, held := range a.registers {
		switch {
		case a.locked[r]:
		case held == nil:
			return r
		case best < 0 || a.nextUse(held) > a.nextUse(a.registers[best]):
			best = r
		}
	}
	return best
}

func (a *allocator) assign(v *value, r int) string {
	a.registers[r], a.locked[r], a.hints[v] = v, true, r
	return registerNames[r]
}

// allocate gives a value a register, and leaves it to the caller to fill.
func (a *allocator) allocate(v *value) string {
	r := a.choose(v)
	a.spill(r)
	return a.assign(v, r)
}

// register brings a value into a register, where it stays for this instruction.
func (a *allocator) register(v *value) string {
	if r := a.registerOf(v); r >= 0 {
		return a.assign(v, r)
	}
	from, to := a.location(&a.state, v), a.allocate(v)
	a.write("MOVQ", from, to)
	return to
}

// result returns a register for the result of an instruction whose operands are all in place.
func (a *allocator) result(v *value) string {
	a.release()
	return a.allocate(v)
}

// overwrite is result for an instruction that replaces its operand x.
func (a *allocator) overwrite(v, x *value) string {
	if r := a.registerOf(x); r >= 0 && a.nextUse(x) == never {
		return a.assign(v, r)
	}
	from, to := a.location(&a.state, x), a.allocate(v)
	if from != to {
		a.write("MOVQ", from, to)
	}
	return to
}

// enter sets the state at the start of the current block from that at the end of a predecessor.
func (a *allocator) enter(e *edge, before *state, live distances) {
	a.state, a.locked = before.clone(), [len(registerNames)]bool{}
	isDead := func(v *value, _ bool) bool { _, ok := live[v]; return !ok }
	maps.DeleteFunc(a.saved, isDead)
	for r, v := range a.registers {
		if isDead(v, true) {
			a.registers[r] = nil
		}
	}
	var homeless []*value
	for i, p := range a.block.params {
		if r := before.registerOf(e.args[i]); r >= 0 && a.registers[r] == nil {
			a.assign(p, r)
		} else {
			homeless = append(homeless, p)
		}
	}
	for _, p := range homeless {
		r := a.choose(p)
		if r < 0 {
			a.saved[p] = true
			continue
		}
		if evicted := a.registers[r]; evicted != nil {
			a.saved[evicted] = true // by the moves on the edge
		}
		a.assign(p, r)
	}
	for _, other := range a.block.incoming {
		for i, p := range a.block.params {
			if r := a.registerOf(p); r >= 0 && other.from.index >= a.block.index {
				a.hints[other.args[i]] = r
			}
		}
	}
}

type move struct{ from, to string }

// movesOn returns the moves, to be made all at once, that lead from one state to another along an edge.
func (a *allocator) movesOn(e *edge, before, after *state) (moves []move) {
	source := func(v *value) string {
		if i := slices.Index(e.to.params, v); i >= 0 {
			v = e.args[i]
		}
		return a.location(before, v)
	}
	for _, v := range slices.SortedFunc(maps.Keys(after.saved), func(v, w *value) int { return cmp.Compare(v.id, w.id) }) {
		if !before.saved[v] || slices.Contains(e.to.params, v) {
			moves = append(moves, move{source(v), a.slot(v)})
		}
	}
	for r, v := range after.registers {
		if v != nil {
			moves = append(moves, move{source(v), registerNames[r]})
		}
	}
	return slices.DeleteFunc(moves, func(m move) bool { return m.from == m.to })
}

// writeMoves orders moves so that none overwrites another's source. X1 breaks cycles.
func (a *allocator) writeMoves(moves []move) {
	for len(moves) > 0 {
		i := slices.IndexFunc(moves, func(m move) bool {
			return !slices.ContainsFunc(moves, func(other move) bool { return other.from == m.to })
		})
		if i >= 0 {
			a.writeMove(moves[i].from, moves[i].to)
			moves = slices.Delete(moves, i, i+1)
			continue
		}
		blocked := moves[0].to
		a.writeMove(blocked, "X1")
		for i := range moves {
			if moves[i].from == blocked {
				moves[i].from = "X1"
			}
		}
	}
}

// writeMove borrows AX for what no one instruction can move into memory.
func (a *allocator) writeMove(from, to string) {
	if !strings.HasSuffix(to, ")") || !strings.ContainsAny(from, "$(") {
		a.write("MOVQ", from, to)
		return
	}
	for _, m := range []move{{"AX", "X0"}, {from, "AX"}, {"AX", to}, {"X0", "AX"}} {
		a.write("MOVQ", m.from, m.to)
	}
}
