package sm

import (
	"strings"
	"testing"
)

func TestBarriers(t *testing.T) {
	check(t,
		timeline{"warps go on after the last has arrived", unchanged, "bar; add | sin a=; add =a; bar; add", "0 13 | 1 11 12 14"},
		timeline{"the release takes time", func(d *design) { d.BarrierCycles = 10 }, "bar; add | bar; add", "0 11 | 1 12"},
		timeline{"a warp that exits is not waited for", unchanged, "bar; add | sin a=; add =a", "0 12 | 1 11"},
		timeline{"nor are more than a count", unchanged, "bar 2; add | bar 2; add | sin a=; add =a", "0 3 | 1 4 | 2 12"},
		timeline{"a warp can arrive and go on", unchanged, "arrive 2; add | sin a=; add =a; bar 2; add", "0 2 | 1 11 12 13"},
	)
}

func TestADeadlockSaysWhoWaitsWhere(t *testing.T) {
	_, o := timeline{"", unchanged, "bar; add | add; bar 2; add", ""}.play(t, 1)
	if want := "warp 0 of block 0 at barrier 0 (test:1), warp 1 of block 0 at barrier 1 (test:4)"; !strings.HasSuffix(o.deadlock, want) {
		t.Errorf("got %q, want it to end in %q", o.deadlock, want)
	}
}
