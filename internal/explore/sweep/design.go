package sweep

import (
	"fmt"
	"slices"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/cost"
	"github.com/smfarm/smfarm/simcore/workload"
)

// Point is what one simulation runs on.
type Point struct {
	Config   simcore.Config
	Software workload.Software
	// Invalid, if not empty, says why the point is infeasible without running it.
	Invalid string
}

// Design is one point of the space, apart from any condition.
type Design struct {
	Index int64
	Name  string // if the plan lists named designs
	Point
	Values []input.Value // by [Plan.Columns]
	Area   cost.Area
}

const (
	nameColumn  = "design_name"
	smCountName = "sm_count"
	noCondition = -1
)

// Axes returns the dimensions of the space: the named designs, if there are
// any, then Space. An index counts through them with the last one fastest.
func (p *Plan) Axes() []Axis {
	if len(p.Named) == 0 {
		return p.Space
	}
	names := Axis{Name: nameColumn}
	for _, d := range p.Named {
		names.Values = append(names.Values, input.Value{Word: d.Name})
	}
	return append([]Axis{names}, p.Space...)
}

// Size returns the number of indices, whether or not Where admits them.
func (p *Plan) Size() int64 { return int64(max(len(p.Named), 1)) * product(p.Space) }

func product(axes []Axis) int64 {
	n := int64(1)
	for _, a := range axes {
		n *= int64(len(a.Values))
	}
	return n
}

// valuesAt splits an index into a value for each axis and what is left of it.
func valuesAt(axes []Axis, index int64) (values []input.Value, rest int64) {
	values = make([]input.Value, len(axes))
	for a, axis := range slices.Backward(axes) {
		n := int64(len(axis.Values))
		values[a], index = axis.Values[index%n], index/n
	}
	return values, index
}

func namesOf(axes []Axis) []string {
	var names []string
	for _, a := range axes {
		names = append(names, a.Name)
	}
	return names
}

// Columns names what tells designs apart: design_name and whatever the named
// designs set, the axes, the derived parameters, and sm_count at a fixed area.
// A parameter derived from a condition is not among them.
func (p *Plan) Columns() []string {
	var columns []string
	add := func(name string) {
		if !slices.Contains(columns, name) {
			columns = append(columns, name)
		}
	}
	for _, d := range p.Named {
		add(nameColumn)
		for _, s := range d.Set {
			add(s.Name)
		}
	}
	for _, a := range p.Space {
		add(a.Name)
	}
	for _, r := range p.Derive {
		if p.conditionIn(r.Expr) == "" {
			add(r.Name)
		}
	}
	if p.ChipAreaMM2 > 0 {
		add(smCountName)
	}
	return columns
}

// Implied reports whether a column only spells out what design_name stands for,
// so that a table for people can leave it out.
func (p *Plan) Implied(column string) bool {
	return slices.ContainsFunc(p.Named, func(d NamedDesign) bool {
		return slices.ContainsFunc(d.Set, func(s Setting) bool { return s.Name == column })
	})
}

// Design returns the design with an index below [Plan.Size].
func (p *Plan) Design(index int64) Design {
	d := p.build(index, noCondition)
	d.Area = p.Cost.Area(d.Config)
	for _, name := range p.Columns() {
		if name == nameColumn {
			d.Values = append(d.Values, input.Value{Word: d.Name})
		} else {
			d.Values = append(d.Values, settableNamed(name).get(&d.Point))
		}
	}
	return d
}

// ConditionCount returns the number of conditions, which is 1 if the file has none.
func (p *Plan) ConditionCount() int { return int(product(p.Conditions)) }

// ConditionColumns names the values of [Plan.Condition].
func (p *Plan) ConditionColumns() []string { return namesOf(p.Conditions) }

// Condition returns the values of one condition.
func (p *Plan) Condition(condition int) []input.Value {
	values, _ := valuesAt(p.Conditions, int64(condition))
	return values
}

// Point returns a design under a condition.
func (p *Plan) Point(index int64, condition int) Point { return p.build(index, condition).Point }

// Baseline returns the unchanged preset under a condition. Of Set it takes only
// what says how to simulate and on what work: the fidelity and sample, a higher cycle limit and the vars.
func (p *Plan) Baseline(condition int) Point {
	set, base := Point{Config: p.Base}, Point{Config: p.Base}
	set.apply(slices.DeleteFunc(slices.Clone(p.Set), func(s Setting) bool { return slices.Contains(p.Constants, s.Name) }))
	base.Config.Fidelity, base.Config.SampleScale, base.Software.Vars = set.Config.Fidelity, set.Config.SampleScale, set.Software.Vars
	base.Config.CycleLimit = max(base.Config.CycleLimit, set.Config.CycleLimit)
	base.assign(p.Conditions, p.Condition(condition))
	return base
}

func (p *Plan) build(index int64, condition int) Design {
	d := Design{Index: index, Point: Point{Config: p.Base}}
	values, named := valuesAt(p.Space, index)
	var own NamedDesign
	if len(p.Named) > 0 {
		own = p.Named[named]
	}
	if d.Name = own.Name; own.Base != nil {
		d.Config = *own.Base
	}
	d.apply(p.Set)
	d.apply(own.Set)
	d.assign(p.Space, values)
	if condition != noCondition {
		d.assign(p.Conditions, p.Condition(condition))
	}
	for _, r := range p.Derive {
		v, err := r.Expr.Eval(d.Lookup)
		if err == nil {
			k := settableNamed(r.Name)
			err = k.set(&d.Point, k.round(v))
		}
		d.refuse("derive", err)
	}
	switch {
	case p.ChipAreaMM2 == 0:
	case condition != noCondition && len(p.Conditions) > 0:
		// A chip does not change size with its conditions.
		chip := p.build(index, noCondition)
		d.Config.SMCount, d.Invalid = chip.Config.SMCount, max(d.Invalid, chip.Invalid)
	default:
		fit := p.Cost.SMsWithin(d.Config, p.ChipAreaMM2)
		d.Config.SMCount = min(max(fit, 1), int(settables[smCountName].Max))
		if fit < 1 {
			d.refuse(chipAreaName, fmt.Errorf("not one SM fits in %v mm² beside L2 and the memory interfaces", p.ChipAreaMM2))
		}
	}
	return d
}

func (p *Point) apply(settings []Setting) {
	for _, s := range settings {
		p.refuse("set", settableNamed(s.Name).set(p, s.Value))
	}
}

func (p *Point) assign(axes []Axis, values []input.Value) {
	for a, axis := range axes {
		p.refuse("space", settableNamed(axis.Name).set(p, values[a]))
	}
}

// refuse keeps the first reason why the point is invalid.
func (p *Point) refuse(key string, err error) {
	if err != nil && p.Invalid == "" {
		p.Invalid = fmt.Sprintf("%s: %v", key, err)
	}
}
