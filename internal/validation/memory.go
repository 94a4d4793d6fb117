package validation

import (
	"context"
	"math"

	"github.com/smfarm/smfarm/simcore"
)

const (
	lineBytes = 128
	// beyondL2 times L2's size is the largest footprint that is run. The measurements are nearly flat from
	// there to their end at several GiB, and larger rows are compared with this one.
	beyondL2 = 1.5
)

func footprintBytes(c *simcore.Config, r row) float64 {
	return 1024 * min(r.number("footprint_kib"), beyondL2*float64(c.L2KB))
}

var streamBytes = map[string]float64{"init": 8, "read": 8, "scale": 16, "triad": 32, "stencil3": 16, "stencil5": 16}

var stream = Suite{
	Name: "stream", Title: "DRAM bandwidth against occupancy", Unit: "bytes a cycle in one SM", Bound: siliconBound, NeedsShared: true, TestEvery: 13,
	file: "stream.csv", group: "gpu", label: []string{"kernel", "block_threads", "blocks_per_sm"},
	measured: column("bytes_per_cycle_per_sm"),
	simulate: func(ctx context.Context, runner *Runner, c simcore.Config, r row) (float64, error) {
		resident, threads := r.integer("blocks_per_sm"), r.integer("block_threads")
		shared := c.SharedKB*1024/(resident+1) + 1024 // just too much for another block
		l := launch{"stream", r.text("kernel"), vars{"threads": threads, "shared": shared}}
		block, err := runner.slope(ctx, c, l, "blocks", 8*resident, 32*resident)
		return streamBytes[r.text("kernel")] * float64(threads) / block, err
	},
}

var latency = Suite{
	Name: "latency", Title: "Load latency against footprint", Unit: "cycles", Bound: siliconBound, NeedsShared: true, TestEvery: 47, ReportEvery: 7,
	file: "latency.csv", group: "gpu", label: []string{"footprint_kib"},
	measured: column("cycles"),
	simulate: func(ctx context.Context, runner *Runner, c simcore.Config, r row) (float64, error) {
		const unroll, sample = 32, 4096
		lines := int(math.Round(footprintBytes(&c, r) / lineBytes))
		warm := sample // loads that warm L1; linking the ring has warmed L2
		if lines < sample {
			warm = (4*lines + unroll - 1) / unroll * unroll
		}
		return runner.slope(ctx, c, launch{"latency", "", vars{"lines": lines, "step": coprimeStep(lines)}}, "loads", warm, warm+sample)
	},
}

// coprimeStep returns a step that visits all of n places in turn, each far from the last few.
func coprimeStep(n int) int {
	for step := int(float64(n) / math.Phi); ; step++ {
		a, b := step, n
		for b != 0 {
			a, b = b, a%b
		}
		if a == 1 {
			return step
		}
	}
}

var strides = Suite{
	Name: "strides", Title: "L1 throughput against stride", Unit: "cycles a warp load", Bound: siliconBound, NeedsShared: true, TestEvery: 7,
	file: "l1-strides.csv", group: "gpu", label: []string{"element_bytes", "stride_elements"},
	measured: column("cycles_per_warp_load"),
	simulate: func(ctx context.Context, runner *Runner, c simcore.Config, r row) (float64, error) {
		const warps, loads = 32, 8
		l := launch{"strides", "strided" + r.text("element_bytes"), vars{"stride": r.integer("stride_elements")}}
		trip, err := runner.slope(ctx, c, l, "trips", 4, 16)
		return trip / (warps * loads), err
	},
}

var cacheBandwidth = Suite{
	Name: "cache-bandwidth", Title: "Cache bandwidth against footprint", Unit: "bytes a cycle in one SM", Bound: siliconBound, NeedsShared: true, TestEvery: 13, ReportEvery: 2,
	file: "cache-bandwidth.csv", group: "gpu", label: []string{"footprint_kib"},
	measured: column("bytes_per_cycle_per_sm"),
	simulate: func(ctx context.Context, runner *Runner, c simcore.Config, r row) (float64, error) {
		// Every block reads the whole buffer, so two SMs with their share of L2's bandwidth stand for all.
		const sms, sample = 2, 128
		c.L2BytesPerCycle *= sms / float64(c.SMCount) // DRAM keeps its bandwidth, as it serves each line once for all
		c.SMCount = sms
		threads := 256
		if r.integer("element_bytes") == 4 {
			threads = 512
		}
		stepBytes := 8 * float64(threads)
		lap := max(int(math.Round(footprintBytes(&c, r)/stepBytes)), 1)
		l := launch{"cache", "laps" + r.text("element_bytes"), vars{"blocks": sms, "threads": threads, "lap": lap}}
		if lap < 32 {
			l.Kernel = "short_" + l.Kernel
		}
		step, err := runner.slope(ctx, c, l, "steps", lap+sample, lap+4*sample)
		return stepBytes / step, err
	},
}

var l2Bandwidth = Suite{
	Name: "l2-bandwidth", Title: "L2 and DRAM bandwidth at full occupancy", Unit: "bytes a cycle in one SM", Bound: siliconBound, NeedsShared: true, TestEvery: 160, ReportEvery: 5,
	file: "l2-bandwidth.csv", group: "gpu", label: []string{"footprint_kib"},
	measured: column("bytes_per_cycle_per_sm"),
	simulate: func(ctx context.Context, runner *Runner, c simcore.Config, r row) (float64, error) {
		// No more pieces than blocks are read, so larger rows share one run.
		const pieceBytes, blocksPerSM = 512 * 1024, 4
		blocks := blocksPerSM * c.SMCount
		pieces := min(r.integer("footprint_kib")*1024/pieceBytes, blocks)
		result, err := runner.run(ctx, c, launch{"l2", "", vars{"pieces": pieces, "blocks": blocks}})
		return blocksPerSM * pieceBytes / float64(result.Cycles), err
	},
}
