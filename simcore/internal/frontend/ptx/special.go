package ptx

import (
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// cyclesPerInstruction is the pace of the clocks, which count a warp's own instructions: the trace
// is made before any design is timed.
const cyclesPerInstruction = 4

// sleep decodes nanosleep, which only moves the warp's clocks on.
func (d *decoder) sleep() {
	d.require(d.Take("u32"))
	duration := d.source(0, syntax.U32)
	d.does(trace.Nop, func(w *warp, active uint64) {
		w.clock += uint64(uint32(w.frame.get(duration, lowest(active)))) / cyclesPerInstruction
	})
}

// reservedShared is the shared memory that the driver keeps for cooperative groups.
var reservedShared = &syntax.Variable{Name: "reserved", Space: syntax.SpaceShared, Type: syntax.B8, Count: 1024, Align: 16}

// laneMasks gives each %lanemask register from the lane's own bit.
var laneMasks = map[string]func(own uint64) uint64{
	"%lanemask_eq": func(own uint64) uint64 { return own },
	"%lanemask_lt": func(own uint64) uint64 { return own - 1 },
	"%lanemask_le": func(own uint64) uint64 { return 2*own - 1 },
	"%lanemask_gt": func(own uint64) uint64 { return ^(2*own - 1) },
	"%lanemask_ge": func(own uint64) uint64 { return ^(own - 1) },
}

// LaneMask returns how to find a %lanemask register from the lane's own bit, or nil for any other name.
func LaneMask(name string) func(own uint64) uint64 { return laneMasks[name] }

// special returns the row that holds a special register.
func (d *decoder) special(name string) row {
	register, component, _ := strings.Cut(name, ".")
	axis := strings.Index("xyz", component)
	uniform := func(value func(w *warp) int) row {
		return d.computed(func(w *warp, into row) { w.frame.fill(into, uint64(value(w))) })
	}
	if len(component) == 1 && axis >= 0 {
		switch register {
		case "%tid":
			return d.computed(func(w *warp, into row) {
				for half := range w.halves() {
					*w.frame.half(into, half*vector.Lanes) = w.threadIndex[axis][w.index*w.halves()+half]
				}
			})
		case "%ntid":
			return uniform(func(w *warp) int { return w.Block[axis] })
		case "%ctaid":
			return uniform(func(w *warp) int { return w.block.position[axis] })
		case "%nctaid":
			return uniform(func(w *warp) int { return w.Grid[axis] })
		}
	}
	switch name {
	case "WARP_SZ":
		return uniform(func(w *warp) int { return w.warpSize })
	case "%warpid":
		return uniform(func(w *warp) int { return w.index })
	case "%nwarpid":
		return uniform(func(w *warp) int { return max(w.warpsPerBlock, 64) })
	case "%gridid":
		return uniform(func(w *warp) int { return int(w.launches) })
	case "%dynamic_smem_size":
		return uniform(func(w *warp) int { return w.SharedBytes })
	case "%total_smem_size", "%aggr_smem_size":
		return uniform(func(w *warp) int { return len(w.block.shared) })
	case "%clock", "%clock64", "%globaltimer", "%globaltimer_lo":
		d.op.racy = true
		return uniform(func(w *warp) int { return int(w.clock * cyclesPerInstruction) })
	case "%laneid":
		d.assumeWarpOf32()
		return d.computed(func(w *warp, into row) { *w.frame.register(into) = w.laneIndex })
	}
	if value := ClusterSpecial(name); value != nil {
		return uniform(func(w *warp) int { return value(&w.Launch, w.block.position) })
	}
	if mask := laneMasks[name]; mask != nil {
		return d.byLane(mask)
	}
	return d.fixedSpecial(name)
}

func (d *decoder) byLane(value func(own uint64) uint64) row {
	d.assumeWarpOf32()
	return d.computed(func(w *warp, into row) {
		for lane := range nativeWarpSize {
			w.values[lane] = value(1 << lane)
		}
		w.write(into, w.allLanes(), &w.values)
	})
}

func (d *decoder) fixedSpecial(name string) row {
	if part, ok := strings.CutPrefix(name, "%reserved_smem_offset_"); ok {
		offset := map[string]int64{"1": reservedShared.Count / 2, "end": reservedShared.Count, "cap": reservedShared.Count}[part]
		return d.symbol(syntax.Operand{Variable: reservedShared, Offset: offset})
	}
	switch {
	case name == "%nsmid":
		return d.number(1)
	case name == "%envreg1":
		return d.workspaceHalf(32)
	case name == "%envreg2":
		return d.workspaceHalf(0)
	case name == "%smid", name == "%clock_hi", name == "%globaltimer_hi",
		strings.HasPrefix(name, "%envreg"), strings.HasPrefix(name, "%pm"):
	default:
		d.refuse("%s", name)
	}
	return d.number(0)
}
