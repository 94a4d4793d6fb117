// Package grid builds the designs that a command line or a script asks for, and simulates them
// at once, with no farm.
package grid

import (
	"iter"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/preset"
	"github.com/smfarm/smfarm/simcore/workload"
)

const maxCombinations = 1_000_000_000

// A Grid is a preset and lists of values for some parameters, software axes and vars.
// Its methods return changed copies.
type Grid struct {
	Preset    preset.Preset
	workloads []*workload.Workload
	settings  []setting
}

type setting struct {
	name   string
	values []string
}

// A Design is one combination of a grid.
type Design struct {
	Label    string   // the preset and what was set
	Names    []string // of what was set
	Values   []string // one for each name, as results spell it
	Config   simcore.Config
	Software workload.Software
}

// New returns the grid of one design. The workloads say which vars and variants there are.
func New(p preset.Preset, workloads ...*workload.Workload) Grid {
	return Grid{Preset: p, workloads: workloads}
}

// SettingNames lists the parameters and the software axes.
func SettingNames() []string { return append(simcore.ParameterNames(), workload.Axes()...) }

// Settable lists all that can be set: [SettingNames] and the workloads' vars and constants.
func (g Grid) Settable() []string {
	names := SettingNames()
	for _, w := range g.workloads {
		names = slices.Concat(names, w.Vars(), w.Constants())
	}
	return names
}

// Parse adds settings that are written "name=value,value" or "name=value,name=value".
func (g Grid) Parse(texts ...string) (Grid, error) {
	var parsed []setting
	for _, text := range texts {
		if first, _, _ := strings.Cut(text, ","); !strings.Contains(first, "=") {
			return g, input.Errorf("%q should be name=value, such as schedulers=4", text)
		}
		for piece := range strings.SplitSeq(text, ",") {
			if name, value, found := strings.Cut(piece, "="); found {
				parsed, piece = append(parsed, setting{name: strings.TrimSpace(name)}), value
			}
			last := &parsed[len(parsed)-1]
			last.values = append(last.values, strings.TrimSpace(piece))
		}
	}
	problems := make([]error, len(parsed))
	for i, s := range parsed {
		g, problems[i] = g.With(s.name, s.values...)
	}
	return g, input.Join(problems...)
}

// With adds a setting, in place of an earlier one of the same name.
func (g Grid) With(name string, values ...string) (Grid, error) {
	if !slices.Contains(g.Settable(), name) {
		return g, input.Unknown("parameter", name, g.Settable())
	}
	for _, value := range values {
		var scratch Design
		if _, err := scratch.set(name, value); err != nil {
			return g, err
		}
		if len(g.workloads) == 1 && workload.IsAxis(name) { // of two, each may run under only one of the values
			if _, err := g.workloads[0].With(scratch.Software); err != nil {
				return g, err
			}
		}
	}
	changed := g
	changed.settings = slices.DeleteFunc(slices.Clone(g.settings), func(s setting) bool { return s.name == name })
	if changed.Size()*len(values) > maxCombinations {
		return g, input.Errorf("the lists pass the limit of %d combinations; a sweep file can search a larger space", maxCombinations)
	}
	changed.settings = append(changed.settings, setting{name, values})
	return changed, nil
}

// set returns the value as results spell it.
func (d *Design) set(name, value string) (string, error) {
	if workload.IsAxis(name) {
		return value, d.Software.Set(name, value)
	}
	if !slices.Contains(simcore.ParameterNames(), name) {
		err := d.Software.SetVar(name, value)
		x, _ := d.Software.Vars.Get(name)
		return input.Value{Number: x}.String(), err
	}
	if err := d.Config.Set(name, value); err != nil {
		return "", err
	}
	return d.Config.Get(name)
}

// Names lists what is set, in order.
func (g Grid) Names() []string {
	names := make([]string, len(g.settings))
	for i, s := range g.settings {
		names[i] = s.name
	}
	return names
}

// Size returns the number of designs.
func (g Grid) Size() int {
	size := 1
	for _, s := range g.settings {
		size *= len(s.values)
	}
	return size
}

// At returns a design by its index. The last setting changes fastest.
func (g Grid) At(index int) Design {
	d := Design{Label: g.Preset.Name, Names: g.Names(), Config: g.Preset.Config}
	stride := g.Size()
	for _, s := range g.settings {
		stride /= len(s.values)
		value, _ := d.set(s.name, s.values[index/stride%len(s.values)]) // With has checked it
		d.Values = append(d.Values, value)
		d.Label += " " + s.name + "=" + value
	}
	return d
}

// All yields the designs in the order of their indices.
func (g Grid) All() iter.Seq[Design] {
	return func(yield func(Design) bool) {
		for i := range g.Size() {
			if !yield(g.At(i)) {
				return
			}
		}
	}
}

// Only returns the design of a grid that has no lists.
func (g Grid) Only() (Design, error) {
	for _, s := range g.settings {
		if len(s.values) > 1 {
			return Design{}, input.Errorf("this takes one design, but %s has %d values", s.name, len(s.values))
		}
	}
	return g.At(0), nil
}

// Pair returns two designs to compare: the grid's own two, or else its one design before and after
// changes, each of which is a setting or names another preset.
func (g Grid) Pair(changes []string) (pair [2]Design, err error) {
	if len(changes) == 0 && g.Size() == 2 {
		return [2]Design{g.At(0), g.At(1)}, nil
	}
	if g.Size() > 1 {
		return pair, ErrNoPair
	}
	pair[0] = g.At(0)
	for _, change := range changes {
		if strings.Contains(change, "=") {
			g, err = g.Parse(change)
		} else {
			g.Preset, err = preset.Load(change)
		}
		if err != nil {
			return pair, err
		}
	}
	pair[1], err = g.Only()
	return pair, err
}

// ErrNoPair says how to give two designs.
var ErrNoPair = input.Errorf("compare takes two designs: use --against, or two values of one parameter, as in --set schedulers=2,4")
