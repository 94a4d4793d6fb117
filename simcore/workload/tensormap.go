package workload

import (
	"cmp"
	"math"
	"slices"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/array"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/tma"
)

// tensorMap is an argument that describes a tensor to the copy engine, as cuTensorMapEncodeTiled does.
// Its lists have an entry for each axis, innermost first; Strides has none for the first.
type tensorMap struct {
	Tensor      *argument        `yaml:"tensor_map"` // a pointer
	Type        input.At[string] `yaml:"type"`       // by default the buffer's
	Shape       []number         `yaml:"shape"`
	Box         []number         `yaml:"box"`
	Strides     []number         `yaml:"strides_bytes"`
	Steps       []number         `yaml:"element_strides"`
	Swizzle     number           `yaml:"swizzle"`
	OutOfBounds outOfBounds      `yaml:"out_of_bounds"`
}

// outOfBounds is what the elements of a box load as that lie outside the tensor.
type outOfBounds string

const outOfBoundsNaN outOfBounds = "nan"

// UnmarshalText implements encoding.TextUnmarshaler.
func (o *outOfBounds) UnmarshalText(text []byte) error {
	return choose(o, "value out of bounds", text, "zero", outOfBoundsNaN)
}

func (m *manifest) linkTensorMap(a *argument, label string, f *files) error {
	t := a.tensorMap
	rank := len(t.Shape)
	switch {
	case t.Tensor == nil || t.Tensor.buffer == "" && t.Tensor.inline == nil:
		return a.Errorf("%s: tensor_map is a buffer's name, {buffer: NAME, offset: N} or {buffer: TYPE, count: N}", label)
	case rank < 1 || rank > tma.MaxRank:
		return a.Errorf("%s: a tensor map needs a shape of 1 to %d dimensions, innermost first", label, tma.MaxRank)
	case len(t.Box) != rank:
		return a.Errorf("%s: the shape has %d dimensions, and the box %d", label, rank, len(t.Box))
	case t.Steps != nil && len(t.Steps) != rank:
		return a.Errorf("%s: the shape has %d dimensions, and element_strides %d", label, rank, len(t.Steps))
	case t.Strides != nil && len(t.Strides) != rank-1:
		return a.Errorf("%s: strides_bytes has %d entries, not %d: one for each dimension but the first", label, len(t.Strides), rank-1)
	}
	if _, err := t.elementType(array.U8); err != nil {
		return err
	}
	return m.linkArgument(t.Tensor, label, f)
}

// elementType returns the type that the map states, or else the one for a buffer's elements.
func (t *tensorMap) elementType(ofBuffer array.Type) (tma.Type, error) {
	// The copy engine has no fp8 and no signed types of under 32 bits, since it reduces none.
	unsigned := map[array.Type]array.Type{array.I8: array.U8, array.I16: array.U16, array.E4M3: array.U8, array.E5M2: array.U8}
	i, err := input.Choose("type", cmp.Or(t.Type.Value, cmp.Or(unsigned[ofBuffer], ofBuffer).String()), tma.TypeNames[:])
	return tma.Type(i), t.Type.Wrap(err)
}

// encodeTensorMap appends the bytes of an argument that is a tensor map.
func (r *run) encodeTensorMap(data []byte, a *argument) ([]byte, error) {
	m, err := r.evaluateTensorMap(a.tensorMap)
	if err != nil {
		return data, err
	}
	if err := m.Check(); err != nil {
		return data, a.Errorf("bad tensor map: %w", err)
	}
	return append(data, m.Encode()[:]...), nil
}

func (r *run) evaluateTensorMap(t *tensorMap) (m tma.Map, err error) {
	var errs []error
	count := func(list []number, i int, what string, fallback uint64, least, most int) uint64 {
		if list == nil {
			return fallback
		}
		n, err := list[i].count(r.scope, what, least, most)
		errs = append(errs, err)
		return uint64(n)
	}
	m = tma.Map{Rank: len(t.Shape), FillNaN: t.OutOfBounds == outOfBoundsNaN}
	if m.Type, err = t.elementType(r.memory[t.Tensor.buffer].Type); err != nil {
		return m, err
	}
	if m.Address, err = r.pointer(t.Tensor); err != nil {
		return m, err
	}
	for axis := range m.Rank {
		m.Size[axis] = count(t.Shape, axis, "shape", 0, 1, tma.MaxSize)
		m.Box[axis] = uint32(count(t.Box, axis, "box", 0, 1, tma.MaxBox))
		m.Steps[axis] = uint32(count(t.Steps, axis, "element_strides", 1, 1, tma.MaxStep))
		if axis > 0 {
			dense := min(float64(m.Stride(axis-1))*float64(m.Size[axis-1]), math.MaxInt64/2)
			m.Strides[axis-1] = count(t.Strides, axis-1, "strides_bytes", uint64(dense), 0, tma.MaxStride)
		}
	}
	bytes, err := t.Swizzle.or(r.scope, 0)
	swizzle := slices.Index([]float64{tma.NoSwizzle: 0, tma.Swizzle32: 32, tma.Swizzle64: 64, tma.Swizzle128: 128}, bytes)
	if m.Swizzle = tma.Swizzle(swizzle); err == nil && swizzle < 0 {
		err = t.Swizzle.Errorf("swizzle is %v, not 0, 32, 64 or 128 bytes", bytes)
	}
	return m, input.Join(append(errs, err)...)
}
