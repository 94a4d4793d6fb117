package main

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// builder turns a Go function, and all that it calls, into one function.
type builder struct {
	*function
	source  *source
	variant variant
	current *block
	frame   *frame
}

// frame is a Go function that is being inlined.
type frame struct {
	fn     *ssa.Function
	caller *frame
	pos    token.Pos                  // of the latest instruction that had one
	values map[ssa.Value][]*value     // each Go value's parts
	blocks map[*ssa.BasicBlock]*block // where each of its blocks starts
	exit   *block                     // whose parameters are its results
}

func build(s *source, fn *ssa.Function, v variant) *function {
	b := &builder{function: &function{constants: map[int64]*value{}}, source: s, variant: v}
	b.current = b.newBlock()
	receiver := b.newValue(value{op: opParam, kind: word, pointer: true})
	b.current.params = []*value{receiver}
	b.add(value{op: opReturn, args: b.inline(fn, [][]*value{{receiver}})})
	return b.function
}

// unsupported stops the translation.
func (b *builder) unsupported(what string) {
	b.source.fail(b.frame.pos, "cannot translate %s; rewrite it, or put it in a function marked //asmgen:go", what)
}

func (b *builder) add(v value) *value {
	if b.frame != nil {
		v.origin = b.frame.fn.Name()
	}
	b.current.values = append(b.current.values, b.newValue(v))
	return b.current.last()
}

func (b *builder) apply(o op, args ...*value) *value { return b.add(value{op: o, args: args}) }

func (b *builder) compare(c condition, x, y *value) *value {
	return b.add(value{op: opCompare, cond: c, args: []*value{x, y}})
}

func (b *builder) jump(to *block, args []*value) {
	b.apply(opJump)
	b.current.edges = []*edge{{to: to, args: slices.Clone(args)}}
}

func (b *builder) parts(t types.Type) []part {
	parts, ok := partsOf(t)
	if !ok {
		b.unsupported("a value of type " + t.String())
	}
	return parts
}

// addParams gives a block parameters for a Go value.
func (b *builder) addParams(to *block, t types.Type) (params []*value) {
	for _, p := range b.parts(t) {
		params = append(params, b.newValue(value{op: opParam, kind: p.kind, pointer: p.pointer}))
	}
	to.params = append(to.params, params...)
	return params
}

// inline appends a function's body, and returns its results.
func (b *builder) inline(fn *ssa.Function, args [][]*value) []*value {
	for f := b.frame; f != nil; f = f.caller {
		if f.fn == fn {
			b.unsupported("a recursive call of " + fn.Name())
		}
	}
	b.source.dependOn(fn.Object())
	f := &frame{fn: fn, caller: b.frame, pos: fn.Pos(), values: map[ssa.Value][]*value{}, blocks: map[*ssa.BasicBlock]*block{}, exit: b.newBlock()}
	b.frame = f
	results := b.addParams(f.exit, fn.Signature.Results())
	for i, param := range fn.Params {
		f.values[param] = args[i]
	}
	f.blocks[fn.Blocks[0]] = b.newBlock()
	b.jump(f.blocks[fn.Blocks[0]], nil)
	b.subtree(fn.Blocks[0], nil)
	b.current, b.frame = f.exit, f.caller
	return results
}

// subtree appends a Go block and those that it dominates, which are all that can use
// its values. Edges back to it lead to again, if that is given.
func (b *builder) subtree(root *ssa.BasicBlock, again *block) {
	b.current = b.frame.blocks[root]
	if again != nil {
		b.frame.blocks[root] = again
	}
	for _, child := range root.Dominees() {
		b.frame.blocks[child] = b.newBlock()
	}
	for _, instruction := range root.Instrs {
		if instruction.Pos().IsValid() {
			b.frame.pos = instruction.Pos()
		}
		b.instruction(instruction)
	}
	for _, child := range root.Dominees() {
		start, trips := b.frame.blocks[child], b.constantTrips(child)
		if trips == 0 {
			b.subtree(child, nil)
			continue
		}
		for range trips {
			b.subtree(child, b.newBlock())
		}
		// No trip follows the last.
		b.current = b.frame.blocks[child]
		for _, p := range start.params {
			b.current.params = append(b.current.params, b.newValue(*p))
		}
		b.add(value{op: opPanic, symbol: b.source.panicStub(outOfRangeMessage)})
	}
}

// constantTrips returns n if a block starts the body of `for range n` for a small
// constant n, so that the loop is to be unrolled, and otherwise 0.
func (b *builder) constantTrips(body *ssa.BasicBlock) int64 {
	const mostTrips = 4
	before := body.Idom()
	if entry, ok := before.Instrs[len(before.Instrs)-1].(*ssa.If); ok && body.Comment == "rangeint.body" {
		if test, ok := entry.Cond.(*ssa.BinOp); ok && test.Op == token.LSS && before.Succs[0] == body && body.Preds[0] == before && len(before.Succs[1].Preds) > 1 {
			if n, ok := evaluateDeeply(b.scalar(test.Y)); ok && n > 0 && n <= mostTrips {
				return n
			}
		}
	}
	return 0
}

