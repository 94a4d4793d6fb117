package syntax

import (
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"
)

// Limits on declarations. They keep sizes from overflowing; what a launch may really use is
// the executor's to say.
const (
	maxElements     = 1 << 48
	maxInitialBytes = 1 << 28
	maxRegisters    = 1 << 24
	maxNumbered     = 1 << 16 // variables that a file declares as "name<count>"
	maxAlign        = 1 << 20
)

// declared is what the names of one declaration have in common.
type declared struct {
	Variable
	vector int
}

// declaration parses variables or registers, up to the semicolon.
func (p *parser) declaration(extern bool) {
	common := p.qualifiers()
	common.Extern = extern
	if common.Space == SpaceReg && p.function == nil {
		p.failAt(common.Line, "registers are declared inside a function")
	}
	p.list(";", func() {
		name := p.expectKind(tokenName, "a name").text
		switch {
		case p.accept("<"):
			p.numbered(common, name)
		case common.Space == SpaceReg:
			p.declare(name, common.Line, common.registers())
		default:
			p.declareVariable(p.variable(common, name))
		}
	})
}

func (d *declared) registers() *binding { return &binding{registerType: d.Type, vector: d.vector} }

// numbered declares name0, name1 and so on, given as "name<count>".
func (p *parser) numbered(common declared, name string) {
	count := p.literal().bits
	p.expect(">")
	limit := uint64(maxNumbered - p.numberedVariables)
	if common.Space == SpaceReg {
		limit = maxRegisters
	}
	switch {
	case count > limit:
		p.failAt(common.Line, "%s<%d> is over the limit of %d names; declare only those in use", name, count, limit)
	case common.Space == SpaceReg:
		family := common.registers()
		family.count = int(count)
		p.declare(name+"<>", common.Line, family)
	default:
		p.numberedVariables += int(count)
		for i := range int(count) {
			v := common.Variable
			v.Name = name + strconv.Itoa(i)
			p.declareVariable(&v)
		}
	}
}

func (p *parser) declareVariable(v *Variable) {
	if earlier := p.scope.names[v.Name]; earlier != nil && earlier.operand.Kind == KindVariable {
		if old := earlier.operand.Variable; old.Extern || v.Extern {
			if !v.Extern {
				*old = *v
			}
			return
		}
	}
	p.declare(v.Name, v.Line, &binding{operand: Operand{Kind: KindVariable, Variable: v}})
	if p.function != nil {
		p.function.Variables = append(p.function.Variables, v)
	} else {
		p.module.Variables = append(p.module.Variables, v)
	}
}

func (p *parser) parameters() []*Variable {
	var params []*Variable
	p.list(")", func() {
		common := p.qualifiers()
		v := p.variable(common, p.expectKind(tokenName, "a parameter name").text)
		params = append(params, v)
		switch {
		case v.Space == SpaceParam:
			p.declare(v.Name, v.Line, &binding{operand: Operand{Kind: KindVariable, Variable: v}})
		case v.Space == SpaceReg && !v.Array && !p.function.Entry:
			b := common.registers()
			p.declare(v.Name, v.Line, b)
			v.Register = p.register(b, v.Name)
		default:
			p.failAt(v.Line, "parameter %s must be in .param, or be a scalar or vector .reg of a .func", v.Name)
		}
	})
	return params
}

// qualifiers parses the space, alignment and type in front of a name.
func (p *parser) qualifiers() declared {
	d := declared{Variable: Variable{Line: p.tok.line}, vector: 1}
	if p.accept(".tex") {
		d.Space = SpaceGlobal
	} else if d.Space = SpaceNamed(strings.TrimPrefix(p.tok.text, ".")); d.Space != SpaceGeneric && p.tok.kind == tokenDirective {
		p.next()
	} else {
		p.fail("expected a declaration, found %s", p.tok)
	}
	if p.accept("[") { // a constant bank, before PTX 2.2
		p.skipTo("]")
	}
	for p.attribute(); p.tok.kind == tokenDirective; p.attribute() {
		p.qualifier(&d, p.next())
	}
	if d.Type == NoType {
		p.fail("expected a type, found %s", p.tok)
	}
	d.Count = int64(d.vector)
	d.Align = max(d.Align, d.Size(), 1)
	return d
}

