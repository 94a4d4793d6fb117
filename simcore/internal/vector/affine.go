package vector

import "math"

// Affine tells how an integer operation treats sources that have patterns. The zero value says
// nothing, and such an operation is scalar only if all its sources are uniform.
//
// A register with a pattern stands for base + offsets[lane], modulo the width of its value, and
// the offset of lane 0 is zero. So the result's base is the operation applied to the bases, and
// only its pattern has to be derived. Sums and products with a uniform factor commute with the
// modulus, and need no care. Widening and comparing do not: they require that no lane wraps.
type Affine struct {
	Rule   Rule
	Bits   uint8 // of the sources a and b: 32 or 64
	Signed bool
	Widens bool // a and b are extended from 32 to 64 bits first
}

// Rule is the kind of an affine operation.
type Rule uint8

// The rules.
const (
	Copy       Rule = iota + 1 // a
	Sum                        // a + b
	Difference                 // a - b
	Product                    // a * b
	ProductSum                 // a*b + c
	ShiftLeft                  // a << b
	ShiftRight                 // a >> b
	Pack                       // a is the lower half, and b the upper
	Comparison                 // anything that depends only on whether a is below, at or above b
)

// derive returns the pattern of a result, or varying. Every source has a pattern.
func (u *Unit) derive(op *Op, a, b, c *Register) form {
	switch op.Rule {
	case Copy:
		if !op.Widens || !u.wraps(op, a) {
			return a.form()
		}
	case Sum:
		return u.combine(a.form(), 1, b.form())
	case Difference:
		return u.combine(b.form(), -1, a.form())
	case Product:
		return u.product(op, a, b, uniform)
	case ProductSum:
		return u.product(op, a, b, c.form())
	case ShiftLeft:
		if n := uint32(b.base); b.form() == uniform && n < 31 {
			return u.combine(a.form(), 1<<n, uniform)
		}
	case ShiftRight:
		p := u.patterns[a.form()]
		if b.form() == uniform && !u.wraps(op, a) && op.Lane(a.base+uint64(p.Least), b.base, 0) == op.Lane(a.base+uint64(p.Most), b.base, 0) {
			return uniform
		}
	case Pack:
		if b.form() == uniform && !u.wraps(op, a) {
			return a.form()
		}
	case Comparison:
		aLeast, aMost := u.bounds(op, a)
		bLeast, bMost := u.bounds(op, b)
		if aLeast <= aMost && bLeast <= bMost && (aMost < bLeast || bMost < aLeast) {
			return uniform
		}
	}
	return varying
}

func (u *Unit) product(op *Op, a, b *Register, addend form) form {
	if b.form() != uniform {
		a, b = b, a
	}
	factor := int64(b.base)
	switch {
	case b.form() != uniform || op.Widens && u.wraps(op, a):
		return varying
	case op.Widens && !op.Signed:
		factor = int64(uint32(factor))
	case op.Bits == 32:
		factor = int64(int32(factor))
	}
	if factor < math.MinInt32 || factor > math.MaxInt32 {
		return varying
	}
	return u.combine(a.form(), int32(factor), addend)
}

// bounds returns the lanes with the least and the greatest offset, as unsigned numbers that sort
// like the operation's sources. They are out of order if a lane wraps.
func (u *Unit) bounds(op *Op, r *Register) (least, most uint64) {
	p, spare := u.patterns[r.form()], (64-op.Bits)%64
	least, most = (r.base+uint64(p.Least))<<spare, (r.base+uint64(p.Most))<<spare
	if op.Signed {
		return least ^ 1<<63, most ^ 1<<63
	}
	return least, most
}

func (u *Unit) wraps(op *Op, r *Register) bool {
	least, most := u.bounds(op, r)
	return least > most
}

// combination is a remembered result of combine.
type combination struct {
	a, b, result form
	factor       int32
}

// combine returns the pattern a*factor + b, or varying if its offsets are too large.
func (u *Unit) combine(a form, factor int32, b form) form {
	switch {
	case a == uniform:
		return b
	case b == uniform && factor == 1:
		return a
	}
	known := &u.combinations[(uint32(a)*31+uint32(b)+uint32(factor)*0x9e3779b1>>24)%uint32(len(u.combinations))]
	if known.a != a || known.b != b || known.factor != factor {
		*known = combination{a: a, b: b, factor: factor, result: u.combineAnew(u.patterns[a], factor, u.patterns[b])}
	}
	return known.result
}

func (u *Unit) combineAnew(a *Pattern, factor int32, b *Pattern) form {
	var sum Plane
	for lane := range sum {
		offset := int64(a.Offsets[lane])*int64(factor) + int64(b.Offsets[lane])
		if offset != int64(int32(offset)) {
			return varying
		}
		sum[lane] = uint32(offset)
	}
	return u.find(&sum, AllLanes, true).form
}
