package validation

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/smfarm/smfarm/simcore"
)

const siliconBound = 0.12

// peaks fills each chip with FMAs, in one chain a thread or in four. It takes the whole launch,
// with no slope, as a user would.
var peaks = Suite{
	Name: "peaks", Title: "Peak FMA rates", Unit: "warp instructions a cycle, or GFLOPS", Bound: 0.05, EachRow: true,
	file: "peaks.csv", group: "gpu", label: []string{"kernel", "quantity"},
	measured: column("value"),
	simulate: func(ctx context.Context, runner *Runner, c simcore.Config, r row) (float64, error) {
		result, err := runner.run(ctx, c, launch{"units", r.text("kernel"), vars{"blocks": c.WarpSlots / 8, "trips": 16}})
		if r.text("quantity") == "gflops" {
			return result.ChipGFLOPS, err
		}
		return result.IPC, err
	},
}

var dfma = Suite{
	Name: "dfma", Title: "fp64 FMA against warps and chains", Unit: "cycles a warp instruction", Bound: siliconBound, NeedsShared: true, TestEvery: 3,
	file: "dfma-warps-ilp.csv", group: "gpu", label: []string{"warps", "ilp"},
	measured: column("cycles_per_warp_instruction"),
	simulate: func(ctx context.Context, runner *Runner, c simcore.Config, r row) (float64, error) {
		trip, err := runner.slope(ctx, c, launch{"dfma", "dfma" + r.text("ilp"), vars{"warps": r.integer("warps")}}, "trips", 2, 10)
		return trip / (128 * r.number("warps")), err
	},
}

// chain is a benchmark behind one published figure: a warp's latency, or a block's rate.
type chain struct {
	manifest, kernel string
	length           int     // operations in a trip
	work             float64 // of one warp's operation, in the figure's unit; 0 for a latency
}

var tensorChains = map[string]chain{
	"wmma_fp32_accumulate_latency":      {"tensor", "wmma_f32", 16, 0},
	"tensor_fp32_accumulate_throughput": {"tensor", "wmma_f32", 16, 16 * 16 * 16},
	"tensor_fp16_accumulate_throughput": {"tensor", "wmma_f16", 16, 16 * 16 * 16},
	"mma_fp16_m16n8k16_latency":         {"tensor", "mma_f16", 16, 0},
}

var unitChains = map[string]chain{
	"fp32_fma_latency":  {"units", "fp32_chain", 256, 0},
	"int32_mad_latency": {"units", "int_chain", 128, 0},
	"fp64_fma_latency":  {"units", "fp64_chain", 128, 0},
	"sfu_sin_latency":   {"units", "sine_chain", 32, 0},
	"fp32_throughput":   {"units", "fp32_chain", 256, 2 * 32},
	"int32_throughput":  {"units", "int_chain", 128, 2 * 32},
	"fp64_throughput":   {"units", "fp64_chain", 128, 2 * 32},
}

var (
	tensor = chainSuite("tensor", "wmma and mma", "volta-units.csv published-points.csv", tensorChains)
	units  = chainSuite("units", "Volta's arithmetic units", "volta-units.csv", unitChains)
)

func chainSuite(name, title, files string, chains map[string]chain) Suite {
	return Suite{
		Name: name, Title: title, Unit: "cycles, or operations a cycle", Bound: siliconBound, NeedsShared: true,
		file: files, group: "gpu", label: []string{"quantity"},
		keep:     func(r row) bool { return chains[r.text("quantity")].length > 0 },
		measured: column("value"),
		simulate: func(ctx context.Context, runner *Runner, c simcore.Config, r row) (float64, error) {
			ch, warps := chains[r.text("quantity")], 1
			if ch.work > 0 {
				warps = 32
			}
			trip, err := runner.slope(ctx, c, launch{ch.manifest, ch.kernel, vars{"blocks": 1, "warps": warps}}, "trips", 1, 4)
			if ch.work > 0 {
				return ch.work * float64(ch.length*warps) / trip, err
			}
			return trip / float64(ch.length), err
		},
	}
}

