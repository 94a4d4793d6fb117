package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The routines here are described in ../host.go.

// The layouts of a vector.tile and of vector.columns.
const (
	doubleBytes = 8
	rowBytes    = 32 * doubleBytes
	columnBytes = 8 * doubleBytes
)

func matrixRoutines() {
	routine("loadRows", "(d *Plane, base *byte, rows *[8]int32)", func() {
		d, base, rows := pointer("d"), pointer("base"), pointer("rows")
		for i := range groups {
			store(join(doNarrow(x.VMOVDQU, laneAddress(base, rows, 2*i)), laneAddress(base, rows, 2*i+1)), d.Offset(i*groupBytes))
		}
	})
	routine("transposeHalves", "(d, s *Plane)", transposeHalves)

	// Each of these turns the 16 bytes of a row into vectors of four float64s.
	fromSingles := func(v value) []value {
		low, high := halves(v)
		return []value{do(x.VCVTPS2PD, low), do(x.VCVTPS2PD, high)}
	}
	fromBytes := func(extend func(...operand.Op)) func(operand.Mem) []value {
		return func(row operand.Mem) (fours []value) {
			for i := range 4 {
				fours = append(fours, do(x.VCVTDQ2PD, doNarrow(extend, row.Offset(4*i))))
			}
			return fours
		}
	}
	for _, e := range []entry[func(row operand.Mem) []value]{
		{"F16", func(row operand.Mem) []value { return fromSingles(do(x.VCVTPH2PS, row)) }},
		{"BF16", func(row operand.Mem) []value { return fromSingles(shiftLeft(do(x.VPMOVZXWD, row), 16)) }},
		{"TF32", func(row operand.Mem) []value {
			return []value{do(x.VCVTPS2PD, doNarrow(x.VPAND, doNarrow(x.VMOVDQU, row), word(allBits&^0x1fff)))}
		}},
		{"S8", fromBytes(x.VPMOVSXBD)}, {"U8", fromBytes(x.VPMOVZXBD)},
	} {
		routine("widen"+e.name, "(t *tile, k int, s *Plane)", func() {
			t, s := pointer("t").Idx(parameter("k"), doubleBytes), pointer("s")
			for row := range 8 {
				for i, four := range e.is(s.Offset(16 * row)) {
					store(four, t.Offset(row*rowBytes+i*groupBytes))
				}
			}
		})
	}
	routine("transposeTile", "(c *columns, t *tile, depth int)", transposeTile)
	routine("multiplyFloats", "(d0, d1, c0, c1 *Plane, a *tile, b *columns, depth int)", func() {
		multiplyTiles(
			func(c operand.Mem) reg.VecVirtual { return do(x.VCVTPS2PD, c) },
			func(first, second value, _ operand.Mem) value {
				return canonical(join(doNarrow(x.VCVTPD2PSY, first), doNarrow(x.VCVTPD2PSY, second)))
			})
	})
	routine("multiplyIntegers", "(d0, d1, c0, c1 *Plane, a *tile, b *columns, depth int)", func() {
		multiplyTiles(
			func(operand.Mem) reg.VecVirtual { return loaded(quad(0)) },
			func(first, second value, c operand.Mem) value {
				return add(join(doNarrow(x.VCVTPD2DQY, first), doNarrow(x.VCVTPD2DQY, second)), c)
			})
	})
}

// transposeHalves transposes an 8×8 matrix of 16-bit elements. It interleaves each pair of rows,
// and is left with 32-bit elements to transpose.
func transposeHalves() {
	d, s := pointer("d"), pointer("s")
	interleave := words(func(i int) uint32 { return 0x09080100 + uint32(i%4)*0x02020202 })
	var pairs [4]value
	for i := range pairs {
		pairs[i] = do(x.VPSHUFB, do(x.VPERMQ, s.Offset(i*groupBytes), imm(0b11_01_10_00)), interleave)
	}
	rows := transposeWords(pairs) // rows i and i+4 in each
	for i := range 2 {
		store(do(x.VPERM2I128, rows[2*i], rows[2*i+1], imm(0x20)), d.Offset(i*groupBytes))
		store(do(x.VPERM2I128, rows[2*i], rows[2*i+1], imm(0x31)), d.Offset((i+2)*groupBytes))
	}
}

func transposeTile() {
	c, t := pointer("c"), pointer("t")
	repeat(2, parameter("depth"), func(k reg.Register) {
		for parity := range 2 {
			// Two neighbours along k, of two rows.
			pairs := func(row int) value {
				at := t.Idx(k, doubleBytes).Offset(row * rowBytes)
				return join(doNarrow(x.VMOVDQU, at), at.Offset(4*rowBytes))
			}
			a, b := pairs(parity), pairs(parity+2)
			store(do(x.VUNPCKLPD, a, b), c.Offset(parity*groupBytes))
			store(do(x.VUNPCKHPD, a, b), c.Offset(columnBytes+parity*groupBytes))
		}
		x.ADDQ(operand.U32(2*columnBytes), c.Base)
	})
}

// multiplyTiles keeps the sums of four rows in eight registers, and adds to them in the order of k.
// The products are exact, so fusing changes no sum.
func multiplyTiles(start func(c operand.Mem) reg.VecVirtual, finish func(first, second value, c operand.Mem) value) {
	const rows, laneBytes = 4, 16 // a row has four lanes of a plane
	d, c := []operand.Mem{pointer("d0"), pointer("d1")}, []operand.Mem{pointer("c0"), pointer("c1")}
	a, depth := pointer("a"), parameter("depth")
	for top := 0; top < 8; top += rows {
		var sums [2][rows]reg.VecVirtual
		for parity := range sums {
			for row := range rows {
				sums[parity][row] = start(c[parity].Offset((top + row) * laneBytes))
			}
		}
		b := pointer("b")
		repeat(2, depth, func(k reg.Register) {
			for step := range 2 {
				even, odd := loaded(b.Offset(step*columnBytes)), loaded(b.Offset(step*columnBytes+groupBytes))
				for row := range rows {
					factor := do(x.VBROADCASTSD, a.Idx(k, doubleBytes).Offset((top+row)*rowBytes+step*doubleBytes))
					into(sums[0][row], x.VFMADD231PD, factor, even)
					into(sums[1][row], x.VFMADD231PD, factor, odd)
				}
			}
			x.ADDQ(operand.U32(2*columnBytes), b.Base)
		})
		for parity := range sums {
			for row := 0; row < rows; row += 2 {
				at := (top + row) * laneBytes
				store(finish(sums[parity][row], sums[parity][row+1], c[parity].Offset(at)), d[parity].Offset(at))
			}
		}
	}
}
