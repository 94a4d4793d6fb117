package ptx

// frame is one call of a function, by some lanes of a warp.
type frame struct {
	*routine
	values  []uint64 // the rows, one after another
	width   int      // of a row
	tainted []bool   // by row
	lanes   uint64   // that have not returned

	base, top uint64 // of its part of each lane's local memory
	depth     int
	caller    *frame
	site      *callSite
	back      *join // where its lanes return to
}

func (f *frame) row(r row) []uint64 { return f.values[int(r)*f.width:][:f.width] }

// rowsOf appends the values of some rows to list.
func (f *frame) rowsOf(list [][]uint64, rows []row) [][]uint64 {
	for _, r := range rows {
		list = append(list, f.row(r))
	}
	return list
}

// enabled returns the lanes of the mask that an instruction's guard lets through.
func (f *frame) enabled(o *op, mask uint64) uint64 {
	if o.guard == noRow {
		return mask
	}
	return mask & (truths(f.row(o.guard)) ^ o.invertGuard)
}

// truths returns the lanes in which a predicate holds.
func truths(predicate []uint64) uint64 {
	var mask uint64
	for lane, p := range predicate {
		mask |= p & 1 << (lane % 64)
	}
	return mask
}

// enter returns a fresh frame for some lanes, or nil if the launch has failed.
func (w *warp) enter(r *routine, caller *frame, mask uint64) *frame {
	f := pop(&r.idle)
	if f == nil {
		if !w.reserve(r.rows * w.warpSize * 8) {
			return nil
		}
		f = newFrame(r, w.warpSize)
	}
	clear(f.values[:(len(r.Registers)+1)*f.width]) // with the carry flag
	clear(f.tainted)
	w.spent += len(r.Registers) / 8
	f.lanes, f.caller, f.base, f.depth, f.back = mask, caller, 0, 0, nil
	if caller != nil {
		f.base, f.depth = alignUp(caller.top, r.frameAlign), caller.depth+1
	}
	if f.top = f.base + r.frameBytes; f.depth > maxCallDepth {
		w.failLane(lowest(mask), "passes the limit of %d nested calls; is the recursion endless?", maxCallDepth)
	}
	if !w.growStack(f.top, mask) {
		return nil
	}
	return f
}

func newFrame(r *routine, warpSize int) *frame {
	f := &frame{routine: r, values: make([]uint64, r.rows*warpSize), width: warpSize, tainted: make([]bool, r.rows)}
	for i, value := range r.values {
		fill(f.row(r.constantRows[i]), value)
	}
	return f
}

func fill(row []uint64, value uint64) {
	for lane := range row {
		row[lane] = value
	}
}

// release notes that some lanes have left the frame for good.
func (f *frame) release(mask uint64) {
	if f.lanes &^= mask; f.lanes == 0 {
		f.idle = append(f.idle, f)
	}
}

// growStack gives each lane at least so much local memory, and reports whether all is well.
func (w *warp) growStack(size, mask uint64) bool {
	if size <= w.localStride {
		return w.err == nil
	}
	if size > maxLocalBytes {
		w.failLane(lowest(mask), "passes the limit of %d MiB of local memory; is the recursion endless?", maxLocalBytes>>20)
		return false
	}
	stride := alignUp(max(size, 2*w.localStride), 32)
	if !w.reserve(int(stride-w.localStride) * w.warpSize) {
		return false
	}
	grown := make([]byte, stride*uint64(w.warpSize))
	for lane := range w.warpSize {
		copy(grown[uint64(lane)*stride:], w.stack(lane))
	}
	w.local, w.localStride = grown, stride
	return true
}

// stack returns a lane's local memory.
func (w *warp) stack(lane int) []byte { return w.local[uint64(lane)*w.localStride:][:w.localStride] }
