package analysis

import (
	"context"
	"slices"

	"github.com/smfarm/smfarm/internal/explore/pareto"
	"github.com/smfarm/smfarm/internal/explore/sweep"
)

// A Role says why the summary names a design.
type Role string

// The roles. At a fixed area the last two take the place of the two before.
const (
	Recommended        Role = "Recommended"
	FastestWithinArea  Role = "Fastest within the baseline's area"
	SmallestAtSpeed    Role = "Smallest at the baseline's speed"
	FastestInFixedArea Role = "Fastest in the fixed area"
	LeastEnergyAtSpeed Role = "Least energy at the baseline's speed"
)

const (
	bestDesigns = 16 // in Findings.Best, beside the picks
	// maxContenders bounds the designs that are priced again to see whether one overtakes the recommendation.
	maxContenders = 32
	// maxPaidReruns bounds the designs that are simulated again without their free values.
	// Others that have such values are passed over.
	maxPaidReruns = 32
	// maxLookedAt bounds the search for a design behind those that are passed over.
	maxLookedAt = 500
)

// A ranking is the choice of designs from a campaign.
type ranking struct {
	rule
	free       freeParameters
	candidates []Score // ranked, and at the held value of each free axis

	// baselineAllowed is set if the baseline meets the constraints and fits a fixed area.
	baselineAllowed bool
	picks           map[Role]Score
	// wonByBaseline holds the roles whose best design is the baseline with other free values. They have no pick.
	wonByBaseline map[Role]bool
	runnerUp      *Score
}

func newRanking(p *sweep.Plan, scores []Score) ranking {
	r := ranking{rule: newRule(p), picks: map[Role]Score{}, wonByBaseline: map[Role]bool{}}
	r.free, r.candidates = holdFreeParameters(p, scores)
	return r
}

// CandidateFront returns the Pareto front of the designs that can be recommended, and the values at
// which their free axes are held. Without free axes that is the front of all designs.
func CandidateFront(p *sweep.Plan, scores []Score) ([]Score, []sweep.Setting) {
	free, candidates := holdFreeParameters(p, scores)
	return onFront(candidates, objectivesOf(candidates)), free.held
}

// A selection is the best of the designs that pass a test.
type selection struct {
	role   Role
	passes func(Score) bool
	order  order
}

func anyDesign(Score) bool { return true }

func (r *ranking) selections() []selection {
	recommended := selection{Recommended, r.matchesBaseline, r.byMerit}
	atSpeed := func(s Score) bool { return s.Speedup >= r.leastSpeed }
	if r.plan.ChipAreaMM2 > 0 {
		return []selection{recommended, {FastestInFixedArea, anyDesign, r.bySpeed}, {LeastEnergyAtSpeed, atSpeed, r.byEnergy}}
	}
	withinArea := func(s Score) bool { return s.ChipAreaMM2 <= r.baselineArea.Chip }
	return []selection{recommended, {FastestWithinArea, withinArea, r.bySpeed}, {SmallestAtSpeed, atSpeed, r.byArea}}
}

// leading returns the best n of the candidates that pass a selection's test, in order.
func (r *ranking) leading(s selection, n int) []Score {
	var best []Score
	for _, candidate := range r.candidates {
		if !s.passes(candidate) || len(best) == n && (n == 0 || s.order(candidate, best[n-1]) > 0) {
			continue
		}
		at, _ := slices.BinarySearchFunc(best, candidate, s.order)
		best = slices.Insert(best, at, candidate)
		best = best[:min(len(best), n)]
	}
	return best
}

// contenders returns the designs that are nearest to being recommended, on either side of the baseline's speed for its area.
func (r *ranking) contenders() []Score {
	others := selection{passes: func(s Score) bool { return !r.matchesBaseline(s) }, order: r.byMerit}
	return slices.Concat(r.leading(r.selections()[0], maxContenders/2), r.leading(others, maxContenders/2))
}

// Finalists returns the designs whose figures decide what [Conclude] says: those that it would
// name, the recommended one first, and then those that come closest, the closest first.
func Finalists(p *sweep.Plan, scores []Score) (named, near []int64) {
	const depth = 4
	r := newRanking(p, scores)
	var lists [][]Score
	for _, s := range append(r.selections(), selection{passes: anyDesign, order: r.byMerit}) {
		lists = append(lists, r.leading(s, depth))
	}
	for place := range depth {
		for i, list := range lists {
			if place >= len(list) || slices.Contains(named, list[place].Design) || slices.Contains(near, list[place].Design) {
				continue
			}
			// The last list is recommended from only if the first is empty.
			if place == 0 && (i < len(lists)-1 || len(lists[0]) == 0) {
				named = append(named, list[place].Design)
			} else {
				near = append(near, list[place].Design)
			}
		}
	}
	return named, near
}

