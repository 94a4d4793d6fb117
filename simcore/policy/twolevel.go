package policy

// twoLevel goes round the warps of one fetch group until none of them is eligible,
// and then on to the next group. Its value is the size of a group.
type twoLevel uint8

func newTwoLevel(p Params) Scheduler { return twoLevel(p.FetchGroup) }

func (size twoLevel) Choose(w *Warps) uint8 {
	first := w.Last - w.Last%uint8(size)
	if next := w.Eligible.From(w.Last + 1); next > w.Last && next-first < uint8(size) {
		return next
	}
	return w.Eligible.From(first)
}
