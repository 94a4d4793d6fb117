package policy

// looseRoundRobin chooses the next eligible warp after the one chosen last.
type looseRoundRobin struct{}

func newLooseRoundRobin(Params) Scheduler { return looseRoundRobin{} }

//asmgen:inline
func (looseRoundRobin) Choose(w *Warps) uint8 { return w.Next() }
