package simcore

import (
	"math/bits"

	"github.com/smfarm/smfarm/simcore/internal/tape"
)

// issue issues the warp's next instruction in cycle now, and puts the warp to
// sleep until it can go on.
func (m *sm) issue(s *scheduler, w *warp, now int64) {
	o := &w.next
	m.ledger.warpStalls[o.throttle%16] += now - w.ready.cycle()
	s.lines[(w.lines+o.line)%uint8(len(s.lines))] &^= w.bit

	pipe, start := s.pipes[o.unit%unitCount], now
	if o.collected {
		// The collector is held until the instruction before this one in the pipeline
		// has started, so a busy pipeline comes to block the scheduler's others.
		leave, other := max(now, pipe.started)+1, s.collectors[1]
		s.collectors[0], s.collectors[1] = min(leave, other), max(leave, other)
		start = max(now, pipe.free)
		pipe.started = start
	}
	pipe.free = start + int64(o.interval)
	pipe.busy += int64(o.interval)
	w.score[o.post%tape.Slots] = at(start, 0) + moment(o.result)
	if o.more && !m.finish(s, w, start, now) {
		return
	}

	// The rest is advance, cut down to its common case.
	o = &m.ops[m.paths[w.path]]
	ready := later(
		later(at(now, 0)+moment(o.floor), w.score[o.wait[0]%tape.Slots]),
		later(w.score[o.wait[1]%tape.Slots], w.score[o.wait[2]%tape.Slots]))
	if o.unusual || m.icache.arrives[o.codeLine] > ready || ready.cycle()-now > reach {
		m.advance(s, w, now, 0)
		return
	}
	m.await(s, w, o, ready, now)
	m.wake(s, w, ready)
}

// later is max for a value that goes on to index an array. There the compiler
// would branch rather than move conditionally, and the branch is a coin toss.
func later[T moment | int64](a, b T) T {
	difference := a - b
	return a - difference&(difference>>63)
}

// finish does the part of an issue that most instructions do not need, and
// reports whether the warp is still to be advanced.
func (m *sm) finish(s *scheduler, w *warp, start, now int64) bool {
	o := &w.next
	pipe, result := s.pipes[o.unit%unitCount], &w.score[o.post%tape.Slots]
	switch o.kind {
	case loading, storing, copying:
		var done, room int64
		done, room, w.stream = m.mem.Access(o.route, start, w.stream, int(w.slot))
		*result, pipe.free = at(max(done, start+1), result.reason()), max(pipe.free, room)
		if o.kind == storing {
			w.storesDone = max(w.storesDone, done)
		} else if o.kind == copying {
			w.copiesDone = max(w.copiesDone, done)
		}
	case committing:
		*result = at(max(w.copiesDone, start+1), WarpLongScoreboard)
	case fencing:
		*result = at(max(w.storesDone, w.copiesDone, start+1), WarpMembar)
	case arriving:
		*result = 0
		return !m.arrive(w, now)
	case plain, ending:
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
	o, source := &m.ops[index], &m.tape.Ops[index]
	if o.kind == ending || source.Jump || m.freeAt(s, o.unit) > now ||
		max(m.icache.arrives[o.codeLine], w.waitFor(source.Waits)).cycle() > now {
		return false
	}
	w.next, w.ready = *o, at(now, 0)
	w.path++
	if m.observer != nil {
		m.observer.report(m, w, now)
	}
	return true
}

// waitFor returns when the results in some slots are all ready.
func (w *warp) waitFor(slots uint64) (ready moment) {
	for ; slots != 0; slots &= slots - 1 {
		ready = max(ready, w.score[bits.TrailingZeros64(slots)%tape.Slots])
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
	ready := max(least, at(now, 0)+moment(o.floor), w.waitFor(m.tape.Ops[index].Waits), m.fetch(o.codeLine, now))
	m.await(s, w, o, ready, now)
	if ready.cycle()-now > reach {
		m.wheel.setAlarm(alarm{cycle: ready.cycle(), slot: w.slot})
	} else {
		m.wake(s, w, ready)
	}
}

// await accounts for the warp's wait for an op, and puts it in the line for its unit.
func (m *sm) await(s *scheduler, w *warp, o *op, ready moment, now int64) {
	m.ledger.warpStalls[ready&reasonMask] += int64(ready>>reasonBits) - now - 1
	s.waits += oneWaiting[ready&reasonMask]
	s.lines[(w.lines+o.line)%uint8(len(s.lines))] |= w.bit
	w.next, w.ready = *o, ready
	w.path++
}

// wake puts the warp into the wheel.
func (m *sm) wake(s *scheduler, w *warp, ready moment) {
	due := &w.track[uint(ready>>reasonBits)%horizon]
	due.warps |= w.bit
	due.waits += oneWaiting[ready&reasonMask]
	m.wheel.visitAt(int64(ready>>reasonBits), s.bit)
}

// charge accounts for cycles of a warp outside the common path.
func (m *sm) charge(w *warp, reason WarpStall, cycles int64) {
	m.ledger.warpStalls[reason] += cycles
	if m.observer != nil {
		m.observer.warps[w.slot].stalls[reason] += cycles
	}
}
