package chip

import (
	"github.com/smfarm/smfarm/simcore/internal/memory"
	"github.com/smfarm/smfarm/simcore/internal/sm"
)

// Plan is a design resolved against a trace. Timing is a function of the two alone.
type Plan struct {
	Params
	Stages   []Stage
	Launches []Launch // as in the trace
}

// Params is the part of a plan that holds for all launches. Times are in cycles.
type Params struct {
	// SMs run the grids together. If instead every SM runs them whole, on data of its
	// own, SMs is 1 and Copies is their number: all are alike, so one is simulated.
	SMs, Copies int
	GroupSMs    int // the blocks of a cluster run within one group of so many SMs
	SM          sm.Params
	Memory      memory.Params

	BlockTicks              int64 // between two blocks that the work distributor sends out
	FirstLaunch, NextLaunch int64 // before the first stage, and before each further one
	CopiesFillL2            bool
	// TurnCycles is how far one SM is advanced before the others catch up.
	TurnCycles int64
	// SampleWork is about how many warp instructions to time if a shortcut pays, or 0 to time them all.
	SampleWork int64
	CycleLimit int64
}

// Stage is a run of launches that start together. The next starts when all have ended.
type Stage struct {
	First, End int       // launches
	Capacity   Resources // of an SM, if the launches compete for it
	L1Lines    int
}

// Launch is what a launch needs of an SM.
type Launch struct {
	Resident  int       // the most of its blocks on one SM
	Footprint Resources // of a block, if it competes with other launches
}

// Resources is what a resident block holds, or what an SM has.
type Resources struct {
	Blocks, Warps, Registers, Shared, Barriers int
}

// Add adds n times other to r.
func (r *Resources) Add(other Resources, n int) {
	r.Blocks += n * other.Blocks
	r.Warps += n * other.Warps
	r.Registers += n * other.Registers
	r.Shared += n * other.Shared
	r.Barriers += n * other.Barriers
}

// Holds reports whether r has all that is needed.
func (r *Resources) Holds(need Resources) bool {
	return need.Blocks <= r.Blocks && need.Warps <= r.Warps && need.Registers <= r.Registers &&
		need.Shared <= r.Shared && need.Barriers <= r.Barriers
}
