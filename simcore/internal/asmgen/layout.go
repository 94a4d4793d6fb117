package main

import (
	"fmt"
	"go/types"
)

var sizes = types.SizesFor("gc", "amd64")

// part is one of the scalars that make up a Go value. A slice has three, its address,
// length and capacity, and an interface has two, its method table and its data.
type part struct {
	offset  int64
	kind    kind
	pointer bool
}

// partsOf reports false for a type whose values are not held in registers.
func partsOf(t types.Type) (parts []part, ok bool) {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		signed := t.Info()&(types.IsInteger|types.IsUnsigned) == types.IsInteger
		if t.Info()&(types.IsInteger|types.IsBoolean) != 0 {
			return []part{{kind: kind{sizes.Sizeof(types.Default(t)), signed}}}, true
		}
	case *types.Pointer:
		return []part{{0, word, true}}, true
	case *types.Slice:
		return []part{{0, word, true}, {8, word, false}, {16, word, false}}, true
	case *types.Interface:
		return []part{{0, word, false}, {8, word, true}}, true
	case *types.Struct:
		return nil, t.NumFields() == 0
	case *types.Tuple:
		parts, _, ok = layOut(t, 0)
		return parts, ok
	}
	return nil, false
}

// layOut places arguments or results on the stack from an offset, as the calling
// convention of assembly does, and returns where they end.
func layOut(list *types.Tuple, offset int64) (all []part, end int64, ok bool) {
	for v := range list.Variables() {
		parts, ok := partsOf(v.Type())
		if !ok {
			return nil, 0, false
		}
		offset = roundUp(offset, sizes.Alignof(v.Type()))
		for _, p := range parts {
			p.offset += offset
			all = append(all, p)
		}
		offset += sizes.Sizeof(v.Type())
	}
	return all, roundUp(offset, 8), true
}

func roundUp(n, unit int64) int64 { return (n + unit - 1) / unit * unit }

// fieldOf returns a field's offset, and its name as a container.
func fieldOf(s *types.Struct, index int) (offset int64, container string) {
	fields := make([]*types.Var, index+1)
	for i := range fields {
		fields[i] = s.Field(i)
	}
	offset = sizes.Offsetsof(fields)[index]
	return offset, fmt.Sprint(fields[index].Name(), "+", offset)
}

// scalarTypes lists the types within a type, for place.types, and reports whether any
// holds a pointer.
func scalarTypes(t types.Type) (names []string, pointers bool) {
	switch t := t.Underlying().(type) {
	case *types.Array:
		return scalarTypes(t.Elem())
	case *types.Struct:
		for field := range t.Fields() {
			more, p := scalarTypes(field.Type())
			names, pointers = append(names, more...), pointers || p
		}
		return names, pointers
	case *types.Basic:
		return []string{types.Typ[t.Kind()].Name()}, t.Kind() == types.String || t.Kind() == types.UnsafePointer
	default:
		return []string{"reference"}, true
	}
}
