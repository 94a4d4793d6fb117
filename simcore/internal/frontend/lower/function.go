package lower

import (
	"iter"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// function is the form that the passes work on.
type function struct {
	source    []trace.Inst
	regions   []*region
	registers []register
}

// register is what is known of a virtual register. The counts are kept true by count.
type register struct {
	width int   // in machine registers; 0 for a predicate
	first *inst // its first definition in program order
	defs  int
	uses  int
}

// region is a run of source instructions that is scheduled as one: at first a basic block, and
// after predication several.
type region struct {
	start   int // in the source
	code    []*inst
	next    []*region // successors; one that is fallen into comes last
	inLoop  bool
	liveOut []trace.Reg
}

type operandKind uint8

const (
	inRegister operandKind = iota
	immediate              // a number in the instruction
	constant               // a word of the constant bank, where parameters live too
	special                // a special register that takes an instruction to read
)

type operand struct {
	kind  operandKind
	reg   trace.Reg
	value int64 // the number, or which constant
}

func use(r trace.Reg) operand { return operand{reg: r} }

// inst is one instruction on its way from PTX to machine code.
type inst struct {
	*syntax.Instruction
	from    int    // in the source
	machine string // its machine name, once it is no longer the source instruction alone
	class   trace.Class
	typ     syntax.Type // the first type modifier
	flops   uint16
	bytes   uint8

	defs   []trace.Reg
	args   []operand   // for an access, the address comes first
	guards []trace.Reg // predicates that it depends on
	offset int64       // added to the address
	space  syntax.Space
	pinned bool // nothing may be moved past it
}

// is reports whether in is still the plain form of one of the PTX operations.
func (in *inst) is(ops ...string) bool {
	return in != nil && in.machine == "" && slices.Contains(ops, in.Op) && !in.Has("cc") && !in.Has("sat")
}

func (in *inst) accessesMemory() bool { return in.class >= trace.Load && in.class <= trace.AsyncCopy }

func (in *inst) integer(bits int) bool {
	return !in.typ.Float() && !in.typ.Packed() && in.typ.Bits() == bits
}

func (in *inst) reads() []trace.Reg {
	regs := slices.Clone(in.guards)
	for _, a := range in.args {
		if a.kind == inRegister && !slices.Contains(regs, a.reg) {
			regs = append(regs, a.reg)
		}
	}
	return regs
}

// all yields every instruction in program order.
func (f *function) all() iter.Seq[*inst] {
	return func(yield func(*inst) bool) {
		for _, r := range f.regions {
			for _, in := range r.code {
				if !yield(in) {
					return
				}
			}
		}
	}
}

func (f *function) newRegister(width int) trace.Reg {
	f.registers = append(f.registers, register{width: width})
	return trace.Reg(len(f.registers) - 1)
}

// count finds the definitions and uses of every register afresh.
func (f *function) count() {
	for i, r := range f.registers {
		f.registers[i] = register{width: r.width}
	}
	for in := range f.all() {
		f.addUses(in, 1)
		for _, d := range in.defs {
			r := &f.registers[d]
			if r.defs++; r.first == nil {
				r.first = in
			}
		}
	}
}

func (f *function) addUses(in *inst, n int) {
	for _, g := range in.guards {
		f.registers[g].uses += n
	}
	for _, a := range in.args {
		if a.kind == inRegister {
			f.registers[a.reg].uses += n
		}
	}
}

// isInvariant reports whether an operand means the same wherever it is read.
func (f *function) isInvariant(a operand) bool {
	return a.kind != inRegister || f.registers[a.reg].defs <= 1
}
