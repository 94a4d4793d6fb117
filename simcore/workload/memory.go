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
		if err := r.hold(b.name, &memory{buffer: b.value, held: r.device.Alloc(b.name, int64(sizes[i]))}); err != nil {
			return err
		}
	}
	if err := r.bindTextures(); err != nil {
		return err
	}
	for _, c := range r.Constants {
		if err := r.setConstant(c.name, c.value); err != nil {
			return c.Wrap(err)
		}
	}
	return nil
}

func (r *run) hold(name string, m *memory) error {
	if r.memory[name] == nil {
		r.memory[name], r.order = m, append(r.order, name)
	}
	return m.initialise(m.held.Data, r.scope)
}

// setConstant sets the variable in every module that has it.
func (r *run) setConstant(name string, c *constant) error {
	var missing error
	found := false
	for _, key := range slices.Sorted(maps.Keys(r.modules)) {
		variable, err := r.device.Symbol(r.modules[key], name)
		if err != nil {
			missing = cmp.Or(missing, err)
			continue
		}
		found = true
		clear(variable.Data)
		if c.buffer != nil {
			err = r.hold(name, &memory{buffer: c.buffer, held: variable, isVariable: true})
		} else {
			var data []byte
			if data, err = r.encode(nil, c.argument); len(data) > len(variable.Data) {
				err = input.Errorf("%s has %d bytes, not %d", name, len(variable.Data), len(data))
			}
			copy(variable.Data, data)
		}
		if err != nil {
			return err
		}
	}
	if found {
		return nil
	}
	return cmp.Or(missing, input.Errorf("there is no kernel with a variable %s", name))
}
