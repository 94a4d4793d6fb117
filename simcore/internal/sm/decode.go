package sm

import (
	"math/bits"

	"github.com/smfarm/smfarm/simcore/internal/memory"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// Program is a trace's ops with a design's timing filled in. All SMs of a chip share it.
type Program struct {
	trace     *trace.Trace
	ops       []op
	rareUnits bool // it uses fp64 or tensor units
}

// op is a decoded instruction.
type op struct {
	readiness
	action
}

// readiness is the part of an op that says when it is ready.
type readiness struct {
	waits   [2]uint8 // scoreboard slots
	chained int8     // all ones if it waits for the instruction just before as well
	// floor is a moment: the least wait after the issue of the instruction before. For an
	// op that ends the path or has more waits than fit, it is beyond the wheel's reach
	// instead, so that one test finds all rare cases.
	floor    int32
	codeLine uint32 // in the instruction cache
	index    uint32 // of the op
}

// action is the part of an op that issuing it needs.
type action struct {
	interval  int32 // cycles that it holds its pipeline
	result    int32 // a moment: its write-back, counted from its start in the pipeline
	post      uint8 // the scoreboard slot for that
	queue     uint8
	unit      Unit
	kind      kind
	route     memory.Route
	collected bool // it goes through an operand collector
	accesses  bool // it goes to the memory system
	irregular bool // it needs finishIssue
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
	asynchronous
	ending
)

// Decode resolves a trace's ops for a design, reusing the program's storage.
func (p *Program) Decode(t *trace.Trace, design *Params, mem *memory.Params) {
	*p = Program{trace: t, ops: resize(p.ops, len(t.Ops))}
	for i := range p.ops {
		o := op{readiness{index: uint32(i)}, action{post: t.Ops[i].Post}}
		p.decodeReadiness(&o.readiness, design)
		p.decodeIssue(&o, design, mem)
		o.collected = design.Collectors > 0 && o.unit != NoUnit
		o.irregular = o.kind != plain && !o.accesses || design.Pools[o.unit] > 1 || design.Collectors > 2 || design.DualIssue
		p.ops[i] = o
		p.rareUnits = p.rareUnits || o.unit == FP64Unit || o.unit == TensorUnit
	}
}

func (p *Program) decodeReadiness(r *readiness, design *Params) {
	source := &p.trace.Ops[r.index]
	if design.ICacheLines > 0 {
		r.codeLine = source.CodeLine
	}
	waits := source.Waits
	if source.Chain != 0 {
		r.chained, waits = -1, waits&^(1<<source.Chain)
	}
	for i := 0; i < len(r.waits) && waits != 0; i++ {
		r.waits[i] = uint8(bits.TrailingZeros64(waits))
		waits &= waits - 1
	}
	r.floor = int32(p.fetchDelay(source, design))
	if waits != 0 || source.Class == trace.End {
		r.floor = int32(at(horizon, 0))
	}
}

func (p *Program) decodeIssue(o *op, design *Params, mem *memory.Params) {
	source := &p.trace.Ops[o.index]
	inst := &p.trace.Code[source.Inst]
	o.result = int32(at(1, WarpWait))
	switch source.Class {
	case trace.Load, trace.Store, trace.Atomic, trace.AsyncCopy:
		o.decodeAccess(source.Class, mem.RouteOf(source, inst.BypassL1), design)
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
		if source.Class.IsAsync() {
			o.decodeAsync(source.Class, design)
			return
		}
		o.decodeArithmetic(source.Class, int64(inst.Work), design)
		if inst.SetsGuard {
			o.result += int32(at(design.GuardLatency, 0))
		}
		if o.unit != NoUnit {
			o.interval = max(o.interval, int32(design.Registers.readCycles(&inst.Sources)))
		}
	}
}

func (o *action) decodeArithmetic(class trace.Class, work int64, design *Params) {
	timing := design.TimingOf(class, work)
	reason := WarpWait
	if timing.Unit == LSUUnit || timing.Unit == SFUUnit || class == trace.Shuffle {
		reason = WarpShortScoreboard
	}
	o.unit, o.queue, o.interval, o.result = timing.Unit, uint8(timing.Unit), int32(timing.Interval), int32(at(timing.Latency, reason))
}

// decodeAsync needs no unit: the instruction only passes through the scheduler to a queue.
func (o *action) decodeAsync(class trace.Class, design *Params) {
	if o.kind = asynchronous; class == trace.MBarrier {
		o.result = int32(at(max(design.Async.MBarrierLatency, 1), WarpShortScoreboard))
	}
}

func (o *action) decodeAccess(class trace.Class, route memory.Route, design *Params) {
	o.unit, o.queue, o.interval = LSUUnit, lgQueue, int32(design.LSUInterval)
	o.accesses, o.route, o.result = true, route, int32(WarpLongScoreboard)
	switch {
	case route == memory.SharedAccess:
		o.queue, o.result = mioQueue, int32(WarpShortScoreboard)
	case route == memory.Remote:
		if o.queue, o.result = mioQueue, int32(WarpShortScoreboard); class != trace.Load {
			o.kind = storing
		}
	case class == trace.AsyncCopy:
		o.kind = copying
	case class != trace.Load:
		o.kind = storing
	}
}
