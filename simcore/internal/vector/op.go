package vector

import (
	"iter"
	"maps"
)

// LaneFunc computes one lane's result. It ignores the sources that its operation does not have.
type LaneFunc func(a, b, c uint64) uint64

// kernel computes the planes of d from those of its sources, any of which may be d.
type kernel func(d, a, b, c *Register)

// Op is an operation with up to three sources and one result.
type Op struct {
	// Lane defines the operation. Any bits are valid input, so it may run on idle lanes too.
	Lane LaneFunc
	Affine

	// One of these computes all lanes. It gives the same low 32 bits as Lane, or the same 64 if the
	// result has so many.
	code   uintptr
	kernel kernel
}

// NewOp returns the operation that f defines. It uses the kernel of the given name, such as
// "fma.ftz.f32", if the host has one.
func NewOp(name string, f LaneFunc) Op {
	if code, inGo := host.kernels[name], portableKernels[name]; code != 0 || inGo != nil {
		return Op{Lane: f, code: code, kernel: inGo}
	}
	return Op{Lane: f, kernel: func(d, a, b, c *Register) {
		for i := range Lanes {
			d.setLane(i, f(a.lane(i), b.lane(i), c.lane(i)))
		}
	}}
}

// LookUp returns the bitwise function of three 32-bit sources that has the given truth table.
// Bit 4a+2b+c of the table is the result for the bits a, b and c.
func LookUp(table uint8) Op {
	var rows [8]uint32
	for i := range rows {
		rows[i] = -uint32(table >> i & 1)
	}
	return Op{
		Lane:   func(a, b, c uint64) uint64 { return uint64(lookUp(uint32(a), uint32(b), uint32(c), &rows)) },
		kernel: func(d, a, b, c *Register) { host.lookUp(d, a, b, c, &rows) },
	}
}

// Apply sets every lane of d. For a source that the operation does not have, pass a again.
func (u *Unit) Apply(op *Op, d, a, b, c *Register) {
	if a.state != varying && b.state != varying && c.state != varying {
		result := uniform
		if (a.state|b.state|c.state)&^stale != uniform {
			result = u.derive(op, a, b, c)
		}
		if result != varying {
			d.base, d.state = op.Lane(a.base, b.base, c.base), result|stale
			return
		}
	}
	if (a.state|b.state|c.state)&stale != 0 {
		u.Planes(a)
		u.Planes(b)
		u.Planes(c)
	}
	if d.state = varying; op.code != 0 {
		callKernel(op.code, d, a, b, c)
	} else {
		op.kernel(d, a, b, c)
	}
}

// ApplyMasked is Apply for the lanes of a mask. The others keep their values.
func (u *Unit) ApplyMasked(op *Op, d, a, b, c *Register, mask uint32) {
	u.Apply(op, &u.result, a, b, c)
	u.Blend(d, &u.result, mask)
}

// KernelNames yields the names of the host's generated kernels.
func KernelNames() iter.Seq[string] { return maps.Keys(host.kernels) }
