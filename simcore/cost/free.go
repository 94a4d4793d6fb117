package cost

import (
	"slices"

	"github.com/smfarm/smfarm/simcore"
)

// technology lists the parameters that rescale the coefficients and buy no hardware.
// A better value makes every part cheaper, so they are free too.
var technology = []string{"process_nm", "base_clock_mhz"}

// IsFree reports whether a parameter has no cost, so that a search would set it to its best value for nothing.
//
// That is found by trial. A parameter is free if the two ends of its range, or all
// of its choices, give the same area and energy, both in the given design and in
// each design that differs from it in one choice or switch.
func (m *Model) IsFree(p simcore.Parameter, around simcore.Config) bool {
	if slices.Contains(technology, p.Name) {
		return true
	}
	priced := func(design simcore.Config) bool {
		own := m.priceOf(design)
		return slices.ContainsFunc(trials(&p, design), func(trial simcore.Config) bool { return m.priceOf(trial) != own })
	}
	return !priced(around) && !slices.ContainsFunc(simcore.Parameters(), func(other simcore.Parameter) bool {
		return (other.Kind == simcore.Choice || other.Kind == simcore.Boolean) && slices.ContainsFunc(trials(&other, around), priced)
	})
}

// trials returns a design with a parameter at each of its choices, or at both ends of its range.
func trials(p *simcore.Parameter, design simcore.Config) []simcore.Config {
	values := []float64{p.Min, p.Max}
	for i := 1; i < len(p.Choices)-1; i++ {
		values = append(values, float64(i))
	}
	var designs []simcore.Config
	for _, value := range values {
		if p.SetNumber(&design, value) == nil {
			designs = append(designs, design)
		}
	}
	return designs
}

// A price is a design's area, and its energy for a fixed piece of work.
type price struct{ mm2, joules float64 }

func (m *Model) priceOf(design simcore.Config) price {
	const n = 1e9
	work := simcore.Result{Status: simcore.OK, Seconds: 1, ActiveSMs: 1, Events: simcore.Events{
		WarpInstructions: n, IntLanes: n, FP32Lanes: n, FP64Lanes: n, SFULanes: n, TensorFMAs: n, MemoryLanes: n,
		Operands: n, L1Passes: n, L2Bytes: n, DRAMReadBytes: n,
	}}
	return price{m.Area(design).Chip, m.Energy(design, &work).Joules}
}
