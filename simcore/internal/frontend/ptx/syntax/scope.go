package syntax

import (
	"slices"
	"strconv"
	"strings"
)

// scope holds the names of the module, a function or a pair of braces.
type scope struct {
	outer *scope
	names map[string]*binding // a family "%r<8>" is under "%r<>"
	first int                 // index of the first instruction inside
}

// binding is what a name stands for. Registers get their numbers when they are first used, so
// that a huge declaration costs nothing.
type binding struct {
	operand      Operand
	registerType Type // NoType unless it names registers
	vector       int
	count        int // of a family
}

// unresolved is the Target of a label that has not been seen yet.
const unresolved = -1

func (s *scope) define(name string, b *binding) {
	if s.names == nil {
		s.names = map[string]*binding{}
	}
	s.names[name] = b
}

func (p *parser) declare(name string, line int, b *binding) {
	if p.scope.names[name] != nil && name != "_" {
		p.failAt(line, "%s is declared twice", strings.TrimSuffix(name, "<>"))
	}
	p.scope.define(name, b)
}

// find looks a name up in this scope alone.
func (s *scope) find(name string) *binding {
	if b := s.names[name]; b != nil {
		return b
	}
	// The family's own name may end in digits too.
	for cut := len(name) - 1; cut > 0 && len(name)-cut < 10 && isDigit(name[cut]); cut-- {
		family := s.names[name[:cut]+"<>"]
		if index, _ := strconv.Atoi(name[cut:]); family != nil && index < family.count {
			member := &binding{registerType: family.registerType, vector: family.vector}
			s.define(name, member)
			return member
		}
	}
	return nil
}

func (p *parser) lookup(name string) (Operand, bool) {
	for s := p.scope; s != nil; s = s.outer {
		if b := s.find(name); b != nil && b.registerType != NoType {
			return p.register(b, name), true
		} else if b != nil && (b.operand.Kind != KindLabel || s == p.scope) {
			// An outer label waits: this scope may yet define its own of that name.
			return b.operand, true
		}
	}
	return Operand{}, false
}

// symbol parses the name of a variable or function declared earlier.
func (p *parser) symbol() Operand {
	t := p.expectKind(tokenName, "a name")
	o, _ := p.lookup(t.text)
	if o.Kind != KindVariable && o.Kind != KindFunction {
		p.failAt(t.line, "%s is not a declared variable or function", t)
	}
	return o
}

func (p *parser) register(b *binding, name string) Operand {
	if b.operand.Kind != KindSink {
		return b.operand
	}
	f := p.function
	for range b.vector {
		b.operand.Elements = append(b.operand.Elements, Operand{Kind: KindRegister, Reg: len(f.Registers)})
		f.Registers = append(f.Registers, Register{Name: name, Type: b.registerType})
	}
	if b.operand.Kind = KindVector; b.vector == 1 {
		b.operand = b.operand.Elements[0]
	}
	return b.operand
}

func (p *parser) openScope() { p.scope = &scope{outer: p.scope, first: len(p.function.Body)} }

// closeScope resolves references to the scope's labels. Leaving a function, none may remain.
func (p *parser) closeScope() {
	s := p.scope
	p.scope = s.outer
	for i := s.first; i < len(p.function.Body); i++ {
		in := &p.function.Body[i]
		p.resolve(s, in.Operands, in.Line)
	}
}

func (p *parser) resolve(s *scope, operands []Operand, line int) {
	for i := range operands {
		o := &operands[i]
		if o.Kind == KindLabel && o.Target == unresolved {
			b := s.names[o.Name]
			switch {
			case b != nil && b.operand.Kind == KindLabel:
				o.Target = b.operand.Target
			case s.outer.outer == nil:
				p.failAt(line, "%.60s is not declared", o.Name)
			}
		}
		p.resolve(s, o.Elements, line)
	}
}

// isSpecial reports whether PTX predefines the name.
func isSpecial(name string) bool {
	for _, prefix := range []string{"%envreg", "%pm", "%lanemask_", "%cluster", "%reserved_smem_offset", "%globaltimer", "%clock"} {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return slices.Contains([]string{
		"WARP_SZ", "%tid", "%ntid", "%ctaid", "%nctaid", "%laneid", "%warpid", "%nwarpid", "%smid", "%nsmid",
		"%gridid", "%nclusterid", "%is_explicit_cluster", "%total_smem_size", "%aggr_smem_size",
		"%dynamic_smem_size", "%current_graph_exec",
	}, name)
}
