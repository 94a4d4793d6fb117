package simcore_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/simcore"
	itrace "github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/trace"
)

// probe is a microkernel: every warp runs a body of instructions, trips times
// in a straight line or in a loop.
type probe struct {
	body                 []itrace.Inst
	trips, warps, blocks int
	loop                 bool
	chip                 bool // spread the grid over the SMs
	launches             int
	beside               bool
	copied               uint32 // lines that the host has written
	onlyFirstWarp        bool   // the others exit at once
	registers, shared    int
	space                itrace.Space
	laneStride           uint64
	// address gives a warp's nth access; by default each touches new lines.
	address func(block, warp, n int) uint64
}

func regs(list ...itrace.Reg) []itrace.Reg { return list }

// chain is an instruction that depends on its own last result.
func chain(class itrace.Class, reg itrace.Reg) itrace.Inst {
	return itrace.Inst{Class: class, Bytes: 4, Work: 2048, Reads: regs(reg), Writes: regs(reg)}
}

// free is an instruction that depends on nothing.
func free(class itrace.Class) itrace.Inst { return itrace.Inst{Class: class, Bytes: 4, Work: 2048} }

func (p probe) trace(t testing.TB, cfg *simcore.Config) *trace.Trace {
	t.Helper()
	code, trips := p.body, max(p.trips, 1)
	if !p.loop {
		code = slices.Repeat(code, trips)
	}
	b := itrace.NewBuilder(cfg.Shape())
	kernel := b.NewKernel("probe", code, nil)
	for range max(p.launches, 1) {
		launch := b.Launch(kernel, itrace.Geometry{
			GridBlocks: max(p.blocks, 1), Threads: 32 * max(p.warps, 1), Registers: p.registers, SharedBytes: p.shared,
			PerSM: !p.chip, Beside: p.beside,
		})
		for block := range launch.GridBlocks {
			logs := make([]*itrace.Log, launch.WarpsPerBlock)
			for warp := range logs {
				logs[warp] = launch.NewLog()
				if warp > 0 && p.onlyFirstWarp {
					continue
				}
				p.record(logs[warp], code, trips*len(p.body), cfg.WarpSize, block, warp)
			}
			launch.AddBlock(block, logs)
		}
	}
	built, err := b.Finish()
	if err != nil {
		t.Fatal(err)
	}
	if p.copied > 0 {
		built.Launches[0].Copied = []itrace.LineRange{{End: p.copied}}
	}
	return trace.New(built)
}

func (p probe) record(log *itrace.Log, code []itrace.Inst, steps, warpSize, block, warp int) {
	active, addresses := ^uint64(0)>>(64-warpSize), make([]uint64, warpSize)
	for n := range steps {
		switch pc := n % len(code); code[pc].Class {
		case itrace.Load, itrace.Store, itrace.Atomic, itrace.AsyncCopy:
			base := uint64((block*64+warp)*steps+n) * max(32*p.laneStride, itrace.LineBytes)
			if p.address != nil {
				base = p.address(block, warp, n)
			}
			for lane := range addresses {
				addresses[lane] = base + uint64(lane)*p.laneStride
			}
			log.Access(pc, max(p.space, itrace.Global), active, addresses)
		case itrace.Barrier:
			log.Barrier(pc, active, pc%itrace.Barriers, 0, true)
		default:
			log.Exec(pc, active)
		}
	}
}

