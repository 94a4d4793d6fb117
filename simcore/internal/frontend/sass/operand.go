package sass

import (
	"math"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/fp"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/frontend/sass/listing"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// nextIs reports whether there is another operand, of one of some kinds.
func (t *translator) nextIs(kinds ...listing.Kind) bool {
	return len(t.left) > 0 && slices.Contains(kinds, t.left[0].Kind)
}

func (t *translator) nextIsPredicate() bool {
	return t.nextIs(listing.Predicate, listing.UniformPredicate)
}

// next takes an operand, which must be of one of some kinds.
func (t *translator) next(kinds ...listing.Kind) *listing.Operand {
	if !t.require(t.nextIs(kinds...)) {
		t.left = nil
		zero := listing.Address{Base: listing.RZ, Scale: 1, Uniform: listing.URZ, Descriptor: listing.None}
		return &listing.Operand{Kind: kinds[0], Number: listing.RZ, Address: zero}
	}
	o := &t.left[0]
	t.left = t.left[1:]
	return o
}

// nextRegister takes a general or uniform register, as a destination or as the first of several sources.
func (t *translator) nextRegister() register {
	o := t.next(listing.Register, listing.UniformRegister)
	t.require(!o.Negate && !o.Absolute && !o.Not)
	return registerOf(o.Kind, o.Number)
}

// nextFlag takes a predicate as a destination.
func (t *translator) nextFlag() register {
	o := t.next(listing.Predicate, listing.UniformPredicate)
	return registerOf(o.Kind, o.Number)
}

// optionalFlag is nextFlag for one that the listing leaves out if it is PT.
func (t *translator) optionalFlag() register {
	if t.nextIsPredicate() {
		return t.nextFlag()
	}
	return discarded
}

// immediate takes an integer.
func (t *translator) immediate() int64 { return t.next(listing.Integer).Int }

// predicate takes a predicate as a source.
func (t *translator) predicate() value {
	return t.predicateOf(t.next(listing.Predicate, listing.UniformPredicate))
}

// optionalPredicate is predicate for one that the listing leaves out if it is PT.
func (t *translator) optionalPredicate() value {
	if t.nextIsPredicate() {
		return t.predicate()
	}
	return t.truth(true)
}

func (t *translator) predicateOf(o *listing.Operand) value {
	r := registerOf(o.Kind, o.Number)
	if r == discarded {
		return t.truth(!o.Not)
	}
	return t.bitsOf(term{t.read(r), o.Not})
}

// source takes an operand of arithmetic that has so many words, and may have one of some suffixes.
func (t *translator) source(words int, suffixes ...string) *listing.Operand {
	o := t.next(listing.Register, listing.UniformRegister, listing.Integer, listing.Float, listing.Constant, listing.Symbolic)
	for _, suffix := range o.Suffixes {
		t.require(slices.Contains(suffixes, suffix))
	}
	if sources := &t.described.Sources; t.position < len(sources) && t.described.Class != trace.Nop && t.described.Class < trace.Shuffle && o.Kind == listing.Register && o.Number != listing.RZ {
		sources[t.position] = trace.Source{Register: uint8(o.Number), Count: uint8(words), Reuse: o.Reuse}
	}
	t.position++
	return o
}

// wordOf returns the 32 bits of a source as they are stored.
func (t *translator) wordOf(o *listing.Operand) value {
	switch o.Kind {
	case listing.Integer:
		return t.word(uint32(o.Int))
	case listing.Float:
		if math.IsNaN(o.Float) {
			return t.word(t.encodedImmediate())
		}
		return t.word(math.Float32bits(float32(o.Float)))
	case listing.Constant:
		return t.constantWords(o, 1)[0]
	case listing.Symbolic:
		return t.partOf(o.Reference)
	default:
		return t.read(registerOf(o.Kind, o.Number))
	}
}

// encodedImmediate returns the bits of the instruction's immediate, which the text of a NaN lacks.
func (t *translator) encodedImmediate() uint32 { return uint32(t.in.Encoding[0] >> 32) }

// longOf is wordOf for 64 bits.
func (t *translator) longOf(o *listing.Operand) value {
	switch o.Kind {
	case listing.Integer:
		return t.long(uint64(o.Int))
	case listing.Float:
		if math.IsNaN(o.Float) {
			return t.long(uint64(t.encodedImmediate()) << 32)
		}
		return t.long(math.Float64bits(o.Float))
	case listing.Constant:
		words := t.constantWords(o, 2)
		return t.pack(words[0], words[1])
	default:
		t.require(o.Kind != listing.Symbolic)
		return t.readLong(registerOf(o.Kind, o.Number))
	}
}

// term takes a word that is added.
func (t *translator) term() term {
	o := t.source(1)
	t.require(!o.Absolute)
	return term{t.wordOf(o), o.Negate || o.Not}
}

// integer takes a word, which may be negated or inverted.
func (t *translator) integer() value { return t.integerOf(t.source(1)) }

func (t *translator) integerOf(o *listing.Operand) value {
	if t.require(!o.Absolute); o.Negate {
		return t.negative(t.wordOf(o))
	}
	return t.bitsOf(term{t.wordOf(o), o.Not})
}

// partSuffixes select a byte or a half of a word.
var partSuffixes = []string{"B0", "B1", "B2", "B3", "H0", "H1"}

// firstBit returns where the part of a word starts that an operand selects.
func firstBit(o *listing.Operand) uint32 {
	for i, suffix := range partSuffixes {
		if o.Has(suffix) {
			return [...]uint32{0, 8, 16, 24, 0, 16}[i]
		}
	}
	return 0
}

// float takes a floating-point number of a type. One of 16 bits may be either half of a word.
func (t *translator) float(typ syntax.Type) value {
	switch typ.Bits() {
	case 64:
		o := t.source(2)
		return t.withSign(o, typ, t.longOf(o))
	case 32:
		o := t.source(1)
		return t.withSign(o, typ, t.wordOf(o))
	}
	o := t.source(1, "H0", "H1")
	if o.Kind == listing.Float {
		return t.word(uint32(typ.Format().Encode(o.Float, fp.Nearest)))
	}
	return t.withSign(o, typ, t.shiftRight(t.wordOf(o), t.word(firstBit(o)), false))
}

func (t *translator) single() value { return t.float(syntax.F32) }

// withSign applies an operand's bars and minus sign to its value.
func (t *translator) withSign(o *listing.Operand, typ syntax.Type, v value) value {
	if t.require(!o.Not); typ.Element().Bits() == 16 {
		const signs = 0x80008000
		return t.xor(t.and(v, t.word(^either[uint32](o.Absolute, signs, 0))), t.word(either[uint32](o.Negate, signs, 0)))
	}
	if o.Absolute {
		v = t.compute(t.values[v].typ, "abs."+typ.String(), v)
	}
	if o.Negate {
		v = t.compute(t.values[v].typ, "neg."+typ.String(), v)
	}
	return v
}

// setAs is set for a value of either width.
func (t *translator) setAs(first register, v value) {
	if t.values[v].typ == syntax.B64 {
		t.setLong(first, v)
	} else {
		t.set(first, v)
	}
}

// holder returns the type of the values that hold a number.
func holder(typ syntax.Type) syntax.Type { return either(typ.Bits() > 32, syntax.B64, syntax.B32) }

// upperWordOfDouble takes a word, and returns the double that it is the upper half of.
func (t *translator) upperWordOfDouble() value {
	if t.nextIs(listing.Float) {
		return t.longOf(t.source(1))
	}
	return t.pack(t.word(0), t.single())
}
