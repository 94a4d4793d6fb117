package explain

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/smfarm/smfarm/internal/inspect/fields"
	"github.com/smfarm/smfarm/simcore"
)

// A Comparison says where the cycles of subject B differ from those of A.
type Comparison struct {
	Speedup    float64      `json:"speedup"`          // of B's chip over A's
	Cycles     int64        `json:"cycle_difference"` // B less A
	Parameters []Difference `json:"parameters"`
	// Stalls are each reason's cycles, averaged over the schedulers. Their
	// differences add up to Cycles.
	Stalls []Shift `json:"stalls"`
	// Lines are the source lines that changed most. A line's cycles are its share
	// of all warp cycles, applied to the run's.
	Lines []Shift `json:"lines"`
	A     Side    `json:"a"`
	B     Side    `json:"b"`
}

// A Side is one of the two subjects.
type Side struct {
	Diagnosis
	Result fields.Record `json:"result"`
}

// A Difference is a parameter with two values.
type Difference struct {
	Parameter string `json:"parameter"`
	A         string `json:"a"`
	B         string `json:"b"`
}

// A Shift is a part of the cycles on both sides.
type Shift struct {
	Name       string  `json:"name"`
	A          float64 `json:"a"`
	B          float64 `json:"b"`
	Difference float64 `json:"difference"`
}

// Compare simulates both subjects. One that cannot run is an error.
func Compare(ctx context.Context, subjectA, subjectB Subject) (*Comparison, error) {
	a, err := observe(ctx, subjectA)
	if err != nil {
		return nil, err
	}
	b, err := observe(ctx, subjectB)
	if err != nil {
		return nil, err
	}
	lines := shifts(a, b, (*observation).cyclesByLine)
	return &Comparison{
		Speedup:    speedup(&a.Result, &b.Result),
		Cycles:     b.Cycles - a.Cycles,
		Parameters: differences(&a.Config, &b.Config),
		Stalls:     shifts(a, b, (*observation).cyclesByStall),
		Lines:      lines[:min(len(lines), hottestLines)],
		A:          Side{diagnose(a), a.Record},
		B:          Side{diagnose(b), b.Record},
	}, nil
}

func differences(a, b *simcore.Config) []Difference {
	list := []Difference{}
	for _, p := range simcore.Parameters() {
		if p.Text(a) != p.Text(b) {
			list = append(list, Difference{p.Name, p.Text(a), p.Text(b)})
		}
	}
	return list
}

func (o *observation) cyclesByStall() map[string]float64 {
	cycles := map[string]float64{}
	for reason, n := range o.Stalls {
		cycles[simcore.Stall(reason).String()] = float64(n) / float64(o.Config.Schedulers)
	}
	return cycles
}

func (o *observation) cyclesByLine() map[string]float64 {
	cycles := map[string]float64{}
	for _, line := range o.lines {
		cycles[line.Place()] = share(line.WarpCycles, o.ResidentWarpCycles) * float64(o.Cycles)
	}
	return cycles
}

// shifts pairs the parts that either side has cycles in, the largest change first.
func shifts(a, b *observation, split func(*observation) map[string]float64) []Shift {
	before, after := split(a), split(b)
	list := []Shift{}
	for name := range before {
		after[name] += 0 // so that it has every name
	}
	for name, cycles := range after {
		if cycles > 0 || before[name] > 0 {
			list = append(list, Shift{name, before[name], cycles, cycles - before[name]})
		}
	}
	slices.SortFunc(list, func(x, y Shift) int {
		return cmp.Or(cmp.Compare(math.Abs(y.Difference), math.Abs(x.Difference)), cmp.Compare(x.Name, y.Name))
	})
	return list
}
