package syntax

import "github.com/smfarm/smfarm/simcore/internal/fp"

// Type is a PTX data type.
type Type uint8

// The types, named as in PTX.
const (
	NoType Type = iota
	Pred
	B1
	B8
	B16
	B32
	B64
	B128
	U4
	U8
	U16
	U32
	U64
	S4
	S8
	S16
	S32
	S64
	F16
	BF16
	TF32
	F32
	F64
	E4M3
	E5M2
	U16x2
	S16x2
	F16x2
	BF16x2
	F32x2
	E4M3x2
	E5M2x2
	TexRef
	SamplerRef
	SurfRef
)

var types = [...]struct {
	name    string
	bits    int
	element Type // of a packed pair
}{
	Pred: {name: "pred", bits: 1},
	B1:   {name: "b1", bits: 1}, B8: {name: "b8", bits: 8}, B16: {name: "b16", bits: 16},
	B32: {name: "b32", bits: 32}, B64: {name: "b64", bits: 64}, B128: {name: "b128", bits: 128},
	U4: {name: "u4", bits: 4}, U8: {name: "u8", bits: 8}, U16: {name: "u16", bits: 16},
	U32: {name: "u32", bits: 32}, U64: {name: "u64", bits: 64},
	S4: {name: "s4", bits: 4}, S8: {name: "s8", bits: 8}, S16: {name: "s16", bits: 16},
	S32: {name: "s32", bits: 32}, S64: {name: "s64", bits: 64},
	F16: {name: "f16", bits: 16}, BF16: {name: "bf16", bits: 16}, TF32: {name: "tf32", bits: 32},
	F32: {name: "f32", bits: 32}, F64: {name: "f64", bits: 64},
	E4M3: {name: "e4m3", bits: 8}, E5M2: {name: "e5m2", bits: 8},
	U16x2: {"u16x2", 32, U16}, S16x2: {"s16x2", 32, S16},
	F16x2: {"f16x2", 32, F16}, BF16x2: {"bf16x2", 32, BF16}, F32x2: {"f32x2", 64, F32},
	E4M3x2: {"e4m3x2", 16, E4M3}, E5M2x2: {"e5m2x2", 16, E5M2},
	TexRef: {name: "texref", bits: 64}, SamplerRef: {name: "samplerref", bits: 64}, SurfRef: {name: "surfref", bits: 64},
}

// TypeNamed returns the type with the given name, without its dot, or NoType.
func TypeNamed(name string) Type {
	for t := range types {
		if types[t].name == name {
			return Type(t)
		}
	}
	return NoType
}

func (t Type) String() string { return types[t].name }

// Bits returns the width of a value; for a packed pair, of both halves.
func (t Type) Bits() int { return types[t].bits }

// Bytes returns the width of a value in memory.
func (t Type) Bytes() int { return (t.Bits() + 7) / 8 }

// Packed reports whether the type is a pair in one register, such as f16x2.
func (t Type) Packed() bool { return types[t].element != NoType }

// Element returns the type of each half of a packed pair, and any other type unchanged.
func (t Type) Element() Type {
	if t.Packed() {
		return types[t].element
	}
	return t
}

// Signed reports whether the type holds signed integers.
func (t Type) Signed() bool { return t.Element() >= S4 && t.Element() <= S64 }

// Float reports whether the type holds floating-point numbers.
func (t Type) Float() bool { return t.Element() >= F16 && t.Element() <= E5M2 }

var formats = map[Type]*fp.Format{
	F64: fp.Double, F32: fp.Single, F16: fp.Half, BF16: fp.BFloat, TF32: fp.TF32, E5M2: fp.E5M2, E4M3: fp.E4M3,
}

// Format returns the format of the type's elements, or nil if they are not floating point.
func (t Type) Format() *fp.Format { return formats[t.Element()] }

// Integer reports whether the type holds integers or plain bits.
func (t Type) Integer() bool { return t.Element() >= B1 && t.Element() <= S64 }

// Extend widens the low bits of x, a value of the type, to 64 bits: by its sign if it has one.
func (t Type) Extend(x uint64) uint64 {
	spare := (64 - t.Bits()) & 63
	if t.Signed() {
		return uint64(int64(x<<spare) >> spare)
	}
	return x << spare >> spare
}

// Opaque reports whether the type names a texture, sampler or surface.
func (t Type) Opaque() bool { return t >= TexRef }

// Space is a PTX state space.
type Space uint8

// The state spaces. SpaceGeneric is that of an access which names none.
const (
	SpaceGeneric Space = iota
	SpaceReg
	SpaceGlobal
	SpaceShared
	SpaceLocal
	SpaceConst
	SpaceParam
)

var spaceNames = [...]string{"generic", "reg", "global", "shared", "local", "const", "param"}

func (s Space) String() string { return spaceNames[s] }

// SpaceNamed returns the space with the given name, without its dot, or SpaceGeneric.
func SpaceNamed(name string) Space {
	switch name {
	case "shared::cta", "shared::cluster": // every block is a cluster of its own
		return SpaceShared
	case "param::entry", "param::func":
		return SpaceParam
	}
	for s, known := range spaceNames {
		if known == name {
			return Space(s)
		}
	}
	return SpaceGeneric
}
