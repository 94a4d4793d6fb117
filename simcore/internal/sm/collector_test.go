package sm

import "testing"

// An instruction leaves its collector a cycle after the one before it in its pipeline has started.
func TestCollectors(t *testing.T) {
	with := func(n int) func(*design) { return func(d *design) { d.Collectors = n } }
	check(t,
		// The sins start in cycles 0, 4, 8 and 12, and leave their collectors in cycles 1, 2, 5 and 9.
		timeline{"instructions issue to a busy pipeline", with(1), "sin; sin; sin; sin", "0 1 2 5"},
		timeline{"more collectors take more", with(3), "sin; sin; sin; sin; sin; sin", "0 1 2 3 4 5"},
		timeline{"a result counts from the start in the pipeline", with(1), "sin; sin a=; add =a", "0 1 14"},
		timeline{"a full collector holds up other pipelines", with(1), "sin; sin; sin; add", "0 1 2 5"},
		timeline{"but not what needs none", with(1), "sin; sin; sin; nop; add", "0 1 2 3 5"},
		timeline{"fp32, special functions, memory, fp64, the rest", with(1), "add | add | dadd | lds | sin | fma", "4 | 5 | 3 | 2 | 1 | 0"},
	)
}
