package simcore_test

import (
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/smfarm/smfarm/simcore"
	itrace "github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/trace"
	"github.com/smfarm/smfarm/simcore/workload"
)

func chipCase(t *testing.T, manifest, variant string, cfg simcore.Config) *trace.Trace {
	t.Helper()
	w, err := workload.Load(filepath.Join("testdata", "chip", manifest), "")
	if err == nil {
		w, err = w.With(workload.Software{Variant: variant})
	}
	if err != nil {
		t.Fatal(err)
	}
	tr, err := w.Trace(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	return tr
}

func near(got int64, want, share float64) bool { return math.Abs(float64(got)/want-1) <= share }

func TestALongBlockTakesItsTimeWhereverItLies(t *testing.T) {
	for _, variant := range []string{"", "first", "far"} {
		for _, fidelity := range []string{"sampled", "exact"} {
			cfg := design(t, "a100", "fidelity="+fidelity)
			if got := simulate(t, cfg, chipCase(t, "uneven-blocks/m.yaml", variant, cfg)); !near(got.Cycles, 314_000, 0.03) || got.Utilization.SMs > 0.05 {
				t.Errorf("%q, %s: %d cycles, in which the SMs are %.0f%% busy", variant, fidelity, got.Cycles, 100*got.Utilization.SMs)
			}
		}
	}
}

func TestATriangleStaysUnderThePeak(t *testing.T) {
	cfg := design(t, "a100")
	if got := simulate(t, cfg, chipCase(t, "uneven-blocks/triangle.yaml", "", cfg)); got.Cycles < 17_120 || got.ChipGFLOPS > cfg.Peaks().FP32GFLOPS/2 {
		t.Errorf("%d cycles at %.0f GFLOPS", got.Cycles, got.ChipGFLOPS)
	}
}

func TestNoSMCountIsLuckyOnACausalKernel(t *testing.T) {
	tr := chipCase(t, "causal/causal.yaml", "", design(t, "h100"))
	want := simulate(t, design(t, "h100", "fidelity=exact", "sm_count=128"), tr).Cycles
	for _, sms := range []int{127, 128, 129, 132} {
		if got := simulate(t, design(t, "h100", "sm_count="+strconv.Itoa(sms)), tr); !near(got.Cycles, float64(want), 0.1) {
			t.Errorf("%d SMs take %d cycles, and 128 exactly %d", sms, got.Cycles, want)
		}
	}
}

func TestSharedPanelsAreFetchedOnceHoweverTheyAreExecuted(t *testing.T) {
	const panels = (24 + 32) * 8192 * 16
	cfg := design(t, "h100")
	got := simulate(t, cfg, chipCase(t, "causal/panels.yaml", "", cfg))
	if replayed := simulate(t, cfg, chipCase(t, "causal/panels.yaml", "replayed", cfg)); replayed != got || !near(int64(got.Events.DRAMReadBytes), panels, 0.1) {
		t.Errorf("%.0f bytes from DRAM, and %.0f with execute: replayed", got.Events.DRAMReadBytes, replayed.Events.DRAMReadBytes)
	}
}

// The figure is from a public profile of such a kernel on an A100, in OLCF's CUDA training.
func TestAtomicsOnOneAddressTakeTurnsAcrossTheChip(t *testing.T) {
	for _, setting := range []string{"fidelity=sampled", "fidelity=exact", "sm_count=54"} {
		cfg := design(t, "a100", "clock_mhz=1090", "dram_gbps=1555", setting)
		if got := simulate(t, cfg, chipCase(t, "one-address-atomic/m.yaml", "", cfg)); !near(got.Cycles, 26_247_696, 0.1) || got.Utilization.Atomics < 0.9 {
			t.Errorf("%s: %d cycles, with the line %.0f%% busy", setting, got.Cycles, 100*got.Utilization.Atomics)
		}
	}
}

func TestTheCountsAreThoseOfTheSMThatFinishesLast(t *testing.T) {
	got := probe{body: body(itrace.Inst{Class: itrace.FMA, Flops: 2}), trips: 10, blocks: 2*132 + 1, chip: true}.run(t, design(t, "h100"))
	if got.WarpInstructions != 3*10 || got.Events.Flops != (2*132+1)*10*64 || got.Waves != 3.0/32 || got.Copies != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestSharedDataIsFetchedOnce(t *testing.T) {
	const lines = 512
	p := probe{body: body(free(itrace.Load)), trips: lines, blocks: 132, chip: true, laneStride: 4}
	private := p.run(t, design(t, "h100"))
	p.address = lap(lines)
	shared := p.run(t, design(t, "h100"))
	if got, want := private.Events.DRAMReadBytes, 132.0*lines*itrace.LineBytes; got != want {
		t.Errorf("private data: %v bytes, want %v", got, want)
	}
	if got := shared.Events.DRAMReadBytes; got != lines*itrace.LineBytes || shared.Cycles >= private.Cycles {
		t.Errorf("shared data: %v bytes, in %d cycles against %d", got, shared.Cycles, private.Cycles)
	}
}

func TestTheHostsCopiesStartInL2AsFarAsTheyFit(t *testing.T) {
	const lines = 1024
	p := probe{body: body(chain(itrace.Load, 0)), trips: lines, chip: true, laneStride: 4, copied: lines}
	p.address = func(_, _, n int) uint64 { return uint64(lines-1-n) * itrace.LineBytes }
	for setting, missing := range map[string]float64{"l2_kb=128": 0, "l2_kb=32": 0.75, "copies_fill_l2=false": 1} {
		if got := p.run(t, design(t, "h100", setting)).Events.DRAMReadBytes / (lines * itrace.LineBytes); got != missing {
			t.Errorf("%s: %.2f of the data comes from DRAM, want %v", setting, got, missing)
		}
	}
}

func TestAWalkDownAColumnMovesABurstForEachElement(t *testing.T) {
	const accesses, pitch = 4096, 4096
	p := probe{body: body(free(itrace.Load)), trips: accesses / 128, blocks: 128, chip: true, laneStride: 4}
	rows := p.run(t, design(t, "a100", "first_launch_cycles=0"))
	p.laneStride = pitch
	columns := p.run(t, design(t, "a100", "first_launch_cycles=0"))
	if columns.Events.DRAMReadBytes != accesses*32*64 || columns.Cycles < 5*rows.Cycles {
		t.Errorf("%.0f bytes in %d cycles, against %d along rows", columns.Events.DRAMReadBytes, columns.Cycles, rows.Cycles)
	}
}

func TestLaunchesInSequenceFindL2WarmAndAddUp(t *testing.T) {
	cfg := design(t, "reference")
	p := probe{body: body(chain(itrace.Load, 0)), trips: 100}
	once := p.run(t, cfg)
	p.launches = 2
	twice := p.run(t, cfg)
	if second := twice.Cycles - once.Cycles; !near(second, 100*193, 0.02) {
		t.Errorf("the second launch takes %d cycles, and should hit in L2", second)
	}
	if got, want := twice.Launches.All(), (simcore.KernelTime{Kernel: "probe", Count: 2, Cycles: twice.Cycles}); !slices.Equal(got, []simcore.KernelTime{want}) {
		t.Errorf("the launches are %+v, want %+v", got, want)
	}
}

func TestLaunchesSideBySideShareAnSMOrSpreadOverSeveral(t *testing.T) {
	p := probe{body: body(chain(itrace.FP32, 0)), trips: 100, launches: 2, beside: true, chip: true}
	for sms, want := range map[string]int64{"1": 200, "2": 100} {
		if got := p.run(t, design(t, "reference", "sm_count="+sms)); got.Cycles > 100*9+10 || got.WarpInstructions != want {
			t.Errorf("two chains on %s SMs: %+v", sms, got)
		}
	}
}
