package analysis

import (
	"cmp"
	"math"
	"slices"

	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/simcore/cost"
)

// A rule says which design to recommend. It judges each design against the baseline
// alone, so no other design that was tried can change the order of two.
//
// The figure of merit is the product of the objectives: those to maximise over those
// to minimise. For the default ones, speed-up over area and energy, that is the inverse
// of the energy-delay-area product. A percent of one objective is worth a percent of
// any other, whatever their units.
//
// While the objectives only trade speed against area and energy, a design must
// also give at least the baseline's speed for its area.
type rule struct {
	plan *sweep.Plan
	// tradesArea is set if the objectives are such, and bySM if their area is that of one SM.
	tradesArea, bySM bool
	baselineArea     cost.Area
	// leastSpeed and leastSpeedPerArea are what it takes to match the baseline. They are above 1
	// if the sweep gives every design a free advantage, which the baseline then gets too.
	leastSpeed, leastSpeedPerArea float64
}

// The usual objectives, as [Aims] words them.
const (
	highSpeedup = "high speedup"
	lowSMArea   = "low area_mm2"
	lowChipArea = "low chip_area_mm2"
	lowEnergy   = "low energy_j"
)

// Aims words each of a plan's objectives, such as "high speedup".
func Aims(p *sweep.Plan) []string {
	aims := make([]string, len(p.Objectives))
	for i, o := range p.Objectives {
		aims[i] = "low " + o.Expr.String()
		if o.Maximize {
			aims[i] = "high " + o.Expr.String()
		}
	}
	return aims
}

func isUsual(aim string) bool {
	return aim == highSpeedup || aim == lowSMArea || aim == lowChipArea || aim == lowEnergy
}

func newRule(p *sweep.Plan) rule {
	aims := Aims(p)
	has := func(aim string) bool { return slices.Contains(aims, aim) }
	fixed := p.ChipAreaMM2 > 0
	return rule{
		plan: p, baselineArea: p.Cost.Area(p.Base), leastSpeed: 1, leastSpeedPerArea: 1,
		tradesArea: len(filter(aims, isUsual)) == len(aims) && has(highSpeedup) && (fixed || has(lowChipArea) || has(lowSMArea)),
		bySM:       has(lowSMArea) && !has(lowChipArea) && !fixed,
	}
}

// area returns a design's area over the baseline's.
func (r *rule) area(s Score) float64 {
	if r.bySM {
		return s.AreaMM2 / r.baselineArea.SM
	}
	return cmp.Or(r.plan.ChipAreaMM2, s.ChipAreaMM2) / r.baselineArea.Chip
}

func (r *rule) speedPerArea(s Score) float64 { return s.Speedup / r.area(s) }

// matchesBaseline reports whether a design is worth its area, where the objectives ask that.
func (r *rule) matchesBaseline(s Score) bool {
	return !r.tradesArea || r.speedPerArea(s) >= r.leastSpeedPerArea
}

// logMerit returns the logarithm of the figure of merit, plus a constant. The inverse
// hyperbolic sine of a large number is its logarithm plus a constant, and unlike the
// logarithm it goes on smoothly through zero to objectives that are negative.
func logMerit(s Score) float64 {
	const smallest = 1e-15
	var sum float64
	for _, objective := range s.Objectives {
		sum -= math.Asinh(objective / smallest)
	}
	return sum
}

// An order sorts designs, the best first.
type order func(a, b Score) int

// byMerit takes figures that differ only by the rounding of floating point as equal.
func (r *rule) byMerit(a, b Score) int {
	const steps = 1e9
	if c := cmp.Compare(math.Round(steps*logMerit(b)), math.Round(steps*logMerit(a))); c != 0 {
		return c
	}
	return r.thenByCost(cmp.Compare(r.speedPerArea(b), r.speedPerArea(a)), a, b)
}

func (r *rule) bySpeed(a, b Score) int { return r.thenByCost(cmp.Compare(b.Speedup, a.Speedup), a, b) }

func (r *rule) byArea(a, b Score) int {
	return r.thenByCost(cmp.Or(cmp.Compare(a.ChipAreaMM2, b.ChipAreaMM2), cmp.Compare(b.Speedup, a.Speedup)), a, b)
}

func (r *rule) byEnergy(a, b Score) int { return r.thenByCost(cmp.Compare(a.EnergyJ, b.EnergyJ), a, b) }

// thenByCost breaks a tie: by area, by energy, and then for the design that changes less.
func (r *rule) thenByCost(first int, a, b Score) int {
	if c := cmp.Or(first, cmp.Compare(r.area(a), r.area(b)), cmp.Compare(a.EnergyJ, b.EnergyJ)); c != 0 {
		return c
	}
	return cmp.Or(cmp.Compare(len(Changes(r.plan, a.Design)), len(Changes(r.plan, b.Design))), cmp.Compare(a.Design, b.Design))
}
