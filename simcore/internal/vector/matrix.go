package vector

// Element is the type of a matrix product's factors.
type Element uint8

// The elements. Those up to TF32 are summed into f32, and the others into s32.
const (
	F16 Element = iota
	BF16
	E4M3
	E5M2
	TF32
	S8
	U8
)

// tileDepth returns how many elements fill the 16 bytes of a register's row.
func (e Element) tileDepth() int {
	return [...]int{F16: 8, BF16: 8, E4M3: 16, E5M2: 16, TF32: 4, S8: 16, U8: 16}[e]
}

// MaxDepth is the largest K of a MatrixProduct.
const MaxDepth = 32

// MatrixProduct is D = A×B + C on a tensor unit, where A is M by K and B is K by N. M and N are
// 8, 16 or 32.
//
// The matrices are spread over registers as on NVIDIA's GPUs. A, and the transpose of B, are cut
// into tiles of 8 rows and 16 bytes, taken down the columns, and a register's low plane holds one
// tile row by row. C and D are cut into tiles of 8 by 8, of two registers each: the first holds the
// even columns, and the second the odd ones.
//
// Each sum starts from C and takes the products in the order of K, in float64. Every product is
// exact in it. A float result is then rounded once, and an integer wraps.
type MatrixProduct struct {
	M, N, K int
	A, B    Element
}

// tile is 8 rows of A, or of the transpose of B.
type tile [8][MaxDepth]float64

// columns is 8 columns of B. For each k it holds the even columns, and then the odd ones.
type columns [MaxDepth][2][4]float64

// matrices is the working memory of a product.
type matrices struct {
	a     [4]tile
	b     [4]columns
	spare tile
}

// Multiply computes a product. A register of d may be one of a or b, or its own counterpart in c.
func (u *Unit) Multiply(x *MatrixProduct, d, a, b, c []*Register) {
	m, down, across := &u.matrices, x.M/8, x.N/8
	for i := range down {
		u.widen(&m.a[i], x.A, x.K, a[i:], down)
	}
	for j := range across {
		u.widen(&m.spare, x.B, x.K, b[j:], across)
		host.transposeTile(&m.b[j], &m.spare, x.K)
	}
	multiply := host.multiplyFloats
	if x.A > TF32 {
		multiply = host.multiplyIntegers
	}
	for j := range across {
		for i := range down {
			r := 2 * (j*down + i)
			c0, _ := u.Planes(c[r])
			c1, _ := u.Planes(c[r+1])
			d0, _ := d[r].Overwrite()
			d1, _ := d[r+1].Overwrite()
			multiply(d0, d1, c0, c1, &m.a[i], &m.b[j], x.K)
		}
	}
}

// widen fills a tile from every step-th register.
func (u *Unit) widen(t *tile, e Element, depth int, registers []*Register, step int) {
	_ = t[0][depth-1]
	for k, r := 0, 0; k < depth; k, r = k+e.tileDepth(), r+step {
		low, _ := u.Planes(registers[r])
		host.widen[e](t, k, low)
	}
}
