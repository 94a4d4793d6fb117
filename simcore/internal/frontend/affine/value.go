package affine

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
)

// variation is how much greater a value is in another block and a later trip than in the one
// being executed: a form of the block's position, and a step for each trip of the loop being
// proved. Like the value itself, it wraps around at the register's width.
type variation struct {
	form
	step int64
}

var constant variation

// register is a value in every lane.
type register struct {
	values []uint64
	parts  []part // the lanes that are not constant

	writtenAt int64 // the warp's work
	// Since the start of the proof under way: the lanes written, and those read before that.
	written, carried uint64
}

type part struct {
	lanes uint64
	variation
}

// variationAt returns a lane's variation, and the lanes that have the same.
func variationAt(parts []part, lane int) (v variation, same uint64) {
	same = ^uint64(0)
	for _, p := range parts {
		if p.lanes>>lane&1 != 0 {
			return p.variation, p.lanes
		}
		same &^= p.lanes
	}
	return constant, same
}

func (r *register) vary(lanes uint64, v variation) {
	kept := r.parts[:0]
	for _, p := range r.parts {
		if p.variation == v {
			lanes |= p.lanes
		} else if p.lanes &^= lanes; p.lanes != 0 {
			kept = append(kept, p)
		}
	}
	if r.parts = kept; v != constant && lanes != 0 {
		r.parts = append(r.parts, part{lanes, v})
	}
}

func lowest(lanes uint64) int { return bits.TrailingZeros64(lanes) }

// each yields the lanes of a mask.
func each(lanes uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for lanes != 0 && yield(lowest(lanes)) {
			lanes &= lanes - 1
		}
	}
}

// operand is a source in some lanes that all have one variation.
type operand struct {
	values []uint64
	variation
	syntax.Type
}

// at returns a lane's value as a number of the operand's type.
func (o *operand) at(lane int) int64 { return int64(o.Extend(o.values[lane])) }

// signedAt returns a lane's value as the smallest number with its bits, for arithmetic that wraps around.
func (o *operand) signedAt(lane int) int64 { return signExtend(o.values[lane], o.Bits()) }

func signExtend(x uint64, bits int) int64 { return int64(x<<(64-bits)) >> (64 - bits) }

func (o *operand) span(lanes uint64) interval {
	span := interval{everything.most, everything.least}
	for lane := range each(lanes) {
		span = interval{min(span.least, o.at(lane)), max(span.most, o.at(lane))}
	}
	return span
}

// groups yields each value of the operand with the lanes that have it.
func (o *operand) groups(lanes uint64) iter.Seq2[int64, uint64] {
	return func(yield func(int64, uint64) bool) {
		for lanes != 0 {
			value, same := o.at(lowest(lanes)), uint64(0)
			for lane := range each(lanes) {
				if o.at(lane) == value {
					same |= 1 << lane
				}
			}
			if lanes &^= same; !yield(value, same) {
				return
			}
		}
	}
}

func (w *warp) read(s slot, lanes uint64) *register {
	r := &w.registers[s]
	r.carried |= lanes &^ r.written
	return r
}

// write sets some lanes of a slot. The parts tell which of them vary.
func (w *warp) write(s slot, lanes uint64, values []uint64, parts []part) {
	if s == none {
		return
	}
	r := &w.registers[s]
	if r.written, r.writtenAt = r.written|lanes, w.work; lanes == w.allLanes {
		copy(r.values, values)
	} else {
		for lane := range each(lanes) {
			r.values[lane] = values[lane]
		}
	}
	r.vary(lanes, constant)
	for _, p := range parts {
		r.vary(p.lanes, p.variation)
	}
}

// fixed returns the values of a slot, which some lanes must then have in every block and trip.
func (w *warp) fixed(s slot, lanes uint64) []uint64 {
	r := w.read(s, lanes)
	for _, p := range r.parts {
		if p.lanes&lanes != 0 {
			w.fix(&p.variation)
		}
	}
	return r.values
}

// compute executes an operation between registers, and derives how its result varies.
func (w *warp) compute(in *instruction, active uint64) {
	var varying uint64
	w.rows, w.derived = w.rows[:0], w.derived[:0]
	for _, s := range in.sources {
		r := w.read(s.slot, active)
		for _, p := range r.parts {
			varying |= p.lanes & active
		}
		if w.rows = append(w.rows, r.values); s.negated {
			inverse := slices.Clone(r.values)
			for lane := range inverse {
				inverse[lane] ^= 1
			}
			w.rows[len(w.rows)-1] = inverse
		}
	}
	results := w.scratchRows(len(in.results))
	in.run(results, w.rows)
	for varying != 0 {
		lanes := varying
		w.operands = w.operands[:0]
		for i, s := range in.sources {
			v, same := variationAt(w.registers[s.slot].parts, lowest(varying))
			w.operands, lanes = append(w.operands, operand{w.rows[i], v, s.Type}), lanes&same
		}
		if varying &^= lanes; in.rule != nil {
			in.rule(w, w.operands, lanes)
			continue
		}
		for i := range w.operands {
			w.fix(&w.operands[i].variation)
		}
	}
	for i, s := range in.results {
		w.write(s, active, results[i], w.derived)
	}
}

