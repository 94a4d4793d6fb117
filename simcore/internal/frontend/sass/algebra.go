package sass

import (
	"math"
	"math/bits"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
)

// This file builds integer arithmetic in its simplest form. Above all it puts together again the values of
// 64 bits that the assembler has cut in halves: the executor and package affine follow an address best as one value.

// literalLast orders the sources of an operation that commutes.
func (b *builder) literalLast(x, y value) (value, value) {
	if _, ok := b.literal(x); ok {
		return y, x
	}
	return x, y
}

// typed returns the mnemonic for the width of a value: narrow for 32 bits or a predicate, and wide for 64.
func (b *builder) typed(v value, narrow, wide string) (syntax.Type, string) {
	if typ := b.values[v].typ; typ != syntax.B64 {
		return typ, narrow
	}
	return syntax.B64, wide
}

func (b *builder) plus(x, y value) value {
	if x, y = b.literalLast(x, y); b.is(y, 0) {
		return x
	}
	for _, terms := range [][2]value{{x, y}, {y, x}} {
		if factors := b.from(terms[0], "mul.wide.s32", "mul.wide.u32"); factors != nil {
			return b.compute64("mad"+b.values[terms[0]].def.name[3:], factors[0], factors[1], terms[1])
		}
	}
	typ, name := b.typed(x, "add.s32", "add.s64")
	return b.compute(typ, name, x, y)
}

func (b *builder) minus(x, y value) value {
	if b.is(y, 0) {
		return x
	}
	typ, name := b.typed(x, "sub.s32", "sub.s64")
	return b.compute(typ, name, x, y)
}

func (b *builder) negative(x value) value { return b.minus(b.number(b.values[x].typ, 0), x) }

// exponent returns n if a value is the literal 2^n.
func (b *builder) exponent(v value) (n uint32, ok bool) {
	number, ok := b.literal(v)
	return uint32(bits.TrailingZeros64(number)), ok && bits.OnesCount64(number) == 1
}

// times returns the lower half of a product of words.
func (b *builder) times(x, y value) value {
	if x, y = b.literalLast(x, y); b.is(y, 0) || b.is(x, 0) {
		return b.word(0)
	}
	if n, ok := b.exponent(y); ok {
		return b.shiftLeft(x, b.word(n))
	}
	return b.compute32("mul.lo.s32", x, y)
}

func (b *builder) wideProduct(x, y value, signed bool) value {
	switch x, y = b.literalLast(x, y); {
	case b.is(y, 0):
		return b.long(0)
	case b.is(y, 1):
		return b.extend(x, signed)
	}
	return b.compute64("mul.wide"+wordType(signed), x, y)
}

func wordType(signed bool) string { return either(signed, ".s32", ".u32") }
func longType(signed bool) string { return either(signed, ".s64", ".u64") }

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func (b *builder) extend(x value, signed bool) value {
	return b.compute64(either(signed, "cvt.s64.s32", "cvt.u64.u32"), x)
}

// extension returns the word that 64 bits are an extension of, or none.
func (b *builder) extension(v value) (x value, signed bool) {
	if sources := b.from(v, "cvt.s64.s32"); sources != nil {
		return sources[0], true
	}
	if sources := b.from(v, "cvt.u64.u32"); sources != nil {
		return sources[0], false
	}
	return none, false
}

// sign returns a word filled with the sign bit of another.
func (b *builder) sign(x value) value { return b.shiftRight(x, b.word(31), true) }

func (b *builder) shiftLeft(x, n value) value {
	if b.is(n, 0) || b.is(x, 0) {
		return x
	}
	if narrow, signed := b.extension(x); narrow != none {
		if count, ok := b.literal(n); ok && count < 31 {
			return b.wideProduct(narrow, b.word(1<<count), signed)
		}
	}
	typ, name := b.typed(x, "shl.b32", "shl.b64")
	return b.compute(typ, name, x, n)
}

func (b *builder) shiftRight(x, n value, signed bool) value {
	if b.is(n, 0) || b.is(x, 0) {
		return x
	}
	typ, name := b.typed(x, "shr"+wordType(signed), "shr"+longType(signed))
	return b.compute(typ, name, x, n)
}

// low returns the lower half of 64 bits.
func (b *builder) low(v value) value {
	if known := b.values[v].low; known != none {
		return known
	}
	if sources := b.from(v, "cvt.s64.s32", "cvt.u64.u32", "mov.b64"); sources != nil && b.values[sources[0]].typ == syntax.B32 {
		return sources[0]
	}
	if sources := b.from(v, "shl.b64"); sources != nil {
		return b.shiftLeft(b.low(sources[0]), sources[1])
	}
	if factors := b.from(v, "mul.wide.s32", "mul.wide.u32"); factors != nil {
		return b.times(factors[0], factors[1])
	}
	return b.compute32("cvt.u32.u64", v)
}

// high returns the upper half of 64 bits.
func (b *builder) high(v value) value {
	if known := b.values[v].high; known != none {
		return known
	}
	if halves := b.from(v, "mov.b64"); len(halves) == 2 {
		return halves[1]
	}
	if x, signed := b.extension(v); signed {
		return b.sign(x)
	} else if x != none {
		return b.word(0)
	}
	def, name := b.values[v].def, ""
	if def != nil {
		name = def.name
	}
	var upper value
	switch signed := len(name) > 3 && name[len(name)-3] == 's'; name {
	case "shr.s64", "shr.u64":
		return b.shiftRight(b.high(def.sources[0]), def.sources[1], signed)
	case "mul.wide.s32", "mul.wide.u32":
		if n, ok := b.exponent(def.sources[1]); ok && n < 31 {
			return b.shiftRight(def.sources[0], b.word(32-n), signed)
		}
		upper = b.compute32("mul.hi"+wordType(signed), def.sources[:2]...)
	case "mad.wide.s32", "mad.wide.u32":
		if addend := def.sources[2]; b.is(b.low(addend), 0) {
			return b.plus(b.high(b.wideProduct(def.sources[0], def.sources[1], signed)), b.high(addend))
		}
		fallthrough
	default:
		upper = b.compute32("shr.s64", v, b.word(32))
	}
	if b.values[upper].def != nil {
		b.values[upper].highOf = v
	}
	return upper
}

