package tensor

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/alu"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// GroupWarps is the number of warps in a warpgroup.
const GroupWarps = 4

// FactorRegisters is how many registers hold a warp's part of A, if it is not in shared memory.
const FactorRegisters = 4

// SeparateAddends is a modifier that only translated machine code has. A last operand then holds C, which otherwise is D.
const SeparateAddends = "addends"

const (
	warpRows  = 16 // of A and D, in each warp
	depthBits = 256
	// stripColumns is how many columns of D are computed at a time.
	stripColumns = 32
	stripSums    = warpRows * stripColumns / Lanes
)

// GroupMultiply is a decoded wgmma.mma_async. Its operands are D, A, B's descriptor, and whether to add to D.
//
// Each warp computes its own 16 rows. Sums are formed as in [vector.MatrixProduct]; one in f16 is rounded to f32 first.
type GroupMultiply struct {
	N, K         int
	D, A, B      syntax.Type
	AInRegisters bool
	HasAddends   bool // see SeparateAddends

	transposeA, transposeB bool
	signs                  uint32 // flipped in each register of A
	saturate               bool
}

// ReadGroupMultiply takes the modifiers of a wgmma.mma_async, and returns nil if they and the operands describe none.
func ReadGroupMultiply(in *syntax.Instruction, m *syntax.Modifiers) *GroupMultiply {
	const operands = 4
	x := &GroupMultiply{}
	shape := m.First(func(name string) bool {
		_, err := fmt.Sscanf(name, "m64n%dk%d", &x.N, &x.K)
		return err == nil
	})
	x.D, x.A, x.B = m.Type(), m.Type(), m.Type()
	if shape == "" || len(in.Operands) < operands || !x.hasSoundTypes() || x.K*x.A.Bits() != depthBits ||
		x.N < 8 || x.N > 256 || x.N%8 != 0 || x.D == syntax.S32 && x.N > 32 && x.N%16 != 0 ||
		x.A == syntax.B1 && (!m.Take("and") || !m.Take("popc")) {
		return nil
	}
	x.AInRegisters = in.Operands[1].Kind == syntax.KindVector
	x.saturate = x.D == syntax.S32 && m.Take("satfinite")
	rest := in.Operands[operands:]
	if x.HasAddends = len(rest) > 0 && m.Take(SeparateAddends); x.HasAddends {
		rest = rest[:len(rest)-1]
	}
	if !x.readImmediates(rest) {
		return nil
	}
	return x
}

func (x *GroupMultiply) hasSoundTypes() bool {
	switch x.A {
	case syntax.F16:
		return x.B == x.A && (x.D == syntax.F32 || x.D == syntax.F16)
	case syntax.BF16, syntax.TF32:
		return x.B == x.A && x.D == syntax.F32
	case syntax.E4M3, syntax.E5M2:
		return (x.B == syntax.E4M3 || x.B == syntax.E5M2) && (x.D == syntax.F32 || x.D == syntax.F16)
	case syntax.S8, syntax.U8:
		return (x.B == syntax.S8 || x.B == syntax.U8) && x.D == syntax.S32
	}
	return x.A == syntax.B1 && x.B == x.A && x.D == syntax.S32
}

// readImmediates reads the signs of floating-point factors, and then whether those of 16 bits are transposed.
func (x *GroupMultiply) readImmediates(rest []syntax.Operand) bool {
	ok := true
	// flag takes an operand that is one of two numbers, and reports whether it is the second.
	flag := func(unset, set int64) bool {
		if ok = ok && len(rest) > 0 && rest[0].Kind == syntax.KindInteger; !ok {
			return false
		}
		value := int64(rest[0].Bits)
		rest, ok = rest[1:], value == unset || value == set
		return value == set
	}
	if x.A.Float() {
		if negatesA, negatesB := flag(1, -1), flag(1, -1); negatesA != negatesB {
			x.signs = map[int]uint32{8: 0x80808080, 16: 0x80008000, 32: 0x80000000}[x.A.Bits()]
		}
	}
	if x.A.Bits() == 16 {
		x.transposeA = !x.AInRegisters && flag(0, 1)
		x.transposeB = flag(0, 1)
	}
	return ok && len(rest) == 0
}

// Accumulators returns how many registers hold a warp's part of D.
func (x *GroupMultiply) Accumulators() int { return warpRows * x.N * x.D.Bits() / 32 / Lanes }

// MultiplyAdds returns the number that one warp does.
func (x *GroupMultiply) MultiplyAdds() int { return warpRows * x.N * x.K }

// SharedBytes returns one warp's part of what the warpgroup reads from shared memory.
func (x *GroupMultiply) SharedBytes() int {
	rows := x.N / GroupWarps
	if !x.AInRegisters {
		rows += warpRows
	}
	return rows * depthBits / 8
}

// Check returns an error if a descriptor reaches beyond so much shared memory. That of A may be unused.
func (x *GroupMultiply) Check(a, b uint64, sharedBytes int) error {
	check := func(name string, descriptor uint64, transposed bool, rows int) error {
		m := readDescriptor(descriptor, transposed)
		if end := m.end(uint32(rows / tileRows)); int(end) > sharedBytes {
			return fmt.Errorf("has the descriptor %#x for %s, whose matrix starts at offset %d and, with leading and stride offsets of %d and %d, "+
				"reaches to %d in shared memory of %d bytes", descriptor, name, m.start, m.leading, m.stride, end, sharedBytes)
		}
		return nil
	}
	if !x.AInRegisters {
		if err := check("A", a, x.transposeA, GroupWarps*warpRows); err != nil {
			return err
		}
	}
	return check("B", b, x.transposeB, x.N)
}

