package workload

import (
	"cmp"
	"math"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/array"
)

// buffer describes a piece of device memory: what it holds at first, and what it should at last.
type buffer struct {
	Type     array.Type       `yaml:"type"`
	Buffer   array.Type       `yaml:"buffer"` // the type, as an argument gives it
	Count    number           `yaml:"count"`
	Fill     element          `yaml:"fill"` // zero, iota, random or a value
	Seed     input.At[uint64] `yaml:"seed"`
	Min      number           `yaml:"min"`
	Max      number           `yaml:"max"`
	File     input.At[string] `yaml:"file"`
	Raw      bool             `yaml:"raw"`      // File and Expect.File are bytes, whatever their names
	Values   []element        `yaml:"values"`   // of the first elements
	Pointers named[argument]  `yaml:"pointers"` // by byte offset
	Expect   expectation      `yaml:"expect"`
	Location location         `yaml:",inline"`

	initial     array.Array // the content of File
	structBytes int         // the size of an element, if the elements are structs
}

// link reads the buffer's files, which may give it its type.
func (b *buffer) link(at input.Pos, f *files, l *limits) (err error) {
	if b.File.IsSet() {
		if b.initial, err = readArray(b.File, b.Type, b.Raw, f, l); err != nil {
			return err
		}
		b.Type = b.initial.Type
	}
	if b.Type == 0 {
		return at.Errorf("the buffer needs a type: %s", strings.Join(array.TypeNames, ", "))
	}
	if b.fill() != "random" && (b.Min.isSet() || b.Max.isSet()) {
		return at.Errorf("min and max go with fill: random")
	}
	if b.Expect.File.IsSet() {
		b.Expect.content, err = readArray(b.Expect.File, b.Type, b.Raw, f, l)
	}
	return err
}

func (b *buffer) fill() string { return strings.ToLower(cmp.Or(b.Fill.text, "zero")) }

// bytes returns the buffer's size, as a float so that no count overflows it.
func (b *buffer) bytes(at input.Pos, s scope) (float64, error) {
	switch {
	case b.Count.isSet():
		count, err := b.Count.eval(s)
		if err == nil && (count < 0 || count != math.Trunc(count)) {
			err = b.Count.Errorf("count is %v, not a whole number of elements", count)
		}
		return count * float64(b.elementBytes()), err
	case b.File.IsSet():
		return float64(len(b.initial.Data)), nil
	case len(b.Values) > 0:
		return float64(len(b.Values) * b.elementBytes()), nil
	}
	return 0, at.Errorf("the buffer needs a count, a file or values")
}

// initialise writes the first content to zeroed memory: the fill, then the file, the values and the pointers.
func (r *run) initialise(b *buffer, data []byte) error {
	a, s := array.Array{Type: b.Type, Data: data}, r.scope
	switch fill := b.fill(); fill {
	case "zero":
		if b.Fill.argument != nil {
			if err := r.fillWithArgument(b, data); err != nil {
				return err
			}
		}
	case "iota":
		a.Iota()
	case "random":
		if err := b.randomise(a, s); err != nil {
			return err
		}
	default:
		if _, isVar := s[b.Fill.text]; !isVar && len(b.Fill.names()) == 1 && b.Fill.names()[0] == b.Fill.text {
			return b.Fill.Errorf("%w; a number will do too", input.Unknown("fill", fill, []string{"zero", "iota", "random"}))
		}
		bits, err := b.Fill.bits(s, b.Type)
		if err != nil {
			return err
		}
		a.Fill(bits)
	}
	if b.File.IsSet() && (len(b.initial.Data) > len(data) || len(b.initial.Data) < len(data) && !b.Fill.isSet()) {
		return b.File.Errorf("%s holds %d elements and the buffer %d; leave count out, or give a fill for the rest", b.File.Value, b.initial.Len(), a.Len())
	}
	copy(data, b.initial.Data)
	return r.storeElements(b, data)
}

func (b *buffer) randomise(a array.Array, s scope) error {
	least, err := b.Min.or(s, 0)
	if err != nil {
		return err
	}
	if !b.Type.IsFloat() && !b.Min.isSet() && !b.Max.isSet() {
		a.Random(b.Seed.Value, 0, 0)
		return nil
	}
	end, err := b.Max.or(s, 1)
	if err != nil {
		return err
	}
	if end <= least || !b.Type.IsFloat() && (end != math.Trunc(end) || least != math.Trunc(least)) {
		return b.Fill.Errorf("no %s can be drawn from min %v up to max %v", b.Type, least, end)
	}
	a.Random(b.Seed.Value, least, end-least)
	return nil
}

// constant sets a __constant__ or __device__ variable of the kernel's module: like a buffer if it
// has a type or a file, and otherwise like an argument.
type constant struct {
	buffer   *buffer
	argument *argument
}

// UnmarshalNode implements input.Unmarshaler.
func (c *constant) UnmarshalNode(n input.Node) error {
	if n.Get("type").Kind != input.Null || n.Get("file").Kind != input.Null {
		return n.Decode(&c.buffer)
	}
	return n.Decode(&c.argument)
}
