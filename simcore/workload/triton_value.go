package workload

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/array"
	"github.com/smfarm/smfarm/simcore/internal/frontend/triton"
)

// tensorDescriptor is the argument that triton.tools.tensor_descriptor makes. Its axes count elements, outermost first.
type tensorDescriptor struct {
	Pointer input.Node `yaml:"descriptor"`
	Shape   []number   `yaml:"shape"`
	Strides []number   `yaml:"strides"`
	Block   []number   `yaml:"block"`
	Padding padding    `yaml:"padding"`
}

// padding is what a descriptor reads outside its tensor.
type padding string

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *padding) UnmarshalText(text []byte) error { return choose(p, "padding", text, "zero", "nan") }

// tritonTypes holds the names that triton.language has for [array.TypeNames].
var tritonTypes = strings.Fields("int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 bfloat16 float32 float64 float8e4nv float8e5")

// argument returns the value that Python would pass, and for a tensor or descriptor its buffer.
func (p *tritonProgram) argument(n input.Node, label string) (v triton.Value, pointer input.Node, err error) {
	switch {
	case isGiven(n.Get("descriptor")):
		return p.descriptor(n, label)
	case n.Kind == input.Scalar && slices.Contains(p.buffers.names(), n.Text), n.Kind == input.Map && (len(n.Entries) != 1 || !isScalarType(n.Entries[0].Key)):
		return p.tensor(n, label)
	}
	v, err = p.scalar(n)
	return v, pointer, err
}

func isScalarType(name string) bool { return name == "str" || slices.Contains(array.TypeNames, name) }

func (p *tritonProgram) constant(e input.Entry) (triton.Value, error) {
	if !isGiven(e.Value) {
		return triton.Value{}, e.Errorf("%s has no value; Python's None is written None", e.Key)
	}
	return p.scalar(e.Value)
}

// scalar reads a number or expression, true, false, None, a type such as tl.float16, {str: TEXT} or {TYPE: NUMBER}.
func (p *tritonProgram) scalar(n input.Node) (triton.Value, error) {
	switch word := strings.ToLower(n.Text); {
	case n.Kind == input.Map && len(n.Entries) == 1 && isScalarType(n.Entries[0].Key):
		return p.typedScalar(n.Entries[0])
	case n.Kind != input.Scalar || word == "":
		return triton.Value{}, n.Errorf("expected a number, true, false, None, a type such as tl.float16, or text as in {str: relu}")
	case word == "true" || word == "false":
		return triton.Value{Kind: triton.Bool, Text: word}, nil
	case word == "none":
		return triton.Value{Kind: triton.None}, nil
	case strings.HasPrefix(n.Text, "tl."):
		return triton.Value{Kind: triton.DataType, Text: strings.TrimPrefix(n.Text, "tl.")}, nil
	}
	if whole, err := strconv.ParseInt(n.Text, 10, 64); err == nil { // a float64 may round it
		return triton.Value{Kind: triton.Int, Text: strconv.FormatInt(whole, 10)}, nil
	}
	var written number
	if err := n.Decode(&written); err != nil {
		return triton.Value{}, err
	}
	if bits, isSpecial := array.F64.Literal(n.Text); isSpecial {
		return triton.Real(math.Float64frombits(bits)), nil
	}
	x, err := p.eval(written)
	if written.expr == nil && strings.Contains(n.Text, ".") {
		return triton.Real(x), err
	}
	return triton.Number(x), err
}

func (p *tritonProgram) typedScalar(e input.Entry) (v triton.Value, err error) {
	if e.Key == "str" {
		v.Kind = triton.String
		return v, e.Value.Decode(&v.Text)
	}
	var of array.Type
	_ = of.UnmarshalText([]byte(e.Key)) // it is one of the names
	v, err = p.scalar(e.Value)
	switch x, isNumber := v.AsNumber(); {
	case err != nil:
		return v, err
	case isNumber && of.IsFloat():
		return triton.Real(x), nil
	case isNumber && v.Kind != triton.Int:
		_, err = of.Bits(x)
		return triton.Number(x), e.Wrap(err)
	case !isNumber:
		return v, e.Errorf("the %s needs a number", e.Key)
	}
	return v, nil
}

