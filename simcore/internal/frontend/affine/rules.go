package affine

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// A rule derives how an instruction's result varies in some lanes, from sources of which at least
// one varies. It bounds the sources where the result would not be affine otherwise. An
// instruction without a rule has all its sources fixed, which is always right.
type rule func(w *warp, in []operand, lanes uint64)

// widestField is the most bits of a divisor that is a power of two.
const widestField = 60

func (d *decoder) rule() rule {
	in := d.in
	if len(in.results) > 1 && in.Op != "setp" || in.Has("sat") || in.Has("relu") ||
		slices.ContainsFunc(in.Types(), func(t syntax.Type) bool { return !t.Integer() || t.Packed() }) {
		return nil
	}
	switch in.Op {
	case "mov":
		if len(in.sources) == 1 {
			return same
		}
		if len(in.sources) == 2 && in.Has("b64") {
			return packed
		}
	case "cvt":
		return d.conversion()
	case "setp":
		return d.comparison()
	case "mul", "mad":
		return d.product()
	case "shr":
		if d.takesUpperWord() {
			return upperWord
		}
	case "or":
		if d.onlySignMatters(in.Operands[0].Reg, 0) {
			return signs
		}
		return eitherBits
	}
	return rules[in.Op]
}

var rules = map[string]rule{
	"add": func(w *warp, in []operand, lanes uint64) { w.derive(lanes, w.add(in[0].variation, in[1].variation, 1)) },
	"sub": func(w *warp, in []operand, lanes uint64) {
		w.derive(lanes, w.add(in[0].variation, in[1].variation, -1))
	},
	"neg":  negated,
	"not":  negated,
	"abs":  magnitude,
	"min":  func(w *warp, in []operand, lanes uint64) { w.extreme(&in[0], &in[1], lanes, -1) },
	"max":  func(w *warp, in []operand, lanes uint64) { w.extreme(&in[0], &in[1], lanes, 1) },
	"div":  func(w *warp, in []operand, lanes uint64) { w.division(&in[0], &in[1], lanes, false) },
	"rem":  func(w *warp, in []operand, lanes uint64) { w.division(&in[0], &in[1], lanes, true) },
	"selp": selected,
	"shl":  shiftedLeft,
	"shr":  shiftedRight,
	"and":  masked,
	"xor":  eitherBits,
	"bfe":  extracted,
	"bfi":  inserted,
}

func same(w *warp, in []operand, lanes uint64) { w.derive(lanes, in[0].variation) }

func negated(w *warp, in []operand, lanes uint64) {
	w.derive(lanes, w.add(constant, in[0].variation, -1))
}

func magnitude(w *warp, in []operand, lanes uint64) {
	x := &in[0]
	if w.unwrap(x, lanes); x.variation == constant {
		return
	}
	w.keepSide(x.variation, lanes, 0, x.at)
	var below uint64
	for lane := range each(lanes) {
		below |= bit(x.at(lane) < 0) << lane
	}
	w.derive(lanes&^below, x.variation)
	w.derive(below, w.add(constant, x.variation, -1))
}

// takesUpperWord reports whether a shift gives the upper word of 64 bits: those of its source, or of its source extended by its sign.
func (d *decoder) takesUpperWord() bool {
	in := d.in
	if in.Operands[2].Kind != syntax.KindInteger || in.results[0] == none || d.bits(in.results[0]) != 32 {
		return false
	}
	return in.sources[0].Type == syntax.S64 && in.Operands[2].Bits == 32 || in.sources[0].Type == syntax.S32 && in.Operands[2].Bits == 31
}

// upperWord keeps such a word constant, as that of an address nearly always is. Deriving it would
// add a formula for each trip of a loop in which machine code keeps the address in two halves.
func upperWord(w *warp, in []operand, lanes uint64) {
	x, size := &in[0], int64(1)<<in[1].at(lowest(lanes))
	below := interval{size, 0}
	for lane := range each(lanes) {
		rest := x.at(lane) & (size - 1)
		below = interval{min(below.least, rest), max(below.most, rest)}
	}
	w.bound(x.variation, interval{-below.least, size - 1 - below.most})
}

