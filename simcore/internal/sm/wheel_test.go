package sm

import (
	"fmt"
	"testing"
)

// A wait beyond the wheel's reach goes through an alarm, and must end in the same cycle.
func TestWaitsOfAnyLength(t *testing.T) {
	for _, n := range []int64{63, 64, reach - 1, reach, reach + 1, horizon, 3*horizon + 5} {
		check(t,
			timeline{"for an operand", func(d *design) { d.memory.SharedLatency = n }, "lds a=; lds b=a; add =b", fmt.Sprint(0, n, 2*n)},
			timeline{"for a pipeline", func(d *design) { d.LSUInterval = n }, "lds; lds; lds", fmt.Sprint(0, n, 2*n)},
			timeline{"for dispatch", func(d *design) { d.IssueInterval = n }, "add; add; add", fmt.Sprint(0, n, 2*n)},
		)
	}
}