func (w *warp) scratchRows(n int) [][]uint64 {
	for len(w.scratch) < n {
		w.scratch = append(w.scratch, make([]uint64, w.warpSize))
	}
	return w.scratch[:n]
}

// broadcast executes shfl.idx over a whole warp from one lane.
func (w *warp) broadcast(in *instruction, active uint64) {
	const wholeWarp = 31
	value, from, limit := w.read(in.sources[0].slot, active), w.fixed(in.sources[1].slot, active), w.fixed(in.sources[2].slot, active)
	lane := int(from[lowest(active)] & wholeWarp)
	rows := w.scratchRows(2)
	for l := range each(active) {
		if int(from[l]&wholeWarp) != lane || uint32(limit[l]) != wholeWarp || active>>lane&1 == 0 {
			w.giveUp(in, "takes addresses or branches from other lanes")
			return
		}
		rows[0][l], rows[1][l] = value.values[lane], 1
	}
	v, _ := variationAt(value.parts, lane)
	w.write(in.results[0], active, rows[0], []part{{active, v}})
	if len(in.results) > 1 {
		w.write(in.results[1], active, rows[1], nil)
	}
}

// derive says how the result of the current instruction varies in some lanes.
func (w *warp) derive(lanes uint64, v variation) {
	if v != constant && lanes != 0 {
		w.derived = append(w.derived, part{lanes, v})
	}
}

// add returns a + factor × b.
func (w *warp) add(a, b variation, factor int64) variation {
	return variation{w.algebra.add(a.form, b.form, factor), a.step + factor*b.step}
}

// bound narrows the template and the loop to the blocks and trips in which a variation lies within
// an interval, which holds 0.
func (w *warp) bound(v variation, within interval) {
	within = interval{max(within.least, safe.least), min(within.most, safe.most)}
	if w.algebra.bound(v.form, within); v.step != 0 {
		w.proof.bound(v, within)
	}
}

// fix makes a value constant, by giving up the blocks and trips in which it would differ.
func (w *warp) fix(v *variation) {
	w.bound(*v, onlyZero)
	w.fixedAny, *v = w.fixedAny || v.form != 0, constant
}

// unwrap makes sure that an operand does not wrap around in its type, so that its value in another
// block or trip is the plain sum of its value here and its variation.
func (w *warp) unwrap(o *operand, lanes uint64) {
	limits := safe
	if n := o.Bits(); n < 64 {
		limits = interval{-1 << (n - 1), 1<<(n-1) - 1}
		if !o.Signed() {
			limits.most = 1<<n - 1
		}
	}
	if !o.Signed() {
		limits.least = 0
	}
	w.keepWithin(o, lanes, limits)
}

// keepWithin holds an operand to some limits, or fixes it if it is outside them already.
func (w *warp) keepWithin(o *operand, lanes uint64, limits interval) {
	if o.variation == constant {
		return
	}
	if span := o.span(lanes); span.least < limits.least || span.most > limits.most {
		w.fix(&o.variation)
	} else {
		w.bound(o.variation, interval{limits.least - span.least, limits.most - span.most})
	}
}

// keepSide makes sure that in each lane a number stays below a threshold, or stays at or above it.
func (w *warp) keepSide(v variation, lanes uint64, threshold int64, number func(lane int) int64) {
	within := safe
	for lane := range each(lanes) {
		if distance := threshold - number(lane); distance <= 0 {
			within.least = max(within.least, distance)
		} else {
			within.most = min(within.most, distance-1)
		}
	}
	w.bound(v, within)
}

// divide returns how the quotient, rounded down, and the remainder of a number vary. All lanes'
// quotients must change alike, which they do while no remainder leaves its range.
func (w *warp) divide(v variation, lanes uint64, divisor int64, number func(lane int) int64) (quotient, remainder variation) {
	if v == constant {
		return v, v
	}
	span := interval{divisor, 0}
	for lane := range each(lanes) {
		r := (number(lane)%divisor + divisor) % divisor
		span = interval{min(span.least, r), max(span.most, r)}
	}
	// The nearest whole step leaves the least for the remainder: compilers divide by multiplying
	// by a reciprocal that is slightly off.
	quotient = variation{w.algebra.divide(v.form, span.least, divisor), v.step/divisor + v.step%divisor/(divisor/2+1)}
	remainder = w.add(v, quotient, -divisor)
	w.bound(remainder, interval{-span.least, divisor - 1 - span.most})
	w.bound(quotient, interval{safe.least / divisor, safe.most / divisor})
	if remainder.step != 0 {
		w.proof.wantMultiple(v.step, divisor)
	}
	return quotient, remainder
}

// keepMultiple makes sure that a variation is a multiple of a power of two, and returns how many times.
func (w *warp) keepMultiple(v variation, of int64) variation {
	quotient := variation{w.algebra.divide(v.form, 0, of), v.step / of}
	if w.bound(w.add(v, quotient, -of), onlyZero); v.step%of != 0 {
		w.proof.wantMultiple(v.step, of)
	}
	return quotient
}
