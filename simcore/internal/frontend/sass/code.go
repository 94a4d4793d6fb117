package sass

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
)

// value numbers an operand of translated code. The first stand for the machine's registers, each for what
// it holds when a block starts. The others are literals, symbols, and temporaries that are written once.
type value int32

const none value = -1

type valueInfo struct {
	typ   syntax.Type     // Pred, B32 or B64
	fixed *syntax.Operand // if it is a literal, a symbol or a special register
	def   *op             // if it is a temporary that arithmetic computes

	low, high value // the halves of 64 bits, where they are known to be other values
	highOf    value // the 64 bits of which it is the upper half, if any
}

// op is one instruction of PTX.
type op struct {
	name             string // the mnemonic
	results, sources []value
	operands         []operand // how those are grouped; nil if each is an operand of its own
	guard            value
	negated          bool // of the guard
	removable        bool // it has no effect but its results
	endsBlock        bool // it is a copy to a register at the end of a block

	inst     int  // the machine instruction that it is a part of
	recorded bool // it stands for that instruction in the trace

	targets []*block // of a branch
	meetsAt int      // of bssy: the machine instruction that is its BSYNC
	callee  *routine
}

// operand is some values that make one operand of PTX.
type operand struct {
	kind    syntax.Kind
	written bool
	values  []value
	offset  int64 // of an address
}

func in(v value) operand  { return operand{kind: syntax.KindRegister, values: []value{v}} }
func out(v value) operand { return written(in(v)) }

func written(o operand) operand {
	o.written = true
	return o
}

func vector(values ...value) operand { return operand{kind: syntax.KindVector, values: values} }
func pair(a, b value) operand        { return operand{kind: syntax.KindPair, values: []value{a, b}} }
func list(values ...value) operand   { return operand{kind: syntax.KindList, values: values} }

// at returns the address base + offset.
func at(base value, offset int64) operand {
	return operand{kind: syntax.KindAddress, values: []value{base}, offset: offset}
}

// atCoordinates returns the operand "[handle, {coordinates}]".
func atCoordinates(handle value, coordinates ...value) operand {
	return operand{kind: syntax.KindAddress, values: append([]value{handle}, coordinates...)}
}

// newOp returns an op with grouped operands, which share their memory with its results and sources.
func newOp(name string, operands ...operand) *op {
	o := &op{name: name, operands: slices.Clone(operands), guard: none}
	for _, x := range operands {
		if x.written {
			o.results = append(o.results, x.values...)
		} else {
			o.sources = append(o.sources, x.values...)
		}
	}
	results, sources := o.results, o.sources
	for i, x := range operands {
		if n := len(x.values); x.written {
			o.operands[i].values, results = results[:n], results[n:]
		} else {
			o.operands[i].values, sources = sources[:n], sources[n:]
		}
	}
	return o
}

// eachRead calls visit with the place of each value that the op reads.
func (o *op) eachRead(visit func(*value)) {
	for i := range o.sources {
		visit(&o.sources[i])
	}
	if o.guard != none {
		visit(&o.guard)
	}
}

// eachValue is eachRead for its results too.
func (o *op) eachValue(visit func(*value)) {
	o.eachRead(visit)
	for i := range o.results {
		visit(&o.results[i])
	}
}

// block is a basic block. Its ops compute temporaries, and at its end copy them to registers.
type block struct {
	ops        []*op
	successors []*block
	liveIn     registerSet
}

// routine is the kernel's own code, or that of a function that it calls.
type routine struct {
	start  int  // its first machine instruction
	silent bool // none of its instructions is recorded
	blocks []*block
	values []valueInfo

	// The registers that it, or anything that it calls, may use and may change.
	used, changed registerSet
	// Those of them that carry a value in and out.
	params, results registerSet
	translating     bool

	needed   []bool  // by value, whether a temporary is read
	incoming []value // the values that its params arrive in
	function *syntax.Function
}

func (r *routine) newValue(typ syntax.Type) value {
	r.values = append(r.values, valueInfo{typ: typ, low: none, high: none, highOf: none})
	return value(len(r.values) - 1)
}

// literal returns the bits of a value that is a number.
func (r *routine) literal(v value) (bits uint64, ok bool) {
	if o := r.values[v].fixed; o != nil && o.Kind == syntax.KindInteger {
		return o.Bits, true
	}
	return 0, false
}

// is reports whether a value is a certain number.
func (r *routine) is(v value, number uint64) bool {
	bits, ok := r.literal(v)
	return ok && bits == number
}

// from returns the sources of a temporary that one of the named operations computes, or nil.
func (r *routine) from(v value, names ...string) []value {
	if def := r.values[v].def; def != nil && slices.Contains(names, def.name) {
		return def.sources
	}
	return nil
}

// moveOf returns the mnemonic that copies a value of a type.
func moveOf(typ syntax.Type) string {
	if typ == syntax.B64 {
		return "mov.b64"
	}
	return "mov.b32"
}

func (o *op) isCopy() bool {
	return len(o.sources) == 1 && len(o.results) == 1 && (o.name == "mov.b32" || o.name == "mov.b64")
}
