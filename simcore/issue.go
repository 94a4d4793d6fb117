package simcore

import (
	"math/bits"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// issue issues the warp's next instruction in cycle now, and puts the warp to
// sleep until it can go on.
func (m *sm) issue(s *scheduler, w *warp, now int64) {
	o := &w.next
	m.ledger.inLine[o.line] += now - w.ready.cycle()
	s.lines[w.lines+o.line] &^= w.bit
	s.waits -= oneWaiting[w.ready.reason()]

	pipe, start := w.pipe, now
	if o.collected {
		// The collector is held until the instruction before this one in the pipeline
		// has started, so a busy pipeline comes to block the scheduler's others.
		leave, other := max(now, pipe.started)+1, s.collectors[1]
		s.collectors[0], s.collectors[1] = min(leave, other), max(leave, other)
		start = max(now, pipe.free)
		pipe.started = start
	}
	interval := int64(o.interval)
	pipe.free, pipe.busy = start+interval, pipe.busy+interval
	w.score[o.post%trace.Slots] = at(start, 0) + moment(o.result)
	if o.accesses {
		w.score[o.post%trace.Slots] = access(m, w, start)
	}
	if o.more && !m.finish(s, w, start, now) {
		return
	}

	// The rest is advance, cut down to its common case.
	next := &w.after
	ready := max(at(now, 0)+moment(next.floor), w.score[o.post%trace.Slots]&moment(next.chained),
		w.score[next.wait[0]%trace.Slots], w.score[next.wait[1]%trace.Slots])
	if m.icache.arrives[next.code] > ready || ready > at(now+reach, 0) {
		m.advance(s, w, now, 0)
		return
	}
	w.ready = ready
	m.await(s, w, &m.ops[next.index], now)
	m.wake(s, w)
}

// access has the memory system serve the instruction that the warp is issuing,
// and returns when its result is ready. It is no method, so that assembly can call it.
func access(m *sm, w *warp, start int64) moment {
	o := &w.next
	done, room, next := m.mem.Access(o.route, start, w.stream, int(w.slot))
	w.stream, w.pipe.free = next, max(w.pipe.free, room)
	if o.kind == storing {
		w.storesDone = max(w.storesDone, done)
	}
	if o.kind == copying {
		w.copiesDone = max(w.copiesDone, done)
	}
	return at(max(done, start+1), 0) + moment(o.result)
}

// finish does the part of an issue that most instructions do not need, and
// reports whether the warp is still to be advanced.
func (m *sm) finish(s *scheduler, w *warp, start, now int64) bool {
	o := &w.next
	pipe, result := w.pipe, &w.score[o.post%trace.Slots]
	switch o.kind {
	case committing:
		*result = at(max(w.copiesDone, start+1), WarpLongScoreboard)
	case fencing:
		*result = at(max(w.storesDone, w.copiesDone, start+1), WarpMembar)
	case arriving:
		*result = 0
		return !m.arrive(w, now)
	case plain, storing, copying, ending:
	}

	if size := m.pools[o.unit%unitCount]; size > 1 {
		members := m.members[o.unit][:size]
		members[0] = pipe.free
		sink(members)
		pipe.free = members[0]
	}
	if o.collected && m.collectors > 2 {
		sink(s.collectors[1:m.collectors]) // issue has ordered the first two
	}
	if m.dualIssue && !m.pairing && m.pairs(s, w, now) {
		m.pairing = true
		m.issue(s, w, now)
		m.pairing = false
		return false
	}
	return true
}

// sink moves the first of some times to its place among the rest, which are in order.
func sink(times []int64) {
	for i := 1; i < len(times) && times[i] < times[i-1]; i++ {
		times[i-1], times[i] = times[i], times[i-1]
	}
}

// pairs moves the warp to its next instruction if that can issue in this cycle too.
func (m *sm) pairs(s *scheduler, w *warp, now int64) bool {
	index := m.paths[w.path]
	o, source := &m.ops[index], &m.trace.Ops[index]
	if o.kind == ending || source.Jump || m.freeAt(s, o.unit) > now ||
		max(m.icache.arrives[m.codeLine(source)], w.waitFor(source.Waits)).cycle() > now {
		return false
	}
	m.stepTo(s, w, o)
	w.ready = at(now, 0)
	s.waits += oneWaiting[0]
	if m.observer != nil {
		m.observer.report(m, w, now)
	}
	return true
}

// waitFor returns when the results in some slots are all ready.
func (w *warp) waitFor(slots uint64) (ready moment) {
	for ; slots != 0; slots &= slots - 1 {
		ready = max(ready, w.score[bits.TrailingZeros64(slots)%trace.Slots])
	}
	return ready
}

// advance moves a warp whose cycles up to and including now are accounted for to
// its next instruction, and sends it to sleep until that is ready and not before least.
func (m *sm) advance(s *scheduler, w *warp, now int64, least moment) {
	index := m.paths[w.path]
	o := &m.ops[index]
	if o.kind == ending {
		m.exit(s, w, now)
		return
	}
	source := &m.trace.Ops[index]
	w.ready = max(least, at(now, 0)+moment(o.floor), w.waitFor(source.Waits), m.fetch(m.codeLine(source), now))
	m.await(s, w, o, now)
	if w.ready.cycle()-now > reach {
		m.wheel.setAlarm(alarm{cycle: w.ready.cycle(), slot: w.slot})
	} else {
		m.wake(s, w)
	}
}

// await puts the warp in the line for an op, and accounts for its wait. Reading
// w.ready back from memory lets its maximum compile to conditional moves: the
// compiler branches for a value that it sees go on to index an array.
func (m *sm) await(s *scheduler, w *warp, o *op, now int64) {
	s.lines[w.lines+o.line] |= w.bit
	m.stepTo(s, w, o)
	ready := w.ready
	m.ledger.warpStalls[ready&reasonMask] += int64(ready>>reasonBits) - now - 1
	s.waits += oneWaiting[ready&reasonMask]
}

// stepTo makes an op, which is the next on the warp's path, its next instruction.
func (m *sm) stepTo(s *scheduler, w *warp, o *op) {
	w.next, w.pipe = o.action, s.pipes[o.line%lineCount]
	w.path++
	w.after = m.ops[m.paths[w.path]].gate
}

// wake puts the warp into the wheel.
func (m *sm) wake(s *scheduler, w *warp) {
	cycle := w.ready.cycle()
	s.tracks[w.word%maxWords][uint(cycle)%horizon] |= w.bit
	m.wheel.visitAt(cycle, s.bit)
}
