package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The routines here are described in ../host.go.

// laneNumbers returns the numbers of a group's lanes.
func laneNumbers(group int) value { return words(func(i int) uint32 { return uint32(8*group + i) }) }

// spread returns a 32-bit argument in every element.
func spread(name string) value {
	return do(x.VPBROADCASTD, doNarrow(x.VMOVD, x.Load(x.Param(name), x.GP32())))
}

// spreadHalves returns the low and the high half of a 64-bit argument in every element.
func spreadHalves(name string) (low, high value) {
	whole := doNarrow(x.VMOVQ, parameter(name))
	return do(x.VPBROADCASTD, whole), do(x.VPBROADCASTD, doNarrow(x.VPSRLQ, whole, imm(32)))
}

// activeIn moves the bits that a group has in a spread mask to the top of their elements.
func activeIn(mask value, group int) value {
	return do(x.VPSLLVD, mask, words(func(i int) uint32 { return uint32(31 - 8*group - i) }))
}

func registerRoutines() {
	routine("broadcast", "(d *Register, value uint64)", func() {
		d := pointer("d")
		low, high := spreadHalves("value")
		eachGroupUnrolled(func(g group) {
			store(low, g(d))
			store(high, g(d.Offset(planeBytes)))
		})
	})
	routine("expand", "(d *Register, base uint64, o *offsets)", func() {
		d, o := pointer("d"), pointer("o")
		low, high := spreadHalves("base")
		eachGroup(func(g group) {
			sum := add(low, g(o))
			carry := greater(xor(low, word(signBit)), xor(sum, word(signBit))) // -1 if there is one
			store(sum, g(d))
			store(sub(add(high, shiftRightSigned(g(o), 31)), carry), g(d.Offset(planeBytes)))
		})
	})
	// Interleaving works within each 128 bits, so the middle quarters change places first.
	const swapMiddle = 0b11_01_10_00
	routine("read", "(into *[32]uint64, r *Register, significant uint64)", func() {
		into, r := pointer("into"), pointer("r")
		significant := do(x.VPBROADCASTQ, doNarrow(x.VMOVQ, parameter("significant")))
		for i := range groups {
			low, high := do(x.VPERMQ, r.Offset(i*groupBytes), imm(swapMiddle)), do(x.VPERMQ, r.Offset(planeBytes+i*groupBytes), imm(swapMiddle))
			store(and(do(x.VPUNPCKLDQ, low, high), significant), into.Offset(2*i*groupBytes))
			store(and(do(x.VPUNPCKHDQ, low, high), significant), into.Offset((2*i+1)*groupBytes))
		}
	})
	routine("write", "(d *Register, values *[32]uint64)", func() {
		d, values := pointer("d"), pointer("values")
		for i := range groups {
			low, high := separate(loaded(values.Offset(2*i*groupBytes)), values.Offset((2*i+1)*groupBytes))
			store(do(x.VPERMQ, low, imm(swapMiddle)), d.Offset(i*groupBytes))
			store(do(x.VPERMQ, high, imm(swapMiddle)), d.Offset(planeBytes+i*groupBytes))
		}
	})
	routine("blend", "(d, s *Plane, mask uint32)", func() {
		d, s, mask := pointer("d"), pointer("s"), spread("mask")
		for i := range groups {
			at := i * groupBytes
			store(choose(activeIn(mask, i), s.Offset(at), d.Offset(at)), d.Offset(at))
		}
	})
	routine("truths", "(p *Plane) uint32", func() {
		p, mask := pointer("p"), x.GP32()
		x.XORL(mask, mask)
		for i := range groups {
			part := x.GP32()
			x.VMOVMSKPS(shiftLeft(p.Offset(i*groupBytes), 31), part)
			x.SHLL(imm(8*i), part)
			x.ORL(part, mask)
		}
		x.Store(mask, x.ReturnIndex(0))
	})
	routine("subtract", "(o *offsets, p *Plane, base, mask uint32) uint32", func() {
		o, p, base, mask := pointer("o"), pointer("p"), spread("base"), spread("mask")
		hash := word(0)
		for i := range groups {
			difference := and(sub(p.Offset(i*groupBytes), base), shiftRightSigned(activeIn(mask, i), 31))
			store(difference, o.Offset(i*groupBytes))
			hash = add(hash, multiply(difference, words(func(lane int) uint32 { return hashFactor(8*i + lane) })))
		}
		x.Store(sumOf(hash), x.ReturnIndex(0))
	})
	routine("agree", "(p *Plane, value, mask uint32) bool", func() {
		p, wanted, mask := pointer("p"), spread("value"), spread("mask")
		differing := word(0)
		for i := range groups {
			differing = or(differing, andNot(activeIn(mask, i), equal(wanted, p.Offset(i*groupBytes))))
		}
		same := x.GP8()
		x.VTESTPS(differing, differing)
		x.SETEQ(same)
		x.Store(same, x.ReturnIndex(0))
	})
}

