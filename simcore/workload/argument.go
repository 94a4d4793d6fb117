package workload

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/array"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/tma"
)

const pointerBytes = 8

// argument is the value of a kernel's parameter, or of a field of a struct.
type argument struct {
	input.Pos
	scalar array.Type // with values: one number, or an array of them
	values []number

	buffer  string // with offset, in elements
	offset  number
	inline  *buffer // declared here, and not under buffers
	narrow  bool    // the kernel has 32-bit addresses
	texture string

	tensorMap *tensorMap

	fields []argument // with align, if the struct's is more than its fields'
	align  int
}

// UnmarshalNode implements input.Unmarshaler.
func (a *argument) UnmarshalNode(n input.Node) error {
	a.Pos = n.Pos
	has := func(key string) bool { return n.Get(key).Kind != input.Null }
	switch {
	case n.Kind == input.Scalar:
		if _, err := input.ParseFloat(n.Text); err == nil {
			return fmt.Errorf("the argument %s needs a type, as in {i32: %[1]s} or {f32: %[1]s}", n.Text)
		}
		a.buffer = n.Text
		return nil
	case has("struct"):
		return n.Decode(&struct {
			Fields *[]argument `yaml:"struct"`
			Align  *int        `yaml:"align"`
		}{&a.fields, &a.align})
	case has("tensor_map"):
		return n.Decode(&a.tensorMap)
	case has("texture"):
		return n.Decode(&struct {
			Texture *string `yaml:"texture"`
		}{&a.texture})
	case has("buffer") && a.scalar.UnmarshalText([]byte(n.Get("buffer").Text)) != nil && !has("count") && !has("file") && !has("values"):
		return n.Decode(&struct {
			Buffer *string `yaml:"buffer"`
			Offset *number `yaml:"offset"`
		}{&a.buffer, &a.offset})
	case has("buffer") || has("type") || has("file") || has("count") || has("values"):
		a.scalar = 0
		return n.Decode(&a.inline)
	case len(n.Entries) != 1:
		return input.Errorf("an argument is a buffer's name, {TYPE: VALUE}, {buffer: TYPE, count: N}, {struct: [...]}, {texture: NAME} or {tensor_map: NAME, ...}")
	}
	e := n.Entries[0]
	if err := input.Join(e.Wrap(a.scalar.UnmarshalText([]byte(e.Key))), e.Value.Decode(&a.values)); err != nil || len(a.values) > 0 {
		return err
	}
	return e.Errorf("the %s has no value", e.Key)
}

// layout returns the size and alignment that C gives the argument.
func (a *argument) layout() (size, align int) {
	switch {
	case a.scalar != 0:
		return len(a.values) * a.scalar.Size(), a.scalar.Size()
	case a.tensorMap != nil:
		return tma.MapBytes, tma.MapAlignment
	case a.narrow:
		return pointerBytes / 2, pointerBytes / 2
	case a.fields == nil:
		return pointerBytes, pointerBytes
	}
	align = max(a.align, 1)
	for i := range a.fields {
		fieldSize, fieldAlign := a.fields[i].layout()
		size, align = roundUp(size, fieldAlign)+fieldSize, max(align, fieldAlign)
	}
	return roundUp(size, align), align
}

// isStruct reports whether the argument has parts of several types.
func (a *argument) isStruct() bool { return a.fields != nil || a.tensorMap != nil }

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

func (a *argument) String() string {
	switch size, _ := a.layout(); {
	case len(a.values) == 1:
		return a.scalar.String()
	case a.scalar != 0 || a.fields != nil:
		return fmt.Sprintf("a struct of %d bytes", size)
	case a.texture != "":
		return "a texture"
	case a.tensorMap != nil:
		return "a tensor map"
	}
	return "a buffer"
}

// suits reports whether the argument can be a parameter's value. PTX tells little of a
// parameter: not signed from unsigned, nor a pointer from a 64-bit integer.
func (a *argument) suits(p *syntax.Variable) bool {
	size, _ := a.layout()
	switch {
	case p.Array:
		return int64(roundUp(size, max(int(p.Align), 1))) == p.Size()
	case int64(size) != p.Size():
		return false
	case a.fields != nil || strings.HasPrefix(p.Type.String(), "b"):
		return true
	}
	// Compilers declare a half as an integer.
	return p.Type.Float() == a.scalar.IsFloat() || size == 2
}

