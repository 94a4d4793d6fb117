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
	visit func(*Issue)
	warps [maxWarps]observed
	issue Issue
}

// observed is a warp's time since its last issue.
type observed struct {
	since  int64
	stalls WarpStalls
}

// passOver moves cycles of a ready warp from its pipeline to another reason.
func (o *observer) passOver(w *warp, reason WarpStall, cycles int64) {
	stalls := &o.warps[w.slot].stalls
	stalls[reason] += cycles
	stalls[w.next.throttle()] -= cycles
}

// issuing reports the warp that a scheduler has chosen.
func (o *observer) issuing(m *sm, w *warp, now int64) {
	t := &o.warps[w.slot]
	t.stalls[w.next.throttle()] += now - w.ready.cycle()
	t.stalls[w.ready.reason()] += now - t.since - t.stalls.Total()
	t.stalls[WarpSelected]++
	o.report(m, w, now)
}

func (o *observer) report(m *sm, w *warp, now int64) {
	b, id := &m.blocks[w.block], m.current(w).Inst
	inst := &m.trace.Code[id]
	o.issue = Issue{
		Cycle: now, Scheduler: int(w.scheduler), Slot: int(w.slot),
		Launch: b.launch, Kernel: m.trace.Launches[b.launch].Kernel, Block: b.index, Warp: b.indexOf(w),
		Instruction: Instruction{ID: int(id), File: inst.File, Line: inst.Line, Text: inst.Text},
		Stalls:      o.warps[w.slot].stalls,
	}
	o.warps[w.slot] = observed{since: now + 1}
	o.visit(&o.issue)
}
