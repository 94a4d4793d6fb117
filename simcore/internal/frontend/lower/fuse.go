package lower

import (
	"cmp"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// fuser folds instructions into those that read their results, in one walk in program order.
// What has been folded into all its readers is left for removeDeadCode.
type fuser struct {
	*function
	region  *region
	written []int // by register, the source index of its latest definition so far
}

func (f *function) fuse() {
	u := fuser{function: f, written: make([]int, len(f.registers))}
	for _, u.region = range f.regions {
		for _, in := range u.region.code {
			u.addUses(in, -1)
			u.fuseInto(in)
			u.addUses(in, 1)
			for _, d := range in.defs {
				u.written[d] = in.from
			}
		}
	}
}

func (u *fuser) fuseInto(in *inst) {
	switch {
	case len(in.args) == 0:
	case in.accessesMemory():
		u.foldOffset(in)
	case in.typ.Float():
		u.foldModifiers(in, "neg", "abs")
		u.contract(in)
	case in.typ == syntax.Pred:
		u.foldModifiers(in, "not")
		if !u.mergeProducer(in, "SETP", func(p *inst) bool { return p.is("setp") && len(p.args) == 2 && p.typ.Bits() <= 32 }) {
			u.mergeProducer(in, "PLOP3", isBitwise)
		}
	case in.is("add", "sub") && in.integer(64):
		u.formAddress(in)
	case in.is("add", "sub") && in.integer(32):
		u.foldModifiers(in, "neg")
		_ = u.mergeProducer(in, "IMAD", func(p *inst) bool { return p.is("mul") && !p.Has("hi") }) ||
			u.mergeProducer(in, "LEA", isScaling) ||
			u.mergeProducer(in, "IADD3", func(p *inst) bool { return p.is("add", "sub") && p.integer(32) })
	case isBitwise(in) && in.typ.Bits() <= 32:
		u.foldModifiers(in, "not")
		u.mergeProducer(in, "LOP3", isBitwise)
	}
}

func isBitwise(in *inst) bool { return in.is("and", "or", "xor") }

func isScaling(in *inst) bool {
	return in.is("shl") && len(in.args) == 2 && in.args[1].kind == immediate
}

// producer returns the instruction that computes a, if computing it again here gives the same.
func (u *fuser) producer(a operand) *inst {
	if a.kind != inRegister || u.registers[a.reg].defs != 1 {
		return nil
	}
	p := u.registers[a.reg].first
	if len(p.defs) != 1 || len(p.guards) > 0 || len(p.args) == 0 || u.written[a.reg] != p.from {
		return nil
	}
	for _, input := range p.args {
		if !u.isInvariant(input) && (p.from < u.region.start || u.written[input.reg] >= p.from) {
			return nil
		}
	}
	return p
}

// mergeProducer joins in with a producer in its own block that matches, and that nothing else reads.
func (u *fuser) mergeProducer(in *inst, machine string, matches func(*inst) bool) bool {
	for i, a := range in.args {
		p := u.producer(a)
		if p == nil || !matches(p) || p.from < u.region.start || u.registers[a.reg].uses > 0 {
			continue
		}
		in.args = slices.Replace(in.args, i, i+1, p.args...)
		if isScaling(p) {
			in.args = slices.Delete(in.args, i+1, i+2)
		}
		in.machine, in.class = machine, machineClass[machine]
		in.flops, p.flops = in.flops+p.flops, 0
		return true
	}
	return false
}

// foldModifiers drops the operations that hardware applies to an operand at no cost.
func (u *fuser) foldModifiers(in *inst, ops ...string) {
	if in.is("mov") {
		return
	}
	for i := range in.args {
		for p := u.producer(in.args[i]); p.is(ops...) && p.typ == in.typ; p = u.producer(in.args[i]) {
			in.args[i], p.flops = p.args[0], 0
		}
	}
}

var fusedNames = map[syntax.Type]string{syntax.F32: "FFMA", syntax.F64: "DFMA"}

// contract makes one FMA of a multiply and an add, unless either asks for its own rounding.
func (u *fuser) contract(in *inst) {
	free := func(in *inst) bool { return !in.Has("rn") && !in.Has("rz") && !in.Has("rm") && !in.Has("rp") }
	machine := cmp.Or(fusedNames[in.typ], "HFMA2")
	if in.is("add", "sub") && free(in) {
		u.mergeProducer(in, machine, func(p *inst) bool { return p.is("mul") && p.typ == in.typ && free(p) })
	}
}

// formAddress turns base + index * size into one wide multiply-add. It is cheaper than the 64-bit
// add alone, so it pays even when the product has other readers.
func (u *fuser) formAddress(in *inst) {
	for i, a := range in.args {
		p := u.producer(a)
		switch {
		case p.is("mul") && p.Has("wide"):
			in.args = slices.Replace(in.args, i, i+1, p.args...)
			in.machine, in.class = "IMAD.WIDE", trace.IntMad
			return
		case p != nil && isScaling(p), p.is("cvt") && p.integer(64) && p.class == trace.Move:
			in.args[i] = p.args[0] // the two halves of the add shift and extend an operand as they go
			return
		}
	}
}

// foldOffset moves the constant terms of an address into the access.
func (u *fuser) foldOffset(in *inst) {
	for {
		base := in.args[0]
		if base.kind == immediate {
			in.args[0].value, in.offset = 0, in.offset+base.value
			return
		}
		p := u.producer(base)
		if !p.is("add") || p.typ.Float() {
			return
		}
		i := slices.IndexFunc(p.args, func(a operand) bool { return a.kind == immediate })
		if i < 0 || len(p.args) != 2 {
			return
		}
		in.args[0], in.offset = p.args[1-i], in.offset+p.args[i].value
	}
}
