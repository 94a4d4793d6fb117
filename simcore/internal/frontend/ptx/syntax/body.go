package syntax

import "strings"

// block parses statements up to and including the closing brace.
func (p *parser) block() {
	defer p.nest()()
	for p.until("}") {
		switch {
		case p.accept("{"):
			p.openScope()
			p.block()
			p.closeScope()
		case p.annotation():
		case p.tok.kind == tokenDirective:
			p.declaration(p.linkage())
		default:
			p.statement()
		}
	}
}

func (p *parser) statement() {
	start := p.tok
	in := Instruction{Line: start.line, Source: p.source}
	if p.accept("@") {
		guard := p.operand(false)
		if guard.Kind != KindRegister || p.function.Registers[guard.Reg].Type != Pred {
			p.failAt(start.line, "a guard must be a declared .pred register")
		}
		in.Guard = &guard
	}
	in.Op = p.expectKind(tokenName, "an instruction").text
	if in.Guard == nil && p.accept(":") {
		p.label(start)
		return
	}
	for p.tok.kind == tokenDirective {
		in.Modifiers = append(in.Modifiers, p.next().text[1:])
	}
	for more := p.tok.text != ";"; more; more = p.accept(",") {
		o := p.operand(in.Op == "call")
		if p.accept("|") {
			o = Operand{Kind: KindPair, Elements: []Operand{o, p.operand(false)}}
		}
		in.Operands = append(in.Operands, o)
	}
	if p.tok.text != ";" {
		p.failAt(p.previousLine, "expected \",\" or \";\" in %.60s, found %s", in.Mnemonic(), p.tok)
		return
	}
	in.Text = tidy(p.text[start.at:p.next().at])
	p.function.Body = append(p.function.Body, in)
}

// tidy puts an instruction on one line.
func tidy(text string) string {
	var words []string
	for line := range strings.Lines(text) {
		code, _, _ := strings.Cut(line, "//")
		words = append(words, strings.Fields(code)...)
	}
	return strings.Join(words, " ")
}

// label parses what follows "name:".
func (p *parser) label(name token) {
	o := Operand{Kind: KindTargets, Name: name.text}
	switch {
	case p.accept(".callprototype"):
		p.skipTo(";")
	case p.accept(".branchtargets"), p.accept(".calltargets"):
		p.list(";", func() {
			target := p.named()
			if target.Kind != KindLabel && target.Kind != KindFunction {
				p.failAt(name.line, "a table of targets holds labels or functions")
			}
			o.Elements = append(o.Elements, target)
		})
	default:
		o.Kind, o.Target = KindLabel, len(p.function.Body)
	}
	p.declare(name.text, name.line, &binding{operand: o})
}

func (p *parser) operand(inCall bool) Operand {
	defer p.nest()()
	switch {
	case p.tok.kind == tokenName:
		return p.displaced(p.named())
	case p.accept("["):
		return p.address()
	case p.accept("{"):
		return p.group(KindVector, "}")
	case inCall && p.accept("("):
		return p.group(KindList, ")")
	case p.tok.text == "!" || p.tok.text == "-":
		mark := p.scanner
		if p.next(); p.tok.kind == tokenName {
			o := p.named()
			o.Negated = true
			return o
		}
		p.scanner = mark
	}
	return p.expression().operand()
}

func (p *parser) group(kind Kind, closer string) Operand {
	o := Operand{Kind: kind}
	p.list(closer, func() { o.Elements = append(o.Elements, p.operand(false)) })
	return o
}

func (p *parser) address() Operand {
	o := p.group(KindAddress, "]")
	if len(o.Elements) == 0 {
		p.failAt(p.previousLine, "an address is empty")
		return o
	}
	o.Offset, o.Elements[0].Offset = o.Elements[0].Offset, 0
	p.accept(".unified")
	return o
}

// named parses a name with any component or selector after it.
func (p *parser) named() Operand {
	t := p.expectKind(tokenName, "a name")
	o, known := p.lookup(t.text)
	switch {
	case t.text == "_":
		return Operand{Kind: KindSink}
	case !known && isSpecial(t.text):
		o = Operand{Kind: KindSpecial, Name: t.text}
	case !known:
		o = Operand{Kind: KindLabel, Name: t.text, Target: unresolved}
	}
	if p.tok.kind != tokenDirective || p.tok.at != t.at+len(t.text) {
		return o
	}
	switch suffix := p.next().text; o.Kind {
	case KindSpecial:
		o.Name += suffix
	case KindRegister:
		o.Name = suffix[1:]
	default:
		i := max(strings.Index("xyzw", suffix[1:]), strings.Index("rgba", suffix[1:]))
		if len(suffix) == 2 && i >= 0 && i < len(o.Elements) {
			return o.Elements[i]
		}
		p.failAt(t.line, "%s has no component %s", t, suffix)
	}
	return o
}

// displaced parses "+4" or "[1]" after a name.
func (p *parser) displaced(o Operand) Operand {
	if o.Kind == KindVariable && p.accept("[") {
		o.Offset = p.integer() * int64(o.Variable.Type.Bytes())
		p.expect("]")
	}
	o.Offset += p.displacement()
	return o
}

func (p *parser) displacement() int64 {
	if p.tok.text != "+" && p.tok.text != "-" {
		return 0
	}
	return p.integer()
}
