package workload

import (
	"cmp"
	"maps"
	"slices"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/array"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
)

// memory is a buffer on the device.
type memory struct {
	*buffer
	held       *ptx.Buffer
	isVariable bool // of a module, so that its address is in the code
}

func (m *memory) array() array.Array { return array.Array{Type: m.Type, Data: m.held.Data} }

// isFlagged reports whether the first element is not zero.
func (m *memory) isFlagged() bool { return m.array().Len() > 0 && m.array().At(0) != 0 }

// allocate makes the device, with its buffers, textures and constants as the first launch finds them.
func (r *run) allocate() error {
	sizes, total := make([]float64, len(r.Buffers)), 0.0
	for i, b := range r.Buffers {
		var err error
		if sizes[i], err = b.value.bytes(b.Pos, r.scope); err != nil {
			return err
		}
		total += sizes[i]
		if err := r.Limits.admitBuffers(total); err != nil {
			return b.Errorf("%s: %w", b.name, err)
		}
	}
	r.device, r.memory = ptx.NewDevice(), map[string]*memory{}
	for i, b := range r.Buffers {
		m, err := r.newMemory(b.name, b.value, int64(sizes[i]))
		if err != nil {
			return err
		}
		r.hold(b.name, m)
	}
	if err := cmp.Or(r.clearVariables(), r.bindTextures()); err != nil {
		return err
	}
	variables := make([][]*ptx.Buffer, len(r.Constants))
	for i, c := range r.Constants {
		var err error
		if variables[i], err = r.findVariables(c.name); err != nil {
			return c.Wrap(err)
		}
		if c.value.buffer != nil {
			r.hold(c.name, &memory{buffer: c.value.buffer, held: variables[i][0], isVariable: true})
		}
	}

	// Now that everything has an address, anything can point to anything.
	for _, b := range r.Buffers {
		if err := r.initialise(b.value, r.memory[b.name].held.Data); err != nil {
			return err
		}
	}
	for i, c := range r.Constants {
		for _, variable := range variables[i] {
			if err := r.setConstant(variable, c.value); err != nil {
				return c.Wrap(err)
			}
		}
	}
	return nil
}

func (r *run) hold(name string, m *memory) { r.memory[name], r.order = m, append(r.order, name) }

// findVariables returns the variable of that name in every module that has one.
func (r *run) findVariables(name string) ([]*ptx.Buffer, error) {
	var found []*ptx.Buffer
	var missing error
	for _, key := range slices.Sorted(maps.Keys(r.modules)) {
		if variable, err := r.device.Symbol(r.modules[key], name); err != nil {
			missing = cmp.Or(missing, err)
		} else {
			found = append(found, variable)
		}
	}
	if found == nil {
		return nil, cmp.Or(missing, input.Errorf("there is no kernel with a variable %s", name))
	}
	return found, nil
}

func (r *run) setConstant(variable *ptx.Buffer, c *constant) error {
	clear(variable.Data)
	if b := c.buffer; b != nil {
		holds := len(variable.Data) / b.elementBytes()
		count, err := b.Count.or(r.scope, float64(holds))
		if count > float64(holds) || count < float64(holds) && b.Fill.isSet() {
			err = cmp.Or(err, b.Count.Errorf("count is %v, but %s holds %d elements; leave it out", count, variable.Name, holds))
		}
		return cmp.Or(err, r.initialise(b, variable.Data))
	}
	data, err := r.encode(nil, c.argument)
	if len(data) > len(variable.Data) {
		return input.Errorf("%s has %d bytes, not %d", variable.Name, len(variable.Data), len(data))
	}
	copy(variable.Data, data)
	return err
}
