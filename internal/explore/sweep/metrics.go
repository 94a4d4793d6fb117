package sweep

import (
	"fmt"
	"slices"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
)

// Metrics sum up a design over all workloads and conditions. Means are weighted.
type Metrics struct {
	Speedup      float64 `json:"speedup"` // geometric mean of the chip's throughput over the baseline's
	WorstSpeedup float64 `json:"worst_speedup"`
	AreaMM2      float64 `json:"area_mm2"`
	ChipAreaMM2  float64 `json:"chip_area_mm2"`
	EnergyJ      float64 `json:"energy_j"`     // geometric mean, for the amount of work that the baseline does
	ChipPowerW   float64 `json:"chip_power_w"` // the highest
	ChipGFLOPS   float64 `json:"chip_gflops"`  // arithmetic mean
	ChipDRAMGBps float64 `json:"chip_dram_gbps"`
	IPC          float64 `json:"ipc"` // geometric mean
	Cycles       float64 `json:"cycles"`
}

// Outcome is what a search needs to know of a simulated design.
type Outcome struct {
	Design int64
	Ran    bool // every one of its simulations gave a result
	Metrics
}

const (
	areaName     = "area_mm2"
	chipAreaName = "chip_area_mm2"
)

// measures are the metrics that take simulations to know.
var measures = map[string]func(*Metrics) *float64{
	"speedup":        func(m *Metrics) *float64 { return &m.Speedup },
	"worst_speedup":  func(m *Metrics) *float64 { return &m.WorstSpeedup },
	"energy_j":       func(m *Metrics) *float64 { return &m.EnergyJ },
	"chip_power_w":   func(m *Metrics) *float64 { return &m.ChipPowerW },
	"chip_gflops":    func(m *Metrics) *float64 { return &m.ChipGFLOPS },
	"chip_dram_gbps": func(m *Metrics) *float64 { return &m.ChipDRAMGBps },
	"ipc":            func(m *Metrics) *float64 { return &m.IPC },
	"cycles":         func(m *Metrics) *float64 { return &m.Cycles },
}

// totals are what a design's parameters add up to.
var totals = map[string]func(*Design) float64{
	areaName:                func(d *Design) float64 { return d.Area.SM },
	chipAreaName:            func(d *Design) float64 { return d.Area.Chip },
	"fp32_lanes":            func(d *Design) float64 { return lanes(d.Config.Pipelines(simcore.FP32Unit)) },
	"chip_fp32_lanes":       func(d *Design) float64 { return float64(d.Config.Peaks().FP32Lanes) },
	"chip_resident_threads": func(d *Design) float64 { return float64(d.Config.Peaks().ResidentThreads) },
	"peak_gflops":           func(d *Design) float64 { return d.Config.Peaks().FP32GFLOPS },
}

func lanes(p simcore.Pipelines) float64 { return float64(p.Count * p.Lanes) }

// Lookup gives an expression the design's parameters, vars and totals. Any other name
// stands for itself, as a word.
func (d *Design) Lookup(name string) input.Value {
	if k := settables[name]; k != nil {
		return operand(k.get(&d.Point))
	}
	if total := totals[name]; total != nil {
		return input.Value{Number: total(d)}
	}
	if x, isVar := d.Software.Vars.Get(name); isVar {
		return input.Value{Number: x}
	}
	if name == nameColumn {
		name = d.Name
	}
	return input.Value{Word: name}
}

// Judge returns a design's objectives, signed so that smaller is better, or an
// error that says which constraint it breaks. At a fixed area every chip counts
// as that large, since what is left beside its last SM is only rounding.
func (p *Plan) Judge(d *Design, m *Metrics) ([]float64, error) {
	lookup := func(name string) input.Value {
		if measure := measures[name]; measure != nil {
			return input.Value{Number: *measure(m)}
		}
		if name == chipAreaName && p.ChipAreaMM2 > 0 {
			return input.Value{Number: p.ChipAreaMM2}
		}
		return d.Lookup(name)
	}
	for _, c := range p.Constraints {
		if !holds(c, lookup) {
			return nil, constraintError{c}
		}
	}
	objectives := make([]float64, len(p.Objectives))
	for i, o := range p.Objectives {
		v, err := o.Expr.Eval(lookup)
		if err != nil {
			return nil, fmt.Errorf("an objective has no value: %w", err)
		}
		if objectives[i] = v.Number; o.Maximize {
			objectives[i] = -v.Number
		}
	}
	return objectives, nil
}

type constraintError struct{ expr *input.Expr }

func (b constraintError) Error() string { return fmt.Sprintf("breaks the constraint %s", b.expr) }

// holds reports whether e is true. What cannot be computed is not.
func holds(e *input.Expr, lookup input.Lookup) bool {
	v, err := e.Eval(lookup)
	return err == nil && v.Number != 0
}

func isMeasured(e *input.Expr) bool {
	return slices.ContainsFunc(e.Names(), func(name string) bool { return measures[name] != nil })
}

// inputsOf returns the names that e uses, directly or through Derive.
func (p *Plan) inputsOf(e *input.Expr) []string {
	names := slices.Clone(e.Names())
	for _, r := range slices.Backward(p.Derive) {
		if slices.Contains(names, r.Name) {
			names = append(names, r.Expr.Names()...)
		}
	}
	return names
}

// conditionIn returns a condition that e depends on, or "".
func (p *Plan) conditionIn(e *input.Expr) string {
	for _, c := range p.Conditions {
		if slices.Contains(p.inputsOf(e), c.Name) {
			return c.Name
		}
	}
	return ""
}
