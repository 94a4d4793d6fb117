package simcore

import (
	"math/bits"

	"github.com/smfarm/smfarm/simcore/internal/tape"
)

// issue issues the warp's next instruction in cycle now, and with dual issue
// perhaps the one after, then puts the warp to sleep until it can go on.
func (m *sm) issue(s *scheduler, w *warp, now int64) {
	o := &m.ops[w.op]
	m.stalls[Issued]++
	m.warpStalls[o.throttle] += now - w.readyAt
	s.lines[w.word%maxWords][o.line%lineCount] &^= w.bit

	for second := false; ; second = true {
		start, pipe := now, s.pipe[o.unit%unitCount]
		if m.collectors > 0 && o.unit != NoUnit {
			start = m.collect(s, o, now)
		}
		free := start + int64(o.interval)
		if o.kind == plain {
			w.score[o.post%tape.Slots] = at(start, 0) + moment(o.result)
		} else {
			room, parked := m.perform(w, o, start)
			if parked {
				return
			}
			free = max(free, room)
		}
		if m.pools[o.unit%unitCount] > 1 {
			free = m.takeMember(o.unit, free)
		}
		m.pipes[pipe].free = free
		m.busy[o.unit%unitCount] += int64(o.interval)

		if !m.dualIssue || second || !m.pairs(s, w, o, now) {
			break
		}
		o = &m.ops[w.op]
	}
	m.advance(s, w, now, 0)
}

// collect passes an instruction through an operand collector, and returns when
// its pipeline starts it. The collector is held until the instruction before it
// in that pipeline has started, so a busy pipeline comes to block the others.
func (m *sm) collect(s *scheduler, o *op, now int64) (start int64) {
	pipe := &m.pipes[s.pipe[o.unit%unitCount]]
	start = max(now, pipe.free)
	leave := max(now, pipe.started) + 1
	pipe.started = start
	for i := 1; i < m.collectors; i++ {
		other := s.collectors[i%maxCollectors]
		s.collectors[(i-1)%maxCollectors], leave = min(other, leave), max(other, leave)
	}
	s.collectors[(m.collectors-1)%maxCollectors] = leave
	return start
}

// takeMember holds the earliest pipeline of a pool until free, and returns when
// the pool next has one.
func (m *sm) takeMember(u Unit, free int64) int64 {
	members := m.members[u][:m.pools[u]]
	i := 1
	for ; i < len(members) && members[i] < free; i++ {
		members[i-1] = members[i]
	}
	members[i-1] = free
	return members[0]
}

// perform does what an op that is not plain does. It returns when the load/store
// queue has room again, and whether the warp now waits at a barrier.
func (m *sm) perform(w *warp, o *op, start int64) (room int64, parked bool) {
	var done int64
	reason := WarpStall(o.result)
	switch o.kind {
	case loading, storing, copying:
		done, room, w.stream = m.mem.Access(o.route, start, w.stream, int(w.slot))
		if o.kind == storing {
			w.storesDone = max(w.storesDone, done)
		} else if o.kind == copying {
			w.copiesDone = max(w.copiesDone, done)
		}
	case committing:
		done, reason = w.copiesDone, WarpLongScoreboard
	case fencing:
		done, reason = max(w.storesDone, w.copiesDone), WarpMembar
	case arriving:
		w.score[o.post%tape.Slots] = 0
		return 0, m.arrive(w, start)
	case plain, ending:
	}
	w.score[o.post%tape.Slots] = at(max(done, start+1), reason)
	return room, false
}

// pairs moves the warp to its next instruction if that can issue beside first.
func (m *sm) pairs(s *scheduler, w *warp, first *op, now int64) bool {
	index := m.paths[w.path]
	o := &m.ops[index]
	if first.kind == arriving || o.kind == ending || m.tape.Ops[index].Jump ||
		m.freeAt(s, o.unit) > now || m.icache.arrives[o.codeLine].cycle() > now || m.waitsOf(w, index).cycle() > now {
		return false
	}
	w.op = index
	w.path++
	if m.observer != nil {
		m.observer.report(m, w, now)
	}
	return true
}

// waitsOf returns when all of an op's operands are ready, however many they are.
func (m *sm) waitsOf(w *warp, index uint32) (ready moment) {
	for waits := m.tape.Ops[index].Waits; waits != 0; waits &= waits - 1 {
		ready = max(ready, w.score[bits.TrailingZeros64(waits)%tape.Slots])
	}
	return ready
}

// advance moves a warp whose cycles up to and including now are accounted for to
// its next instruction, and sends it to sleep until that is ready and not before least.
func (m *sm) advance(s *scheduler, w *warp, now int64, least moment) {
	index := m.paths[w.path]
	o := &m.ops[index]
	w.path++
	w.op = index
	ready := max(least, at(now, 0)+moment(o.floor),
		w.score[o.wait[0]%tape.Slots], w.score[o.wait[1]%tape.Slots], w.score[o.wait[2]%tape.Slots])
	if o.unusual {
		if o.kind == ending {
			m.exit(s, w, now)
			return
		}
		ready = max(ready, m.waitsOf(w, index))
	}
	if m.icache.arrives[o.codeLine] > ready {
		ready = max(ready, m.fetch(o.codeLine, now))
	}

	wake, reason := ready.cycle(), ready.reason()
	w.readyAt = wake
	m.charge(w, reason, wake-now-1)
	until := &s.until[waitStalls[reason]%16]
	*until = max(*until, wake)
	s.lines[w.word%maxWords][o.line%lineCount] |= w.bit
	if wake-now > reach {
		m.wheel.setAlarm(alarm{cycle: wake, slot: w.slot})
		return
	}
	m.wake(w)
}

// wake puts the warp into the wheel.
func (m *sm) wake(w *warp) {
	*m.wheel.row(w.readyAt, w.lane) |= w.bit
	m.wheel.visitAt(w.readyAt, w.scheduler)
}

func (m *sm) charge(w *warp, reason WarpStall, cycles int64) {
	m.warpStalls[reason] += cycles
	if m.observer != nil {
		m.observer.stalls[w.slot][reason] += cycles
	}
}
