package sass

import (
	"fmt"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
)

// emitter writes a routine as a function of PTX.
type emitter struct {
	*routine
	*kernel
	registers map[value]int
	starts    map[*block]int // in the function's body
	joins     map[int]int    // by BSYNC, the op after it
}

func (k *kernel) emit(r *routine) {
	e := emitter{routine: r, kernel: k, registers: map[value]int{}, starts: map[*block]int{}, joins: map[int]int{}}
	length := 0
	for _, b := range r.blocks {
		e.starts[b] = length
		for _, o := range b.ops {
			if length++; o.name == "bsync" {
				e.joins[o.inst] = length
			}
		}
	}
	f := r.function
	f.Body = make([]syntax.Instruction, 0, length)
	for _, b := range r.blocks {
		for _, o := range b.ops {
			f.Body = append(f.Body, e.instruction(o))
		}
	}
	if r.start != 0 {
		f.Params = e.inRegisters(r.incoming)
	}
}

func (e *emitter) inRegisters(values []value) (variables []*syntax.Variable) {
	for _, v := range values {
		variables = append(variables, &syntax.Variable{Space: syntax.SpaceReg, Type: e.values[v].typ, Count: 1, Register: e.value(v, "")})
	}
	return variables
}

func (e *emitter) instruction(o *op) syntax.Instruction {
	parts, machine := e.split(o.name), &e.Code[o.inst]
	in := syntax.Instruction{
		Line: e.lineOf(o.inst), Text: machine.Text, Source: e.location(machine),
		Op: parts[0], Modifiers: parts[1:], MachineInst: o.inst, Silent: !o.recorded,
	}
	if o.guard != none {
		in.Guard = new(e.value(o.guard, ""))
		in.Guard.Negated = o.negated
	}
	switch {
	case o.name == "ret":
		e.function.Results = e.inRegisters(o.sources)
	case o.operands == nil:
		in.Operands = e.valuesOf(slices.Concat(o.results, o.sources), o.name)
	}
	for _, x := range o.operands {
		in.Operands = append(in.Operands, e.operand(x, o.name))
	}
	var labels []syntax.Operand
	for _, target := range o.targets {
		labels = append(labels, syntax.Operand{Kind: syntax.KindLabel, Target: e.starts[target]})
	}
	switch in.Op {
	case "bra":
		in.Operands = labels
	case "brx":
		in.Operands = append(in.Operands, syntax.Operand{Kind: syntax.KindTargets, Elements: labels})
	case "bssy":
		in.Operands = []syntax.Operand{{Kind: syntax.KindLabel, Target: e.joins[o.meetsAt]}}
	}
	if o.callee != nil {
		in.Operands = slices.Insert(in.Operands, 1, syntax.Operand{Kind: syntax.KindFunction, Function: o.callee.function})
	}
	return in
}

func (e *emitter) operand(x operand, mnemonic string) syntax.Operand {
	elements := e.valuesOf(x.values, mnemonic)
	switch {
	case x.kind == syntax.KindRegister, x.kind == syntax.KindVector && len(elements) == 1:
		return elements[0]
	case x.kind == syntax.KindAddress && (len(elements) > 1 || strings.HasPrefix(mnemonic, "su")):
		return syntax.Operand{Kind: x.kind, Elements: []syntax.Operand{elements[0], {Kind: syntax.KindVector, Elements: elements[1:]}}}
	}
	return syntax.Operand{Kind: x.kind, Elements: elements, Offset: x.offset}
}

func (e *emitter) valuesOf(values []value, mnemonic string) []syntax.Operand {
	operands := make([]syntax.Operand, len(values))
	for i, v := range values {
		operands[i] = e.value(v, mnemonic)
	}
	return operands
}

// value returns a value as an operand of an operation. Its mnemonic tells how to spell a literal so that it keeps its bits.
func (e *emitter) value(v value, mnemonic string) syntax.Operand {
	info := &e.values[v]
	if info.fixed == nil {
		number, known := e.registers[v]
		if !known {
			number = len(e.function.Registers)
			e.registers[v] = number
			e.function.Registers = append(e.function.Registers, syntax.Register{Name: fmt.Sprint("%", number), Type: info.typ})
		}
		return syntax.Operand{Kind: syntax.KindRegister, Reg: number}
	}
	o := *info.fixed
	switch {
	case o.Kind != syntax.KindInteger:
	case info.typ == syntax.B32 && strings.Contains(mnemonic, ".f32"):
		o.Kind = syntax.KindFloat32
	case info.typ == syntax.B64 && strings.Contains(mnemonic, ".f64"):
		o.Kind = syntax.KindFloat64
	case info.typ == syntax.B32 && strings.HasSuffix(mnemonic, ".s32"):
		o.Bits = syntax.S32.Extend(o.Bits)
	}
	return o
}
