// Package array gives types to device memory: it fills buffers, sums them, and reads and writes
// data files.
package array

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/x448/float16"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/fp"
)

// Type is the type of an element. The zero Type is none.
type Type uint8

// The types.
const (
	I8 Type = iota + 1
	U8
	I16
	U16
	I32
	U32
	I64
	U64
	F16
	BF16
	F32
	F64
	E4M3
	E5M2
)

// TypeNames lists the types' names, from I8 on.
var TypeNames = []string{"i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f16", "bf16", "f32", "f64", "e4m3", "e5m2"}

func (t Type) String() string { return TypeNames[t-I8] }

// UnmarshalText reads a type's name.
func (t *Type) UnmarshalText(text []byte) error {
	i, err := input.Choose("type", string(text), TypeNames)
	if err == nil {
		*t = I8 + Type(i)
	}
	return err
}

// Size returns an element's size in bytes.
func (t Type) Size() int { return sizes[t-I8] }

var sizes = [...]int{1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8, 1, 1}

// IsFloat reports whether t is a floating-point type.
func (t Type) IsFloat() bool { return t >= F16 }

func (t Type) isSigned() bool { return t == I8 || t == I16 || t == I32 || t == I64 }

// Round returns the bits of the floating-point type's value that is nearest to x.
func (t Type) Round(x float64) uint64 {
	switch t {
	case F16:
		return uint64(float16.Fromfloat32(float32(x)))
	case BF16:
		b := math.Float32bits(float32(x))
		return uint64(b+0x7fff+b>>16&1) >> 16
	case F32:
		return uint64(math.Float32bits(float32(x)))
	case E4M3:
		return fp.E4M3.Encode(x, fp.Nearest)
	case E5M2:
		return fp.E5M2.Encode(x, fp.Nearest)
	default:
		return math.Float64bits(x)
	}
}

// Bits returns the bits of x, or an error if the type cannot hold it.
func (t Type) Bits(x float64) (uint64, error) {
	least, end := 0.0, math.Ldexp(1, 8*t.Size())
	if t.isSigned() {
		least, end = -end/2, end/2
	}
	switch {
	case t.IsFloat():
		if bits := t.Round(x); math.IsInf(x, 0) || math.IsNaN(x) || math.Abs(t.value(bits)) <= math.MaxFloat64 {
			return bits, nil
		}
	case x != math.Trunc(x):
		return 0, fmt.Errorf("%v is not a whole number, as %s needs", x, t)
	case x >= least && x < 0:
		return uint64(int64(x)), nil
	case x >= 0 && x < end:
		return uint64(x), nil
	}
	return 0, fmt.Errorf("%s is out of range for %s", input.Value{Number: x}, t)
}

// Literal returns the bits of a number that a float64 cannot carry: a 64-bit integer, inf or nan.
func (t Type) Literal(text string) (bits uint64, ok bool) {
	switch {
	case t == I64:
		n, err := input.ParseInt(text)
		return uint64(n), err == nil
	case t == U64:
		n, err := input.ParseUint(text)
		return n, err == nil
	case t.IsFloat():
		x, ok := notFinite[strings.ToLower(strings.Replace(text, ".", "", 1))]
		return t.Round(x), ok
	}
	return 0, false
}

var notFinite = map[string]float64{"inf": math.Inf(1), "-inf": math.Inf(-1), "nan": math.NaN()}

func (t Type) value(bits uint64) float64 {
	switch unused := 64 - 8*t.Size(); {
	case t == F16:
		return float64(float16.Float16(bits).Float32())
	case t == BF16:
		return float64(math.Float32frombits(uint32(bits) << 16))
	case t == F32:
		return float64(math.Float32frombits(uint32(bits)))
	case t == F64:
		return math.Float64frombits(bits)
	case t == E4M3:
		return fp.E4M3.Decode(bits)
	case t == E5M2:
		return fp.E5M2.Decode(bits)
	case t.isSigned():
		return float64(int64(bits<<unused) >> unused)
	default:
		return float64(bits)
	}
}

