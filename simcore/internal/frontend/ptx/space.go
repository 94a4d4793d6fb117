package ptx

import (
	"fmt"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/alu"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/internal/vector"
)

func windowOf(space syntax.Space) uint64 {
	switch space {
	case syntax.SpaceShared:
		return sharedWindow
	case syntax.SpaceLocal:
		return localWindow
	}
	return 0
}

// convertAddress decodes cvta. Only shared and local memory have addresses of their own.
func (d *decoder) convertAddress() {
	space := d.Space()
	d.require(space != syntax.SpaceGeneric && d.Type().Integer())
	if _, inFrame := d.places[d.operand(1).Variable]; inFrame {
		space = syntax.SpaceLocal
	}
	pointer, window := d.source(1, syntax.U64), windowOf(space)
	d.result()
	d.op.inst.Class = trace.Move
	add := fmt.Sprint("add.u", d.module.AddressBits)
	switch {
	case d.Take("to"):
		window = -window
	case window != 0: // only 32 bits of the pointer count
		d.op.in = []row{pointer, d.number(1), d.number(window)}
		d.computes(alu.Named("mad.wide.u32", 3))
		return
	}
	d.op.in = []row{pointer, d.number(window)}
	d.computes(alu.Named(add, 2))
}

func (d *decoder) testSpace() {
	space, result, pointer := d.Space(), d.result(), d.source(1, syntax.U64)
	generic, anyBlock := &access{significant: 1<<d.module.AddressBits - 1, clusterWide: true}, d.in.Has("shared::cluster")
	d.does(trace.Logic, func(w *warp, active uint64) {
		for lane := range vector.Each(active) {
			found := syntax.SpaceGlobal
			var r region
			switch w.findRegion(&r, generic, w.frame.get(pointer, lane)&generic.significant); {
			case r.buffer != nil:
				found = r.buffer.space
			case w.isRemote(&r) && !anyBlock:
				found = syntax.SpaceGeneric
			case r.space == trace.Shared:
				found = syntax.SpaceShared
			case r.space == trace.Local:
				found = syntax.SpaceLocal
			}
			w.frame.set(result, lane, bit(found == space || found == syntax.SpaceParam && space == syntax.SpaceGlobal))
		}
	})
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

func (d *decoder) fence() {
	d.hint()
	if !d.in.Has("mbarrier_init") && !d.in.Has("proxy") { // those wait for none of the warp's accesses
		d.op.inst.Class = trace.Fence
	}
}

func (d *decoder) cachePolicy() {
	d.hint()
	result := d.result()
	d.does(trace.Move, func(w *warp, active uint64) { w.setAll(result, active, 0) })
}
