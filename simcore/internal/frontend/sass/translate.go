package sass

import (
	"fmt"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/frontend/sass/listing"
	"github.com/smfarm/smfarm/simcore/internal/frontend/sass/opcode"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// translator translates one routine. Each opcode has a method, which takes the instruction's modifiers and
// operands in their order, and gives values to its destinations with set. Whatever it leaves is refused.
type translator struct {
	*builder
	*kernel
	flow
	exit      *block          // where the routine returns from
	preloaded map[place]value // the constants that its first block loads
	loaded    map[place]value // the constants that this block has loaded
	members   value           // the lanes that this block has waited for, if they may be at other instructions

	// Of the current instruction.
	*syntax.Modifiers
	in        *listing.Instruction
	left      []listing.Operand
	guard     value
	described *trace.Inst
	position  int // of its next source among A, B and C
	assigned  []assignment
	main      *op // the one that is recorded
	last      *op // if the block must end with it
	problem   string
}

type assignment struct {
	register
	value
}

// instruction translates the machine instruction at an index.
func (t *translator) instruction(index int) {
	t.inst, t.in, t.described = index, &t.Code[index], &t.insts[index]
	t.Modifiers = (&syntax.Instruction{Modifiers: t.in.Modifiers}).ReadModifiers()
	t.left, t.position, t.assigned, t.main, t.problem = t.in.Operands, 0, t.assigned[:0], nil, ""
	t.described.Class, _ = opcode.ClassOf(t.in.Opcode) // the executor knows the others
	t.guard = t.truth(true)
	if t.guard = t.predicateOf(&t.in.Guard); t.onFastPath[index] {
		t.guard = t.and(t.guard, t.not(t.get(takesSlowPath)))
	}
	translate := t.opcodes[t.in.Opcode]
	switch {
	case translate == nil:
		t.refuse("the machine instruction %s", t.in.Opcode)
	case t.in.Guard.Number == listing.PT && t.in.Guard.Not: // padding
	default:
		if translate(t); !t.Done() {
			t.refuse("the machine instruction %s", t.mnemonic())
		}
		t.require(len(t.left) == 0)
	}
	if t.problem != "" {
		t.unsupported = append(t.unsupported, ptx.Refusal{Line: t.lineOf(index), What: t.problem})
	}
	t.commit()
	if t.main == nil {
		t.main = t.add(&op{name: "nop", guard: none})
	}
	t.main.recorded = !t.silent && !t.onSlowPath[index]
}

// commit gives the destinations their values, now that all sources have been read.
func (t *translator) commit() {
	for _, a := range t.assigned {
		t.put(a.register, t.choose(t.guard, a.value, t.current[a.register]))
	}
	t.assigned = t.assigned[:0]
}

func (t *translator) mnemonic() string {
	return strings.Join(append([]string{t.in.Opcode}, t.in.Modifiers...), ".")
}

// refuse rules the instruction out. Its translation goes on harmlessly, since it will never run.
func (t *translator) refuse(format string, args ...any) {
	if t.problem == "" {
		t.problem = fmt.Sprintf(format, args...)
	}
}

// require refuses the instruction unless the condition, which it returns, holds.
func (t *translator) require(condition bool) bool {
	if !condition {
		t.refuse("this form of the machine instruction %s", t.mnemonic())
	}
	return condition
}

// do adds the op that has the instruction's effect, and stands for it in the trace.
func (t *translator) do(name string, operands ...operand) *op {
	return t.doIf(t.truth(true), name, operands...)
}

// doIf is do for only those of the instruction's lanes in which a predicate holds.
func (t *translator) doIf(p value, name string, operands ...operand) *op {
	t.main = t.add(t.guarded(newOp(name, operands...), t.and(t.guard, p)))
	return t.main
}

// also adds a further op with an effect, which is not recorded.
func (t *translator) also(name string, operands ...operand) *op {
	return t.add(t.guarded(newOp(name, operands...), t.guard))
}

func (t *translator) guarded(o *op, p value) *op {
	if _, isLiteral := t.literal(p); !isLiteral {
		o.guard, o.negated = t.polarity(p)
	} else if t.is(p, 0) {
		o.guard = t.copyOf(p)
	}
	return o
}

// temporaries returns n values for the results of an op with an effect.
func (t *translator) temporaries(typ syntax.Type, n int) []value {
	values := make([]value, n)
	for i := range values {
		values[i] = t.newValue(typ)
	}
	return values
}

// read returns the value of a register in the lanes that execute the instruction.
func (t *translator) read(r register) value {
	if r == discarded {
		return t.word(0)
	}
	note(&t.described.Reads, r)
	return t.assuming(t.guard, true, t.get(r))
}

// readWords returns the values of n registers in a row.
func (t *translator) readWords(first register, n int) []value {
	values := make([]value, n)
	for i := range values {
		values[i] = t.read(first.plus(i))
	}
	return values
}

func (t *translator) readLong(first register) value {
	return t.pack(t.read(first), t.read(first.plus(1)))
}

// set gives a register a value in the lanes that execute the instruction.
func (t *translator) set(r register, v value) {
	if r != discarded {
		note(&t.described.Writes, r)
		t.assigned = append(t.assigned, assignment{r, v})
	}
}

func (t *translator) setWords(first register, values []value) {
	for i, v := range values {
		t.set(first.plus(i), v)
	}
}

func (t *translator) setLong(first register, v value) {
	t.setWords(first, []value{t.low(v), t.high(v)})
}

func note(registers *[]trace.Reg, r register) {
	if !slices.Contains(*registers, trace.Reg(r)) {
		*registers = append(*registers, trace.Reg(r))
	}
}

// ignore takes modifiers that change no value, and nothing that the model times.
func (t *translator) ignore(modifiers ...string) {
	t.Skip(func(m string) bool { return slices.Contains(modifiers, m) })
}

// takeAs takes the first modifier that a table has, and returns its entry, or else the entry for "".
func takeAs[T any](t *translator, table map[string]T) T {
	return table[t.First(func(m string) bool { _, ok := table[m]; return ok })]
}

// flag takes a modifier, and returns PTX's spelling of it if it was there.
func (t *translator) flag(modifier, spelling string) string {
	return either(t.Take(modifier), spelling, "")
}

// nothing translates an instruction that changes no value.
func (t *translator) nothing() {
	t.Skip(func(string) bool { return true })
	t.left = nil
}
