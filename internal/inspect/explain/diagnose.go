package explain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/smfarm/smfarm/simcore"
)

// A Cause is a kind of bottleneck.
type Cause string

// The causes.
const (
	Latency       Cause = "latency"
	Bandwidth     Cause = "bandwidth"
	Issue         Cause = "issue"
	BankConflicts Cause = "bank conflicts"
	Divergence    Cause = "divergence"
	Barriers      Cause = "barriers"
	Imbalance     Cause = "imbalance"
	Tail          Cause = "tail"
	Atomics       Cause = "atomic contention"
)

// A Diagnosis names the bottleneck, and gives the evidence in a sentence.
type Diagnosis struct {
	Bottleneck Cause  `json:"bottleneck"`
	Why        string `json:"why"`
}

const (
	// A resource this busy on average is full for much of the run, since a kernel
	// also has to ramp up and drain.
	saturated = 0.65
	// One this busy has nothing more to give.
	full = 0.9
	// Barriers count when warps spend this share of their time at them.
	synchronized = 0.3
	// Below this share of lanes, a warp is taken to run its paths one after another.
	diverged = 0.7
	// Conflicts count when they are this share of the passes through the banks.
	conflicted = 0.3
	// A resource less busy than this cannot be what matters.
	inUse = 0.2
)

// A candidate is a diagnosis with the share of capacity or time that supports it.
type candidate struct {
	weight float64
	Diagnosis
}

func candidatef(weight float64, cause Cause, format string, args ...any) candidate {
	return candidate{weight, Diagnosis{cause, fmt.Sprintf(format, args...)}}
}

func heaviest(candidates ...candidate) candidate {
	return slices.MaxFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.weight, b.weight) })
}

// diagnose looks at the chip first, and then at the SM that finishes last. There it blames
// a saturated resource if there is one, because warps then wait whatever the latencies
// are. Otherwise it blames what warps wait for most.
func diagnose(o *observation) Diagnosis {
	if d, found := o.chipCause(); found {
		return d
	}
	if o.async {
		return o.asyncCause()
	}
	busiest, barriers := o.busiestResource(), o.barriers()
	busiest.weight /= o.running
	if busiest.weight < saturated {
		return o.longestWait().Diagnosis
	}
	// Frequent barriers keep an SM fairly busy, yet they are why it is not full.
	u := &o.Utilization
	ordinaryWork := busiest.Bottleneck == Issue || busiest.Bottleneck == Bandwidth && max(u.DRAM, u.L2) < saturated
	if ordinaryWork && max(u.Issue, u.FP32, u.Int, u.FP64, u.SFU, u.Tensor, u.LSU, u.Banks) < full*o.running && barriers.weight >= synchronized {
		return barriers.Diagnosis
	}
	return busiest.Diagnosis
}

// time returns the share of the warps' cycles that went to the reasons.
func (o *observation) time(reasons ...simcore.WarpStall) float64 {
	var cycles int64
	for _, reason := range reasons {
		cycles += o.WarpStalls[reason]
	}
	return share(cycles, o.WarpStalls.Total())
}

func (o *observation) barriers() candidate {
	weight := o.time(simcore.WarpBarrier)
	return candidatef(weight, Barriers, "warps spend %.0f%% of their time at barriers, waiting for the slowest of their block", 100*weight)
}

func (o *observation) busiestResource() candidate {
	u, stalls := &o.Utilization, &o.Stalls
	issuing := share(stalls[simcore.Issued]+stalls[simcore.StallDispatch]+stalls[simcore.StallMathPipe], stalls.Total())
	return heaviest(o.busiestMemory(), o.issue(max(issuing, u.FP32, u.Int, u.FP64, u.SFU, u.Tensor)))
}

func (o *observation) busiestMemory() candidate {
	u := &o.Utilization
	// No data flows until the first block is launched and its first load is back.
	// In a short kernel that is much of the time, and would hide a full bus.
	flowing := max(0.5, 1-float64(o.Config.BlockLaunchCycles+o.Config.DRAMLatency)/(o.running*float64(o.Cycles)))
	return heaviest(
		candidatef(u.DRAM/flowing, Bandwidth, "DRAM is %.0f%% busy, moving %.0f GB/s", 100*u.DRAM, o.ChipDRAMGBps),
		candidatef(u.L2/flowing, Bandwidth, "the path from L2 is %.0f%% busy", 100*u.L2),
		o.banks(max(u.Banks, u.LSU)),
		candidatef(u.Copy/flowing, Bandwidth, "the copy engine is %.0f%% busy", 100*u.Copy),
		candidatef(u.Cluster, Bandwidth, "the link to the other SMs of a cluster is %.0f%% busy", 100*u.Cluster),
	)
}

