package validation

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/workload"
)

const baseline = "baseline"

// A peerSet is some kernels that GPGPU-Sim ran at several design points.
type peerSet struct {
	name, title, file string
	run               func(*Runner, context.Context, simcore.Config, string) (simcore.Result, error)
}

var (
	builtIn = peerSet{"peer", "GPGPU-Sim", "reference.csv", (*Runner).runNamed}
	unseen  = peerSet{"unseen", "GPGPU-Sim, other kernels", "unseen.csv", (*Runner).runUnseen}
)

func (s peerSet) cycles(bound float64) Suite {
	return Suite{
		Name: s.name + "-cycles", Title: s.title + ": cycles", Unit: "cycles", Bound: bound,
		file: s.file, group: "kernel", label: []string{"point"},
		measured: column("cycles"),
		simulate: s.simulatePoint,
	}
}

func (s peerSet) speedup(bound float64) Suite {
	return Suite{
		Name: s.name + "-speedup", Title: s.title + ": speed-up over the baseline", Unit: "speed-up", Bound: bound,
		file: s.file, group: "kernel", label: []string{"point"},
		keep: func(r row) bool { return r.text("point") != baseline },
		measured: func(r row, all []row) float64 {
			base := slices.IndexFunc(all, func(b row) bool { return b.text("kernel") == r.text("kernel") && b.text("point") == baseline })
			return all[base].number("cycles") / r.number("cycles")
		},
		simulate: func(ctx context.Context, runner *Runner, c simcore.Config, r row) (float64, error) {
			base, err := s.run(runner, ctx, c, r.text("kernel"))
			if err != nil {
				return 0, err
			}
			cycles, err := s.simulatePoint(ctx, runner, c, r)
			return float64(base.Cycles) / cycles, err
		},
	}
}

func (s peerSet) simulatePoint(ctx context.Context, runner *Runner, c simcore.Config, r row) (float64, error) {
	for _, name := range []string{"schedulers", "warp_slots", "simd_width", "alu_latency", "dram_latency", "policy"} {
		if err := c.Set(name, r.text(name)); err != nil {
			return 0, err
		}
	}
	result, err := s.run(runner, ctx, c, r.text("kernel"))
	return float64(result.Cycles), err
}

func (runner *Runner) runUnseen(ctx context.Context, c simcore.Config, kernel string) (simcore.Result, error) {
	return runner.simulate(ctx, c, "unseen "+kernel, func() (*workload.Workload, error) {
		return loadVariant(filepath.Join(runner.dir, "unseen.yaml"), kernel)
	})
}
