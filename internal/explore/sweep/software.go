package sweep

import (
	"slices"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/workload"
)

// findConstants lists the constants of the workloads' Triton kernels, but for names that mean something else too.
func (l *loader) findConstants() {
	for _, w := range l.workloads {
		l.Constants = append(l.Constants, w.Constants()...)
	}
	slices.Sort(l.Constants)
	l.Constants = slices.DeleteFunc(slices.Compact(l.Constants), func(name string) bool {
		return settables[name] != nil || slices.ContainsFunc(l.workloads, func(w *workload.Workload) bool { return slices.Contains(w.Vars(), name) })
	})
}

// setConstants returns the constants to which every design gives a value, so that expressions can read them.
func (l *loader) setConstants() []string {
	sets := func(settings []Setting, name string) bool {
		return slices.ContainsFunc(settings, func(s Setting) bool { return s.Name == name })
	}
	return slices.DeleteFunc(slices.Clone(l.Constants), func(name string) bool {
		_, isOwned := l.owner[name]
		isNamed := l.Named != nil && !slices.ContainsFunc(l.Named, func(d NamedDesign) bool { return !sets(d.Set, name) })
		return !isOwned && !isNamed && !sets(l.Set, name)
	})
}

// prepareWorkloads compiles all that the designs will run, since workers have no compilers.
func (l *loader) prepareWorkloads() {
	for i, w := range l.workloads {
		w, err := w.Prepared(l.kernelSettings)
		if !l.report(l.at("workloads").Wrap(err)) {
			continue
		}
		id := w.Identity()
		l.workloads[i], l.Workloads[i].Hash, l.Workloads[i].Variants = w, id.BundleHash(), id
	}
}

// choosesKernel reports whether a name is the variant, a var or a constant.
func choosesKernel(name string) bool { return name == variantAxis || settableNamed(name).isVar }

// kernelSettings yields every variant, vars and constants that the baseline or a design has.
// It goes through only the axes that decide them, and may repeat itself.
func (p *Plan) kernelSettings(yield func(workload.Software) bool) {
	deciding := slices.DeleteFunc(p.Columns(), func(name string) bool { return !choosesKernel(name) })
	for _, r := range p.Derive {
		if choosesKernel(r.Name) {
			deciding = append(deciding, p.inputsOf(r.Expr)...)
		}
	}
	reduced := *p
	reduced.ChipAreaMM2, reduced.Space = 0, slices.Clone(p.Space)
	for i, a := range p.Space {
		if !slices.Contains(deciding, a.Name) {
			reduced.Space[i].Values = a.Values[:1]
		}
	}
	filters := slices.DeleteFunc(slices.Clone(p.Where), func(e *input.Expr) bool {
		return slices.ContainsFunc(e.Names(), func(name string) bool { return !slices.Contains(deciding, name) || name == smCountName })
	})
	for condition := range p.ConditionCount() {
		if !yield(p.Baseline(condition).Software) {
			return
		}
		for index := range reduced.Size() {
			d := reduced.build(index, condition)
			if !slices.ContainsFunc(filters, func(e *input.Expr) bool { return !holds(e, d.Lookup) }) && !yield(d.Software) {
				return
			}
		}
	}
}
