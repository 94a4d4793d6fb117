package sm

import "testing"

func TestEveryCycleHasAReason(t *testing.T) {
	for _, c := range []struct {
		change   func(*design)
		programs string
		stalls   Stalls
		warps    WarpStalls
	}{
		{unchanged, "add a=; add =a", Stalls{Issued: 2, StallDependency: 3}, WarpStalls{WarpSelected: 2, WarpWait: 3}},
		{unchanged, "ld a=; add =a", Stalls{Issued: 2, StallMemory: 99}, WarpStalls{WarpSelected: 2, WarpLongScoreboard: 99}},
		{unchanged, "lds a=; add =a", Stalls{Issued: 2, StallShared: 19}, WarpStalls{WarpSelected: 2, WarpShortScoreboard: 19}},
		{unchanged, "add | add | add", Stalls{Issued: 3}, WarpStalls{WarpSelected: 3, WarpNotSelected: 1 + 2}},
		// The second warp is passed over in cycle 0, and then finds the pipeline busy.
		{unchanged, "sin | sin", Stalls{Issued: 2, StallMathPipe: 3}, WarpStalls{WarpSelected: 2, WarpNotSelected: 1, WarpMathPipeThrottle: 3}},
		{func(d *design) { d.LSUInterval = 3 }, "lds; lds; st", Stalls{Issued: 3, StallMemoryPipe: 4}, WarpStalls{WarpSelected: 3, WarpMIOThrottle: 2, WarpLGThrottle: 2}},
		{func(d *design) { d.IssueInterval = 3 }, "add; add", Stalls{Issued: 2, StallDispatch: 2}, WarpStalls{WarpSelected: 2, WarpDispatchStall: 2}},
		{func(d *design) { d.BarrierCycles = 5 }, "bar; add", Stalls{Issued: 2, StallBarrier: 4}, WarpStalls{WarpSelected: 2, WarpBarrier: 4}},
		{func(d *design) { d.Schedulers, d.BlockLaunch = 2, 3 }, "add", Stalls{Issued: 1, StallLaunch: 3, StallIdle: 4}, WarpStalls{WarpSelected: 1, WarpMisc: 3}},
	} {
		if _, o := (timeline{c.programs, c.change, c.programs, ""}).play(t, 1); o.Stalls != c.stalls || o.WarpStalls != c.warps {
			t.Errorf("%s:\n got %v %v\nwant %v %v", c.programs, o.Stalls, o.WarpStalls, c.stalls, c.warps)
		}
	}
}
