package sass

import (
	"math"
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
)

var floatOpcodes = opcodeTable{
	"FADD": arithmetic("add", syntax.F32, 2), "FMUL": arithmetic("mul", syntax.F32, 2), "FFMA": arithmetic("fma", syntax.F32, 3),
	"DADD": arithmetic("add", syntax.F64, 2), "DMUL": arithmetic("mul", syntax.F64, 2), "DFMA": arithmetic("fma", syntax.F64, 3),
	"FSETP": comparison(syntax.F32), "DSETP": comparison(syntax.F64), "FSET": (*translator).compareToWord,
	"FMNMX": (*translator).floatExtreme, "FSEL": (*translator).selectFloat,
	"MUFU": (*translator).elementaryFunction, "FCHK": (*translator).checkDivision,
}

var (
	roundings = map[string]string{"": ".rn", "RN": ".rn", "RZ": ".rz", "RM": ".rm", "RP": ".rp"}
	// scales holds what FMUL may multiply its first source by.
	scales = map[string]float32{"": 1, "M2": 2, "M4": 4, "M8": 8, "D2": 0.5, "D4": 0.25, "D8": 0.125}
)

func (b *builder) floatWord(x float32) value { return b.word(math.Float32bits(x)) }

// arithmetic returns the translation of an operation with n sources.
func arithmetic(name string, typ syntax.Type, n int) func(*translator) {
	return func(t *translator) {
		d, sources := t.nextRegister(), make([]value, n)
		for i := range sources {
			sources[i] = t.float(typ)
		}
		t.described.Flops = uint16(n - 1)
		operation, modifiers := name, takeAs(t, roundings)+t.flag("FTZ", ".ftz")+t.flag("SAT", ".sat")+"."+typ.String()
		if scale := takeAs(t, scales); scale != 1 {
			sources[0] = t.compute32("mul.rn.f32", sources[0], t.floatWord(scale))
		}
		if negated := t.from(sources[1], "neg.f32", "neg.f64"); negated != nil && name == "add" {
			operation, sources[1] = "sub", negated[0]
		}
		t.setAs(d, t.compute(holder(typ), operation+modifiers, sources...))
	}
}

// floatRelation takes the modifiers of a comparison, and returns PTX's.
func (t *translator) floatRelation() string {
	relation := t.OneOf("EQ", "NE", "LT", "LE", "GT", "GE", "EQU", "NEU", "LTU", "LEU", "GTU", "GEU", "NUM", "NAN")
	t.require(relation != "")
	return "." + strings.ToLower(relation) + t.flag("FTZ", ".ftz")
}

func comparison(typ syntax.Type) func(*translator) {
	return func(t *translator) {
		first, second, x, y := t.nextFlag(), t.nextFlag(), t.float(typ), t.float(typ)
		var outcome, opposite value
		if extreme := t.OneOf("MIN", "MAX"); extreme != "" && typ == syntax.F64 {
			// The first result says that x is the one to keep, and the second that both are NaN.
			kept := t.compute64(strings.ToLower(extreme)+".f64", x, y)
			outcome, opposite = t.test("setp.eq.b64", kept, x), t.test("setp.nan.f64", kept, kept)
		} else {
			outcome = t.test("setp"+t.floatRelation()+"."+typ.String(), x, y)
			opposite = t.not(outcome)
		}
		other, combine := t.predicate(), t.combiner()
		t.set(first, combine(outcome, other))
		t.set(second, combine(opposite, other))
	}
}

func (t *translator) compareToWord() {
	d, outcome := t.nextRegister(), t.test("setp"+t.floatRelation()+".f32", t.single(), t.single())
	yes := either(t.Take("BF"), t.floatWord(1), t.ones(syntax.B32))
	t.set(d, t.choose(t.combiner()(outcome, t.predicate()), yes, t.word(0)))
}

// extremeModifiers takes those of a floating-point minimum or maximum, and returns PTX's.
func (t *translator) extremeModifiers() string {
	return t.flag("FTZ", ".ftz") + t.flag("NAN", ".NaN") + t.flag("XORSIGN", ".xorsign.abs")
}

// keepSigns drops the bars of the sources of an instruction with .XORSIGN, which needs their signs.
func (t *translator) keepSigns() {
	if !t.in.Has("XORSIGN") {
		return
	}
	t.left = append(t.left[:0:0], t.left...)
	for i := range t.left {
		t.left[i].Absolute = false
	}
}

func (t *translator) floatExtreme() {
	t.keepSigns()
	t.set(t.nextRegister(), t.extreme(t.extremeModifiers()+".f32", t.single(), t.single(), t.predicate()))
}

func (t *translator) selectFloat() {
	d, yes, no := t.nextRegister(), t.single(), t.single()
	chosen := t.choose(t.predicate(), yes, no)
	if t.Take("FTZ") {
		chosen = t.compute32("mul.rn.ftz.f32", chosen, t.floatWord(1))
	}
	t.set(d, chosen)
}

// elementaryFunction translates MUFU. Its results are the executor's, which are closer than a GPU's.
func (t *translator) elementaryFunction() {
	t.position, t.described.Flops = 1, 1
	name := takeAs(t, map[string]string{
		"RCP": "rcp", "RSQ": "rsqrt", "SQRT": "sqrt", "EX2": "ex2", "LG2": "lg2", "SIN": "sin", "COS": "cos", "TANH": "tanh",
		"RCP64H": "rcp", "RSQ64H": "rsqrt",
	})
	t.require(name != "")
	d, typ := t.nextRegister(), takeAs(t, map[string]syntax.Type{"": syntax.F32, "F16": syntax.F16, "BF16": syntax.BF16})
	switch {
	case t.in.Has("RCP64H") || t.in.Has("RSQ64H"):
		t.set(d, t.high(t.compute64(name+".approx.ftz.f64", t.upperWordOfDouble())))
	case name == "sin" || name == "cos": // of a number of turns
		t.set(d, t.compute32(name+".approx.ftz.f32", t.compute32("mul.rn.f32", t.single(), t.floatWord(2*math.Pi))))
	case name == "tanh" || typ != syntax.F32:
		t.set(d, t.compute32(name+".approx."+typ.String(), t.float(typ)))
	default:
		t.set(d, t.compute32(name+".approx.ftz.f32", t.single()))
	}
}

// checkDivision translates FCHK, which tells whether a division needs its slow path. A GPU's test is not
// published. This one passes only what the fast path surely gets right: +0 over a positive number, and
// magnitudes from 2^-62 up to 2^62.
func (t *translator) checkDivision() {
	const least, most = (127 - 62) << 23, (127 + 62) << 23
	d, dividend, divisor := t.nextFlag(), t.single(), t.single()
	magnitude := func(x value) value { return t.and(x, t.word(math.MaxInt32)) }
	above := func(x value) value { return t.minus(x, t.word(least)) }
	checked := t.choose(t.isNonzero(dividend), magnitude(dividend), divisor)
	t.set(d, t.test("setp.ge.u32", t.compute32("max.u32", above(checked), above(magnitude(divisor))), t.word(most-least)))
}