// GroupOperands is what one warp brings to a GroupMultiply.
type GroupOperands struct {
	Warp                     int // in its warpgroup
	D, C, A                  []*vector.Register
	DescriptorA, DescriptorB uint64 // they have passed Check
	Accumulates              bool
	Shared                   []byte
}

// GroupWorkspace is the memory that a GroupMultiply uses.
type GroupWorkspace struct {
	a, b, sums, zeros []*vector.Register
	rows              [tileRows]int32
}

// NewGroupWorkspace returns a workspace that serves any GroupMultiply.
func NewGroupWorkspace() *GroupWorkspace {
	registers := func(n int) []*vector.Register {
		list := make([]*vector.Register, n)
		for i := range list {
			list[i] = new(vector.Register)
			list[i].SetUniform(0)
		}
		return list
	}
	return &GroupWorkspace{a: registers(FactorRegisters), b: registers(2 * stripColumns / tileRows), sums: registers(stripSums), zeros: registers(stripSums)}
}

// gather loads so many tiles down a matrix, from the given one, in the order of a [vector.MatrixProduct].
func (w *GroupWorkspace) gather(u *vector.Unit, into []*vector.Register, shared []byte, m *sharedMatrix, first, tiles int) {
	for i := range 2 * tiles {
		m.tile(&w.rows, uint32(first+i%tiles), uint32(i/tiles))
		u.GatherTile(into[i], shared, &w.rows, m.transposed)
	}
}

// Run computes one warp's part of D.
func (x *GroupMultiply) Run(u *vector.Unit, w *GroupWorkspace, o *GroupOperands) {
	x.loadA(u, w, o)
	b, perStrip := readDescriptor(o.DescriptorB, x.transposeB), stripSums*x.D.Bits()/32
	for column, first := 0, 0; column < x.N; column, first = column+stripColumns, first+perStrip {
		product := vector.MatrixProduct{M: warpRows, N: min(stripColumns, x.N-column), K: x.K, A: elements[x.A], B: elements[x.B]}
		w.gather(u, w.b, o.Shared, &b, column/tileRows, product.N/tileRows)
		end := min(first+perStrip, len(o.D))
		strip, c := o.D[first:end], o.C[first:end]
		if !o.Accumulates {
			c = w.zeros
		}
		switch {
		case x.D == syntax.F16:
			w.multiplyHalves(u, &product, strip, c)
		case x.A == syntax.B1:
			w.countBits(u, product.N)
			w.addSums(u, strip, c, math.MinInt64, math.MaxInt64)
		case x.saturate:
			u.Multiply(&product, w.sums, w.a, w.b, w.zeros)
			w.addSums(u, strip, c, math.MinInt32, math.MaxInt32)
		default:
			u.Multiply(&product, strip, w.a, w.b, c)
		}
	}
}

func (x *GroupMultiply) loadA(u *vector.Unit, w *GroupWorkspace, o *GroupOperands) {
	for i, r := range o.A {
		*w.a[i] = *r
	}
	if !x.AInRegisters {
		const tiles = warpRows / tileRows
		a := readDescriptor(o.DescriptorA, x.transposeA)
		w.gather(u, w.a, o.Shared, &a, o.Warp*tiles, tiles)
	}
	for i := 0; i < len(w.a) && x.signs != 0; i++ {
		u.Planes(w.a[i])
		low, _ := w.a[i].Overwrite()
		for lane := range low {
			low[lane] ^= x.signs
		}
	}
}

var (
	widenHalf  = &alu.Named("cvt.f32.f16", 1).Vector[0]
	shiftRight = &alu.Named("shr.u32", 2).Vector[0]
	packHalves = &alu.Named("cvt.rn.f16x2.f32", 2).Vector[0]
)

// multiplyHalves is Multiply for accumulators that each hold an even column and the next.
func (w *GroupWorkspace) multiplyHalves(u *vector.Unit, product *vector.MatrixProduct, d, c []*vector.Register) {
	for i := range d {
		even, odd := w.sums[2*i], w.sums[2*i+1]
		even.SetUniform(16)
		u.Apply(shiftRight, odd, c[i], even, even)
		u.Apply(widenHalf, odd, odd, odd, odd)
		u.Apply(widenHalf, even, c[i], c[i], c[i])
	}
	u.Multiply(product, w.sums, w.a, w.b, w.sums)
	for i, r := range d {
		u.Apply(packHalves, r, w.sums[2*i+1], w.sums[2*i], w.sums[2*i])
	}
}

// countBits sets the sums to the product of single bits.
func (w *GroupWorkspace) countBits(u *vector.Unit, columns int) {
	const rowWords = Lanes / tileRows
	for i, r := range w.sums[:warpRows*columns/Lanes] {
		parity, down, across := i%2, i/2%2, i/4
		sums, _ := r.Overwrite()
		clear(sums[:])
		for half := range 2 {
			a, _ := u.Planes(w.a[down+2*half])
			b, _ := u.Planes(w.b[across+half*columns/tileRows])
			for lane := range sums {
				row, column := lane/rowWords, lane%rowWords*2+parity
				for k := range rowWords {
					sums[lane] += uint32(bits.OnesCount32(a[row*rowWords+k] & b[column*rowWords+k]))
				}
			}
		}
	}
}

// addSums sets d to c plus the integer sums, held within limits.
func (w *GroupWorkspace) addSums(u *vector.Unit, d, c []*vector.Register, least, most int64) {
	for i, r := range d {
		old, _ := u.Planes(c[i])
		sums, _ := u.Planes(w.sums[i])
		results, _ := r.Overwrite()
		for lane := range results {
			results[lane] = uint32(min(max(int64(int32(old[lane]))+int64(int32(sums[lane])), least), most))
		}
	}
}
