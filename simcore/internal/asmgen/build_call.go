package main

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// bitCounts holds the functions that are one instruction.
var bitCounts = map[string]op{
	"math/bits.TrailingZeros32": opTrailingZeros32,
	"math/bits.TrailingZeros64": opTrailingZeros64,
	"math/bits.OnesCount32":     opOnesCount,
	"math/bits.OnesCount64":     opOnesCount,
}

func (b *builder) call(c *ssa.CallCommon) []*value {
	args := b.operands(c.Args)
	if c.IsInvoke() {
		return b.invoke(c, args)
	}
	if builtin, ok := c.Value.(*ssa.Builtin); ok {
		return []*value{b.builtin(builtin.Name(), c.Args[0].Type(), args)}
	}
	fn := c.StaticCallee()
	if fn == nil || fn.Object() == nil {
		b.unsupported("a call of a function value")
	}
	if o, ok := bitCounts[fn.String()]; ok {
		return []*value{b.apply(o, args[0][0])}
	}
	switch callee := fn.Object().(*types.Func); {
	case b.source.isMarked(callee, "go"):
		return b.callGo(callee, args)
	case b.source.isMarked(callee, "prefetch"):
		b.source.dependOn(callee)
		b.apply(opPrefetch, b.offset(args[0][0], hostLineBytes, ""))
		return nil
	case fn.Blocks == nil:
		b.unsupported("a call of " + fn.String() + ", which is in none of the packages given")
	}
	return b.inline(fn, args)
}

const hostLineBytes = 64

func (b *builder) builtin(name string, t types.Type, args [][]*value) *value {
	_, isSlice := t.Underlying().(*types.Slice)
	switch {
	case name == "len" && isSlice:
		return args[0][1]
	case name == "cap" && isSlice:
		return args[0][2]
	case name != "min" && name != "max":
		b.unsupported("this call of " + name)
	}
	worse := b.conditionFor(token.LSS, t)
	if name == "min" {
		worse = worse.swapped()
	}
	best := args[0][0]
	for _, arg := range args[1:] {
		best = b.apply(opSelect, b.compare(worse, best, arg[0]), arg[0], best)
	}
	return best
}

// callGo calls a function that stays in Go.
func (b *builder) callGo(callee *types.Func, args [][]*value) (results []*value) {
	layout, end, ok := layOut(paramsOf(callee), 0)
	resultParts, end, resultsOK := layOut(callee.Signature().Results(), end)
	if !ok || !resultsOK || callee.Signature().Variadic() {
		b.unsupported("the parameters or results of " + callee.Name())
	}
	b.add(value{op: opCall, symbol: b.source.callStub(callee, b.frame.pos), args: slices.Concat(args...), layout: layout, number: end})
	for _, p := range resultParts {
		results = append(results, b.add(value{op: opResult, number: p.offset, kind: p.kind, pointer: p.pointer}))
	}
	return results
}

// paramsOf returns a function's parameters, the receiver first.
func paramsOf(fn *types.Func) *types.Tuple {
	params := slices.Collect(fn.Signature().Params().Variables())
	if receiver := fn.Signature().Recv(); receiver != nil {
		params = slices.Insert(params, 0, receiver)
	}
	return types.NewTuple(params...)
}

// invoke calls an interface's method. It tests for each type whose method is marked
// for inlining, and calls that of any other in Go.
func (b *builder) invoke(c *ssa.CallCommon, args [][]*value) []*value {
	b.source.dependOnType(c.Value.Type())
	boxed, done := b.operand(c.Value), b.newBlock()
	results := b.addParams(done, c.Signature().Results())
	for _, method := range b.source.inlinedMethods(c.Value.Type(), c.Method) {
		t := method.Signature().Recv().Type()
		example := b.add(value{op: opGlobal, symbol: b.source.exampleOf(c.Value.Type(), method)})
		table := b.add(value{op: opLoad, args: []*value{example}, kind: word, place: place{types: []string{"method table"}}})
		match, other := b.newBlock(), b.newBlock()
		b.apply(opBranch, b.compare(equal, boxed[0], table))
		b.current.edges = []*edge{{to: match}, {to: other}}

		b.current = match
		receiver := boxed[1:]
		if _, isPointer := t.(*types.Pointer); !isPointer {
			receiver = nil
			for _, p := range b.parts(t) {
				address := b.offset(boxed[1], p.offset, "")
				receiver = append(receiver, b.add(value{op: opLoad, args: []*value{address}, kind: p.kind, pointer: p.pointer, place: place{types: []string{"boxed"}}}))
			}
		}
		b.jump(done, b.inline(b.source.program.FuncValue(method), append([][]*value{receiver}, args...)))
		b.current = other
	}
	b.jump(done, b.callGo(c.Method, append([][]*value{boxed}, args...)))
	b.current = done
	return results
}
