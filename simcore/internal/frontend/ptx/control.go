package ptx

import (
	"math/bits"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// goesTo sets where lanes that execute the instruction go next.
func (d *decoder) goesTo(targets ...int) {
	if d.in.Guard == nil {
		d.successors = nil
	}
	d.successors = append(d.successors, targets...)
}

func (d *decoder) label(o syntax.Operand) int {
	if o.Kind != syntax.KindLabel {
		d.refuseOperands()
	}
	return o.Target
}

func (d *decoder) branch() {
	d.Take("uni")
	o, target := d.op, d.label(d.operand(0))
	o.jumps, o.target = true, target
	d.goesTo(target)
	d.does(trace.Branch, func(w *warp, active uint64) { w.jump(active, target, o.rejoin) })
}

func (d *decoder) indexedBranch() {
	d.Take("uni")
	d.require(d.Take("idx"))
	o, index := d.op, d.asControlInput(d.source(0, syntax.U32))
	var targets []int
	for _, label := range d.operand(1).Elements {
		targets = append(targets, d.label(label))
	}
	d.goesTo(targets...)
	d.does(trace.Branch, func(w *warp, active uint64) {
		for indices := w.read(w.frame, index, &w.values); active != 0; {
			i, same := firstGroup(indices, active, 1<<32-1)
			if i >= uint64(len(targets)) {
				w.failLane(lowest(same), "branches to entry %d of a table of %d", i, len(targets))
				return
			}
			w.jump(same, targets[i], o.rejoin)
			active &^= same
		}
	})
}

// firstGroup returns the given bits of the lowest lane's value, and the lanes that agree with it.
func firstGroup(values []uint64, among, significant uint64) (value, same uint64) {
	value = values[lowest(among)] & significant
	for lane := range vector.Each(among) {
		if values[lane]&significant == value {
			same |= 1 << lane
		}
	}
	return value, same
}

func (d *decoder) ret() {
	d.Take("uni")
	d.goesTo(len(d.Body))
	if d.Entry || d.in.Op == "exit" {
		d.op.exits = d.in.Guard == nil
		d.does(trace.Branch, (*warp).exit)
		return
	}
	for _, v := range d.Results {
		if v.Space == syntax.SpaceReg {
			for _, o := range d.flatten(v.Register) {
				d.read(row(o.Reg))
			}
		}
	}
	d.does(trace.Branch, (*warp).ret)
}

func (d *decoder) trap() {
	d.goesTo()
	d.does(trace.Branch, func(w *warp, active uint64) { w.failLane(lowest(active), "aborts the kernel%s", w.trapAdvice()) })
}

// alloca gives all lanes as much as the greediest asks for, so that they keep one stack pointer.
func (d *decoder) alloca() {
	d.Take("local")
	significant := maskOf(d.Type())
	result, size, alignment := d.result(), d.source(1, syntax.U64), uint64(16)
	if len(d.in.Operands) > 2 {
		alignment = max(alignment, d.operand(2).Bits)
	}
	d.require(bits.OnesCount64(alignment) == 1 && alignment <= maxLocalBytes)
	d.does(trace.Move, func(w *warp, active uint64) {
		f := w.frame
		start := alignUp(f.top, alignment)
		for lane := range vector.Each(active) {
			f.top = max(f.top, start+min(f.get(size, lane)&significant, windowBytes))
			f.set(result, lane, start)
		}
		w.growStack(f.top, active)
	})
}

func (d *decoder) stackSave() {
	d.Type()
	result := d.result()
	d.does(trace.Move, func(w *warp, active uint64) { w.setAll(result, active, w.frame.top) })
}

func (d *decoder) stackRestore() {
	significant := maskOf(d.Type())
	saved := d.source(0, syntax.U64)
	d.does(trace.Move, func(w *warp, active uint64) {
		if f := w.frame; active == f.lanes { // else other lanes may still use what lies above
			f.top = min(f.top, max(f.get(saved, lowest(active))&significant, f.base+f.frameBytes))
		}
	})
}

// maskOf returns the bits that a value of the type occupies.
func maskOf(t syntax.Type) uint64 { return 1<<t.Bits() - 1 }
