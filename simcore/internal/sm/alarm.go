package sm

// alarm wakes the warp, or retires the block, in a slot. It serves for what is
// rare or beyond the wheel's reach.
type alarm struct {
	cycle  int64
	slot   uint8
	retire bool
}

// alarms is a binary heap, earliest first. container/heap would allocate for each.
type alarms []alarm

func (m *SM) setAlarm(a alarm) {
	m.stop = min(m.stop, a.cycle)
	m.alarms.push(a)
}

func (m *SM) wakeByAlarm(a alarm) {
	w := m.warps[a.slot]
	s := m.schedulers[w.scheduler]
	m.sleep(s, s.groupOf(w), w)
}

// next returns the cycle of the earliest alarm.
func (h alarms) next() int64 {
	if len(h) == 0 {
		return Never
	}
	return h[0].cycle
}

func (h *alarms) push(a alarm) {
	i := len(*h)
	heap := append(*h, a)
	for ; i > 0 && heap[(i-1)/2].cycle > a.cycle; i = (i - 1) / 2 {
		heap[i] = heap[(i-1)/2]
	}
	heap[i] = a
	*h = heap
}

func (h *alarms) pop() alarm {
	heap := *h
	earliest, n := heap[0], len(heap)-1
	last, i := heap[n], 0
	for child := 1; child < n; child = 2*i + 1 {
		if child+1 < n && heap[child+1].cycle < heap[child].cycle {
			child++
		}
		if heap[child].cycle >= last.cycle {
			break
		}
		heap[i], i = heap[child], child
	}
	heap[i] = last
	*h = heap[:n]
	return earliest
}
