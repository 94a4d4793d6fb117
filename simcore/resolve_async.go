package simcore

import (
	"fmt"
	"math"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/chip"
	"github.com/smfarm/smfarm/simcore/internal/memory"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// resolveAsync is resolve for the asynchronous units and clusters.
func resolveAsync(p *chip.Params, c *Config, t *trace.Trace, used *usage) (infeasible string) {
	a := &p.SM.Async
	lacks := func(instructions, unit, setting string) string {
		return fmt.Sprintf("the workload has %s, and the design has no %s (%s)", instructions, unit, setting)
	}
	if used.classes[trace.AsyncTensor] {
		if c.AsyncTensorQueue == 0 || c.TensorFMAs == 0 {
			return lacks("asynchronous matrix products", "asynchronous tensor unit", "async_tensor_queue or tensor_fmas is 0")
		}
		a.TensorQueue, a.TensorFMAs, a.TensorLatency = c.AsyncTensorQueue, int64(c.TensorFMAs), int64(c.AsyncTensorLatency)
		p.SM.Pools[TensorUnit] = c.TensorPool
	}
	if slices.Contains(used.classes[trace.BulkLoad:trace.BulkToPeer+1], true) {
		if c.CopyBytesPerCycle == 0 {
			return lacks("bulk copies", "copy engine", "copy_bytes_per_cycle is 0")
		}
		a.CopyQueue, a.CopyInterval, a.CopyLineTicks = c.CopyQueue, int64(c.CopyIssueCycles), ticksOf(trace.LineBytes, float64(c.CopyBytesPerCycle))
		a.CopyLatency, a.MapLatency = int64(c.CopyLatency), int64(c.TensorMapLatency)
	}
	if used.classes[trace.MBarrier] {
		a.MBarrierLatency = int64(c.MBarrierLatency)
	}
	if used.classes[trace.ClusterArrive] {
		p.SM.BarrierCycles = int64(c.BarrierCycles)
	}
	if used.classes[trace.GridArrive] {
		a.GridTrip = c.l2Cycles()
	}
	if used.remote || used.classes[trace.BulkToPeer] || slices.ContainsFunc(t.Launches, func(l trace.Launch) bool { return l.ClusterBlocks() > 1 }) {
		if c.ClusterSMs == 0 || c.ClusterBytesPerCycle == 0 {
			return lacks("clusters", "network between its SMs", "cluster_sms or cluster_bytes_per_cycle is 0")
		}
		p.GroupSMs, a.ClusterLatency = c.ClusterSMs, int64(max(c.ClusterLatency, 1))
		a.Multicast, a.MulticastLatency = c.CopyMulticast, int64(c.MulticastLatency)
		p.Memory.LinkTicks, p.Memory.RemoteLatency = ticksOf(trace.SectorBytes, c.ClusterBytesPerCycle), int64(c.SharedLatency)+2*a.ClusterLatency
	}
	switch {
	case used.classes[trace.SetRegisters] && !c.DynamicRegisters:
		return lacks("warps that change their number of registers", "means to move them", "dynamic_registers is false")
	case used.mostRegisters > c.MaxThreadRegisters:
		return fmt.Sprintf("a warp raises its registers to %d a thread, and max_thread_registers is %d", used.mostRegisters, c.MaxThreadRegisters)
	}
	return ""
}

// ticksOf returns the time of so many bytes at a bandwidth.
func ticksOf(bytes int, bytesPerCycle float64) int64 {
	return int64(math.Ceil(float64(bytes) * memory.TicksPerCycle / max(bytesPerCycle, 1.0/memory.TicksPerCycle)))
}

// whyNotTogether returns why blocks of a launch that must be resident at the same time cannot be, if they cannot.
func whyNotTogether(c *Config, l *trace.Launch, blocksPerSM int) string {
	sms := c.SMCount
	if l.PerSM {
		sms = 1
	}
	size := l.ClusterBlocks()
	usable := chip.ClusteredSMs(sms, c.ClusterSMs, size)
	switch {
	case usable == 0:
		return fmt.Sprintf("a cluster of %s needs %d SMs, and the design can join %d (cluster_sms is %d)", l.Kernel, size, min(sms, c.ClusterSMs), c.ClusterSMs)
	case l.Classes.Has(trace.GridArrive) && l.GridBlocks > usable*blocksPerSM:
		return fmt.Sprintf("the %d blocks of %s wait for each other at a barrier, and only %d can be resident at once", l.GridBlocks, l.Kernel, usable*blocksPerSM)
	default:
		return ""
	}
}
