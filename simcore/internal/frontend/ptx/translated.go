package ptx

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// This file holds what the executor needs to run machine code that package sass has translated.
//
// Each machine instruction has become a few instructions of PTX, of which one is recorded in its name
// and the others are silent. Lanes do not reconverge at post-dominators, but where the machine code says.

// MachineCode describes the machine code that an entry was translated from.
type MachineCode struct {
	// Insts is what the trace holds. What the executor knows of an access, a matrix product or a wait is added to it.
	Insts     []trace.Inst
	Registers int // of each thread

	// Shared memory has first the bytes that the system keeps, and then the kernel's static ones.
	ReservedSharedBytes, SharedBytes int
	ParamOffsets                     map[*syntax.Variable]uint64
	ParamBytes                       int
	Unsupported                      []Refusal
}

// LoadTranslated decodes a tree whose entries were translated from machine code.
func LoadTranslated(tree *syntax.Module, machineCode map[*syntax.Function]*MachineCode) *Module {
	return newModule(tree, machineCode)
}

// translatedFamilies holds the operations that only translated code has.
var translatedFamilies = map[string]func(*decoder){
	"nop": (*decoder).hint, "bssy": (*decoder).expectJoin, "bsync": (*decoder).awaitJoin, "livemask": (*decoder).liveMask,
}

// expectJoin decodes "bssy label": the lanes that execute it will meet at the label, which follows a bsync.
func (d *decoder) expectJoin() {
	label := d.label(d.operand(0))
	d.does(trace.Branch, func(w *warp, _ uint64) {
		if w.skipToJoin(label) { // these lanes left an earlier trip of a loop without meeting the others
			left := w.join
			w.join = left.outer
			w.leave(left, w.join, w.mask)
		}
		w.openJoin(label)
	})
}

// awaitJoin decodes bsync. Lanes that have broken out of inner regions stop being waited for there.
func (d *decoder) awaitJoin() {
	d.does(trace.Branch, func(w *warp, _ uint64) { w.skipToJoin(w.pc) })
}

// skipToJoin has the current path leave the joins within the one at pc, and reports whether it has such a one.
func (w *warp) skipToJoin(pc int) bool {
	for j := w.join; j != nil && j.frame == w.frame; j = j.outer {
		if j.pc == pc {
			w.leave(w.join, j, w.mask)
			w.join = j
			return true
		}
	}
	return false
}

// rejoinAtWaits has the lanes that part at a recorded branch meet only where the machine code makes them: at a bsync,
// which sees to that itself, or at an instruction that post-dominates the branch and waits for the warp.
func (f *function) rejoinAtWaits() {
	waits := map[int]int{never: never} // by instruction, the first such one from there on
	var firstWait func(pc int) int
	firstWait = func(pc int) int {
		wait, known := waits[pc]
		switch {
		case known:
		case f.Body[pc].Op == "bsync":
			wait = never
		case f.Body[pc].Op == "bar" || f.Body[pc].Op == "barrier":
			wait = pc
		default:
			wait = firstWait(f.ops[pc].rejoin)
		}
		waits[pc] = wait
		return wait
	}
	rejoins := map[int]int{}
	for pc := range f.Body {
		if o := &f.ops[pc]; o.inst.Class == trace.Branch && !o.silent {
			rejoins[pc] = firstWait(o.rejoin)
		}
	}
	for pc, rejoin := range rejoins {
		f.ops[pc].rejoin = rejoin
	}
}

// liveMask decodes livemask, which gives the lanes that have not exited.
func (d *decoder) liveMask() {
	result := d.result()
	d.does(trace.Logic, func(w *warp, active uint64) { w.setAll(result, active, w.live) })
}

// placeInMachineCode ties the current instruction to the machine instruction that it is a part of.
func (d *decoder) placeInMachineCode() {
	o := d.op
	o.index, o.silent = d.in.MachineInst, d.in.Silent
	for _, a := range o.accesses {
		a.unrecorded = a.unrecorded || o.silent
	}
}

// layOutMachineCode is layOut for an entry whose assembler has placed everything.
func (e *Entry) layOutMachineCode() {
	m := e.Machine
	e.offsets, e.paramBytes, e.dynamicShared = m.ParamOffsets, uint64(m.ParamBytes), true
	e.SharedBytes, e.reservedShared = m.SharedBytes, m.ReservedSharedBytes
	e.Unsupported = append(e.Unsupported, m.Unsupported...)
}

// machineCode is Code for a translated entry.
func (e *Entry) machineCode() []trace.Inst {
	code := slices.Clone(e.Machine.Insts)
	for _, source := range e.Functions {
		for _, o := range e.module.functions[source].ops {
			inst := &code[o.index]
			if o.silent || o.inst.Class < trace.Tensor || o.inst.Class == trace.Branch {
				continue
			}
			inst.Class, inst.Bytes, inst.BypassL1, inst.SharedBytes = o.inst.Class, o.inst.Bytes, o.inst.BypassL1, o.inst.SharedBytes
			if inst.Work == 0 {
				inst.Work, inst.Flops = o.inst.Work, o.inst.Flops
			}
		}
	}
	return code
}
