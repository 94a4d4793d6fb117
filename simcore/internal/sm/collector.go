package sm

import "math/bits"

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

// admit returns which of a group's ready warps can have a collector in cycle now,
// or need none. One that has just come free goes first to fp32, then to special
// functions, load/store and fp64, and then to any, as in GPGPU-Sim.
func (c *collectors) admit(ready uint64, q *queues, now int64) uint64 {
	if c[0] > now {
		return ready & q[NoUnit]
	}
	admitted := prefer(ready&q[FP64Unit], ready)
	admitted = prefer(ready&q.accesses(), admitted)
	admitted = prefer(ready&q[SFUUnit], admitted)
	admitted = prefer(ready&q[FP32Unit], admitted)
	if c[0] < now {
		admitted = ready
	}
	return admitted | ready&q[NoUnit]
}

// prefer returns the preferred warps, or the others if there are none.
func prefer(preferred, others uint64) uint64 {
	if preferred != 0 {
		others = preferred
	}
	return others
}

// arbitrate narrows the eligible warps of several groups, which admit has chosen
// group by group, to those with the best claim of all.
//
//asmgen:go
func (s *scheduler) arbitrate(now int64) {
	var claims queues // with a bit for each group, in the queue of its claimants
	var claiming uint64
	for i := range s.groups() {
		if claimants := s.view.Eligible[i] &^ s.group(i).queues[NoUnit]; claimants != 0 {
			claims[s.warps[64*i+bits.TrailingZeros64(claimants)].next.queue] |= 1 << i
			claiming |= 1 << i
		}
	}
	for losers := claiming &^ s.collectors.admit(claiming, &claims, now); losers != 0; losers &= losers - 1 {
		i := bits.TrailingZeros64(losers)
		s.view.Eligible[i] &= s.group(i).queues[NoUnit]
	}
}
