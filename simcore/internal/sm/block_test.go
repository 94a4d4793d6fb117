package sm

import "testing"

func TestBlocks(t *testing.T) {
	for _, c := range []struct {
		timeline
		retired string
	}{
		{timeline{"blocks that fit run together", unchanged, "add; add", "0 2 | 1 3"}, "2 3"},
		{timeline{"the others wait for slots", func(d *design) { d.WarpSlots, d.BlockRetire = 1, 5 }, "add; add", "0 1 | 6 7"}, "6 12"},
		{timeline{"warps are set up one at a time", func(d *design) { d.WarpLaunch, d.BlockLaunch = 3, 10 }, "add | add", "16 | 17 | 22 | 23"}, "17 23"},
		{timeline{"a block can wait for its stores", func(d *design) { d.RetireWaitsForStores, d.BlockRetire = true, 1 }, "st", "0 | 1"}, "50 51"},
	} {
		if got, o := c.play(t, 2); got != c.want || o.retired != c.retired {
			t.Errorf("%s: issued at %s and retired at %s, want %s and %s", c.name, got, o.retired, c.want, c.retired)
		}
	}
}
