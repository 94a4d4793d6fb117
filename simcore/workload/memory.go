package workload

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/array"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// memory is a buffer on the device.
type memory struct {
	*buffer
	held       *ptx.Buffer
	isVariable bool // of a module, so that its address is in the code
}

// lazyBytes is the size from which a recording gives a buffer memory only where it is touched.
const lazyBytes = 4 << 20

func (m *memory) array() array.Array {
	return array.Array{Type: m.Type, Data: m.bytes(0, len(m.held.Data))}
}

func (m *memory) elements() int { return len(m.held.Data) / m.Type.Size() }

// bytes returns a part of the buffer, which is filled now if it is lazy.
func (m *memory) bytes(offset, n int) []byte {
	m.held.Fill(int64(offset), int64(n))
	return m.held.Data[offset:][:n]
}

// reset gives the buffer its first content again.
func (m *memory) reset(r *run) error {
	clear(m.array().Data)
	return r.initialise(m.buffer, m.held.Data)
}

func (r *run) isLazy(b *buffer, bytes float64) bool {
	return r.builder != nil && bytes >= lazyBytes && b.Fill.argument == nil && b.Values == nil && b.Pointers == nil &&
		!b.Location.Address.IsSet() && b.Location.variable == nil
}

// measureBuffers returns the bytes of each buffer, unless they pass a limit.
func (r *run) measureBuffers() (sizes []float64, err error) {
	sizes = make([]float64, len(r.Buffers))
	var eager, span float64
	for i, b := range r.Buffers {
		if sizes[i], err = b.value.size(b.Pos, r.scope); err != nil {
			return nil, err
		}
		if r.bufferBytes += sizes[i]; !r.isLazy(b.value, sizes[i]) {
			eager += sizes[i]
		}
		// A large buffer starts and ends on a page of 2 MiB.
		if span += sizes[i] + min(4*sizes[i]+4096, 4*mebibyte); span > trace.AddressSpace {
			return nil, b.Errorf("%s: buffers of %.0f MiB pass the limit of %d GiB, which cannot be raised", b.name, r.bufferBytes/mebibyte, trace.AddressSpace>>30)
		}
		if err := r.Limits.admitBuffers(eager); err != nil {
			return nil, b.Errorf("%s: %w", b.name, err)
		}
	}
	return sizes, nil
}

// allocateLazily adds a buffer that is filled where it is touched. Filled counts those bytes.
func (r *run) allocateLazily(b namedValue[buffer], size int64, filled *atomic.Int64, stop context.CancelCauseFunc) (*memory, error) {
	fill, err := b.value.filler(r.scope, size)
	if err != nil {
		return nil, err
	}
	held, err := r.device.AllocLazy(b.name, size, func(offset int64, page []byte) {
		fill(offset, page)
		if err := r.Limits.admitBuffers(float64(filled.Add(int64(len(page))))); err != nil {
			stop(b.Errorf("%s: the parts that are touched of %w", b.name, err))
		}
	})
	return &memory{buffer: b.value, held: held}, b.Wrap(err)
}

// release gives back the memory of lazy buffers. Nothing may refer to it any more.
func (r *run) release() {
	if r.device != nil {
		r.device.Release()
	}
}

// allocate makes the device, with its buffers, textures and constants as the first launch finds them.
func (r *run) allocate(stop context.CancelCauseFunc) error {
	sizes, err := r.measureBuffers()
	if err != nil {
		return err
	}
	r.device, r.memory = ptx.NewDevice(), map[string]*memory{}
	var filled atomic.Int64
	for i, b := range r.Buffers {
		var m *memory
		if r.isLazy(b.value, sizes[i]) {
			m, err = r.allocateLazily(b, int64(sizes[i]), &filled, stop)
		} else {
			m, err = r.newMemory(b.name, b.value, int64(sizes[i]))
		}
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
	for i, b := range r.Buffers {
		if r.isLazy(b.value, sizes[i]) {
			continue
		}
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
		if variable, err := r.device.Symbol(r.machine.module(r.modules[key]), name); err != nil {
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
