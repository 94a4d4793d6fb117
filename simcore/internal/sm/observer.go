package sm

import "math/bits"

// Issue is one warp instruction as it issues.
type Issue struct {
	Cycle           int64
	Scheduler, Slot int
	Block           Block
	Warp            int    // in the block
	Inst            uint32 // in the trace's code
	// Stalls are the warp's cycles since its last issue, this cycle included.
	Stalls WarpStalls
}

// Work is the time for which an asynchronous unit is busy with a warp's instruction.
type Work struct {
	Start, End int64
	Scheduler  int // of the warp
	Block      Block
	Warp       int
	Inst       uint32 // index into Trace.Code
}

// ObserveWork has an SM that is observed also call visit for each product and copy.
func (m *SM) ObserveWork(visit func(*Work)) {
	if m.observer != nil {
		m.observer.visitWork = visit
	}
}

func (o *observer) reportWork(a *asyncWarp, inst uint32, start, end int64) {
	if o.visitWork != nil {
		o.visitWork(&Work{start, end, int(a.scheduler), a.member.block.Block, a.index, inst})
	}
}

// Observe has the SM call visit for each instruction, until it is Reset or visit
// is nil. It must have no blocks. The Issue is valid only during the call.
func (m *SM) Observe(visit func(*Issue)) {
	m.observed, m.observer = visit != nil, nil
	if m.observed {
		m.observer = &observer{visit: visit}
	}
}

type observer struct {
	visit     func(*Issue)
	visitWork func(*Work)
	warps     [MaxWarps]observed
	issue     Issue
}

// observed is a warp's time since its last issue.
type observed struct {
	since  int64
	stalls WarpStalls
}

// throttle returns the stall of a ready warp that the op's pipeline holds up.
func (o *action) throttle() WarpStall {
	switch o.queue {
	case mioQueue:
		return WarpMIOThrottle
	case lgQueue:
		return WarpLGThrottle
	default:
		return WarpMathPipeThrottle
	}
}

// passOver moves cycles of some ready warps of a group from their pipelines to another reason.
//
//asmgen:go
func (o *observer) passOver(s *scheduler, group int, warps uint64, reason WarpStall, cycles int64) {
	for ; warps != 0; warps &= warps - 1 {
		w := &s.warps[groupSize*group+bits.TrailingZeros64(warps)]
		stalls := &o.warps[w.slot].stalls
		stalls[reason] += cycles
		stalls[w.next.throttle()] -= cycles
	}
}

// issuing reports the warp that a scheduler has chosen.
//
//asmgen:go
func (o *observer) issuing(m *SM, s *scheduler, w *warp, now int64) {
	for i := range m.groups {
		o.passOver(s, i, s.view.Eligible[i]&s.groups[i].ready, WarpNotSelected, 1)
	}
	t := &o.warps[w.slot]
	t.stalls[w.next.throttle()] += now - w.ready.cycle()
	t.stalls[w.ready.reason()] += now - t.since - t.stalls.Total()
	t.stalls[WarpSelected]++
	o.report(m, w, now)
}

func (o *observer) report(m *SM, w *warp, now int64) {
	b := m.blocks[w.block]
	o.issue = Issue{
		Cycle: now, Scheduler: int(w.scheduler), Slot: int(w.slot), Block: b.Block, Warp: b.indexOf(w),
		Inst: m.current(w).Inst, Stalls: o.warps[w.slot].stalls,
	}
	o.warps[w.slot] = observed{since: now + 1}
	o.visit(&o.issue)
}
