package simcore

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/sm"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// plainSM is an SM written plainly: in every cycle it looks at every warp.
type plainSM struct {
	c     *Config
	t     *trace.Trace
	now   int64
	l1    *plainL1
	tally // of the current stage
	plainUnits

	schedulers             []*plainScheduler
	slots                  []*plainWarp
	blocks                 []*plainBlock
	codeArrive             map[uint32]int64
	codeOrder, codeEvicted []uint32
	lastRefetch            int64

	turn, launched                int
	age, launcherFree, storesDone int64
}

type plainBlock struct {
	launch            *plainLaunch
	warps             []*plainWarp
	arrived, expected [trace.Barriers]int
	busyUntil         int64
	plainMember
}

type plainWarp struct {
	slot                   int
	block                  *plainBlock
	age                    int64
	path                   []uint32
	stream                 []uint32
	results                [trace.Slots]wait
	others                 []wait // what else its next instruction waits for
	barrier                int    // -1 if it is not at one
	exited                 bool
	residentUntil          int64
	storesDone, copiesDone int64
	state                  WarpStall // in this cycle
	plainAsyncWarp
}

type wait struct {
	until  int64
	reason WarpStall
}

type plainScheduler struct {
	warps      []*plainWarp // resident, in no order
	pipes      [sm.UnitCount]*plainPipes
	collectors []int64
	last       *plainWarp
	position   int
	dispatchAt int64
	switching  bool
	issued     bool
}

type plainPipes struct {
	free    []int64
	started int64
}

func newPlainSM(c *Config, t *trace.Trace) *plainSM {
	o := &plainSM{c: c, t: t, slots: make([]*plainWarp, c.WarpSlots), codeArrive: map[uint32]int64{}}
	o.products, o.multiplying = map[*plainPipes][]*plainWork{}, map[*plainPipes]bool{}
	for i := range c.Schedulers {
		s := &plainScheduler{position: -1, collectors: make([]int64, c.OperandCollectors)}
		for _, u := range Units() {
			switch p := c.Pipelines(u); {
			case p.Pooled && i > 0:
				s.pipes[u] = o.schedulers[0].pipes[u]
			case p.Pooled:
				s.pipes[u] = &plainPipes{free: make([]int64, p.Count)}
			default:
				s.pipes[u] = &plainPipes{free: make([]int64, 1)}
			}
		}
		o.schedulers = append(o.schedulers, s)
	}

	return o
}

func (b *plainBlock) live() int {
	return count(b.warps, func(w *plainWarp) bool { return !w.exited })
}

func count[T any](items []T, matches func(T) bool) (n int) {
	for _, item := range items {
		if matches(item) {
			n++
		}
	}
	return n
}

func (o *plainSM) deadlocked() bool {
	return (len(o.events) == 0 || len(o.blocks) == 0) && !slices.ContainsFunc(o.blocks, func(b *plainBlock) bool {
		return b.live() == 0 || slices.ContainsFunc(b.warps, func(w *plainWarp) bool { return !w.exited && w.barrier < 0 && w.parked == nil })
	})
}

// retireBlocks frees the slots of the blocks that retire in this cycle, and returns those.
func (o *plainSM) retireBlocks() (retired []*plainBlock) {
	o.blocks = slices.DeleteFunc(o.blocks, func(b *plainBlock) bool {
		if !o.retires(b) {
			return false
		}
		for _, w := range b.warps {
			s := o.schedulers[w.slot%o.c.Schedulers]
			s.warps = slices.DeleteFunc(s.warps, func(other *plainWarp) bool { return other == w })
			o.slots[w.slot] = nil
		}
		b.retired, retired = true, append(retired, b)
		return true
	})
	return retired
}

func (o *plainSM) retires(b *plainBlock) bool {
	return b.live() == 0 && b.untimed == 0 && b.busyUntil+int64(o.c.BlockRetireCycles) <= o.now
}

func (o *plainSM) fits(l *plainLaunch) bool {
	free := o.c.capacity()
	for _, b := range o.blocks {
		free.Add(o.c.footprint(blockOf(b.launch.Launch)), -1)
	}
	held := count(o.blocks, func(b *plainBlock) bool { return b.launch == l })
	return l.next < l.GridBlocks && held < o.c.Occupancy(blockOf(l.Launch)).BlocksPerSM && free.Holds(o.c.footprint(blockOf(l.Launch)))
}

