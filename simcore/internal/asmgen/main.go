// Asmgen translates a Go function, with all that it calls, into amd64 assembly.
//
// It exists for the SM's loop, which Go's compiler leaves at two thirds of the speed: it
// inlines little, keeps no register across a call, and may not assume BMI2.
//
//	//go:generate go run ../asmgen IMPORTED_PACKAGES...
//
// The packages are those that the function may reach into. Comments direct the work:
//
//	//asmgen:translate    on `var v = f`, where f takes one pointer and returns an int64.
//	                      The generated file sets v to the translation of f.
//	//asmgen:variant f=c  on the same variable, with any number of fields: make a further
//	                      translation for when these fields of the argument equal these
//	                      constants throughout the call. The first that applies is used.
//	//asmgen:go           on a function that stays in Go. The assembly calls it.
//	//asmgen:inline       on a method that is inlined even where it is called through an
//	                      interface. The methods of other types are called in Go.
//	//asmgen:prefetch     on an empty function of one pointer. The assembly prefetches
//	                      the cache line after the one that it points into.
//
// It handles integers, booleans, pointers, slices, arrays, structs in memory, and any
// control flow but recursion. It refuses the rest with the file and line: allocation,
// stores of pointers, floats, strings, maps, closures and general division.
//
// # Passes
//
//	build*.go        inline the function into the form of ir.go, and unroll short loops
//	simplify.go      fold constants, and reuse results and loads
//	flow.go          tidy the control flow, and turn small ifs into conditional moves
//	fuse.go          merge addresses, loads and comparisons into their users
//	registers.go     allocate registers while instructions.go writes the code
//	assemble.go      lay out the blocks
//	glue.go          write the Go that goes with the assembly
//
// # Safety
//
// Indices are checked as in Go. A nil pointer faults where it is read through, not where
// the address of its field is taken. Memory must not be seen under two types, or as arrays
// of two lengths. Pointers that outlive a call are kept where the garbage collector finds
// them. The runtime cannot preempt assembly, so the function must return or call into Go
// every few milliseconds. If any declaration that the assembly depends on has changed,
// package guard leaves the variable at the Go function, as does the build tag purego.
package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

func main() {
	dir, err := os.Getwd()
	if err == nil {
		err = generate(dir, os.Args[1:])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "asmgen:", err)
		os.Exit(1)
	}
}

func generate(dir string, imports []string) error {
	files, err := translate(dir, imports)
	if err != nil {
		return err
	}
	for path, text := range files {
		if text != nil {
			err = errors.Join(err, os.WriteFile(path, text, 0o666))
		} else if removal := os.Remove(path); !errors.Is(removal, fs.ErrNotExist) {
			err = errors.Join(err, removal)
		}
	}
	return err
}

// translate returns the generated files by their paths, with nil for those that are not needed.
func translate(dir string, imports []string) (files map[string][]byte, err error) {
	s, err := load(dir, imports)
	if err != nil {
		return nil, err
	}
	defer catch(&err)
	var text []byte
	for _, d := range s.declarations {
		if d.in == s.root && s.isMarked(d.object, "translate") {
			text = append(text, s.translateVariable(d)...)
		}
	}
	files = map[string][]byte{}
	for _, p := range s.packages {
		if files[filepath.Join(p.Dir, fileName+".go")], err = s.glueFile(p); err != nil {
			return nil, err
		}
	}
	files[filepath.Join(dir, fileName+".s")] = fmt.Appendf(nil, assemblyFile, crc32.ChecksumIEEE(text), s.sum, text)
	return files, nil
}

// variant holds the values that fields are assumed to have.
type variant []assumption

type assumption struct {
	field *types.Var
	value constant.Value
}

// test returns the Go expression that says whether a variant applies.
func (v variant) test() string {
	var terms []string
	for _, a := range v {
		terms = append(terms, fmt.Sprintf("receiver.%s == %s", a.field.Name(), a.value))
	}
	return strings.Join(terms, " && ")
}

// translateVariable returns the assembly for all variants of a variable's function.
func (s *source) translateVariable(d *declaration) (text []byte) {
	s.dependOn(d.object)
	fn, g := s.functionOf(d), s.glue[s.root.Types]
	receiver := paramsOf(fn).At(0).Type()
	outOfRange := s.panicStub(outOfRangeMessage)
	g.imports["unsafe"] = true
	var calls []string
	for i, v := range append(s.variantsOf(d, receiver), nil) {
		f := build(s, s.program.FuncValue(fn), v)
		f.optimize()
		f.fuse()
		name := identifier(d.object.Name(), fmt.Sprint(i))
		code := assemble(f, name, outOfRange)
		pointers := fmt.Sprintf("[%d]unsafe.Pointer", code.pointerSlots)
		g.declare("func %s(receiver %s, pointers %s) int64", name, g.typeName(receiver), pointers)
		call, title := fmt.Sprintf("return %s(receiver, %s{})\n", name, pointers), fn.Name()
		if v != nil {
			call = fmt.Sprintf("if %s {\n%s}\n", v.test(), call)
			title += ", if " + v.test()
		}
		calls, text = append(calls, call), fmt.Appendf(text, "\n// %s\n%s", title, code.text)
	}
	g.installs = append(g.installs, fmt.Sprintf("%s = func(receiver %s) int64 {\n%s}", d.object.Name(), g.typeName(receiver), strings.Join(calls, "")))
	return text
}

// functionOf returns the function that a variable is declared with.
func (s *source) functionOf(d *declaration) *types.Func {
	var fn *types.Func
	ast.Inspect(d.node, func(node ast.Node) bool {
		if name, ok := node.(*ast.Ident); ok {
			fn, _ = d.in.TypesInfo.Uses[name].(*types.Func)
		}
		return true
	})
	if _, isVariable := d.object.(*types.Var); isVariable && fn != nil && paramsOf(fn).Len() == 1 && fn.Signature().Results().Len() == 1 {
		if _, ok := paramsOf(fn).At(0).Type().(*types.Pointer); ok && fn.Signature().Results().At(0).Type() == types.Typ[types.Int64] {
			return fn
		}
	}
	s.fail(d.node.Pos(), "//asmgen:translate needs a variable that is set to a function of one pointer, which returns an int64")
	return nil
}

func (s *source) variantsOf(d *declaration, receiver types.Type) (variants []variant) {
	for _, words := range d.directives {
		if len(words) < 2 || words[0] != "variant" {
			continue
		}
		var v variant
		for _, word := range words[1:] {
			name, text, _ := strings.Cut(word, "=")
			member, _, _ := types.LookupFieldOrMethod(receiver, true, d.in.Types, name)
			field, isField := member.(*types.Var)
			given, err := types.Eval(d.in.Fset, d.in.Types, d.node.Pos(), text)
			if !isField || err != nil || given.Value == nil || !types.AssignableTo(given.Type, field.Type()) {
				s.fail(d.node.Pos(), "//asmgen:variant: %s is not a field of %s, an equals sign and a constant", word, receiver)
			}
			v = append(v, assumption{field, given.Value})
		}
		variants = append(variants, v)
	}
	return variants
}
