package chip

// agenda is a binary heap of SMs, by the times that they have reached and then by
// their numbers. container/heap would call through an interface for each comparison.
type agenda[T int64 | float64] []appointment[T]

type appointment[T int64 | float64] struct {
	time T
	sm   int
}

func (a appointment[T]) before(b appointment[T]) bool {
	return a.time < b.time || a.time == b.time && a.sm < b.sm
}

// reset lists so many SMs, all at one time.
func (h *agenda[T]) reset(sms int, time T) {
	*h = (*h)[:0]
	for i := range sms {
		*h = append(*h, appointment[T]{time, i})
	}
}

// add lists another SM.
func (h *agenda[T]) add(a appointment[T]) {
	i := len(*h)
	*h = append(*h, a)
	for ; i > 0 && a.before((*h)[(i-1)/2]); i = (i - 1) / 2 {
		(*h)[i] = (*h)[(i-1)/2]
	}
	(*h)[i] = a
}

// postpone gives the first SM a later time.
func (h agenda[T]) postpone(time T) {
	moved, i := appointment[T]{time, h[0].sm}, 0
	for child := 1; child < len(h); child = 2*i + 1 {
		if child+1 < len(h) && h[child+1].before(h[child]) {
			child++
		}
		if !h[child].before(moved) {
			break
		}
		h[i], i = h[child], child
	}
	h[i] = moved
}

// drop removes the first SM.
func (h *agenda[T]) drop() {
	last := len(*h) - 1
	(*h)[0] = (*h)[last]
	if *h = (*h)[:last]; last > 0 {
		h.postpone((*h)[0].time)
	}
}
