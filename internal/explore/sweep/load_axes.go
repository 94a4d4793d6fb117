package sweep

import (
	"math"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/workload"
)

const maxAxisValues = 1_000_000

// readValues reads the keys that give parameters their values.
func (l *loader) readValues() {
	set := l.file.Set
	if l.file.Fidelity.Kind != input.Null {
		if other := l.root.Get("set").Get(fidelityKey); other.Kind != input.Null && !strings.EqualFold(other.Text, l.file.Fidelity.Text) {
			l.report(other.Errorf("fidelity already gets its value on line %d", l.file.Fidelity.Line))
		}
		set = append(slices.Clone(set), input.Entry{Pos: l.file.Fidelity.Pos, Key: fidelityKey, Value: l.file.Fidelity})
	}
	l.Set = l.readSettings("set", set)
	l.Space = l.readAxes("space", l.file.Space)
	l.Conditions = l.readAxes("conditions", l.file.Conditions)
	for _, e := range l.file.Derive {
		l.claim("derive", e)
	}
	if area := l.file.ChipAreaMM2; area.IsSet() {
		l.claim(chipAreaName, input.Entry{Pos: area.Pos, Key: smCountName})
		if l.ChipAreaMM2 = area.Value; area.Value < 1 || area.Value > 1e6 {
			l.report(area.Errorf("%s: %v is out of range: 1 to 1000000", chipAreaName, area.Value))
		}
	}
	for _, entry := range l.file.Designs {
		l.readNamed(entry.Pos, entry.Value)
	}
	for _, w := range l.workloads {
		for _, variant := range l.variants {
			_, err := w.With(workload.Software{Variant: variant.Text})
			l.report(variant.Wrap(err))
		}
	}
}

func (l *loader) readNamed(at input.Pos, d fileNamed) {
	named := NamedDesign{Name: d.Name, Set: l.readSettings("designs", d.Set)}
	if d.Preset.IsSet() {
		name, config := l.readPreset(d.Preset)
		if named.Base = &config; named.Name == "" {
			named.Name = name
		}
	}
	l.checkName(at, d.Name)
	switch {
	case d.Name == "" && !d.Preset.IsSet():
		l.report(at.Errorf("a design needs a name"))
	case slices.ContainsFunc(l.Named, func(other NamedDesign) bool { return other.Name == named.Name }):
		l.report(at.Errorf("two designs are named %q", named.Name))
	}
	for _, e := range d.Set {
		l.unclaimed(e)
	}
	l.Named = append(l.Named, named)
}

// claim makes a top-level key the one source of a parameter's value. Only set
// gives way to the others.
func (l *loader) claim(key string, e input.Entry) {
	if l.unclaimed(e) {
		l.owner[e.Key] = input.Entry{Pos: e.Pos, Key: key}
	}
}

func (l *loader) unclaimed(e input.Entry) bool {
	first, taken := l.owner[e.Key]
	if taken {
		l.report(e.Errorf("%s already gets its value from %s on line %d", e.Key, first.Key, first.Line))
	}
	return !taken
}

// settable returns what an entry under a top-level key sets, or nil after a mistake.
func (l *loader) settable(key string, e input.Entry) *settable {
	var vars []string
	for _, w := range l.workloads {
		vars = append(vars, w.Vars()...)
	}
	switch isVar := slices.Contains(vars, e.Key); {
	case settables[e.Key] != nil, slices.Contains(l.Constants, e.Key), isVar && (key == "set" || key == "conditions"):
		return settableNamed(e.Key)
	case isVar:
		l.report(e.Errorf("%s is a var: it changes the work, so designs that differ in it cannot be compared; put it under conditions, or use variants", e.Key))
	case e.Key == chipAreaName:
		l.report(e.Errorf("%s is not a parameter; make it a key of its own to fix the chip's area", e.Key))
	default:
		l.report(e.Wrap(input.Unknown("parameter", e.Key, slices.Concat(vars, l.Constants, settableNames))))
	}
	return nil
}

