// Package analysis turns a campaign's results into a decision: a score for each
// design, the Pareto front, and how far both can be trusted. It has no side
// effects of its own.
package analysis

import (
	"fmt"
	"math"
	"strings"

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
	return newEntrant(p, index, runs).score(p, p.Cost, baseline)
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

// entrant is a design with its results, ready to be scored under any coefficients.
type entrant struct {
	design sweep.Design
	points []sweep.Point // by condition
	runs   []simcore.Result
}

func newEntrant(p *sweep.Plan, index int64, runs []simcore.Result) *entrant {
	e := &entrant{design: p.Design(index), runs: runs}
	for c := range p.ConditionCount() {
		e.points = append(e.points, p.Point(index, c))
	}
	return e
}

func (e *entrant) score(p *sweep.Plan, model *cost.Model, baseline []simcore.Result) Score {
	e.design.Area = model.Area(e.design.Config)
	s := Score{Outcome: sweep.Outcome{Design: e.design.Index}}
	s.AreaMM2, s.ChipAreaMM2 = e.design.Area.SM, e.design.Area.Chip
	if s.Status, s.Reason = firstGap(p, e.runs); s.Status != OK {
		return s
	}
	if status, reason := firstGap(p, baseline); status != OK {
		s.Status, s.Reason = Failed, fmt.Sprintf("no speed-up, as the preset %s has no result for %s", p.Preset, reason)
		return s
	}
	var speedup, energy, ipc, cycles geometricMean
	shares := sharesOf(p)
	s.Ran, s.WorstSpeedup = true, math.Inf(1)
	for i := range e.runs {
		run, base, share := &e.runs[i], &baseline[i], shares[i%len(shares)]
		work := float64(run.Copies) / float64(base.Copies)
		gain := work * (max(base.Seconds, tiny) / max(run.Seconds, tiny))
		used := model.Energy(e.points[i/len(shares)].Config, run)
		speedup.add(gain, share)
		energy.add(used.Joules/work, share)
		ipc.add(run.IPC, share)
		cycles.add(float64(run.Cycles), share)
		s.WorstSpeedup, s.ChipPowerW = min(s.WorstSpeedup, gain), max(s.ChipPowerW, used.Watts)
		s.ChipGFLOPS += float64(share * run.ChipGFLOPS)
		s.ChipDRAMGBps += float64(share * run.ChipDRAMGBps)
	}
	s.Speedup, s.EnergyJ, s.IPC, s.Cycles = speedup.value(), energy.value(), ipc.value(), cycles.value()
	var err error
	if s.Objectives, err = p.Judge(&e.design, &s.Metrics); err != nil {
		s.Status, s.Reason = Excluded, err.Error()
	}
	return s
}

// firstGap describes the first of a design's simulations that has no result.
func firstGap(p *sweep.Plan, runs []simcore.Result) (Status, string) {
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
		where := []string{p.Workloads[i%len(p.Workloads)].Name}
		for a, v := range p.Condition(i / len(p.Workloads)) {
			where = append(where, fmt.Sprintf("%s=%s", p.Conditions[a].Name, v))
		}
		return status, strings.Join(where, " ") + ": " + reason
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