// packed handles the mov that joins two words.
func packed(w *warp, in []operand, lanes uint64) {
	w.unwrap(&in[0], lanes)
	w.derive(lanes, w.add(in[0].variation, in[1].variation, 1<<32))
}

func widened(w *warp, in []operand, lanes uint64) {
	w.unwrap(&in[0], lanes)
	same(w, in, lanes)
}

func selected(w *warp, in []operand, lanes uint64) {
	chosen := truths(in[2].values)
	w.derive(lanes&chosen, in[0].variation)
	w.derive(lanes&^chosen, in[1].variation)
}

// conversion handles cvt, which extends its source's type, and then its result's to the register.
func (d *decoder) conversion() rule {
	types := d.in.Types()
	if len(types) != 2 || len(d.in.sources) != 1 || d.in.results[0] == none {
		return nil
	}
	to, from := types[0], types[1]
	extendsResult := d.bits(d.in.results[0]) > to.Bits()
	return func(w *warp, in []operand, lanes uint64) {
		x := &in[0]
		if to.Bits() > from.Bits() {
			w.unwrap(x, lanes)
		}
		if extendsResult && to.Bits() > from.Bits() {
			w.fix(&x.variation)
		} else if extendsResult {
			x.Type = to
			w.unwrap(x, lanes)
		}
		w.derive(lanes, x.variation)
	}
}

// comparison handles setp, whose result must be the same in all blocks and trips.
func (d *decoder) comparison() rule {
	in := d.in
	thresholds := []int64{0, 1} // of the difference, for eq and ne
	if in.Has("lt") || in.Has("ge") || in.Has("lo") || in.Has("hs") {
		thresholds = thresholds[:1]
	} else if in.Has("le") || in.Has("gt") || in.Has("ls") || in.Has("hi") {
		thresholds = thresholds[1:]
	}
	return func(w *warp, in []operand, lanes uint64) {
		if difference, ok := w.difference(&in[0], &in[1], lanes); ok {
			for _, threshold := range thresholds {
				w.keepSide(difference, lanes, threshold, func(lane int) int64 { return in[0].at(lane) - in[1].at(lane) })
			}
		}
	}
}

// difference returns how x - y varies. If they are too large to subtract, it fixes both and returns false.
func (w *warp) difference(x, y *operand, lanes uint64) (variation, bool) {
	for _, o := range [...]*operand{x, y} {
		if span := o.span(lanes); span.least < safe.least || span.most > safe.most || span.least < 0 && !o.Signed() {
			w.fix(&x.variation)
			w.fix(&y.variation)
			return constant, false
		}
		w.unwrap(o, lanes)
	}
	return w.add(x.variation, y.variation, -1), true
}

// extreme handles max if sign is 1, and min if it is -1.
func (w *warp) extreme(x, y *operand, lanes uint64, sign int64) {
	difference, ok := w.difference(x, y, lanes)
	if !ok {
		return
	}
	lead := func(lane int) int64 { return sign * (x.at(lane) - y.at(lane)) }
	w.keepSide(w.add(constant, difference, sign), lanes, 0, lead)
	var first uint64
	for lane := range each(lanes) {
		if lead(lane) >= 0 {
			first |= 1 << lane
		}
	}
	w.derive(first, x.variation)
	w.derive(lanes&^first, y.variation)
}

func (d *decoder) product() rule {
	low, high := d.in.Has("lo"), d.in.Has("hi")
	if high && d.in.sources[0].Bits() > 32 {
		return nil
	}
	return func(w *warp, in []operand, lanes uint64) {
		x, y, added := &in[0], &in[1], constant
		if len(in) > 2 {
			added = in[2].variation
		}
		// A product of the trip and anything that varies has no fixed step.
		if x.step != 0 {
			x, y = y, x
		}
		if y.step != 0 || high && y.variation != constant {
			w.fix(&x.variation)
		}
		factor := (*operand).signedAt
		if !low {
			w.unwrap(x, lanes)
			w.unwrap(y, lanes)
			factor = (*operand).at
		}
		for left := lanes; left != 0; {
			lane := lowest(left)
			group := x.alike(lane, y.alike(lane, left, x.variation != constant), y.variation != constant)
			v := w.add(w.add(variation{form: w.algebra.multiply(x.form, y.form)}, x.variation, factor(y, lane)), y.variation, factor(x, lane))
			if left &^= group; high {
				w.bound(w.add(x.variation, y.variation, 1), smallFactor)
				v, _ = w.divide(v, group, 1<<x.Bits(), func(lane int) int64 { return x.at(lane) * y.at(lane) })
			}
			w.derive(group, w.add(v, added, 1))
		}
	}
}

