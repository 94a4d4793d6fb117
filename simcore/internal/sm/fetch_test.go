package sm

import (
	"strings"
	"testing"

	"github.com/smfarm/smfarm/simcore/internal/memory"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

func TestFetch(t *testing.T) {
	cache := func(lines, fetched int) func(*design) {
		return func(d *design) { d.ICacheLines, d.FetchLines, d.FetchLatency = lines, fetched, 31 }
	}
	// A line holds 8 instructions. A warp asks for the next as it issues the one before, and for its first in cycle -1.
	nine := strings.Repeat("add; ", 8) + "add"
	check(t,
		timeline{"a taken branch", func(d *design) { d.BranchCycles = 5 }, "add; add; skip; add", "0 1 6"},
		timeline{"a branch that is not taken", func(d *design) { d.UntakenBranchCycles = 3 }, "add; bra; add; add", "0 1 4 5"},
		timeline{"a guard", func(d *design) { d.GuardLatency = 9 }, "setp p=; bra =p; add a=; add =a", "0 13 14 18"},
		timeline{"each line misses", cache(4, 1), nine, "30 31 32 33 34 35 36 37 68"},
		timeline{"a miss fetches the next line too", cache(4, 2), nine, "30 31 32 33 34 35 36 37 38"},
		timeline{"warps share a miss", cache(4, 1), "add | add", "30 | 31"},
	)
}

func TestOnlyEvictedCodeLoadsL2(t *testing.T) {
	const blocks, lines = 3, 5
	program := assemble(t, blocks, strings.Repeat("add; ", 8*lines-1)+"add")
	for capacity, want := range map[int]int64{lines: 0, lines - 1: (blocks - 1) * lines * trace.SectorsPerLine} {
		d := textbook()
		d.WarpSlots, d.ICacheLines, d.FetchLines, d.FetchLatency = 1, capacity, 1, 50
		if got := d.run(new(SM), program, 100, nil).traffic[memory.L2Sectors]; got != want {
			t.Errorf("a cache of %d lines read %d sectors of L2, want %d", capacity, got, want)
		}
	}
}

func TestEvictedCodeComesAtALimitedRate(t *testing.T) {
	const lines = 5
	code := strings.Repeat("add; ", 8*lines-1) + "add"
	stalled := func(refetchCycles int64) int64 {
		d := textbook()
		d.WarpSlots, d.ICacheLines, d.FetchLines, d.FetchLatency = 1, 2, 1, 50
		d.RefetchCycles = refetchCycles
		return d.run(new(SM), assemble(t, 2, code), 100, nil).WarpStalls[WarpNoInstruction]
	}
	if got, want := stalled(320)-stalled(300), int64(lines*20); got != want {
		t.Errorf("20 more cycles for each of %d lines add %d cycles", lines, got)
	}
}
