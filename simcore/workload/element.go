package workload

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/array"
)

// indexName stands for an element's index in a fill that is a pointer or a struct.
const indexName = "index"

// element is one value in a buffer: a number, or a pointer or struct written as an argument is.
type element struct {
	number
	argument *argument // instead of the number
}

// UnmarshalNode implements input.Unmarshaler.
func (e *element) UnmarshalNode(n input.Node) error {
	if n.Kind != input.Map {
		return e.number.UnmarshalNode(n)
	}
	e.Pos = n.Pos
	return n.Decode(&e.argument)
}

// linkBuffer reads a buffer's files, checks the pointers and structs in it, and settles its type.
func (m *manifest) linkBuffer(b *buffer, label string, at input.Pos, f *files) error {
	b.Type = cmp.Or(b.Type, b.Buffer)
	errs := []error{m.linkLocation(&b.Location, f)}
	if b.Fill.argument != nil {
		errs = append(errs, m.linkElement(b, b.Fill.argument, label+", fill", f))
	}
	for i := range b.Values {
		e := &b.Values[i]
		if e.expr != nil && !slices.Contains(m.Vars.names(), e.text) && m.knowsBuffer(bufferName{Value: e.text}) == nil {
			e.argument = &argument{Pos: e.Pos, buffer: e.text}
		}
		if e.argument != nil {
			errs = append(errs, m.linkElement(b, e.argument, fmt.Sprintf("%s, value %d", label, i+1), f))
		}
	}
	for _, p := range b.Pointers {
		errs = append(errs, m.linkArgument(p.value, fmt.Sprintf("%s, byte %s", label, p.name), f))
	}
	if err := cmp.Or(input.Join(errs...), b.checkStructs()); err != nil {
		return err
	}
	return b.link(at, f, &m.Limits)
}

// linkElement checks that a pointer or struct fits the buffer's elements, or else lets it say what they are.
func (m *manifest) linkElement(b *buffer, a *argument, label string, f *files) error {
	if err := m.linkArgument(a, label, f); err != nil {
		return err
	}
	size, _ := a.layout()
	if a.isStruct() {
		b.Type, b.structBytes = cmp.Or(b.Type, array.U8), cmp.Or(b.structBytes, size)
		if size != b.structBytes || size == 0 || size%b.Type.Size() != 0 {
			return a.Errorf("%s: a struct of %d bytes does not fit: a buffer's structs have one size, a multiple of its type's (%s)", label, size, b.Type)
		}
		return nil
	}
	b.Type = cmp.Or(b.Type, array.U64)
	if a.scalar != 0 || b.Type.IsFloat() || b.Type.Size() != pointerBytes {
		return a.Errorf("%s: %s cannot be an element of type %s; pointers go in a buffer of u64, and mixed types in {struct: [...]}", label, a, b.Type)
	}
	return nil
}

// checkStructs refuses a number or a pointer among the values of a buffer of structs.
func (b *buffer) checkStructs() error {
	if b.structBytes == 0 {
		return nil
	}
	elements := b.Values
	if b.Fill.argument != nil {
		elements = append([]element{b.Fill}, elements...)
	}
	for _, e := range elements {
		if e.argument == nil || !e.argument.isStruct() {
			return e.Errorf("the buffer holds structs, so each of its values is {struct: [...]}")
		}
	}
	return nil
}

// elementBytes returns the size of what count and offset count.
func (b *buffer) elementBytes() int { return cmp.Or(b.structBytes, b.Type.Size()) }

// storeElements writes the values, and then the pointers.
func (r *run) storeElements(b *buffer, data []byte) error {
	a, size := array.Array{Type: b.Type, Data: data}, b.elementBytes()
	if len(b.Values) > len(data)/size {
		return b.Values[0].Errorf("%d values do not fit in %d elements", len(b.Values), len(data)/size)
	}
	for i, e := range b.Values {
		if e.argument != nil {
			if err := r.storeArgument(data[i*size:], e.argument); err != nil {
				return err
			}
			continue
		}
		bits, err := e.bits(r.scope, b.Type)
		if err != nil {
			return err
		}
		a.Set(i, bits)
	}
	for _, p := range b.Pointers {
		offset, err := input.ParseUint(p.name)
		if size, _ := p.value.layout(); err != nil || offset > math.MaxInt64/2 || int(offset)+size > len(data) {
			return p.Errorf("pointers: %s is no byte offset at which %d bytes fit in the buffer's %d", p.name, size, len(data))
		}
		if err := r.storeArgument(data[offset:], p.value); err != nil {
			return err
		}
	}
	return nil
}

// fillWithArgument gives every element the pointer or struct, evaluated at the element's index.
func (r *run) fillWithArgument(b *buffer, data []byte) error {
	outer := r.scope
	r.scope = maps.Clone(outer)
	defer func() { r.scope = outer }()
	for i, size := 0, b.elementBytes(); i < len(data)/size; i++ {
		r.scope[indexName] = float64(i)
		if err := r.storeArgument(data[i*size:], b.Fill.argument); err != nil {
			return fmt.Errorf("%w (at index %d)", err, i)
		}
	}
	return nil
}

func (r *run) storeArgument(to []byte, a *argument) error {
	encoded, err := r.encode(nil, a)
	copy(to, encoded)
	return err
}