// recommend picks a design for each role.
func (s *study) recommend(ctx context.Context) error {
	s.ranking = newRanking(s.Plan, s.ran)
	s.baselineAllowed = s.baselineScore.Status == OK && (s.ChipAreaMM2 == 0 || s.baselineScore.ChipAreaMM2 <= s.ChipAreaMM2)
	if err := s.shareFreeValues(ctx); err != nil {
		return err
	}
	selections := s.selections()
	for i, selection := range selections {
		best, err := s.choose(ctx, selection)
		if best == nil && err == nil && selection.role == Recommended && !s.baselineAllowed {
			// The baseline cannot stand, so something has to take its place.
			selections[i].passes = anyDesign
			best, err = s.choose(ctx, selections[i])
		}
		if err != nil {
			return err
		}
		if best != nil && s.baselineAllowed && s.free.areAllThatChange(best.Design) {
			s.wonByBaseline[selection.role] = true
		} else if best != nil {
			s.picks[selection.role] = *best
			s.Picks = append(s.Picks, Pick{selection.role, s.source.Number(best.Design)})
		}
	}
	s.Best, s.Held = s.best(), s.free.held
	knee, found := s.picks[Recommended]
	if !found {
		return nil
	}
	s.Knee = knee.Design
	others := func(x Score) bool { return x.Design != knee.Design && selections[0].passes(x) }
	var err error
	s.runnerUp, err = s.choose(ctx, selection{passes: others, order: s.byMerit})
	return err
}

// shareFreeValues raises what it takes to match the baseline by what the candidates' common free values do for it.
func (s *study) shareFreeValues(ctx context.Context) error {
	same := &simulated{design: s.baseline.design, points: slices.Clone(s.baseline.points)}
	same.design.Config = s.free.shared(s.Base)
	for c := range same.points {
		same.points[c].Config = s.free.shared(same.points[c].Config)
	}
	if same.points[0].Config == s.baseline.points[0].Config {
		return nil
	}
	if err := s.simulate(ctx, same); err != nil {
		return err
	}
	score, ownArea := s.score(same), newRule(withoutFixedArea(s.Plan))
	s.leastSpeed, s.leastSpeedPerArea = max(1, score.Speedup), max(1, ownArea.speedPerArea(score))
	return nil
}

func withoutFixedArea(p *sweep.Plan) *sweep.Plan {
	plan := *p
	plan.ChipAreaMM2 = 0
	return &plan
}

// choose returns the best candidate of a selection, or nil. A design counts with the worse of its
// score and its paid score, so going down the order can stop at the first that could not win.
func (s *study) choose(ctx context.Context, selection selection) (*Score, error) {
	var best *Score
	var counted Score
	for _, candidate := range s.leading(selection, maxLookedAt) {
		if best != nil && selection.order(candidate, counted) > 0 {
			break
		}
		paid, err := s.paidScore(ctx, candidate)
		if err != nil {
			return nil, err
		}
		if paid.Status != OK || !selection.passes(paid) {
			continue
		}
		worse := slices.MaxFunc([]Score{candidate, paid}, selection.order)
		if best == nil || selection.order(worse, counted) < 0 {
			best, counted = &candidate, worse
		}
	}
	return best, nil
}

// paidScore returns a design's score without the free values that are its alone.
func (s *study) paidScore(ctx context.Context, score Score) (Score, error) {
	if paid, known := s.paidOnly[score.Design]; known {
		return paid, nil
	}
	plain, names := s.free.reset(newSimulated(s.Plan, score.Design, nil))
	if len(names) == 0 {
		return score, nil
	}
	if len(s.paidOnly) >= maxPaidReruns {
		return Score{}, nil
	}
	if err := s.simulate(ctx, plain); err != nil {
		return Score{}, err
	}
	s.paidOnly[score.Design] = s.score(plain)
	return s.paidOnly[score.Design], nil
}

func (s *study) best() []int64 {
	front := onFront(s.candidates, objectivesOf(s.candidates))
	if len(s.candidates) <= bestDesigns/2 {
		front = slices.Clone(s.candidates)
	}
	slices.SortFunc(front, s.bySpeed)
	best := Spread(front, bestDesigns)
	for _, pick := range s.picks {
		best = append(best, pick)
	}
	slices.SortFunc(best, s.bySpeed)
	var numbers []int64
	for _, score := range best {
		numbers = append(numbers, s.source.Number(score.Design))
	}
	return slices.Compact(numbers)
}

// onFront returns the scores whose points no other dominates.
func onFront(scores []Score, points [][]float64) []Score {
	var front []Score
	for i, marked := range pareto.Front(points) {
		if marked {
			front = append(front, scores[i])
		}
	}
	return front
}