// hashFactor is the one of ../portable.go.
func hashFactor(lane int) uint32 { return uint32(lane*lane*lane+1) * 0x9e3779b1 }

func sumOf(v value) reg.Register {
	low, high := halves(v)
	sum := doNarrow(x.VPADDD, low, high)
	sum = doNarrow(x.VPADDD, sum, doNarrow(x.VPSHUFD, sum, imm(0b01_00_11_10)))
	sum = doNarrow(x.VPADDD, sum, doNarrow(x.VPSHUFD, sum, imm(0b10_11_00_01)))
	result := x.GP32()
	x.VMOVD(sum, result)
	return result
}

// shuffleKernels follow vector.ShuffleMode.Source. Each leaves the lane to read in the low plane,
// and whether that was in range in the high one.
func shuffleKernels() {
	for _, mode := range []entry[func(lane, distance, segment value) value]{
		{"up", func(lane, distance, _ value) value { return sub(lane, distance) }},
		{"down", func(lane, distance, _ value) value { return add(lane, distance) }},
		{"bfly", func(lane, distance, _ value) value { return xor(lane, distance) }},
		{"idx", func(lane, distance, segment value) value { return or(and(lane, segment), andNot(distance, segment)) }},
	} {
		routine(mode.name+"Sources", "(d, distance, limit *Register)", func() {
			d, distances, limits := pointer("d"), pointer("distance"), pointer("limit")
			for i := range groups {
				at := i * groupBytes
				lane, limit := loaded(laneNumbers(i)), loaded(limits.Offset(at))
				segment := and(shiftRight(limit, 8), word(31))
				from := mode.is(lane, and(distances.Offset(at), word(31)), segment)
				low, high := from, or(and(lane, segment), andNot(and(limit, word(31)), segment))
				if mode.name == "up" {
					low, high = high, low
				}
				outside := greater(low, high)
				store(choose(outside, lane, from), d.Offset(at))
				store(andNot(word(1), outside), d.Offset(planeBytes+at))
			}
		})
	}
	routine("permute", "(d, s, lanes *Plane)", func() {
		d, s, lanes := pointer("d"), pointer("s"), pointer("lanes")
		var source [groups]value
		for i := range source {
			source[i] = loaded(s.Offset(i * groupBytes))
		}
		eachGroupUnrolled(func(g group) {
			lane := loaded(g(lanes))
			from := func(i int) value { return do(x.VPERMD, lane, source[i]) }
			odd := shiftLeft(lane, 28)
			store(choose(shiftLeft(lane, 27), choose(odd, from(3), from(2)), choose(odd, from(1), from(0))), g(d))
		})
	})
}

// laneAddress returns base plus the offset of a lane, which counts from the given place in a list.
func laneAddress(base, offsets operand.Mem, lane int) operand.Mem {
	offset := x.GP64()
	x.MOVLQSX(offsets.Offset(4*lane), offset)
	return base.Idx(offset, 1)
}
