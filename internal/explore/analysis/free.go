package analysis

import (
	"slices"

	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/preset"
)

// freeParameters keeps the parameters that have no cost from deciding anything.
// A sweep can move one in three ways, and each has its remedy:
//
//   - As an axis. Only the designs at the value nearest the preset's are candidates.
//   - Under set, for every design. The designs must then also beat the preset with the same setting.
//   - For some designs only: by name, by a rule, or by a preset file, which can also edit
//     instruction classes. Such a design is simulated again without, and its worse score counts.
type freeParameters struct {
	plan  *sweep.Plan
	known map[string]bool // the answers of has
	// held gives each free axis the value at which the candidates have it.
	held []sweep.Setting
}

// holdFreeParameters returns the ranked designs that are candidates for a recommendation.
func holdFreeParameters(p *sweep.Plan, scores []Score) (freeParameters, []Score) {
	f := freeParameters{plan: p, known: map[string]bool{}}
	candidates := filter(scores, func(s Score) bool { return s.Status == OK })
	for _, axis := range axesOf(p.Axes()) {
		if !f.has(axis.Name) || len(candidates) == 0 {
			continue
		}
		nearer := p.ByDistanceFromPreset(axis.Axis)
		level := axis.levelOf(slices.MinFunc(candidates, func(a, b Score) int { return nearer(axis.levelOf(a.Design), axis.levelOf(b.Design)) }).Design)
		candidates = filter(candidates, func(s Score) bool { return axis.levelOf(s.Design) == level })
		f.held = append(f.held, sweep.Setting{Name: axis.Name, Value: axis.Values[level]})
	}
	return f, candidates
}

func (f *freeParameters) has(name string) bool {
	free, known := f.known[name]
	if !known {
		free = f.plan.IsFree(name)
		f.known[name] = free
	}
	return free
}

// areAllThatChange reports whether a design differs from the baseline, and in nothing that has a cost.
func (f *freeParameters) areAllThatChange(design int64) bool {
	changes := Changes(f.plan, design)
	return len(changes) > 0 && !slices.ContainsFunc(changes, func(c Change) bool { return c.Name != instructionClasses && !f.has(c.Name) })
}

// shared returns a design with the free values that all candidates have in common.
func (f *freeParameters) shared(config simcore.Config) simcore.Config {
	for _, s := range slices.Concat(f.plan.Set, f.held) {
		if f.has(s.Name) && !slices.Contains(f.plan.ConditionColumns(), s.Name) {
			_ = config.Set(s.Name, s.Value.String()) // the plan's values are checked
		}
	}
	return config
}

// reset returns a design without the free values that are its alone, and their names.
// A built-in chip keeps its own, which are facts and not choices.
func (f *freeParameters) reset(d *simulated) (*simulated, []string) {
	chip := f.builtInChip(d.design.Name)
	changed := map[string]bool{}
	restore := func(config *simcore.Config, baseline simcore.Config) {
		baseline = f.shared(baseline)
		for _, p := range simcore.Parameters() {
			if value := p.Number(config); value != p.Number(&baseline) && (chip == nil || value != p.Number(chip)) && f.has(p.Name) {
				changed[p.Name] = p.SetNumber(config, p.Number(&baseline)) == nil
			}
		}
		if chip == nil && config.Classes != baseline.Classes {
			config.Classes, changed[instructionClasses] = baseline.Classes, true
		}
	}
	plain := &simulated{design: d.design, points: slices.Clone(d.points)}
	restore(&plain.design.Config, f.plan.Base)
	clear(changed) // only what is simulated counts
	for c := range plain.points {
		restore(&plain.points[c].Config, f.plan.Baseline(c).Config)
	}
	return plain, filter(append(simcore.ParameterNames(), instructionClasses), func(name string) bool { return changed[name] })
}

const instructionClasses = "the instruction classes"

// builtInChip returns the preset of a named design, if it is a built-in one.
func (f *freeParameters) builtInChip(designName string) *simcore.Config {
	i := slices.IndexFunc(f.plan.Named, func(d sweep.NamedDesign) bool { return d.Name == designName })
	if i < 0 || f.plan.Named[i].Base == nil {
		return nil
	}
	for _, name := range preset.Names() {
		if chip, err := preset.Load(name); err == nil && chip.Config == *f.plan.Named[i].Base {
			return &chip.Config
		}
	}
	return nil
}
