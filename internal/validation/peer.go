package validation

import (
	"context"
	"slices"

	"github.com/smfarm/smfarm/simcore"
)

const baseline = "baseline"

var peerCycles = Suite{
	Name: "peer-cycles", Title: "GPGPU-Sim: cycles", Unit: "cycles", Bound: 0.08,
	file: "reference.csv", group: "kernel", label: []string{"point"},
	measured: column("cycles"),
	simulate: simulateDesignPoint,
}

var peerSpeedup = Suite{
	Name: "peer-speedup", Title: "GPGPU-Sim: speed-up over the baseline", Unit: "speed-up", Bound: 0.07,
	file: "reference.csv", group: "kernel", label: []string{"point"},
	keep: func(r row) bool { return r.text("point") != baseline },
	measured: func(r row, all []row) float64 {
		base := slices.IndexFunc(all, func(b row) bool { return b.text("kernel") == r.text("kernel") && b.text("point") == baseline })
		return all[base].number("cycles") / r.number("cycles")
	},
	simulate: func(ctx context.Context, lab *Lab, c simcore.Config, r row) (float64, error) {
		base, err := lab.runNamed(ctx, c, r.text("kernel"))
		if err != nil {
			return 0, err
		}
		cycles, err := simulateDesignPoint(ctx, lab, c, r)
		return float64(base.Cycles) / cycles, err
	},
}

func simulateDesignPoint(ctx context.Context, lab *Lab, c simcore.Config, r row) (float64, error) {
	for _, name := range []string{"schedulers", "warp_slots", "simd_width", "alu_latency", "dram_latency", "policy"} {
		if err := c.Set(name, r.text(name)); err != nil {
			return 0, err
		}
	}
	result, err := lab.runNamed(ctx, c, r.text("kernel"))
	return float64(result.Cycles), err
}
