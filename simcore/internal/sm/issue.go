package sm

import "github.com/smfarm/smfarm/simcore/internal/trace"

// issue issues the warp's next instruction in cycle now, and puts the warp to
// sleep until the one after it is ready.
func (m *SM) issue(s *scheduler, g *group, w *warp, now int64) {
	o := &w.next
	pipe, start := w.pipeline, now
	if m.operandCollectors && o.collected {
		start = s.collectors.collect(&m.pipelines, pipe, now)
	}
	m.pipelines.reserve(pipe, start, int64(o.interval))
	m.dequeue(s, g, w, now)
	writeBack := at(start, 0) + moment(o.result)
	if o.accesses {
		writeBack = m.access(w, start)
	}
	w.scoreboard.post(o, writeBack)
	if o.irregular {
		if !m.finishIssue(s, w, start, now) {
			return
		}
		writeBack = w.scoreboard[o.post]
	}

	// Most instructions are fetched by the time that their operands are ready, and
	// are then within the wheel's reach. The others go through advance.
	ready := max(at(now, 0)+moment(w.following.floor), w.scoreboard.firstWaits(&w.following.readiness), w.following.waitFor(writeBack))
	if ready > at(now, 0)+at(reach, 0) || m.fetchMisses && m.icache.arrives[w.following.codeLine] > ready {
		m.advance(s, w, now, 0)
		return
	}
	w.ready = ready
	m.enqueue(s, g, w, now)
	m.sleep(s, g, w)
	w.step(m.program.ops)
}

// finishIssue does the part of an issue that most instructions do not need, and
// reports whether the warp is still to be advanced.
//
//asmgen:go
func (m *SM) finishIssue(s *scheduler, w *warp, start, now int64) bool {
	o := &w.next
	switch o.kind {
	case committing:
		w.scoreboard.post(o, at(max(w.copiesDone, start+1), WarpLongScoreboard))
	case fencing:
		w.scoreboard.post(o, at(max(w.storesDone, w.copiesDone, start+1), WarpMembar))
	case arriving:
		w.scoreboard.post(o, 0)
		return !m.arrive(w, now)
	case asynchronous:
		return m.issueAsync(s, w, now)
	case plain, storing, copying, ending:
	}
	if size := m.params.Pools[o.unit]; size > 1 {
		m.pipelines.rotate(o.unit, size)
	}
	if o.collected && m.params.Collectors > 2 {
		s.collectors.sort(m.params.Collectors)
	}
	if m.params.DualIssue && !m.pairing && m.canPair(s, w, now) {
		m.issueSecond(s, w, now)
		return false
	}
	return true
}

// canPair reports whether the warp's following instruction can issue in this cycle too.
func (m *SM) canPair(s *scheduler, w *warp, now int64) bool {
	o, source := &m.program.ops[w.following.index], &m.program.trace.Ops[w.following.index]
	return o.kind != ending && m.program.fetchDelay(source, &m.params) == at(1, WarpWait) && m.freeAt(s, o.unit) <= now &&
		max(m.icache.arrives[o.codeLine], w.scoreboard.allWaits(source.Waits)).cycle() <= now
}

// issueSecond issues the second instruction of a dual issue.
func (m *SM) issueSecond(s *scheduler, w *warp, now int64) {
	w.ready = at(now, WarpWait)
	m.enqueue(s, s.groupOf(w), w, now-1) // so that it has waited no cycle
	w.step(m.program.ops)
	if m.observed {
		m.observer.report(m, w, now)
	}
	m.pairing = true
	m.issue(s, s.groupOf(w), w, now)
	m.pairing = false
}

// advance moves a warp whose cycles up to and including now are accounted for to
// its following instruction, and sends it to sleep until that is ready and not before least.
//
//asmgen:go
func (m *SM) advance(s *scheduler, w *warp, now int64, least moment) {
	source := &m.program.trace.Ops[w.following.index]
	if source.Class == trace.End {
		m.exit(s, w, now)
		return
	}
	fetched := max(at(now, 0)+m.program.fetchDelay(source, &m.params), m.fetch(w.following.codeLine, now))
	w.ready = max(least, fetched, w.scoreboard.allWaits(source.Waits))
	m.enqueue(s, s.groupOf(w), w, now)
	w.step(m.program.ops)
	if w.ready.cycle()-now > reach {
		m.setAlarm(alarm{cycle: w.ready.cycle(), slot: w.slot})
	} else {
		m.sleep(s, s.groupOf(w), w)
	}
}

// enqueue puts the warp into the queue for its following instruction, and accounts for
// its wait until that is ready.
func (m *SM) enqueue(s *scheduler, g *group, w *warp, now int64) {
	queue := w.following.queue % queueCount
	g.queues[queue] |= w.bit
	w.pipeline = s.pipes[queue]
	// Were this passed in, Go's compiler would compute its maximum with branches, as it does for any index.
	ready := w.ready
	m.counts.waited[ready&reasonMask] += int64(ready>>reasonBits) - (now + 1)
	w.waiting = oneWaiting[ready&reasonMask]
	s.waits += w.waiting
}

// dequeue takes the warp out of its queue, and accounts for its time there since it was ready.
func (m *SM) dequeue(s *scheduler, g *group, w *warp, now int64) {
	queue := w.next.queue % queueCount
	g.queues[queue] ^= w.bit
	m.counts.queued[queue] -= w.ready.cycle() - now
	s.waits -= w.waiting
}
