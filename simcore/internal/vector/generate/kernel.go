package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/operand"
)

// lanewise computes a group of lanes from those of up to three sources.
type lanewise func(s []value) value

func of1(f func(a value) value) lanewise    { return func(s []value) value { return f(s[0]) } }
func of2(f func(a, b value) value) lanewise { return func(s []value) value { return f(s[0], s[1]) } }

// unrolled lists the kernels that are worth four times the code.
var unrolled = []string{
	"mov.b32", "add.b32", "mad.b32", "and.b32", "extend.u16", "upper.b16", "cvt.f32.f16",
	"add.f32", "sub.f32", "mul.f32", "fma.f32", "fma.ftz.f32",
}

// kernel emits a kernel with n sources, and lists it under its name.
func kernel(name string, n int, body func(d operand.Mem, sources []operand.Mem)) {
	parts := strings.Split(name, ".")
	for i, part := range parts[1:] {
		parts[i+1] = strings.ToUpper(part[:1]) + part[1:]
	}
	index := subroutine(strings.Join(parts, ""), func() { body(kernelResult, kernelSources[:n]) })
	fmt.Fprintf(&kernelList, "%q: avx2Code[%d],\n", name, index)
}

// narrow emits a kernel that reads and writes the low 32 bits of each lane.
func narrow(name string, n int, f lanewise) {
	each := eachGroup
	if slices.Contains(unrolled, name) {
		each = eachGroupUnrolled
	}
	kernel(name, n, func(d operand.Mem, sources []operand.Mem) {
		each(func(g group) { store(f(g.of(sources)), g(d)) })
	})
}

func (g group) of(planes []operand.Mem) []value {
	var values []value
	for _, plane := range planes {
		values = append(values, g(plane))
	}
	return values
}

// wide emits a kernel on 64-bit lanes. It interleaves each register's two planes, so that f sees
// four whole lanes at a time.
func wide(name string, n int, f lanewise) {
	kernel(name, n, func(d operand.Mem, sources []operand.Mem) {
		eachGroup(func(g group) {
			var first, second []value
			for _, source := range sources {
				low, high := loaded(g(source)), g(source.Offset(planeBytes))
				first, second = append(first, do(x.VPUNPCKLDQ, low, high)), append(second, do(x.VPUNPCKHDQ, low, high))
			}
			low, high := separate(f(first), f(second))
			store(low, g(d))
			store(high, g(d.Offset(planeBytes)))
		})
	})
}

// separate returns the even and the odd 32-bit elements of two vectors, within each 128 bits.
func separate(first, second value) (even, odd value) {
	return do(x.VSHUFPS, first, second, imm(0b10_00_10_00)), do(x.VSHUFPS, first, second, imm(0b11_01_11_01))
}

// planes emits a kernel that computes the low and the high plane from the sources' own.
func planes(name string, n int, f func(low, high []value) (value, value)) {
	kernel(name, n, func(d operand.Mem, sources []operand.Mem) {
		var highs []operand.Mem
		for _, source := range sources {
			highs = append(highs, source.Offset(planeBytes))
		}
		eachGroup(func(g group) {
			low, high := f(g.of(sources), g.of(highs))
			low, high = loaded(low), loaded(high) // before d, which may be a source, changes
			store(low, g(d))
			store(high, g(d.Offset(planeBytes)))
		})
	})
}

// entry is a row of a table. Tables are slices, so that the code comes out in one order.
type entry[T any] struct {
	name string
	is   T
}