// launch starts the block with an index in its grid, which reaches the SM in the given cycle.
func (o *plainSM) launch(b *plainBlock, index int, arrives int64) {
	l := b.launch
	setUp := int64(l.WarpsPerBlock * o.c.WarpLaunchCycles)
	begin := max(o.now, arrives, o.launcherFree)
	o.launcherFree = begin + max(setUp, 1)
	b.busyUntil = begin + setUp + int64(o.c.BlockLaunchCycles)

	var free []int
	for slot, w := range o.slots {
		if w == nil && len(free) < l.WarpsPerBlock {
			free = append(free, slot)
		}
	}
	if o.c.RotateWarps {
		shift := o.launched % min(l.WarpsPerBlock, o.c.Schedulers)
		free = slices.Concat(free[shift:], free[:shift])
	}
	for i, work := range new(trace.BlockReader).Read(o.t, l.Launch, index) {
		w := &plainWarp{slot: free[i], block: b, age: o.age, barrier: -1, path: work.Path, stream: work.Stream}
		w.registers = l.Registers
		if w.exited = w.path[0] == 0; !w.exited {
			o.await(w, o.now-1, wait{b.busyUntil, WarpMisc})
		}
		o.age++
		o.slots[w.slot], b.warps = w, append(b.warps, w)
		s := o.schedulers[w.slot%o.c.Schedulers]
		s.warps = append(s.warps, w)
	}
	o.instructions += o.t.BlockCounts(l.Launch, index).Instructions
	o.blocks = append(o.blocks, b)
	o.launched++
}

func (o *plainSM) next(w *plainWarp) *trace.Op { return &o.t.Ops[w.path[0]] }

// await fetches the warp's next instruction after one that issued in cycle now.
func (o *plainSM) await(w *plainWarp, now int64, also ...wait) {
	op := o.next(w)
	w.others = append([]wait{{now + 1, WarpWait}}, also...)
	if op.Jump {
		w.others = append(w.others, wait{now + int64(o.c.BranchCycles), WarpBranchResolving})
	} else if o.t.Code[op.Inst].FollowsBranch {
		w.others = append(w.others, wait{now + int64(o.c.UntakenBranchCycles), WarpWait})
	}
	if o.c.PerfectICache {
		return
	}
	if _, ok := o.codeArrive[op.CodeLine]; !ok {
		capacity, arrives := o.c.ICacheKB*1024/trace.LineBytes, now+o.c.l2Cycles()
		for i := range min(o.c.FetchBufferLines, capacity) {
			line := op.CodeLine + uint32(i)
			if _, ok := o.codeArrive[line]; ok || int(line) > o.t.CodeLines {
				continue
			}
			if slices.Contains(o.codeEvicted, line) {
				o.lastRefetch = max(o.lastRefetch, now) + int64(ceilDiv(trace.LineBytes, o.c.FetchBytesPerCycle))
				arrives = max(arrives, o.lastRefetch, o.l1.fetchCode(int(line), now))
			}
			if len(o.codeOrder) == capacity {
				if !slices.Contains(o.codeEvicted, o.codeOrder[0]) {
					o.codeEvicted = append(o.codeEvicted, o.codeOrder[0])
				}
				delete(o.codeArrive, o.codeOrder[0])
				o.codeOrder = o.codeOrder[1:]
			}
			o.codeArrive[line], o.codeOrder = arrives, append(o.codeOrder, line)
			arrives += trace.LineBytes / trace.SectorBytes
		}
	}
	w.others = append(w.others, wait{o.codeArrive[op.CodeLine], WarpNoInstruction})
}

// lastWait returns, of the given waits and those for operands, the one that ends last.
func (o *plainSM) lastWait(w *plainWarp, others []wait) (last wait) {
	consider := func(x wait) {
		if x.until > last.until || x.until == last.until && x.reason > last.reason {
			last = x
		}
	}
	for _, x := range others {
		consider(x)
	}
	for slot, waits := 0, o.next(w).Waits; waits>>slot != 0; slot++ {
		if waits>>slot&1 != 0 {
			consider(w.results[slot])
		}
	}
	return last
}

// stateOf says what holds a running warp up, supposing that its scheduler does not issue.
func (o *plainSM) stateOf(w *plainWarp) WarpStall {
	if w.barrier >= 0 {
		return WarpBarrier
	}
	if w.parked != nil {
		return w.parkedFor
	}
	if last := o.lastWait(w, w.others); last.until > o.now {
		return last.reason
	}
	switch op := o.next(w); {
	case o.unitOf(op) != LSUUnit:
		return WarpMathPipeThrottle
	case op.Space == trace.NoSpace || op.Space == trace.Shared || op.Space == trace.Cluster:
		return WarpMIOThrottle
	default:
		return WarpLGThrottle
	}
}

