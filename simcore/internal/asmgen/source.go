package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/ssa/ssautil"
)

// source is the packages that are translated, and what the translation has used of them.
type source struct {
	root         *packages.Package // which gets the assembly
	packages     []*packages.Package
	program      *ssa.Program
	declarations []*declaration
	declared     map[types.Object]*declaration
	glue         map[*types.Package]*glue
	sum          uint64 // of the digests in the glue
}

// declaration is a top-level declaration.
type declaration struct {
	node       ast.Decl
	in         *packages.Package
	object     types.Object // the first that it declares
	directives [][]string   // the words of each line that starts with //asmgen:
	used       bool         // the assembly is wrong once it changes
}

// failure is what the translator panics with when it meets source that it cannot handle.
type failure struct{ error }

func (s *source) fail(pos token.Pos, format string, args ...any) {
	panic(failure{fmt.Errorf("%s: %s", s.program.Fset.Position(pos), fmt.Sprintf(format, args...))})
}

// catch, when deferred, turns a failure into an error.
func catch(err *error) {
	switch problem := recover().(type) {
	case nil:
	case failure:
		*err = problem.error
	default:
		panic(problem)
	}
}

// load reads the package in a directory and some that it imports, without the files that were generated earlier.
func load(dir string, imports []string) (*source, error) {
	config := &packages.Config{Mode: packages.LoadSyntax, Dir: dir, BuildFlags: []string{"-tags=asmgen"}, Env: append(os.Environ(), "GOARCH=amd64")}
	loaded, err := packages.Load(config, append([]string{"."}, imports...)...)
	if err != nil {
		return nil, err
	}
	s := &source{packages: loaded, declared: map[types.Object]*declaration{}, glue: map[*types.Package]*glue{}}
	slices.SortFunc(loaded, func(a, b *packages.Package) int { return strings.Compare(a.PkgPath, b.PkgPath) })
	for _, p := range loaded {
		if len(p.Errors) > 0 {
			return nil, p.Errors[0]
		}
		if p.Dir == dir {
			s.root = p
		}
		s.glue[p.Types] = &glue{in: p.Types, imports: map[string]bool{}}
		for _, file := range p.Syntax {
			for _, node := range file.Decls {
				s.declare(p, node)
			}
		}
	}
	if s.root == nil {
		return nil, errors.New("no package in " + dir)
	}
	s.program, _ = ssautil.Packages(loaded, ssa.InstantiateGenerics)
	s.program.Build()
	return s, nil
}

func (s *source) declare(p *packages.Package, node ast.Decl) {
	d := &declaration{node: node, in: p}
	var doc *ast.CommentGroup
	var names []*ast.Ident
	switch node := node.(type) {
	case *ast.FuncDecl:
		doc, names = node.Doc, []*ast.Ident{node.Name}
	case *ast.GenDecl:
		doc = node.Doc
		for _, spec := range node.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				names = append(names, spec.Name)
			case *ast.ValueSpec:
				names = append(names, spec.Names...)
			}
		}
	}
	for _, name := range slices.Backward(names) {
		d.object = p.TypesInfo.Defs[name]
		s.declared[d.object] = d
	}
	for i := 0; doc != nil && i < len(doc.List); i++ {
		if text, ok := strings.CutPrefix(doc.List[i].Text, "//asmgen:"); ok {
			d.directives = append(d.directives, strings.Fields(text))
		}
	}
	s.declarations = append(s.declarations, d)
}

func (s *source) isMarked(object types.Object, directive string) bool {
	d := s.declared[object]
	return d != nil && slices.ContainsFunc(d.directives, func(words []string) bool { return slices.Equal(words, []string{directive}) })
}

// inlinedMethods returns the implementations of an interface's method that are marked for inlining.
func (s *source) inlinedMethods(boxed types.Type, abstract *types.Func) (methods []*types.Func) {
	for _, d := range s.declarations {
		method, ok := d.object.(*types.Func)
		if ok && s.isMarked(method, "inline") && method.Id() == abstract.Id() && types.AssignableTo(method.Signature().Recv().Type(), boxed) {
			methods = append(methods, method)
		}
	}
	return methods
}

// dependOn notes that the assembly depends on a declaration, and so on the constants and types that it names.
func (s *source) dependOn(object types.Object) {
	if fn, ok := object.(*types.Func); ok {
		object = fn.Origin()
	}
	d := s.declared[object]
	if d == nil {
		if p := object.Pkg(); p != nil && object.Parent() == p.Scope() && strings.Contains(strings.Split(p.Path(), "/")[0], ".") {
			s.fail(object.Pos(), "the assembly depends on %s; add %s to asmgen's arguments", object.Name(), p.Path())
		}
		return // it is local, or in the standard library
	}
	if d.used {
		return
	}
	d.used = true
	ast.Inspect(d.node, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.StarExpr:
			return !d.in.TypesInfo.Types[node].IsType() // a pointer is the same whatever it points to
		case *ast.ArrayType:
			return node.Len != nil // and so is a slice
		case *ast.SelectorExpr:
			if selection := d.in.TypesInfo.Selections[node]; selection != nil {
				s.dependOnType(selection.Recv())
			}
		case *ast.Ident:
			switch used := d.in.TypesInfo.Uses[node].(type) {
			case *types.Const, *types.TypeName:
				s.dependOn(used)
			}
		}
		return true
	})
}

func (s *source) dependOnType(t types.Type) {
	if named, ok := types.Unalias(t).(*types.Named); ok {
		s.dependOn(named.Obj())
	}
}

// symbol returns the assembler's name for a variable.
func (s *source) symbol(in *types.Package, name string) string {
	if in == s.root.Types {
		return "·" + name
	}
	return strings.NewReplacer(".", "·", "/", "∕").Replace(in.Path() + "." + name)
}
