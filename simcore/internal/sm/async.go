package sm

import (
	"fmt"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// This file joins warps to the asynchronous units. Unlike a load's, the end of such a unit's work
// is not known when it issues. So the units advance by events, and a warp that waits for one is
// parked until an event lets it go on. A trace without such instructions runs none of this.

// AsyncParams describes the asynchronous units. Times are in cycles.
type AsyncParams struct {
	TensorQueue               int // products that can wait for a tensor unit
	TensorFMAs, TensorLatency int64

	CopyQueue                                 int // copies that can wait for the copy engine
	CopyLineTicks                             int64
	CopyInterval, CopyLatency, MapLatency     int64
	Multicast                                 bool
	MulticastLatency                          int64
	MBarrierLatency, ClusterLatency, GridTrip int64
}

// asyncUnits is the state of the units.
type asyncUnits struct {
	events       events
	tensorQueues [(MaxSchedulers + 1) * UnitCount]queue[product] // by pipeline
	copier       copyEngine
}

func (u *asyncUnits) resetAsyncUnits() {
	clear(u.events.heap)
	u.events.heap = u.events.heap[:0]
	for i := range u.tensorQueues {
		u.tensorQueues[i].reset()
	}
	u.copier.requests.reset()
	u.copier = copyEngine{requests: u.copier.requests, lines: u.copier.lines}
}

// member is the asynchronous side of a block. Messages from other SMs may reach it before the
// block is launched and after it has retired, so it is not part of a block slot.
type member struct {
	sm      *SM
	block   *block // once it is launched
	retired bool
	slot    uint8 // of the block
	cluster *Cluster
	rank    int
	warps   []asyncWarp // by index in the block
	// unfinished counts its products and copies that units still have to take up. It retires only after them.
	unfinished int

	mbarriers      []mbarrier
	spareRegisters int // for a warp's threads, each

	// The uses of the barriers that have ended, as far as this SM has heard, and that of the grid's at which it arrived last.
	clusterReleases, gridReleases, gridArrival uint32
}

// asyncWarp is the asynchronous side of a warp.
type asyncWarp struct {
	*warp
	member *member
	group  *warpgroup
	index  int // in the block

	products, stores, storeReads groups
	partsTaken                   int64  // of its products, by a tensor unit
	registers                    int    // of each thread
	clusterArrival               uint32 // the use of the barrier at which it arrived last

	// Its latest asynchronous instruction, with the words after its header, and its place in a unit's queue.
	inst     instruction
	operands []uint32
	place    int64
	parked   bool
}

// instruction is an entry of Trace.Code.
type instruction struct {
	*trace.Inst
	index uint32
}

// issueAsync does the work of an asynchronous instruction, and reports whether the warp is still to be advanced.
func (m *SM) issueAsync(s *scheduler, w *warp, now int64) bool {
	b := m.blocks[w.block]
	a := &b.member.warps[b.indexOf(w)]
	index := m.current(w).Inst
	a.inst = instruction{&m.program.trace.Code[index], index}
	if class := a.inst.Class; class.IsBulk() || class == trace.MBarrier {
		words := trace.Header(w.stream[w.consumed]).Lines()
		a.operands, w.consumed = w.stream[w.consumed+1:][:words], w.consumed+1+words
	}
	m.startAsync(s, a, now)
	if m.program.ops[w.following.index].kind == ending {
		return true
	}
	if ready, ok := m.proceed(a, now); ok {
		m.advance(s, w, now, ready)
	} else {
		a.parked = true
		m.park(w, now, parkedReason(a.inst.Class))
	}
	return false
}

func (m *SM) startAsync(s *scheduler, a *asyncWarp, now int64) {
	switch a.inst.Class {
	case trace.AsyncTensor:
		m.queueProduct(s.pipes[TensorUnit], a, now)
	case trace.TensorCommit:
		a.products.commit(now)
	case trace.BulkLoad, trace.BulkPrefetch, trace.BulkStore, trace.BulkReduce, trace.BulkToPeer:
		m.queueCopies(a, now)
	case trace.BulkCommit:
		a.stores.commit(now)
		a.storeReads.commit(now)
	case trace.MBarrier:
		m.sendSignals(a, now)
	case trace.ClusterArrive:
		a.member.cluster.barrier.arrive(&a.clusterArrival, max(now, a.storesDone))
	case trace.GridArrive:
		a.member.cluster.grid.barrier.arrive(&a.member.gridArrival, max(now, a.storesDone))
	case trace.SetRegisters:
		m.releaseRegisters(a, now)
	default: // it only waits
	}
}

// proceed lets a warp go on from its asynchronous instruction if it can in cycle now,
// and then returns the earliest time for its next.
func (m *SM) proceed(a *asyncWarp, now int64) (ready moment, ok bool) {
	var cycle int64
	switch class, inFlight := a.inst.Class, int(a.inst.Work); class {
	case trace.AsyncTensor:
		ok = m.tensorQueues[m.schedulers[a.scheduler].pipes[TensorUnit]].admits(a.place, m.params.Async.TensorQueue)
	case trace.TensorWait:
		cycle, ok = a.products.await(inFlight)
	case trace.BulkLoad, trace.BulkPrefetch, trace.BulkStore, trace.BulkReduce, trace.BulkToPeer:
		return at(m.copier.accepted, WarpShortScoreboard), m.copier.requests.admits(a.place, m.params.Async.CopyQueue)
	case trace.BulkWait:
		cycle, ok = a.stores.await(inFlight)
	case trace.BulkReadWait:
		cycle, ok = a.storeReads.await(inFlight)
	case trace.MBarrier:
		cycle, ok = m.awaitPhases(a, now)
	case trace.ClusterWait:
		ok = a.member.clusterReleases >= a.clusterArrival
	case trace.GridWait:
		ok = a.member.gridReleases >= a.member.gridArrival
	case trace.SetRegisters:
		ok = a.takeRegisters()
	default:
		ok = true
	}
	return at(cycle, parkedReason(a.inst.Class)), ok
}

func parkedReason(class trace.Class) WarpStall {
	switch class {
	case trace.AsyncTensor, trace.TensorWait:
		return WarpGMMA
	case trace.ClusterWait, trace.GridWait, trace.SetRegisters:
		return WarpBarrier
	default:
		return WarpLongScoreboard
	}
}

// resume lets a warp go on from cycle now, if it is parked and can.
func (m *SM) resume(a *asyncWarp, now int64) {
	if !a.parked {
		return
	}
	if ready, ok := m.proceed(a, now); ok {
		s := m.schedulers[a.scheduler]
		a.parked = false
		m.settle(s, now)
		m.unpark(a.warp, now-1, parkedReason(a.inst.Class))
		m.advance(s, a.warp, now-1, ready)
	}
}

func (m *SM) resumeAll(b *member, now int64) {
	for i := range b.warps {
		m.resume(&b.warps[i], now)
	}
}

// parkedAsync returns the asynchronous side of a warp slot if it is parked at such an instruction, or else nil.
func (m *SM) parkedAsync(w *warp) *asyncWarp {
	for _, b := range m.blocks {
		if i := b.indexOf(w); i >= 0 && b.member != nil && b.member.warps[i].parked {
			return &b.member.warps[i]
		}
	}
	return nil
}

// finishWork notes that a unit has taken up a block's product or copy in cycle now, and needs the block until a later one.
func (m *SM) finishWork(b *member, now, until int64) {
	b.unfinished--
	b.block.busyUntil = max(b.block.busyUntil, now, until)
	m.retireIfDone(b.block, b.slot)
}

// awaited says what a parked warp waits for, if that may never come.
func (a *asyncWarp) awaited() string {
	switch a.inst.Class {
	case trace.MBarrier:
		return a.awaitedPhase()
	case trace.TensorWait:
		return "for a product that another warp of its warpgroup has not issued"
	case trace.ClusterWait:
		return "at its cluster's barrier"
	case trace.GridWait:
		return "at the grid's barrier"
	default:
		return fmt.Sprintf("for %d more registers a thread, of which its block has %d to spare", int(a.inst.Work)-a.registers, a.member.spareRegisters)
	}
}

// queue holds the work that a unit has not yet taken up, in order.
type queue[T any] struct {
	items []T
	first int   // in items
	taken int64 // so far
	busy  bool  // an event is planned in which the unit looks at the queue
}

func (q *queue[T]) reset() {
	clear(q.items)
	*q = queue[T]{items: q.items[:0]}
}

func (q *queue[T]) waiting() []T { return q.items[q.first:] }

// push adds an item, and returns its place among all so far.
func (q *queue[T]) push(item T) (place int64) {
	if q.first > len(q.items)/2 {
		q.items, q.first = q.items[:copy(q.items, q.waiting())], 0
	}
	q.items = append(q.items, item)
	return q.taken + int64(len(q.waiting())) - 1
}

func (q *queue[T]) pop() T {
	q.first, q.taken = q.first+1, q.taken+1
	return q.items[q.first-1]
}

// admits reports whether the item at a place has room in a queue of some size. Until then, its warp holds it.
func (q *queue[T]) admits(place int64, size int) bool { return place < q.taken+int64(size) }

// groups follows the operations that a warp has given to a unit, which takes them up in order, and
// the groups that the warp has closed.
type groups struct {
	issued, timed int64 // operations; the end of those that are timed is known
	done          int64 // when they end
	closed        []closedGroup
}

type closedGroup struct {
	issued, done int64 // as in groups, up to its last operation
}

// commit closes a group in cycle now, and forgets those that have ended.
func (g *groups) commit(now int64) {
	var ended int
	for ended < len(g.closed) && g.closed[ended].issued <= g.timed && g.closed[ended].done <= now {
		ended++
	}
	g.closed = append(g.closed[:copy(g.closed, g.closed[ended:])], closedGroup{g.issued, g.done})
}

// time notes when the next operation ends.
func (g *groups) time(done int64) {
	g.timed, g.done = g.timed+1, max(g.done, done)
	for i := len(g.closed) - 1; i >= 0 && g.closed[i].issued >= g.timed; i-- {
		g.closed[i].done = g.done
	}
}

// await returns when at most so many groups are in flight, if that is known.
func (g *groups) await(inFlight int) (cycle int64, known bool) {
	if len(g.closed) <= inFlight {
		return 0, true
	}
	last := g.closed[len(g.closed)-1-inFlight]
	return last.done, last.issued <= g.timed
}
