package sm

import "github.com/smfarm/smfarm/simcore/internal/trace"

// The largest SM.
const (
	MaxSchedulers = 16
	MaxWarps      = 256
	MaxPool       = 16
	MaxCollectors = 8
)

// Params describes an SM. Times are in cycles.
type Params struct {
	Schedulers    int
	WarpSlots     int
	Policy        string
	FetchGroup    int
	IssueInterval int64
	SwitchCycles  int64
	BarrierCycles int64
	DualIssue     bool
	Collectors    int // of each scheduler
	Registers     RegisterFile

	Pools        [UnitCount]int // pipelines that all schedulers share; with 0, each has its own
	Classes      [trace.TableClasses]ClassTiming
	LSUInterval  int64 // of an access
	GuardLatency int64 // further latency of a predicate that guards an instruction
	TensorFMAs   int64 // if not 0, a tensor instruction holds its unit for its work over this

	Async AsyncParams

	UntakenBranchCycles int64
	BranchCycles        int64
	ICacheLines         int // 0 if fetch never misses
	FetchLines          int
	FetchLatency        int64
	RefetchCycles       int64 // between two lines that were evicted

	BlockLaunch, WarpLaunch, BlockRetire int64
	RotateWarps                          bool // successive blocks start on different schedulers
	RetireWaitsForStores                 bool
}

// positions returns the number of warp slots that each scheduler has room for.
func (p *Params) positions() int { return max((p.WarpSlots+p.Schedulers-1)/p.Schedulers, 1) }

// ClassTiming says where a class of instructions runs, when its result is ready,
// and how long it holds its pipeline.
type ClassTiming struct {
	Unit              Unit
	Latency, Interval int64
}

// TimingOf returns the timing of an instruction with so much tensor work. The latency
// of one that is not in the class table is not the SM's to know, and is 0.
func (p *Params) TimingOf(class trace.Class, work int64) ClassTiming {
	const longest = 1 << 24 // keeps a write-back within an int32
	switch {
	case class == trace.Tensor && p.TensorFMAs > 0:
		interval := min(max((work+p.TensorFMAs-1)/p.TensorFMAs, 1), longest)
		return ClassTiming{TensorUnit, p.Classes[class].Latency + interval, interval}
	case int(class) < trace.TableClasses:
		return p.Classes[class]
	case class <= trace.AsyncCopy:
		return ClassTiming{Unit: LSUUnit, Interval: p.LSUInterval}
	default:
		return ClassTiming{}
	}
}

// Pipelines returns how many pipelines of a unit the SM has, if it has the unit.
func (p *Params) Pipelines(u Unit) int {
	if p.Pools[u] > 0 {
		return p.Pools[u]
	}
	return p.Schedulers
}
