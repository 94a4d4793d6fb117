package sm

import (
	"math/bits"

	"github.com/smfarm/smfarm/simcore/internal/memory"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// burstLines is how many lines the copy engine moves before other users of the banks and the port get a turn.
const burstLines = 16

// copyEngine moves bulk copies between shared memory and L2 or other SMs, one after another, a
// burst at a time. It does not wait for the data of one burst before it asks for the next.
type copyEngine struct {
	requests   queue[copyRequest]
	accepted   int64 // when it has taken in the latest request; a warp goes on only then
	free, busy int64 // ticks

	// Of the copy that it works on, if bursts is not 0.
	current       copyRequest
	lines         []uint32
	burst, bursts int
	began, done   int64
}

type copyRequest struct {
	trace.Copy
	warp     *asyncWarp
	inst     instruction
	origin   memory.Origin
	earliest int64
}

func (m *SM) queueCopies(a *asyncWarp, now int64) {
	p, e := &m.params.Async, &m.copier
	for c := range trace.Copies(a.operands) {
		r := copyRequest{c, a, a.inst, memory.Origin{Op: a.path[a.pc-1], Slot: a.slot, Position: a.pc}, max(e.accepted, now) + 1}
		e.accepted = max(e.accepted, now) + p.CopyInterval
		if r.Ranks == 0 {
			r.Ranks = 1 << a.member.rank
		}
		for ranks := r.Ranks; ranks != 0; ranks &^= r.Ranks {
			if r.Ranks = ranks; !p.Multicast || a.inst.Class == trace.BulkToPeer {
				r.Ranks &= -ranks // one receiver at a time
			}
			m.queueCopy(&r)
		}
	}
}

func (m *SM) queueCopy(r *copyRequest) {
	a, q := r.warp, &m.copier.requests
	a.place = q.push(*r)
	a.member.unfinished++
	if r.writesGlobal() {
		a.stores.issued++
		a.storeReads.issued++
	}
	if !q.busy {
		q.busy = true
		m.post(event{cycle: r.earliest, kind: stepCopyEngine})
	}
}

func (r *copyRequest) writesGlobal() bool {
	return r.inst.Class == trace.BulkStore || r.inst.Class == trace.BulkReduce
}

// stepCopyEngine moves a burst, if there is one to move.
func (m *SM) stepCopyEngine(now int64) {
	e := &m.copier
	if e.bursts == 0 && !m.beginCopy(now) {
		return
	}
	// Lines and bytes are spread evenly over the bursts. What is out of bounds has bytes and no lines.
	r := &e.current
	part := func(n int) (first, end int) { return n * e.burst / e.bursts, n * (e.burst + 1) / e.bursts }
	first, end := part(len(e.lines))
	lines := e.lines[first:end]
	first, end = part(linesOf(r.Bytes))
	bytes := min(uint32(end)*trace.LineBytes, r.Bytes) - uint32(first)*trace.LineBytes

	ticks := int64(max(len(lines), linesOf(bytes))) * m.params.Async.CopyLineTicks
	e.free, e.busy = max(e.free, now*memory.TicksPerCycle)+ticks, e.busy+ticks
	m.memory.Serving = r.origin
	next := max(m.moveBurst(lines, bytes, now), e.free/memory.TicksPerCycle, now+1)
	m.post(event{cycle: next, kind: stepCopyEngine})
	if e.burst++; e.burst == e.bursts {
		m.endCopy(now, next)
	}
}

func linesOf(bytes uint32) int { return int(bytes+trace.LineBytes-1) / trace.LineBytes }

// beginCopy takes up the next request, and reports whether there is one that can start in cycle now.
func (m *SM) beginCopy(now int64) bool {
	e, q := &m.copier, &m.copier.requests
	if q.busy = len(q.waiting()) > 0; !q.busy {
		return false
	}
	if earliest := q.waiting()[0].earliest; earliest > now {
		m.post(event{cycle: earliest, kind: stepCopyEngine})
		return false
	}
	e.current, e.began, e.done = q.pop(), now, 0
	e.lines = e.current.Box.AppendLines(e.lines[:0])
	e.burst, e.bursts = 0, (max(len(e.lines), linesOf(e.current.Bytes), 1)+burstLines-1)/burstLines
	if size := m.params.Async.CopyQueue; size == 0 {
		m.resume(e.current.warp, now)
	} else if len(q.waiting()) >= size {
		m.resume(q.waiting()[size-1].warp, now)
	}
	return true
}

// moveBurst starts a burst of the current copy, and returns when the banks, the port or the link are done with it.
func (m *SM) moveBurst(lines []uint32, bytes uint32, now int64) (sent int64) {
	p, e, r := &m.params.Async, &m.copier, &m.copier.current
	latency := p.CopyLatency
	if r.Mapped {
		latency += p.MapLatency
	}
	var done int64
	switch class, passes := r.inst.Class, m.program.trace.Shape.SharedPasses(bytes); class {
	case trace.BulkPrefetch:
		m.memory.Bulk(class, lines, now)
	case trace.BulkLoad:
		done, sent = m.memory.Bulk(class, lines, now)
		var sectors int
		for _, line := range lines {
			sectors += bits.OnesCount8(trace.Line(line).Sectors())
		}
		if r.Ranks != 1<<r.warp.member.rank {
			latency += p.MulticastLatency
		}
		m.sendBurst(bytes, sectors, now, max(done, now+1)+latency)
	case trace.BulkToPeer:
		sent = m.memory.UseLink(int64(bytes+trace.SectorBytes-1)/trace.SectorBytes, now)
		sent = max(sent, m.memory.UseBanks(passes, now))
		m.sendBurst(bytes, 0, now, sent+p.ClusterLatency+latency)
	default:
		read := m.memory.UseBanks(passes, now)
		done, sent = m.memory.Bulk(class, lines, now)
		sent = max(sent, read)
		e.done = max(e.done, done+latency, sent+latency)
	}
	return sent
}

// sendBurst plans the arrival of a burst in each block that receives it.
func (m *SM) sendBurst(bytes uint32, sectors int, now, arrives int64) {
	r := &m.copier.current
	from := r.warp.member
	for ranks := r.Ranks; ranks != 0; ranks &= ranks - 1 {
		e := event{cycle: max(arrives, now+1), kind: delivery, to: from.cluster.member(bits.TrailingZeros16(ranks))}
		e.signal = trace.Signal{Kind: trace.CompleteBytes, Offset: r.MBarrier, Value: bytes}
		if e.to != from {
			e.cycle, e.sectors = max(e.cycle, now+m.params.Async.ClusterLatency), int32(sectors)
		}
		m.copier.done = max(m.copier.done, e.cycle)
		e.to.sm.post(e)
	}
}

// deliver writes a burst to shared memory, and counts its bytes on the copy's mbarrier.
func (m *SM) deliver(e *event, now int64) {
	written := m.memory.UseBanks(m.program.trace.Shape.SharedPasses(e.signal.Value), now)
	if e.sectors > 0 {
		written = max(written, m.memory.Receive(int64(e.sectors), now))
	}
	if e.to.apply(e.signal, written) {
		m.resumeAll(e.to, now)
	}
}

// endCopy follows a copy's last burst, which starts in cycle now and is sent by a later one.
func (m *SM) endCopy(now, sent int64) {
	e := &m.copier
	a := e.current.warp
	e.bursts, e.done = 0, max(e.done, sent)
	if m.observer != nil {
		m.observer.reportWork(a, e.current.inst.index, e.began, sent)
	}
	if !e.current.writesGlobal() {
		m.finishWork(a.member, now, e.done)
		return
	}
	a.storeReads.time(sent)
	a.stores.time(e.done)
	m.storesDone = max(m.storesDone, e.done)
	m.finishWork(a.member, now, sent)
	m.resume(a, now)
}
