package affine

import (
	"math"
	"slices"
)

const (
	fewestTrips   = 4   // that are worth storing as a loop
	longestPeriod = 128 // trips after which the accesses of any loop are aligned again
	endless       = math.MaxInt64
)

// periods holds what a loop's period is multiplied by in one attempt after another. Buffers that
// take turns make trips alike only in twos or threes.
var periods = [...]int{1, 1, 2, 3, 4, 6}

// loop is the attempts to prove one loop of the code steady.
//
// An attempt watches one period, of a trip or a few, and guesses that each register will go on
// changing as it did. It gives the registers those steps and executes one more period, so that every
// bound also says for how many periods it holds. If each register that was read before it was
// written ends a step further on than it began, then by induction all those periods run alike, and
// the warp skips to their end. If not, what was executed is just the next period, and nothing is lost.
type loop struct {
	provenPeriod int // that worked last, in any warp, or else that of a pipeline

	// Since the warp came to the loop.
	trips, failures int
	period          int
	watchAt         int // the trip at whose start the next attempt begins
	watching        bool
	before          snapshot
	entryWork       int64
	awaited         []awaited // last, in each trip
}

func (l *loop) enter(work int64) {
	l.trips, l.failures, l.watchAt, l.watching, l.entryWork = 0, 0, 1, false, work
	l.period, l.awaited = max(l.provenPeriod, 1), l.awaited[:0]
}

// snapshot is a warp at the head of a loop.
type snapshot struct {
	values []uint64
	parts  [][]part
	path   path
	stack  []path
	live   uint64
	count  Counts
	work   int64
}

func (w *warp) save(s *snapshot) {
	s.values, s.stack = append(s.values[:0], w.values...), append(s.stack[:0], w.stack...)
	s.parts = slices.Grow(s.parts[:0], len(w.registers))[:len(w.registers)]
	for i := range w.registers {
		s.parts[i] = append(s.parts[i][:0], w.registers[i].parts...)
	}
	s.path, s.live, s.count, s.work = w.path, w.live, w.count, w.work
}

func (w *warp) isWhere(s *snapshot) bool {
	return w.path == s.path && w.live == s.live && slices.Equal(w.stack, s.stack)
}

// change returns by how much a lane of a register has grown since a snapshot.
func (w *warp) change(s *snapshot, register, lane int) int64 {
	at := register*w.warpSize + lane
	return signExtend(w.values[at]-s.values[at], w.kernel.bits(slot(register)))
}

// proof is the period that is being executed with steps.
type proof struct {
	head     *instruction // nil if there is none
	end      int          // the loop's trips when it is over
	periods  int64        // for which all bounds so far hold
	bounds   []stepBound
	multiple int // of the period, that would keep some value's low bits constant
}

type stepBound struct {
	variation
	interval
}

func (p *proof) bound(v variation, within interval) {
	room := within.most
	if v.step < 0 {
		room = within.least
	}
	if p.periods = min(p.periods, room/v.step+1); v.form != 0 {
		p.bounds = append(p.bounds, stepBound{v, within})
	}
}

// wantMultiple asks for a period in which a step grows to a multiple of n. Only the first such
// wish counts, since later steps may follow from the one that was wrong.
func (p *proof) wantMultiple(step, n int64) {
	for times := 2; times <= longestPeriod && p.multiple == 1 && n < safe.most/longestPeriod; times++ {
		if step%n*int64(times)%n == 0 {
			p.multiple = times
		}
	}
}

// atHead is called before the first instruction of a loop.
func (w *warp) atHead(head *instruction, backward bool) {
	l := &w.loops[head.head-1]
	if p := &w.proof; p.head != nil && p.head != head {
		if outer := &w.loops[p.head.head-1]; outer.before.path.pc < w.pc && head.tail <= p.head.tail {
			return // a loop within the one being proved is recorded in full
		}
		w.abandonProof()
	}
	if !backward {
		w.abandonProof()
		l.enter(w.work)
		return
	}
	l.trips++
	w.notePipeline(l)
	switch {
	case w.proof.head != nil:
		if l.trips == w.proof.end {
			w.concludeProof(l)
		}
	case !l.watching:
	case l.trips < l.watchAt+l.period:
	case w.isWhere(&l.before) && w.count.Warp-l.before.count.Warp <= w.work-l.entryWork:
		// The second condition keeps an outer loop from costing more than its inner ones have saved.
		w.beginProof(head, l)
	default:
		l.watching = false
	}
	if !l.watching && w.proof.head == nil && l.trips >= l.watchAt {
		l.watchAt, l.watching = l.trips, true
		w.save(&l.before)
	}
}

