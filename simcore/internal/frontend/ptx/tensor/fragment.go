// Package tensor is the arithmetic of mma and wmma, and the way their matrices are spread over the
// registers of a warp's 32 lanes.
package tensor

import (
	"fmt"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
)

// Lanes is the number of lanes that hold a matrix.
const Lanes = 32

// Shape is the size of D = A×B + C: A is M by K, and B is K by N.
type Shape struct{ M, N, K int }

// ReadShape takes a modifier such as m16n8k16, and reports whether there was a sound one.
func ReadShape(m *syntax.Modifiers) (s Shape, ok bool) {
	return s, m.First(func(name string) bool {
		_, err := fmt.Sscanf(name, "m%dn%dk%d", &s.M, &s.N, &s.K)
		return err == nil
	}) != "" && s.M%8 == 0 && s.N%8 == 0 && min(s.M, s.N, s.K) > 0 && max(s.M, s.N) <= 32 && s.K <= 256 && s.M*s.N <= 256
}

// Fragment is a matrix held in registers. B is held transposed, so that its rows, like A's, run along K.
type Fragment struct {
	Type          syntax.Type
	Rows, Columns int
	Registers     int // of each lane
	// Cells gives, for each element of each lane of each register in turn, its index in the matrix.
	Cells []int

	perRegister int
}

// NewFragment returns the layout of matrix "a", "b", "c" or "d", or nil if there is none.
//
// One rule gives every layout in the manual but that of mma.m8n8k4 for f16. The matrix is cut into
// tiles of 8 rows, taken down the columns. In a tile, four lanes share a row, each holding a run of
// one register's worth, or two elements of an accumulator. The manual leaves wmma's layouts open;
// this rule gives those of sm_80, on which some programs count.
func NewFragment(s Shape, matrix string, t syntax.Type, wmma bool) *Fragment {
	if t == syntax.NoType || t == syntax.Pred || t.Packed() || t.Opaque() || t.Bits() > 64 {
		return nil
	}
	f := &Fragment{Type: t, Rows: s.M, Columns: s.N, perRegister: max(32/t.Bits(), 1)}
	run := 2
	switch matrix {
	case "a":
		f.Columns, run = s.K, f.perRegister
	case "b":
		f.Rows, f.Columns, run = s.N, s.K, f.perRegister
	}
	held := f.Rows * f.Columns / Lanes
	if f.Columns%(4*run) != 0 || held%f.perRegister != 0 {
		return nil
	}
	if f.Registers = held / f.perRegister; wmma && t == syntax.F16 && matrix < "c" {
		f.Registers = 8 // as on Volta, where these fragments repeat their elements
	}
	f.layOut(func(lane, i int) (row, column int) {
		tile, down := i%held/run, f.Rows/8
		return tile%down*8 + lane/4, tile/down*4*run + lane%4*run + i%run
	})
	return f
}

func (f *Fragment) layOut(place func(lane, element int) (row, column int)) {
	for r := range f.Registers {
		for lane := range Lanes {
			for i := range f.perRegister {
				row, column := place(lane, r*f.perRegister+i)
				f.Cells = append(f.Cells, row*f.Columns+column)
			}
		}
	}
}

// quadFragment returns a layout of mma.m8n8k4 for f16, in which each set of 8 lanes computes a
// product of its own. The four are stacked, as though they were one matrix of 32 rows.
func quadFragment(matrix string, t syntax.Type, alongK bool) *Fragment {
	f := &Fragment{Type: t, Rows: 32, Columns: 8, perRegister: 32 / t.Bits()}
	if matrix < "c" {
		f.Columns = 4
	}
	f.Registers = f.Columns / f.perRegister
	f.layOut(func(lane, i int) (row, column int) {
		top := lane/4%4*8 + lane/16*4
		switch {
		case t == syntax.F32:
			return top + lane&1 + i&2, i&4 + lane&2 + i&1
		case alongK:
			return top + lane%4, i
		}
		return top + i, lane % 4
	})
	return f
}

// Unpack takes the bits of each element out of the registers.
func (f *Fragment) Unpack(matrix []uint64, registers [][]uint64) {
	size, cells := f.Type.Bits(), f.Cells
	// Going backward, the first of several copies wins.
	for r := f.Registers - 1; r >= 0; r-- {
		for lane, word := range registers[r][:Lanes] {
			for _, cell := range cells[(r*Lanes+lane)*f.perRegister:][:f.perRegister] {
				matrix[cell] = word & (1<<size - 1)
				word >>= size
			}
		}
	}
}

// Pack is the reverse of Unpack.
func (f *Fragment) Pack(registers [][]uint64, matrix []uint64) {
	size, cells := f.Type.Bits(), f.Cells
	for _, register := range registers[:f.Registers] {
		for lane := range Lanes {
			var word uint64
			for i, cell := range cells[:f.perRegister] {
				word |= matrix[cell] & (1<<size - 1) << (i * size)
			}
			register[lane], cells = word, cells[f.perRegister:]
		}
	}
}

// values unpacks the matrix as numbers. Every element, and every product of two but for f64, is
// exact in a float64.
func (f *Fragment) values(into []float64, bits []uint64, registers [][]uint64) {
	f.Unpack(bits, registers)
	format := f.Type.Format()
	for i := range into {
		if format != nil {
			into[i] = format.Decode(bits[i])
		} else {
			into[i] = float64(int64(f.Type.Extend(bits[i])))
		}
	}
}
