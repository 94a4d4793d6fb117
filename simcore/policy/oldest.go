package policy

// oldestFirst always chooses the oldest eligible warp.
type oldestFirst struct{}

func newOldestFirst(Params) Scheduler { return oldestFirst{} }

//asmgen:inline
func (oldestFirst) Choose(w *Warps) uint8 { return w.Ages.Oldest(&w.Eligible) }
