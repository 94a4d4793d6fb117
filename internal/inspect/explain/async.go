package explain

import "github.com/smfarm/smfarm/simcore"

// asyncCause is the diagnosis of a kernel that leaves its work to the asynchronous units. Such a
// kernel has warps that idle at a barrier and warps with one active lane, and neither costs it
// anything. So waits are judged by the schedulers' time here, not by the warps'.
func (o *observation) asyncCause() Diagnosis {
	u := &o.Utilization
	busiest := heaviest(o.busiestMemory(), o.pipelines(max(u.Issue, u.FP32, u.Int, u.FP64, u.SFU, u.Tensor)))
	if busiest.weight/o.running >= saturated {
		return busiest.Diagnosis
	}
	waiting := func(cause Cause, what string, reasons ...simcore.Stall) candidate {
		var cycles int64
		for _, reason := range reasons {
			cycles += o.Stalls[reason]
		}
		weight := share(cycles, o.Stalls.Total())
		return candidatef(weight, cause, "the schedulers spend %.0f%% of their time waiting %s", 100*weight, what)
	}
	// A wait for products is lost only while the tensor units idle.
	products := waiting(Latency, "for products and pipelines, and too few products are in flight to fill the tensor units", simcore.StallMathPipe)
	products.weight -= u.Tensor
	return heaviest(
		waiting(Latency, "for copies and loads, and too few are in flight to hide their latency", simcore.StallMemory),
		products,
		waiting(Latency, "for arithmetic results and shared memory, with no other work to overlap", simcore.StallDependency, simcore.StallFetch, simcore.StallShared),
		waiting(Latency, "for their short-lived blocks to launch", simcore.StallLaunch),
		waiting(Barriers, "at the barriers of blocks and clusters", simcore.StallBarrier),
		o.banks(share(o.Stalls[simcore.StallMemoryPipe], o.Stalls.Total())),
		o.pipelines(u.Issue),
	).Diagnosis
}
