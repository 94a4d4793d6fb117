package workload

import (
	"cmp"
	"slices"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
)

// location holds the keys with which a recording puts a buffer where the program had it. Pointers
// in the recorded data are then right as they stand, however the program stored them.
type location struct {
	Address input.At[uint64] `yaml:"address"`
	// Variable names a __device__ or __constant__ variable of the file PTX, whose memory the buffer is.
	Variable input.At[string] `yaml:"variable"`
	PTX      input.At[string] `yaml:"ptx"`

	module   *ptx.Module
	variable *syntax.Variable
}

func (m *manifest) linkLocation(l *location, f *files) (err error) {
	file := cmp.Or(l.PTX, m.Step.PTX)
	switch {
	case !l.Variable.IsSet() && l.PTX.IsSet():
		return l.PTX.Errorf("a buffer's ptx goes with variable")
	case !l.Variable.IsSet():
		return nil
	case !file.IsSet():
		return l.Variable.Errorf("give the variable's file as ptx")
	}
	if l.module, err = m.loadModule(file.Value, f, textFile); err != nil {
		return file.Wrap(err)
	}
	if l.variable, err = l.module.Variable(l.Variable.Value); err != nil {
		return l.Variable.Wrap(err)
	}
	first := slices.IndexFunc(m.Buffers, func(b namedValue[buffer]) bool { return b.value.Location.variable == l.variable })
	if first < 0 || &m.Buffers[first].value.Location != l {
		return l.Variable.Errorf("only one buffer can be the variable %s, and it stands under buffers", l.Variable.Value)
	}
	return nil
}

// newMemory adds a buffer of zeros to the device.
func (r *run) newMemory(name string, b *buffer, size int64) (m *memory, err error) {
	l := &b.Location
	m = &memory{buffer: b, isVariable: l.variable != nil}
	if m.isVariable && size != l.variable.Size() {
		return nil, l.Variable.Errorf("the variable has %d bytes, and the buffer %d", l.variable.Size(), size)
	}
	if !l.Address.IsSet() {
		m.held = r.device.Alloc(name, size)
	} else if m.held, err = r.device.Map(name, l.Address.Value, make([]byte, size)); err != nil {
		return nil, l.Address.Wrap(err)
	}
	if m.isVariable {
		variable, err := r.machine.module(l.module).Variable(l.variable.Name)
		if err != nil {
			return nil, err
		}
		r.device.Define(variable, m.held)
	}
	return m, nil
}

// clearVariables discards the initial values from the PTX, which would otherwise be written over
// the buffers' own when a launch first needs them.
func (r *run) clearVariables() error {
	for _, b := range r.Buffers {
		if l := &b.value.Location; l.variable != nil {
			variable, err := r.device.Symbol(r.machine.module(l.module), l.variable.Name)
			if err != nil {
				return err
			}
			clear(variable.Data)
		}
	}
	return nil
}