func (w *warp) beginProof(head *instruction, l *loop) {
	for i := range w.registers {
		r := &w.registers[i]
		if r.written, r.carried = 0, 0; r.writtenAt > l.before.work && w.kernel.bits(slot(i)) > 1 {
			w.guessStep(i, &l.before)
		}
	}
	l.watching = false
	w.save(&l.before)
	w.proof = proof{head: head, end: l.trips + l.period, periods: endless, bounds: w.proof.bounds[:0], multiple: 1}
	w.template.BeginLoop()
}

// guessStep gives a register a step if all its lanes that changed did so alike.
func (w *warp) guessStep(register int, before *snapshot) {
	var step int64
	var changed uint64
	for lane := range each(w.lanes) {
		if change := w.change(before, register, lane); change != 0 && changed != 0 && change != step {
			return
		} else if change != 0 {
			step, changed = change, changed|1<<lane
		}
	}
	for r := &w.registers[register]; changed != 0; {
		v, same := variationAt(r.parts, lowest(changed))
		r.vary(changed&same, variation{v.form, step})
		changed &^= same
	}
}

// isOneStepOn reports whether all that the period took over from the one before is handed on a step further.
func (w *warp) isOneStepOn(before *snapshot) bool {
	for i := range w.registers {
		r := &w.registers[i]
		if r.written == 0 && len(r.parts) == 0 {
			continue
		}
		for lane := range each(r.carried) {
			was, _ := variationAt(before.parts[i], lane)
			is, _ := variationAt(r.parts, lane)
			if is != was || w.change(before, i, lane) != was.step {
				return false
			}
		}
	}
	return w.isWhere(before)
}

func (w *warp) concludeProof(l *loop) {
	p := &w.proof
	longer := p.multiple > 1 && p.periods < 4*fewestTrips && l.period*p.multiple <= longestPeriod
	if longer || p.periods < fewestTrips || !w.isOneStepOn(&l.before) {
		if w.abandonProof(); longer {
			l.period *= p.multiple
			return
		}
		l.failures++
		if l.period = max(l.provenPeriod, 1) * periods[l.failures%len(periods)]; l.failures%len(periods) == 0 {
			l.watchAt = 2 * l.trips
		}
		return
	}
	each := Counts{w.count.Warp - l.before.count.Warp, w.count.Thread - l.before.count.Thread}
	if float64(w.count.Warp)+float64(p.periods)*float64(each.Warp) > float64(w.MostBlockInstructions) {
		w.endless(p.head)
		return
	}
	skipped := p.periods - 1
	for _, b := range p.bounds {
		w.algebra.bound(b.form, interval{b.least - min(skipped*b.step, 0), b.most - max(skipped*b.step, 0)})
	}
	w.count.add(each, skipped)
	w.template.EndLoop(p.head.head, int(p.periods))
	w.dropSteps(skipped)
	l.provenPeriod, l.failures = l.period, 0
}

func (w *warp) abandonProof() {
	if w.proof.head != nil {
		w.dropSteps(0)
	}
}

// dropSteps ends a proof, with the registers that it wrote so many periods further on.
func (w *warp) dropSteps(periods int64) {
	w.proof.head = nil
	for i := range w.registers {
		r := &w.registers[i]
		for {
			j := slices.IndexFunc(r.parts, func(p part) bool { return p.step != 0 })
			if j < 0 {
				break
			}
			p := r.parts[j]
			for lane := range each(p.lanes & r.written) {
				r.values[lane] += uint64(periods * p.step)
			}
			r.vary(p.lanes, variation{form: p.form})
		}
	}
}