func (o *plainSM) cycle() {
	o.handleEvents()
	var resident []*plainWarp
	for _, b := range o.blocks {
		for _, w := range b.warps {
			if !w.exited {
				w.state, resident = o.stateOf(w), append(resident, w)
			} else if w.residentUntil > o.now {
				w.state, resident = WarpDrain, append(resident, w)
			}
		}
	}
	for i, n := 0, o.c.Schedulers; i < n; i++ {
		o.schedule(o.schedulers[(firstScheduler(o.now, n)+i)%n])
	}
	for _, w := range resident {
		o.warpStalls[w.state]++
		o.resident++
	}
	for _, s := range o.schedulers {
		o.stalls[o.stallOf(s)]++
	}
}

// stallOf classifies a scheduler's cycle by the state at its end.
func (o *plainSM) stallOf(s *plainScheduler) Stall {
	if s.issued {
		return Issued
	}
	first := StallIdle
	for _, w := range s.warps {
		if w.exited {
			continue
		}
		state := o.stateOf(w)
		switch {
		case state <= WarpMisc:
			first = min(first, waitStalls[state])
		case state == WarpGMMA:
			first = min(first, StallMathPipe)
		case o.now < s.dispatchAt:
			first = StallDispatch
		case state == WarpMathPipeThrottle:
			first = min(first, StallMathPipe)
		default:
			first = min(first, StallMemoryPipe)
		}
	}
	return first
}

func (o *plainSM) unitOf(op *trace.Op) Unit {
	switch {
	case op.Class.IsAsync():
		return NoUnit
	case op.Space != trace.NoSpace:
		return LSUUnit
	case int(op.Class) >= trace.TableClasses:
		return NoUnit
	}
	unit := o.classOf(op).Unit
	if unit == IntUnit && o.c.IntPipeline == IntShared {
		return FP32Unit
	}
	return unit
}

func (o *plainSM) unitIsFree(s *plainScheduler, w *plainWarp) bool {
	switch unit := o.unitOf(o.next(w)); {
	case unit == NoUnit:
		return true
	case len(s.collectors) > 0:
		return slices.Min(s.collectors) <= o.now
	default:
		return slices.Min(s.pipes[unit].free) <= o.now
	}
}

// collectorRanks orders the units' claims to a collector that has just come free.
var collectorRanks = [sm.UnitCount]uint8{FP32Unit: 5, SFUUnit: 4, LSUUnit: 3, FP64Unit: 2, IntUnit: 1, TensorUnit: 1, BranchUnit: 1}

func (o *plainSM) schedule(s *plainScheduler) {
	s.issued = false
	var ready, eligible []*plainWarp
	for _, w := range s.warps {
		if !w.exited && w.state > WarpMisc && w.state != WarpGMMA {
			if ready = append(ready, w); o.unitIsFree(s, w) {
				eligible = append(eligible, w)
			}
		}
	}
	mark := func(warps []*plainWarp, state WarpStall) {
		for _, w := range warps {
			w.state = state
		}
	}
	if o.now < s.dispatchAt {
		mark(ready, WarpDispatchStall)
		return
	}
	if len(s.collectors) > 0 && slices.Min(s.collectors) == o.now && !s.switching {
		rank := func(w *plainWarp) uint8 { return collectorRanks[o.unitOf(o.next(w))] }
		var highest uint8
		for _, w := range eligible {
			highest = max(highest, rank(w))
		}
		eligible = slices.DeleteFunc(eligible, func(w *plainWarp) bool { return rank(w) != 0 && rank(w) < highest })
	}
	if len(eligible) == 0 || s.switching && !slices.Contains(eligible, s.last) {
		return
	}
	w := o.pick(s, eligible)
	s.switching = o.c.WarpSwitchCycles > 0 && w != s.last
	s.last, s.position = w, w.slot/o.c.Schedulers
	if s.switching {
		s.dispatchAt = o.now + int64(o.c.WarpSwitchCycles)
		mark(ready, WarpDispatchStall)
		return
	}
	mark(eligible, WarpNotSelected)
	w.state, s.issued, s.dispatchAt = WarpSelected, true, o.now+int64(o.c.IssueInterval)

	last := o.next(w)
	o.execute(s, w)
	if o.c.DualIssue && last.Class != trace.Barrier && !last.Class.IsAsync() && o.canPair(s, w) {
		last = o.next(w)
		o.execute(s, w)
	}
	if last.Class.IsAsync() {
		o.executeAsync(s, w, &o.t.Code[last.Inst])
	} else if w.barrier < 0 {
		o.goOn(w)
	}
	o.releaseBarriers(w.block)
}

