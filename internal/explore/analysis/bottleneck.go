package analysis

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/smfarm/smfarm/simcore"
)

// A resource this busy on average is full for much of a kernel, which also has to ramp up and drain.
const saturated = 0.65

// unevenly is the least difference in the SMs' busy time that is put down to how the blocks divide among them.
const unevenly = 0.1

type resource struct {
	name string
	busy func(*simcore.Utilization) float64
}

var resources = []resource{
	{"instruction issue", func(u *simcore.Utilization) float64 { return u.Issue }},
	{"the fp32 lanes", func(u *simcore.Utilization) float64 { return u.FP32 }},
	{"the integer lanes", func(u *simcore.Utilization) float64 { return u.Int }},
	{"the fp64 lanes", func(u *simcore.Utilization) float64 { return u.FP64 }},
	{"the special-function lanes", func(u *simcore.Utilization) float64 { return u.SFU }},
	{"the tensor units", func(u *simcore.Utilization) float64 { return u.Tensor }},
	{"the branch lanes", func(u *simcore.Utilization) float64 { return u.Branch }},
	{"the load/store lanes", func(u *simcore.Utilization) float64 { return u.LSU }},
	{"the banks of L1 and shared memory", func(u *simcore.Utilization) float64 { return u.Banks }},
	{"the copy engine", func(u *simcore.Utilization) float64 { return u.Copy }},
	{"the links between a cluster's SMs", func(u *simcore.Utilization) float64 { return u.Cluster }},
	{"L2 bandwidth", func(u *simcore.Utilization) float64 { return u.L2 }},
	{"atomics on one line", func(u *simcore.Utilization) float64 { return u.Atomics }},
	{"DRAM bandwidth", func(u *simcore.Utilization) float64 { return u.DRAM }},
}

var activities = map[simcore.Stall]string{
	simcore.Issued:          "issuing instructions",
	simcore.StallDispatch:   "waiting between issues",
	simcore.StallMemoryPipe: "waiting for the load/store pipeline",
	simcore.StallMathPipe:   "waiting for arithmetic pipelines",
	simcore.StallMemory:     "waiting for memory",
	simcore.StallBarrier:    "waiting at barriers",
	simcore.StallShared:     "waiting for shared memory or special functions",
	simcore.StallFetch:      "waiting for branches and instruction fetch",
	simcore.StallDependency: "waiting for arithmetic results",
	simcore.StallLaunch:     "waiting for blocks to launch",
	simcore.StallIdle:       "without a warp to run",
}

// bottleneck says what holds back the slower of two runs of one workload, and less so the faster.
// It names a saturated resource of which the faster has more, since warps then wait whatever the
// latencies are. Next come SMs that are left without blocks. Otherwise it names
// the activity of the schedulers whose time differs most.
func bottleneck(slow, fast *simcore.Result, slowName, fastName string) string {
	gain := speedup(fast, slow)
	relieved := filter(resources, func(r resource) bool {
		// With the same capacity, the faster run would be busier in proportion.
		return r.busy(&slow.Utilization) >= saturated && r.busy(&fast.Utilization) < r.busy(&slow.Utilization)*(1+gain)/2
	})
	if len(relieved) > 0 {
		r := slices.MaxFunc(relieved, func(a, b resource) int { return cmp.Compare(a.busy(&slow.Utilization), b.busy(&slow.Utilization)) })
		return fmt.Sprintf("%s is limited by %s (%s busy), where %s has %s the capacity for this work",
			slowName, r.name, percent(r.busy(&slow.Utilization)), fastName, times(gain*r.busy(&slow.Utilization)/max(r.busy(&fast.Utilization), noticeable)))
	}
	if own, other := slow.Utilization.SMs, fast.Utilization.SMs; other >= own*(1+gain)/2 && other-own >= unevenly {
		return fmt.Sprintf("the SMs of %s have blocks only %s of the time, against %s in %s", slowName, percent(own), percent(other), fastName)
	}
	share := func(r *simcore.Result, s simcore.Stall) float64 {
		return float64(r.Stalls[s]) / float64(max(r.Stalls.Total(), 1))
	}
	saved := func(s simcore.Stall) float64 { return share(slow, s) - share(fast, s)/gain }
	var most simcore.Stall
	for s := range simcore.Stall(len(slow.Stalls)) {
		if saved(s) > saved(most) {
			most = s
		}
	}
	return fmt.Sprintf("the schedulers of %s spend %s of their time %s, and %s cuts that time by %s",
		slowName, percent(share(slow, most)), cmp.Or(activities[most], "in "+most.String()+" stalls"),
		fastName, percent(saved(most)/max(share(slow, most), tiny)))
}
