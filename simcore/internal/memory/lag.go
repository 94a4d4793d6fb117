package memory

// lags tells how far each warp of an SM has fallen behind its convoy. A warp that
// its scheduler starves comes late to the data that other blocks fetch, and so finds
// in L2 what the forecast has it wait for.
//
// A warp's pause is the time from the arrival of its data to its next request. It
// falls behind by what a pause lasts beyond the mean of those that cover the same code.
type lags struct {
	warps  [256]lag // by slot
	pauses map[stretch]meanPause
}

type lag struct {
	position     int   // of its latest request, in its path
	served       int64 // when all its requests have arrived
	behind, used int64 // cycles; its current requests make up so many of them
}

// stretch is the code between two requests of a warp. Its length varies with the hits in L1.
type stretch struct {
	endOp        uint32
	instructions int
}

type meanPause struct {
	cycles, count int64
}

func (l *lags) reset() { *l = lags{pauses: map[stretch]meanPause{}} }

// of returns the lag of a warp that sends a request.
func (l *lags) of(from Origin, sent int64) *lag {
	w := &l.warps[from.Slot]
	switch {
	case from.Position < w.position || w.served == 0 || from.Position == w.position && sent >= w.served:
		*w = lag{} // the slot has a new warp
	case sent >= w.served:
		covered := stretch{from.Op, from.Position - w.position}
		pause, mean := sent-w.served, l.pauses[covered]
		mean = meanPause{mean.cycles + pause, mean.count + 1}
		l.pauses[covered] = mean
		w.behind, w.used = max(w.behind-w.used+pause-mean.cycles/mean.count, 0), 0
	}
	w.position = from.Position
	return w
}

// spend returns how much of a wait the warp is spared.
func (w *lag) spend(wait int64) int64 {
	w.used = min(w.behind, wait)
	return w.used
}