// alike returns those of some lanes that have the value of one of them, or all if the value does not matter.
func (o *operand) alike(lane int, among uint64, matters bool) uint64 {
	if matters {
		for other := range each(among) {
			if o.at(other) != o.at(lane) {
				among &^= 1 << other
			}
		}
	}
	return among
}

func (w *warp) division(x, y *operand, lanes uint64, remainder bool) {
	w.fix(&y.variation)
	w.unwrap(x, lanes)
	w.keepWithin(x, lanes, interval{0, safe.most}) // below 0, the quotient is rounded up
	for divisor, group := range y.groups(lanes) {
		switch sign := int64(cmp.Compare(divisor, 0)); {
		case sign == 0: // a pipeline that looks beyond its last tile gets all ones, whatever it divides
		case divisor < safe.least || divisor > safe.most || sign < 0 && !y.Signed():
			w.fix(&x.variation)
		case remainder:
			_, r := w.divide(x.variation, group, sign*divisor, x.at)
			w.derive(group, r)
		default:
			q, _ := w.divide(x.variation, group, sign*divisor, x.at)
			w.derive(group, w.add(constant, q, sign))
		}
	}
}

// amount fixes an operand that counts bits, and returns it as an unsigned number of a type.
func (w *warp) amount(o *operand, t syntax.Type) *operand {
	w.fix(&o.variation)
	o.Type = t
	return o
}

func shiftedLeft(w *warp, in []operand, lanes uint64) {
	for n, group := range w.amount(&in[1], syntax.U32).groups(lanes) {
		w.derive(group, w.add(constant, in[0].variation, 1<<n))
	}
}

func shiftedRight(w *warp, in []operand, lanes uint64) {
	x := &in[0]
	w.unwrap(x, lanes)
	for n, group := range w.amount(&in[1], syntax.U32).groups(lanes) {
		quotient, _ := w.divide(x.variation, group, 1<<min(n, widestField), x.at)
		if w.derive(group, quotient); n > widestField {
			w.bound(quotient, onlyZero)
		}
	}
}

// lowBits returns how the lowest n bits of an operand vary.
func (w *warp) lowBits(x *operand, lanes uint64, n int) variation {
	switch {
	case n >= x.Bits():
		return x.variation
	case n > widestField:
		w.bound(x.variation, onlyZero)
		return constant
	}
	_, remainder := w.divide(x.variation, lanes, 1<<n, x.at)
	return remainder
}

// field returns how the bits from first up to end of an operand vary, where they stand.
func (w *warp) field(x *operand, lanes uint64, first, end int) variation {
	return w.add(w.lowBits(x, lanes, end), w.lowBits(x, lanes, first), -1)
}

// keepLowBits makes sure that those bits of an operand that reach up to a mask's highest are constant.
func (w *warp) keepLowBits(x *operand, mask uint64) {
	if n := bits.Len64(mask); n > widestField {
		w.bound(x.variation, onlyZero)
	} else {
		w.keepMultiple(x.variation, 1<<n)
	}
}

func masked(w *warp, in []operand, lanes uint64) {
	x, y := &in[0], &in[1]
	if x.variation == constant {
		x, y = y, x
	}
	w.fix(&y.variation)
	all := uint64(1)<<x.Bits() - 1
	for value, group := range y.groups(lanes) {
		mask := uint64(value) & all
		first, end := bits.TrailingZeros64(mask), bits.Len64(mask)
		switch {
		case mask == 0:
		case bits.OnesCount64(mask) == end-first:
			w.derive(group, w.field(x, group, first, end))
		case end >= x.Bits()-1: // it clears a few low bits, and perhaps the sign
			w.keepLowBits(x, ^mask&(1<<end-1))
			w.derive(group, w.lowBits(x, group, end))
		default:
			w.keepLowBits(x, mask)
		}
	}
}

