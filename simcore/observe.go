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
	// time they come in the order of their reasons, but WarpGMMA comes first. The
	// second instruction of a dual issue has none.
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
	return Observer{Issue: visit}.Run(ctx, cfg, t)
}

// Operation is a matrix product or a bulk copy, while it keeps an asynchronous unit busy.
type Operation struct {
	Start, End int64
	Copy       bool // the unit is the copy engine, and otherwise a tensor unit
	// These are of the warp that issued it, as in an [Issue].
	Scheduler   int
	Launch      int
	Kernel      string
	Block, Warp int
	Instruction Instruction
}

// Observer watches the SM that finishes last. Either function may be nil, and its
// argument is valid only during the call.
type Observer struct {
	Issue func(*Issue)
	// Operation gets each unit's operations in the order of their starts.
	Operation func(*Operation)
}

// Run is [Observe] for both kinds of event.
func (o Observer) Run(ctx context.Context, cfg Config, t *trace.Trace) (Result, error) {
	s := simulators.Get().(*simulator)
	var issue Issue
	s.hooks.Observe = func(i *sm.Issue) {
		if o.Issue == nil {
			return
		}
		issue = Issue{
			Cycle: i.Cycle, Scheduler: i.Scheduler, Slot: i.Slot, Stalls: WarpStalls(i.Stalls),
			Launch: i.Block.Launch, Kernel: t.Recorded().Launches[i.Block.Launch].Kernel, Block: i.Block.Index, Warp: i.Warp,
			Instruction: instructionOf(t, i.Inst),
		}
		o.Issue(&issue)
	}
	if o.Operation != nil {
		s.hooks.ObserveWork = func(w *sm.Work) {
			o.Operation(&Operation{
				Start: w.Start, End: w.End, Copy: t.Recorded().Code[w.Inst].Class.IsBulk(), Scheduler: w.Scheduler,
				Launch: w.Block.Launch, Kernel: t.Recorded().Launches[w.Block.Launch].Kernel, Block: w.Block.Index, Warp: w.Warp,
				Instruction: instructionOf(t, w.Inst),
			})
		}
	}
	result, err := s.run(ctx, &cfg, t, nil)
	s.release()
	return result, err
}

func instructionOf(t *trace.Trace, index uint32) Instruction {
	inst := &t.Recorded().Code[index]
	return Instruction{ID: int(index), File: inst.File, Line: inst.Line, Text: inst.Text}
}
