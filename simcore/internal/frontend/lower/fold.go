package lower

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// copies reports whether each result of in is its one argument, or a part of it, unchanged.
func (f *function) copies(in *inst) bool {
	if len(in.args) != 1 || len(in.defs) == 0 || len(in.guards) > 0 {
		return false
	}
	switch {
	case in.is("ld"):
		return in.args[0].kind == constant && in.class == trace.Move
	case in.is("mov"):
		return len(in.defs) == 1 || f.registers[in.defs[0]].width*len(in.defs) == in.typ.Bits()/32
	case in.is("cvta"):
		return in.space == syntax.SpaceGlobal || in.Has("to") || in.args[0].kind != inRegister
	case in.is("cvt"):
		types := in.Types()
		return len(types) == 2 && !types[0].Float() && !types[1].Float() &&
			(types[0].Bits() <= types[1].Bits() || in.args[0].kind != inRegister)
	}
	return false
}

// propagate makes the readers of a copy read the original, be it a register, a literal or a parameter.
func (f *function) propagate() {
	original := map[trace.Reg]operand{}
	rewrite := func(in *inst) {
		for i, a := range in.args {
			if o, ok := original[a.reg]; ok && a.kind == inRegister {
				in.args[i] = o
			}
		}
	}
	for in := range f.all() {
		rewrite(in)
		if !f.copies(in) || !f.isInvariant(in.args[0]) {
			continue
		}
		for _, d := range in.defs {
			if f.isInvariant(use(d)) {
				original[d] = in.args[0]
			}
		}
	}
	for in := range f.all() {
		rewrite(in) // blocks are not always laid out in the order that they run
	}
	f.removeDeadCode()
}

// coalesce removes the copies that carry a value round a loop or into a join, by computing the
// value in its final register, as a register allocator would.
func (f *function) coalesce() {
	renamed := map[trace.Reg]trace.Reg{}
	for _, r := range f.regions {
		for i, in := range r.code {
			if !in.is("mov") || !f.copies(in) || len(in.defs) != 1 || in.args[0].kind != inRegister {
				continue
			}
			from, to := in.args[0].reg, in.defs[0]
			def := slices.Index(r.code[:i], f.registers[from].first)
			if _, taken := renamed[from]; taken || def < 0 || !f.isInvariant(use(from)) {
				continue
			}
			if !slices.ContainsFunc(r.code[def+1:i], func(between *inst) bool { return between.touches(to) }) {
				renamed[from] = to
				in.defs, in.args = nil, nil
			}
		}
		r.code = slices.DeleteFunc(r.code, func(in *inst) bool { return in.is("mov") && in.args == nil })
	}
	rename := func(r *trace.Reg) {
		if to, ok := renamed[*r]; ok {
			*r = to
		}
	}
	for in := range f.all() {
		for i := range in.defs {
			rename(&in.defs[i])
		}
		for i := range in.guards {
			rename(&in.guards[i])
		}
		for i, a := range in.args {
			if a.kind == inRegister {
				rename(&in.args[i].reg)
			}
		}
	}
	f.count()
}

func (in *inst) touches(r trace.Reg) bool {
	return slices.Contains(in.defs, r) || slices.Contains(in.guards, r) || slices.Contains(in.args, use(r))
}

// removeDeadCode removes the instructions whose results nothing reads. Loads and floating-point work stay
// unless they were folded into another instruction: compilers leave none that is dead, and in a
// hand-written benchmark it is the point.
func (f *function) removeDeadCode() {
	f.count()
	unread := func(d trace.Reg) bool { return f.registers[d].uses == 0 }
	for _, r := range slices.Backward(f.regions) {
		for i, in := range slices.Backward(r.code) {
			if len(in.defs) == 0 || slices.ContainsFunc(in.defs, func(d trace.Reg) bool { return !unread(d) }) {
				continue
			}
			switch {
			case in.class == trace.Atomic:
				in.defs = nil // a reduction, which nothing waits for
			case in.class < trace.Tensor && in.flops == 0 && !in.pinned:
				f.addUses(in, -1)
				r.code[i] = nil
			}
		}
		r.code = slices.DeleteFunc(r.code, func(in *inst) bool { return in == nil })
	}
	f.count()
}

// loadLiterals adds the moves that instructions need because they have room for one literal or
// constant only, and memory accesses for none. Those of loops are taken to be hoisted out.
func (f *function) loadLiterals() {
	for _, r := range f.regions {
		if r.inLoop {
			continue
		}
		loaded := map[operand]trace.Reg{}
		var code []*inst
		for _, in := range r.code {
			room := !in.accessesMemory() && in.class != trace.SFU
			for i, a := range slices.Backward(in.args) {
				switch {
				case !in.needsWideField(i):
				case room:
					room = false
				default:
					if _, ok := loaded[a]; !ok {
						loaded[a] = f.newRegister(1)
						code = append(code, in.derive("MOV", []trace.Reg{loaded[a]}, a))
					}
					in.args[i] = use(loaded[a])
				}
			}
			code = append(code, in)
		}
		r.code = code
	}
	f.count()
}

// needsWideField reports whether argument i takes the instruction's one wide field. Zero is a register,
// and shift counts, lane numbers and address offsets have fields of their own.
func (in *inst) needsWideField(i int) bool {
	switch a := in.args[i]; {
	case in.pinned, in.class == trace.Shuffle, in.class == trace.AsyncCopy:
		return false
	case a.kind == immediate:
		return a.value != 0 && (i > 0 || !in.accessesMemory()) && !in.is("shl", "shr", "bfe", "bfi", "lop3")
	default:
		return a.kind == constant
	}
}
