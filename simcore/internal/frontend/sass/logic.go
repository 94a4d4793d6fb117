package sass

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/frontend/sass/listing"
)

var logicOpcodes = opcodeTable{
	"MOV": (*translator).move, "UMOV": (*translator).move, "R2UR": (*translator).moveToUniform,
	"SEL": (*translator).selectWord, "USEL": (*translator).selectWord,
	"LOP3": (*translator).bitwise, "ULOP3": (*translator).bitwise,
	"PLOP3": (*translator).predicateLogic, "UPLOP3": (*translator).predicateLogic,
	"SHF": (*translator).funnelShift, "USHF": (*translator).funnelShift,
	"PRMT": (*translator).permuteBytes, "UPRMT": (*translator).permuteBytes,
	"SGXT": (*translator).extendField, "USGXT": (*translator).extendField,
	"BMSK": (*translator).bitMask, "UBMSK": (*translator).bitMask,
	"FLO": (*translator).findLeadingOne, "UFLO": (*translator).findLeadingOne,
	"POPC": unary("popc.b32"), "UPOPC": unary("popc.b32"), "BREV": unary("brev.b32"), "UBREV": unary("brev.b32"),
	"P2R": (*translator).packPredicates, "UP2UR": (*translator).packPredicates,
	"R2P": (*translator).unpackPredicates, "UR2UP": (*translator).unpackPredicates,
}

func unary(name string) func(*translator) {
	return func(t *translator) { t.set(t.nextRegister(), t.compute32(name, t.integer())) }
}

func (t *translator) move() {
	t.position = 1 // its only source is B
	t.set(t.nextRegister(), t.integer())
}

// moveToUniform translates R2UR. Unless it has a predicate for the lanes that differ from the first, they all agree.
func (t *translator) moveToUniform() {
	differs, accumulates, d, x := t.optionalFlag(), t.Take("OR"), t.nextRegister(), t.integer()
	if differs == discarded {
		t.set(d, x)
		return
	}
	first, lane := t.newValue(syntax.B32), t.compute32("clz.b32", t.compute32("brev.b32", t.lanesWith(t.guard)))
	t.add(newOp("shfl.idx.b32", out(first), in(x), in(lane), in(t.word(31))))
	outcome := t.test("setp.ne.u32", x, first)
	if accumulates {
		outcome = t.or(outcome, t.read(differs))
	}
	t.set(d, first)
	t.set(differs, outcome)
}

func (t *translator) selectWord() {
	d, yes, no := t.nextRegister(), t.integer(), t.integer()
	t.set(d, t.choose(t.predicate(), yes, no))
}

func (t *translator) bitwise() {
	t.require(t.Take("LUT"))
	flag, d := t.optionalFlag(), t.nextRegister()
	result := t.lookUp([3]value{t.integer(), t.integer(), t.integer()}, uint8(t.immediate()))
	t.set(d, result)
	t.set(flag, either(t.Take("PAND"), t.and, t.or)(t.isNonzero(result), t.predicate()))
}

func (t *translator) predicateLogic() {
	t.require(t.Take("LUT"))
	first, second := t.nextFlag(), t.nextFlag()
	var inputs [3]value
	for i := range inputs {
		if t.nextIsPredicate() {
			inputs[i] = t.predicate()
		} else {
			inputs[i] = t.isNegative(t.wordOf(t.source(1, "SIGN")))
		}
	}
	t.set(first, t.lookUp(inputs, uint8(t.immediate())))
	t.set(second, t.lookUp(inputs, uint8(t.immediate())))
}

// cofactors returns the truth tables that remain when the i-th input is 0, and when it is 1.
func cofactors(table uint8, i int) (unset, set uint8) {
	mask, distance := [...]uint8{0xf0, 0xcc, 0xaa}[i], 4>>i
	unset, set = table&^mask, table&mask
	return unset | unset<<distance, set | set>>distance
}

// lookUp returns the function of three words or predicates that has a truth table. It uses and, or
// and xor wherever those are about as short, since package affine can follow them.
func (b *builder) lookUp(inputs [3]value, table uint8) value {
	typ := b.values[inputs[0]].typ
	for i, x := range inputs {
		if unset, set := cofactors(table, i); b.is(x, 0) {
			table = unset
		} else if x == b.ones(typ) {
			table = set
		}
	}
	if table == 0 || table == 0xff {
		return b.number(typ, uint64(int8(table)))
	}
	for _, inverted := range []bool{false, true} {
		for i, x := range slices.Backward(inputs[:]) {
			unset, set := cofactors(table, i)
			if inverted {
				unset, set = set, unset
			}
			switch {
			case unset == 0:
				return b.and(b.lookUp(inputs, set), b.bitsOf(term{x, inverted}))
			case set == 0xff:
				return b.or(b.lookUp(inputs, unset), b.bitsOf(term{x, inverted}))
			case unset == ^set && inverted:
				return b.xor(b.lookUp(inputs, set), x)
			}
		}
	}
	for i, x := range inputs {
		_, isLiteral := b.literal(x)
		if unset, set := cofactors(table, i); unset != set && (isLiteral || typ == syntax.Pred) {
			return b.or(b.and(b.lookUp(inputs, set), x), b.and(b.lookUp(inputs, unset), b.not(x)))
		}
	}
	return b.compute32("lop3.b32", inputs[0], inputs[1], inputs[2], b.word(uint32(table)))
}

