package simcore

import "github.com/smfarm/smfarm/simcore/internal/sm"

// Stall says what a scheduler did in a cycle. Its String is its key in results,
// under which docs/model.md explains it.
type Stall = sm.Stall

// The scheduler's reasons.
const (
	Issued          = sm.Issued
	StallDispatch   = sm.StallDispatch
	StallMemoryPipe = sm.StallMemoryPipe
	StallMathPipe   = sm.StallMathPipe
	StallMemory     = sm.StallMemory
	StallBarrier    = sm.StallBarrier
	StallShared     = sm.StallShared
	StallFetch      = sm.StallFetch
	StallDependency = sm.StallDependency
	StallLaunch     = sm.StallLaunch
	StallIdle       = sm.StallIdle
)

// Stalls holds scheduler cycles, indexed by [Stall].
type Stalls sm.Stalls

// Total returns the sum over all reasons.
func (s *Stalls) Total() int64 { return (*sm.Stalls)(s).Total() }

// MarshalJSON encodes the counts as an object keyed by reason.
func (s Stalls) MarshalJSON() ([]byte, error) { return marshalObject(sm.StallNames[:], s[:]) }

// UnmarshalJSON reads what MarshalJSON wrote.
func (s *Stalls) UnmarshalJSON(data []byte) error {
	return unmarshalObject(data, sm.StallNames[:], s[:])
}

// WarpStall says what a resident warp did in a cycle. Its String is its key in
// results, which is Nsight Compute's name for it.
type WarpStall = sm.WarpStall

// The warp's reasons.
const (
	WarpWait             = sm.WarpWait
	WarpBranchResolving  = sm.WarpBranchResolving
	WarpNoInstruction    = sm.WarpNoInstruction
	WarpShortScoreboard  = sm.WarpShortScoreboard
	WarpLongScoreboard   = sm.WarpLongScoreboard
	WarpMembar           = sm.WarpMembar
	WarpBarrier          = sm.WarpBarrier
	WarpMisc             = sm.WarpMisc
	WarpMathPipeThrottle = sm.WarpMathPipeThrottle
	WarpMIOThrottle      = sm.WarpMIOThrottle
	WarpLGThrottle       = sm.WarpLGThrottle
	WarpDispatchStall    = sm.WarpDispatchStall
	WarpNotSelected      = sm.WarpNotSelected
	WarpSelected         = sm.WarpSelected
	WarpDrain            = sm.WarpDrain
	WarpGMMA             = sm.WarpGMMA
)

// WarpStalls holds warp cycles, indexed by [WarpStall].
type WarpStalls sm.WarpStalls

// Total returns the sum over all reasons.
func (s *WarpStalls) Total() int64 { return (*sm.WarpStalls)(s).Total() }

// MarshalJSON encodes the counts as an object keyed by reason.
func (s WarpStalls) MarshalJSON() ([]byte, error) { return marshalObject(sm.WarpStallNames[:], s[:]) }

// UnmarshalJSON reads what MarshalJSON wrote.
func (s *WarpStalls) UnmarshalJSON(data []byte) error {
	return unmarshalObject(data, sm.WarpStallNames[:], s[:])
}
