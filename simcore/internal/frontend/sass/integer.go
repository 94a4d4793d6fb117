package sass

import (
	"strings"
)

var integerOpcodes = opcodeTable{
	"IADD3": (*translator).addThree, "UIADD3": (*translator).addThree, "VIADD": (*translator).addTwo,
	"LEA": (*translator).shiftAndAdd, "ULEA": (*translator).shiftAndAdd,
	"IMAD": (*translator).multiplyAndAdd, "UIMAD": (*translator).multiplyAndAdd,
	"IMNMX": (*translator).extremeOfTwo, "VIMNMX": (*translator).extremeOfTwo,
	"VIMNMX3": (*translator).extremeOfThree, "VIADDMNMX": (*translator).extremeOfSum,
	"IABS": (*translator).absolute, "IDP": (*translator).dotProduct,
	"VABSDIFF": (*translator).distance, "VABSDIFF4": (*translator).byteDistances,
	"ISETP": (*translator).compareIntegers, "UISETP": (*translator).compareIntegers,
}

// sumDestinations is where a word of a sum and its carries go.
type sumDestinations struct {
	sum     register
	carries []register
}

func (t *translator) sumDestinations() sumDestinations {
	d := sumDestinations{sum: t.nextRegister()}
	for t.nextIsPredicate() {
		if carry := t.nextFlag(); carry != discarded {
			d.carries = append(d.carries, carry)
		}
	}
	return d
}

// finishSum adds the terms, and with .X the carries that follow them.
func (t *translator) finishSum(d sumDestinations, terms [3]term) {
	var sum value
	var taken, carries []value
	if t.Take("X") {
		for t.nextIsPredicate() {
			taken = append(taken, t.predicate())
		}
		sum, carries = t.laterWord(terms, taken, len(d.carries))
	} else {
		sum, carries = t.lowestWord(terms, len(d.carries))
	}
	t.set(d.sum, sum)
	for i, r := range d.carries {
		t.set(r, carries[i])
	}
}

func (t *translator) addThree() {
	if t.Take("64") {
		t.addThreeLongs()
		return
	}
	t.finishSum(t.sumDestinations(), [3]term{t.term(), t.term(), t.term()})
}

func (t *translator) addThreeLongs() {
	d := t.sumDestinations()
	t.require(len(d.carries) == 0)
	t.setLong(d.sum, t.total([3]term{t.longTerm(), t.longTerm(), t.longTerm()}))
}

func (t *translator) longTerm() term {
	o := t.source(2)
	return term{t.longOf(o), o.Negate || o.Not}
}

func (t *translator) addTwo() {
	if t.Take("16x2") {
		t.set(t.nextRegister(), t.compute32("add.u16x2", t.integer(), t.integer()))
		return
	}
	t.finishSum(t.sumDestinations(), [3]term{t.term(), t.term(), {value: t.word(0)}})
}

// shiftAndAdd translates LEA. With .HI it adds the upper half of 64 bits that are shifted left.
func (t *translator) shiftAndAdd() {
	d, shifted, addend := t.sumDestinations(), t.term(), t.term()
	switch {
	case !t.Take("HI"):
		shifted.value = t.shiftLeft(shifted.value, t.word(uint32(t.immediate())))
	case t.Take("SX32"):
		shifted.value = t.high(t.shiftLeft(t.extend(shifted.value, true), t.word(uint32(t.immediate()))))
	default:
		shifted.value = t.high(t.shiftLeft(t.pack(shifted.value, t.integer()), t.word(uint32(t.immediate()))))
	}
	t.finishSum(d, [3]term{shifted, addend, {value: t.word(0)}})
}

func (t *translator) multiplyAndAdd() {
	t.ignore("MOV", "IADD", "SHL") // they only describe the operands
	signed, part := !t.Take("U32"), t.OneOf("WIDE", "HI")
	d, x, y := t.sumDestinations(), t.integer(), t.integer()
	if part != "" {
		t.wideMultiplyAndAdd(d, t.wideProduct(x, y, signed), part == "WIDE")
		return
	}
	product, addend := t.times(x, y), t.term()
	if t.from(product, "mul.lo.s32", "shl.b32") != nil && product != x && product != y &&
		!t.in.Has("X") && len(d.carries) == 0 && !addend.flipped && !t.is(addend.value, 0) {
		t.set(d.sum, t.compute32("mad.lo.s32", x, y, addend.value))
		return
	}
	t.finishSum(d, [3]term{{value: product}, addend, {value: t.word(0)}})
}