// eitherBits handles or and xor. They add if one operand lies in bits that the other keeps clear,
// and otherwise leave a variation alone that lies above the other's bits.
func eitherBits(w *warp, in []operand, lanes uint64) {
	x, y := &in[0], &in[1]
	if x.variation != constant && y.variation != constant {
		for range 2 {
			if room := w.clearLowBits(x, lanes); y.span(lanes).least >= 0 && y.span(lanes).most < room {
				w.keepWithin(y, lanes, interval{0, room - 1})
				w.derive(lanes, w.add(x.variation, y.variation, 1))
				return
			}
			x, y = y, x
		}
	}
	if x.variation == constant {
		x, y = y, x
	}
	w.fix(&y.variation)
	var union uint64
	for lane := range each(lanes) {
		union |= y.values[lane] & (1<<y.Bits() - 1)
	}
	w.keepLowBits(x, union)
	w.derive(lanes, x.variation)
}

// clearLowBits returns the greatest power of two of which an operand is a multiple in all blocks and trips.
func (w *warp) clearLowBits(x *operand, lanes uint64) int64 {
	union := uint64(x.step) | 1<<min(x.Bits()-1, widestField)
	for lane := range each(lanes) {
		union |= x.values[lane]
	}
	for _, t := range w.algebra.forms[x.form] {
		union |= uint64(t.Factor)
	}
	return 1 << bits.TrailingZeros64(union)
}

// onlySignMatters reports whether all that is ever asked of a register is whether it is negative or
// zero. Compilers test x < 0 || y < 0 as (x|y) < 0.
func (d *decoder) onlySignMatters(register, depth int) bool {
	const deepest = 8
	for pc := range d.entry.Body {
		in := &d.entry.Body[pc]
		if len(in.Operands) == 0 {
			continue
		}
		uses := in.Operands[1:]
		if in.Operands[0].Kind == syntax.KindAddress || in.Op == "bar" || in.Op == "barrier" {
			uses = in.Operands
		}
		if !slices.Contains(appendRegisters(nil, syntax.Operand{Elements: uses}), trace.Reg(register)) {
			continue
		}
		switch {
		case in.Op == "or" && depth < deepest && d.onlySignMatters(in.Operands[0].Reg, depth+1):
		case in.Op == "setp" && in.Types()[0].Signed() && in.Types()[0].Bits() == d.entry.Registers[register].Type.Bits() &&
			in.Operands[2].Kind == syntax.KindInteger &&
			(in.Operands[2].Bits == 0 || in.Operands[2].Bits == ^uint64(0) && (in.Has("gt") || in.Has("le"))):
		default:
			return false
		}
	}
	return true
}

// signs handles an or of which only the sign matters: it is constant if those of its sources are.
func signs(w *warp, in []operand, lanes uint64) {
	for i := range in {
		x := &in[i]
		x.Type = map[int]syntax.Type{16: syntax.S16, 32: syntax.S32, 64: syntax.S64}[x.Bits()]
		if w.unwrap(x, lanes); x.variation != constant {
			w.keepSide(x.variation, lanes, 0, x.at)
			w.keepSide(x.variation, lanes, 1, x.at)
		}
	}
}

func extracted(w *warp, in []operand, lanes uint64) {
	x := &in[0]
	if w.unwrap(x, lanes); x.Signed() {
		w.fix(&x.variation)
	}
	for first, group := range w.amount(&in[1], syntax.U8).groups(lanes) {
		for length, group := range w.amount(&in[2], syntax.U8).groups(group) {
			if first+length > widestField {
				w.fix(&x.variation)
				continue
			}
			above, _ := w.divide(x.variation, group, 1<<first, x.at)
			_, v := w.divide(above, group, 1<<length, func(lane int) int64 { return x.at(lane) >> first })
			w.derive(group, v)
		}
	}
}

func inserted(w *warp, in []operand, lanes uint64) {
	x, into := &in[0], &in[1]
	for first, group := range w.amount(&in[2], syntax.U8).groups(lanes) {
		for length, group := range w.amount(&in[3], syntax.U8).groups(group) {
			kept := w.add(into.variation, w.field(into, group, int(first), int(first+length)), -1)
			w.derive(group, w.add(kept, w.lowBits(x, group, int(length)), 1<<first))
		}
	}
}