func describe(p *syntax.Variable) string {
	if p.Array {
		return fmt.Sprintf("%s, a struct of %d bytes", p.Name, p.Size())
	}
	return fmt.Sprintf("%s, of type .%s", p.Name, p.Type)
}

// linkArguments holds a launch's arguments against its kernel's parameters.
func (m *manifest) linkArguments(s *step, f *files) error {
	args, params := s.Args.Value, s.entry.Params
	var errs []error
	for i := range min(len(args), len(params)) {
		label := fmt.Sprint("argument ", i+1)
		err := m.linkArgument(&args[i], label, f)
		args[i].narrow = args[i].buffer != "" && s.module.AddressBits == 32
		if err != nil {
			errs = append(errs, err)
		} else if !args[i].suits(params[i]) {
			errs = append(errs, args[i].Errorf("%s is %s, but %s takes %s", label, &args[i], s.entry.Name, describe(params[i])))
		}
	}
	counts := fmt.Sprintf("%s takes %d arguments, not %d", s.entry.Name, len(params), len(args))
	if len(args) > len(params) {
		errs = append(errs, args[len(params)].Errorf("%s: argument %d is one too many", counts, len(params)+1))
	} else if len(args) < len(params) {
		errs = append(errs, cmp.Or(s.Args.Pos, s.at).Errorf("%s: argument %d is missing (%s)", counts, len(args)+1, describe(params[len(args)])))
	}
	return input.Join(errs...)
}

// linkArgument checks the names that an argument uses, and adds the buffer that it declares to the manifest's.
func (m *manifest) linkArgument(a *argument, label string, f *files) error {
	switch {
	case a.align < 0 || a.align > 256 || a.align&(a.align-1) != 0:
		return a.Errorf("%s: align is %d, not a power of two up to 256", label, a.align)
	case a.fields != nil:
		var errs []error
		for i := range a.fields {
			errs = append(errs, m.linkArgument(&a.fields[i], fmt.Sprintf("%s, field %d", label, i+1), f))
		}
		return input.Join(errs...)
	case a.tensorMap != nil:
		return m.linkTensorMap(a, label, f)
	case a.inline != nil:
		if a.buffer = label; slices.Contains(m.Buffers.names(), label) {
			a.buffer = fmt.Sprintf("%s (buffer %d)", label, len(m.Buffers)+1)
		}
		m.Buffers = append(m.Buffers, namedValue[buffer]{a.Pos, a.buffer, a.inline})
		return m.linkBuffer(a.inline, label, a.Pos, f)
	case a.texture != "":
		if !slices.Contains(m.Textures.names(), a.texture) {
			return a.Errorf("%s: the manifest has no %q under textures", label, a.texture)
		}
	case a.scalar == 0:
		if err := m.knowsBuffer(bufferName{Value: a.buffer}); err != nil {
			return a.Errorf("%s: %w", label, err)
		}
	}
	return nil
}

// encode appends an argument's bytes.
func (r *run) encode(data []byte, a *argument) ([]byte, error) {
	size, align := a.layout()
	start := roundUp(len(data), align)
	data = append(data, make([]byte, start-len(data))...)
	var err error
	switch {
	case a.scalar != 0:
		data = append(data, make([]byte, size)...)
		err = r.scope.store(array.Array{Type: a.scalar, Data: data[start:]}, a.values)
	case a.fields != nil:
		for i := 0; i < len(a.fields) && err == nil; i++ {
			data, err = r.encode(data, &a.fields[i])
		}
		data = append(data, make([]byte, max(start+size-len(data), 0))...)
	case a.texture != "":
		data = binary.LittleEndian.AppendUint64(data, r.handles[a.texture])
	case a.tensorMap != nil:
		return r.encodeTensorMap(data, a)
	default:
		var address uint64
		address, err = r.pointer(a)
		data = binary.LittleEndian.AppendUint64(data, address)[:start+size]
	}
	return data, err
}

// pointer returns the address that an argument names in a buffer.
func (r *run) pointer(a *argument) (uint64, error) {
	offset, _, err := r.bytesFrom(a)
	return r.memory[a.buffer].held.Address + uint64(offset), err
}
