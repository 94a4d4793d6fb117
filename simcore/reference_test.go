package simcore_test

import (
	"sync"
	"testing"

	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/trace"
	"github.com/smfarm/smfarm/simcore/workload"
)

// referenceFile holds GPGPU-Sim's counts and times for twelve kernels at sixteen design points.
const referenceFile = "../internal/validation/data/reference.csv"

var builtins sync.Map // name to *workload.Workload, which keeps its traces

func builtin(t testing.TB, name string) *workload.Workload {
	t.Helper()
	w, ok := builtins.Load(name)
	if !ok {
		loaded, err := workload.Load(name, "")
		if err != nil {
			t.Fatal(err)
		}
		w, _ = builtins.LoadOrStore(name, loaded)
	}
	return w.(*workload.Workload)
}

func builtinTrace(t testing.TB, name string, cfg simcore.Config) *trace.Trace {
	t.Helper()
	tr, err := builtin(t, name).Trace(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	return tr
}

func simulate(t testing.TB, cfg simcore.Config, tr *trace.Trace) simcore.Result {
	t.Helper()
	result, err := simcore.Run(t.Context(), cfg, tr)
	if err != nil || result.Status != simcore.OK {
		t.Fatalf("%s %s: %v", result.Status, result.Reason, err)
	}
	return result
}

func designPoint(t testing.TB, r row) simcore.Config {
	t.Helper()
	var settings []string
	for _, name := range []string{"schedulers", "warp_slots", "simd_width", "alu_latency", "dram_latency", "policy"} {
		settings = append(settings, name+"="+r[name])
	}
	return design(t, "reference", settings...)
}

func TestCountsEqualGPGPUSims(t *testing.T) {
	for _, r := range readRows(t, referenceFile) {
		cfg := designPoint(t, r)
		got := simulate(t, cfg, builtinTrace(t, r["kernel"], cfg))
		if int(got.WarpInstructions) != r.int(t, "warp_instructions") || int(got.ThreadInstructions) != r.int(t, "thread_instructions") ||
			got.BlocksPerSM != r.int(t, "blocks_per_sm") {
			t.Errorf("%v: got %d warp instructions, %d thread instructions and %d blocks", r, got.WarpInstructions, got.ThreadInstructions, got.BlocksPerSM)
		}
	}
}

// Only the list of launches is allocated, so nothing that grows with the work is.
func TestAWarmSimulationAllocatesNextToNothing(t *testing.T) {
	const most = 8
	for _, cfg := range []simcore.Config{design(t, "reference"), design(t, "h100"), design(t, "cc21", "policy=two_level")} {
		tr := builtinTrace(t, "reduce", cfg)
		if allocations := testing.AllocsPerRun(5, func() { simulate(t, cfg, tr) }); allocations > most {
			t.Errorf("%v allocations a simulation", allocations)
		}
	}
}
