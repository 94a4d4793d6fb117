package chip

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/simcore/internal/memory"
	"github.com/smfarm/smfarm/simcore/internal/sm"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

const (
	testSMs  = 4
	fmaEvery = 2 // cycles
)

// smallChip has SMs of one scheduler, and DRAM that moves a sector every cycle.
func smallChip(turnCycles int64) *Plan {
	anywhere := memory.Associativity{Ways: 16, Replacement: "second_chance"}
	p := &Plan{
		Params: Params{
			SMs: testSMs, Copies: 1, TurnCycles: turnCycles, CycleLimit: math.MaxInt32,
			SM: sm.Params{Schedulers: 1, WarpSlots: 8, Policy: "lrr", IssueInterval: 1, BranchCycles: 1, BlockRetire: 1, LSUInterval: 1},
			Memory: memory.Params{
				Queue: 4, BankCycles: 1, L1: anywhere, L1Latency: 20, L1CachesGlobal: true,
				MissRegisters: 64, MissQueue: 64, StoreQueue: 64, PortTicks: memory.TicksPerCycle,
				L2: anywhere, L2Lines: 256, L2Slices: 2, L2Latency: 100, L2Ticks: memory.TicksPerCycle / 4,
				DRAMLatency: 300, DRAMChannels: 2, ChannelQueues: 2, DRAMQueue: 256, ReadTicks: memory.TicksPerCycle,
			},
		},
		Stages: []Stage{{End: 1, L1Lines: 32}}, Launches: []Launch{{Resident: 8}},
	}
	p.SM.Classes[trace.FMA] = sm.ClassTiming{Unit: sm.FP32Unit, Latency: 4, Interval: fmaEvery}
	return p
}

// loadsAndFMAs has blocks of one warp, with so many trips each. A trip loads a line of
// its own, and uses it in seven multiply-adds.
func loadsAndFMAs(t *testing.T, trips []int) *trace.Trace {
	t.Helper()
	code := []trace.Inst{{Class: trace.Load, Bytes: 4, Writes: []trace.Reg{0}}}
	for range 7 {
		code = append(code, trace.Inst{Class: trace.FMA, Reads: []trace.Reg{0}})
	}
	b := trace.NewBuilder(trace.Shape{WarpSize: 32, SharedBanks: 32, L1BankBytes: 4})
	launch := b.Launch(b.NewKernel("k", code, nil), trace.Geometry{GridBlocks: len(trips), Threads: 32})
	log, addresses, next := launch.NewLog(), make([]uint64, 32), uint64(0)
	for block, n := range trips {
		for range n {
			for lane := range addresses {
				addresses[lane], next = next, next+4
			}
			log.Access(0, trace.Global, math.MaxUint32, addresses)
			for pc := 1; pc < len(code); pc++ {
				log.Exec(pc, math.MaxUint32)
			}
		}
		launch.AddBlock(block, []*trace.Log{log})
	}
	built, err := b.Finish()
	if err != nil {
		t.Fatal(err)
	}
	return built
}

func run(t *testing.T, p *Plan, tr *trace.Trace) Timing {
	t.Helper()
	timing, err := new(Chip).Run(t.Context(), p, tr, Hooks{})
	if err != nil {
		t.Fatal(err)
	}
	return timing
}

func TestATimingThatBreaksABoundIsRefused(t *testing.T) {
	const trips = 4000
	even, oneLong := loadsAndFMAs(t, slices.Repeat([]int{trips / 4}, 16)), loadsAndFMAs(t, []int{1, trips, 1})
	takes := func(cycles int64) func(*Timing) {
		return func(timing *Timing) { timing.Cycles, timing.LaunchCycles[0] = cycles, cycles }
	}
	for want, c := range map[string]struct {
		trace  *trace.Trace
		change func(*Timing)
	}{
		"the peak fp32 rate needs 56000": {even, takes(40_000)},
		"its block 1 alone needs 56000":  {oneLong, takes(40_000)},
		"DRAM needs 64000":               {even, takes(60_000)},
		"where 64000 must be read":       {even, func(timing *Timing) { timing.Traffic[memory.DRAMReads] /= 2 }},
	} {
		p := smallChip(16)
		timing := run(t, p, c.trace)
		c.change(&timing)
		if err := checkBounds(p, c.trace, &timing); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// With turns of one cycle, all requests meet in the exact order of time.
func TestTheLengthOfTurnsHardlyMatters(t *testing.T) {
	trips := make([]int, 400)
	for block := range trips {
		trips[block] = 1 + block*7%40
	}
	tr := loadsAndFMAs(t, trips)
	want := run(t, smallChip(1), tr).Cycles
	for _, turn := range []int64{16, 64} {
		if got := run(t, smallChip(turn), tr).Cycles; math.Abs(float64(got)/float64(want)-1) > 0.02 {
			t.Errorf("%d cycles with turns of %d, and %d with turns of 1", got, turn, want)
		}
	}
}
