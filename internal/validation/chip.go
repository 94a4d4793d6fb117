package validation

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/trace"
	"github.com/smfarm/smfarm/simcore/workload"
)

// unevenKernels have blocks of different lengths, or data that blocks share.
var unevenKernels = []string{"growing_rows", "periodic_work", "two_panels"}

func isUneven(r row) bool { return slices.Contains(unevenKernels, r.text("kernel")) }

var (
	smallChips  = chipSuite("chip", "GPGPU-Sim, 15 to 20 SMs: cycles", 0.08, nil)
	unevenChips = chipSuite("chip-uneven", "GPGPU-Sim, 15 to 20 SMs: uneven kernels", 0.15, isUneven)
)

func chipSuite(name, title string, bound float64, keep func(row) bool) Suite {
	return Suite{
		Name: name, Title: title, Unit: "cycles", Bound: bound,
		file: "chip.csv", group: "kernel", label: []string{"sm_count"}, keep: keep,
		measured: column("cycles"),
		simulate: simulateSmallChip,
	}
}

// simulateSmallChip gives the reference preset eight memory channels, and spreads the kernel's grid over its SMs.
func simulateSmallChip(ctx context.Context, runner *Runner, c simcore.Config, r row) (float64, error) {
	c.SMCount, c.L2KB, c.L2BytesPerCycle = r.integer("sm_count"), 1536, 512
	c.DRAMGBps, c.DRAMQueue, c.DRAMChannels = 217.6, 2048, 8
	ref := r.text("kernel")
	if isUneven(r) {
		ref = filepath.Join(runner.dir, ref+".yaml")
	}
	w, err := workload.Load(ref, "")
	if err != nil {
		return 0, err
	}
	t, err := w.Trace(ctx, c)
	if err != nil {
		return 0, err
	}
	spread := *t.Recorded()
	spread.Launches = slices.Clone(spread.Launches)
	spread.Launches[0].PerSM = false
	result, err := simcore.Run(ctx, c, trace.New(&spread))
	if err == nil && result.Status != simcore.OK {
		err = errors.New(result.Reason)
	}
	return float64(result.Cycles), err
}
