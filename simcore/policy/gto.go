package policy

// greedyThenOldest stays with one warp for as long as it is eligible, and then
// chooses the oldest.
type greedyThenOldest struct{}

func newGreedyThenOldest(Params) Scheduler { return greedyThenOldest{} }

//asmgen:inline
func (greedyThenOldest) Choose(w *Warps) uint8 {
	if w.LastIsRunning && w.Eligible.Has(w.Last) {
		return w.Last
	}
	return w.Ages.Oldest(&w.Eligible)
}
