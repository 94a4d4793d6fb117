package ptx

import (
	"fmt"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/tensor"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// multiplyAddsPerCost is how much of a warpgroup's product counts as one instruction against the limit of a block.
const multiplyAddsPerCost = 256

// warpgroup decodes wgmma and its kin. A product is computed at once; only the trace waits for it.
func (d *decoder) warpgroup() {
	nothing := func(*warp, uint64) {}
	d.Take("sync")
	d.Take("aligned")
	switch d.OneOf("mma_async", "fence", "commit_group", "wait_group") {
	case "mma_async":
		d.groupMultiply()
	case "fence":
		d.does(trace.Nop, nothing)
	case "commit_group":
		d.does(trace.TensorCommit, nothing)
	case "wait_group":
		d.op.inst.Work, d.op.gate = uint32(d.operand(0).Bits), productsGate
		d.does(trace.TensorWait, nothing)
	default:
		d.require(false)
	}
}

// groupProduct is a wgmma.mma_async with the rows of its operands.
type groupProduct struct {
	*tensor.GroupMultiply
	registers                []row // of D, of C, and then any of A
	descriptorA, descriptorB row
	accumulates              row
}

func (d *decoder) groupMultiply() {
	x := &groupProduct{GroupMultiply: tensor.ReadGroupMultiply(d.in, d.Modifiers)}
	if !d.require(x.GroupMultiply != nil && x.HasAddends == d.translated) {
		return
	}
	addends := 0
	if x.HasAddends {
		addends = len(d.in.Operands) - 1
	}
	c := d.sources(addends, x.Accumulators(), x.D)
	x.registers = append(d.results(x.Accumulators()), c...)
	if x.AInRegisters {
		x.registers, x.descriptorA = append(x.registers, d.sources(1, tensor.FactorRegisters, syntax.B32)...), d.number(0)
	} else {
		x.descriptorA = d.source(1, syntax.B64)
	}
	x.descriptorB, x.accumulates = d.source(2, syntax.B64), d.source(3, syntax.Pred)
	if !d.allNarrow(d.op.writes) {
		d.refuseOperands()
	}
	inst := &d.op.inst
	inst.Work, inst.SharedBytes = uint32(x.MultiplyAdds()*x.A.Bits()/16), uint32(x.SharedBytes())
	if x.A.Float() {
		inst.Flops = uint16(2 * x.MultiplyAdds() / tensor.Lanes)
	}
	d.wholeWarp(trace.AsyncTensor, slowCost, x.run)
}

func (x *groupProduct) run(w *warp) {
	f := w.frame
	o := tensor.GroupOperands{
		Warp: w.index % tensor.GroupWarps, Shared: w.block.shared,
		DescriptorA: f.get(x.descriptorA, 0), DescriptorB: f.get(x.descriptorB, 0), Accumulates: f.get(x.accumulates, 0)&1 != 0,
	}
	if len(w.group()) < tensor.GroupWarps {
		w.failWarp("executes wgmma, which needs a whole warpgroup of 128 threads, in a block of %.0f", volume(w.Block))
		return
	}
	if err := x.Check(o.DescriptorA, o.DescriptorB, len(o.Shared)); err != nil {
		w.failWarp("%v", err)
		return
	}
	if w.products++; w.task.skipped {
		return
	}
	if w.groupWorkspace == nil {
		w.groupWorkspace = tensor.NewGroupWorkspace()
	}
	registers, n := w.registersOf(x.registers), x.Accumulators()
	o.D, o.C, o.A = registers[:n], registers[n:2*n], registers[2*n:]
	x.Run(w.unit, w.groupWorkspace, &o)
	w.spent += x.MultiplyAdds() / multiplyAddsPerCost
}

// group returns the warps of the warp's warpgroup.
func (w *warp) group() []*warp {
	first := w.index / tensor.GroupWarps * tensor.GroupWarps
	return w.block.warps[first:min(first+tensor.GroupWarps, len(w.block.warps))]
}

// laggard returns the place in the warpgroup of a warp that has issued fewer products than this one, or -1.
func (w *warp) laggard() int {
	return slices.IndexFunc(w.group(), func(other *warp) bool { return other.products < w.products })
}

// productsGate holds a warp until its whole warpgroup has read the factors. Kernels count on that
// when one thread gives a stage of shared memory back for all.
var productsGate = &gate{
	isOpen: func(w *warp, _ uint64) bool { return w.laggard() < 0 },
	describe: func(w *warp, _ uint64) string {
		return fmt.Sprintf("warp %d to issue the same wgmma", w.group()[w.laggard()].index)
	},
}

// setRegisters decodes setmaxnreg, which changes no value.
func (d *decoder) setRegisters() {
	const fewest, most, unit = 24, 256, 8
	d.Take("sync")
	d.Take("aligned")
	count := d.operand(0)
	if d.require(d.OneOf("inc", "dec") != "" && d.Take("u32")) &&
		(count.Kind != syntax.KindInteger || count.Bits < fewest || count.Bits > most || count.Bits%unit != 0) {
		d.refuseOperands()
	}
	d.op.inst.Work = uint32(count.Bits)
	d.does(trace.SetRegisters, func(*warp, uint64) {})
}
