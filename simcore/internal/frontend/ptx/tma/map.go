// Package tma is what Hopper's tensor memory accelerator does to memory: its tensor maps, and the
// bytes that a bulk copy moves between global and shared memory. It knows nothing of warps or time.
package tma

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
)

// The sizes and limits of tensor maps.
const (
	MapBytes     = 128
	MapAlignment = 64
	MaxRank      = 5
	MaxBox       = 256 // elements along an axis
	MaxStep      = 8
	MaxSize      = 1 << 32
	MaxStride    = 1<<40 - ChunkBytes
)

// ChunkBytes is the unit of a copy: addresses, strides and rows are multiples of it, and swizzles move it whole.
const ChunkBytes = 16

// Type is that of a tensor's elements, numbered as in tensormap.replace.
type Type uint8

// The types. A load of TF32 rounds each f32 to that format.
const (
	U8 Type = iota
	U16
	U32
	S32
	U64
	S64
	F16
	F32
	F32FlushToZero
	F64
	BF16
	TF32
	TF32FlushToZero
	types
)

// TypeNames holds the name that manifests know each type by.
var TypeNames = [types]string{"u8", "u16", "u32", "i32", "u64", "i64", "f16", "f32", "f32_ftz", "f64", "bf16", "tf32", "tf32_ftz"}

var elements = [types]syntax.Type{
	syntax.U8, syntax.U16, syntax.U32, syntax.S32, syntax.U64, syntax.S64, syntax.F16,
	syntax.F32, syntax.F32, syntax.F64, syntax.BF16, syntax.F32, syntax.F32,
}

// Element returns the type that an element has in global memory.
func (t Type) Element() syntax.Type { return elements[t] }

// Map describes a tensor in global memory, and the box of it that one copy moves. Axes are listed innermost first.
type Map struct {
	Address uint64
	Type    Type
	Rank    int
	Size    [MaxRank]uint64     // in elements
	Strides [MaxRank - 1]uint64 // in bytes, of each axis but the first
	Box     [MaxRank]uint32     // in elements
	Steps   [MaxRank]uint32     // from one element of the box to the next; the first is ignored
	Swizzle Swizzle
	FillNaN bool // what lies out of bounds loads as NaN, not as zero

	Interleaved bool // not supported
}

// Check returns why the driver or the hardware would refuse a map, or nil.
func (m *Map) Check() error {
	switch {
	case m.Rank < 1 || m.Rank > MaxRank:
		return fmt.Errorf("it has %d dimensions, not 1 to %d", m.Rank, MaxRank)
	case m.Type >= types:
		return errors.New("its 4-bit or 6-bit elements are not supported")
	case m.Interleaved:
		return errors.New("its interleaved layout is not supported")
	case m.Swizzle > Swizzle128:
		return errors.New("its swizzle is none of Hopper's")
	case m.Address%ChunkBytes != 0:
		return fmt.Errorf("its address is not a multiple of %d bytes", ChunkBytes)
	case m.FillNaN && !m.Type.Element().Float():
		return errors.New("it fills integers with NaN")
	}
	for axis := range m.Rank {
		if err := m.checkAxis(axis); err != nil {
			return fmt.Errorf("in dimension %d, %w", axis, err)
		}
	}
	switch row := m.rowBytes(); {
	case row%ChunkBytes != 0:
		return fmt.Errorf("a row of its box has %d bytes, which is not a multiple of %d", row, ChunkBytes)
	case m.Swizzle != NoSwizzle && row > m.Swizzle.Bytes():
		return fmt.Errorf("a row of its box has %d bytes, which is more than its swizzle's %d", row, m.Swizzle.Bytes())
	}
	return nil
}

func (m *Map) checkAxis(axis int) error {
	switch stride := m.Stride(axis); {
	case m.Size[axis] < 1 || m.Size[axis] > MaxSize:
		return fmt.Errorf("its size is %d, not 1 to 2^32", m.Size[axis])
	case m.Box[axis] < 1 || m.Box[axis] > MaxBox:
		return fmt.Errorf("its box has %d elements, not 1 to %d", m.Box[axis], MaxBox)
	case m.Steps[axis] < 1 || m.Steps[axis] > MaxStep:
		return fmt.Errorf("its element stride is %d, not 1 to %d", m.Steps[axis], MaxStep)
	case axis > 0 && (stride%ChunkBytes != 0 || stride > MaxStride):
		return fmt.Errorf("its stride of %d bytes is not a multiple of %d below 2^40", stride, ChunkBytes)
	}
	return nil
}

// Stride returns the bytes from one element to the next along any axis.
func (m *Map) Stride(axis int) uint64 {
	if axis == 0 {
		return uint64(m.Type.Element().Bytes())
	}
	return m.Strides[axis-1]
}

func (m *Map) rowBytes() uint32 { return m.Box[0] * uint32(m.Stride(0)) }

// Encoded is a map in NVIDIA's layout, which is not published. The places of the fields are those
// that ptxas writes for tensormap.replace. The bits that it never writes are left zero.
type Encoded [MapBytes]byte

