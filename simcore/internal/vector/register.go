// Package vector computes on the 32 lanes of a warp at once. It knows no instruction set, so any
// front end that executes kernels can build on it.
//
// A [Register] holds a value for each lane. Where the lanes are all equal, or lie at known
// distances from each other as indices and addresses do, it holds one number and a [Pattern], and
// arithmetic on it is scalar. Anything else goes through a kernel, which on amd64 is generated
// AVX2 code. Other hosts, and builds with the tag purego, use Go that gives the same bits.
package vector

//go:generate go -C generate run .

// Lanes is the number of lanes in a register.
const Lanes = 32

// AllLanes is the mask with a bit for each of them.
const AllLanes = 1<<Lanes - 1

// Plane holds 32 bits of each lane.
type Plane [Lanes]uint32

// Register holds a value of up to 64 bits for each lane. The zero Register holds zeros.
//
// An operation on 32 bits or fewer leaves the bits above its result unspecified.
type Register struct {
	low, high Plane

	// Unless the form is varying, each lane is base plus its offset in that pattern.
	base  uint64
	state form // with the stale bit

	// A Register has no pointers and a size that is a multiple of 32 bytes, so that in a slice of
	// them no vector straddles two cache lines.
	_ [20]byte
}

// form is the index of a pattern in Unit.patterns.
type form uint32

const (
	varying form = iota // no pattern is known
	uniform             // all offsets are zero

	// stale marks a register whose planes have not been brought up to date with its base and form.
	stale form = 1 << 31
)

func (r *Register) form() form  { return r.state &^ stale }
func (r *Register) stale() bool { return r.state&stale != 0 }

// SetUniform gives every lane the same value.
func (r *Register) SetUniform(value uint64) { r.base, r.state = value, uniform|stale }

// Uniform returns the value of every lane, if they are known to be equal.
func (r *Register) Uniform() (value uint64, ok bool) { return r.base, r.state == uniform }

// Overwrite returns the planes, for a caller that is about to set every lane.
func (r *Register) Overwrite() (low, high *Plane) {
	r.state = varying
	return &r.low, &r.high
}

func (r *Register) lane(i int) uint64 { return uint64(r.high[i])<<32 | uint64(r.low[i]) }

func (r *Register) setLane(i int, value uint64) {
	r.low[i], r.high[i] = uint32(value), uint32(value>>32)
}

// Unit operates on registers, and keeps the patterns that they refer to. A register that is not
// uniform must stay with one Unit. A Unit is not safe for concurrent use.
type Unit struct {
	result   Register // of which only some lanes are kept
	matrices matrices
	rows     [8]int32
	patternTable
}

// NewUnit returns a unit that knows no patterns yet.
func NewUnit() *Unit {
	u := new(Unit)
	u.Reset()
	return u
}

// Planes returns the lower and upper 32 bits of the lanes, for reading.
func (u *Unit) Planes(r *Register) (low, high *Plane) {
	if r.stale() {
		u.expand(r)
	}
	return &r.low, &r.high
}

// Lane returns the value of one lane.
func (u *Unit) Lane(r *Register, lane int) uint64 {
	if r.stale() {
		u.expand(r)
	}
	return r.lane(lane % Lanes)
}

// SetLane changes one lane.
func (u *Unit) SetLane(r *Register, lane int, value uint64) {
	if r.stale() {
		u.expand(r)
	}
	r.state = varying
	r.setLane(lane%Lanes, value)
}

// Read copies the significant bits of every lane.
func (u *Unit) Read(into *[Lanes]uint64, r *Register, significant uint64) {
	u.Planes(r)
	host.read(into, r, significant)
}

// Write changes the lanes of a mask.
func (u *Unit) Write(r *Register, values *[Lanes]uint64, mask uint32) {
	if mask == AllLanes {
		r.Overwrite()
		host.write(r, values)
	} else if mask != 0 {
		u.result.Overwrite()
		host.write(&u.result, values)
		u.Blend(r, &u.result, mask)
	}
}

// expand brings the planes of a stale register up to date.
func (u *Unit) expand(r *Register) {
	if r.state &^= stale; r.state == uniform {
		host.broadcast(r, r.base)
	} else {
		host.expand(r, r.base, &u.patterns[r.form()].Offsets)
	}
}

// Blend copies the lanes of the mask from s to d.
func (u *Unit) Blend(d, s *Register, mask uint32) {
	u.Planes(d)
	u.Planes(s)
	low, high := d.Overwrite()
	host.blend(low, &s.low, mask)
	host.blend(high, &s.high, mask)
}

// Truths returns the lanes whose lowest bit is set.
func (u *Unit) Truths(r *Register) uint32 {
	if r.form() == uniform {
		return -uint32(r.base & 1)
	}
	low, _ := u.Planes(r)
	return host.truths(low)
}
