package ptx

import (
	"math"

	"github.com/smfarm/smfarm/simcore/internal/fp"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// synchronises makes the instruction a sync point of lanes of one warp.
func (d *decoder) synchronises(members, sent row) *syncPoint {
	d.assumeWarpOf32()
	d.op.syncPoint = &syncPoint{members: members, sent: sent, barrier: noRow, skipsAbsent: true}
	return d.op.syncPoint
}

// exchange is an instruction in which lanes see the values that the others send.
type exchange struct {
	named        row // the lanes that take part
	result, flag row
	// lane returns one lane's results, given the lanes that take part with it.
	lane func(w *warp, lane int, members uint64) (result uint64, flag bool)
}

// exchanges decodes an exchange. With .sync its i-th operand names the lanes that take part; in
// the old forms they are those that happen to be active.
func (d *decoder) exchanges(class trace.Class, sent row, i int, lane func(w *warp, lane int, members uint64) (uint64, bool)) *exchange {
	x, members := &exchange{named: d.number(1<<nativeWarpSize - 1), lane: lane}, d.number(0)
	syncs := d.Take("sync")
	if syncs {
		x.named = d.source(i, syntax.B32)
		members = x.named
	}
	d.synchronises(members, sent).alone = !syncs
	results, flag := d.resultsAndFlag(1)
	x.result, x.flag, d.op.cost = results[0], flag, 2*accessCost
	d.does(class, x.run)
	return x
}

func (x *exchange) run(w *warp, active uint64) {
	f := w.frame
	for lane := range vector.Each(active) {
		value, set := x.lane(w, lane, f.get(x.named, lane)&w.present)
		f.set(x.flag, lane, bit(set))
		f.set(x.result, lane, value)
	}
}

// whenTogether gives an exchange a vector form, for when all 32 lanes are at the instruction.
func (d *decoder) whenTogether(x *exchange, run func(w *warp)) {
	if !d.allNarrow(d.op.writes) {
		return
	}
	d.op.syncPoint.direct = true
	d.op.run = func(w *warp, active uint64) {
		if w.together {
			run(w)
		} else {
			x.run(w, active)
		}
	}
}

var shuffleModes = map[string]vector.ShuffleMode{"up": vector.Up, "down": vector.Down, "bfly": vector.Butterfly, "idx": vector.Indexed}

func (d *decoder) shuffle() {
	mode, known := shuffleModes[d.OneOf("up", "down", "bfly", "idx")]
	d.require(known && d.Type().Bits() == 32)
	distance, limit := d.source(2, syntax.B32), d.source(3, syntax.B32)
	sent := d.source(1, syntax.B32)
	x := d.exchanges(trace.Shuffle, sent, 4, func(w *warp, lane int, _ uint64) (uint64, bool) {
		from, inRange := mode.Source(lane, uint32(w.frame.get(distance, lane)), uint32(w.frame.get(limit, lane)))
		return w.exchange[from], inRange
	})
	d.whenTogether(x, func(w *warp) {
		f := w.frame
		w.unit.Shuffle(mode, f.register(x.result), f.register(x.flag), f.register(sent), f.register(distance), f.register(limit))
	})
}

func (d *decoder) vote() {
	outcome := map[string]func(yes, members uint64) uint64{
		"all":    func(yes, members uint64) uint64 { return bit(yes == members) },
		"any":    func(yes, _ uint64) uint64 { return bit(yes != 0) },
		"uni":    func(yes, members uint64) uint64 { return bit(yes == 0 || yes == members) },
		"ballot": func(yes, _ uint64) uint64 { return yes },
	}[d.OneOf("all", "any", "uni", "ballot")]
	d.require(outcome != nil && d.Type() != syntax.NoType)
	sent := d.source(1, syntax.Pred)
	x := d.exchanges(trace.Logic, sent, 2, perGroup(func(w *warp, members uint64) (uint64, bool) {
		var yes uint64
		for lane := range vector.Each(members) {
			yes |= w.exchange[lane] & 1 << lane
		}
		return outcome(yes, members), false
	}))
	d.whenTogether(x, func(w *warp) {
		f := w.frame
		if members, ok := f.register(x.named).Uniform(); ok && uint32(members) == vector.AllLanes {
			result := outcome(f.truths(sent), vector.AllLanes)
			f.fill(x.flag, 0)
			f.fill(x.result, result)
			return
		}
		w.collectSent(w.task.op, w.present)
		x.run(w, w.present)
	})
}

// perGroup adapts a function whose results are the same for all members, and spares repeating it.
func perGroup(f func(w *warp, members uint64) (uint64, bool)) func(*warp, int, uint64) (uint64, bool) {
	return func(w *warp, _ int, members uint64) (uint64, bool) {
		if last := &w.lastGroup; members != last.members && members != 0 {
			last.members = members
			last.value, last.flag = f(w, members)
		}
		return w.lastGroup.value, w.lastGroup.flag
	}
}

// groupResult is what a group of lanes got from the latest sync point.
type groupResult struct {
	members, value uint64
	flag           bool
}

func (d *decoder) match() {
	mode, t := d.OneOf("any", "all"), d.Type()
	d.require(mode != "" && t.Integer())
	significant := maskOf(t)
	d.exchanges(trace.Shuffle, d.source(1, t), 2, func(w *warp, lane int, members uint64) (uint64, bool) {
		var same uint64
		for other := range vector.Each(members) {
			same |= bit((w.exchange[other]^w.exchange[lane])&significant == 0) << other
		}
		if mode == "all" && same != members {
			return 0, false
		}
		return same, true
	})
	d.op.cost = 2 * slowCost
}

// reduce decodes redux.
func (d *decoder) reduce() {
	t := d.Type()
	combine := combination(d.OneOf("add", "min", "max", "and", "or", "xor"), t)
	d.require(combine != nil && t.Bits() == 32)
	significant, keepNaN := maskOf(t)>>bit(d.Take("abs")), d.Take("NaN")
	d.exchanges(trace.Shuffle, d.source(1, t), 2, perGroup(func(w *warp, members uint64) (uint64, bool) {
		var total uint64
		for lane := range vector.Each(members) {
			switch value := w.exchange[lane] & significant; {
			case keepNaN && math.IsNaN(fp.Single.Decode(value)):
				return fp.NaN32, false
			case lane == lowest(members):
				total = value
			default:
				total = combine(total, value)
			}
		}
		return total, false
	}))
}

func (d *decoder) elect() {
	d.exchanges(trace.Logic, noRow, 1, func(_ *warp, lane int, members uint64) (uint64, bool) {
		return uint64(lowest(members)), lane == lowest(members)
	})
}

func (d *decoder) activeMask() {
	d.require(d.Take("b32"))
	d.assumeWarpOf32()
	result := d.result()
	d.does(trace.Logic, func(w *warp, active uint64) { w.setAll(result, active, active) })
}
