package sm

// pipeline numbers an execution unit of a scheduler, or a pool: the units of one kind
// that all schedulers share. To them a pool is one pipeline, which is free when its
// earliest member is.
type pipeline uint8

func poolOf(u Unit) pipeline { return pipeline(u) }

func pipelineOf(scheduler int, u Unit) pipeline {
	return pipeline(1+scheduler)*pipeline(UnitCount) + pipeline(u)
}

func (p pipeline) unit() Unit { return Unit(p) % UnitCount }

// pipelines holds the state of all of an SM's pipelines. Members lies where it does since
// the host would confuse free with busy if they were exactly 4 KiB apart.
type pipelines struct {
	free    [256]int64                // the cycle from which each takes another instruction
	started [256]int64                // the cycle in which its latest instruction started
	members [UnitCount][MaxPool]int64 // when those of each pool are free, earliest first
	busy    [256]int64                // cycles so far
}

// reserve holds a pipeline for an instruction that starts in the given cycle.
func (all *pipelines) reserve(p pipeline, start, interval int64) {
	all.free[p] = start + interval
	all.busy[p] += interval
}

// blocked returns the warps that want a pipeline if it takes no instruction in cycle now, and otherwise none.
func (all *pipelines) blocked(p pipeline, warps uint64, now int64) uint64 {
	return warps & uint64((now-all.free[p])>>63)
}

// freeFor returns when a pipeline is free if any warps want it, and otherwise Never.
func (all *pipelines) freeFor(p pipeline, warps uint64) int64 {
	free := all.free[p]
	if warps == 0 {
		free = Never
	}
	return free
}

// rotate follows the reservation of a pool, which took the earliest of so many members.
func (all *pipelines) rotate(u Unit, size int) {
	members := all.members[u][:size]
	members[0] = all.free[poolOf(u)]
	sink(members)
	all.free[poolOf(u)] = members[0]
}

// sink moves the first of some times to its place among the rest, which are in order.
func sink(times []int64) {
	for i := 1; i < len(times) && times[i] < times[i-1]; i++ {
		times[i-1], times[i] = times[i], times[i-1]
	}
}
