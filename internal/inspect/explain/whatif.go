package explain

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/smfarm/smfarm/internal/progress"
	"github.com/smfarm/smfarm/simcore"
)

// A WhatIf is a simulated change to the design.
type WhatIf struct {
	Change string `json:"change"`
	Set    string `json:"set"` // the change as the value of --set
	// Gain is the rise in throughput: 0.25 for a quarter more.
	Gain         float64 `json:"gain"`
	AddedChipMM2 float64 `json:"added_chip_mm2"`
	// GainPerMM2 is nil for a change that adds no area.
	GainPerMM2 *float64 `json:"gain_per_mm2"`
}

type change struct {
	name     string
	relevant bool
	apply    func(*simcore.Config)
}

// changes lists the what-ifs. The first few are always tried, because to know
// that they gain nothing is an answer too.
func changes(o *observation) []change {
	u := &o.Utilization
	half := func(cycles *int) { *cycles = (*cycles + 1) / 2 }
	return []change{
		{"twice the warp slots", true, func(c *simcore.Config) { c.WarpSlots *= 2 }},
		{"one more scheduler", true, func(c *simcore.Config) { c.Schedulers++ }},
		{"half the ALU latency", true, func(c *simcore.Config) { half(&c.ALULatency) }},
		{"half the DRAM latency", true, func(c *simcore.Config) { half(&c.DRAMLatency) }},
		{"twice the DRAM bandwidth", true, func(c *simcore.Config) { c.DRAMGBps *= 2 }},
		{"twice the L1", true, func(c *simcore.Config) { c.L1KB *= 2 }},
		{"dual issue", true, func(c *simcore.Config) { c.DualIssue = true }},
		{"twice the SIMD width", o.Config.SIMDWidth < o.Config.WarpSize, func(c *simcore.Config) { c.SIMDWidth *= 2 }},
		{"twice the room for blocks", o.Waves > 1, func(c *simcore.Config) {
			c.WarpSlots, c.BlockSlots, c.Registers, c.SharedKB = 2*c.WarpSlots, 2*c.BlockSlots, 2*c.Registers, 2*c.SharedKB
		}},
		{"twice the registers", o.Limiter == simcore.ByRegisters, func(c *simcore.Config) { c.Registers *= 2 }},
		{"twice the shared memory", o.Limiter == simcore.ByShared, func(c *simcore.Config) { c.SharedKB *= 2 }},
		{"twice the block slots", o.Limiter == simcore.ByBlocks || o.Limiter == simcore.ByBarriers, func(c *simcore.Config) { c.BlockSlots *= 2 }},
		{"half the L2 latency", o.Events.L2Bytes > 2*(o.Events.DRAMReadBytes+o.Events.DRAMWriteBytes), func(c *simcore.Config) { half(&c.L2Latency) }},
		{"half the shared-memory latency", o.Events.SharedAccesses > 0, func(c *simcore.Config) { half(&c.SharedLatency) }},
		{"twice the shared-memory banks", o.conflictShare() >= conflicted || o.async && u.Banks > inUse, func(c *simcore.Config) { c.SharedBanks *= 2 }},
		{"half the warp size", o.converged < diverged && !o.async, func(c *simcore.Config) { c.WarpSize /= 2 }},
		{"twice the L2 bandwidth", u.L2 > inUse, func(c *simcore.Config) { c.L2BytesPerCycle, c.SMPortBytes = 2*c.L2BytesPerCycle, 2*c.SMPortBytes }},
		{"full-width integer pipelines", u.Int > inUse || u.FP32 > inUse, func(c *simcore.Config) { c.IntPipeline = simcore.IntSeparate }},
		{"twice the fp64 lanes", u.FP64 > inUse, func(c *simcore.Config) { c.FP64Lanes *= 2 }},
		{"twice the special-function lanes", u.SFU > inUse, func(c *simcore.Config) { c.SFULanes *= 2 }},
		{"twice the tensor throughput", u.Tensor > inUse, func(c *simcore.Config) { c.TensorFMAs *= 2 }},
		{"half the latency of asynchronous products", o.WarpStalls[simcore.WarpGMMA] > 0, func(c *simcore.Config) { half(&c.AsyncTensorLatency) }},
		{"twice the copy engine's rate and the SM's port", u.Copy > inUse, func(c *simcore.Config) {
			c.CopyBytesPerCycle, c.SMPortBytes = 2*c.CopyBytesPerCycle, 2*c.SMPortBytes
		}},
		{"half the copy engine's latency", o.Events.CopyBytes > 0, func(c *simcore.Config) {
			half(&c.CopyLatency)
			half(&c.TensorMapLatency)
		}},
		{"twice the bandwidth between SMs", u.Cluster > inUse, func(c *simcore.Config) { c.ClusterBytesPerCycle *= 2 }},
	}
}

// tryWhatIfs simulates the changes that give another valid design, and ranks them by gain.
func tryWhatIfs(ctx context.Context, s Subject, base *observation) ([]WhatIf, error) {
	candidates := changes(base)
	tried := make([]WhatIf, len(candidates))
	var memo simcore.Memo
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, c := range candidates {
		cfg := s.Config
		if c.apply(&cfg); !c.relevant || cfg == s.Config || cfg.Validate() != nil {
			continue
		}
		group.Go(func() error {
			trace, err := s.Workload.Trace(ctx, cfg)
			if err != nil {
				// The kernel ran in the subject's shape, so it cannot in this one: no what-if.
				return ctx.Err()
			}
			ctx, task := progress.Simulating(ctx, s.Workload.Name()+" with "+c.name)
			defer task.End()
			result, err := memo.Run(ctx, cfg, trace)
			if err == nil && result.Status == simcore.OK {
				tried[i] = newWhatIf(c.name, base, &cfg, &result, s.Cost.Area(cfg).Chip)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	tried = slices.DeleteFunc(tried, func(w WhatIf) bool { return w.Change == "" })
	slices.SortStableFunc(tried, func(a, b WhatIf) int { return cmp.Compare(b.Gain, a.Gain) })
	return tried, nil
}

func newWhatIf(name string, base *observation, cfg *simcore.Config, result *simcore.Result, chipMM2 float64) WhatIf {
	var settings []string
	for _, d := range differences(&base.Config, cfg) {
		settings = append(settings, d.Parameter+"="+d.B)
	}
	w := WhatIf{
		Change: name, Set: strings.Join(settings, ","),
		Gain: speedup(&base.Result, result) - 1, AddedChipMM2: chipMM2 - base.ChipAreaMM2,
	}
	if w.AddedChipMM2 > 0 {
		w.GainPerMM2 = new(w.Gain / w.AddedChipMM2)
	}
	return w
}

// speedup is the chip's throughput in b over that in a.
func speedup(a, b *simcore.Result) float64 {
	return share(a.Seconds*float64(b.Copies), b.Seconds*float64(a.Copies))
}
