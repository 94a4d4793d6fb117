// Package lower takes PTX toward the machine code that NVIDIA's assembler, ptxas, makes of it.
//
// The result is only ever timed, never executed: it has the classes, dependencies and order of
// machine code, and no values. The rules are those that ptxas shows for sm_70 and later, and each
// is a pass over one function:
//
//   - propagate: parameters and literals become operands, and copies disappear;
//   - fuse: pairs that are one machine instruction, such as a multiply and an add, are joined;
//   - widen: neighbouring loads from shared memory become one vector load;
//   - expand: division, roots and 64-bit integer work become their machine sequences;
//   - predicate: short conditional blocks lose their branch;
//   - schedule: each region is ordered to hide latency, within a budget of registers.
package lower

import (
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// Kernel lowers an entry and the functions that it calls, the entry first. Source describes the
// instructions of their bodies, one after another.
func Kernel(functions []*syntax.Function, source []trace.Inst) *trace.Lowering {
	lowering, _ := Compile(functions, source)
	return lowering
}

// Registers estimates the registers per thread that ptxas would report for the same kernel.
func Registers(functions []*syntax.Function, source []trace.Inst) int {
	_, registers := Compile(functions, source)
	return registers.Used
}

// Compile gives the results of both [Kernel] and [Registers].
func Compile(functions []*syntax.Function, source []trace.Inst) (out *trace.Lowering, registers Estimate) {
	out = &trace.Lowering{}
	first, firstRegister := 0, trace.Reg(0)
	requested := mostRequested(source)
	for _, fn := range functions {
		f := selectInstructions(fn, source[first:first+len(fn.Body)])
		own := f.schedule(max(registerLimit(functions[0]), requested))
		registers = Estimate{max(registers.Used, own.Used), max(registers.Needed, own.Needed)}
		f.emit(out, first, firstRegister)
		first, firstRegister = first+len(fn.Body), firstRegister+trace.Reg(len(f.registers))
	}
	if atEntry := registersAtEntry(functions[0]); requested > 0 && atEntry > 0 {
		registers = Estimate{atEntry, min(registers.Needed, atEntry)}
	}
	return out, registers
}

func selectInstructions(fn *syntax.Function, source []trace.Inst) *function {
	f := read(fn, source)
	f.propagate()
	f.coalesce()
	zeros := f.lowZeros()
	f.fuse()
	f.removeDeadCode()
	f.widen(zeros)
	f.expand()
	f.predicate()
	f.loadLiterals()
	return f
}

// emit appends the function to a kernel in which its instructions and registers start as given.
func (f *function) emit(out *trace.Lowering, first int, firstRegister trace.Reg) {
	renumber := func(regs []trace.Reg) []trace.Reg {
		renumbered := make([]trace.Reg, len(regs))
		for i, r := range regs {
			renumbered[i] = firstRegister + r
		}
		return renumbered
	}
	for _, r := range f.regions {
		out.Regions = append(out.Regions, first+r.start)
		for _, in := range r.code {
			machine := f.source[in.from]
			machine.Class, machine.Flops, machine.Bytes = in.class, in.flops, in.bytes
			machine.Reads, machine.Writes = renumber(in.reads()), renumber(in.defs)
			if in.machine != "" {
				machine.Text = in.machine + " for " + machine.Text
			}
			out.Code, out.From = append(out.Code, machine), append(out.From, first+in.from)
		}
	}
}