func (o *observation) longestWait() candidate {
	latency := func(weight float64, of string) candidate {
		return candidatef(weight, Latency, "warps spend %.0f%% of their time waiting for %s, and %.3g resident warps are too few to hide it",
			100*weight, of, o.ResidentWarps)
	}

	arithmetic := o.time(simcore.WarpWait, simcore.WarpBranchResolving, simcore.WarpNoInstruction)
	ready := o.time(simcore.WarpSelected, simcore.WarpNotSelected, simcore.WarpMathPipeThrottle, simcore.WarpDispatchStall)
	running := heaviest(latency(arithmetic, "arithmetic results, branches and instructions"), o.issue(ready))
	if o.converged < diverged {
		running = o.issue(arithmetic + ready) // each path pays its latencies again
	}

	shared := latency(o.time(simcore.WarpShortScoreboard), "shared memory, shuffles and special functions")
	queued := o.banks(o.time(simcore.WarpMIOThrottle))
	if o.conflictShare() >= conflicted && o.Utilization.Banks >= inUse {
		queued = o.banks(shared.weight + queued.weight)
	}

	throttled := o.time(simcore.WarpLGThrottle)
	return heaviest(
		queued, shared, running, o.barriers(),
		latency(o.time(simcore.WarpLongScoreboard, simcore.WarpMembar, simcore.WarpDrain), "memory"),
		latency(o.time(simcore.WarpMisc), "the launch of their short-lived blocks"),
		candidatef(throttled, Bandwidth, "warps spend %.0f%% of their time waiting for room in the memory queues", 100*throttled),
	)
}

// issue is the candidate when instructions themselves take the time.
func (o *observation) issue(weight float64) candidate {
	if o.converged < diverged {
		return candidatef(weight, Divergence, "only %.0f%% of a warp's threads execute its average instruction, so its paths run one after another",
			100*o.converged)
	}
	return o.pipelines(weight)
}

func (o *observation) pipelines(weight float64) candidate {
	u := &o.Utilization
	unit := heaviest(
		candidatef(u.FP32, Issue, "fp32"), candidatef(u.Int, Issue, "integer"), candidatef(u.FP64, Issue, "fp64"),
		candidatef(u.SFU, Issue, "special-function"), candidatef(u.Tensor, Issue, "tensor"), candidatef(u.Branch, Issue, "branch"),
	)
	return candidatef(weight, Issue, "the schedulers use %.0f%% of their slots, and the %s pipelines are %.0f%% busy",
		100*u.Issue, unit.Why, 100*unit.weight)
}

// banks is the candidate when shared memory and L1 take the time.
func (o *observation) banks(weight float64) candidate {
	e, busy := &o.Events, 100*max(o.Utilization.Banks, o.Utilization.LSU)
	switch {
	case o.conflictShare() >= conflicted:
		return candidatef(weight, BankConflicts, "a shared-memory access takes %.3g passes through the banks where %.3g would do",
			e.SharedPasses/e.SharedAccesses, (e.SharedPasses-e.SharedConflicts)/e.SharedAccesses)
	case e.AsyncPasses > e.SharedPasses+e.L1Passes:
		return candidatef(weight, Bandwidth, "shared memory is %.0f%% busy, mostly with the operands of matrix products and with bulk copies", busy)
	case e.L1Passes > e.SharedPasses:
		return candidatef(weight, Bandwidth, "L1 is %.0f%% busy, at %.3g passes an access", busy, share(e.L1Passes, e.L1Accesses))
	default:
		return candidatef(weight, Bandwidth, "shared memory and its load/store pipelines are %.0f%% busy", busy)
	}
}

func (o *observation) conflictShare() float64 {
	return share(o.Events.SharedConflicts, o.Events.SharedPasses+o.Events.L1Passes+o.Events.AsyncPasses)
}
