package sm

import "testing"

func TestDualIssue(t *testing.T) {
	dual := func(d *design) { d.DualIssue = true }
	check(t,
		timeline{"two of one warp go together, and no more", dual, "add; fma; sin; add", "0 0 1 1"},
		timeline{"not to one pipeline", dual, "add; add", "0 1"},
		timeline{"not if the second needs the first", dual, "add a=; fma =a", "0 4"},
		timeline{"not across a jump", dual, "add; skip; fma", "0 1"},
		timeline{"not from two warps", dual, "add | fma", "0 | 1"},
	)
}
