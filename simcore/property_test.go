package simcore

import (
	"flag"
	"math/rand/v2"
	"strings"
	"testing"

	itrace "github.com/smfarm/smfarm/simcore/internal/trace"
)

var seeds = flag.Uint64("seeds", 400, "random designs and traces in each property test")

func TestModelEqualsOracle(t *testing.T) {
	var finished, chips uint64
	var seen tally
	for seed := range *seeds {
		r := rand.New(rand.NewPCG(seed, 1))
		cfg, tr := randomCase(t, r)
		got, err := Run(t.Context(), cfg, tr)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		const mostWarpCycles = 300_000 // the oracle pays for each
		if got.Status == Infeasible || got.ResidentWarpCycles > mostWarpCycles {
			continue
		}
		want, ok := runOracle(&cfg, tr.Recorded())
		if !ok {
			if got.Status != Failed || !strings.Contains(got.Reason, "barrier") {
				t.Errorf("seed %d: the oracle deadlocks, and the model says %s: %s", seed, got.Status, got.Reason)
			}
			continue
		}
		if finished++; got.Status != OK {
			t.Fatalf("seed %d: %s: %s", seed, got.Status, got.Reason)
		}
		sectors := func(bytes float64) int64 { return int64(bytes) / int64(got.Copies) / itrace.SectorBytes }
		model := tally{
			got.Cycles, got.WarpInstructions, got.ResidentWarpCycles, got.Stalls, got.WarpStalls,
			sectors(got.Events.L2Bytes), sectors(got.Events.DRAMReadBytes), sectors(got.Events.DRAMWriteBytes),
		}
		if model != want {
			t.Fatalf("seed %d (%s %s):\nmodel  %v\noracle %v", seed, got.Status, got.Reason, model, want)
		}
		if got.ActiveSMs > got.Copies && want.dramReads > 0 {
			chips++
		}
		if got.Stalls.Total() != got.Cycles*int64(cfg.Schedulers) || got.WarpStalls.Total() != got.ResidentWarpCycles {
			t.Errorf("seed %d: the stalls do not add up: %+v", seed, got)
		}
		for reason, n := range got.Stalls {
			seen.stalls[reason] += n
		}
		for reason, n := range got.WarpStalls {
			seen.warpStalls[reason] += n
		}
	}

	// The comparison means little unless most cases run and every reason occurs.
	if finished < *seeds/2 || chips < *seeds/10 {
		t.Errorf("only %d of %d cases ran to their end, %d of them on several SMs with memory traffic", finished, *seeds, chips)
	}
	for reason, n := range seen.stalls {
		if n == 0 {
			t.Errorf("no case had the stall %v", Stall(reason))
		}
	}
	for reason, n := range seen.warpStalls {
		if n == 0 {
			t.Errorf("no case had the warp stall %v", WarpStall(reason))
		}
	}
}

func TestObservingChangesNothingAndAddsUp(t *testing.T) {
	for seed := range *seeds {
		r := rand.New(rand.NewPCG(seed, 2))
		cfg, tr := randomCase(t, r)
		want, err := Run(t.Context(), cfg, tr)
		if err != nil {
			t.Fatal(err)
		}
		var issues, cycle int64
		var stalls WarpStalls
		got, err := Observe(t.Context(), cfg, tr, func(issue *Issue) {
			if issue.Cycle < cycle {
				t.Fatalf("seed %d: cycle %d is reported after %d", seed, issue.Cycle, cycle)
			}
			issues, cycle = issues+1, issue.Cycle
			for reason, n := range issue.Stalls {
				stalls[reason] += n
			}
		})
		if err != nil || got != want {
			t.Fatalf("seed %d: observed %+v, %v; want %+v", seed, got, err, want)
		}
		// A warp's waits after its last instruction belong to none.
		stalls[WarpDrain], stalls[WarpBarrier] = want.WarpStalls[WarpDrain], max(stalls[WarpBarrier], want.WarpStalls[WarpBarrier])
		if want.Status == OK && (issues != want.WarpInstructions || stalls != want.WarpStalls) {
			t.Errorf("seed %d: %d issues with %v, want %d with %v", seed, issues, stalls, want.WarpInstructions, want.WarpStalls)
		}
	}
}

// Each case changes one parameter at a time, so that many designs meet in the memo.
func TestMemoGivesTheSameBits(t *testing.T) {
	var shared, all int
	for seed := range *seeds / 16 {
		r := rand.New(rand.NewPCG(seed, 3))
		base, tr := randomCase(t, r)
		baseKey, feasible := TimingKeyOf(base, tr)
		var memo Memo
		for _, p := range Parameters() {
			cfg, other := base, randomConfig(t, r)
			if err := p.SetNumber(&cfg, p.Number(&other)); err != nil || cfg.Shape() != base.Shape() {
				continue
			}
			want, wantErr := Run(t.Context(), cfg, tr)
			got, err := memo.Run(t.Context(), cfg, tr)
			if err != nil || wantErr != nil || got != want {
				t.Fatalf("seed %d, %s: the memo gave %+v, %v; want %+v, %v", seed, p.Name, got, err, want, wantErr)
			}
			if key, _ := TimingKeyOf(cfg, tr); feasible && cfg != base {
				if all++; key == baseKey {
					shared++
				}
			}
		}
	}
	if shared == 0 || shared == all {
		t.Errorf("%d of %d changed designs shared a timing run", shared, all)
	}
}
