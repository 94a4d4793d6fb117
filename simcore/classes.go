package simcore

import (
	"encoding/json"
	"slices"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/sm"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// Class says where one class of instructions runs and how long it takes. With
// only a Unit, it follows that unit's latency and width, which for the fp32 and
// integer units are alu_latency and simd_width.
type Class struct {
	Unit Unit `json:"unit" yaml:"unit"`
	// Latency, if not 0, replaces the unit's; ExtraLatency is added to either.
	Latency      int `json:"latency,omitempty" yaml:"latency"`
	ExtraLatency int `json:"extra_latency,omitempty" yaml:"extra_latency"`
	// Interval, if not 0, is the cycles that the pipeline is held whatever its
	// width. Otherwise the warp passes through its lanes 1+ExtraPasses times.
	Interval    int `json:"interval,omitempty" yaml:"interval"`
	ExtraPasses int `json:"extra_passes,omitempty" yaml:"extra_passes"`
}

// ClassTable holds a Class for each of [ClassNames].
type ClassTable struct {
	classes [trace.TableClasses]Class
}

// ClassNames lists the classes of instructions that do not access memory.
func ClassNames() []string { return slices.Clone(trace.ClassNames[:]) }

// Get returns the named class.
func (t *ClassTable) Get(name string) (Class, error) {
	index, err := input.Choose("instruction class", name, trace.ClassNames[:])
	if err != nil {
		return Class{}, err
	}
	return t.classes[index], nil
}

// Set replaces the named class.
func (t *ClassTable) Set(name string, class Class) error {
	index, err := input.Choose("instruction class", name, trace.ClassNames[:])
	if err != nil {
		return err
	}
	if err := class.validate(name); err != nil {
		return err
	}
	t.classes[index] = class
	return nil
}

func (c Class) validate(name string) error {
	const most = 4096
	if c.Unit >= sm.UnitCount {
		return input.Errorf("class %s: there is no %v", name, c.Unit)
	}
	for _, n := range [...]int{c.Latency, c.ExtraLatency, c.Interval, c.ExtraPasses} {
		if n < 0 || n > most {
			return input.Errorf("class %s: %d is out of range: 0 to %d", name, n, most)
		}
	}
	return nil
}

// MarshalJSON encodes the table as an object keyed by class name.
func (t ClassTable) MarshalJSON() ([]byte, error) {
	return marshalObject(trace.ClassNames[:], t.classes[:])
}

// UnmarshalJSON replaces the classes that data names.
func (t *ClassTable) UnmarshalJSON(data []byte) error {
	return unmarshalObject(data, trace.ClassNames[:], t.classes[:])
}

// marshalObject encodes an array as an object, in the order of its names.
func marshalObject[T any](names []string, values []T) ([]byte, error) {
	out := []byte{'{'}
	for i, name := range names {
		value, err := json.Marshal(values[i])
		if err != nil {
			return nil, err
		}
		out = append(appendKey(out, name), value...)
	}
	return append(out, '}'), nil
}

// appendKey starts a member of an open object. Names need no escaping.
func appendKey(out []byte, name string) []byte {
	if out[len(out)-1] != '{' {
		out = append(out, ',')
	}
	return append(append(append(out, '"'), name...), '"', ':')
}

// unmarshalObject is the reverse of marshalObject. Like encoding/json it passes
// over unknown keys and leaves missing ones as they are.
func unmarshalObject[T any](data []byte, names []string, values []T) error {
	var members map[string]T
	if err := json.Unmarshal(data, &members); err != nil {
		return err
	}
	for i, name := range names {
		if value, ok := members[name]; ok {
			values[i] = value
		}
	}
	return nil
}
