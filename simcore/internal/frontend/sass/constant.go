package sass

import (
	"encoding/binary"
	"fmt"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/frontend/sass/listing"
)

// place is some bytes of a constant bank.
type place struct{ bank, offset, size int }

// driverLayout is where the driver puts things in bank 0, before the kernel's parameters. Any other word there is zero.
type driverLayout struct {
	environment  int // the first of 32 words
	variableBank int // a generic pointer to bank 3
	params       int // a generic pointer to bank 0, or from sm_90 to the parameters in it
}

var (
	voltaLayout  = driverLayout{environment: 0x88, variableBank: 0x50, params: 0x40}
	hopperLayout = driverLayout{environment: 0x40, variableBank: 0xd0, params: 0x198}
)

// The places that all architectures share.
const (
	sharedWindowAt = 0x18
	localWindowAt  = 0x20
	stackPointerAt = 0x28
)

// driverSpecials holds the words of bank 0 that are special registers in PTX.
var driverSpecials = map[int]string{
	0: "%ntid.x", 4: "%ntid.y", 8: "%ntid.z", 0xc: "%nctaid.x", 0x10: "%nctaid.y", 0x14: "%nctaid.z",
	0x2c: "%dynamic_smem_size", 0x30: "%gridid", 0x10c: "%nsmid",
}

// variableBank is the number of the bank that holds __constant__ variables.
const variableBank = 3

// constantWords returns n words of a constant operand.
func (t *translator) constantWords(o *listing.Operand, n int) []value {
	return t.constantPayload(o, payload{[]string{".b32", ".v2.b32", "", ".v4.b32"}[n-1], n}, 4*n)
}

// constantPayload returns the words of a constant operand, zero-extended if it has fewer than four bytes.
func (t *translator) constantPayload(o *listing.Operand, p payload, size int) []value {
	a := o.Address
	t.require(a.Descriptor == listing.None && a.Reference.Symbol == "")
	index := t.plus(t.read(registerOf(listing.Register, a.Base)), t.read(registerOf(listing.UniformRegister, a.Uniform)))
	known, isKnown := t.literal(index)
	if !isKnown {
		return t.indexedConstant(o.Bank, t.plus(index, t.word(uint32(a.Offset))), p)
	}
	words, offset := make([]value, p.words), int(int32(known))+int(a.Offset)
	for i := range words {
		words[i] = t.constant(place{o.Bank, offset + 4*i, min(size, 4)})
	}
	return words
}

// indexedConstant loads from an offset that is not known yet. Unless that is among the parameters, the trace has it as a load.
func (t *translator) indexedConstant(bank int, offset value, p payload) []value {
	words, name, start := t.temporaries(syntax.B32, p.words), "ld.const", t.bankVariable(bank)
	if bank == 0 {
		name = "ld.param"
	}
	if !t.require(start != nil) {
		return words
	}
	load := t.also(name+p.modifiers, written(vector(words...)), at(t.plus(t.extend(offset, false), t.symbol(start, 0)), 0))
	if t.in.Opcode == "LDC" {
		t.main = load
	}
	return words
}

func (t *translator) loadConstant() {
	p, d, size := takeAs(t, payloads), t.nextRegister(), 4
	typ := syntax.TypeNamed(p.modifiers[1:])
	if typ != syntax.NoType {
		size = typ.Bytes()
	}
	words := t.constantPayload(t.next(listing.Constant), p, size)
	if typ.Signed() {
		words[0] = t.field(words[0], 0, uint32(typ.Bits()), true)
	}
	t.setWords(d, words)
}

func (t *translator) symbol(v *syntax.Variable, offset int64) value {
	return t.fixed(syntax.B64, syntax.Operand{Kind: syntax.KindVariable, Variable: v, Offset: offset})
}

func (t *translator) special(name string) value {
	return t.compute32("mov.u32", t.fixed(syntax.B32, syntax.Operand{Kind: syntax.KindSpecial, Name: name}))
}

