package sm

import "testing"

func TestScoreboard(t *testing.T) {
	check(t,
		timeline{"independent instructions issue back to back", unchanged, "add a=; add b=; add c=", "0 1 2"},
		timeline{"read after write waits for the latency", unchanged, "add a=; add b=a; add c=b", "0 4 8"},
		timeline{"write after write waits too", unchanged, "sin a=; add a=", "0 10"},
		timeline{"write after read does not", unchanged, "sin a=b; add b=", "0 1"},
		timeline{"the latest of several operands counts", unchanged, "add a=; sin b=; add c=; add d=; add e=; add f=abcde", "0 1 2 3 4 11"},
		timeline{"a warp issues in order", unchanged, "sin a=; add b=a; add c=", "0 10 11"},
		timeline{"another warp fills the wait", unchanged, "add a=; add b=a | add a=; add b=a", "0 4 | 1 5"},
	)
}