func (b *builder) instruction(instruction ssa.Instruction) {
	switch in := instruction.(type) {
	case ssa.Value:
		b.frame.values[in] = b.expression(in)
	case *ssa.Store:
		b.store(in)
	case *ssa.Jump:
		b.apply(opJump)
		b.addEdges(in.Block())
	case *ssa.If:
		b.apply(opBranch, b.compare(notEqual, b.scalar(in.Cond), b.constant(0)))
		b.addEdges(in.Block())
	case *ssa.Return:
		b.jump(b.frame.exit, slices.Concat(b.operands(in.Results)...))
	case *ssa.Panic:
		message, ok := panicMessage(in.X)
		if !ok {
			b.unsupported("a panic with anything but a constant string")
		}
		b.add(value{op: opPanic, symbol: b.source.panicStub(message)})
	default:
		b.unsupported("the statement `" + in.String() + "`")
	}
}

func panicMessage(v ssa.Value) (message string, ok bool) {
	if boxed, ok := v.(*ssa.MakeInterface); ok && len(*boxed.Referrers()) == 1 {
		_, panics := (*boxed.Referrers())[0].(*ssa.Panic)
		if c, ok := boxed.X.(*ssa.Const); ok && panics && c.Type() == types.Typ[types.String] {
			return constant.StringVal(c.Value), true
		}
	}
	return "", false
}

// addEdges leads the current block to the successors of a Go block.
func (b *builder) addEdges(from *ssa.BasicBlock) {
	for _, to := range from.Succs {
		e := &edge{to: b.frame.blocks[to]}
		for _, instruction := range to.Instrs {
			if phi, ok := instruction.(*ssa.Phi); ok {
				e.args = append(e.args, b.operand(phi.Edges[slices.Index(to.Preds, from)])...)
			}
		}
		b.current.edges = append(b.current.edges, e)
	}
}

// operand returns the parts of a Go value.
func (b *builder) operand(v ssa.Value) (parts []*value) {
	switch v := v.(type) {
	case *ssa.Const:
		var n int64
		switch {
		case v.Value == nil:
		case v.Value.Kind() == constant.Bool:
			n = truth(constant.BoolVal(v.Value))
		case v.Value.Kind() == constant.Int && constant.Sign(v.Value) < 0:
			n = v.Int64()
		case v.Value.Kind() == constant.Int:
			n = int64(v.Uint64())
		}
		return slices.Repeat([]*value{b.constant(n)}, len(b.parts(v.Type())))
	case *ssa.Global:
		b.source.dependOn(v.Object())
		return []*value{b.add(value{op: opGlobal, symbol: b.source.symbol(v.Pkg.Pkg, v.Name())})}
	case *ssa.Function, *ssa.FreeVar:
		b.unsupported("a function value")
	}
	return b.frame.values[v]
}

func truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

func (b *builder) operands(values []ssa.Value) (all [][]*value) {
	for _, v := range values {
		all = append(all, b.operand(v))
	}
	return all
}

func (b *builder) scalar(v ssa.Value) *value { return b.operand(v)[0] }

func (b *builder) expression(v ssa.Value) []*value {
	switch v := v.(type) {
	case *ssa.Phi:
		return b.addParams(b.current, v.Type())
	case *ssa.BinOp:
		return []*value{b.binary(v)}
	case *ssa.UnOp:
		if v.Op == token.MUL {
			return b.load(v)
		}
		return []*value{b.unary(v)}
	case *ssa.Convert:
		return []*value{b.narrow(b.scalar(v.X), v.Type())}
	case *ssa.ChangeType:
		return b.operand(v.X)
	case *ssa.FieldAddr:
		return []*value{b.fieldAddress(v)}
	case *ssa.IndexAddr:
		return []*value{b.indexAddress(v)}
	case *ssa.Slice:
		return b.slice(v)
	case *ssa.Call:
		return b.call(&v.Call)
	case *ssa.Extract:
		parts := b.operand(v.Tuple)
		for i := range v.Index {
			parts = parts[len(b.parts(v.Tuple.Type().(*types.Tuple).At(i).Type())):]
		}
		return parts[:len(b.parts(v.Type()))]
	case *ssa.MakeInterface:
		if _, ok := panicMessage(v); !ok {
			b.unsupported("a conversion to an interface")
		}
	case *ssa.Alloc:
		b.unsupported("an allocation, or a local struct, array or variable whose address is taken")
	default:
		b.unsupported("the expression `" + v.String() + "`")
	}
	return nil
}
