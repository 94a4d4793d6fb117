package main

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

func pointee(v ssa.Value) types.Type { return v.Type().Underlying().(*types.Pointer).Elem() }

func (b *builder) offset(base *value, offset int64, container string) *value {
	return b.add(value{op: opAddress, args: []*value{base}, number: offset, pointer: true, place: place{container: container}})
}

func (b *builder) fieldAddress(v *ssa.FieldAddr) *value {
	b.source.dependOnType(pointee(v.X))
	offset, container := fieldOf(pointee(v.X).Underlying().(*types.Struct), v.Field)
	return b.offset(b.scalar(v.X), offset, container)
}

// sequence is a slice, or an array behind a pointer.
type sequence struct {
	base, length, capacity *value
	element                types.Type
	container              string
}

func (b *builder) sequence(v ssa.Value) sequence {
	parts := b.operand(v)
	if slice, ok := v.Type().Underlying().(*types.Slice); ok {
		return sequence{parts[0], parts[1], parts[2], slice.Elem(), ""}
	}
	b.source.dependOnType(pointee(v))
	array := pointee(v).Underlying().(*types.Array)
	length := b.constant(array.Len())
	return sequence{parts[0], length, length, array.Elem(), fmt.Sprintf("[%d]", array.Len())}
}

func (b *builder) element(s sequence, index *value) *value {
	b.source.dependOnType(s.element)
	size := sizes.Sizeof(s.element)
	if size <= 8 && isPowerOfTwo(size) {
		return b.add(value{op: opAddress, args: []*value{s.base, index}, scale: size, pointer: true, place: place{container: s.container}})
	}
	address := b.add(value{op: opAdd, args: []*value{s.base, b.apply(opMul, index, b.constant(size))}, pointer: true})
	return b.offset(address, 0, s.container)
}

func (b *builder) indexAddress(v *ssa.IndexAddr) *value {
	s, index := b.sequence(v.X), b.scalar(v.Index)
	b.apply(opCheck, b.compare(below, index, s.length))
	return b.element(s, index)
}

func (b *builder) slice(v *ssa.Slice) []*value {
	s := b.sequence(v.X)
	limits := []*value{b.constant(0), s.length, s.capacity, s.capacity}
	for i, given := range []ssa.Value{v.Low, v.High, v.Max} {
		if given != nil {
			limits[i] = b.scalar(given)
		}
	}
	for i, given := range []bool{v.Low != nil, v.High != nil, v.Max != nil} {
		if given {
			b.apply(opCheck, b.compare(belowOrEqual, limits[i], limits[i+1]))
		}
	}
	low, high, end := limits[0], limits[1], limits[2]
	// An empty slice must not point past the end of its array, at another object.
	first := b.apply(opSelect, b.compare(notEqual, low, end), low, b.constant(0))
	return []*value{b.element(s, first), b.apply(opSub, high, low), b.apply(opSub, end, low)}
}

// placeOf describes what an address points to. Only an address that has just been
// taken of a field or an element tells the container.
func (b *builder) placeOf(address ssa.Value) place {
	b.source.dependOnType(pointee(address))
	names, _ := scalarTypes(pointee(address))
	switch address.(type) {
	case *ssa.FieldAddr, *ssa.IndexAddr:
		return place{names, b.scalar(address).place.container}
	default:
		return place{types: names}
	}
}

// assumed returns the constant that the variant has for what an address points to, or nil.
func (b *builder) assumed(address ssa.Value) *ssa.Const {
	if f, ok := address.(*ssa.FieldAddr); ok {
		for _, a := range b.variant {
			if a.field == pointee(f.X).Underlying().(*types.Struct).Field(f.Field) {
				return ssa.NewConst(a.value, a.field.Type())
			}
		}
	}
	return nil
}

func (b *builder) load(v *ssa.UnOp) (loaded []*value) {
	if c := b.assumed(v.X); c != nil {
		return b.operand(c)
	}
	if isCopy(v) {
		return nil
	}
	for _, p := range b.parts(v.Type()) {
		address := b.offset(b.scalar(v.X), p.offset, "")
		loaded = append(loaded, b.add(value{op: opLoad, args: []*value{address}, kind: p.kind, pointer: p.pointer, place: b.placeOf(v.X)}))
	}
	return loaded
}

// isCopy reports whether a struct or array is loaded only to be stored, with no change of memory in between.
func isCopy(load *ssa.UnOp) bool {
	if _, inRegisters := partsOf(load.Type()); inRegisters || load.Op != token.MUL || len(*load.Referrers()) != 1 {
		return false
	}
	instructions := load.Block().Instrs
	for _, next := range instructions[slices.Index(instructions, ssa.Instruction(load)):] {
		switch next.(type) {
		case *ssa.Store:
			return next == (*load.Referrers())[0]
		case *ssa.Call:
			return false
		}
	}
	return false
}

func (b *builder) store(s *ssa.Store) {
	if _, pointers := scalarTypes(s.Val.Type()); pointers {
		b.unsupported("a store of a pointer, which the garbage collector must see")
	}
	if b.assumed(s.Addr) != nil {
		b.unsupported("a store to a field that selects a variant")
	}
	to, where := b.scalar(s.Addr), b.placeOf(s.Addr)
	if load, ok := s.Val.(*ssa.UnOp); ok && isCopy(load) {
		where.container = ""
		b.add(value{op: opCopy, args: []*value{to, b.scalar(load.X)}, number: sizes.Sizeof(load.Type()), place: where})
		return
	}
	b.add(value{op: opStore, kind: b.kindOf(s.Val.Type()), args: []*value{to, b.scalar(s.Val)}, place: where})
}
