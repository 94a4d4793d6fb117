package sm

import (
	"strings"
	"testing"
)

func TestGroupsActAsOneScheduler(t *testing.T) {
	// Warp 0 takes the one collector in cycle 0. After that all want it, and only the last is an fma.
	programs := "fma | " + strings.Repeat("add | ", 68) + "fma"
	for _, c := range []struct {
		name       string
		collectors int
		first      string
		last       string
	}{
		{"round robin goes on into the second group", 0, "0 | 1 | 2 |", "| 68 | 69"},
		{"a claim in the second group outranks those in the first", 1, "0 | 2 | 3 |", "| 69 | 1"},
	} {
		change := func(d *design) { d.WarpSlots, d.Collectors = 70, c.collectors }
		if got, _ := (timeline{c.name, change, programs, ""}).play(t, 1); !strings.HasPrefix(got, c.first) || !strings.HasSuffix(got, c.last) {
			t.Errorf("%s: got %s, want %s ... %s", c.name, got, c.first, c.last)
		}
	}
}
