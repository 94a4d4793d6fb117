package affine

import (
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/tensor"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// asyncSteering is steering for an instruction of which Class.IsAsync holds.
func asyncSteering(in *syntax.Instruction, class trace.Class) []syntax.Operand {
	switch {
	case class == trace.AsyncTensor:
		return descriptors(in)
	case class == trace.MBarrier && in.Operands[0].Kind != syntax.KindAddress:
		return in.Operands[1:]
	}
	return in.Operands
}

// descriptors returns those of a wgmma: that of A, unless it is in registers, and that of B.
func descriptors(in *syntax.Instruction) []syntax.Operand {
	if in.Operands[1].Kind == syntax.KindVector {
		return in.Operands[2:3]
	}
	return in.Operands[1:3]
}

// async decodes an instruction that works in the background, or waits for such work.
func (d *decoder) async(class trace.Class) {
	switch {
	case class == trace.AsyncTensor:
		d.groupMultiply()
	case class.IsBulk():
		d.bulkCopy()
	case class == trace.MBarrier:
		d.mbarrier()
	case class == trace.ClusterArrive:
		d.in.meets = true
	case class == trace.GridArrive, class == trace.GridWait:
		d.refused = true
	}
}

// groupMultiply decodes a wgmma, of which only the descriptors have to be checked.
func (d *decoder) groupMultiply() {
	in, operands := d.in, descriptors(d.in.Instruction)
	x := tensor.ReadGroupMultiply(in.Instruction, in.ReadModifiers())
	a, b := d.source(operands[0], syntax.B64).slot, d.source(operands[len(operands)-1], syntax.B64).slot
	in.meets, in.needsAllLanes, d.refused = true, true, d.refused || d.needed
	in.action, in.record = async, func(w *warp, active uint64) {
		isInWholeGroup := w.index|(tensor.GroupWarps-1) < w.Trace.WarpsPerBlock
		if x.Check(w.fixed(a, 1)[0], w.fixed(b, 1)[0], int(w.layout.Locate(syntax.SpaceShared, 0, true).Size)) != nil || !isInWholeGroup {
			w.fail(errFault)
		}
		w.template.Log.Exec(w.traceIndex(), active)
	}
}
