package sass

import (
	"fmt"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/frontend/sass/listing"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

const (
	// reservedSharedBytes is what the system keeps at the start of shared memory, from sm_90 on.
	reservedSharedBytes = 1024
	// openStackBytes is added to the stack of a kernel whose need the assembler cannot know. CUDA's default is 1 KiB.
	openStackBytes = 16 << 10
)

// kernel is a kernel being translated, with the routines that it calls.
type kernel struct {
	*module
	*listing.Function
	insts       []trace.Inst
	routines    []*routine
	unsupported []ptx.Refusal

	bankZero     *syntax.Variable // which holds the parameters
	banks        map[int]*syntax.Variable
	stackBytes   int
	privateFrame bool // see spill.go

	synchronises                bool               // see findPolls
	inShortLoop, inYieldingLoop []bool             // by instruction
	countedBy                   [8]map[string]bool // by scoreboard, the opcodes that it counts
}

// translateKernel adds a kernel's functions to the module's tree, and returns its entry.
func (m *module) translateKernel(f *listing.Function) (*syntax.Function, *ptx.MachineCode) {
	k := &kernel{
		module: m, Function: f, insts: make([]trace.Inst, len(f.Code)), banks: map[int]*syntax.Variable{},
		bankZero: &syntax.Variable{Name: "parameters", Space: syntax.SpaceParam, Type: syntax.B8, Align: 1},
	}
	k.survey()
	entry := k.routine(0, false).function
	k.markGuardSetters()
	removeDeadCode(k.routines)
	for _, r := range k.routines {
		r.separateLiveRanges()
		r.restoreDivisions()
		r.restoreClusterPositions()
		r.removeCopies()
		r.removeMarkers()
		k.emit(r)
		m.tree.Functions = append(m.tree.Functions, r.function)
	}

	entry.Name, entry.Entry = f.Name, true
	entry.MaxThreads, entry.RequiredThreads, entry.ClusterBlocks = f.MaxThreads, f.RequiredThreads, f.Cluster
	if k.stackBytes > 0 {
		entry.Variables = []*syntax.Variable{{Name: "the stack", Line: entry.Line, Space: syntax.SpaceLocal, Type: syntax.B8, Count: int64(k.stackBytes), Align: 16}}
	}
	reserved := either(m.Arch >= 90, reservedSharedBytes, 0)
	code := &ptx.MachineCode{
		Insts: k.insts, Registers: f.Registers, Unsupported: k.unsupported,
		ReservedSharedBytes: reserved, SharedBytes: max(f.SharedBytes-reserved, 0),
		ParamOffsets: map[*syntax.Variable]uint64{k.bankZero: 0}, ParamBytes: (f.ParamBase + f.ParamBytes + 15) &^ 15,
	}
	for i, p := range f.Params {
		v := &syntax.Variable{Name: fmt.Sprintf("%s_param_%d", f.Name, i), Line: entry.Line, Space: syntax.SpaceParam, Type: syntax.B8, Count: int64(p.Size), Array: true, Align: 1}
		entry.Params, code.ParamOffsets[v] = append(entry.Params, v), uint64(f.ParamBase+p.Offset)
	}
	return entry, code
}

// survey finds what depends on the kernel's code as a whole.
func (k *kernel) survey() {
	k.findPolls()
	k.stackBytes, k.privateFrame = k.StackBytes, k.hasPrivateFrame()
	for i := range k.countedBy {
		k.countedBy[i] = map[string]bool{}
	}
	for i := range k.Code {
		in := &k.Code[i]
		k.insts[i] = trace.Inst{File: k.tree.File, Line: k.lineOf(i), Text: in.Text}
		if in.SourceLine > 0 {
			k.insts[i].File, k.insts[i].Line = in.SourceFile, in.SourceLine
		}
		k.countedBy[writeScoreboard(in)][in.Opcode] = true
		if k.hasOpenStack(in) {
			k.stackBytes = k.StackBytes + openStackBytes
		}
	}
}

// findPolls finds the signs that a load may wait for another thread's store. The assembler puts YIELD into a loop in
// which lanes may wait for each other, and invalidates L1 after an acquiring load. A loop that only waits is short.
func (k *kernel) findPolls() {
	const longestWait = 16 // instructions
	k.inShortLoop, k.inYieldingLoop = make([]bool, len(k.Code)), make([]bool, len(k.Code))
	lastYield := -1
	for i := range k.Code {
		in := &k.Code[i]
		if in.Opcode == "YIELD" && !yieldsForMBarrier(k.Code[i:]) {
			lastYield = i
		}
		k.synchronises = k.synchronises || lastYield >= 0 || in.Has("IVALL")
		head := labelOf(in)
		for j := head; in.Opcode == "BRA" && head >= 0 && j < i && (head <= lastYield || i-head <= longestWait); j++ {
			k.inShortLoop[j], k.inYieldingLoop[j] = k.inShortLoop[j] || i-head <= longestWait, k.inYieldingLoop[j] || head <= lastYield
		}
	}
}

// hasOpenStack reports whether an instruction may make the stack deeper than the assembler knows: it is a
// call through a pointer, a call of a function by a function, or alloca.
func (k *kernel) hasOpenStack(in *listing.Instruction) bool {
	if in.Opcode == "CALL" {
		inRoutine := len(k.Routines) > 0 && in.Address >= k.Routines[0].Offset
		return in.Has("REL") && (len(in.Operands) > 1 || inRoutine && labelOf(in)*listing.InstructionBytes <= in.Address)
	}
	if len(in.Operands) == 0 || in.Operands[0].Kind != listing.Register || in.Operands[0].Number != stackPointer {
		return false
	}
	return slices.ContainsFunc(in.Operands[1:], func(o listing.Operand) bool {
		return o.Kind == listing.Register && o.Number != stackPointer && o.Number != listing.RZ
	})
}

// routine returns the routine that starts at an instruction, and translates it if it is new.
func (k *kernel) routine(start int, silent bool) *routine {
	i := slices.IndexFunc(k.routines, func(r *routine) bool { return r.start == start && r.silent == silent })
	if i < 0 {
		r := &routine{start: start, silent: silent, translating: true}
		r.function = &syntax.Function{Name: fmt.Sprintf("%s+%#x", k.Name, start*listing.InstructionBytes), Line: k.lineOf(start), Defined: true}
		k.routines = append(k.routines, r)
		k.translateRoutine(r)
		r.translating = false
		return r
	}
	r := k.routines[i]
	for reg := register(0); r.translating && reg < firstSpilled; reg++ { // it is recursive, and what it uses is not known yet
		r.used.add(reg)
		r.changed.add(reg)
	}
	return r
}

// markGuardSetters marks the instructions that write a predicate which, in the order of addresses, is next used as a guard.
func (k *kernel) markGuardSetters() {
	var guards registerSet
	for i := range slices.Backward(k.Code) {
		inst, guard := &k.insts[i], &k.Code[i].Guard
		for _, r := range inst.Writes {
			inst.SetsGuard = inst.SetsGuard || guards.has(register(r))
			guards.remove(register(r))
		}
		if r := registerOf(guard.Kind, guard.Number); r != discarded {
			guards.add(r)
		}
	}
}

// lineOf returns an instruction's line in the module's file.
func (k *kernel) lineOf(index int) int {
	if !k.hasPTXLines {
		return k.Code[index].Line
	}
	for index > 0 && k.Code[index].PTXLine == 0 {
		index--
	}
	return k.Code[index].PTXLine
}

// bank returns the contents of a constant bank, or nil.
func (k *kernel) bank(number int) *listing.Bank {
	for _, banks := range [][]listing.Bank{k.Banks, k.Module.Banks} {
		if i := slices.IndexFunc(banks, func(b listing.Bank) bool { return b.Number == number }); i >= 0 {
			return &banks[i]
		}
	}
	return nil
}

// bankVariable returns a whole bank as a variable, or nil.
func (k *kernel) bankVariable(number int) *syntax.Variable {
	switch bank := k.bank(number); {
	case number == 0:
		return k.bankZero
	case number == variableBank:
		return k.variables
	case k.banks[number] == nil && bank != nil:
		k.banks[number] = &syntax.Variable{Name: fmt.Sprint("constant bank ", number), Space: syntax.SpaceConst, Align: 16}
		k.initialise(k.banks[number], bank.Data)
	}
	return k.banks[number]
}