func (p *parser) qualifier(d *declared, t token) {
	switch name := t.text[1:]; {
	case name == "align":
		align := p.count()
		if bits.OnesCount(uint(align)) != 1 || align > maxAlign {
			p.failAt(t.line, ".align takes a power of two up to the limit of %d", maxAlign)
		} else if !d.Pointer { // after .ptr it describes what is pointed at
			d.Align = int64(align)
		}
	case name == "v2" || name == "v4" || name == "v8":
		d.vector = int(name[1] - '0')
	case name == "ptr":
		d.Pointer = true
	case d.Pointer && (SpaceNamed(name) != SpaceGeneric || TypeNamed(name).Opaque()):
	case d.Type == NoType && TypeNamed(name) != NoType:
		d.Type = TypeNamed(name)
	default:
		p.failAt(t.line, "unexpected %s in a declaration", t)
	}
}

// attribute skips ".attribute(...)", which concerns only the driver.
func (p *parser) attribute() {
	if !p.accept(".attribute") {
		return
	}
	p.expect("(")
	p.list(")", func() {
		p.expectKind(tokenDirective, "an attribute")
		if p.accept("(") {
			p.skipTo(")")
		}
	})
}

// variable parses the dimensions and initial value that follow a name.
func (p *parser) variable(common declared, name string) *Variable {
	v := &common.Variable
	v.Name = name
	var dimensions []int64
	for p.accept("[") {
		v.Array = true
		size := int64(0)
		if p.tok.text != "]" {
			size = p.integer()
		}
		p.expect("]")
		if size < 0 || size > maxElements/v.Count {
			p.failAt(v.Line, "%s is over the limit of 2^48 elements; declare a smaller array", name)
			return v
		}
		dimensions = append(dimensions, size)
		v.Count *= max(size, 1)
	}
	unsized := v.Array && dimensions[0] == 0
	if common.vector > 1 {
		dimensions = append(dimensions, int64(common.vector))
	}
	row, end := v.Count, int64(0)
	if unsized {
		v.Count = maxElements / row * row
		dimensions[0] = v.Count / row
	}
	switch {
	case !p.accept("="):
	case v.Type.Opaque(): // sampler settings
		p.expect("{")
		p.skipTo("}")
	default:
		end = p.initialiser(v, 0, v.Count, dimensions)
	}
	if unsized {
		v.Count = (end + row - 1) / row * row
	}
	return v
}

// initialiser parses the value of the count elements of v from index at, and returns the
// index after the last one given.
func (p *parser) initialiser(v *Variable, at, count int64, dimensions []int64) int64 {
	defer p.nest()()
	if !p.accept("{") {
		p.initialElement(v, at)
		return at + 1
	}
	row, end := count, at+count
	if len(dimensions) > 0 {
		row, dimensions = max(count/max(dimensions[0], 1), 1), dimensions[1:]
	}
	p.list("}", func() {
		switch {
		case at >= end:
			p.fail("too many initial values for %s", v.Name)
		case p.tok.text == "{":
			p.initialiser(v, at, row, dimensions)
			at += row
		default:
			p.initialElement(v, at)
			at++
		}
	})
	return at
}

func (p *parser) initialElement(v *Variable, index int64) {
	size := int64(v.Type.Bytes())
	offset := index * size
	if p.tok.kind == tokenName {
		v.Relocations = append(v.Relocations, p.relocation(offset))
		return
	}
	value := p.expression().operand()
	if p.accept("(") { // a mask picks one byte
		shift := bits.TrailingZeros64(value.Bits)
		if p.tok.kind == tokenName {
			r := p.relocation(offset)
			r.Shift = shift
			v.Relocations = append(v.Relocations, r)
			value.Bits = 0
		} else {
			value.Bits = uint64(p.integer()) & value.Bits >> shift
		}
		p.expect(")")
	}
	if growth := offset + size - int64(len(v.Data)); growth > 0 {
		if p.initialBytes += growth; p.initialBytes > maxInitialBytes {
			p.fail("initial values are over the limit of %d MiB; pass the data in a buffer", maxInitialBytes>>20)
			return
		}
		v.Data = append(v.Data, make([]byte, growth)...)
	}
	copy(v.Data[offset:offset+size], binary.LittleEndian.AppendUint64(make([]byte, 0, 8), value.As(v.Type)))
}

func (p *parser) relocation(offset int64) Relocation {
	r := Relocation{Offset: offset, Generic: p.accept("generic")}
	if r.Generic {
		p.expect("(")
	}
	r.Symbol = p.symbol()
	if r.Generic {
		p.expect(")")
	}
	r.Symbol.Offset = p.displacement()
	return r
}
