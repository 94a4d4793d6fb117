// Package analysis turns a campaign's results into a decision: a score for each
// design, the Pareto front, a recommendation with its reasons, the effect of each
// axis, and how far all that can be trusted. It has no side effects of its own.
package analysis

import (
	"fmt"
	"math"

	"github.com/smfarm/smfarm/internal/explore/pareto"
	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/cost"
)

// Status says whether a design is ranked, and if not, why.
type Status string

// The statuses.
const (
	OK         Status = "ok"
	Excluded   Status = "excluded"   // it ran, and breaks a constraint
	Infeasible Status = "infeasible" // a workload cannot run on it
	Failed     Status = "failed"     // a simulation of it, or of the baseline, gave no result
)

// Score is a design summed up over every workload and condition. A design that
// lacks even one result has only its areas.
type Score struct {
	sweep.Outcome
	Status Status
	Reason string
	// Objectives are the plan's, signed so that smaller is better; nil unless OK.
	Objectives []float64
}

// ScoreDesign scores a design from its results and the baseline's. Both hold
// every workload under the first condition, then under the second, and so on.
func ScoreDesign(p *sweep.Plan, index int64, runs, baseline []simcore.Result) Score {
	return newSimulated(p, index, runs).score(p, p.Cost, baseline)
}

// Front marks the designs that no other beats in every objective.
func Front(scores []Score) []bool { return pareto.Front(objectivesOf(scores)) }

func objectivesOf(scores []Score) [][]float64 {
	points := make([][]float64, len(scores))
	for i := range scores {
		points[i] = scores[i].Objectives
	}
	return points
}

// simulated is a design with its results, ready to be scored under any coefficients.
type simulated struct {
	design sweep.Design
	points []sweep.Point // by condition
	runs   []simcore.Result
}

func newSimulated(p *sweep.Plan, index int64, runs []simcore.Result) *simulated {
	d := &simulated{design: p.Design(index), runs: runs}
	for c := range p.ConditionCount() {
		d.points = append(d.points, p.Point(index, c))
	}
	return d
}

func (d *simulated) score(p *sweep.Plan, model *cost.Model, baseline []simcore.Result) Score {
	d.design.Area = model.Area(d.design.Config)
	s := Score{Outcome: sweep.Outcome{Design: d.design.Index}}
	s.AreaMM2, s.ChipAreaMM2 = d.design.Area.SM, d.design.Area.Chip
	if s.Status, s.Reason = firstMissing(p, d.runs); s.Status != OK {
		return s
	}
	if status, reason := firstMissing(p, baseline); status != OK {
		verb := "failed on"
		if status == Infeasible {
			verb = "cannot run"
		}
		s.Status, s.Reason = Failed, fmt.Sprintf("%s %s %s %s", noBaseline, p.Preset, verb, reason)
		return s
	}
	var speed, energy, ipc, cycles geometricMean
	var baseSeconds, seconds, joules float64 // for the work that the baseline does
	shares := sharesOf(p)
	s.Ran, s.WorstSpeedup = true, math.Inf(1)
	for i := range d.runs {
		run, base, share := &d.runs[i], &baseline[i], shares[i%len(shares)]
		work := float64(run.Copies) / float64(base.Copies)
		gain := speedup(run, base)
		used := model.Energy(d.points[i/len(shares)].Config, run)
		speed.add(gain, share)
		energy.add(used.Joules/work, share)
		baseSeconds += float64(share * base.Seconds)
		seconds += float64(share * (run.Seconds / work))
		joules += float64(share * (used.Joules / work))
		ipc.add(run.IPC, share)
		cycles.add(float64(run.Cycles), share)
		s.WorstSpeedup, s.ChipPowerW = min(s.WorstSpeedup, gain), max(s.ChipPowerW, used.Watts)
		s.ChipGFLOPS += float64(share * run.ChipGFLOPS)
		s.ChipDRAMGBps += float64(share * run.ChipDRAMGBps)
	}
	s.Speedup, s.EnergyJ, s.IPC, s.Cycles = speed.value(), energy.value(), ipc.value(), cycles.value()
	if p.TotalTime {
		s.Speedup, s.EnergyJ = max(baseSeconds, tiny)/max(seconds, tiny), joules
	}
	var err error
	if s.Objectives, err = p.Judge(&d.design, &s.Metrics); err != nil {
		s.Status, s.Reason = Excluded, err.Error()
	}
	return s
}

// noBaseline begins the reason of a design that has all its results, when the baseline has not.
const noBaseline = "no speed-up, as the baseline"

// speedup returns the ratio of two throughputs on one workload.
func speedup(run, base *simcore.Result) float64 {
	return float64(run.Copies) / float64(base.Copies) * (max(base.Seconds, tiny) / max(run.Seconds, tiny))
}

// firstMissing describes the first of a design's simulations that has no result.
func firstMissing(p *sweep.Plan, runs []simcore.Result) (Status, string) {
	for i := range p.RunsPerDesign() {
		status, reason := Failed, "not simulated"
		if i < len(runs) {
			if runs[i].Status == simcore.OK {
				continue
			}
			if reason = runs[i].Reason; runs[i].Status == simcore.Infeasible {
				status = Infeasible
			}
		}
		return status, ScenarioName(p, i) + ": " + reason
	}
	return OK, ""
}

// sharesOf returns the share of one run of each workload in a design's means.
func sharesOf(p *sweep.Plan) []float64 {
	var total float64
	for _, w := range p.Workloads {
		total += w.Weight
	}
	shares := make([]float64, len(p.Workloads))
	for i, w := range p.Workloads {
		shares[i] = w.Weight / total / float64(p.ConditionCount())
	}
	return shares
}

// tiny stands in for zero where a logarithm or a ratio needs more.
const tiny = 1e-30

// geometricMean is taken relative to its first value, so that the mean of one
// value, or of equal ones, is exactly that value.
type geometricMean struct{ first, logRatio float64 }

func (g *geometricMean) add(x, share float64) {
	if x = max(x, tiny); g.first == 0 {
		g.first = x
	}
	g.logRatio += float64(share * math.Log(x/g.first))
}

func (g *geometricMean) value() float64 { return g.first * math.Exp(g.logRatio) }
