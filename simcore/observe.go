package simcore

import (
	"context"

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

// Observe is [Run], and calls visit for each instruction in the order of issue.
// The Issue is valid only during the call. Observing changes no result, but it
// takes a few times as long.
func Observe(ctx context.Context, cfg Config, t *trace.Trace, visit func(*Issue)) (Result, error) {
	s := simulators.Get().(*simulator)
	s.sm.observer = &observer{visit: visit}
	result, err := s.run(ctx, &cfg, t, nil)
	s.release()
	return result, err
}

type observer struct {
	visit  func(*Issue)
	stalls [maxWarps]WarpStalls // by slot, since the warp's last issue
	issue  Issue
}

// issuing reports the warp that a scheduler has chosen.
func (o *observer) issuing(m *sm, w *warp, now int64) {
	o.stalls[w.slot][m.ops[w.op].throttle] += now - w.readyAt
	o.stalls[w.slot][WarpSelected]++
	o.report(m, w, now)
}

func (o *observer) report(m *sm, w *warp, now int64) {
	b, id := &m.blocks[w.block], m.tape.Ops[w.op].Inst
	inst := &m.tape.Code[id]
	o.issue = Issue{
		Cycle: now, Scheduler: int(w.scheduler), Slot: int(w.slot),
		Launch: b.launch, Kernel: m.tape.Launches[b.launch].Kernel, Block: b.index, Warp: b.indexOf(w),
		Instruction: Instruction{ID: int(id), File: inst.File, Line: inst.Line, Text: inst.Text},
		Stalls:      o.stalls[w.slot],
	}
	o.stalls[w.slot] = WarpStalls{}
	o.visit(&o.issue)
}
