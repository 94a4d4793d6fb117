package chip

import (
	"fmt"
	"math"

	"github.com/smfarm/smfarm/simcore/internal/memory"
	"github.com/smfarm/smfarm/simcore/internal/sm"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// Products in this package are converted before they are added. That forbids fusing
// the two, which arm64 would do and amd64 would not.

// peaks holds the fewest cycles that an SM can take for each kind of work.
type peaks struct {
	instruction float64 // of all schedulers together
	ownIssue    float64 // of one warp
	lane        [trace.Groups]float64
	tensorWork  float64
	bankPass    float64
	copyByte    float64
	// overhang is how long work can keep a pipeline or the banks busy after its block has ended.
	overhang float64
}

var groupNames = [trace.Groups]string{"control", "integer", "fp32", "fp64", "special-function", "tensor", "load/store"}

func peaksOf(p *Plan, t *trace.Trace) peaks {
	const mostPasses = math.MaxUint8
	k := peaks{ownIssue: float64(p.SM.IssueInterval), bankPass: float64(p.Memory.BankCycles)}
	if p.SM.DualIssue {
		k.ownIssue /= 2
	}
	k.instruction = k.ownIssue / float64(p.SM.Schedulers)

	// A group of classes runs at best at the shortest interval of any, on the pipelines of all.
	var shortest [trace.Groups]float64
	var units [trace.Groups][sm.UnitCount]bool
	var longest float64
	for g := range shortest {
		shortest[g] = math.Inf(1)
	}
	for i := range t.Ops {
		class, g := t.Ops[i].Class, t.Code[t.Ops[i].Inst].Class.Group()
		timing := p.SM.TimingOf(class, int64(t.Code[t.Ops[i].Inst].Work))
		shortest[g], units[g][timing.Unit] = min(shortest[g], float64(timing.Interval)), true
		longest = max(longest, float64(timing.Interval))
	}
	for g := range k.lane {
		var pipelines int
		for unit, used := range units[g] {
			if used {
				pipelines += p.SM.Pipelines(sm.Unit(unit))
			}
		}
		if pipelines > 0 {
			k.lane[g] = shortest[g] / float64(pipelines*t.Shape.WarpSize)
		}
	}
	if fmas := max(p.SM.TensorFMAs, p.SM.Async.TensorFMAs); fmas > 0 {
		k.tensorWork = 1 / float64(fmas*int64(p.SM.Pipelines(sm.TensorUnit)))
	}
	k.copyByte = float64(p.SM.Async.CopyLineTicks) / memory.TicksPerCycle / trace.LineBytes
	waiting := float64(p.SM.Schedulers*(p.SM.Collectors+1) + p.Memory.Queue + sm.MaxPool)
	k.overhang = waiting * max(longest, mostPasses*k.bankPass)
	return k
}

// least returns the fewest cycles that one SM can take for some work, and what limits it.
func (k *peaks) least(work *trace.Counts) (cycles float64, limit string) {
	consider := func(count int64, each float64, name string) {
		if c := float64(count) * each; c > cycles {
			cycles, limit = c, name
		}
	}
	consider(work.Instructions, k.instruction, "issue")
	consider(work.TensorWork, k.tensorWork, "tensor")
	consider(work.BankPasses, k.bankPass, "bank")
	consider(work.CopyBytes, k.copyByte, "copy")
	for g, lanes := range work.Lanes {
		consider(lanes, k.lane[g], groupNames[g])
	}
	return cycles, limit
}

// leastAlone is least for a block of so many warps, of which each issues one instruction at a time.
func (k *peaks) leastAlone(work *trace.Counts, warps int) float64 {
	cycles, _ := k.least(work)
	return max(cycles, float64(work.Instructions)/float64(warps)*k.ownIssue)
}

// leastReads returns the fewest sectors that a stage reads from DRAM: what its launches
// load and none writes, less all that L2 could hold when it starts.
func leastReads(p *Plan, t *trace.Trace, s Stage) (sectors int64) {
	warm := s.First > 0
	for _, l := range t.Launches[s.First:s.End] {
		if l.Total.StoreSectors+l.Total.AtomicOps > 0 {
			sectors = 0 // it may write what the launches beside it load, before they do
		}
		sectors, warm = max(sectors, l.ReadSectors), warm || p.CopiesFillL2 && len(l.Copied) > 0
	}
	if warm {
		sectors -= int64(p.Memory.L2Lines / p.Copies * trace.SectorsPerLine)
	}
	return max(sectors, 0)
}

// dramCycles returns the fewest cycles in which DRAM moves some traffic of one copy of the workload.
func dramCycles(p *Plan, traffic *memory.Counters) float64 {
	sectors := float64(traffic[memory.DRAMReads]+traffic[memory.DRAMWrites]) / memory.TicksPerCycle
	return sectors * float64(p.Memory.ReadTicks*int64(p.Copies)) / memory.TicksPerCycle
}

// checkBounds returns a FailedError for a timing that no machine of the design could have.
// Any such timing is a fault of the model.
func checkBounds(p *Plan, t *trace.Trace, timing *Timing) error {
	impossible := func(format string, args ...any) error {
		return FailedError{"the model gave an impossible result, which is a fault in smfarm: " + fmt.Sprintf(format, args...)}
	}
	k := peaksOf(p, t)
	var all trace.Counts
	for i := range t.Launches {
		l := &t.Launches[i]
		all.Add(&l.Total, 1)
		cycles, previous := timing.LaunchCycles[i], -1
		for index, b := range l.Blocks {
			if int(b.Counts) == previous {
				continue
			}
			previous = int(b.Counts)
			if least := k.leastAlone(&t.Counts[b.Counts], l.WarpsPerBlock); float64(cycles)+k.overhang < least {
				return impossible("%s takes %d cycles, and its block %d alone needs %.0f", l.Kernel, cycles, index, least)
			}
		}
	}
	least, limit := k.least(&all)
	if least /= float64(p.SMs); float64(timing.Cycles)+k.overhang*float64(len(p.Stages)) < least {
		return impossible("%d cycles, where the peak %s rate needs %.0f", timing.Cycles, limit, least)
	}
	if least := dramCycles(p, &timing.Traffic); float64(timing.Cycles+1) < least {
		return impossible("%d cycles, where DRAM needs %.0f for its traffic", timing.Cycles, least)
	}
	var compulsory int64
	for _, s := range p.Stages {
		compulsory += leastReads(p, t, s)
	}
	if read := timing.Traffic[memory.DRAMReads] / memory.TicksPerCycle; read < compulsory {
		return impossible("%d sectors from DRAM, where %d must be read", read, compulsory)
	}
	return nil
}
