// Package ptx executes PTX kernels, and records what each warp does in a trace.
//
// [Load] decodes a file once, into operations that each run across all lanes of a warp. A [Device]
// holds memory and runs launches: one block after another, and within a block each warp until it
// has to wait, so that every run of a launch takes the same path. Lanes that diverge reconverge
// at the branch's immediate post-dominator, unless that would keep a spinning lane waiting forever.
//
// Every instruction has a plain form that goes lane by lane, and that is its definition. Speed comes
// from shortcuts, which tests hold to the same bits:
//
//   - plan.go finds straight runs, which execute.go hands to package vector a run at a time;
//   - locate.go checks and records an access by the pattern of its lanes;
//   - parallel.go runs blocks on all processors, and commits them in order.
package ptx

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// Module is a decoded PTX file. It does not change, so any number of devices may share it.
type Module struct {
	*syntax.Module
	Entries []*Entry

	functions map[*syntax.Function]*function
	plain     bool               // accesses, sync points and matrices take no shortcut; tests hold the shortcuts to this
	pointedTo []*syntax.Function // those whose address is taken anywhere
}

// Entry is a kernel, together with all that it can reach.
type Entry struct {
	*syntax.Function
	// Functions holds the entry, and then every function that it may call.
	Functions []*syntax.Function
	// Variables holds the global and constant variables that those functions may reach.
	Variables []*syntax.Variable
	// Unsupported lists what those functions use that cannot be executed, each thing once.
	Unsupported []Refusal
	// SharedBytes is the static shared memory of a block.
	SharedBytes int
	// Machine is nil unless the entry was translated from machine code.
	Machine *MachineCode

	reservedShared int // bytes before the static ones
	module         *Module
	offsets        map[*syntax.Variable]uint64 // of parameters and shared variables, each in its space
	paramBytes     uint64
	dynamicShared  bool
}

// Refusal is something that cannot be executed, and the first line that uses it.
type Refusal struct {
	Line int
	What string
}

// Load parses and decodes PTX text. The file name is only for messages. What cannot be executed
// is no error here: each entry lists it.
func Load(file string, text []byte) (*Module, error) {
	tree, err := syntax.Parse(file, input.Text(text))
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, input.Pos{File: file, Line: fault.Line}.Errorf("%s", fault.Cause)
	}
	return newModule(tree, nil), nil
}

func newModule(tree *syntax.Module, machineCode map[*syntax.Function]*MachineCode) *Module {
	m := &Module{Module: tree, functions: map[*syntax.Function]*function{}}
	for _, f := range tree.Functions {
		if f.Defined {
			m.functions[f] = decodeFunction(tree, f, machineCode != nil)
		}
	}
	m.findPointedTo()
	for _, f := range tree.Functions {
		if f.Defined && f.Entry {
			m.Entries = append(m.Entries, m.link(f, machineCode[f]))
		}
	}
	return m
}

// Entry returns the kernel of that name.
func (m *Module) Entry(name string) (*Entry, error) {
	var names []string
	for _, e := range m.Entries {
		if e.Name == name {
			return e, nil
		}
		names = append(names, e.Name)
	}
	if len(names) == 0 {
		return nil, m.errorf(0, "there is no entry %q, nor any other", name)
	}
	return nil, m.errorf(0, "there is no entry %q; the entries are %s", name, strings.Join(names, ", "))
}

func (m *Module) errorf(line int, format string, args ...any) error {
	return input.Pos{File: m.File, Line: line}.Errorf(format, args...)
}

func (m *Module) findPointedTo() {
	taken := map[*syntax.Function]bool{}
	for _, v := range m.Variables {
		for _, r := range v.Relocations {
			taken[definition(r.Symbol.Function)] = true
		}
	}
	for _, code := range m.functions {
		for _, c := range code.constants {
			taken[definition(c.function)] = true
		}
	}
	m.pointedTo = slices.DeleteFunc(slices.Clone(m.Functions), func(f *syntax.Function) bool { return !taken[f] })
}

// link finds all that an entry reaches, and lays out its parameters and shared memory.
func (m *Module) link(f *syntax.Function, machineCode *MachineCode) *Entry {
	e := &Entry{Function: f, Machine: machineCode, module: m, offsets: map[*syntax.Variable]uint64{}}
	var shared []*syntax.Variable
	type identity struct {
		*syntax.Function
		*syntax.Variable
	}
	seen := map[identity]bool{}
	for queue := []syntax.Operand{{Function: f}}; len(queue) > 0; queue = queue[1:] {
		symbol := identity{definition(queue[0].Function), queue[0].Variable}
		if seen[symbol] {
			continue
		}
		seen[symbol] = true
		if code := m.functions[symbol.Function]; code != nil && (!code.Entry || code.Function == f) {
			e.Functions = append(e.Functions, code.Function)
			e.Unsupported = append(e.Unsupported, code.refusals...)
			queue = append(queue, code.symbols...)
			// The pointer may come from another kernel or from the host, as a virtual method's does.
			for _, callee := range m.pointedTo {
				if slices.ContainsFunc(code.indirect, func(site *callSite) bool { return site.fits(callee) }) {
					queue = append(queue, syntax.Operand{Function: callee})
				}
			}
		}
		if v := symbol.Variable; v != nil {
			for _, r := range v.Relocations {
				queue = append(queue, r.Symbol)
			}
			if v.Space == syntax.SpaceShared {
				shared = append(shared, v)
			} else if InDeviceMemory(v) && !v.Bank {
				e.Variables = append(e.Variables, v)
			}
		}
	}
	if machineCode == nil {
		e.layOut(shared)
	} else {
		e.layOutMachineCode()
	}

	slices.SortStableFunc(e.Unsupported, func(a, b Refusal) int { return cmp.Compare(a.Line, b.Line) })
	listed := map[string]bool{}
	e.Unsupported = slices.DeleteFunc(e.Unsupported, func(r Refusal) bool {
		again := listed[r.What]
		listed[r.What] = true
		return again
	})
	return e
}

