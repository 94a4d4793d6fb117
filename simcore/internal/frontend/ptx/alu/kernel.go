package alu

import (
	"fmt"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// Named returns the operation of a mnemonic with one result.
func Named(mnemonic string, sources int) Op {
	parts := strings.Split(mnemonic, ".")
	op, _ := Decode(&syntax.Instruction{Op: parts[0], Modifiers: parts[1:]}, Shape{Results: 1, Sources: sources})
	return op
}

// vectorOp returns the operation that f defines, with the kernel and the affine rule of that name.
func vectorOp(name string, f laneFunc) vector.Op {
	op := vector.NewOp(name, f)
	dot := strings.LastIndexByte(name, '.')
	operation, t := name[:max(dot, 0)], syntax.TypeNamed(name[dot+1:])
	if t.Integer() && !t.Packed() && (t.Bits() == 32 || t.Bits() == 64) {
		op.Affine = vector.Affine{
			Rule: affineRules[operation], Bits: uint8(t.Bits()), Signed: t.Signed(),
			Widens: operation == "extend" || strings.HasSuffix(operation, ".wide"),
		}
	}
	return op
}

var affineRules = map[string]vector.Rule{
	"mov": vector.Copy, "extend": vector.Copy, "add": vector.Sum, "sub": vector.Difference, "shl": vector.ShiftLeft,
	"shr": vector.ShiftRight, "pack": vector.Pack,
	"mul": vector.Product, "mul.wide": vector.Product, "mad": vector.ProductSum, "mad.wide": vector.ProductSum,
	"setp.eq": vector.Comparison, "setp.ne": vector.Comparison, "setp.lt": vector.Comparison,
	"setp.le": vector.Comparison, "setp.gt": vector.Comparison, "setp.ge": vector.Comparison,
}

// kernelName spells an instruction as package vector names its kernels: a mnemonic with no
// modifier or distinction of type that changes nothing. Any other modifier stays, so an unusual
// form finds no kernel.
func kernelName(in *syntax.Instruction, sources int) string {
	types := in.Types()
	t, operation := types[0], in.Op
	switch {
	case (operation == "min" || operation == "max") && sources > 2:
		return ""
	case operation == "cvt" && len(in.Modifiers) == 2 && len(types) == 2 && t.Integer() && types[1].Integer():
		return resizeName(t, types[1])
	case operation == "mad" && t.Float():
		operation = "fma"
	}
	signless := operation == "mov" || operation == "selp" || !t.Float() && !t.Packed() && !in.Has("hi") && !in.Has("wide") &&
		slices.Contains([]string{"add", "sub", "mul", "mad", "neg", "and", "or", "xor", "not", "shl", "prmt"}, operation)
	parts := []string{operation}
	for _, m := range in.Modifiers {
		switch t := syntax.TypeNamed(m); {
		case t != syntax.NoType && signless:
			parts = append(parts, fmt.Sprint("b", max(t.Bits(), 32)))
		case t.Integer() && m[0] == 'b':
			parts = append(parts, "u"+m[1:])
		case operation == "setp" && unsignedRelations[m] != "":
			parts = append(parts, unsignedRelations[m])
		case m != "rn" && m != "approx" && m != "full" && m != "lo":
			parts = append(parts, m)
		}
	}
	return strings.Join(parts, ".")
}

var unsignedRelations = map[string]string{"lo": "lt", "ls": "le", "hi": "gt", "hs": "ge"}

// resizeName names a conversion between integers by the one extension that it amounts to.
func resizeName(to, from syntax.Type) string {
	narrower := from
	if to.Bits() <= from.Bits() {
		narrower = to
	}
	switch {
	case narrower.Bits() == max(to.Bits(), 32):
		return fmt.Sprint("mov.b", to.Bits())
	case to.Bits() == 64 && from.Bits() < 32, to.Bits() < 32 && narrower.Signed() && !to.Signed():
		return ""
	}
	return "extend." + narrower.String()
}

func hasWideResult(in *syntax.Instruction) bool {
	t := in.Types()[0]
	return t.Bits() > 32 || t.Bits() == 32 && in.Has("wide")
}
