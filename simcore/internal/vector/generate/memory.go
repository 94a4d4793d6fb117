package main

import "github.com/mmcloughlin/avo/operand"

// The routines here are described in ../host.go. They use no gather instruction, which is slower
// than single loads on AMD's processors, and on Intel's with current microcode.

// mover emits a load or store of some planes, at a base and a table of offsets or windows.
type mover func(planes []operand.Mem, base, table operand.Mem)

func memoryRoutines() {
	// Each mover serves Go, and the loop over steps.
	fromGo := func(name, signature string, move mover, table string, planes ...string) {
		routine(name, signature, func() {
			var pointers []operand.Mem
			for _, plane := range planes {
				pointers = append(pointers, pointer(plane))
			}
			move(pointers, pointer("base"), pointer(table))
		})
	}
	fromGo("gatherWindows", "(d *Plane, base *byte, w *windows)", gatherWindows, "w", "d")
	fromGo("gatherHalves", "(d *Plane, base *byte, o *offsets)", gatherHalves, "o", "d")
	fromGo("gather1", "(d *Plane, base *byte, o *offsets)", gather1, "o", "d")
	fromGo("gather2", "(d0, d1 *Plane, base *byte, o *offsets)", gather2, "o", "d0", "d1")
	fromGo("gather4", "(d0, d1, d2, d3 *Plane, base *byte, o *offsets)", gather4, "o", "d0", "d1", "d2", "d3")
	fromGo("scatter1", "(s *Plane, base *byte, o *offsets)", scatter1, "o", "s")
	fromGo("scatter4", "(s0, s1, s2, s3 *Plane, base *byte, o *offsets)", scatter4, "o", "s0", "s1", "s2", "s3")
	routine("storePlane", "(s *Plane, base *byte)", func() { storePlane([]operand.Mem{pointer("s")}, pointer("base"), operand.Mem{}) })

	const load, store = false, true
	access(1, 2, load, "anywhere", gatherHalves)
	access(1, 4, load, "nearby", gatherWindows)
	access(1, 4, load, "anywhere", gather1)
	access(2, 4, load, "anywhere", gather2)
	access(1, 8, load, "anywhere", gather2)
	access(4, 4, load, "anywhere", gather4)
	access(2, 8, load, "anywhere", gather4)
	access(1, 4, store, "nearby", storePlane)
	access(1, 4, store, "anywhere", scatter1)
	access(4, 4, store, "anywhere", scatter4)
	for _, bytes := range []int{4, 8} {
		access(1, bytes, load, "together", func(d []operand.Mem, base, _ operand.Mem) {
			value := x.GP64()
			if bytes == 4 {
				x.MOVL(base, value.As32())
			} else {
				x.MOVQ(base, value)
			}
			x.MOVQ(value, d[0].Offset(registerBase))
			x.MOVL(operand.U32(staleBit|uniformForm), d[0].Offset(registerState))
		})
	}
}

func gatherWindows(d []operand.Mem, base, w operand.Mem) {
	for i := range groups {
		store(do(x.VPERMD, w.Offset(i*groupBytes), laneAddress(base, w.Offset(planeBytes), i)), d[0].Offset(i*groupBytes))
	}
}

func gatherHalves(d []operand.Mem, base, o operand.Mem) {
	eachGroup(func(g group) {
		halves := doNarrow(x.VPBROADCASTW, laneAddress(base, g(o), 0))
		for lane := 1; lane < 8; lane++ {
			x.VPINSRW(imm(lane), laneAddress(base, g(o), lane), halves, halves)
		}
		store(do(x.VPMOVZXWD, halves), g(d[0]))
	})
}

func gather1(d []operand.Mem, base, o operand.Mem) {
	eachGroupUnrolled(func(g group) {
		lanes := value(do(x.VPBROADCASTD, laneAddress(base, g(o), 0)))
		for lane := 1; lane < 8; lane++ {
			lanes = do(x.VPBLENDD, lanes, do(x.VPBROADCASTD, laneAddress(base, g(o), lane)), imm(1<<lane))
		}
		store(lanes, g(d[0]))
	})
}

func gather2(d []operand.Mem, base, o operand.Mem) {
	eachGroup(func(g group) {
		four := func(first int) value {
			pairs := value(do(x.VPBROADCASTQ, laneAddress(base, g(o), first)))
			for i, lane := range []int{1, 4, 5} {
				pairs = do(x.VPBLENDD, pairs, do(x.VPBROADCASTQ, laneAddress(base, g(o), first+lane)), imm(0b1100<<(2*i)))
			}
			return pairs
		}
		even, odd := separate(four(0), four(2))
		store(even, g(d[0]))
		store(odd, g(d[1]))
	})
}

func gather4(d []operand.Mem, base, o operand.Mem) {
	eachGroupUnrolled(func(g group) {
		var rows [4]value
		for lane := range rows {
			rows[lane] = join(doNarrow(x.VMOVDQU, laneAddress(base, g(o), lane)), laneAddress(base, g(o), lane+4))
		}
		for i, column := range transposeWords(rows) {
			store(column, g(d[i]))
		}
	})
}

func storePlane(s []operand.Mem, base, _ operand.Mem) {
	eachGroupUnrolled(func(g group) { store(g(s[0]), g(base)) })
}

func scatter1(s []operand.Mem, base, o operand.Mem) {
	eachGroup(func(g group) {
		for lane := range 8 {
			word := x.GP32()
			x.MOVL(g(s[0]).Offset(4*lane), word)
			x.MOVL(word, laneAddress(base, g(o), lane))
		}
	})
}

func scatter4(s []operand.Mem, base, o operand.Mem) {
	eachGroupUnrolled(func(g group) {
		rows := transposeWords([4]value(mapped(g.of(s), func(v value) value { return loaded(v) })))
		for lane, row := range rows {
			x.VMOVDQU(loaded(row).AsX(), laneAddress(base, g(o), lane))
		}
		for lane, row := range rows {
			x.VEXTRACTI128(imm(1), row, laneAddress(base, g(o), lane+4))
		}
	})
}

// transposeWords transposes the two 4×4 matrices of 32-bit elements that four vectors hold side by side.
func transposeWords(r [4]value) [4]value {
	a, b := do(x.VPUNPCKLDQ, r[0], r[1]), do(x.VPUNPCKHDQ, r[0], r[1])
	c, d := do(x.VPUNPCKLDQ, r[2], r[3]), do(x.VPUNPCKHDQ, r[2], r[3])
	return [4]value{do(x.VPUNPCKLQDQ, a, c), do(x.VPUNPCKHQDQ, a, c), do(x.VPUNPCKLQDQ, b, d), do(x.VPUNPCKHQDQ, b, d)}
}
