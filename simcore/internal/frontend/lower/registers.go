package lower

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
)

const (
	// reservedRegisters are never given to values: the stack pointer, and two that ptxas keeps back.
	reservedRegisters = 3
	// wastedRegisters are typically lost to aligning pairs and to literals kept in registers.
	wastedRegisters = 2
	// fullOccupancyRegisters is the most that a thread can have while an SM still fills all its warp slots.
	fullOccupancyRegisters = 32
	// allocationUnit is the step in which a thread is given registers.
	allocationUnit  = 8
	fewestRegisters = 8
	mostRegisters   = 255
	registerFile    = 65536
	// laneRegisters is what the warps of one scheduler share, for each of their 32 lanes.
	laneRegisters = registerFile / 4 / 32
)

// Estimate is of a thread's registers.
type Estimate struct {
	Used   int // what ptxas would report
	Needed int // the fewest that hold all its values; with fewer, ptxas spills some to memory
}

// Spills reports whether the kernel needs so many more registers than it may have that no error of the estimate explains it.
func (e Estimate) Spills() bool { return e.Needed > e.Used+e.Used/4 }

// schedule orders every region, and returns the registers that the function then has.
func (f *function) schedule(limit int) Estimate {
	f.findLiveness()
	needed := 0
	for _, r := range f.regions {
		needed = max(needed, f.shortenLives(r)+reservedRegisters)
	}
	budget, peak := registerBudget(needed, limit), 0
	for _, r := range f.regions {
		peak = max(peak, f.newGraph(r).schedule(budget-reservedRegisters))
	}
	return Estimate{min(max(peak+reservedRegisters+wastedRegisters, fewestRegisters), budget), needed}
}

// shortenLives returns the most registers that a region's values take. If that would cost
// occupancy, it first tries the order that uses each value as soon as it can. A compiler's front
// end often leaves all the loads of one result alive for the next.
func (f *function) shortenLives(r *region) int {
	peak := f.newGraph(r).peak()
	if peak+reservedRegisters <= fullOccupancyRegisters {
		return peak
	}
	written := slices.Clone(r.code)
	if shortened := f.newGraph(r).economise(); shortened < peak {
		return shortened
	}
	r.code = written
	return peak
}

// registerBudget is what the scheduler may use: the most that leave room for as many warps as the
// needed ones do, within a limit.
func registerBudget(needed, limit int) int {
	allocated := max((needed+allocationUnit-1)/allocationUnit*allocationUnit, fullOccupancyRegisters)
	warps := max(laneRegisters/allocated, 1)
	return min(laneRegisters/warps/allocationUnit*allocationUnit, limit)
}

// registerLimit is the most that a function's directives allow.
func registerLimit(fn *syntax.Function) int {
	limit := mostRegisters
	if fn.MaxRegisters > 0 {
		limit = min(limit, fn.MaxRegisters)
	}
	threads := max(fn.MinBlocks, 1)
	for i := range fn.MaxThreads {
		threads *= min(max(fn.MaxThreads[i], fn.RequiredThreads[i], 1), registerFile)
	}
	return max(min(limit, registerFile/max(threads, 1)), fewestRegisters)
}
