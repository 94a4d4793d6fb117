package sass

import (
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
)

var conversionOpcodes = opcodeTable{
	"F2F": (*translator).floatToFloat, "FRND": (*translator).roundToWhole,
	"F2FP": (*translator).packFloats, "UF2FP": (*translator).packFloats,
	"F2I": (*translator).floatToInteger, "F2IP": (*translator).packFloatsAsIntegers,
	"I2F": (*translator).integerToFloat, "I2FP": (*translator).integerToFloat,
	"I2I": (*translator).saturate, "I2IP": (*translator).packIntegers,
}

var wholeRoundings = map[string]string{"": ".rni", "FLOOR": ".rmi", "CEIL": ".rpi", "TRUNC": ".rzi"}

// takeType takes the next modifier that names a type of a kind, or returns the default.
func (t *translator) takeType(isKind func(syntax.Type) bool, otherwise syntax.Type) syntax.Type {
	named := func(m string) syntax.Type { return syntax.TypeNamed(strings.ToLower(m)) }
	if m := t.First(func(m string) bool { return isKind(named(m)) }); m != "" {
		return named(m)
	}
	return otherwise
}

func (t *translator) floatType() syntax.Type   { return t.takeType(syntax.Type.Float, syntax.F32) }
func (t *translator) integerType() syntax.Type { return t.takeType(syntax.Type.Integer, syntax.S32) }

func (b *builder) convert(modifiers string, to, from syntax.Type, sources ...value) value {
	return b.compute(holder(to), "cvt"+modifiers+"."+to.String()+"."+from.String(), sources...)
}

func (t *translator) floatToFloat() {
	t.position = 1
	d, to, from := t.nextRegister(), t.floatType(), t.floatType()
	t.setAs(d, t.cleared(to, t.convert(takeAs(t, roundings)+t.flag("FTZ", ".ftz")+t.flag("SAT", ".sat"), to, from, t.float(from))))
}

// cleared returns a value with zeros above its type's bits, where PTX leaves them open.
func (b *builder) cleared(typ syntax.Type, v value) value {
	if typ.Bits() < 32 {
		return b.field(v, 0, uint32(typ.Bits()), false)
	}
	return v
}

func (t *translator) roundToWhole() {
	t.position = 1
	d, typ := t.nextRegister(), t.floatType()
	t.setAs(d, t.cleared(typ, t.convert(takeAs(t, wholeRoundings)+t.flag("FTZ", ".ftz"), typ, typ, t.float(typ))))
}

func (t *translator) floatToInteger() {
	t.position = 1
	t.ignore("NTZ") // NaN gives zero, as in PTX
	d, to, from := t.nextRegister(), t.integerType(), t.floatType()
	rounding, flush := takeAs(t, wholeRoundings), t.flag("FTZ", ".ftz")
	if rounding == ".rzi" || rounding == ".rni" { // a subnormal number gives zero anyway
		flush = ""
	}
	t.setAs(d, t.convert(rounding+flush, to, from, t.float(from)))
}

func (t *translator) integerToFloat() {
	t.position = 1
	d, to, from := t.nextRegister(), t.floatType(), t.integerType()
	var x value
	if from.Bits() == 64 {
		x = t.longOf(t.source(2))
	} else {
		o := t.source(1, partSuffixes...)
		x, from = t.field(t.integerOf(o), firstBit(o), uint32(from.Bits()), from.Signed()), either(from.Signed(), syntax.S32, syntax.U32)
	}
	t.setAs(d, t.cleared(to, t.convert(takeAs(t, roundings), to, from, x)))
}

// packFloats translates F2FP, which narrows its sources A and B, or one of them, and may take the result's upper half from C.
func (t *translator) packFloats() {
	pairs := map[syntax.Type]syntax.Type{syntax.F16: syntax.F16x2, syntax.BF16: syntax.BF16x2, syntax.E4M3: syntax.E4M3x2, syntax.E5M2: syntax.E5M2x2}
	d, to, from := t.nextRegister(), t.takeType(syntax.Type.Float, syntax.F16), t.floatType()
	modifiers := takeAs(t, roundings) + t.flag("RELU", ".relu") + t.flag("SATFINITE", ".satfinite")
	mode := t.OneOf("PACK_AB", "PACK_AB_MERGE_C", "PACK_B", "MERGE_C", "UNPACK_B", "UNPACK_B_MERGE_C")
	var result value
	switch {
	case strings.HasPrefix(mode, "PACK_AB"):
		result = t.convert(modifiers, pairs[to], from, t.single(), t.single())
	case strings.HasPrefix(mode, "UNPACK_B"):
		result = t.convert(modifiers, pairs[to], pairs[from], t.selectedHalf())
	default:
		t.require(mode != "")
		result = t.convert(modifiers, to, from, t.single())
	}
	if strings.HasSuffix(mode, "MERGE_C") {
		result = t.permute(result, t.selectedHalf(), 0x5410)
	}
	t.set(d, result)
}

// selectedHalf takes a word, and shifts it down if its upper half is meant.
func (t *translator) selectedHalf() value {
	o := t.source(1, "H0", "H1")
	return t.shiftRight(t.integerOf(o), t.word(firstBit(o)), false)
}

func (t *translator) saturate() {
	t.require(t.Take("SAT"))
	d, to, from := t.nextRegister(), t.integerType(), t.integerType()
	t.set(d, t.convert(".sat", to, from, t.integer()))
}

func (t *translator) packIntegers() {
	t.require(t.Take("SAT"))
	d, to, from := t.nextRegister(), t.integerType(), t.integerType()
	t.set(d, t.compute32("cvt.pack.sat."+to.String()+"."+from.String()+".b32", t.integer(), t.integer(), t.selectedHalf()))
}

func (t *translator) packFloatsAsIntegers() {
	t.ignore("NTZ")
	d, to, from, rounding := t.nextRegister(), t.integerType(), t.floatType(), takeAs(t, wholeRoundings)
	least := either(t.Take("RELU"), t.word(0), t.word(1<<31))
	whole := func() value { return t.compute32("max.s32", t.convert(rounding, syntax.S32, from, t.single()), least) }
	t.set(d, t.compute32("cvt.pack.sat."+to.String()+".s32.b32", whole(), whole(), t.selectedHalf()))
}
