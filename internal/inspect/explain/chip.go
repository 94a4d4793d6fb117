package explain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/trace"
)

const (
	// Below this share of the time with blocks, SMs stand idle enough to be the cause.
	occupied = 0.75
	// Blocks are uneven if the longest has this many times the mean's instructions.
	uneven = 1.5
)

// A KernelShare is a kernel's part of the time.
type KernelShare struct {
	simcore.KernelTime
	Share float64 `json:"share"`
}

// kernelShares lists a result's kernels, the longest first.
func kernelShares(r *simcore.Result) []KernelShare {
	shares := []KernelShare{}
	for _, k := range r.Launches.All() {
		shares = append(shares, KernelShare{k, share(k.Cycles, r.Cycles)})
	}
	slices.SortStableFunc(shares, func(a, b KernelShare) int { return cmp.Compare(b.Cycles, a.Cycles) })
	return shares
}

// grids is what a trace tells of how its work can spread over a chip.
type grids struct {
	// running is the share of the time that is not launch overhead.
	running float64
	// Of the largest launch of the kernel that takes longest: its blocks, and its
	// longest block's instructions over the mean.
	kernel  string
	blocks  int
	longest float64
}

func gridsOf(t *trace.Trace, cfg *simcore.Config, r *simcore.Result) grids {
	recorded := t.Recorded()
	var g grids
	if shares := kernelShares(r); len(shares) > 0 {
		g.kernel = shares[0].Kernel
	}
	overhead, largest := cfg.FirstLaunchCycles, -1
	for i := range recorded.Launches {
		l := &recorded.Launches[i]
		if i > 0 && !l.Beside {
			overhead += cfg.KernelLaunchCycles
		}
		if l.Kernel == g.kernel && (largest < 0 || l.Total.Instructions > recorded.Launches[largest].Total.Instructions) {
			largest = i
		}
	}
	g.running = share(max(r.Cycles-int64(overhead), 1), max(r.Cycles, 1))
	if largest >= 0 {
		l := &recorded.Launches[largest]
		g.blocks = l.GridBlocks
		for block := range l.GridBlocks {
			g.longest = max(g.longest, share(recorded.BlockCounts(l, block).Instructions*int64(l.GridBlocks), l.Total.Instructions))
		}
	}
	return g
}

// chipCause finds a bottleneck that lies between the SMs rather than in one.
func (o *observation) chipCause() (d Diagnosis, found bool) {
	u := &o.Utilization
	diagnosis := func(cause Cause, format string, args ...any) (Diagnosis, bool) {
		return Diagnosis{cause, fmt.Sprintf(format, args...)}, true
	}
	idle := fmt.Sprintf("the average SM has blocks only %.0f%% of the time", 100*u.SMs)
	switch {
	case u.Atomics/o.running >= saturated:
		return diagnosis(Atomics, "atomics take turns at one cache line, and keep it %.0f%% busy", 100*u.Atomics)
	case o.Copies > 1 || u.SMs/o.running >= occupied || u.DRAM/o.running >= saturated:
		return Diagnosis{}, false
	case o.longest >= uneven:
		return diagnosis(Imbalance, "%s: the longest block of %s has %.3g times the mean's work", idle, o.kernel, o.longest)
	case o.blocks < o.Config.SMCount:
		return diagnosis(Tail, "%s: %s has blocks for %d of the %d SMs", idle, o.kernel, o.blocks, o.Config.SMCount)
	default:
		return diagnosis(Tail, "%s: the %d blocks of %s do not divide evenly among %d SMs, so some wait for the rest", idle, o.blocks, o.kernel, o.Config.SMCount)
	}
}
