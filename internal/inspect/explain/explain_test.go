package explain_test

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/inspect/explain"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/cost"
	"github.com/smfarm/smfarm/simcore/preset"
	"github.com/smfarm/smfarm/simcore/workload"
)

// A launch runs a kernel of testdata/bound.cu on every SM.
type launch struct {
	kernel               string
	grid, block, n, knob int
}

func (l launch) load(t *testing.T) *workload.Workload {
	t.Helper()
	ptx, err := filepath.Abs("testdata/bound.ptx")
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "launch.yaml")
	manifest := fmt.Sprintf("{ptx: %q, kernel: %s, grid: %d, block: %d, launch: per_sm, args: [{buffer: f32, count: 600000}, {i32: %d}, {i32: %d}]}",
		ptx, l.kernel, l.grid, l.block, l.n, l.knob)
	if err := os.WriteFile(path, []byte(manifest), 0o600); err != nil {
		t.Fatal(err)
	}
	w, err := workload.Load(path, "")
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func on(t *testing.T, w *workload.Workload, chip string) explain.Subject {
	t.Helper()
	p, err := preset.Load(chip)
	if err != nil {
		t.Fatal(err)
	}
	return explain.Subject{Workload: w, Config: p.Config, Cost: cost.Default()}
}

func TestNamesTheCauseThatAKernelWasBuiltFor(t *testing.T) {
	for want, launches := range map[explain.Cause][]launch{
		explain.Latency: {
			{"chase", 1, 1, 64, 64}, {"chase", 1, 32, 64, 64}, {"chase", 2, 64, 64, 256},
			{"dependent", 1, 32, 2048, 1}, {"dependent", 1, 128, 2048, 1},
		},
		explain.Bandwidth: {
			{"stream", 16, 256, 64, 1}, {"stream", 8, 256, 16, 16}, {"copy", 512, 256, 131072, 0}, {"stream", 8, 256, 4, 1},
			{"wide_shared", 8, 256, 128, 0},
		},
		explain.Issue: {{"independent", 8, 256, 256, 0}, {"dependent", 8, 256, 1024, 1}, {"paths", 8, 256, 1024, 1}},
		explain.BankConflicts: {
			{"strided_shared", 8, 256, 64, 32}, {"strided_shared", 8, 256, 256, 4}, {"strided_shared", 1, 32, 512, 32},
		},
		explain.Divergence: {{"paths", 8, 256, 64, 32}, {"paths", 8, 256, 512, 2}, {"paths", 1, 32, 256, 8}},
		explain.Barriers: {
			{"take_turns", 2, 1024, 32, 128}, {"take_turns", 4, 256, 32, 256},
			{"lockstep", 1, 1024, 128, 0}, {"only_barriers", 1, 1024, 256, 0}, {"only_barriers", 2, 1024, 256, 0},
		},
	} {
		for _, l := range launches {
			w := l.load(t)
			for _, chip := range []string{"h100", "a100", "v100", "gm204"} {
				if got, err := explain.Diagnose(t.Context(), on(t, w, chip)); err != nil || got.Bottleneck != want {
					t.Errorf("%v on %s: want %s, got %v, %v", l, chip, want, got, err)
				}
			}
		}
	}
}

func TestWhatIfsAreRankedAndTrue(t *testing.T) {
	s := on(t, launch{"dependent", 1, 128, 2048, 1}.load(t), "a100")
	s.Config.ALULatency = 16
	e, err := explain.Explain(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.IsSortedFunc(e.WhatIfs, func(a, b explain.WhatIf) int { return cmp.Compare(b.Gain, a.Gain) }) {
		t.Errorf("the what-ifs are out of order: %+v", e.WhatIfs)
	}
	best := e.WhatIfs[0]
	if best.Set != "alu_latency=8" || best.Gain < 0.7 || best.Gain > 1 || *best.GainPerMM2 != best.Gain/best.AddedChipMM2 {
		t.Errorf("the best what-if for a chain of FMAs is %+v", best)
	}
	if line := e.Lines[0]; line.Place() != "bound.cu:9" || line.WarpStalls[simcore.WarpWait] < e.Result.ResidentWarpCycles/2 {
		t.Errorf("the hottest line is %+v", line)
	}
	if r := e.Roofline; r.Roof != "compute" || r.RoofGFLOPS != s.Config.Peaks().FP32GFLOPS {
		t.Errorf("the roofline is %+v", r)
	}
}

func TestStallDifferencesAddUpToTheCycles(t *testing.T) {
	a := on(t, launch{"lockstep", 4, 256, 32, 0}.load(t), "h100")
	b := a
	b.Config.Schedulers, b.Config.SharedLatency = 3, 200
	c, err := explain.Compare(t.Context(), a, b)
	if err != nil {
		t.Fatal(err)
	}
	var sum float64
	for _, shift := range c.Stalls {
		sum += shift.Difference
	}
	if math.Abs(sum-float64(c.Cycles)) > 1e-6 || c.Cycles <= 0 || c.Speedup >= 1 || len(c.Parameters) != 2 {
		t.Errorf("the stalls add up to %v in %+v", sum, c)
	}
}

func TestADesignThatCannotRunIsAnError(t *testing.T) {
	s := on(t, launch{"dependent", 1, 128, 1, 1}.load(t), "h100")
	s.Config.WarpSlots = 1
	if _, err := explain.Explain(t.Context(), s); err == nil || !strings.Contains(err.Error(), "warp_slots") {
		t.Errorf("got %v", err)
	}
}