// ffmaTrace replays the machine code that a real H100 ran, with no PTX or lowering between.
var ffmaTrace = Suite{
	Name: "ffma-trace", Title: "H100 trace of an FFMA chain", Unit: "cycles an iteration", Bound: 0.05, NeedsShared: true,
	file: "ffma-chain.csv", group: "gpu", label: []string{"block_threads", "blocks"},
	keep: func(r row) bool {
		return isLongestFFMARun(r) && r.integer("block_threads") == 32 && r.integer("blocks") == 1
	},
	measured: ffmaIteration,
	simulate: func(ctx context.Context, runner *Runner, c simcore.Config, _ row) (float64, error) {
		var cycles [2]int64
		for i, name := range []string{"sm90-v5-ffma-10", "sm90-v5-ffma-40"} {
			result, err := runner.runNamed(ctx, c, filepath.Join(runner.shared, "corpus", "traces", name, "kernelslist.g"))
			if err != nil {
				return 0, err
			}
			cycles[i] = result.Cycles
		}
		return float64(cycles[1]-cycles[0]) / 30, nil
	},
}

var ffmaWarps = Suite{
	Name: "ffma-warps", Title: "FFMA chain against warps", Unit: "cycles an iteration", NeedsShared: true,
	file: "ffma-chain.csv", group: "gpu", label: []string{"block_threads", "blocks"},
	keep:     isLongestFFMARun,
	measured: ffmaIteration,
	simulate: func(ctx context.Context, runner *Runner, c simcore.Config, r row) (float64, error) {
		busiest := (r.integer("blocks") + c.SMCount - 1) / c.SMCount
		// A trip of this chain is two of the measured iterations.
		trip, err := runner.slope(ctx, c, launch{"units", "fp32_chain", vars{"blocks": busiest, "warps": r.integer("block_threads") / 32}}, "trips", 5, 20)
		return trip / 2, err
	},
}

func isLongestFFMARun(r row) bool {
	return r.integer("iterations") == 40 && r.text("profiler") == "ncu"
}

// ffmaIteration is the measured slope from the same launch's shortest run to this one.
func ffmaIteration(r row, all []row) float64 {
	shortest := r
	for _, other := range all {
		same := []string{"block_threads", "blocks", "profiler"}
		if other.describe(same) == r.describe(same) && other.number("iterations") < shortest.number("iterations") {
			shortest = other
		}
	}
	return (r.number("kernel_cycles") - shortest.number("kernel_cycles")) / (r.number("iterations") - shortest.number("iterations"))
}

var (
	roofline       = rooflineSuite("roofline", "Roofline, A100", "a100")
	rooflineHopper = rooflineSuite("roofline-hopper", "Roofline, GH200", "gh200")
)

func rooflineSuite(name, title, gpu string) Suite {
	return Suite{
		Name: name, Title: title, Unit: "GFLOPS", Bound: siliconBound, NeedsShared: true, TestEvery: 7,
		file: "roofline.csv", group: "gpu", label: []string{"fma_steps"},
		keep:     func(r row) bool { return strings.HasPrefix(r.text("gpu"), gpu) },
		measured: column("gflop_per_s"),
		simulate: func(ctx context.Context, runner *Runner, c simcore.Config, r row) (float64, error) {
			result, err := runner.Roofline(ctx, c, r.integer("fma_steps"))
			return result.ChipGFLOPS, err
		},
	}
}

// Roofline runs the roofline kernel on every SM for long enough that its start hardly counts.
func (runner *Runner) Roofline(ctx context.Context, c simcore.Config, fmaSteps int) (simcore.Result, error) {
	return runner.run(ctx, c, launch{"roofline", "", vars{"fma_steps": fmaSteps, "trips": 8 + 2000/(fmaSteps+10)}})
}
