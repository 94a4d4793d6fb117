package ptx

import (
	"fmt"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// The grid-wide barrier of cooperative groups is no instruction. One thread of each block adds to a
// word, and polls it until all have. The driver passes the address in %envreg1 and %envreg2.

// gridWorkspaceBytes holds that word, after one for the size.
const gridWorkspaceBytes = 8

// workspaceHalf returns the row that holds 32 bits of the address, from the given one. It is 0 unless the launch is cooperative.
func (d *decoder) workspaceHalf(shift int) row {
	d.op.readsWorkspace = true
	return d.computed(func(w *warp, into row) {
		var address uint64
		if w.Cooperative {
			address = w.device.workspace.Address
		}
		w.frame.fill(into, address>>shift)
	})
}

// findGridBarriers turns the atomics and polls of that word into arrivals and waits.
func (f *function) findGridBarriers() {
	var halves []row
	for pc := range f.ops {
		if o := &f.ops[pc]; o.readsWorkspace {
			halves, f.usesWorkspace = append(halves, o.writes...), true
		}
	}
	if halves == nil {
		return
	}
	derived := f.derivedFrom(halves)
	for pc := range f.ops {
		o := &f.ops[pc]
		if o.inst.Class != trace.Load && o.inst.Class != trace.Atomic || len(o.accesses) != 1 || !derived[o.accesses[0].base] || o.gate != nil {
			continue
		}
		o.racy, o.transfer, o.accesses[0].unrecorded = false, nil, true
		if o.inst.Class == trace.Load {
			o.inst.Class, o.gate = trace.GridWait, gridGate
			continue
		}
		add := o.run
		o.inst.Class, o.run = trace.GridArrive, func(w *warp, active uint64) {
			add(w, active)
			w.gridArrivals++
			w.block.gridArrivals++
		}
	}
}

var gridGate = &gate{
	isOpen: func(w *warp, _ uint64) bool { return w.gridArrivals >= w.block.gridArrivals*int(volume(w.Grid)) },
	describe: func(w *warp, _ uint64) string {
		blocks := int(volume(w.Grid))
		return fmt.Sprintf("the grid's barrier (%d of %d blocks have arrived)", w.gridArrivals%blocks, blocks)
	},
}

func (e *Entry) usesWorkspace() bool {
	for _, f := range e.Functions {
		if e.module.functions[f].usesWorkspace {
			return true
		}
	}
	return false
}

// meetsAcrossGrid reports whether all blocks of the launch must be under way at once.
func (l *Launch) meetsAcrossGrid() bool { return l.Cooperative && l.Entry.usesWorkspace() }

// prepareWorkspace gives a cooperative launch a barrier that nobody has arrived at.
func (d *Device) prepareWorkspace() {
	if d.workspace == nil {
		d.workspace = d.Alloc("the grid's barrier", gridWorkspaceBytes)
	}
	clear(d.workspace.Data)
}

func (c *cluster) awaitsGrid() bool {
	return slices.ContainsFunc(c.warps, func(w *warp) bool { return w.state == atGate && w.next().gate == gridGate })
}

// trapAdvice returns what to add to the report of a trap, with which cooperative groups refuse a plain launch.
func (l *Launch) trapAdvice() string {
	if l.Entry.usesWorkspace() && !l.Cooperative {
		return ", perhaps because a grid-wide barrier needs a cooperative launch (cooperative: true)"
	}
	return ""
}
