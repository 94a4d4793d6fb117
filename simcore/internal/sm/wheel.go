package sm

import "math/bits"

const (
	horizon = 4096 // cycles that the wheel covers
	// reach is how far ahead the wheel takes a visit. It stops short of the
	// horizon so that a word of occupied never holds cycles of two laps.
	reach = horizon - 128
)

// schedulerSet has two bits for each scheduler, MaxSchedulers apart, like SM.schedulers.
type schedulerSet uint32

// wheel is a timing wheel: it holds what is due in the coming cycles, each at its
// number modulo the horizon.
type wheel struct {
	occupied [horizon / 64]uint64  // a bit for each cycle with a visit
	due      [horizon]schedulerSet // the schedulers to visit
	tracks   []*track
	first    track // of them
}

// track holds, by cycle, a bit for each warp that wakes. Schedulers with few warps
// share a track, which keeps the wheel small enough for the host's caches.
type track [horizon]uint64

// reset empties the wheel. A run that finished has left it empty.
func (w *wheel) reset() {
	for cycle := w.next(0); cycle != Never; cycle = w.next(0) {
		w.take(cycle)
		for _, t := range w.tracks {
			t[cycle] = 0
		}
	}
}

// place gives the group with the given number its bits in a track. All groups have the same number of warps.
func (w *wheel) place(g *group, number, warps int) {
	perTrack := groupSize / warps
	if len(w.tracks) == 0 {
		w.tracks = append(w.tracks, &w.first)
	}
	for len(w.tracks) <= number/perTrack {
		w.tracks = append(w.tracks, new(track))
	}
	g.track, g.shift = w.tracks[number/perTrack], uint(number%perTrack*warps)
	g.members = (1<<warps - 1) << g.shift
}

// visitAt has a scheduler visited in a cycle within reach.
func (w *wheel) visitAt(cycle int64, scheduler schedulerSet) {
	i := uint(cycle) % horizon
	w.due[i] |= scheduler
	w.occupied[i/64] |= 1 << (i % 64)
}

// cancel takes back a scheduler's visit in the next cycle. The cycle stays occupied until it is taken.
func (w *wheel) cancel(cycle int64, scheduler schedulerSet) { w.due[uint(cycle)%horizon] &^= scheduler }

// visitIfAny is visitAt if a mask has any warp. It has no branch.
func (w *wheel) visitIfAny(warps uint64, cycle int64, scheduler schedulerSet) {
	i := uint(cycle) % horizon
	schedulers, occupied := uint64(scheduler), uint64(1)<<(i%64)
	if warps == 0 {
		schedulers, occupied = warps, warps
	}
	w.due[i] |= schedulerSet(schedulers)
	w.occupied[i/64] |= occupied
}

// next returns the first cycle with a visit, or Never. No visit may be due before now.
func (w *wheel) next(now int64) int64 {
	for first := now &^ 63; first < now+horizon; first += 64 {
		if cycles := w.occupied[uint(first)%horizon/64]; cycles != 0 {
			return first + int64(bits.TrailingZeros64(cycles))
		}
	}
	return Never
}

// take returns the schedulers to visit in a cycle, and forgets them.
func (w *wheel) take(cycle int64) (schedulers schedulerSet) {
	i := uint(cycle) % horizon
	schedulers, w.due[i] = w.due[i], 0
	w.occupied[i/64] &^= 1 << (i % 64)
	return schedulers
}

// sleep puts a warp into the wheel, for the cycle in which it is ready.
func (m *SM) sleep(s *scheduler, g *group, w *warp) {
	cycle := w.ready.cycle()
	m.trackOf(g)[uint(cycle)%horizon] |= w.trackBit
	m.wheel.visitAt(cycle, s.bit)
}

// wake makes the warps of a group ready that are due in a cycle, and returns all ready ones.
func (m *SM) wake(g *group, cycle int64) (ready uint64) {
	due := &m.trackOf(g)[uint(cycle)%horizon]
	waking := *due & g.members
	*due ^= waking
	g.ready |= waking >> (g.shift % 64)
	return g.ready
}

// trackOf spares a small SM the load of the pointer.
func (m *SM) trackOf(g *group) *track {
	if m.manyTracks {
		return g.track
	}
	return &m.wheel.first
}
