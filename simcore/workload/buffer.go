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
	isScratch   bool        // it is no output, whatever is written to it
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

// size returns the buffer's bytes, as a float so that no count overflows it.
func (b *buffer) size(at input.Pos, s scope) (float64, error) {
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
	fill, err := b.filler(r.scope, int64(len(data)))
	if err == nil && b.Fill.argument != nil {
		err = r.fillWithArgument(b, data)
	}
	if err != nil {
		return err
	}
	fill(0, data)
	return r.storeElements(b, data)
}

// filler returns a function that writes the fill and the file to any part of a zeroed buffer of so many bytes.
func (b *buffer) filler(s scope, size int64) (func(offset int64, part []byte), error) {
	pattern, err := b.pattern(s)
	if err != nil {
		return nil, err
	}
	if given := int64(len(b.initial.Data)); b.File.IsSet() && (given > size || given < size && !b.Fill.isSet()) {
		return nil, b.File.Errorf("%s holds %d elements and the buffer %d; leave count out, or give a fill for the rest",
			b.File.Value, b.initial.Len(), size/int64(b.Type.Size()))
	}
	return func(offset int64, part []byte) {
		pattern(array.Array{Type: b.Type, Data: part}, int(offset)/b.Type.Size())
		copy(part, b.initial.Data[min(offset, int64(len(b.initial.Data))):])
	}, nil
}

// A pattern fills a part of a buffer, which starts at the element with the index first.
type pattern func(part array.Array, first int)

func (b *buffer) pattern(s scope) (pattern, error) {
	fill := b.fill()
	switch fill {
	case "zero":
		return func(array.Array, int) {}, nil
	case "iota":
		return array.Array.Iota, nil
	case "random":
		least, span, err := b.randomRange(s)
		return func(part array.Array, first int) { part.Random(b.Seed.Value, first, least, span) }, err
	}
	if _, isVar := s[b.Fill.text]; !isVar && len(b.Fill.names()) == 1 && b.Fill.names()[0] == b.Fill.text {
		return nil, b.Fill.Errorf("%w; a number will do too", input.Unknown("fill", fill, []string{"zero", "iota", "random"}))
	}
	bits, err := b.Fill.bits(s, b.Type)
	return func(part array.Array, _ int) { part.Fill(bits) }, err
}

// randomRange returns a span of 0 for integers that take all their values.
func (b *buffer) randomRange(s scope) (least, span float64, err error) {
	if !b.Type.IsFloat() && !b.Min.isSet() && !b.Max.isSet() {
		return 0, 0, nil
	}
	least, errLeast := b.Min.or(s, 0)
	end, errEnd := b.Max.or(s, 1)
	if err := cmp.Or(errLeast, errEnd); err != nil {
		return 0, 0, err
	}
	if end <= least || !b.Type.IsFloat() && (end != math.Trunc(end) || least != math.Trunc(least)) {
		return 0, 0, b.Fill.Errorf("no %s can be drawn from min %v up to max %v", b.Type, least, end)
	}
	return least, end - least, nil
}

// constant sets a __constant__ or __device__ variable of the kernel's module: like a buffer if it
// has a type or a file, and otherwise like an argument.
type constant struct {
	buffer   *buffer
	argument *argument
}

// UnmarshalNode implements input.Unmarshaler.
func (c *constant) UnmarshalNode(n input.Node) error {
	has := func(key string) bool { return n.Get(key).Kind != input.Null }
	if (has("type") || has("file")) && !has("tensor_map") {
		return n.Decode(&c.buffer)
	}
	return n.Decode(&c.argument)
}
