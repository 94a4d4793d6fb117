package analysis

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/smfarm/smfarm/internal/explore/pareto"
	"github.com/smfarm/smfarm/simcore"
)

// Tie says that the model cannot tell a design's speed from another's. It names both by index.
type Tie struct {
	Design int64 `json:"design"`
	// With is the smallest chip that it is tied with.
	With int64 `json:"with"`
	// Scatter is the range of the ratio of their speeds over the reruns.
	Scatter float64 `json:"scatter"`
}

const (
	// maxNearRuns bounds the stored results that are read of the designs near the front.
	maxNearRuns = 6000

	coefficientChange = 0.3
	costTrials        = 32
)

// readResults reads the stored results of the designs that the later steps look into.
func (s *study) readResults(ctx context.Context) error {
	points := objectivesOf(s.ran)
	s.front = onFront(s.ran, points)
	for _, i := range pareto.Nearest(points, min(max(maxNearRuns/s.RunsPerDesign(), 8), 1000, 100+8*len(s.front))) {
		s.near = append(s.near, s.ran[i])
	}
	var designs []int64
	for _, score := range slices.Concat(s.near, s.contenders(), s.named(), s.tieFinalists(), s.confirmed()) {
		designs = append(designs, score.Design)
	}
	designs = slices.Compact(slices.Sorted(slices.Values(designs)))
	runs, err := s.source.Results(ctx, designs)
	if err != nil {
		return fmt.Errorf("reading the designs near the front: %w", err)
	}
	for i, design := range designs {
		s.simulated[design] = newSimulated(s.Plan, design, runs[i])
	}
	return nil
}

func (s *study) confirmed() []Score {
	return filter(s.ran, func(score Score) bool { return s.source.Confirmed(score.Design) })
}

// named returns the recommended design, the runner-up and the other picks, each once.
func (s *study) named() []Score {
	var named []Score
	for _, selection := range s.selections() {
		if pick, found := s.picks[selection.role]; found {
			named = appendNew(named, pick)
		}
		if selection.role == Recommended && s.runnerUp != nil {
			named = append(named, *s.runnerUp)
		}
	}
	return named
}

func appendNew(scores []Score, score Score) []Score {
	if slices.ContainsFunc(scores, func(s Score) bool { return s.Design == score.Design }) {
		return scores
	}
	return append(scores, score)
}

// tieFinalists returns the designs that a user would choose between: those that are
// named, and the best of the others, with the smallest chip first.
func (s *study) tieFinalists() []Score {
	finalists := s.named()
	for _, score := range s.leading(selection{passes: anyDesign, order: s.byMerit}, s.Finalists) {
		finalists = appendNew(finalists, score)
	}
	if finalists = finalists[:min(len(finalists), s.Finalists)]; len(finalists) < 2 {
		return nil
	}
	slices.SortFunc(finalists, s.byArea)
	return finalists
}

// perturbations are changes of latency, in cycles, that no architect would care about.
// They reorder events, and so show the scatter of a design's cycle counts.
var perturbations = []struct{ dram, l2, launch int }{{+3, 0, 0}, {-2, +1, 0}, {0, -1, +1}, {+1, +2, +3}}

func perturbed(c simcore.Config, k int) simcore.Config {
	moved := c
	moved.DRAMLatency += perturbations[k].dram
	moved.L2Latency += perturbations[k].l2
	moved.BlockLaunchCycles += perturbations[k].launch
	if moved.Validate() != nil {
		return c
	}
	return moved
}