// pack returns the 64 bits that have these halves.
func (b *builder) pack(low, high value) value {
	if whole := b.wholeOf(low, high); whole != none {
		return whole
	}
	if x, y := b.from(low, "selp.b32"), b.from(high, "selp.b32"); x != nil && y != nil && x[2] == y[2] {
		return b.choose(x[2], b.pack(x[0], y[0]), b.pack(x[1], y[1]))
	}
	return b.compute64("mov.b64", low, high)
}

// wholeOf is pack for halves that are known to belong together. It returns none for others.
func (b *builder) wholeOf(low, high value) value {
	if whole := b.values[high].highOf; whole != none && b.low(whole) == low {
		return whole
	}
	if whole := b.from(low, "cvt.u32.u64"); whole != nil && b.high(whole[0]) == high {
		return whole[0]
	}
	if b.is(high, 0) {
		return b.extend(low, false)
	}
	shifted := b.from(high, "shr.s32", "shr.u32")
	if shifted == nil {
		return none
	}
	n, ok := b.literal(shifted[1])
	switch signed := b.values[high].def.name == "shr.s32"; {
	case !ok || n >= 32:
	case signed && n == 31 && shifted[0] == low:
		return b.extend(low, true)
	case b.shiftLeft(shifted[0], b.word(32-uint32(n))) == low:
		return b.shiftLeft(b.extend(shifted[0], signed), b.word(32-uint32(n)))
	}
	return none
}

// choose returns yes where a predicate holds, and no elsewhere.
func (b *builder) choose(p, yes, no value) value {
	p, negated := b.polarity(p)
	if negated {
		yes, no = no, yes
	}
	switch yes, no = b.assuming(p, true, yes), b.assuming(p, false, no); {
	case b.is(p, 1) || yes == no:
		return yes
	case b.is(p, 0):
		return no
	}
	typ, name := b.typed(yes, "selp.b32", "selp.b64")
	return b.compute(typ, name, yes, no, p)
}

// polarity returns the predicate that another is, or is the opposite of.
func (b *builder) polarity(p value) (plain value, negated bool) {
	if sources := b.from(p, "not.pred"); sources != nil {
		return sources[0], true
	}
	return p, false
}

// assuming returns a value that equals v in the lanes where a predicate has a certain truth. That keeps
// an address that is computed under a guard apart from whatever its register held before.
func (b *builder) assuming(p value, holds bool, v value) value {
	p, negated := b.polarity(p)
	if choices := b.from(v, "selp.b32", "selp.b64"); choices != nil && choices[2] == p {
		return choices[either(holds != negated, 0, 1)]
	}
	return v
}

func (b *builder) ones(typ syntax.Type) value { return b.number(typ, math.MaxUint64) }

func (b *builder) not(x value) value {
	if sources := b.from(x, "not.pred", "not.b32"); sources != nil {
		return sources[0]
	}
	typ := b.values[x].typ
	return b.compute(typ, "not."+typ.String(), x)
}

func (b *builder) and(x, y value) value {
	typ := b.values[x].typ
	switch x, y = b.literalLast(x, y); {
	case y == b.ones(typ) || x == y:
		return x
	case b.is(y, 0):
		return y
	}
	return b.compute(typ, "and."+typ.String(), x, y)
}

func (b *builder) or(x, y value) value {
	typ := b.values[x].typ
	switch x, y = b.literalLast(x, y); {
	case b.is(y, 0) || x == y:
		return x
	case y == b.ones(typ):
		return y
	}
	return b.compute(typ, "or."+typ.String(), x, y)
}

func (b *builder) xor(x, y value) value {
	typ := b.values[x].typ
	switch x, y = b.literalLast(x, y); {
	case b.is(y, 0):
		return x
	case y == b.ones(typ):
		return b.not(x)
	}
	return b.compute(typ, "xor."+typ.String(), x, y)
}

// asWord returns 1 where a predicate holds, and 0 elsewhere.
func (b *builder) asWord(p value) value { return b.choose(p, b.word(1), b.word(0)) }

func (b *builder) isNonzero(x value) value { return b.test("setp.ne.s32", x, b.word(0)) }

// isNegative tests the sign. That of an exclusive or, by which a division finds its own, is worked out from the two signs.
func (b *builder) isNegative(x value) value {
	if sources := b.from(x, "xor.b32"); sources != nil {
		return b.xor(b.isNegative(sources[0]), b.isNegative(sources[1]))
	}
	return b.test("setp.lt.s32", x, b.word(0))
}

// field returns so many bits of a word from the given one, extended.
func (b *builder) field(x value, first, size uint32, signed bool) value {
	switch {
	case first+size >= 32:
		return b.shiftRight(x, b.word(first), signed)
	case signed:
		return b.shiftRight(b.shiftLeft(x, b.word(32-first-size)), b.word(32-size), true)
	}
	return b.and(b.shiftRight(x, b.word(first), false), b.word(1<<size-1))
}

// permute returns the bytes of x and y that the nibbles of a selector name.
func (b *builder) permute(x, y value, selector uint32) value {
	return b.compute32("prmt.b32", x, y, b.word(selector))
}
