package policy

// twoLevel goes round the warps of one fetch group until none of them is eligible,
// and then on to the next group.
type twoLevel struct {
	groupStart [MaxWarps]uint8 // by position
}

func newTwoLevel(p Params) Scheduler {
	t := new(twoLevel)
	for position := range t.groupStart {
		t.groupStart[position] = uint8(position - position%p.FetchGroup)
	}
	return t
}

//asmgen:inline
func (t *twoLevel) Choose(w *Warps) uint8 {
	start := t.groupStart[w.Last]
	next, first := w.Eligible.From(w.Last+1), w.Eligible.From(start)
	if t.groupStart[next] != start {
		next = first
	}
	return next
}
