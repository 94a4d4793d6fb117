package sm

import "github.com/smfarm/smfarm/simcore/internal/trace"

// event is a step of an asynchronous unit, or a message from one. Events of a cycle happen after
// its launches and before its issues, in the order in which they were posted.
type event struct {
	cycle  int64
	serial uint64
	to     *member
	// Of a signal: what it does. Of a delivery: the bytes that it completes, and the
	// sectors that come through the SM's port. Of a release: which of the barrier's uses has ended.
	signal  trace.Signal
	sectors int32
	kind    eventKind
	unit    pipeline // that is to read operands
}

type eventKind uint8

const (
	readOperands eventKind = iota
	stepCopyEngine
	delivery
	signalArrives
	clusterRelease
	gridRelease
	recheck // something that a block's parked warps may wait for has changed
)

func (e *event) before(other *event) bool {
	return e.cycle < other.cycle || e.cycle == other.cycle && e.serial < other.serial
}

// events is a binary heap, earliest first.
type events struct {
	heap   []event
	posted uint64
}

// post plans an event, which may come from another SM. No visit of its cycle may have been made.
func (m *SM) post(e event) {
	m.stop = min(m.stop, e.cycle)
	h := &m.events
	h.posted++
	e.serial = h.posted
	i := len(h.heap)
	h.heap = append(h.heap, e)
	for ; i > 0 && e.before(&h.heap[(i-1)/2]); i = (i - 1) / 2 {
		h.heap[i] = h.heap[(i-1)/2]
	}
	h.heap[i] = e
}

// next returns the cycle of the earliest event.
func (h *events) next() int64 {
	if len(h.heap) == 0 {
		return Never
	}
	return h.heap[0].cycle
}

func (h *events) pop() event {
	heap := h.heap
	earliest, n := heap[0], len(heap)-1
	last, i := heap[n], 0
	for child := 1; child < n; child = 2*i + 1 {
		if child+1 < n && heap[child+1].before(&heap[child]) {
			child++
		}
		if !heap[child].before(&last) {
			break
		}
		heap[i], i = heap[child], child
	}
	heap[i], heap[n] = last, event{}
	h.heap = heap[:n]
	return earliest
}

// handleEvents handles the events of cycle now.
func (m *SM) handleEvents(now int64) {
	for m.now = now; m.events.next() <= now; {
		e := m.events.pop()
		if e.to != nil && e.to.retired {
			continue
		}
		switch e.kind {
		case readOperands:
			m.readOperands(e.unit, now)
		case stepCopyEngine:
			m.stepCopyEngine(now)
		case delivery:
			m.deliver(&e, now)
		case signalArrives:
			if e.to.apply(e.signal, now) {
				m.resumeAll(e.to, now)
			}
		case clusterRelease:
			e.to.clusterReleases = e.signal.Value
			m.resumeAll(e.to, now)
		case gridRelease:
			e.to.gridReleases = e.signal.Value
			m.resumeAll(e.to, now)
		case recheck:
			m.resumeAll(e.to, now)
		}
	}
}