func (p probe) run(t testing.TB, cfg simcore.Config) simcore.Result {
	t.Helper()
	result, err := simcore.Run(t.Context(), cfg, p.trace(t, &cfg))
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// slope returns the cycles of one trip, with fixed costs cancelled.
func (p probe) slope(t *testing.T, cfg simcore.Config) float64 {
	t.Helper()
	short := p.run(t, cfg)
	p.trips *= 2
	return float64(p.run(t, cfg).Cycles-short.Cycles) / float64(p.trips/2)
}

func body(instructions ...itrace.Inst) []itrace.Inst { return instructions }

// lap walks round a footprint of so many lines.
func lap(lines int) func(_, _, n int) uint64 {
	return func(_, _, n int) uint64 { return uint64(n%lines) * itrace.LineBytes }
}

// The expected figures were measured on GPGPU-Sim with the same microkernels.
func TestReferenceMachineMeetsItsMeasurements(t *testing.T) {
	load := body(chain(itrace.Load, 0))
	sequential := probe{body: body(free(itrace.Load)), warps: 16, laneStride: 4, address: func(_, warp, n int) uint64 {
		return uint64(n*16+warp) * itrace.LineBytes
	}}
	for _, c := range []struct {
		name     string
		probe    probe
		settings []string
		want     float64
	}{
		{"fp32 add latency", probe{body: body(chain(itrace.FP32, 0))}, nil, 9},
		{"fma latency follows", probe{body: body(chain(itrace.FMA, 0))}, []string{"alu_latency=25"}, 26},
		{"logic latency does not", probe{body: body(chain(itrace.Logic, 0))}, []string{"alu_latency=25"}, 6},
		{"special function latency", probe{body: body(chain(itrace.SFU, 0))}, nil, 105},
		{"fp32 interval", probe{body: body(free(itrace.FP32)), warps: 16}, nil, 4 * 2},
		{"fp32 interval at width 8", probe{body: body(free(itrace.FP32)), warps: 16}, []string{"simd_width=8"}, 4 * 4},
		{"fp32 beside integer", probe{body: body(free(itrace.FP32), free(itrace.IntAdd)), warps: 16}, nil, 4 * 2},
		{"a loop of add, compare and branch", probe{loop: true, body: body(
			chain(itrace.IntAdd, 0), itrace.Inst{Class: itrace.Logic, Reads: regs(0), Writes: regs(1)}, itrace.Inst{Class: itrace.Branch, Reads: regs(1)},
		)}, nil, 17},
		{"barriers of one warp", probe{body: body(free(itrace.Barrier))}, nil, 1},
		{"barriers of eight", probe{body: body(free(itrace.Barrier)), warps: 8}, nil, 2},
		{"shared latency", probe{body: load, space: itrace.Shared, laneStride: 4}, nil, 25},
		{"32-way conflict", probe{body: load, space: itrace.Shared, laneStride: 128}, nil, 56},
		{"L1 hit", probe{body: load, address: lap(8)}, nil, 24},
		{"128 KiB stay in L1", probe{body: load, address: lap(1024), trips: 2048}, nil, 24},
		{"132 KiB do not", probe{body: load, address: lap(1056), trips: 2112}, nil, 193},
		{"208 KiB leave L2", probe{body: load, address: lap(1664), trips: 3328}, nil, 317},
		{"DRAM latency", probe{body: load}, []string{"dram_latency=517"}, 517},
		{"DRAM at twice the clock", probe{body: load}, []string{"clock_mhz=2264"}, 634},
		{"DRAM bandwidth", sequential, nil, 16 * 128 / 23.7},
		{"the DRAM queue caps it", sequential, []string{"dram_latency=917", "dram_row_cycles=0"}, 16 * 128 / 11.3},
	} {
		c.probe.trips = max(c.probe.trips, 64)
		if got := c.probe.slope(t, design(t, "reference", c.settings...)); math.Abs(got/c.want-1) > 0.01 {
			t.Errorf("%s: %.2f cycles a trip, want %.2f", c.name, got, c.want)
		}
	}
	if got := (probe{body: body(free(itrace.Branch))}).run(t, design(t, "reference")); got.Cycles != 8 {
		t.Errorf("an empty kernel takes %d cycles, want 8", got.Cycles)
	}
}

func TestWhatCannotRunIsAResult(t *testing.T) {
	fp64 := probe{body: body(chain(itrace.FP64, 0)), trips: 100, warps: 8, registers: 64, shared: 2048}
	for setting, want := range map[string]string{
		"warp_slots=7":            "infeasible: a block of probe has 8 warps, and warp_slots is 7",
		"max_block_threads=128":   "infeasible: a block of probe has 256 threads",
		"register_file=8192":      "infeasible: a block of probe needs 16384 registers",
		"max_thread_registers=63": "infeasible: a block of probe needs 64 registers a thread",
		"shared_kb=1":             "infeasible: a block of probe needs 2048 bytes of shared memory",
		"fp64_lanes=0":            "infeasible: the workload has fp64 instructions, and the design has no fp64 unit",
		"cycle_limit=1000":        "failed: the simulation passed its limit of 1000 cycles; set cycle_limit higher",
	} {
		got := fp64.run(t, design(t, "reference", setting))
		if text := string(got.Status) + ": " + got.Reason; !strings.HasPrefix(text, want) {
			t.Errorf("%s: got %q, want %q", setting, text, want)
		}
	}
}

func TestRunRefusesWhatIsNotASimulation(t *testing.T) {
	cfg := design(t, "reference")
	tr := probe{body: body(free(itrace.FP32))}.trace(t, &cfg)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := simcore.Run(cancelled, cfg, tr); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
	if _, err := simcore.Run(t.Context(), design(t, "h100"), tr); err == nil {
		t.Error("a trace of another shape was accepted")
	}
	cfg.Schedulers, cfg.Policy = 0, "fifo"
	if _, err := simcore.Run(t.Context(), cfg, tr); err == nil || !strings.Contains(err.Error(), "schedulers") || !strings.Contains(err.Error(), "fifo") {
		t.Errorf("both mistakes should be reported: %v", err)
	}
}
