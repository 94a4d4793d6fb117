// Package flat encodes a struct as the bare values of its leaves, one varint each.
// A result takes an eighth of its JSON this way. The leaves' names, the layout, are
// kept once beside any number of values, and let a later release read them after
// fields have come and gone.
package flat

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A Codec encodes and decodes values of type T, which may hold structs, arrays,
// strings, booleans and numbers.
type Codec[T any] struct {
	leaves []leaf
}

type leaf struct {
	name string // such as "events.flops float64"
	path []int  // of fields and elements; nil if T has no such leaf
}

// Labels names the elements of arrays of some types. Others are named by index.
type Labels map[reflect.Type]func(index int) string

// New returns the codec of T as it is now. Fields go by their JSON names.
func New[T any](labels Labels) *Codec[T] {
	c := new(Codec[T])
	c.walk(reflect.TypeFor[T](), labels, "", nil)
	return c
}

func (c *Codec[T]) walk(t reflect.Type, labels Labels, name string, path []int) {
	enter := func(t reflect.Type, label string, index int) {
		c.walk(t, labels, name+"."+label, append(slices.Clip(path), index))
	}
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			tag, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			enter(field.Type, cmp.Or(tag, field.Name), field.Index[0])
		}
	case reflect.Array:
		label := labels[t]
		if label == nil {
			label = strconv.Itoa
		}
		for i := range t.Len() {
			enter(t.Elem(), label(i), i)
		}
	default:
		c.leaves = append(c.leaves, leaf{name[1:] + " " + t.Kind().String(), path})
	}
}

// Layout names the leaves in the order of their encoding.
func (c *Codec[T]) Layout() []string {
	names := make([]string, len(c.leaves))
	for i, l := range c.leaves {
		names[i] = l.name
	}
	return names
}

// Reader returns a codec that decodes what was encoded under another layout.
// It skips leaves that T has lost, and leaves those that it has gained as they are.
func (c *Codec[T]) Reader(layout []string) *Codec[T] {
	current, reader := c.Layout(), new(Codec[T])
	for _, name := range layout {
		l := leaf{name: name}
		if i := slices.Index(current, name); i >= 0 {
			l = c.leaves[i]
		}
		reader.leaves = append(reader.leaves, l)
	}
	return reader
}

func (l *leaf) in(v reflect.Value) reflect.Value {
	for _, index := range l.path {
		if v.Kind() == reflect.Struct {
			v = v.Field(index)
		} else {
			v = v.Index(index)
		}
	}
	return v
}

// Append appends the encoding of value to out.
func (c *Codec[T]) Append(out []byte, value *T) []byte {
	root := reflect.ValueOf(value).Elem()
	for i := range c.leaves {
		switch v := c.leaves[i].in(root); {
		case v.CanInt():
			out = binary.AppendUvarint(out, uint64(v.Int()))
		case v.CanUint():
			out = binary.AppendUvarint(out, v.Uint())
		case v.CanFloat(): // reversed, since round numbers end in zeros
			out = binary.AppendUvarint(out, bits.ReverseBytes64(math.Float64bits(v.Float())))
		case v.Kind() == reflect.String:
			out = append(binary.AppendUvarint(out, uint64(v.Len())), v.String()...)
		case v.Bool():
			out = append(out, 1)
		default:
			out = append(out, 0)
		}
	}
	return out
}

// Decode sets value from data.
func (c *Codec[T]) Decode(data []byte, value *T) error {
	root := reflect.ValueOf(value).Elem()
	for i := range c.leaves {
		l := &c.leaves[i]
		n, size := binary.Uvarint(data)
		isText := strings.HasSuffix(l.name, " string")
		if size <= 0 || isText && n > uint64(len(data)-size) {
			return fmt.Errorf("damaged at %s", l.name)
		}
		data = data[size:]
		var text []byte
		if isText {
			text, data = data[:n], data[n:]
		}
		switch v := l.in(root); {
		case l.path == nil:
		case isText:
			v.SetString(string(text))
		case v.CanInt():
			v.SetInt(int64(n))
		case v.CanUint():
			v.SetUint(n)
		case v.CanFloat():
			v.SetFloat(math.Float64frombits(bits.ReverseBytes64(n)))
		default:
			v.SetBool(n != 0)
		}
	}
	if len(data) > 0 {
		return errors.New("damaged at the end")
	}
	return nil
}

// FirstDifference returns the name and the two values of the first leaf in which
// a and b differ, or no name if they are equal.
func (c *Codec[T]) FirstDifference(a, b *T) (name string, inA, inB reflect.Value) {
	for _, l := range c.leaves {
		if inA, inB = l.in(reflect.ValueOf(a).Elem()), l.in(reflect.ValueOf(b).Elem()); !inA.Equal(inB) {
			name, _, _ = strings.Cut(l.name, " ")
			break
		}
	}
	return name, inA, inB
}
