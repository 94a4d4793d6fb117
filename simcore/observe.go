package simcore

import (
	"context"

	"github.com/smfarm/smfarm/simcore/internal/sm"
	"github.com/smfarm/smfarm/simcore/trace"
)

// Issue is one warp instruction as it issues.
type Issue struct {
	Cycle       int64
	Scheduler   int
	Slot        int // the warp slot
	Launch      int // in the workload
	Kernel      string
	Block       int // in the grid
	Warp        int // in the block
	Instruction Instruction
	// Stalls are the warp's cycles since its last issue, this cycle included. In
	// time they come in the order of their reasons. The second instruction of a
	// dual issue has none.
	Stalls WarpStalls
}

// Instruction is a static instruction of a trace.
type Instruction struct {
	ID   int // dense from 1 within the trace
	File string
	Line int
	Text string
}

// Observe is [Run], and calls visit for each instruction of the SM that finishes last,
// in the order of issue; of an estimated result, for those that were timed.
// The Issue is valid only during the call. Observing changes no result, but it
// takes a few times as long.
func Observe(ctx context.Context, cfg Config, t *trace.Trace, visit func(*Issue)) (Result, error) {
	s := simulators.Get().(*simulator)
	var issue Issue
	s.observe = func(i *sm.Issue) {
		inst := &t.Recorded().Code[i.Inst]
		issue = Issue{
			Cycle: i.Cycle, Scheduler: i.Scheduler, Slot: i.Slot, Stalls: WarpStalls(i.Stalls),
			Launch: i.Block.Launch, Kernel: t.Recorded().Launches[i.Block.Launch].Kernel, Block: i.Block.Index, Warp: i.Warp,
			Instruction: Instruction{ID: int(i.Inst), File: inst.File, Line: inst.Line, Text: inst.Text},
		}
		visit(&issue)
	}
	result, err := s.run(ctx, &cfg, t, nil)
	s.release()
	return result, err
}
