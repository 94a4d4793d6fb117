// Package explain says why a design runs a workload as fast as it does, what
// would make it faster, and where two designs differ.
package explain

import (
	"context"
	"fmt"

	"github.com/smfarm/smfarm/internal/inspect/fields"
	"github.com/smfarm/smfarm/internal/inspect/profile"
	"github.com/smfarm/smfarm/internal/progress"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/cost"
	"github.com/smfarm/smfarm/simcore/workload"
)

const hottestLines = 5

// A Subject is one workload on one design.
type Subject struct {
	Workload *workload.Workload
	Config   simcore.Config
	Cost     *cost.Model
}

// An Explanation is all that is known of why a subject takes the time it does.
type Explanation struct {
	Diagnosis
	Kernels  []KernelShare  `json:"kernels"`
	Roofline Roofline       `json:"roofline"`
	Lines    []profile.Site `json:"hottest_lines"`
	WhatIfs  []WhatIf       `json:"what_ifs"`
	Result   fields.Record  `json:"result"`
}

// Roofline places a result under the design's peaks of arithmetic and DRAM bandwidth.
type Roofline struct {
	FlopPerByte float64 `json:"flop_per_byte"`
	Ridge       float64 `json:"ridge_flop_per_byte"` // where the two roofs meet
	Roof        string  `json:"roof"`                // the one above the result: "memory" or "compute"
	RoofGFLOPS  float64 `json:"roof_gflops"`
	GFLOPS      float64 `json:"gflops"`
}

// Explain simulates the subject and its what-ifs. A subject that cannot run is an error.
func Explain(ctx context.Context, s Subject) (*Explanation, error) {
	run, err := observe(ctx, s)
	if err != nil {
		return nil, err
	}
	e := &Explanation{
		Diagnosis: diagnose(run),
		Kernels:   kernelShares(&run.Result),
		Roofline:  roofline(&run.Record),
		Lines:     run.lines[:min(len(run.lines), hottestLines)],
		Result:    run.Record,
	}
	e.WhatIfs, err = tryWhatIfs(ctx, s, run)
	return e, err
}

// Diagnose simulates the subject once and names its bottleneck. A subject that cannot run is an error.
func Diagnose(ctx context.Context, s Subject) (Diagnosis, error) {
	run, err := observe(ctx, s)
	if err != nil {
		return Diagnosis{}, err
	}
	return diagnose(run), nil
}

// An observation is a subject's result with what only its trace and profile tell.
type observation struct {
	fields.Record
	grids
	lines []profile.Site
	// converged is the share of a warp's threads that execute its average instruction.
	converged float64
	// async says that asynchronous products and bulk copies make a good part of the passes through the banks.
	async bool
}

func observe(ctx context.Context, s Subject) (*observation, error) {
	trace, err := s.Workload.Trace(ctx, s.Config)
	if err != nil {
		return nil, err
	}
	ctx, task := progress.Simulating(ctx, s.Workload.Name())
	defer task.End()
	var p profile.Profile
	result, err := simcore.Observe(ctx, s.Config, trace, p.Add)
	if err != nil {
		return nil, err
	}
	if result.Status != simcore.OK {
		return nil, fmt.Errorf("%s: %s: %s", s.Workload.Name(), result.Status, result.Reason)
	}

	// Lanes that a small block leaves empty are not divergence.
	var executed, offered float64
	for _, launch := range trace.Recorded().Launches {
		executed += float64(launch.Total.ThreadInstructions())
		offered += float64(launch.Total.Instructions) * float64(launch.Threads) / float64(launch.WarpsPerBlock)
	}
	e := &result.Events
	return &observation{
		Record: s.price(s.Config, result), grids: gridsOf(trace, &s.Config, &result), lines: p.Lines(),
		converged: min(1, share(executed, offered)), async: share(e.AsyncPasses, e.AsyncPasses+e.SharedPasses+e.L1Passes) >= inUse,
	}, nil
}

func (s Subject) price(cfg simcore.Config, result simcore.Result) fields.Record {
	return fields.New(s.Workload.Name(), s.Workload.Hash(), cfg, result, s.Cost)
}

func roofline(r *fields.Record) Roofline {
	line := Roofline{
		FlopPerByte: r.FlopPerByte, Ridge: r.PeakGFLOPS / r.Config.DRAMGBps,
		Roof: "compute", RoofGFLOPS: r.PeakGFLOPS, GFLOPS: r.ChipGFLOPS,
	}
	if r.ChipDRAMGBps > 0 && line.FlopPerByte < line.Ridge {
		line.Roof, line.RoofGFLOPS = "memory", line.FlopPerByte*r.Config.DRAMGBps
	}
	return line
}

func share[T int64 | float64](part, whole T) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}
