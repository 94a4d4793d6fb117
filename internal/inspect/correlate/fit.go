package correlate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/optimize"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/preset"
)

// A Fit is a preset with some parameters tuned to the measurements.
type Fit struct {
	Parameters []FittedParameter `json:"parameters"`
	// The mean errors of the rows that the fit saw, and of those held out of it.
	FittedError        float64 `json:"fitted_error"`
	HeldOutError       float64 `json:"held_out_error"`
	HeldOutErrorBefore float64 `json:"held_out_error_before"`

	Preset preset.Preset `json:"-"`
}

// A FittedParameter is a parameter's value before and after the fit.
type FittedParameter struct {
	Name   string  `json:"name"`
	Before float64 `json:"before"`
	After  float64 `json:"after"`
}

// fitter searches for the values that bring the simulated times nearest to the measured ones.
//
// It minimises the mean size of the logarithm of their ratio, which treats too fast and too slow
// alike and lets no single row dominate. Simulated times are stepwise in most parameters and have
// no gradient, so the search is Nelder and Mead's simplex, over the logarithms of the values.
type fitter struct {
	base       simcore.Config
	parameters []simcore.Parameter
	rows       []measurement
	losses     map[simcore.Config]float64
}

const (
	evaluationsPerParameter = 60
	firstStep               = 0.4  // a change by about half
	movePenalty             = 1e-3 // keeps a parameter that the rows do not feel where it was
	cannotRunLoss           = 10   // of a row, as if it were 20,000 times off
)

