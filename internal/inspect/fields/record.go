// Package fields joins a timing result with its design and its cost, and writes
// such records as CSV or JSON Lines. Every command that prints results goes
// through it, so they all agree to the bit.
package fields

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/smfarm/smfarm/internal/inspect/profile"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/cost"
)

// A Record is one simulation as users see it; docs/results.md describes the
// fields. A ratio with nothing to divide by is 0.
type Record struct {
	Workload string `json:"workload"`
	simcore.Result

	ChipPowerW  float64 `json:"chip_power_w"`
	EnergyJ     float64 `json:"energy_j"`
	LeakageJ    float64 `json:"leakage_j"`
	AreaMM2     float64 `json:"area_mm2"`
	ChipAreaMM2 float64 `json:"chip_area_mm2"`

	ResidentWarps float64 `json:"resident_warps"` // on average
	FlopPerByte   float64 `json:"flop_per_byte"`  // of DRAM traffic
	PeakGFLOPS    float64 `json:"peak_gflops"`    // in the precision that does most of the flops

	GFLOPSPerW   float64 `json:"gflops_per_w"`
	GFLOPSPerMM2 float64 `json:"gflops_per_mm2"`
	WPerLane     float64 `json:"w_per_lane"`
	WPerThread   float64 `json:"w_per_thread"` // that the chip can hold

	AreaSplit   cost.Split     `json:"area_split"`
	EnergySplit cost.Split     `json:"energy_split"`
	AreaParts   cost.Breakdown `json:"area_parts"`
	EnergyParts cost.Breakdown `json:"energy_parts"`

	ModelVersion string         `json:"model_version"`
	WorkloadHash string         `json:"workload_hash"`
	CostHash     string         `json:"cost_hash"`
	Config       simcore.Config `json:"config"`

	Profile []profile.Site `json:"profile,omitempty"` // on request
}

// New prices a result of the current model version. It is a pure function.
func New(workload, workloadHash string, cfg simcore.Config, result simcore.Result, model *cost.Model) Record {
	area, energy, peaks := model.Area(cfg), model.Energy(cfg, &result), cfg.Peaks()
	events := &result.Events
	return Record{
		Workload: workload,
		Result:   result,

		ChipPowerW:  energy.Watts,
		EnergyJ:     energy.Joules,
		LeakageJ:    energy.Leakage,
		AreaMM2:     area.SM,
		ChipAreaMM2: area.Chip,

		ResidentWarps: ratio(float64(result.ResidentWarpCycles), float64(result.Cycles)),
		FlopPerByte:   ratio(events.Flops, events.DRAMReadBytes+events.DRAMWriteBytes),
		PeakGFLOPS:    roof(peaks, events),

		GFLOPSPerW:   ratio(result.ChipGFLOPS, energy.Watts),
		GFLOPSPerMM2: ratio(result.ChipGFLOPS, area.Chip),
		WPerLane:     ratio(energy.Watts, float64(peaks.FP32Lanes)),
		WPerThread:   ratio(energy.Watts, float64(peaks.ResidentThreads)),

		AreaSplit:   area.Parts.Split(),
		EnergySplit: energy.Parts.Split(),
		AreaParts:   area.Parts,
		EnergyParts: energy.Parts,

		ModelVersion: simcore.ModelVersion,
		WorkloadHash: workloadHash,
		CostHash:     model.Hash(),
		Config:       cfg,
	}
}

// ConfigHash identifies the design by all of its parameters.
func (r *Record) ConfigHash() string {
	text, _ := r.Config.MarshalJSON() // it holds only numbers and known words
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8])
}

func roof(peaks simcore.Peaks, events *simcore.Events) float64 {
	switch {
	case events.TensorFMAs > max(events.FP32Lanes, events.FP64Lanes):
		return peaks.TensorGFLOPS
	case events.FP64Lanes > events.FP32Lanes:
		return peaks.FP64GFLOPS
	default:
		return peaks.FP32GFLOPS
	}
}

func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}
