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
	spent := func(cause Cause, what string, reasons ...simcore.Stall) candidate {
		var cycles int64
		for _, reason := range reasons {
			cycles += o.Stalls[reason]
		}
		weight := share(cycles, o.Stalls.Total())
		return candidatef(weight, cause, "the schedulers spend %.0f%% of their time %s", 100*weight, what)
	}
	// A wait for products is lost only while the tensor units idle.
	products := spent(Latency, "waiting for products and pipelines, and too few products are in flight to fill the tensor units", simcore.StallMathPipe)
	products.weight -= u.Tensor
	return heaviest(
		spent(Latency, "waiting for copies and loads, and too few are in flight to hide their latency", simcore.StallMemory),
		products,
		spent(Latency, "on other instructions and their results, which too few products and copies overlap",
			simcore.Issued, simcore.StallDispatch, simcore.StallDependency, simcore.StallFetch, simcore.StallShared),
		spent(Latency, "waiting for their short-lived blocks to launch", simcore.StallLaunch),
		spent(Barriers, "at the barriers of blocks and clusters", simcore.StallBarrier),
		o.banks(share(o.Stalls[simcore.StallMemoryPipe], o.Stalls.Total())),
	).Diagnosis
}
