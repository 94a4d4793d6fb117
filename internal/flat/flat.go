// Package flat encodes a struct as the bare values of its leaves, one varint each.
// A result takes a fraction of its JSON this way. The leaves' names, the layout, are
// kept once beside any number of values, and let a later release read them after
// fields have come and gone.
package flat

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unsafe"
)

// A Codec encodes and decodes values of type T, which may hold structs, arrays,
// strings, booleans, bytes, ints and 64-bit numbers.
type Codec[T any] struct {
	leaves []leaf
}

// A leaf is reached by its offset, since reflection took a fifth of the time that a row costs.
type leaf struct {
	name   string       // such as "events.flops float64"
	kind   reflect.Kind // Invalid if T has no such leaf
	offset uintptr
}

// Labels names the elements of arrays of some types. Others are named by index.
type Labels map[reflect.Type]func(index int) string

// New returns the codec of T as it is now. Fields go by their JSON names.
func New[T any](labels Labels) *Codec[T] {
	c := new(Codec[T])
	c.walk(reflect.TypeFor[T](), labels, "", 0)
	return c
}

func (c *Codec[T]) walk(t reflect.Type, labels Labels, name string, offset uintptr) {
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			tag, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			c.walk(field.Type, labels, name+"."+cmp.Or(tag, field.Name), offset+field.Offset)
		}
	case reflect.Array:
		label := labels[t]
		if label == nil {
			label = strconv.Itoa
		}
		for i := range t.Len() {
			c.walk(t.Elem(), labels, name+"."+label(i), offset+uintptr(i)*t.Elem().Size())
		}
	case reflect.String, reflect.Bool, reflect.Uint8, reflect.Int, reflect.Int64, reflect.Uint64, reflect.Float64:
		c.leaves = append(c.leaves, leaf{name[1:] + " " + t.Kind().String(), t.Kind(), offset})
	default:
		panic(fmt.Sprintf("flat: cannot encode %s, a %s", name, t))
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

// read returns a leaf's text if it is a string, and the number that encodes it.
func (l *leaf) read(root unsafe.Pointer) (text string, n uint64) {
	switch at := unsafe.Add(root, l.offset); l.kind {
	case reflect.String:
		text = *(*string)(at)
		return text, uint64(len(text))
	case reflect.Bool, reflect.Uint8:
		return "", uint64(*(*uint8)(at))
	case reflect.Int:
		return "", uint64(*(*int)(at))
	case reflect.Float64: // reversed, since round numbers end in zeros
		return "", bits.ReverseBytes64(*(*uint64)(at))
	default:
		return "", *(*uint64)(at)
	}
}

func (l *leaf) write(root unsafe.Pointer, text []byte, n uint64) {
	switch at := unsafe.Add(root, l.offset); l.kind {
	case reflect.String:
		*(*string)(at) = string(text)
	case reflect.Bool:
		*(*bool)(at) = n != 0
	case reflect.Uint8:
		*(*uint8)(at) = uint8(n)
	case reflect.Int:
		*(*int)(at) = int(n)
	case reflect.Float64:
		*(*uint64)(at) = bits.ReverseBytes64(n)
	case reflect.Int64, reflect.Uint64:
		*(*uint64)(at) = n
	}
}

// Append appends the encoding of value to out.
func (c *Codec[T]) Append(out []byte, value *T) []byte {
	out = slices.Grow(out, 4*len(c.leaves))
	for i := range c.leaves {
		text, n := c.leaves[i].read(unsafe.Pointer(value))
		out = append(binary.AppendUvarint(out, n), text...)
	}
	return out
}

// Decode sets value from data.
func (c *Codec[T]) Decode(data []byte, value *T) error {
	for i := range c.leaves {
		l := &c.leaves[i]
		n, size := binary.Uvarint(data)
		isText := strings.HasSuffix(l.name, " string")
		if size <= 0 || isText && n > uint64(len(data)-size) {
			return fmt.Errorf("damaged at %s", l.name)
		}
		var text []byte
		if data = data[size:]; isText {
			text, data = data[:n], data[n:]
		}
		l.write(unsafe.Pointer(value), text, n)
	}
	if len(data) > 0 {
		return errors.New("damaged at the end")
	}
	return nil
}

// Differences names the leaves in which a and b differ by as much as a bit.
func (c *Codec[T]) Differences(a, b *T) (names []string) {
	for _, l := range c.leaves {
		textA, nA := l.read(unsafe.Pointer(a))
		if textB, nB := l.read(unsafe.Pointer(b)); textA != textB || nA != nB {
			name, _, _ := strings.Cut(l.name, " ")
			names = append(names, name)
		}
	}
	return names
}
