package simcore

import "github.com/smfarm/smfarm/simcore/internal/sm"

// Unit is a kind of pipeline. Its String is its name in presets and results.
type Unit = sm.Unit

// The units. An instruction on NoUnit takes only an issue slot.
const (
	NoUnit     = sm.NoUnit
	FP32Unit   = sm.FP32Unit
	IntUnit    = sm.IntUnit
	FP64Unit   = sm.FP64Unit
	SFUUnit    = sm.SFUUnit
	TensorUnit = sm.TensorUnit
	BranchUnit = sm.BranchUnit
	LSUUnit    = sm.LSUUnit
)

// Units lists the kinds of pipeline.
func Units() []Unit {
	return []Unit{FP32Unit, IntUnit, FP64Unit, SFUUnit, TensorUnit, BranchUnit, LSUUnit}
}

// Pipelines describes the pipelines of one kind in an SM.
type Pipelines struct {
	Count   int  // 0 if the design has none
	Lanes   int  // of each; for tensor units, fp16 multiply-adds a cycle
	Latency int  // of the classes that follow the unit's
	Pooled  bool // shared by all schedulers rather than owned by one each
}

// Pipelines returns what the design has of a unit. Integer instructions that
// share the fp32 lanes have no pipelines of their own.
func (c *Config) Pipelines(u Unit) Pipelines {
	lanes, latency, pool := 0, c.ALULatency, 0
	switch u {
	case FP32Unit:
		lanes, pool = c.SIMDWidth, c.FP32Pool
	case IntUnit:
		pool = c.IntPool
		switch c.IntPipeline {
		case IntSeparate:
			lanes = c.SIMDWidth
		case IntHalf:
			lanes = ceilDiv(c.SIMDWidth, 2)
		case IntShared:
		}
	case FP64Unit:
		lanes, latency, pool = c.FP64Lanes, c.FP64Latency, c.FP64Pool
	case SFUUnit:
		lanes, latency, pool = c.SFULanes, c.SFULatency, c.SFUPool
	case TensorUnit:
		lanes, latency, pool = c.TensorFMAs, c.TensorLatency, c.TensorPool
	case BranchUnit:
		lanes, pool = c.BranchLanes, c.BranchPool
	case LSUUnit:
		lanes, latency, pool = c.LSULanes, c.SharedLatency, c.LSUPool
	case NoUnit, sm.UnitCount:
	}
	switch {
	case lanes == 0:
		return Pipelines{Latency: latency}
	case pool > 0:
		return Pipelines{Count: pool, Lanes: lanes, Latency: latency, Pooled: true}
	default:
		return Pipelines{Count: c.Schedulers, Lanes: lanes, Latency: latency}
	}
}

// Peaks are a design's upper bounds.
type Peaks struct {
	IssueRate       float64 // warp instructions a cycle in one SM
	FP32Lanes       int     // of the chip, like all that follows
	ResidentThreads int
	FP32GFLOPS      float64
	FP64GFLOPS      float64
	TensorGFLOPS    float64 // dense fp16
	DRAMGBps        float64
}

// Peaks returns the design's upper bounds. An arithmetic peak is what both the
// pipelines and the schedulers allow.
func (c *Config) Peaks() Peaks {
	issueRate := float64(c.Schedulers) / float64(c.IssueInterval)
	if c.DualIssue {
		issueRate *= 2
	}
	gflops := func(fmasPerCycle float64) float64 { return 2 * fmasPerCycle * float64(c.SMCount) * c.ClockMHz / 1000 }
	fmas := func(u Unit) float64 {
		p := c.Pipelines(u)
		if p.Count == 0 {
			return 0
		}
		return min(issueRate, float64(p.Count)/float64(ceilDiv(c.WarpSize, p.Lanes))) * float64(c.WarpSize)
	}
	fp32, tensor := c.Pipelines(FP32Unit), c.Pipelines(TensorUnit)
	return Peaks{
		IssueRate:       issueRate,
		FP32Lanes:       fp32.Count * fp32.Lanes * c.SMCount,
		ResidentThreads: c.WarpSlots * c.WarpSize * c.SMCount,
		FP32GFLOPS:      gflops(fmas(FP32Unit)),
		FP64GFLOPS:      gflops(fmas(FP64Unit)),
		TensorGFLOPS:    gflops(float64(tensor.Count * tensor.Lanes)),
		DRAMGBps:        c.DRAMGBps,
	}
}

func ceilDiv[T int | int64](a, b T) T { return (a + b - 1) / b }

func roundUp(a, unit int) int { return ceilDiv(a, unit) * unit }
