package ptx

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// syncPoint describes an instruction at which lanes of a warp wait for each other. As on Volta and
// later, they may come by different ways, and even to different instructions of the kind.
type syncPoint struct {
	members     row  // the mask of lanes to wait for, or noRow for all
	sent        row  // the value that each lane shows the others, or noRow
	barrier     row  // the number of a block's barrier, or noRow
	skipsAbsent bool // it goes ahead without lanes that can never come, as GPUs are seen to
	alone       bool // its lanes are whichever are on the path, so it waits for none
	yields      bool // the warp's turn ends, although it does not wait for other warps
	direct      bool // when the warp is together, the instruction reads the values sent from their register
}

// waiter is a path that stands at a sync point.
type waiter struct {
	path
	needs   uint64
	barrier int // -1 for a sync point of the warp alone
}

func (p *path) next() *op { return &p.frame.ops[p.pc] }

func (o *op) syncsAtOnce() bool { return o.guard == noRow && !o.racy && !o.syncPoint.yields }

// syncAtOnce executes a sync point that needs no waiting, since the current path has all the lanes that it needs.
func (w *warp) syncAtOnce(o *op) {
	point, f := o.syncPoint, w.frame
	w.present, w.lastGroup, w.together = w.mask, groupResult{}, w.mask == vector.AllLanes
	if point.sent != noRow && (!point.direct || !w.together) {
		w.exchange = lanes{}
		w.collectSent(o, w.mask)
	}
	w.executeOne(o, w.mask)
	if w.together = false; point.barrier != noRow && w.err == nil {
		w.arriveAtBarrier(int(uint32(f.get(point.barrier, lowest(w.mask)))))
	}
}

// prepare fills an instruction's temporaries ahead of its execution.
func (w *warp) prepare(o *op) {
	for _, fill := range o.prepare {
		fill(w, w.mask)
	}
}

func (w *warp) collectSent(o *op, active uint64) {
	w.prepare(o)
	values := w.read(w.frame, o.syncPoint.sent, &w.values)
	for lane := range vector.Each(active) {
		w.exchange[lane] = values[lane]
	}
}

// wait has the current path stand at its next instruction until the lanes that it needs are there.
func (w *warp) wait(o *op) {
	f := w.frame
	active := f.enabled(o, w.mask)
	if active == 0 {
		w.executeOne(o, 0)
		return
	}
	w.prepare(o)
	needs, barrier := w.live, -1
	if m := o.syncPoint; m.members != noRow {
		needs = 0
		for lane := range vector.Each(active) {
			needs |= f.get(m.members, lane) & w.allLanes()
		}
	} else if m.barrier != noRow {
		barrier = int(uint32(f.get(m.barrier, lowest(active))))
	}
	w.waiting = append(w.waiting, waiter{w.path, needs, barrier})
	w.take()
}

// completeSync finds waiting paths that need nobody but each other, and executes their instructions.
// As a last resort, those that skip absent lanes need nobody. It reports whether it found any.
func (w *warp) completeSync(lastResort bool) bool {
	if len(w.waiting) == 0 {
		return false
	}
	exempt := ^w.live | w.aboutToExit()
	for i := range w.waiting {
		if group := w.closedGroup(w.waiting[i].barrier, exempt, lastResort); group != 0 {
			w.executeSync(group)
			return true
		}
	}
	return false
}

// aboutToExit returns the lanes that are held at a join only to exit together with the others.
func (w *warp) aboutToExit() uint64 {
	var mask uint64
	for i := range w.waiting {
		for j := w.waiting[i].join; j != nil; j = j.outer {
			if j.frame.ops[j.pc].exits {
				mask |= j.arrived
			}
		}
	}
	return mask
}

// closedGroup returns the most lanes at one barrier, or at sync points of the warp, that can go on.
func (w *warp) closedGroup(barrier int, exempt uint64, lastResort bool) uint64 {
	var group uint64
	for i := range w.waiting {
		if p := &w.waiting[i]; p.barrier == barrier {
			group |= p.mask
		}
	}
	for before := uint64(0); group != before; {
		before = group
		for i := range w.waiting {
			if p := &w.waiting[i]; p.needs&^(group|exempt) != 0 && (!lastResort || !p.next().syncPoint.skipsAbsent) {
				group &^= p.mask
			}
		}
	}
	return group
}

func (w *warp) executeSync(group uint64) {
	paths, barrier := w.gathered[:0], -1
	w.waiting = slices.DeleteFunc(w.waiting, func(p waiter) bool {
		if p.mask&group == 0 {
			return false
		}
		barrier = p.barrier
		if i := slices.IndexFunc(paths, func(q path) bool { return q.frame == p.frame && q.pc == p.pc }); i >= 0 {
			w.merge(&paths[i], p.path)
		} else {
			paths = append(paths, p.path)
		}
		return true
	})

	w.gathered, w.present, w.exchange = paths, 0, lanes{}
	for _, p := range paths {
		w.path = p
		o := p.next()
		active := p.frame.enabled(o, p.mask)
		w.present |= active
		if o.syncPoint.sent != noRow {
			w.collectSent(o, active)
		}
	}
	for _, p := range paths {
		w.path, w.op, w.lastGroup = p, p.next(), groupResult{}
		w.executeOne(w.op, p.frame.enabled(w.op, p.mask))
		w.ready = append(w.ready, w.path)
	}
	w.take()
	if barrier >= 0 && w.err == nil {
		w.arriveAtBarrier(barrier)
	}
}