// definition sees through an alias.
func definition(f *syntax.Function) *syntax.Function {
	if f != nil && f.Alias != nil {
		return f.Alias
	}
	return f
}

func (e *Entry) layOut(shared []*syntax.Variable) {
	place := func(v *syntax.Variable, end *uint64, limit uint64) {
		e.offsets[v] = alignUp(*end, uint64(v.Align))
		if *end = e.offsets[v] + uint64(v.Size()); *end > limit {
			e.Unsupported = append(e.Unsupported, Refusal{v.Line, tooLarge(v, limit)})
			*end = 0
		}
	}
	for _, p := range e.Params {
		place(p, &e.paramBytes, maxParamBytes)
	}
	// Arrays of unstated size all start where the static ones end.
	slices.SortStableFunc(shared, func(a, b *syntax.Variable) int { return cmp.Compare(a.Line, b.Line) })
	var end uint64
	for _, v := range shared {
		if v.Count > 0 {
			place(v, &end, maxSharedBytes)
		}
	}
	for _, v := range shared {
		if v.Count == 0 {
			end = alignUp(end, uint64(v.Align))
		}
	}
	for _, v := range shared {
		if v.Count == 0 {
			e.offsets[v], e.dynamicShared = end, true
		}
	}
	e.SharedBytes = int(end)
}

func alignUp(n, alignment uint64) uint64 { return (n + alignment - 1) &^ (alignment - 1) }

// sharedBytes returns the size of a block's shared memory, given its dynamic part.
func (e *Entry) sharedBytes(dynamic int) int { return e.reservedShared + e.SharedBytes + dynamic }

// Code returns the instructions that a trace of the entry refers to: its machine code, or else its Operations.
func (e *Entry) Code() []trace.Inst {
	if e.Machine != nil {
		return e.machineCode()
	}
	return e.Operations()
}

// Operations describes the instructions of Functions, one function after another.
func (e *Entry) Operations() []trace.Inst {
	var code []trace.Inst
	var base trace.Reg
	renumber := func(rows []row) []trace.Reg {
		var registers []trace.Reg
		for _, r := range rows {
			registers = append(registers, base+trace.Reg(r))
		}
		return registers
	}
	for _, source := range e.Functions {
		f := e.module.functions[source]
		for i := range source.Body {
			inst := f.ops[i].inst
			inst.Reads, inst.Writes = renumber(f.ops[i].reads), renumber(f.ops[i].writes)
			code = append(code, inst)
		}
		base += trace.Reg(f.rows)
	}
	return code
}

// Runnable returns an error that lists everything unsupported, or nil if there is nothing.
func (e *Entry) Runnable() error {
	var errs []error
	for _, r := range e.Unsupported {
		errs = append(errs, e.module.errorf(r.Line, "unsupported: %s", r.What))
	}
	return errors.Join(errs...)
}

// Infeasible returns why the kernel cannot run with warps of that size, or "" if it can.
func (e *Entry) Infeasible(warpSize int) string {
	if e.Machine != nil && warpSize != nativeWarpSize {
		return fmt.Sprintf("the machine code of kernel %s has a warp size of 32, not %d", e.Name, warpSize)
	}
	for _, source := range e.Functions {
		f := e.module.functions[source]
		in := f.needsAtLeast32
		if warpSize > nativeWarpSize {
			in = f.needsAtMost32
		}
		if in != nil && warpSize != nativeWarpSize {
			return fmt.Sprintf("kernel %s assumes a warp size of 32, not %d: it uses %q at %s:%d",
				e.Name, warpSize, in.Text, e.module.File, in.Line)
		}
	}
	return ""
}

// Admits returns an error if the kernel's .reqntid or .maxntid rules out blocks of that shape.
func (e *Entry) Admits(block [3]int) error {
	if required := e.RequiredThreads; required[0] > 0 && block != required {
		return e.module.errorf(e.Line, "kernel %s requires a block of %s threads (.reqntid), not %s",
			e.Name, extent(required), extent(block))
	}
	if most := volume(e.MaxThreads); most > 0 && volume(block) > most {
		return e.module.errorf(e.Line, "kernel %s allows at most %.0f threads in a block (.maxntid), not %.0f",
			e.Name, most, volume(block))
	}
	return nil
}

// volume is a float so that no extents overflow it.
func volume(size [3]int) float64 { return float64(size[0]) * float64(size[1]) * float64(size[2]) }

func extent(size [3]int) string { return fmt.Sprintf("[%d, %d, %d]", size[0], size[1], size[2]) }