// field is some bits of one 32-bit word of an encoded map.
type field struct{ byteOffset, shift, width int }

var (
	rankField       = field{8, 4, 3} // less one, like all counts
	typeField       = field{8, 7, 4}
	interleaveField = field{8, 11, 2}
	swizzleField    = field{8, 13, 2}
	fillField       = field{8, 15, 1}
	tf32Field       = field{8, 16, 1} // with it, typeField holds F32 or F32FlushToZero
)

// A stride counts chunks, in 36 bits.
func strideLowField(i int) field  { return field{12 + 4*i, 0, 32} }
func strideHighField(i int) field { return field{28, 4 * i, 4} }

func sizeField(axis int) field { return field{32 + 4*axis, 0, 32} }
func stepField(axis int) field { return field{52, 3 * axis, 3} }
func boxField(axis int) field  { return field{52 + (axis+3)/4*4, (axis + 3) % 4 * 8, 8} }

func (e *Encoded) get(f field) uint64 {
	return uint64(binary.LittleEndian.Uint32(e[f.byteOffset:])) >> f.shift & (1<<f.width - 1)
}

func (e *Encoded) set(f field, value uint64) {
	word, mask := binary.LittleEndian.Uint32(e[f.byteOffset:]), uint32((uint64(1)<<f.width-1)<<f.shift)
	binary.LittleEndian.PutUint32(e[f.byteOffset:], word&^mask|uint32(value<<f.shift)&mask)
}

// Field is a part of a map that a kernel can replace.
type Field struct {
	// Axes is how many values the map has of it, or 0 if it has one that belongs to no axis.
	Axes int
	Set  func(e *Encoded, axis int, value uint64)
}

func plain(f field) Field {
	return Field{Set: func(e *Encoded, _ int, value uint64) { e.set(f, value) }}
}

func count(f func(axis int) field) Field {
	return Field{MaxRank, func(e *Encoded, axis int, value uint64) { e.set(f(axis), value-1) }}
}

// Fields holds them by their names in tensormap.replace.
var Fields = map[string]Field{
	"global_address":    {Set: func(e *Encoded, _ int, value uint64) { binary.LittleEndian.PutUint64(e[:], value) }},
	"rank":              plain(rankField),
	"elemtype":          {Set: (*Encoded).setType},
	"interleave_layout": plain(interleaveField),
	"swizzle_mode":      plain(swizzleField),
	"fill_mode":         plain(fillField),
	"global_dim":        count(sizeField),
	"box_dim":           count(boxField),
	"element_stride":    count(stepField),
	"global_stride":     {MaxRank - 1, (*Encoded).setStride},
}

func (e *Encoded) setType(_ int, t uint64) {
	if e.set(tf32Field, 0); t == uint64(TF32) || t == uint64(TF32FlushToZero) {
		e.set(tf32Field, 1)
		t -= uint64(TF32 - F32)
	}
	e.set(typeField, t)
}

func (e *Encoded) setStride(i int, bytes uint64) {
	e.set(strideLowField(i), bytes/ChunkBytes)
	e.set(strideHighField(i), bytes/ChunkBytes>>32)
}

// Encode returns the bytes of a map that has passed Check.
func (m *Map) Encode() *Encoded {
	e := new(Encoded)
	binary.LittleEndian.PutUint64(e[:], m.Address)
	e.set(rankField, uint64(m.Rank-1))
	e.setType(0, uint64(m.Type))
	e.set(swizzleField, uint64(m.Swizzle))
	if m.FillNaN {
		e.set(fillField, 1)
	}
	for axis := range m.Rank {
		e.set(sizeField(axis), m.Size[axis]-1)
		e.set(boxField(axis), uint64(m.Box[axis]-1))
		e.set(stepField(axis), uint64(m.Steps[axis]-1))
		if axis > 0 {
			e.setStride(axis-1, m.Strides[axis-1])
		}
	}
	return e
}

// Decode returns the map, and what Check says of it.
func (e *Encoded) Decode() (Map, error) {
	m := Map{
		Address: binary.LittleEndian.Uint64(e[:]), Type: Type(e.get(typeField)), Rank: int(e.get(rankField)) + 1,
		Swizzle: Swizzle(e.get(swizzleField)), FillNaN: e.get(fillField) != 0, Interleaved: e.get(interleaveField) != 0,
	}
	if m.Type > BF16 {
		m.Type = types
	} else if e.get(tf32Field) != 0 && m.Type.Element() == syntax.F32 {
		m.Type += TF32 - F32
	}
	for axis := range min(m.Rank, MaxRank) {
		m.Size[axis], m.Box[axis], m.Steps[axis] = e.get(sizeField(axis))+1, uint32(e.get(boxField(axis)))+1, uint32(e.get(stepField(axis)))+1
		if i := axis - 1; i >= 0 {
			m.Strides[i] = (e.get(strideHighField(i))<<32 | e.get(strideLowField(i))) * ChunkBytes
		}
	}
	return m, m.Check()
}
