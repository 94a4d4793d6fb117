package sweep

import (
	"errors"
	"maps"
	"slices"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
)

type fileExpr = input.At[*input.Expr]

type fileObjectives struct {
	Maximize []fileExpr `yaml:"maximize"`
	Minimize []fileExpr `yaml:"minimize"`
}

// readExpressions reads the keys that compute.
func (l *loader) readExpressions() {
	l.readDerive()
	known := slices.Concat(settableNames, l.setConstants(), slices.Sorted(maps.Keys(totals)), slices.Sorted(maps.Keys(measures)))
	for _, e := range l.file.Where {
		if isMeasured(e.Value) {
			l.report(e.Errorf("%q needs simulations to decide, and where is applied before them; put it under constraints", e.Value))
		}
		l.Where = append(l.Where, l.check(e, known))
	}
	for _, e := range l.file.Constraints {
		l.Constraints = append(l.Constraints, l.check(e, known))
	}
	for _, e := range l.file.Objectives.Maximize {
		l.Objectives = append(l.Objectives, Objective{l.check(e, known), true})
	}
	for _, e := range l.file.Objectives.Minimize {
		l.Objectives = append(l.Objectives, Objective{l.check(e, known), false})
	}
	if l.Objectives == nil {
		for i, name := range []string{"speedup", chipAreaName, "energy_j"} {
			e, _ := input.ParseExpr(name) // a name always parses
			l.Objectives = append(l.Objectives, Objective{e, i == 0})
		}
	}
	if l.ChipAreaMM2 > 0 && len(l.Objectives) > 1 {
		if i := slices.IndexFunc(l.Objectives, isChipArea); i >= 0 {
			l.Objectives = slices.Delete(l.Objectives, i, i+1)
		}
	}
}

func isChipArea(o Objective) bool { return o.Expr != nil && o.Expr.String() == chipAreaName }

// check reports what is wrong with an expression that gives a number for a design.
func (l *loader) check(e fileExpr, known []string) *input.Expr {
	if !l.checkNames(e, known) {
		return e.Value
	}
	if condition := l.conditionIn(e.Value); condition != "" {
		l.report(e.Errorf("%q depends on the condition %s, but a design is judged over all conditions", e.Value, condition))
	}
	if v, err := e.Value.Eval(l.placeholder); v.Word != "" || errors.Is(err, input.ErrWord) {
		l.report(e.Errorf("%q takes a word for a number; words can only be compared, with == or !=", e.Value))
	}
	return e.Value
}

// placeholder gives each name a value of its type.
func (l *loader) placeholder(name string) input.Value {
	k := settables[name]
	if k != nil && k.Kind != simcore.Choice || totals[name] != nil || measures[name] != nil || slices.Contains(l.Constants, name) {
		return input.Value{Number: 1}
	}
	return input.Value{Word: name}
}

func (l *loader) checkNames(e fileExpr, known []string) bool {
	before := len(l.problems)
	for _, name := range e.Value.Names() {
		switch {
		case slices.Contains(known, name), isChoice(name), name == nameColumn && l.Named != nil:
		case slices.ContainsFunc(l.Named, func(d NamedDesign) bool { return d.Name == name }):
		case slices.ContainsFunc(l.variants, func(v input.Node) bool { return v.Text == name }):
		default:
			l.report(e.Errorf("in %q: %w", e.Value, input.Unknown("name", name, known)))
		}
	}
	return len(l.problems) == before
}

// readDerive orders the rules so that each follows those that it uses. A rule
// that names its own parameter gets the value from before.
func (l *loader) readDerive() {
	var waiting []input.At[Rule]
	for _, entry := range l.file.Derive {
		var e fileExpr
		switch {
		case l.settable("derive", entry) == nil || !l.report(entry.Value.Decode(&e)):
		case e.Value == nil:
			l.report(entry.Errorf("%s has no expression", entry.Key))
		case l.ChipAreaMM2 > 0 && slices.Contains(e.Value.Names(), smCountName):
			l.report(e.Errorf("%s cannot follow sm_count, which %s makes follow the rest of the design", entry.Key, chipAreaName))
		case l.checkNames(e, slices.Concat(settableNames, l.setConstants())):
			waiting = append(waiting, input.At[Rule]{Pos: entry.Pos, Value: Rule{entry.Key, e.Value}})
		}
	}
	for len(waiting) > 0 {
		i := slices.IndexFunc(waiting, func(r input.At[Rule]) bool {
			return !slices.ContainsFunc(waiting, func(other input.At[Rule]) bool {
				return other.Value.Name != r.Value.Name && slices.Contains(r.Value.Expr.Names(), other.Value.Name)
			})
		})
		if i < 0 {
			l.report(waiting[0].Errorf("the rules that %s is derived from go round in a circle", waiting[0].Value.Name))
			return
		}
		l.Derive = append(l.Derive, waiting[i].Value)
		waiting = slices.Delete(waiting, i, i+1)
	}
}