func (o *plainSM) pick(s *plainScheduler, eligible []*plainWarp) *plainWarp {
	if (s.switching || o.c.Policy == GreedyThenOldest) && slices.Contains(eligible, s.last) {
		return s.last
	}
	if o.c.Policy == GreedyThenOldest || o.c.Policy == OldestFirst {
		return slices.MinFunc(eligible, func(a, b *plainWarp) int { return int(a.age - b.age) })
	}
	group := sm.MaxWarps
	if o.c.Policy == TwoLevel {
		group = o.c.FetchGroup
	}
	last := (s.position + sm.MaxWarps) % sm.MaxWarps
	turn := func(w *plainWarp) int {
		position := w.slot / o.c.Schedulers
		return (position/group-last/group+sm.MaxWarps)%sm.MaxWarps*sm.MaxWarps + (position-last-1+sm.MaxWarps)%sm.MaxWarps
	}
	return slices.MinFunc(eligible, func(a, b *plainWarp) int { return turn(a) - turn(b) })
}

func (o *plainSM) canPair(s *plainScheduler, w *plainWarp) bool {
	op := o.next(w)
	arrives, cached := o.codeArrive[op.CodeLine]
	fetched := o.c.PerfectICache || cached && arrives <= o.now
	delayed := op.Jump || o.t.Code[op.Inst].FollowsBranch && o.c.UntakenBranchCycles > 1
	return op.Class != trace.End && !delayed && fetched && o.unitIsFree(s, w) && o.lastWait(w, nil).until <= o.now
}

// timingOf returns an op's result, counted from its start, and how long it holds its pipeline.
func (o *plainSM) timingOf(op *trace.Op) (result wait, interval int64) {
	if op.Class == trace.MBarrier {
		return wait{int64(max(o.c.MBarrierLatency, 1)), WarpShortScoreboard}, 0
	}
	if op.Space != trace.NoSpace && !op.Class.IsAsync() {
		return wait{}, int64(ceilDiv(o.c.WarpSize, o.c.LSULanes))
	}
	if int(op.Class) >= trace.TableClasses {
		return wait{1, WarpWait}, 0
	}
	class, unit := o.classOf(op), o.unitOf(op)
	pipes := o.c.Pipelines(unit)
	latency, cycles := pipes.Latency, class.Interval
	if op.Class == trace.Uniform && o.c.UniformDatapath {
		latency = o.c.UniformLatency
	}
	if class.Latency > 0 {
		latency = class.Latency
	}
	switch {
	case unit == NoUnit:
		cycles = 0
	case cycles == 0 && op.Class == trace.Tensor && unit == TensorUnit:
		cycles = max(ceilDiv(int(o.t.Code[op.Inst].Work), max(pipes.Lanes/(1+class.ExtraPasses), 1)), 1)
		latency += cycles
	case cycles == 0:
		cycles = ceilDiv(o.c.WarpSize, pipes.Lanes) * (1 + class.ExtraPasses)
	}
	if unit != NoUnit {
		cycles = max(cycles, o.operandCycles(op))
	}
	if o.t.Code[op.Inst].SetsGuard {
		latency += o.c.GuardLatency
	}
	result.until = int64(latency + class.ExtraLatency)
	if unit == LSUUnit || unit == SFUUnit || op.Class == trace.Shuffle {
		result.reason = WarpShortScoreboard
	}
	return result, int64(cycles)
}

func (o *plainSM) classOf(op *trace.Op) Class {
	if op.Class == trace.Uniform && !o.c.UniformDatapath {
		return o.c.Classes.classes[trace.IntAdd]
	}
	return o.c.Classes.classes[op.Class]
}

// operandCycles reads an op's registers cycle by cycle, each bank giving as many as it has ports.
func (o *plainSM) operandCycles(op *trace.Op) (cycles int) {
	wanted := map[uint8]bool{}
	for _, source := range o.t.Code[op.Inst].Sources {
		for i := range source.Count {
			if !o.c.ReuseCache || !source.Reused {
				wanted[source.Register+i] = true
			}
		}
	}
	for ; len(wanted) > 0; cycles++ {
		given := map[int]int{}
		for register := range wanted {
			if bank := int(register) % o.c.RegisterBanks; given[bank] < o.c.RegisterBankPorts {
				given[bank]++
				delete(wanted, register)
			}
		}
	}
	return cycles
}

