package sm

import (
	"strings"
	"testing"
)

func TestFetch(t *testing.T) {
	cache := func(lines, fetched int) func(*design) {
		return func(d *design) { d.ICacheLines, d.FetchLines, d.FetchLatency = lines, fetched, 31 }
	}
	// A line holds 8 instructions. A warp asks for the next as it issues the one before, and for its first in cycle -1.
	nine := strings.Repeat("add; ", 8) + "add"
	check(t,
		timeline{"a taken branch", func(d *design) { d.BranchCycles = 5 }, "add; add; skip; add", "0 1 6"},
		timeline{"each line misses", cache(4, 1), nine, "30 31 32 33 34 35 36 37 68"},
		timeline{"a miss fetches the next line too", cache(4, 2), nine, "30 31 32 33 34 35 36 37 38"},
		timeline{"warps share a miss", cache(4, 1), "add | add", "30 | 31"},
	)
}