// funnelShift translates SHF, which shifts 64 bits and keeps one half.
func (t *translator) funnelShift() {
	left, typ := t.OneOf("L", "R") == "L", t.OneOf("U32", "S32", "U64", "S64")
	if !t.require(typ != "") {
		return
	}
	signed, width, upper := typ[0] == 'S', either[uint32](typ[1:] == "64", 64, 32), t.Take("HI")
	d, low, n, high := t.nextRegister(), t.integer(), t.integer(), t.integer()
	if t.Take("W") {
		n = t.and(n, t.word(width-1))
	} else if left == upper && width == 32 {
		n = t.compute32("min.u32", n, t.word(width))
	}
	switch {
	case left && upper:
		t.set(d, t.high(t.shiftLeft(t.pack(low, high), n)))
	case left:
		t.set(d, t.shiftLeft(low, n))
	case upper:
		t.set(d, t.shiftRight(high, n, signed))
	default:
		t.set(d, t.low(t.shiftRight(t.pack(low, high), n, signed)))
	}
}

func (t *translator) permuteBytes() {
	mode := t.OneOf("F4E", "B4E", "RC8", "ECL", "ECR", "RC16")
	d, x, selector, y := t.nextRegister(), t.integer(), t.integer(), t.integer()
	if nibbles, ok := t.literal(selector); ok && mode == "" {
		t.set(d, t.fixedPermutation(x, y, uint32(uint16(nibbles))))
	} else {
		t.set(d, t.compute32(strings.TrimSuffix("prmt.b32."+strings.ToLower(mode), "."), x, y, selector))
	}
}

// fixedPermutation is permute, with the selectors that extend a part of x spelled as arithmetic.
func (b *builder) fixedPermutation(x, y value, selector uint32) value {
	const ofSecond = 0x4444
	fromY := uint32(bits.OnesCount32(selector & ofSecond))
	switch kept := 4 - fromY; {
	case selector == 0x9910:
		return b.field(x, 0, 16, true)
	case selector == 0x8880:
		return b.field(x, 0, 8, true)
	case b.is(y, 0) && kept > 0 && selector&(1<<(4*kept)-1) == 0x3210&(1<<(4*kept)-1):
		return b.field(x, 0, 8*kept, false)
	}
	return b.permute(x, y, selector)
}

func (t *translator) extendField() {
	signed, mode := !t.Take("U32"), either(t.Take("W"), ".wrap", ".clamp")
	d, x, size := t.nextRegister(), t.integer(), t.integer()
	if n, ok := t.literal(size); ok && n > 0 && n < 32 {
		t.set(d, t.field(x, 0, uint32(n), signed))
	} else {
		t.set(d, t.compute32("szext"+mode+wordType(signed), x, size))
	}
}

func (t *translator) bitMask() {
	t.set(t.nextRegister(), t.compute32(either(t.Take("W"), "bmsk.wrap.b32", "bmsk.clamp.b32"), t.integer(), t.integer()))
}

func (t *translator) findLeadingOne() {
	d, found := t.nextRegister(), t.optionalFlag()
	position := t.compute32("bfind"+t.flag("SH", ".shiftamt")+wordType(!t.Take("U32")), t.integer())
	t.set(d, position)
	t.set(found, t.not(t.isNegative(position)))
}

// predicateFile takes PR or UPR, and returns the kind of its predicates.
func (t *translator) predicateFile() listing.Kind {
	return either(t.next(listing.Word).Name == "UPR", listing.UniformPredicate, listing.Predicate)
}

// packPredicates translates P2R, which replaces some bits of a byte by the predicates of the same numbers.
func (t *translator) packPredicates() {
	first := 8 * uint32(max(slices.Index(partSuffixes, t.OneOf(partSuffixes[:4]...)), 0))
	d, file, rest, mask := t.nextRegister(), t.predicateFile(), t.integer(), uint32(uint8(t.immediate()))
	result := t.and(rest, t.word(^(mask << first)))
	for number := range listing.PT {
		if mask>>number&1 != 0 {
			result = t.or(result, t.choose(t.read(registerOf(file, number)), t.word(1<<number<<first), t.word(0)))
		}
	}
	t.set(d, result)
}

func (t *translator) unpackPredicates() {
	file, o, mask := t.predicateFile(), t.source(1, partSuffixes[:4]...), int64(0xff)
	if t.nextIs(listing.Integer) {
		mask = t.immediate()
	}
	for number := range listing.PT {
		if mask>>number&1 != 0 {
			t.set(registerOf(file, number), t.bitOf(t.wordOf(o), uint32(number)+firstBit(o)))
		}
	}
}

// bitOf returns a bit of a word as a predicate.
func (b *builder) bitOf(x value, bit uint32) value { return b.isNonzero(b.and(x, b.word(1<<bit))) }