// findTies reruns the finalists under every perturbation. Two are tied if the mean gap
// between their speeds is no larger than the range of that gap; what a perturbation
// does to both alike cancels out.
func (s *study) findTies(ctx context.Context) error {
	finalists := s.tieFinalists()
	var reruns []*simulated
	for _, f := range finalists {
		for k := range perturbations {
			rerun := newSimulated(s.Plan, f.Design, nil)
			for c := range rerun.points {
				rerun.points[c].Config = perturbed(rerun.points[c].Config, k)
			}
			reruns = append(reruns, rerun)
		}
	}
	if err := s.simulate(ctx, reruns...); err != nil {
		return err
	}
	s.rerunSpeeds = map[int64][]float64{}
	for i, f := range finalists {
		// Reruns are estimates, so each is taken relative to the estimate, in case the score is a confirmed one.
		estimate := s.score(s.simulated[f.Design]).Speedup
		speeds := []float64{math.Log(f.Speedup)}
		for _, rerun := range reruns[i*len(perturbations):][:len(perturbations)] {
			speeds = append(speeds, math.Log(f.Speedup*(cmp.Or(s.score(rerun).Speedup, estimate)/estimate)))
		}
		s.rerunSpeeds[f.Design] = speeds
	}
	for _, f := range finalists {
		for _, other := range finalists {
			if gap, scatter := gapBetween(s.rerunSpeeds[f.Design], s.rerunSpeeds[other.Design]); f.Design != other.Design && gap <= scatter {
				s.Ties = append(s.Ties, Tie{f.Design, other.Design, math.Expm1(scatter)})
				break
			}
		}
	}
	return nil
}

func gapBetween(a, b []float64) (mean, scatter float64) {
	low, high := math.Inf(1), math.Inf(-1)
	for k := range a {
		gap := a[k] - b[k]
		mean, low, high = mean+gap/float64(len(a)), min(low, gap), max(high, gap)
	}
	return math.Abs(mean), high - low
}

// varyCoefficients prices the designs again under coefficients that are each moved up or
// down at random. It counts how often those on the front stay there, and how often the
// recommendation stays the same. Nothing is simulated, so at a fixed area designs keep their SM counts.
func (s *study) varyCoefficients() {
	front := s.near[:min(len(s.near), len(s.front))]
	contenders := filter(s.contenders(), func(c Score) bool {
		_, ownFreeValues := s.free.reset(s.simulated[c.Design])
		return len(ownFreeValues) == 0
	})
	knee, recommended := s.picks[Recommended]
	if recommended {
		contenders = appendNew(contenders, knee)
	}
	s.Survives = map[int64]float64{}
	for trial := range uint64(costTrials) {
		repriced := *s.Plan
		repriced.Cost = s.Cost.Perturbed(trial+1, coefficientChange)
		reprice := func(scores []Score) []Score {
			scores = slices.Clone(scores)
			for i, old := range scores {
				scores[i] = s.simulated[old.Design].score(&repriced, repriced.Cost, s.baseline.runs)
				s.keepConfirmed(&scores[i], old)
			}
			return scores
		}
		for i, stays := range Front(reprice(s.near))[:len(front)] {
			share := 0.0
			if stays {
				share = 1.0 / costTrials
			}
			s.Survives[front[i].Design] += share
			s.Survival += share / float64(len(front))
		}

		rule := s.rule
		if s.ChipAreaMM2 == 0 {
			rule.baselineArea = repriced.Cost.Area(s.Base)
		}
		ranked := filter(reprice(contenders), func(c Score) bool { return c.Status == OK })
		passed := filter(ranked, func(c Score) bool { return rule.matchesBaseline(c) || recommended && !s.matchesBaseline(knee) })
		if len(passed) == 0 {
			if !recommended {
				s.trialsWon++
			}
			continue
		}
		winner := slices.MinFunc(passed, rule.byMerit)
		if winner.Design == s.Knee || !recommended && s.free.areAllThatChange(winner.Design) {
			s.trialsWon++
		} else if i := slices.IndexFunc(ranked, func(c Score) bool { return c.Design == s.Knee }); i >= 0 {
			s.worstLoss = max(s.worstLoss, logMerit(winner)-logMerit(ranked[i]))
		}
	}
}

// keepConfirmed moves a score that was priced again from estimates by what confirming its design changed.
func (s *study) keepConfirmed(repriced *Score, confirmed Score) {
	if !s.source.Confirmed(confirmed.Design) {
		return
	}
	repriced.Speedup = confirmed.Speedup
	if estimate := s.score(s.simulated[confirmed.Design]); estimate.Status == OK && repriced.Status == OK {
		for i := range repriced.Objectives {
			repriced.Objectives[i] += confirmed.Objectives[i] - estimate.Objectives[i]
		}
	}
}