// Fit tunes the named parameters of the rows' preset on two thirds of the rows, and compares all
// of them with the result. The others are held out, so their error is what new rows can expect.
func (m *Measurements) Fit(ctx context.Context, names []string) (*Report, error) {
	base := m.list[0].design.Preset
	parameters, err := m.fittable(names)
	if err != nil {
		return nil, err
	}
	before, err := m.Compare(ctx)
	if err != nil {
		return nil, err
	}
	heldOut := holdOut(before.Rows)
	f := fitter{base: base.Config, parameters: parameters, losses: map[simcore.Config]float64{}}
	for i, row := range before.Rows {
		if row.Status == simcore.OK && !heldOut[i] {
			f.rows = append(f.rows, m.list[i])
		}
	}
	if len(f.rows) < len(parameters) || !slices.Contains(heldOut, true) {
		return nil, input.Errorf("fitting %d parameters needs more rows: one for each, and a third of all to test the fit on", len(parameters))
	}
	tuned, err := f.search(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := simulate(ctx, withConfig(m.list, tuned))
	if err != nil {
		return nil, err
	}
	var seen, unseen, unseenBefore []Row
	for i := range rows {
		if rows[i].HeldOut = heldOut[i]; heldOut[i] {
			unseen, unseenBefore = append(unseen, rows[i]), append(unseenBefore, before.Rows[i])
		} else {
			seen = append(seen, rows[i])
		}
		if rows[i].Status != simcore.OK && before.Rows[i].Status == simcore.OK {
			return nil, m.list[i].Errorf("with the fitted values this row is %s: %s", rows[i].Status, rows[i].Reason)
		}
	}
	report, err := newReport(rows, m.list[0].Pos)
	if err != nil {
		return nil, err
	}
	report.Fit = &Fit{FittedError: meanError(ran(seen)), HeldOutError: meanError(unseen), HeldOutErrorBefore: meanError(unseenBefore)}
	for _, p := range parameters {
		report.Fit.Parameters = append(report.Fit.Parameters, FittedParameter{p.Name, p.Number(&base.Config), p.Number(&tuned)})
	}
	report.Fit.Preset = preset.Preset{
		Config:      m.withCommonSettings(tuned),
		Description: fmt.Sprintf("%s with %s fitted to measurements", base.Name, strings.Join(names, ", ")),
	}
	return report, nil
}

// PresetName returns the name of the first row's preset.
func (m *Measurements) PresetName() string { return m.list[0].design.Preset.Name }

func (m *Measurements) fittable(names []string) ([]simcore.Parameter, error) {
	var parameters []simcore.Parameter
	for i, name := range names {
		p, err := simcore.LookupParameter(strings.TrimSpace(name))
		switch {
		case err != nil:
			return nil, err
		case p.Kind != simcore.Integer && p.Kind != simcore.Number:
			return nil, input.Errorf("%s is no number, so it cannot be fitted; compare its values with --set", name)
		case slices.Index(names, name) == i:
			parameters = append(parameters, p)
		}
	}
	for _, row := range m.list {
		if row.design.Preset != m.list[0].design.Preset {
			return nil, row.Errorf("a fit tunes one preset, but this row has %s and the first has %s", row.design.Preset.Name, m.PresetName())
		}
		for _, p := range parameters {
			if slices.Contains(row.design.Names(), p.Name) {
				return nil, row.Errorf("%s is set for this row, so it cannot be fitted", p.Name)
			}
		}
	}
	return parameters, nil
}

// holdOut marks every third simulation in the order of the measured times, so that both parts span
// their range. Repeated measurements of one simulation stay together.
func holdOut(rows []Row) []bool {
	key := func(r Row) [3]string { return [3]string{r.Workload, r.Name, r.Design} }
	sorted := ran(rows)
	slices.SortStableFunc(sorted, func(a, b Row) int { return cmp.Compare(a.Measured*a.secondsPerUnit, b.Measured*b.secondsPerUnit) })
	isHeld := map[[3]string]bool{}
	for _, r := range sorted {
		if _, known := isHeld[key(r)]; !known {
			isHeld[key(r)] = len(isHeld)%3 == 1
		}
	}
	heldOut := make([]bool, len(rows))
	for i, r := range rows {
		heldOut[i] = isHeld[key(r)]
	}
	return heldOut
}

// withCommonSettings adds the settings that all rows share, which describe the measured board.
func (m *Measurements) withCommonSettings(c simcore.Config) simcore.Config {
	first := m.list[0].design.At(0)
	for _, name := range first.Names {
		p, err := simcore.LookupParameter(name)
		differs := func(row measurement) bool {
			config := row.design.At(0).Config
			return p.Text(&config) != p.Text(&first.Config)
		}
		if err == nil && !slices.ContainsFunc(m.list, differs) {
			_ = p.SetText(&c, p.Text(&first.Config)) // it has been set once already
		}
	}
	return c
}

func withConfig(list []measurement, c simcore.Config) []measurement {
	list = slices.Clone(list)
	for i := range list {
		list[i].design.Preset.Config = c
	}
	return list
}

func (f *fitter) search(ctx context.Context) (simcore.Config, error) {
	var failure error
	problem := optimize.Problem{
		Func: func(moves []float64) float64 {
			loss, err := f.loss(ctx, f.config(moves))
			failure = cmp.Or(failure, err)
			for _, move := range moves {
				loss += movePenalty * math.Abs(move)
			}
			return loss
		},
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, failure },
	}
	// A simplex can collapse before it reaches the minimum, so a second one starts where the first ends.
	moves := make([]float64, len(f.parameters))
	for range 2 {
		settings := &optimize.Settings{FuncEvaluations: evaluationsPerParameter * len(moves) / 2}
		result, err := optimize.Minimize(problem, moves, settings, &optimize.NelderMead{SimplexSize: firstStep})
		if err := cmp.Or(failure, err); err != nil {
			return f.base, err
		}
		moves = result.X
	}
	return f.config(moves), nil
}

// config returns the design in which each parameter is its move's exponential times as large.
func (f *fitter) config(moves []float64) simcore.Config {
	c := f.base
	for i, p := range f.parameters {
		x := p.Number(&f.base)
		if x == 0 { // which no factor would move
			x = math.Expm1(4 * moves[i])
		} else {
			x *= math.Exp(moves[i])
		}
		switch x = min(max(x, p.Min), p.Max); {
		case math.Abs(moves[i]) < 1e-3:
			continue
		case p.PowerOfTwo && x >= 1:
			x = math.Exp2(math.Round(math.Log2(x)))
		case p.Kind == simcore.Integer:
			x = math.Round(x)
		default:
			x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 4, 64), 64) // it was just formatted
		}
		_ = p.SetNumber(&c, x) // a value that the parameter does not take leaves it as it was
	}
	return c
}

func (f *fitter) loss(ctx context.Context, c simcore.Config) (float64, error) {
	if loss, known := f.losses[c]; known {
		return loss, nil
	}
	rows, err := simulate(ctx, withConfig(f.rows, c))
	loss := 0.0
	for _, r := range rows {
		if r.Status == simcore.OK {
			loss += math.Abs(math.Log1p(r.Error))
		} else {
			loss += cannotRunLoss
		}
	}
	f.losses[c] = loss / float64(len(f.rows))
	return f.losses[c], err
}
