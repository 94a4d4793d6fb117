package sm

// Stall says what a scheduler did in a cycle. A cycle without an issue goes to
// the first reason, in this order, that holds for any of the scheduler's warps.
type Stall uint8

// The scheduler's reasons.
const (
	Issued          Stall = iota // once, even for a dual issue
	StallDispatch                // a warp was ready during the issue interval or a warp switch
	StallMemoryPipe              // a warp was ready, and the load/store pipeline or its queue was full
	StallMathPipe                // a warp was ready, and its pipeline was busy; or it waited for an asynchronous matrix product
	StallMemory                  // a warp waited for global, local, constant or texture memory, or a fence
	StallBarrier                 // a warp waited at a barrier
	StallShared                  // a warp waited for shared memory, a shuffle or a special function
	StallFetch                   // a warp waited for a branch or the instruction cache
	StallDependency              // a warp waited for an arithmetic result
	StallLaunch                  // a warp waited for its block to be launched
	StallIdle                    // the scheduler had no running warp
	StallCount
)

// StallNames holds each reason's key in results.
var StallNames = [StallCount]string{
	"issued", "dispatch", "memory_pipe", "math_pipe", "memory", "barrier", "shared", "fetch", "dependency",
	"launch", "idle",
}

// String returns the reason's key in results.
func (s Stall) String() string { return StallNames[s] }

// Stalls holds scheduler cycles, indexed by [Stall].
type Stalls [StallCount]int64

// Total returns the sum over all reasons.
func (s *Stalls) Total() int64 { return sum(s[:]) }

// WarpStall says what a resident warp did in a cycle, under Nsight Compute's
// names. The wait before an instruction is ready goes whole to the cause that
// ends last; of causes that end together, to the later one in this list.
type WarpStall uint8

// The warp's reasons. Those up to WarpMisc, and WarpGMMA, are waits before an instruction is ready.
const (
	WarpWait             WarpStall = iota // an arithmetic result
	WarpBranchResolving                   // a taken branch
	WarpNoInstruction                     // the instruction cache
	WarpShortScoreboard                   // shared memory, a shuffle or a special function
	WarpLongScoreboard                    // global, local, constant or texture memory
	WarpMembar                            // a fence
	WarpBarrier                           // the other warps at a barrier
	WarpMisc                              // the launch of its block
	WarpMathPipeThrottle                  // ready, but its pipeline was busy
	WarpMIOThrottle                       // ready, but the load/store pipeline was full: any other instruction
	WarpLGThrottle                        // the same, for a global, local, constant or texture access
	WarpDispatchStall                     // ready during the issue interval or a warp switch
	WarpNotSelected                       // eligible, but another warp was chosen
	WarpSelected                          // issued
	WarpDrain                             // exited, and held until its stores were acknowledged
	WarpGMMA                              // an asynchronous matrix product, or room in the tensor unit's queue
	WarpStallCount
)

// WarpStallNames holds each reason's key in results.
var WarpStallNames = [WarpStallCount]string{
	"wait", "branch_resolving", "no_instruction", "short_scoreboard", "long_scoreboard", "membar", "barrier", "misc",
	"math_pipe_throttle", "mio_throttle", "lg_throttle", "dispatch_stall", "not_selected", "selected", "drain", "gmma",
}

// String returns the reason's key in results.
func (s WarpStall) String() string { return WarpStallNames[s] }

// WarpStalls holds warp cycles, indexed by [WarpStall].
type WarpStalls [WarpStallCount]int64

// Total returns the sum over all reasons.
func (s *WarpStalls) Total() int64 { return sum(s[:]) }

func sum(values []int64) int64 {
	var total int64
	for _, v := range values {
		total += v
	}
	return total
}