func earliest(times []int64) *int64 { return &times[slices.Index(times, slices.Min(times))] }

func (o *plainSM) execute(s *plainScheduler, w *plainWarp) {
	op := o.next(w)
	w.path = w.path[1:]
	unit, start := o.unitOf(op), o.now
	result, interval := o.timingOf(op)
	pipe := new(int64)
	if unit != NoUnit {
		pipes := s.pipes[unit]
		pipe = earliest(pipes.free)
		if len(s.collectors) > 0 {
			start = max(o.now, *pipe)
			*earliest(s.collectors), pipes.started = max(o.now, pipes.started)+1, start
		}
	}
	*pipe = start + interval
	result.until += start

	switch {
	case op.Class.IsAsync():
	case op.Space != trace.NoSpace:
		header := trace.Header(w.stream[0])
		var room int64
		result.until, room = o.l1.access(op, header, w.stream[1:][:header.Lines()], w.slot, start)
		w.stream = w.stream[1+header.Lines():]
		*pipe, result.reason = max(*pipe, room), WarpLongScoreboard
		if op.Space == trace.Cluster {
			result.reason = WarpShortScoreboard
		}
		switch {
		case op.Space == trace.Shared:
			result.reason = WarpShortScoreboard
		case op.Class == trace.AsyncCopy:
			w.copiesDone = max(w.copiesDone, result.until)
		case op.Class != trace.Load:
			w.storesDone = max(w.storesDone, result.until)
		}
	case op.Class == trace.AsyncCommit:
		result = wait{max(w.copiesDone, result.until), WarpLongScoreboard}
	case op.Class == trace.Fence:
		result = wait{max(w.storesDone, w.copiesDone, result.until), WarpMembar}
	case op.Class == trace.Barrier:
		arrival := trace.Arrival(w.stream[0])
		w.stream = w.stream[1:]
		w.block.arrived[arrival.ID()]++
		w.block.expected[arrival.ID()] = arrival.Warps()
		if result = (wait{}); arrival.Waits() {
			w.barrier = arrival.ID()
		} else {
			o.releaseBarriers(w.block)
		}
	}
	w.results[op.Post] = result
}

// goOn has a warp wait for its next instruction, or exit.
func (o *plainSM) goOn(w *plainWarp, also ...wait) {
	if o.next(w).Class != trace.End {
		o.await(w, o.now, also...)
		return
	}
	w.exited, w.residentUntil = true, o.now+1
	if o.c.RetireWaitsForStores {
		w.residentUntil = max(w.residentUntil, w.storesDone)
	}
	w.block.busyUntil = max(w.block.busyUntil, w.residentUntil-1)
	o.storesDone = max(o.storesDone, w.storesDone)
	if w.block.clusterBarrier.leave(w, o.now); w.block.live() == 0 {
		w.block.launch.barrier.leave(w.block, o.now)
	}
	o.releaseBarriers(w.block)
}

func (o *plainSM) releaseBarriers(b *plainBlock) {
	for id := range b.arrived {
		waits := func(w *plainWarp) bool { return w.barrier == id }
		if b.arrived[id] == 0 {
			continue
		}
		expected := b.expected[id]
		if expected == 0 {
			expected = b.live()
		}
		if b.arrived[id] < expected && count(b.warps, waits) < b.live() {
			continue
		}
		b.arrived[id] = 0
		for _, w := range b.warps {
			if waits(w) {
				w.barrier = -1
				o.goOn(w, wait{o.now + int64(o.c.BarrierCycles), WarpBarrier})
			}
		}
	}
}

var waitStalls = [...]Stall{
	WarpWait: StallDependency, WarpBranchResolving: StallFetch, WarpNoInstruction: StallFetch,
	WarpShortScoreboard: StallShared, WarpLongScoreboard: StallMemory, WarpMembar: StallMemory,
	WarpBarrier: StallBarrier, WarpMisc: StallLaunch,
}

func firstScheduler(cycle int64, schedulers int) int {
	return int(uint64(cycle) * 0x9e3779b97f4a7c15 >> 32 * uint64(schedulers) >> 32)
}