// constant returns up to four bytes of a bank.
func (t *translator) constant(p place) value {
	if !t.require(p.offset >= 0 && p.offset%p.size == 0) {
		return t.word(0)
	}
	v, known := t.loaded[p]
	switch {
	case known:
	case p.bank == variableBank:
		v = t.variableBytes(p)
	case p.size < 4:
		v = t.field(t.constant(place{p.bank, p.offset &^ 3, 4}), uint32(p.offset%4*8), uint32(8*p.size), false)
	default:
		whole := t.constantLong(p.bank, p.offset&^7)
		v = either(p.offset%8 == 0, t.low, t.high)(whole)
	}
	t.loaded[p] = v
	return v
}

// variableBytes loads from a __constant__ variable, which the host may have changed.
func (t *translator) variableBytes(p place) value {
	for _, member := range t.variables.Relocations {
		v, offset := member.Symbol.Variable, int64(p.offset)-member.Offset
		if offset >= 0 && offset+int64(p.size) <= v.Size() && offset%int64(p.size) == 0 {
			result := t.newValue(syntax.B32)
			t.add(newOp(fmt.Sprint("ld.const.u", 8*p.size), out(result), at(t.symbol(v, 0), offset))).removable = true
			return result
		}
	}
	if p.size == 1 { // padding
		return t.word(0)
	}
	half := p.size / 2
	lower, upper := t.constant(place{p.bank, p.offset, half}), t.constant(place{p.bank, p.offset + half, half})
	return t.or(lower, t.shiftLeft(upper, t.word(uint32(8*half))))
}

// constantLong returns eight aligned bytes of a bank that nothing changes during a launch.
func (t *translator) constantLong(bank, offset int) value {
	p := place{bank, offset, 8}
	if v, known := t.preloaded[p]; known {
		return v
	}
	// The routine's first block loads it, once and for all.
	current, computed := t.block, t.computed
	t.block, t.computed = t.blocks[0], map[computation]value{}
	v := t.loadLong(bank, offset)
	if _, isLiteral := t.literal(v); !isLiteral {
		low, high := t.low(v), t.high(v)
		t.values[v].low, t.values[v].high = low, high
	}
	t.block, t.computed, t.preloaded[p] = current, computed, v
	return v
}

func (t *translator) loadLong(number, offset int) value {
	if number == 0 {
		return t.driverLong(offset)
	}
	bank := t.bank(number)
	if !t.require(bank != nil) {
		return t.long(0)
	}
	for _, r := range bank.Relocations {
		if r.Offset&^7 == offset && t.require(r.Size == 8) {
			return t.addressOf(r.Reference)
		}
	}
	var bytes [8]byte
	copy(bytes[:], bank.Bytes[min(offset, len(bank.Bytes)):])
	return t.long(binary.LittleEndian.Uint64(bytes[:]))
}

func (t *translator) driverLong(offset int) value {
	layout := either(t.Arch >= 90, hopperLayout, voltaLayout)
	switch {
	case offset >= t.ParamBase && t.ParamBytes > 0:
		v := t.newValue(syntax.B64)
		t.require(offset < t.ParamBase+t.ParamBytes)
		t.add(newOp("ld.param.b64", out(v), at(t.symbol(t.bankZero, 0), int64(offset)))).removable = true
		return v
	case offset == sharedWindowAt:
		return t.long(ptx.MachineSharedWindow)
	case offset == localWindowAt:
		return t.long(ptx.Window(syntax.SpaceLocal))
	case offset == layout.variableBank:
		return t.symbol(t.variables, 0)
	case offset == layout.params:
		return t.symbol(t.bankZero, int64(either(t.Arch >= 90, t.ParamBase, 0)))
	}
	word := func(offset int) value {
		switch register := (offset - layout.environment) / 4; {
		case driverSpecials[offset] != "":
			return t.special(driverSpecials[offset])
		case offset == stackPointerAt:
			return t.word(uint32(t.stackBytes))
		case offset >= layout.environment && register < 32:
			return t.special(fmt.Sprintf("%%envreg%d", register))
		}
		return t.clusterWord(offset)
	}
	return t.compute64("mov.b64", word(offset), word(offset+4))
}

// addressOf returns the address that the loader would give a symbol.
func (t *translator) addressOf(r listing.Reference) value {
	return t.fixed(syntax.B64, t.reference(r))
}

// partOf is addressOf for an operand of 32 bits.
func (t *translator) partOf(r listing.Reference) value {
	return either(r.Part == listing.High32, t.high, t.low)(t.addressOf(r))
}