func (l *loader) readSettings(key string, entries []input.Entry) []Setting {
	var settings []Setting
	for _, e := range entries {
		if k := l.settable(key, e); k != nil {
			if v, ok := l.readValue(k, e.Value); ok {
				settings = append(settings, Setting{e.Key, v})
			}
		}
	}
	return settings
}

func (l *loader) readValue(k *settable, n input.Node) (input.Value, bool) {
	if n.Kind != input.Scalar || n.Text == "" {
		return input.Value{}, l.report(n.Errorf("%s takes a single value here; lists and ranges go directly under space", k.Name))
	}
	v, err := k.parse(n.Text)
	if k.Name == variantAxis {
		l.variants = append(l.variants, n)
	}
	return v, l.report(n.Wrap(err))
}

func (l *loader) readAxes(key string, entries []input.Entry) []Axis {
	var axes []Axis
	for _, e := range entries {
		k := l.settable(key, e)
		if k == nil {
			continue
		}
		l.claim(key, e)
		var values []input.Value
		var items []input.Node
		switch {
		case e.Value.Kind == input.Map:
			var err error
			values, err = expandRange(k, e.Value)
			l.report(err)
		case l.report(e.Value.Decode(&items)) && len(items) == 0:
			l.report(e.Errorf("%s has no values; give a list, or a range such as {from: 1, to: 8, step: 1}", e.Key))
		}
		for _, item := range items {
			if item.Kind == input.Null {
				continue // decoding has said so
			}
			if v, ok := l.readValue(k, item); ok {
				values = append(values, v)
			}
		}
		axes = append(axes, Axis{e.Key, distinct(values)})
	}
	return axes
}

func distinct(values []input.Value) []input.Value {
	seen := make(map[input.Value]bool, len(values))
	return slices.DeleteFunc(values, func(v input.Value) bool {
		repeated := seen[v]
		seen[v] = true
		return repeated
	})
}

type fileRange struct {
	From   input.At[float64] `yaml:"from"`
	To     input.At[float64] `yaml:"to"`
	Step   input.At[float64] `yaml:"step"`
	Factor input.At[float64] `yaml:"factor"`
}

// expandRange lists the values of {from, to, step} or {from, to, factor}.
func expandRange(k *settable, n input.Node) ([]input.Value, error) {
	r := fileRange{Step: input.At[float64]{Value: 1}}
	if err := n.Decode(&r); err != nil {
		return nil, err
	}
	from, to := r.From.Value, r.To.Value
	switch {
	case k.Kind == simcore.Choice || k.Kind == simcore.Boolean:
		return nil, n.Errorf("%s is not a number, so it takes a list and not a range", k.Name)
	case !r.From.IsSet() || !r.To.IsSet() || r.Step.IsSet() && r.Factor.IsSet():
		return nil, n.Errorf("%s: a range has from, to, and either step or factor", k.Name)
	case to < from:
		return nil, r.To.Errorf("%s: the range is empty, since from (%v) is above to (%v)", k.Name, from, to)
	case r.Step.Value <= 0:
		return nil, r.Step.Errorf("%s: step %v is out of range: above 0", k.Name, r.Step.Value)
	case r.Factor.IsSet() && (r.Factor.Value <= 1 || from <= 0):
		return nil, r.Factor.Errorf("%s: factor %v from %v is out of range: factor above 1, from above 0", k.Name, r.Factor.Value, from)
	}
	var values []input.Value
	var scratch Point
	for i, product := 0, from; ; i, product = i+1, product*r.Factor.Value {
		x, at := from+float64(float64(i)*r.Step.Value), r.To.Pos
		if r.Factor.IsSet() {
			x = product
		}
		if x = roundToDecimal(x); x > to {
			return values, nil
		}
		if i == 0 {
			at = r.From.Pos
		} else if r.Factor.IsSet() && k.Kind == simcore.Integer {
			x = math.Round(x)
		}
		if i == maxAxisValues {
			return nil, n.Errorf("%s passes the limit of %d values on one axis; take a larger step", k.Name, maxAxisValues)
		}
		if err := k.set(&scratch, input.Value{Number: x}); err != nil {
			return nil, at.Wrap(err)
		}
		values = append(values, input.Value{Number: x})
	}
}
