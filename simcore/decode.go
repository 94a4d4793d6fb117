package simcore

import (
	"math/bits"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/memory"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// op is a trace.Op with the design's timing filled in.
type op struct {
	action
	gate
}

// gate is the part of an op that says when it is ready.
type gate struct {
	wait    [2]uint8 // scoreboard slots; slot 0 is always ready
	chained int8     // all ones if it also waits for the instruction just before
	joins   uint8    // a copy of the action's line, which the assembly needs before it has the action
	floor   int32    // a moment: the least wait after the instruction before
	// code is its line in the instruction cache. It is one that is always absent for an op
	// that ends the path or has more waits than fit, so one test finds all rare cases.
	code  uint32
	index uint32 // of its op
}

// action is the part of an op that issuing it needs.
type action struct {
	interval  int32 // cycles that it holds its pipeline
	result    int32 // a moment, counted from its start in the pipeline
	post      uint8
	kind      kind
	line      uint8 // in which ready warps wait for its pipeline
	unit      Unit
	route     memory.Route
	collected bool // it goes through an operand collector
	accesses  bool // it goes to the memory system
	more      bool // its issue needs finishing
}

// kind says what issuing an op takes beyond reserving a pipeline and making its access.
type kind uint8

const (
	plain kind = iota
	storing
	copying
	committing
	fencing
	arriving
	ending
)

// Warps stand in a line for the unit of their next instruction, numbered as the
// unit is. The load/store unit has a second line, which warp stalls tell apart.
const (
	freeLine  = uint8(NoUnit)
	mioLine   = uint8(LSUUnit)
	lgLine    = uint8(unitCount)
	lineCount = 16
)

// throttle returns the stall of a ready warp that the action's pipeline holds up.
func (a *action) throttle() WarpStall {
	switch a.line {
	case mioLine:
		return WarpMIOThrottle
	case lgLine:
		return WarpLGThrottle
	default:
		return WarpMathPipeThrottle
	}
}

// decode resolves the trace's ops for the machine.
func (m *sm) decode() {
	m.ops = slices.Grow(m.ops[:0], len(m.trace.Ops))[:len(m.trace.Ops)]
	m.rareUnits = false
	for i := range m.ops {
		o := m.decodeOp(&m.trace.Ops[i])
		if o.line = uint8(o.unit); o.accesses && o.route != memory.SharedAccess {
			o.line = lgLine
		}
		o.collected = m.collectors > 0 && o.unit != NoUnit
		o.more = o.kind != plain && !o.accesses || m.pools[o.unit] > 1 || m.collectors > 2 || m.dualIssue
		o.joins, o.index = o.line, uint32(i)
		m.ops[i] = o
		m.rareUnits = m.rareUnits || o.unit == FP64Unit || o.unit == TensorUnit
	}
}

func (m *sm) decodeOp(t *trace.Op) op {
	const nextCycle = 1 << reasonBits
	o := op{gate: gate{floor: nextCycle}, action: action{post: t.Post, result: nextCycle}}
	if t.Jump {
		o.floor = int32(at(m.branchCycles, WarpBranchResolving))
	}
	if t.Chain != 0 {
		o.chained = -1
	}
	waits := t.Waits &^ (1 << t.Chain)
	for i := 0; i < len(o.wait) && waits != 0; i++ {
		o.wait[i] = uint8(bits.TrailingZeros64(waits))
		waits &= waits - 1
	}
	if o.code = m.codeLine(t); waits != 0 || t.Class == trace.End {
		o.code = m.icache.missing
	}

	inst := &m.trace.Code[t.Inst]
	switch t.Class {
	case trace.Load, trace.Store, trace.Atomic, trace.AsyncCopy:
		m.decodeAccess(&o, t, inst)
	case trace.AsyncCommit:
		o.kind = committing
	case trace.AsyncWait:
	case trace.Fence:
		o.kind = fencing
	case trace.Barrier:
		o.kind = arriving
	case trace.End:
		o.kind = ending
	default:
		timing := m.classes[t.Class]
		if t.Class == trace.Tensor && m.tensorFMAs > 0 {
			timing.interval = min(max(ceilDiv(int64(inst.Work), m.tensorFMAs), 1), 1<<24)
			timing.latency += timing.interval
		}
		reason := WarpWait
		if timing.unit == LSUUnit || timing.unit == SFUUnit || t.Class == trace.Shuffle {
			reason = WarpShortScoreboard
		}
		o.unit, o.interval, o.result = timing.unit, int32(timing.interval), int32(at(timing.latency, reason))
	}
	return o
}

func (m *sm) decodeAccess(o *op, t *trace.Op, inst *trace.Inst) {
	o.unit, o.interval = LSUUnit, int32(m.lsuInterval)
	o.route = m.memory.RouteOf(t, inst.BypassL1)
	o.accesses, o.result = true, int32(WarpLongScoreboard)
	switch {
	case o.route == memory.SharedAccess:
		o.result = int32(WarpShortScoreboard)
	case t.Class == trace.AsyncCopy:
		o.kind = copying
	case t.Class != trace.Load:
		o.kind = storing
	}
}
