package ptx

import (
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/tma"
	"github.com/smfarm/smfarm/simcore/internal/overlay"
	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// tensorMap decodes the pointer in the operand "[map, {coordinates}]".
func (d *decoder) tensorMap(o syntax.Operand) *access {
	o.Elements = o.Elements[:1]
	a := d.addressOf(o, syntax.SpaceGeneric, tma.MapBytes)
	a.align = tma.MapAlignment
	return a
}

// readTensorMap returns the map that a lane points at, or nil if the launch has failed.
func (w *warp) readTensorMap(a *access, lane int) *tma.Map {
	var r region
	pointer := w.pointerOf(a, lane)
	if w.findRegion(&r, a, pointer); r.buffer == nil {
		w.failLane(lane, "uses a tensor map at address %#x, which is in no buffer, constant or parameter of the kernel", pointer)
		return nil
	}
	r = region{}
	at := w.locateBytes(&r, a, lane, pointer, tma.MapBytes)
	if w.err != nil || !w.inPlace(r.buffer, overlay.Reads) && !w.inOrder() {
		return nil
	}
	r.buffer.Fill(int64(at), tma.MapBytes)
	m, err := (*tma.Encoded)(r.data[at:]).Decode()
	if err != nil {
		w.failLane(lane, "uses a bad tensor map, at offset %d of %s: %v", at, w.describe(&r), err)
		return nil
	}
	w.latestMap = m
	return &w.latestMap
}

// editTensorMap decodes the instructions with which a kernel makes tensor maps of its own.
func (d *decoder) editTensorMap() {
	d.op.inst.Bytes = wordBytes
	if d.Take("cp_fenceproxy") {
		d.publishTensorMap()
		return
	}
	field := tma.Fields[d.First(func(name string) bool { return tma.Fields[name].Set != nil })]
	if !d.require(d.Take("replace") && d.Take("tile") && d.Take("b1024") && field.Set != nil) {
		return
	}
	a, axis, next := d.address(0, d.Space(), tma.MapBytes), uint64(0), 1
	a.align, a.writes, a.updates = tma.MapAlignment, true, true
	if field.Axes > 0 {
		if axis, next = d.operand(1).Bits, 2; d.operand(1).Kind != syntax.KindInteger || axis >= uint64(field.Axes) {
			d.refuseOperands()
		}
	}
	t := d.Type()
	value := d.source(next, t)
	d.does(trace.Store, func(w *warp, active uint64) {
		w.accessByLane(a, active, func(data []byte, reached uint64) {
			for lane := range vector.Each(reached) {
				field.Set((*tma.Encoded)(data[w.offsets[lane]:]), int(axis), w.frame.get(value, lane)&maskOf(t))
			}
		})
	})
}

// wordBytes is what each lane moves when a warp copies a tensor map.
const wordBytes = tma.MapBytes / nativeWarpSize

// publishTensorMap decodes tensormap.cp_fenceproxy, which copies a map from shared to global memory.
func (d *decoder) publishTensorMap() {
	d.skipOrdering()
	d.require(d.Take("tensormap::generic") && d.Space() == syntax.SpaceGlobal && d.Space() == syntax.SpaceShared && d.operand(2).Bits == tma.MapBytes)
	to, from := d.address(0, syntax.SpaceGlobal, wordBytes), d.address(1, syntax.SpaceShared, wordBytes)
	to.writes, from.reads, from.unrecorded = true, true, true
	d.wholeWarp(trace.Store, slowCost, func(w *warp) {
		for _, a := range [...]*access{from, to} {
			w.computePointers(a)
			for lane := range w.pointers {
				w.pointers[lane] += uint64(lane * wordBytes)
			}
			w.resolveLanes(a, w.allLanes(), func(data []byte, reached uint64) {
				for lane := range vector.Each(reached) {
					if staged, cell := w.staged[lane*wordBytes:][:wordBytes], data[w.offsets[lane]:]; a.writes {
						copy(cell, staged)
					} else {
						copy(staged, cell)
					}
				}
			})
		}
		w.recordLanes()
	})
}
