package simcore

import "math"

const (
	horizon = 4096 // cycles that the wheel covers
	// reach is how far ahead the wheel takes a visit. It stops short of the
	// horizon so that a word of occupied never holds cycles of two laps.
	reach = horizon - 128
	never = math.MaxInt64
)

// wheel holds what is due in the coming cycles, each at its number modulo the horizon.
type wheel struct {
	alarm  int64 // the earliest of alarms, or of the next look at the context
	alarms []alarm

	occupied [horizon / 64]uint64 // a bit for each cycle with a visit
	due      [horizon]uint32      // the schedulers to visit, by turnBits
	// spare serves the further words of schedulers with more than 64 warps, of which there are few.
	spare [maxWords - 1]track
}

// oneRound has a bit for each scheduler.
const oneRound = 1<<maxSchedulers - 1

// turnBits returns a scheduler's bit twice, as sm.turns lists it.
func turnBits(index int) uint32 { return (1<<maxSchedulers | 1) << index }

// track holds, by cycle, the warps that wake.
type track [horizon]uint64

// discardWheel empties the wheel after a run that was cut short. A finished one leaves it empty.
func (m *sm) discardWheel() {
	m.wheel = wheel{}
	clear(m.sched[:m.schedulers])
}

// visitAt has the schedulers in a mask visited in a cycle within reach.
func (w *wheel) visitAt(cycle int64, schedulers uint32) {
	i := uint(cycle) % horizon
	w.due[i] |= schedulers
	w.occupied[i/64] |= 1 << (i % 64)
}