// wideMultiplyAndAdd adds a register pair to a product, and keeps the whole sum or its upper half.
func (t *translator) wideMultiplyAndAdd(d sumDestinations, product value, whole bool) {
	addend, extra := t.longTerm(), t.long(0)
	if addend.flipped {
		addend.value, extra = t.compute64("not.b64", addend.value), t.long(1)
	}
	if t.Take("X") {
		extra = t.extend(t.asWord(t.predicate()), false)
	}
	partial := t.plus(product, addend.value)
	sum := t.plus(partial, extra)
	if whole {
		t.setLong(d.sum, sum)
	} else {
		t.set(d.sum, t.high(sum))
	}
	if t.require(len(d.carries) <= 1) && len(d.carries) == 1 {
		t.set(d.carries[0], t.or(t.test("setp.lt.u64", partial, product), t.test("setp.lt.u64", sum, partial)))
	}
}

// extremeType takes the modifiers of an integer minimum or maximum, and returns PTX's.
func (t *translator) extremeType() string {
	return t.flag("RELU", ".relu") + takeAs(t, map[string]string{"": ".s32", "S32": ".s32", "U32": ".u32", "S16x2": ".s16x2", "U16x2": ".u16x2"})
}

// extreme returns the minimum where a predicate holds, and elsewhere the maximum.
func (t *translator) extreme(suffix string, x, y, least value) value {
	return t.choose(least, t.compute32("min"+suffix, x, y), t.compute32("max"+suffix, x, y))
}

func (t *translator) extremeOfTwo() {
	t.set(t.nextRegister(), t.extreme(t.extremeType(), t.integer(), t.integer(), t.predicate()))
}

func (t *translator) extremeOfThree() {
	d, suffix := t.nextRegister(), t.extremeType()
	x, y, z, least := t.integer(), t.integer(), t.integer(), t.predicate()
	t.set(d, t.extreme(suffix, t.extreme(suffix, x, y, least), z, least))
}

func (t *translator) extremeOfSum() {
	d, suffix, x, y := t.nextRegister(), t.extremeType(), t.integer(), t.integer()
	sum := t.plus(x, y)
	if strings.HasSuffix(suffix, "16x2") {
		sum = t.compute32("add.u16x2", x, y)
	}
	t.set(d, t.extreme(suffix, sum, t.integer(), t.predicate()))
}

func (t *translator) absolute() { t.set(t.nextRegister(), t.compute32("abs.s32", t.integer())) }

func (t *translator) dotProduct() {
	name := takeAs(t, map[string]string{"4A": "dp4a", "2A": "dp2a"}) + t.flag("LO", ".lo") + t.flag("HI", ".hi")
	types := map[string]string{"S8": ".s32", "S16": ".s32", "U8": ".u32", "U16": ".u32"}
	name += takeAs(t, types) + takeAs(t, types)
	t.set(t.nextRegister(), t.compute32(name, t.integer(), t.integer(), t.integer()))
}

func (t *translator) distance() {
	t.set(t.nextRegister(), t.compute32("sad"+wordType(!t.Take("U32")), t.integer(), t.integer(), t.integer()))
}

func (t *translator) byteDistances() {
	t.ignore("S8")
	name := "vabsdiff4" + strings.Repeat(wordType(!t.Take("U8")), 3) + t.flag("ACC", ".add")
	t.set(t.nextRegister(), t.compute32(name, t.integer(), t.integer(), t.integer()))
}

// compareIntegers translates ISETP. With .EX it compares upper halves, and takes the outcome for the lower ones where they are equal.
func (t *translator) compareIntegers() {
	relation, signed := strings.ToLower(t.OneOf("EQ", "NE", "LT", "LE", "GT", "GE")), !t.Take("U32")
	t.require(relation != "")
	first, second, x, y := t.nextFlag(), t.nextFlag(), t.integer(), t.integer()
	other, name := t.predicate(), "setp."+relation
	var outcome value
	switch {
	case t.Take("EX"):
		below := t.optionalPredicate()
		if lower := t.from(below, name+".u32"); lower != nil {
			outcome = t.test(name+longType(signed), t.pack(lower[0], x), t.pack(lower[1], y))
		} else {
			outcome = t.choose(t.test("setp.eq.u32", x, y), below, t.test(name+wordType(signed), x, y))
		}
	case signed && t.is(y, 0) && (relation == "lt" || relation == "ge"):
		outcome = t.bitsOf(term{t.isNegative(x), relation == "ge"})
	default:
		outcome = t.test(name+wordType(signed), x, y)
	}
	combine := t.combiner()
	t.set(first, combine(outcome, other))
	t.set(second, combine(t.not(outcome), other))
}

// combiner takes the modifier that says how a comparison's outcome is joined with another predicate.
func (t *translator) combiner() func(x, y value) value {
	t.require(t.in.Has("AND") || t.in.Has("OR") || t.in.Has("XOR"))
	return takeAs(t, map[string]func(x, y value) value{"": t.and, "AND": t.and, "OR": t.or, "XOR": t.xor})
}
