package sass

import (
	"math"

	"github.com/smfarm/smfarm/simcore/internal/fp"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/frontend/sass/listing"
)

var halfOpcodes = opcodeTable{
	"HADD2": halfArithmetic("add", 2), "HMUL2": halfArithmetic("mul", 2), "HFMA2": halfArithmetic("fma", 3),
	"HMNMX2": (*translator).halfExtreme, "VHMNMX": (*translator).halfExtremeOfThree,
	"HSET2": (*translator).compareHalvesToWord, "HSETP2": (*translator).compareHalves,
}

const negativeZeros = 0x80008000

func (t *translator) halfType() syntax.Type {
	return either(t.Take("BF16_V2"), syntax.BF16x2, syntax.F16x2)
}

// halves takes a source of two halves. Immediates are two operands, the upper half first.
func (t *translator) halves(typ syntax.Type) value {
	o := t.source(1, "H0_H0", "H1_H1", "H1_H0", "H0_H1", "F32")
	if o.Kind == listing.Float {
		upper, lower := o.Float, t.next(listing.Float).Float
		if math.IsNaN(upper) || math.IsNaN(lower) {
			return t.word(t.encodedImmediate())
		}
		return t.word(uint32(typ.Format().Encode(upper, fp.Nearest)<<16 | typ.Format().Encode(lower, fp.Nearest)))
	}
	v := t.wordOf(o)
	switch {
	case o.Has("H0_H0"):
		v = t.permute(v, v, 0x1010)
	case o.Has("H1_H1"):
		v = t.permute(v, v, 0x3232)
	case o.Has("H0_H1"):
		v = t.permute(v, v, 0x1032)
	case o.Has("F32"):
		v = t.compute32("cvt.rz."+typ.String()+".f32", v, v)
	}
	return t.withSign(o, typ, v)
}

// lowerHalf returns a word whose lower half is that of v.
func (b *builder) lowerHalf(v value) value {
	if sources := b.from(v, "prmt.b32"); sources != nil && b.is(sources[2], 0x1010) {
		return sources[0]
	}
	return v
}

func halfArithmetic(name string, n int) func(*translator) {
	return func(t *translator) {
		t.ignore("MMA") // it names a pipeline
		d, typ, sources := t.nextRegister(), t.halfType(), make([]value, n)
		for i := range sources {
			sources[i] = t.halves(typ)
		}
		if n == 3 && len(t.in.Modifiers) <= 1 && t.is(sources[0], negativeZeros) && t.is(sources[1], 0) {
			t.set(d, sources[2]) // the assembler's way to move a word
			return
		}
		modifiers := t.flag("FTZ", ".ftz") + t.flag("SAT", ".sat") + t.flag("RELU", ".relu")
		if t.Take("F32") {
			t.set(d, t.lowerHalvesAsSingle(name, modifiers, typ.Element(), sources))
			return
		}
		t.described.Flops = uint16(2 * (n - 1))
		result := t.compute32(name+".rn"+modifiers+"."+typ.String(), sources...)
		if merge := takeAs(t, map[string]uint32{"MRG_H0": 0x7610, "MRG_H1": 0x3254}); merge != 0 {
			result = t.permute(result, t.read(d), merge)
		}
		t.set(d, result)
	}
}

// lowerHalvesAsSingle does arithmetic on the lower halves in single precision. Adding -0 is how a half is converted.
func (b *builder) lowerHalvesAsSingle(name, modifiers string, typ syntax.Type, sources []value) value {
	var singles []value
	for i, v := range sources {
		if name != "add" || modifiers != "" || !b.is(v, negativeZeros) || i > len(singles) {
			singles = append(singles, b.compute32("cvt.f32."+typ.String(), b.lowerHalf(v)))
		}
	}
	if len(singles) == 1 {
		return singles[0]
	}
	return b.compute32(name+".rn"+modifiers+".f32", singles...)
}

func (t *translator) halfExtreme() {
	t.keepSigns()
	d, typ := t.nextRegister(), t.halfType()
	t.set(d, t.extreme(t.extremeModifiers()+"."+typ.String(), t.halves(typ), t.halves(typ), t.predicate()))
}

func (t *translator) halfExtremeOfThree() {
	d, typ := t.nextRegister(), t.halfType()
	suffix, x, y, z, least := t.extremeModifiers()+"."+typ.String(), t.halves(typ), t.halves(typ), t.halves(typ), t.predicate()
	t.set(d, t.extreme(suffix, t.extreme(suffix, x, y, least), z, least))
}

// halfOutcomes takes the sources of a comparison, and returns its outcomes for the lower and the upper halves.
func (t *translator) halfOutcomes(typ syntax.Type) (lower, upper value) {
	name, x, y := "setp"+t.floatRelation()+"."+typ.Element().String(), t.halves(typ), t.halves(typ)
	lower, upper = t.test(name, t.lowerHalf(x), t.lowerHalf(y)), t.test(name, t.field(x, 16, 16, false), t.field(y, 16, 16, false))
	other, combine := t.predicate(), t.combiner()
	return combine(lower, other), combine(upper, other)
}

func (t *translator) compareHalves() {
	first, second := t.nextFlag(), t.nextFlag()
	lower, upper := t.halfOutcomes(t.halfType())
	if t.Take("H_AND") {
		lower = t.and(lower, upper)
		upper = t.not(lower)
	}
	t.set(first, lower)
	t.set(second, upper)
}

func (t *translator) compareHalvesToWord() {
	d, typ := t.nextRegister(), t.halfType()
	yes := either(t.Take("BF"), uint32(typ.Format().Encode(1, fp.Nearest)), math.MaxUint16)
	lower, upper := t.halfOutcomes(typ)
	t.set(d, t.or(t.choose(lower, t.word(yes), t.word(0)), t.choose(upper, t.word(yes<<16), t.word(0))))
}
