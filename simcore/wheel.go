package simcore

import (
	"math"
	"math/bits"
)

const (
	horizon = 4096 // cycles that the wheel covers
	never   = math.MaxInt64
)

// wheel holds what is due in the coming cycles: for each cycle a bit per
// scheduler to visit, and a row of masks of the warps that wake. What is further
// off, or rare, is an alarm in a heap.
type wheel struct {
	due           [horizon * maxSchedulers / 64]uint64
	dueBits       uint // log2 of a cycle's bits in due
	schedulerMask uint
	rows          []uint64
	rowBits       uint // log2 of a row's words

	alarm  int64 // the earliest of alarms, or of the next look at the context
	alarms []alarm
}

// alarm wakes the warp, or retires the block, in a slot.
type alarm struct {
	cycle  int64
	slot   uint8
	retire bool
}

// reset prepares the wheel, which a finished run leaves empty.
func (w *wheel) reset(schedulers, words int) {
	w.dueBits = uint(bits.Len(uint(schedulers - 1)))
	w.schedulerMask = 1<<w.dueBits - 1
	w.rowBits = uint(bits.Len(uint(schedulers*words - 1)))
	if size := horizon << w.rowBits; size > len(w.rows) {
		w.rows = make([]uint64, size)
	}
	w.alarms = w.alarms[:0]
}

// discard empties the wheel after a run that was cut short.
func (w *wheel) discard() {
	clear(w.due[:])
	clear(w.rows)
}

// visitAt has the scheduler visited in a cycle within the horizon.
func (w *wheel) visitAt(cycle int64, scheduler uint8) {
	i := uint(cycle)<<(w.dueBits%64) + uint(scheduler)
	w.due[i/64%uint(len(w.due))] |= 1 << (i % 64)
}

func (w *wheel) row(cycle int64, lane uint16) *uint64 {
	return &w.rows[uint(cycle)%horizon<<(w.rowBits%64)+uint(lane)]
}

// takeDue clears a cycle's schedulers and returns them rotated right by first.
func (w *wheel) takeDue(cycle int64, first int) uint64 {
	i, width := uint(cycle)<<(w.dueBits%64), w.schedulerMask+1
	word, all := &w.due[i/64%uint(len(w.due))], uint64(1)<<(width%64)-1
	due := *word >> (i % 64) & all
	*word &^= all << (i % 64)
	return uint64(bits.RotateLeft16(uint16(due), -first))
}

// next returns the first cycle after now that has a visit or an alarm.
func (w *wheel) next(now int64) int64 {
	shift := w.dueBits % 64
	i := uint64(now) << shift / 64
	if word := w.due[i%uint64(len(w.due))]; word != 0 {
		return min(int64((i*64+uint64(bits.TrailingZeros64(word)))>>shift), w.alarm)
	}
	return w.nextInLaterWord(now)
}

func (w *wheel) nextInLaterWord(now int64) int64 {
	shift := w.dueBits % 64
	last := uint64(min(now+horizon, w.alarm)) << shift / 64
	for i := uint64(now)<<shift/64 + 1; i <= last; i++ {
		if word := w.due[i%uint64(len(w.due))]; word != 0 {
			return min(int64((i*64+uint64(bits.TrailingZeros64(word)))>>shift), w.alarm)
		}
	}
	return w.alarm
}

// reach is how far ahead the wheel takes a visit. It stops short of the horizon
// so that a word of due never holds cycles of two laps.
const reach = horizon - 128

func (w *wheel) setAlarm(a alarm) {
	w.alarm = min(w.alarm, a.cycle)
	i := len(w.alarms)
	w.alarms = append(w.alarms, a)
	for ; i > 0 && w.alarms[(i-1)/2].cycle > a.cycle; i = (i - 1) / 2 {
		w.alarms[i] = w.alarms[(i-1)/2]
	}
	w.alarms[i] = a
}

// nextAlarm returns the cycle of the earliest alarm.
func (w *wheel) nextAlarm() int64 {
	if len(w.alarms) == 0 {
		return never
	}
	return w.alarms[0].cycle
}

func (w *wheel) popAlarm() alarm {
	earliest, n := w.alarms[0], len(w.alarms)-1
	last, i := w.alarms[n], 0
	for child := 1; child < n; child = 2*i + 1 {
		if child+1 < n && w.alarms[child+1].cycle < w.alarms[child].cycle {
			child++
		}
		if w.alarms[child].cycle >= last.cycle {
			break
		}
		w.alarms[i], i = w.alarms[child], child
	}
	w.alarms[i] = last
	w.alarms = w.alarms[:n]
	return earliest
}
