package simcore

// alarm wakes the warp, or retires the block, in a slot. What is rare, or beyond
// the wheel's reach, is an alarm; they are kept in a binary heap.
type alarm struct {
	cycle  int64
	slot   uint8
	retire bool
}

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
