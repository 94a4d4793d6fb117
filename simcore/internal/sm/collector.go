package sm

// collectors holds when each of a scheduler's operand collectors is free, earliest
// first. With collectors, an instruction issues to a free collector rather than to
// a free pipeline, so a busy pipeline comes to block the scheduler's others.
type collectors [MaxCollectors]int64

func (c *collectors) reset(count int) {
	for i := range c {
		if c[i] = 0; i >= max(count, 1) {
			c[i] = Never
		}
	}
}

// collect holds the earliest collector until the instruction before this one in
// the pipeline has started, and returns when this one starts. It keeps only the
// first two collectors in order; sort does the rest.
func (c *collectors) collect(all *pipelines, p pipeline, now int64) (start int64) {
	leave := max(now, all.started[p]) + 1
	c[0], c[1] = min(leave, c[1]), max(leave, c[1])
	start = max(now, all.free[p])
	all.started[p] = start
	return start
}

func (c *collectors) sort(count int) { sink(c[1:count]) }

// bestClaim returns the ready warps of a group that may have a collector which has just
// come free. It goes first to fp32, then to special functions, load/store and fp64, and
// then to any unit, as in GPGPU-Sim.
func bestClaim(ready uint64, q *queues) uint64 {
	warps := ready
	if fp64 := ready & q[FP64Unit]; fp64 != 0 {
		warps = fp64
	}
	if accesses := ready & (q[mioQueue] | q[lgQueue]); accesses != 0 {
		warps = accesses
	}
	if sfu := ready & q[SFUUnit]; sfu != 0 {
		warps = sfu
	}
	if fp32 := ready & q[FP32Unit]; fp32 != 0 {
		warps = fp32
	}
	return warps
}
