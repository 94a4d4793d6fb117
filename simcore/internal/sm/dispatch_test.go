package sm

import "testing"

func TestDispatch(t *testing.T) {
	switching := func(name string) func(*design) { return func(d *design) { d.SwitchCycles, d.Policy = 3, name } }
	check(t,
		timeline{"an issue interval", func(d *design) { d.IssueInterval = 3 }, "add; add | add", "0 6 | 3"},
		timeline{"it overlaps a wait for an operand", func(d *design) { d.IssueInterval = 3 }, "add a=; add =a", "0 4"},
		timeline{"every change of warp costs, the first too", switching("lrr"), "add; add | add; add", "3 11 | 7 15"},
		timeline{"staying with a warp is free", switching("gto"), "add; add | add; add", "3 4 | 8 9"},
	)
}
