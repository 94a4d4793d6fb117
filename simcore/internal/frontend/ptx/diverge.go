package ptx

// path is some lanes of a warp that run together.
type path struct {
	frame *frame
	pc    int
	mask  uint64
	join  *join // the next place where they wait for others, or nil
}

// join is a place where lanes that parted wait for each other: the post-dominator of a branch,
// or the instruction after a call. Joins form a tree rather than a stack, so that any path may
// run next, and a join can be given up when waiting at it would never end.
type join struct {
	frame            *frame
	pc               int
	members, arrived uint64
	outer            *join
}

// take ends the current path and returns its lanes.
func (w *warp) take() uint64 {
	mask := w.mask
	w.mask = 0
	return mask
}

// pickPath makes another path current, or reports false and leaves the reason in the warp's state.
func (w *warp) pickPath() bool {
	for w.state == runnable && w.err == nil {
		switch n := len(w.ready); {
		case w.completeSync(false):
		case n > 0:
			w.path, w.ready = w.ready[n-1], w.ready[:n-1]
			return true
		case w.live == 0:
			w.state, w.watch.progressed = finished, true
			w.block.retire()
			w.block.cluster.retire(w)
		case !w.releaseJoin() && !w.completeSync(true):
			w.state = stuck
		}
	}
	return false
}

// openJoin has the current path's lanes meet again at pc.
func (w *warp) openJoin(pc int) {
	j := pop(&w.idleJoins)
	if j == nil {
		j = new(join)
	}
	*j = join{frame: w.frame, pc: pc, members: w.mask, outer: w.join}
	w.join = j
}

// expectAt is openJoin for a branch, which needs none if its lanes meet there anyway, or never.
func (w *warp) expectAt(pc int) {
	if j := w.join; pc != never && (j == nil || j.pc != pc || j.frame != w.frame) {
		w.openJoin(pc)
	}
}

// jump sends some of the current path's lanes to target. If others stay, they run first.
func (w *warp) jump(taken uint64, target, meet int) {
	if taken == w.mask {
		w.pc = target
		return
	}
	w.expectAt(meet)
	w.ready = append(w.ready, path{frame: w.frame, pc: target, mask: taken, join: w.join})
	w.mask &^= taken
}

func (w *warp) arrive(j *join, mask uint64) {
	j.arrived |= mask
	w.closeIfComplete(j)
}

func (w *warp) closeIfComplete(j *join) {
	if j.arrived == j.members {
		w.resumeArrived(j)
		w.idleJoins = append(w.idleJoins, j)
	}
}

// resumeArrived sends on the lanes that have arrived at a join.
func (w *warp) resumeArrived(j *join) {
	if j.arrived != 0 {
		w.ready = append(w.ready, path{frame: j.frame, pc: j.pc, mask: j.arrived, join: j.outer})
	}
	j.members &^= j.arrived
	j.arrived = 0
}

// leave stops the joins from inner up to, but not including, outer from waiting for some lanes.
func (w *warp) leave(inner, outer *join, mask uint64) {
	for j := inner; j != outer; j = j.outer {
		j.members &^= mask
		w.closeIfComplete(j)
	}
}

func (w *warp) exit(mask uint64) {
	w.mask &^= mask
	w.live &^= mask
	w.leave(w.join, nil, mask)
	for f := w.frame; f != nil; f = f.caller {
		f.release(mask)
	}
}

// releaseJoin gives up the innermost join at which lanes are held, and reports whether there was one.
func (w *warp) releaseJoin() bool {
	release := func(j *join) bool {
		for j != nil && j.arrived == 0 {
			j = j.outer
		}
		if j != nil {
			w.resumeArrived(j)
		}
		return j != nil
	}
	for _, p := range w.ready {
		if release(p.join) {
			return true
		}
	}
	for _, p := range w.waiting {
		if release(p.join) {
			return true
		}
	}
	return false
}

// merge makes one path of two that stand at the same instruction of the same call.
func (w *warp) merge(p *path, other path) {
	common := p.join
	for common != nil && common.members&other.mask == 0 {
		common = common.outer
	}
	w.leave(p.join, common, p.mask)
	w.leave(other.join, common, other.mask)
	p.join, p.mask = common, p.mask|other.mask
}