// eval says what else a name may have been meant as. Triton compiles for a value, so it cannot follow a loop's counter.
func (p *tritonProgram) eval(n number) (float64, error) {
	for _, name := range n.names() {
		if _, isKnown := p.scope[name]; !isKnown {
			return 0, n.Errorf("%q is no buffer, var or earlier constant; text is written {str: %[1]s}, and a loop's counter cannot go to a Triton kernel", name)
		}
	}
	p.use(n.names()...)
	return n.eval(p.scope)
}

// tensor reads a pointer. A buffer that it declares is moved under the manifest's buffers.
func (p *tritonProgram) tensor(n input.Node, label string) (v triton.Value, pointer input.Node, err error) {
	var a argument
	if err := n.Decode(&a); err != nil {
		return v, n, err
	}
	if a.inline != nil {
		a.buffer = p.addBuffer(label, n, a.inline)
		n = scalarNode(n.Pos, a.buffer)
	}
	i := slices.Index(p.buffers.names(), a.buffer)
	switch {
	case a.buffer == "":
		return v, n, n.Errorf("%s: a Triton kernel takes buffers, descriptors and single values", label)
	case i < 0:
		return v, n, (&manifest{Buffers: p.buffers}).knowsBuffer(bufferName{Pos: n.Pos, Value: a.buffer})
	}
	b := p.buffers[i].value
	if b.Type = cmp.Or(b.Type, b.Buffer); b.Type == 0 {
		if err := b.link(p.buffers[i].Pos, p.files, &p.limits); err != nil {
			return v, n, err
		}
	}
	var offset float64
	if a.offset.isSet() {
		offset, err = p.eval(a.offset)
	}
	const alignment = 16
	address := b.Location.Address.Value + uint64(int64(offset))*uint64(b.Type.Size())
	return triton.Value{Kind: triton.Tensor, Text: tritonTypes[b.Type-array.I8], Aligned: address%alignment == 0}, n, err
}

// addBuffer declares a buffer after all others, and returns its name.
func (p *tritonProgram) addBuffer(name string, written input.Node, b *buffer) string {
	if slices.Contains(p.buffers.names(), name) {
		name = fmt.Sprintf("%s (buffer %d)", name, len(p.buffers)+1)
	}
	p.buffers = append(p.buffers, namedValue[buffer]{written.Pos, name, b})
	p.added = append(p.added, input.Entry{Pos: written.Pos, Key: name, Value: written})
	return name
}

func (p *tritonProgram) descriptor(n input.Node, label string) (v triton.Value, pointer input.Node, err error) {
	var d tensorDescriptor
	if err := n.Decode(&d); err != nil {
		return v, n, err
	}
	if len(d.Shape) == 0 || len(d.Block) != len(d.Shape) || d.Strides != nil && len(d.Strides) != len(d.Shape) {
		return v, n, n.Errorf("%s: a descriptor has a shape, a block and perhaps strides, all with the same number of axes", label)
	}
	v, pointer, err = p.tensor(d.Pointer, label)
	errs := []error{err}
	sizes := func(what string, numbers []number) (values []int) {
		const most = 1 << 40
		for _, n := range numbers {
			var size int
			_, err := p.eval(n)
			if err == nil {
				size, err = n.count(p.scope, what, 1, most)
			}
			values, errs = append(values, size), append(errs, err)
		}
		return values
	}
	v.Kind, v.Shape, v.Strides, v.Block = triton.Descriptor, sizes("shape", d.Shape), sizes("strides", d.Strides), sizes("block", d.Block)
	if v.Strides == nil {
		dense := 1
		for _, size := range slices.Backward(v.Shape) {
			v.Strides, dense = slices.Insert(v.Strides, 0, dense), dense*size
		}
	}
	if d.Padding == "nan" {
		v.Padding = string(d.Padding)
	}
	return v, pointer, input.Join(errs...)
}
