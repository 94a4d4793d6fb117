// Package correlate compares simulated times with those measured on a real GPU, and fits a
// preset's parameters to them.
package correlate

import (
	"context"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat"

	"github.com/smfarm/smfarm/internal/explore/grid"
	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
)

// Unit is what a row's times count.
type Unit string

// The units.
const (
	Cycles  Unit = "cycles"
	Seconds Unit = "seconds"
)

// A Report says how well the simulator matches some measurements.
type Report struct {
	// MeanError is the mean size of the errors of the rows that ran.
	MeanError float64 `json:"mean_error"`
	// RankCorrelation is Spearman's, over the same rows. It is nil where it has no value.
	RankCorrelation *float64 `json:"rank_correlation"`
	// LeftOut counts the rows that did not run.
	LeftOut int   `json:"left_out"`
	Rows    []Row `json:"rows"`
	Fit     *Fit  `json:"fit,omitempty"`
}

// A Row is one measurement beside its simulation.
type Row struct {
	Line     int               `json:"line"`
	Name     string            `json:"name,omitempty"`
	Workload string            `json:"workload"`
	Preset   string            `json:"preset"`
	Settings map[string]string `json:"settings,omitempty"`
	Status   simcore.Status    `json:"status"`
	Reason   string            `json:"reason,omitempty"`

	Unit      Unit    `json:"unit"`
	Measured  float64 `json:"measured"`
	Simulated float64 `json:"simulated"`
	// Error is simulated / measured - 1.
	Error float64 `json:"error"`
	// HeldOut marks a row that a fit did not see.
	HeldOut bool `json:"held_out,omitempty"`

	// Design is the preset with the settings, for people to read.
	Design string `json:"-"`

	secondsPerUnit float64
}

// Compare simulates every measurement.
func (m *Measurements) Compare(ctx context.Context) (*Report, error) {
	rows, err := simulate(ctx, m.list)
	if err != nil {
		return nil, err
	}
	return newReport(rows, m.list[0].Pos)
}

func simulate(ctx context.Context, list []measurement) ([]Row, error) {
	rows := make([]Row, 0, len(list))
	err := grid.InOrder(ctx, slices.Values(list), simulateOne, func(_ measurement, row Row) error {
		rows = append(rows, row)
		return nil
	})
	return rows, err
}

func simulateOne(ctx context.Context, m measurement) (Row, error) {
	d := m.design.At(0)
	r, err := m.simulator.Run(ctx, d)
	if input.IsBad(err) {
		return Row{}, m.Errorf("%w", err)
	} else if err != nil {
		return Row{}, err
	}
	row := Row{
		Line: m.Line, Name: m.name, Workload: r.Workload, Preset: m.design.Preset.Name, Settings: map[string]string{}, Design: d.Label,
		Status: r.Status, Reason: r.Reason, Unit: m.unit, Measured: m.value, secondsPerUnit: 1,
	}
	for i, name := range d.Names {
		row.Settings[name] = d.Values[i]
	}
	if r.Status != simcore.OK {
		return row, nil
	}
	cycles, secondsPerCycle := float64(r.Cycles), r.Seconds/float64(r.Cycles)
	for _, k := range r.Launches.All() {
		if m.kernel != "" && k.Kernel == m.kernel {
			cycles = float64(k.Cycles) / float64(k.Count)
		}
	}
	if row.Simulated = cycles * secondsPerCycle; m.unit == Cycles {
		row.Simulated, row.secondsPerUnit = cycles, secondsPerCycle
	}
	row.Error = row.Simulated/row.Measured - 1
	return row, nil
}

func ran(rows []Row) []Row {
	return slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return r.Status != simcore.OK })
}

func newReport(rows []Row, first input.Pos) (*Report, error) {
	scored := ran(rows)
	if len(scored) == 0 {
		return nil, first.Errorf("no row can be simulated; this one is %s: %s", rows[0].Status, rows[0].Reason)
	}
	report := &Report{MeanError: meanError(scored), LeftOut: len(rows) - len(scored), Rows: rows}
	var measured, simulated []float64
	for _, r := range scored {
		measured, simulated = append(measured, r.Measured*r.secondsPerUnit), append(simulated, r.Simulated*r.secondsPerUnit)
	}
	if rho := stat.Correlation(ranks(measured), ranks(simulated), nil); !math.IsNaN(rho) {
		report.RankCorrelation = &rho
	}
	return report, nil
}

func meanError(rows []Row) float64 {
	sum := 0.0
	for _, r := range rows {
		sum += math.Abs(r.Error)
	}
	return sum / float64(len(rows))
}

// ranks gives equal values the mean of their places.
func ranks(values []float64) []float64 {
	sorted, places := slices.Sorted(slices.Values(values)), make([]float64, len(values))
	for i, x := range values {
		first, end := sort.SearchFloat64s(sorted, x), sort.SearchFloat64s(sorted, math.Nextafter(x, math.Inf(1)))
		places[i] = float64(first+end) / 2
	}
	return places
}
