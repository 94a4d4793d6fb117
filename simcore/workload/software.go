package workload

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

const (
	axisBlockSize = "block_size"
	axisRegisters = "registers"
	axisVariant   = "variant"
	// defaultVariant names the unchanged manifest.
	defaultVariant = "default"

	maxBlockThreads = 1024
	maxRegisters    = 255
)

// Software holds the choices of a kernel's author that can be swept beside the hardware. A zero
// field leaves the choice to the manifest.
type Software struct {
	// BlockSize is the number of threads in a block. The grid follows.
	BlockSize int `json:"block_size,omitempty"`
	// Registers caps those of each thread. Machine code is assembled again, and may spill; other
	// code gets exactly so many, and is infeasible if it needs more.
	Registers int `json:"registers,omitempty"`
	// Variant names one of the manifest's variants.
	Variant string `json:"variant,omitempty"`
	// Vars replaces the values of the manifest's vars. Those that it lacks are passed over, so
	// that one setting serves many workloads; [Workload.Vars] lists those that it has.
	// It sets [Workload.Constants] too.
	Vars Vars `json:"vars,omitempty"`
}

// Axes returns the names under which the fields of [Software] are set.
func Axes() []string { return []string{axisBlockSize, axisRegisters, axisVariant} }

// IsAxis reports whether name is one of [Axes].
func IsAxis(name string) bool { return slices.Contains(Axes(), name) }

// Set reads the value of one axis.
func (s *Software) Set(name, text string) error {
	var field *int
	var most int64
	switch name {
	case axisBlockSize:
		field, most = &s.BlockSize, maxBlockThreads
	case axisRegisters:
		field, most = &s.Registers, maxRegisters
	case axisVariant:
		s.Variant = text
		return nil
	default:
		return input.Pos{}.Wrap(input.Unknown("software axis", name, Axes()))
	}
	n, err := input.ParseInt(text)
	if err != nil || n < 1 || n > most {
		return input.Errorf("%s is %s, out of its range: a whole number from 1 to %d", name, text, most)
	}
	*field = int(n)
	return nil
}

// With returns the workload under other software settings. It is cheap, and traces are shared.
// A Triton kernel is compiled the first time that it gets some vars and constants.
func (w *Workload) With(s Software) (*Workload, error) {
	for axis, value := range map[string]int{axisBlockSize: s.BlockSize, axisRegisters: s.Registers} {
		if value != 0 {
			if err := s.Set(axis, strconv.Itoa(value)); err != nil {
				return nil, err
			}
		}
	}
	var err error
	if s.Variant, err = findVariant(w.variants, s.Variant); err != nil {
		return nil, input.Errorf("workload %s: %w", w.name, err)
	}
	if m := w.variants[s.Variant]; m.triton != nil {
		return w.withTriton(m, s)
	}
	return &Workload{source: w.source, manifest: w.variants[s.Variant].withVars(s.Vars), software: s}, nil
}

// findVariant returns the key of the variant that a user's name, in any letter case, stands for.
func findVariant[V any](variants map[string]V, name string) (string, error) {
	if _, found := variants[name]; found {
		return name, nil
	}
	names := slices.Sorted(maps.Keys(variants))
	names[0] = defaultVariant // in place of ""
	i, err := input.Choose("variant", name, names)
	if err != nil || i == 0 {
		return "", err
	}
	return names[i], nil
}

// needsToolkit says how a kernel can have fewer registers than it takes unasked.
const needsToolkit = "it would spill, and only PTX that the CUDA toolkit assembles again can price that"

// withRegisters holds a trace to so many registers for each thread: a kernel that has more cannot
// run, for which remedy gives the reason. Machine code keeps its own number; other code gets them all.
func withRegisters(t trace.Trace, registers int, remedy string) *trace.Trace {
	t.Launches = slices.Clone(t.Launches)
	for i := range t.Launches {
		l := &t.Launches[i]
		if l.Registers > registers {
			t.Infeasible = fmt.Sprintf("%s needs %d registers per thread and has %d; %s", l.Kernel, l.Registers, registers, remedy)
		}
		if t.Origin != string(simcore.SASSCode) {
			l.Registers = registers
		}
	}
	return &t
}

// resize returns the block of a given size that keeps the most of a block's shape: its leading
// dimensions stay, and the last one that is in use changes.
func resize(block [3]int, size int) ([3]int, error) {
	resized, rest := [3]int{1, 1, 1}, size
	for i, n := range block {
		if rest <= n || volume(block) == volume(resized)*n {
			resized[i] = rest
			break
		}
		if rest%n != 0 {
			return resized, fmt.Errorf("%d threads do not make whole rows of a %dx%dx%d block", size, block[0], block[1], block[2])
		}
		resized[i], rest = n, rest/n
	}
	return resized, nil
}

func volume(size [3]int) int { return size[0] * size[1] * size[2] }
