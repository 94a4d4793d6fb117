package sweep

import (
	"context"
	"slices"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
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

// prepareWorkloads compiles and assembles all that the designs will run, since workers have no compilers.
func (l *loader) prepareWorkloads() {
	points := l.agreeOnCode()
	settings := func(yield func(workload.Software) bool) {
		for i := range points {
			if !yield(points[i].Software) {
				return
			}
		}
	}
	designs := func(yield func(simcore.Config, workload.Software) bool) {
		for i := range points {
			if !yield(points[i].Config, points[i].Software) {
				return
			}
		}
	}
	for i, w := range l.workloads {
		w, err := w.Prepared(settings)
		if err == nil {
			w, err = w.Assembled(context.Background(), designs)
		}
		if !l.report(l.at("workloads").Wrap(err)) {
			continue
		}
		id := w.Identity()
		l.workloads[i], l.Workloads[i].Hash, l.Workloads[i].Variants = w, id.BundleHash(), id
	}
}

// agreeOnCode takes machine code from all designs if some cannot run it, since lowered code has
// errors of its own, which would decide between them. It returns the points that differ in their code.
func (l *loader) agreeOnCode() []Point {
	points := l.codePoints()
	if !mixesCode(points) {
		return points
	}
	l.Base.SASSArch, l.Lowered = simcore.NoSASS, true
	for _, d := range l.Named {
		if d.Base != nil {
			d.Base.SASSArch = simcore.NoSASS
		}
	}
	if points = l.codePoints(); mixesCode(points) {
		l.report(l.root.Errorf("%s gives machine code to some designs while others, or the baseline, have none, and all must time the same code; leave %[1]s to the presets", sassArchName))
	}
	return points
}

func mixesCode(points []Point) bool {
	var assembled, lowered bool
	for i := range points {
		if shape := points[i].Config.Shape(); shape.Lowering {
			assembled, lowered = assembled || shape.HasMachineCode(), lowered || !shape.HasMachineCode()
		}
	}
	return assembled && lowered
}

const sassArchName = "sass_arch"

// choosesKernel reports whether a name has a part in deciding which code runs.
func choosesKernel(name string) bool {
	return slices.Contains([]string{variantAxis, registersAxis, sassArchName, "warp_size", "lowering"}, name) || settableNamed(name).isVar
}

// codePoints returns a point for each way in which the baseline or a design decides the code.
func (p *Plan) codePoints() (points []Point) {
	type decision struct {
		software workload.Software
		arch     simcore.SASSArch
		warpSize int
		lowering bool
	}
	seen := map[decision]bool{}
	for point := range p.kernelSettings {
		c := &point.Config
		if d := (decision{point.Software, c.SASSArch, c.WarpSize, c.Lowering}); !seen[d] && point.Invalid == "" {
			seen[d], points = true, append(points, point)
		}
	}
	return points
}

// kernelSettings yields the baseline and designs with every value of the names that choose the kernel.
// It goes through only the axes that decide them, and may repeat itself.
func (p *Plan) kernelSettings(yield func(Point) bool) {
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
		if !yield(p.Baseline(condition)) {
			return
		}
		for index := range reduced.Size() {
			d := reduced.build(index, condition)
			if !slices.ContainsFunc(filters, func(e *input.Expr) bool { return !holds(e, d.Lookup) }) && !yield(d.Point) {
				return
			}
		}
	}
}
