package ptx

import (
	"unsafe"

	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// frame is one call of a function, by some lanes of a warp.
type frame struct {
	*routine
	unit *vector.Unit
	// registers holds the rows, at their homes. A warp of 64 lanes has a second set for its upper half.
	registers []vector.Register
	origin    *vector.Register // the first of them
	tainted   []bool           // by row
	lanes     uint64           // that have not returned

	base, top uint64 // of its part of each lane's local memory
	depth     int
	caller    *frame
	site      *callSite
	back      *join // where its lanes return to
}

// register returns a row's first 32 lanes.
func (f *frame) register(r row) *vector.Register { return f.homes[r].place.In(f.origin) }

// half returns the register that holds a lane of a row.
func (f *frame) half(r row, lane int) *vector.Register {
	return f.homes[r].place.In(&f.registers[lane/vector.Lanes*f.homeCount])
}

// get returns one lane of a row.
func (f *frame) get(r row, lane int) uint64 {
	return f.unit.Lane(f.half(r, lane), lane) & f.homes[r].significant
}

func (f *frame) set(r row, lane int, value uint64) { f.unit.SetLane(f.half(r, lane), lane, value) }

// read returns every lane of a row, in the memory given.
func (w *warp) read(f *frame, r row, into *lanes) []uint64 {
	for first := 0; first < w.warpSize; first += vector.Lanes {
		f.unit.Read((*[vector.Lanes]uint64)(into[first:]), f.half(r, first), f.homes[r].significant)
	}
	return into[:w.warpSize]
}

// write sets some lanes of a row of the current frame.
func (w *warp) write(r row, mask uint64, values *lanes) {
	for first := 0; first < w.warpSize; first += vector.Lanes {
		w.unit.Write(w.frame.half(r, first), (*[vector.Lanes]uint64)(values[first:]), uint32(mask>>first))
	}
}

// fill gives every lane of a row the same value.
func (f *frame) fill(r row, value uint64) {
	for i := 0; i < len(f.registers); i += f.homeCount {
		f.homes[r].place.In(&f.registers[i]).SetUniform(value)
	}
}

// setAll gives the active lanes of a row the same value.
func (w *warp) setAll(r row, active, value uint64) {
	if active == w.frame.lanes {
		w.frame.fill(r, value)
		return
	}
	for lane := range vector.Each(active) {
		w.frame.set(r, lane, value)
	}
}

// enabled returns the lanes of the mask that an instruction's guard lets through.
func (f *frame) enabled(o *op, mask uint64) uint64 {
	if o.guard == noRow {
		return mask
	}
	return mask & (f.truths(o.guard) ^ o.invertGuard)
}

// truths returns the lanes in which a predicate holds.
func (f *frame) truths(r row) uint64 {
	mask := uint64(f.unit.Truths(f.register(r)))
	if len(f.registers) > f.homeCount {
		mask |= uint64(f.unit.Truths(f.half(r, vector.Lanes))) << vector.Lanes
	}
	return mask
}

// enter returns a fresh frame for some lanes, or nil if the launch has failed.
func (w *warp) enter(r *routine, caller *frame, mask uint64) *frame {
	f := pop(&r.idle)
	if f == nil {
		if !w.reserve(r.homeCount * w.halves() * int(unsafe.Sizeof(vector.Register{}))) {
			return nil
		}
		f = w.newFrame(r)
	}
	for first := 0; first < len(f.registers); first += f.homeCount {
		variables := f.registers[first+len(r.values) : first+f.homeCount]
		for i := range variables {
			variables[i].SetUniform(0)
		}
	}
	w.addRank(f)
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

// halves returns how many vector registers a row takes.
func (m *machine) halves() int { return (m.warpSize + vector.Lanes - 1) / vector.Lanes }

func (m *machine) newFrame(r *routine) *frame {
	f := &frame{routine: r, unit: m.unit, registers: make([]vector.Register, r.homeCount*m.halves()), tainted: make([]bool, r.rows)}
	f.origin = &f.registers[0]
	for i, value := range r.values {
		f.fill(r.constantRows[i], value)
	}
	return f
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
