package sass

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/alu"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
)

// builder adds ops to a routine, a block at a time. Within a block it knows which value each register holds.
type builder struct {
	*routine
	block    *block
	inst     int // the machine instruction being translated
	literals map[literal]value

	current  [firstPair]value
	dirty    registerSet // those that hold another value than when the block began
	computed map[computation]value
	sums     map[value]*carryingSum // by their first carry
}

type literal struct {
	typ  syntax.Type
	bits uint64
}

type computation struct {
	name    string
	sources [4]value
}

func newBuilder(r *routine) *builder {
	b := &builder{routine: r, literals: map[literal]value{}, computed: map[computation]value{}, sums: map[value]*carryingSum{}}
	for reg := range registers {
		if v := r.newValue(reg.typ()); reg < firstPair {
			b.current[reg] = v
		} else {
			r.values[v].low, r.values[v].high = value(reg.lowHalf()), value(reg.lowHalf()+1)
			r.values[reg.lowHalf()+1].highOf = v
		}
	}
	return b
}

// begin starts on the routine's next block.
func (b *builder) begin(next *block) {
	for r := range b.dirty.all() {
		b.current[r] = value(r)
	}
	b.block, b.blocks, b.dirty = next, append(b.blocks, next), registerSet{}
	clear(b.computed)
	clear(b.sums)
}

// end copies the values of the block's registers to where the next block finds them, and then adds a last op, unless that is nil.
func (b *builder) end(last *op) {
	var copies []*op
	overwritten := b.dirty
	for r := range b.dirty.all() {
		copies = append(copies, b.copyOp(value(r), b.current[r]))
		if even := r &^ 1; r < firstPredicate && !overwritten.has(r.pair()) {
			overwritten.add(r.pair())
			copies = append(copies, b.copyOp(value(r.pair()), b.pack(b.current[even], b.current[even+1])))
		}
	}
	if last != nil {
		copies = append(copies, last)
	}
	for _, o := range copies {
		o.eachRead(func(v *value) {
			if v.isRegister() && overwritten.has(register(*v)) {
				*v = b.copyOf(*v)
			}
		})
	}
	for _, o := range copies {
		b.add(o)
	}
}

func (b *builder) add(o *op) *op {
	o.inst, b.block.ops = b.inst, append(b.block.ops, o)
	return o
}

func (b *builder) copyOp(to, from value) *op {
	return &op{name: moveOf(b.values[to].typ), results: []value{to}, sources: []value{from}, guard: none, removable: true}
}

// copyOf returns a new temporary with a value, of which nothing else is known.
func (b *builder) copyOf(v value) value {
	result := b.newValue(b.values[v].typ)
	b.add(b.copyOp(result, v))
	return result
}

func (b *builder) get(r register) value {
	b.used.add(r)
	return b.current[r]
}

func (b *builder) put(r register, v value) {
	b.used.add(r)
	b.changed.add(r)
	b.dirty.add(r)
	b.current[r] = v
}

// number returns a literal of a type.
func (b *builder) number(typ syntax.Type, bits uint64) value {
	key := literal{typ, typ.Extend(bits)}
	v, known := b.literals[key]
	if !known {
		v = b.fixed(typ, syntax.Operand{Kind: syntax.KindInteger, Bits: key.bits})
		b.literals[key] = v
	}
	return v
}

func (b *builder) word(bits uint32) value { return b.number(syntax.B32, uint64(bits)) }
func (b *builder) long(bits uint64) value { return b.number(syntax.B64, bits) }

func (b *builder) truth(holds bool) value {
	if holds {
		return b.number(syntax.Pred, 1)
	}
	return b.number(syntax.Pred, 0)
}

func (b *builder) fixed(typ syntax.Type, o syntax.Operand) value {
	v := b.newValue(typ)
	b.values[v].fixed = &o
	return v
}

// compute returns the result of arithmetic. It adds no op if all sources are literals, or if the block has the same op already.
func (b *builder) compute(typ syntax.Type, name string, sources ...value) value {
	key := computation{name: name}
	copy(key.sources[:], sources)
	if v, known := b.computed[key]; known {
		return v
	}
	v, folded := b.fold(typ, name, sources)
	if !folded {
		v = b.newValue(typ)
		b.values[v].def = b.add(&op{name: name, results: []value{v}, sources: slices.Clone(sources), guard: none, removable: true})
	}
	b.computed[key] = v
	return v
}

func (b *builder) compute32(name string, sources ...value) value {
	return b.compute(syntax.B32, name, sources...)
}

func (b *builder) compute64(name string, sources ...value) value {
	return b.compute(syntax.B64, name, sources...)
}

func (b *builder) test(name string, sources ...value) value {
	return b.compute(syntax.Pred, name, sources...)
}

func (b *builder) fold(typ syntax.Type, name string, sources []value) (value, bool) {
	var rows alu.Rows
	for _, v := range sources {
		bits, ok := b.literal(v)
		if !ok {
			return none, false
		}
		rows = append(rows, []uint64{bits})
	}
	operation, result := alu.Named(name, len(sources)), alu.Rows{{0}}
	if operation.Run == nil {
		return none, false
	}
	operation.Run(result, rows)
	return b.number(typ, result[0][0]), true
}
