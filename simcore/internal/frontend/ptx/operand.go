package ptx

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/alu"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
)

// extra identifies a row that is not one of the function's declared registers.
type extra struct {
	kind  extraKind
	index int
	constant
}

type extraKind uint8

const (
	extraConstant extraKind = iota
	extraTemporary
	extraUpperHalf // of a 128-bit register
	extraSink
)

func (d *decoder) extraRow(key extra) row {
	r, known := d.extras[key]
	if !known {
		r = row(d.rows)
		d.rows++
		d.extras[key] = r
		if key.inShared() {
			d.sharedConstants = append(d.sharedConstants, len(d.constants))
		}
		if key.kind == extraConstant {
			d.constants, d.constantRows = append(d.constants, key.constant), append(d.constantRows, r)
		}
	}
	return r
}

func (d *decoder) number(bits uint64) row { return d.extraRow(extra{constant: constant{bits: bits}}) }

// computed returns a row that is filled just before the instruction runs.
func (d *decoder) computed(compute func(w *warp, into row)) row {
	r := d.extraRow(extra{kind: extraTemporary, index: d.temporaries})
	d.temporaries++
	d.op.prepare = append(d.op.prepare, func(w *warp, _ uint64) { compute(w, r) })
	return r
}

// mapped returns a row that is filled with a function of another, just before the instruction runs.
func (d *decoder) mapped(r row, f func(x uint64) uint64) row {
	return d.computed(func(w *warp, into row) {
		for lane, x := range w.read(w.frame, r, &w.values) {
			w.values[lane] = f(x)
		}
		w.write(into, w.allLanes(), &w.values)
	})
}

func (d *decoder) read(r row) row {
	if !slices.Contains(d.op.reads, r) {
		d.op.reads = append(d.op.reads, r)
	}
	return r
}

func (d *decoder) write(r row) row {
	d.op.out, d.op.writes = append(d.op.out, r), append(d.op.writes, r)
	return r
}

// asControlInput marks a source as one that decides the path or an address.
func (d *decoder) asControlInput(r row) row {
	d.op.controlInputs = append(d.op.controlInputs, r)
	return r
}

// operand returns the i-th operand; if there is none it refuses the instruction.
func (d *decoder) operand(i int) syntax.Operand {
	if i >= len(d.in.Operands) {
		d.refuseOperands()
		return syntax.Operand{}
	}
	return d.in.Operands[i]
}

// flatten returns the operands of at most 64 bits that an operand consists of.
func (d *decoder) flatten(o syntax.Operand) []syntax.Operand {
	switch {
	case o.Kind == syntax.KindVector || o.Kind == syntax.KindPair:
		var flat []syntax.Operand
		for _, element := range o.Elements {
			flat = append(flat, d.flatten(element)...)
		}
		return flat
	case o.Kind == syntax.KindRegister && d.Registers[o.Reg].Type == syntax.B128:
		upper := d.extraRow(extra{kind: extraUpperHalf, index: o.Reg})
		return []syntax.Operand{o, {Kind: syntax.KindRegister, Reg: int(upper)}}
	}
	return []syntax.Operand{o}
}

// elements returns the n parts of the i-th operand, whatever it really has.
func (d *decoder) elements(i, n int) []syntax.Operand {
	flat := d.flatten(d.operand(i))
	if len(flat) != n {
		d.refuseOperands()
		return make([]syntax.Operand, n)
	}
	return flat
}

// sources returns the rows of the i-th operand, which has n elements of type t.
func (d *decoder) sources(i, n int, t syntax.Type) []row {
	rows := make([]row, n)
	for k, o := range d.elements(i, n) {
		rows[k] = d.value(o, t)
	}
	return rows
}

func (d *decoder) source(i int, t syntax.Type) row { return d.sources(i, 1, t)[0] }

// results returns the rows of the first operand, which has n elements.
func (d *decoder) results(n int) []row {
	rows := make([]row, n)
	for k, o := range d.elements(0, n) {
		rows[k] = d.target(o)
	}
	return rows
}

func (d *decoder) result() row { return d.results(1)[0] }

// resultsAndFlag is results for a first operand that may end in "|p".
func (d *decoder) resultsAndFlag(n int) ([]row, row) {
	if d.operand(0).Kind != syntax.KindPair {
		return d.results(n), d.extraRow(extra{kind: extraSink})
	}
	rows := d.results(n + 1)
	return rows[:n], rows[n]
}

func (d *decoder) target(o syntax.Operand) row {
	if o.Kind == syntax.KindRegister && d.plain(o) {
		return d.write(row(o.Reg))
	}
	if o.Kind != syntax.KindSink {
		d.refuseOperands()
	}
	sink := d.extraRow(extra{kind: extraSink})
	d.op.out = append(d.op.out, sink)
	return sink
}

// plain reports whether a register operand means the register's own value.
func (d *decoder) plain(o syntax.Operand) bool {
	return o.Offset == 0 && (o.Name == "" && !o.Negated || alu.TakesSelectors(d.in))
}

// value returns the row that holds a source of type t.
func (d *decoder) value(o syntax.Operand, t syntax.Type) row {
	switch o.Kind {
	case syntax.KindRegister:
		return d.registerValue(o, t)
	case syntax.KindInteger, syntax.KindFloat32, syntax.KindFloat64:
		if t == syntax.Pred {
			return d.number(min(o.Bits, 1))
		}
		return d.number(o.As(t))
	case syntax.KindSpecial:
		return d.special(o.Name)
	case syntax.KindVariable, syntax.KindFunction:
		return d.symbol(o)
	case syntax.KindSink:
		return d.number(0)
	}
	d.refuseOperands()
	return 0
}

func (d *decoder) registerValue(o syntax.Operand, t syntax.Type) row {
	r := d.read(row(o.Reg))
	if d.plain(o) {
		return r
	}
	var invert uint64
	if o.Negated {
		invert = 1
	}
	if o.Name != "" || o.Negated && t != syntax.Pred {
		d.refuseOperands()
	}
	return d.mapped(r, func(x uint64) uint64 { return x ^ invert + uint64(o.Offset) })
}

// symbol returns the row that holds the address of a variable, in its own space, or of a function.
func (d *decoder) symbol(o syntax.Operand) row {
	v := o.Variable
	if place, ours := d.places[v]; ours {
		return d.computed(func(w *warp, into row) { w.frame.fill(into, w.frame.base+place+uint64(o.Offset)) })
	}
	switch {
	case v == nil:
	case v.Space == syntax.SpaceLocal || v.Space == syntax.SpaceParam && !slices.Contains(d.Params, v) && !d.translated:
		d.refuse("%s variable %s outside a function", v.Space, v.Name)
	case v.Extern && v.Count == 0 && v.Space != syntax.SpaceShared:
		d.refuse("variable %s, which the file does not define", v.Name)
	}
	d.symbols = append(d.symbols, o)
	return d.extraRow(extra{constant: constant{bits: uint64(o.Offset), variable: v, function: o.Function}})
}
