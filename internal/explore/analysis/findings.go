package analysis

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/internal/explore/pareto"
	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/simcore"
)

// Source gives [Conclude] a campaign's results, and more on request.
type Source interface {
	// Results returns the stored results of each design, ordered as for [ScoreDesign].
	Results(ctx context.Context, designs []int64) ([][]simcore.Result, error)
	// Simulate returns a result for each job. They are no rows of the campaign.
	Simulate(ctx context.Context, jobs []Job) ([]simcore.Result, error)
}

// Job is one simulation. Its point is never Invalid.
type Job struct {
	Workload int // in the plan
	sweep.Point
}

// Findings say what to make of a finished campaign.
type Findings struct {
	// Knee is the front's best compromise, or -1 if no design is ranked.
	Knee int64 `json:"knee"`
	// Finalists is the number of designs that were rerun to find the Ties.
	Finalists int    `json:"finalists"`
	Ties      []Tie  `json:"ties"`
	Axes      []Axis `json:"axes"` // the most important first
	// Survival is the mean share of the front that stays on it when every cost
	// coefficient is 30% higher or lower. Survives has it for single designs.
	Survival float64           `json:"survival"`
	Survives map[int64]float64 `json:"survives"`
}

// Conclude draws the findings from a campaign's scores, in any order. Of a
// very large campaign, the front and a random sample of the rest will do.
func Conclude(ctx context.Context, p *sweep.Plan, scores []Score, source Source) (Findings, error) {
	s := study{Plan: p, source: source}
	s.scores = slices.DeleteFunc(slices.Clone(scores), func(s Score) bool { return !s.Ran })
	slices.SortFunc(s.scores, func(a, b Score) int { return cmp.Compare(a.Design, b.Design) })
	f := Findings{Knee: -1}
	if len(s.scores) == 0 {
		return f, nil
	}
	if err := s.gather(ctx); err != nil {
		return f, err
	}
	var err error
	if f.Axes, err = s.axes(ctx); err != nil || len(s.front) == 0 {
		return f, err
	}
	knee := s.front[pareto.Knee(objectivesOf(s.front))]
	finalists := s.finalists(knee)
	f.Knee, f.Finalists = knee.Design, len(finalists)
	f.Survival, f.Survives = s.survival()
	f.Ties, err = s.ties(ctx, finalists)
	return f, err
}

// study is the state of one call of [Conclude].
type study struct {
	*sweep.Plan
	source   Source
	scores   []Score // of the designs that ran, by rising index
	front    []Score
	near     []Score    // on and just behind the front, layer by layer
	entrants []*entrant // of near
	baseline []simcore.Result
}

// maxNearRuns bounds the stored results that a study reads.
const maxNearRuns = 6000

func (s *study) gather(ctx context.Context) error {
	points := objectivesOf(s.scores)
	for i, marked := range pareto.Front(points) {
		if marked {
			s.front = append(s.front, s.scores[i])
		}
	}
	var designs []int64
	for _, i := range pareto.Nearest(points, min(max(maxNearRuns/s.RunsPerDesign(), 8), 1000, 100+8*len(s.front))) {
		s.near, designs = append(s.near, s.scores[i]), append(designs, s.scores[i].Design)
	}
	runs, err := s.source.Results(ctx, designs)
	if err != nil {
		return fmt.Errorf("reading the designs near the front: %w", err)
	}
	for i, design := range designs {
		s.entrants = append(s.entrants, newEntrant(s.Plan, design, runs[i]))
	}
	var baseline []sweep.Point
	for c := range s.ConditionCount() {
		baseline = append(baseline, s.Baseline(c))
	}
	s.baseline, err = s.simulate(ctx, baseline)
	return err
}

// simulate runs every workload on each point.
func (s *study) simulate(ctx context.Context, points []sweep.Point) ([]simcore.Result, error) {
	var jobs []Job
	for _, point := range points {
		for w := range s.Workloads {
			jobs = append(jobs, Job{w, point})
		}
	}
	if jobs == nil {
		return nil, nil
	}
	results, err := s.source.Simulate(ctx, jobs)
	if err != nil {
		return nil, fmt.Errorf("rerunning designs: %w", err)
	}
	return results, nil
}

// Notes returns the findings as sentences.
func (f Findings) Notes() []string {
	var notes, important, inert []string
	for _, a := range f.Axes {
		if a.Inert {
			inert = append(inert, a.Name)
		} else if !a.Condition {
			important = append(important, fmt.Sprintf("%s %.0f%%", a.Name, 100*a.Importance))
		}
	}
	if len(important) > 1 {
		notes = append(notes, "Importance for speed-up: "+strings.Join(important, ", ")+".")
	}
	if inert != nil {
		notes = append(notes, "Changed nothing on these workloads: "+strings.Join(inert, ", ")+".")
	}
	if len(f.Ties) > 0 {
		scatter := slices.MaxFunc(f.Ties, func(a, b Tie) int { return cmp.Compare(a.Scatter, b.Scatter) }).Scatter
		notes = append(notes, fmt.Sprintf("%d of %d finalists are tied in speed with another, within a scatter of up to %.1f%% under small perturbations.",
			len(f.Ties), f.Finalists, 100*scatter))
	} else if f.Finalists > 1 {
		notes = append(notes, fmt.Sprintf("None of the %d finalists is tied with another under small perturbations.", f.Finalists))
	}
	if f.Knee >= 0 {
		notes = append(notes, fmt.Sprintf("%.0f%% of the front survives a %.0f%% change in the cost coefficients.", 100*f.Survival, 100*coefficientChange))
	}
	return notes
}