// Array is little-endian memory seen as elements of one type.
type Array struct {
	Type Type
	Data []byte
}

// Len returns the number of elements.
func (a Array) Len() int { return len(a.Data) / a.Type.Size() }

// At returns the value of element i.
func (a Array) At(i int) float64 {
	size := a.Type.Size()
	if size == 4 { // the commonest, without a call to copy
		return a.Type.value(uint64(binary.LittleEndian.Uint32(a.Data[i*4:])))
	}
	var word [8]byte
	copy(word[:], a.Data[i*size:(i+1)*size])
	return a.Type.value(binary.LittleEndian.Uint64(word[:]))
}

// Text returns element i in decimal, with all the digits of a 64-bit integer, which At rounds.
func (a Array) Text(i int) string {
	switch a.Type {
	case I64:
		return strconv.FormatInt(int64(binary.LittleEndian.Uint64(a.Data[i*8:])), 10)
	case U64:
		return strconv.FormatUint(binary.LittleEndian.Uint64(a.Data[i*8:]), 10)
	default:
		return input.Value{Number: a.At(i)}.String()
	}
}

// Set stores the low bits in element i.
func (a Array) Set(i int, bits uint64) {
	switch size := a.Type.Size(); size {
	case 1:
		a.Data[i] = byte(bits)
	case 2:
		binary.LittleEndian.PutUint16(a.Data[i*size:], uint16(bits))
	case 4:
		binary.LittleEndian.PutUint32(a.Data[i*size:], uint32(bits))
	default:
		binary.LittleEndian.PutUint64(a.Data[i*size:], bits)
	}
}

// Fill stores the same bits in every element.
func (a Array) Fill(bits uint64) {
	if len(a.Data) > 0 {
		a.Set(0, bits)
	}
	for done := a.Type.Size(); done < len(a.Data); done *= 2 {
		copy(a.Data[done:], a.Data[:done])
	}
}

// Iota stores first+i in element i; integers wrap around.
func (a Array) Iota(first int) {
	for i := range a.Len() {
		bits := uint64(first + i)
		if a.Type.IsFloat() {
			bits = a.Type.Round(float64(first + i))
		}
		a.Set(i, bits)
	}
}

// Random stores the outputs of splitmix64 from the one numbered first, brought into the range from least up to least+span.
// Integers with a span of 0 take all their values.
func (a Array) Random(seed uint64, first int, least, span float64) {
	seed += uint64(first) * 0x9e3779b97f4a7c15
	for i := range a.Len() {
		seed += 0x9e3779b97f4a7c15
		z := (seed ^ seed>>30) * 0xbf58476d1ce4e5b9
		z = (z ^ z>>27) * 0x94d049bb133111eb
		z ^= z >> 31
		switch x := least + float64(span*(float64(int64(z>>40))/(1<<24))); {
		case a.Type == F32: // the commonest, without the calls
			binary.LittleEndian.PutUint32(a.Data[4*i:], math.Float32bits(float32(x)))
		case a.Type.IsFloat():
			a.Set(i, a.Type.Round(x))
		case span >= 1 && span < 1<<64:
			a.Set(i, uint64(int64(least))+z%uint64(span))
		default:
			a.Set(i, z)
		}
	}
}

// Sums is the plain sum of some numbers, and their sum under the weights i%251+1.
type Sums struct{ Plain, Weighted float64 }

// Sums returns the sums of the elements and those of their magnitudes.
func (a Array) Sums() (values, magnitudes Sums) {
	for i := range a.Len() {
		x := a.At(i)
		weighted := float64(x * float64(i%251+1)) // the conversion forbids a fused multiply-add
		values.Plain += x
		values.Weighted += weighted
		magnitudes.Plain += math.Abs(x)
		magnitudes.Weighted += math.Abs(weighted)
	}
	return values, magnitudes
}
