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
	"github.com/smfarm/smfarm/simcore/internal/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/tape"
)

const (
	// reservedRegisters are never given to values: the stack pointer, and two that ptxas keeps back.
	reservedRegisters = 3
	// freeRegisters is the most that a thread can have while an SM still fills all its warp slots.
	freeRegisters = 32
	// allocationUnit is the step in which a thread is given registers.
	allocationUnit  = 8
	fewestRegisters = 8
	mostRegisters   = 255
	registerFile    = 65536
)

// Code is the machine code of one function.
type Code struct {
	tape.Lowering
	// Registers estimates the registers per thread that ptxas would report.
	Registers int
}

// Function lowers one function. Source describes each instruction of its body, in order, and may
// end with further ones, such as an implied return, which are kept as they are.
func Function(fn *syntax.Function, source []tape.Inst) Code {
	f := read(fn, source)
	f.propagate()
	f.coalesce()
	zeros := f.lowZeros()
	f.fuse()
	f.sweep()
	f.widen(zeros)
	f.expand()
	f.predicate()
	f.loadLiterals()
	f.findLiveness()

	peak := 0
	for _, r := range f.regions {
		peak = max(peak, f.newGraph(r).peak())
	}
	budget := registerBudget(fn, peak+reservedRegisters)
	peak = 0
	for _, r := range f.regions {
		peak = max(peak, f.newGraph(r).schedule(budget-reservedRegisters))
	}
	return Code{Lowering: f.emit(), Registers: min(max(peak+reservedRegisters, fewestRegisters), budget)}
}

// registerBudget is what the scheduler may use: whatever costs no occupancy beyond what the
// function needs in source order, within the limits that its directives set.
func registerBudget(fn *syntax.Function, needed int) int {
	budget := min(max((needed+allocationUnit-1)/allocationUnit*allocationUnit, freeRegisters), mostRegisters)
	if fn.MaxRegisters > 0 {
		budget = min(budget, fn.MaxRegisters)
	}
	threads := max(fn.MinBlocks, 1)
	for i := range fn.MaxThreads {
		threads *= min(max(fn.MaxThreads[i], fn.RequiredThreads[i], 1), registerFile)
	}
	return max(min(budget, registerFile/max(threads, 1)), fewestRegisters)
}

// Append adds the code of a function whose source instructions start at index base of the kernel's.
func (c *Code) Append(next Code, base int) {
	c.Code = append(c.Code, next.Code...)
	for _, from := range next.From {
		c.From = append(c.From, base+from)
	}
	for _, start := range next.Regions {
		c.Regions = append(c.Regions, base+start)
	}
	c.Registers = max(c.Registers, next.Registers)
}

func (f *function) emit() tape.Lowering {
	var out tape.Lowering
	for _, r := range f.regions {
		out.Regions = append(out.Regions, r.start)
		for _, in := range r.code {
			machine := f.source[in.from]
			machine.Class, machine.Flops, machine.Bytes = in.class, in.flops, in.bytes
			machine.Reads, machine.Writes = in.reads(), in.defs
			if in.machine != "" {
				machine.Text = in.machine + " for " + machine.Text
			}
			out.Code = append(out.Code, machine)
			out.From = append(out.From, in.from)
		}
	}
	return out
}
