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
	if next := w.Next(); next > w.Last && t.groupStart[next] == start {
		return next
	}
	return w.Eligible.From(start)
}
