package syntax

import (
	"strconv"
	"strings"
)

// maxNesting bounds recursion on brackets, far above what compilers write.
const maxNesting = 500

// Parse reads PTX text. The file name is only for messages; any error is an *Error.
func Parse(file string, text []byte) (*Module, error) {
	// Runtime compilers hand out C strings, and people save them with the terminator.
	source := strings.TrimRight(strings.TrimPrefix(string(text), "\ufeff"), "\x00")
	p := parser{
		scanner: scanner{file: file, text: source, line: 1},
		module:  &Module{File: file, AddressBits: 32, Sources: map[int]string{}},
		scope:   &scope{},
	}
	p.next()
	p.header()
	for p.tok.kind != tokenEnd {
		p.topLevel()
	}
	if p.err != nil {
		return nil, p.err
	}
	return p.module, nil
}

type parser struct {
	scanner
	module   *Module
	function *Function // being parsed, or nil
	scope    *scope
	source   Location // of the last .loc
	depth    int

	initialBytes      int64 // held by all initial values so far
	numberedVariables int
}

// nest counts one level of recursion and returns the function that leaves it.
func (p *parser) nest() func() {
	if p.depth++; p.depth > maxNesting {
		p.fail("brackets nest deeper than the limit of %d", maxNesting)
	}
	return func() { p.depth-- }
}

func (p *parser) header() {
	if !p.accept(".version") {
		p.fail("a PTX file starts with \".version\", found %s", p.tok)
	}
	p.module.Version = p.expectKind(tokenNumber, "a version number").text
	if p.tok.text != ".target" {
		p.expect(".target")
	}
}

func (p *parser) topLevel() {
	switch {
	case p.accept(".target"):
		for more := true; more; more = p.accept(",") {
			name := p.expectKind(tokenName, "a target such as sm_80").text
			if strings.HasPrefix(name, "sm_") || strings.HasPrefix(name, "compute_") {
				p.module.Target = name
			}
		}
	case p.accept(".version"):
		p.expectKind(tokenNumber, "a version number")
	case p.accept(".address_size"):
		line := p.tok.line
		if p.module.AddressBits = p.count(); p.module.AddressBits != 32 && p.module.AddressBits != 64 {
			p.failAt(line, ".address_size is 32 or 64")
		}
	case p.accept(".alias"):
		p.alias()
	case p.annotation():
	default:
		extern := p.linkage()
		if p.tok.text == ".entry" || p.tok.text == ".func" {
			p.functionDeclaration()
		} else {
			p.declaration(extern)
		}
	}
}

// linkage skips linking directives and reports whether .extern was among them.
func (p *parser) linkage() (extern bool) {
	for {
		switch p.tok.text {
		case ".extern":
			extern = true
		case ".visible", ".weak", ".common":
		default:
			return extern
		}
		p.next()
	}
}

// annotation parses a directive that does not affect execution, if one is next.
func (p *parser) annotation() bool {
	switch {
	case p.accept(";"):
	case p.accept(".pragma"):
		p.list(";", func() { p.expectKind(tokenString, "a string") })
	case p.accept(".file"):
		p.sourceFile()
	case p.accept(".loc"):
		p.sourceLocation()
	case p.accept(".section"):
		p.next()
		p.expect("{")
		p.skipTo("}")
	default:
		return false
	}
	return true
}

func (p *parser) skipTo(closer string) {
	for p.until(closer) {
		p.next()
	}
}

func (p *parser) sourceFile() {
	index := p.count()
	// Some compilers give the directory first.
	for more := true; more; more = p.tok.kind == tokenString {
		quoted := p.expectKind(tokenString, "a file name").text
		name, err := strconv.Unquote(quoted)
		if err != nil {
			name = strings.Trim(quoted, `"`)
		}
		p.module.Sources[index] = name
	}
	for p.accept(",") {
		p.literal()
	}
}

func (p *parser) sourceLocation() {
	p.source = Location{File: p.count(), Line: p.count()}
	p.count()
	if p.accept(",") {
		p.expect("function_name")
		p.next()
		if p.accept("+") {
			p.count()
		}
		p.expect(",")
		p.expect("inlined_at")
		for range 3 {
			p.count()
		}
	}
}

func (p *parser) alias() {
	name := p.symbol()
	p.expect(",")
	target := p.symbol()
	if name.Kind != KindFunction || target.Kind != KindFunction || name.Function.Defined {
		p.fail(".alias takes a declared function and a defined one")
		return
	}
	name.Function.Alias = target.Function
	p.expect(";")
}

func (p *parser) functionDeclaration() {
	f := &Function{Line: p.tok.line, Entry: p.next().text == ".entry"}
	p.function, p.source = f, Location{}
	outer := p.scope
	p.openScope()
	p.attribute()
	if !f.Entry && p.accept("(") {
		f.Results = p.parameters()
	}
	f.Name = p.expectKind(tokenName, "a function name").text
	if p.accept("(") {
		f.Params = p.parameters()
	}
	p.tuning(f)
	f.Defined = p.tok.text == "{"
	p.function = p.declareFunction(outer, f)
	switch {
	case p.accept("{"):
		p.block()
	case p.tok.kind == tokenDirective: // older compilers end a declaration without a semicolon
	case !p.accept(";"):
		p.fail("expected \"{\" or \";\", found %s", p.tok)
	}
	p.closeScope()
	p.function = nil
}

// declareFunction enters a function in the module. A definition takes over an earlier
// declaration's identity, since instructions already point at it.
func (p *parser) declareFunction(module *scope, f *Function) *Function {
	earlier, known := module.names[f.Name]
	switch {
	case !known:
		module.define(f.Name, &binding{operand: Operand{Kind: KindFunction, Function: f}})
		p.module.Functions = append(p.module.Functions, f)
	case earlier.operand.Kind != KindFunction || earlier.operand.Function.Defined && f.Defined:
		p.failAt(f.Line, "%s is defined twice", f.Name)
	case f.Defined:
		*earlier.operand.Function = *f
		return earlier.operand.Function
	}
	return f
}

// tuning parses the directives between a function's parameters and its body.
func (p *parser) tuning(f *Function) {
	for {
		switch {
		case p.accept(".maxntid"):
			f.MaxThreads = p.extent()
		case p.accept(".reqntid"):
			f.RequiredThreads = p.extent()
		case p.accept(".reqnctapercluster"):
			f.ClusterBlocks = p.extent()
		case p.accept(".maxnreg"):
			f.MaxRegisters = p.count()
		case p.accept(".minnctapersm"):
			f.MinBlocks = p.count()
		case p.accept(".maxnctapersm"), p.accept(".maxclusterrank"), p.accept(".abi_preserve"),
			p.accept(".abi_preserve_control"), p.accept(".local_maxnreg"):
			p.count()
		case p.accept(".noreturn"), p.accept(".explicitcluster"), p.accept(".blocksareclusters"):
		case p.tok.text == ".pragma":
			p.annotation()
		default:
			return
		}
	}
}

func (p *parser) extent() [3]int {
	extent := [3]int{p.count(), 1, 1}
	for i := 1; i < 3 && p.accept(","); i++ {
		extent[i] = p.count()
	}
	return extent
}
