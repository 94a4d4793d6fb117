package sm

// pipeline is an execution unit, or all those of a pool.
type pipeline struct {
	free    int64 // the cycle from which it takes another instruction
	started int64 // the cycle in which its latest instruction started
	busy    int64 // cycles so far
}

// reserve holds the pipeline for an instruction that starts in the given cycle.
func (p *pipeline) reserve(start, interval int64) {
	p.free = start + interval
	p.busy += interval
}

// blocks returns all ones if the pipeline takes no instruction in cycle now, and otherwise 0.
func (p *pipeline) blocks(now int64) uint64 { return uint64((now - p.free) >> 63) }

// freeFor returns when the pipeline is free if any warps want it, and otherwise Never.
func (p *pipeline) freeFor(warps uint64) int64 {
	free := p.free
	if warps == 0 {
		free = Never
	}
	return free
}

// pool is the pipelines of one kind that all schedulers share. To them it is one
// pipeline, which is free when its earliest member is.
type pool struct {
	pipeline
	members [MaxPool]int64 // when each is free, earliest first
}

// rotate follows a reservation, which took the earliest of so many members.
func (p *pool) rotate(size int) {
	p.members[0] = p.free
	sink(p.members[:size])
	p.free = p.members[0]
}

// sink moves the first of some times to its place among the rest, which are in order.
func sink(times []int64) {
	for i := 1; i < len(times) && times[i] < times[i-1]; i++ {
		times[i-1], times[i] = times[i], times[i-1]
	}
}
