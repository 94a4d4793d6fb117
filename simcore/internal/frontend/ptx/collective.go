package ptx

import (
	"math"

	"github.com/smfarm/smfarm/simcore/internal/fp"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// meets makes the instruction a meeting of lanes of one warp.
func (d *decoder) meets(members, offer row) *meeting {
	d.assumeWarpOf32()
	d.op.meeting = &meeting{members: members, offer: offer, barrier: noRow, lenient: true}
	return d.op.meeting
}

// exchanges decodes an instruction in which lanes see each other's offers. With .sync its i-th
// operand names the lanes that take part; in the old forms they are those that happen to be active.
// Each lane's results come from the mask of those lanes.
func (d *decoder) exchanges(class trace.Class, offer row, i int, lane func(w *warp, lane int, members uint64) (result uint64, flag bool)) {
	named, members := d.number(1<<nativeWarpSize-1), d.number(0)
	if d.Take("sync") {
		named = d.source(i, syntax.B32)
		members = named
	}
	d.meets(members, offer)
	results, flag := d.resultsAndFlag(1)
	d.op.cost = 2 * accessCost
	d.does(class, func(w *warp, active uint64) {
		masks, values, flags := w.frame.row(named), w.frame.row(results[0]), w.frame.row(flag)
		for l := range each(active) {
			value, set := lane(w, l, masks[l]&w.present)
			flags[l], values[l] = bit(set), value
		}
	})
}

func (d *decoder) shuffle() {
	mode := d.OneOf("up", "down", "bfly", "idx")
	d.require(mode != "" && d.Type().Bits() == 32)
	up, down, butterfly := mode == "up", mode == "down", mode == "bfly"
	distances, limits := d.source(2, syntax.B32), d.source(3, syntax.B32)
	d.exchanges(trace.Shuffle, d.source(1, syntax.B32), 4, func(w *warp, lane int, _ uint64) (uint64, bool) {
		distance, limit := int(w.frame.row(distances)[lane]&31), int(w.frame.row(limits)[lane])
		segment := limit >> 8 & 31
		from, edge := lane&segment|distance&^segment, lane&segment|limit&31&^segment
		switch {
		case up:
			from = lane - distance
		case down:
			from = lane + distance
		case butterfly:
			from = lane ^ distance
		}
		if up && from < edge || !up && from > edge {
			return w.exchange[lane], false
		}
		return w.exchange[from], true
	})
}

func (d *decoder) vote() {
	mode := d.OneOf("all", "any", "uni", "ballot")
	d.require(mode != "" && d.Type() != syntax.NoType)
	d.exchanges(trace.Logic, d.source(1, syntax.Pred), 2, perGroup(func(w *warp, members uint64) (uint64, bool) {
		switch ayes := truths(w.exchange[:nativeWarpSize]) & members; mode {
		case "all":
			return bit(ayes == members), false
		case "any":
			return bit(ayes != 0), false
		case "uni":
			return bit(ayes == 0 || ayes == members), false
		default:
			return ayes, false
		}
	}))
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

// groupResult is what a group of lanes got from the latest meeting.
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
		for other := range each(members) {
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
		for lane := range each(members) {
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
