package ptx

import (
	"math/bits"

	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// executeRun executes and records the straight run from the current path's next instruction.
func (w *warp) executeRun(o *op) {
	if w.log != nil && o.runRecorded > 0 {
		w.log.Run(w.frame.first+o.index, o.runRecorded, w.mask)
	}
	w.perform(w.frame, o.runLength, w.mask)
	w.count(o.runRecorded, w.mask)
}

// executeOne executes and records the current path's next instruction, whatever it is.
func (w *warp) executeOne(o *op, active uint64) {
	f := w.frame
	if w.log != nil && !o.silent && (!o.recordsItself || active == 0) {
		w.log.Run(f.first+o.index, 1, active)
	}
	w.changedMemory = false
	if w.tracking {
		w.trackSources(f, o)
	}
	if active == 0 {
		w.pc++
	} else if !o.racy || w.inOrder() {
		w.perform(f, 1, active)
		if w.tracking || o.racy {
			w.trackResults(f, o, active)
		}
	}
	if !o.silent {
		w.count(1, active)
	}
}

// branchTogether executes a plain branch if all lanes of the path go one way, and reports whether they do.
func (w *warp) branchTogether(o *op) bool {
	taken := w.frame.enabled(o, w.mask)
	if taken != 0 && taken != w.mask {
		return false
	}
	if !o.silent {
		if w.log != nil {
			w.log.Run(w.frame.first+o.index, 1, taken)
		}
		w.count(1, taken)
	}
	if w.pc++; taken != 0 {
		w.pc = o.target
	}
	return true
}

func (w *warp) count(instructions int, active uint64) {
	w.clock += uint64(instructions)
	w.counts.Warp += int64(instructions)
	w.counts.Thread += int64(instructions * bits.OnesCount64(active))
}

// perform carries out the tasks of the next n instructions. The vector unit does all that it can,
// and hands back the others.
func (w *warp) perform(f *frame, n int, active uint64) {
	i, end := int(f.firstTask[w.pc]), int(f.firstTask[w.pc+n])
	w.pc += n
	steps := f.steps
	if active != vector.AllLanes || w.tracking {
		steps = f.maskedSteps
	}
	for ; i < end && w.err == nil; i++ {
		if steps[i].Mine() {
			if i += w.unit.Run(steps[i:end], f.origin, w.log); i == end {
				return
			}
		}
		if t := &f.tasks[i]; t.compute == nil {
			w.task = t
			t.run(w, active)
		} else {
			w.computeMasked(f, t, active)
		}
	}
}

// computeMasked is a vector task for a warp that has idle lanes, or more than a register holds.
func (w *warp) computeMasked(f *frame, t *task, active uint64) {
	for half := range w.halves() {
		first := &f.registers[half*f.homeCount]
		d, a, b, c := t.d.In(first), t.a.In(first), t.b.In(first), t.c.In(first)
		switch mask := uint32(active >> (half * vector.Lanes)); {
		case mask == 0:
		case mask == vector.AllLanes || active == f.lanes || t.runLocal:
			w.unit.Apply(t.compute, d, a, b, c)
		default:
			w.unit.ApplyMasked(t.compute, d, a, b, c, mask)
		}
	}
}

// computeByLane runs an operation between registers that has no vector form.
func (w *warp) computeByLane(active uint64) {
	o := w.task.op
	w.onRows(o.out, o.in, active, o.compute)
}

// onRows hands copies of some rows to a function, and keeps the active lanes of its results.
func (w *warp) onRows(results, sources []row, active uint64, compute func(out, in [][]uint64)) {
	for len(w.copies) < len(results)+len(sources) {
		w.copies = append(w.copies, lanes{})
	}
	w.in, w.out = w.in[:0], w.out[:0]
	for i := range results {
		w.out = append(w.out, w.copies[i][:w.warpSize])
	}
	for i, r := range sources {
		w.in = append(w.in, w.read(w.frame, r, &w.copies[len(results)+i]))
	}
	compute(w.out, w.in)
	for i, r := range results {
		w.write(r, active, &w.copies[i])
	}
}
