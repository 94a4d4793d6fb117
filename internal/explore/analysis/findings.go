package analysis

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/simcore"
)

// Source gives [Conclude] a campaign's results, and more on request. It names designs by their index in the space.
type Source interface {
	// Results returns the stored results of each design, ordered as for [ScoreDesign].
	Results(ctx context.Context, designs []int64) ([][]simcore.Result, error)
	// Simulate returns a result for each job. They do not become rows of the campaign.
	Simulate(ctx context.Context, jobs []Job) ([]simcore.Result, error)
	// Number returns the number by which users know a design.
	Number(design int64) int64
	// Confirmed reports whether a design's score comes from a fuller simulation than its stored results.
	Confirmed(design int64) bool
}

// Job is one simulation. Its point is never Invalid.
type Job struct {
	Workload int // in the plan
	sweep.Point
}

// Findings say what to make of a finished campaign. They are stored as JSON.
type Findings struct {
	// Summary is the conclusion in words, the same wherever it is shown.
	Summary []Statement `json:"summary"`
	// Knee is the index of the recommended design, or -1 if there is none.
	Knee int64 `json:"knee"`
	// Picks are the recommended design and those named beside it.
	Picks []Pick `json:"picks"`
	// Best holds the numbers of the picks and of a spread of the front, with free parameters held,
	// fastest first. Of a handful of designs it holds them all.
	Best []int64 `json:"best"`
	// Held gives each free axis the value at which the picks have it.
	Held []sweep.Setting `json:"held,omitempty"`

	Ties []Tie `json:"ties"`
	// Axes are those whose effect could be measured, the most important first, and
	// then the conditions that changed nothing.
	Axes []Axis `json:"axes"`
	// Survival is the mean share of the front that stays on it when every cost
	// coefficient is 30% higher or lower. Survives has it for single designs, by index.
	Survival float64           `json:"survival"`
	Survives map[int64]float64 `json:"survives"`
}

// A Statement is one paragraph of a summary.
type Statement struct {
	Topic string `json:"topic"`
	Text  string `json:"text"`
}

// A Pick is a design that the summary names.
type Pick struct {
	Role   Role  `json:"role"`
	Number int64 `json:"number"`
}

// Notes returns the summary with a line for each statement.
func (f Findings) Notes() []string {
	var notes []string
	for _, s := range f.Summary {
		notes = append(notes, s.Topic+": "+s.Text)
	}
	return notes
}

// Conclude draws the findings from a campaign's scores, in any order. Of a very
// large campaign, what [Thin] keeps will do.
func Conclude(ctx context.Context, p *sweep.Plan, scores []Score, source Source) (Findings, error) {
	s := &study{Plan: p, source: source, all: slices.Clone(scores), simulated: map[int64]*simulated{}, paidOnly: map[int64]Score{}}
	slices.SortFunc(s.all, func(a, b Score) int { return cmp.Compare(a.Design, b.Design) })
	s.ran = filter(s.all, func(s Score) bool { return s.Ran })
	s.Knee = -1
	if len(s.ran) > 0 {
		steps := []func(context.Context) error{s.simulateBaseline, s.recommend, s.readResults, s.findTies, s.measureEffects}
		for _, step := range steps {
			if err := step(ctx); err != nil {
				return Findings{}, err
			}
		}
		s.varyCoefficients()
	}
	s.Summary = s.summarize()
	return s.Findings, nil
}

// study is the state of one call of [Conclude]. Each step fills in its group of fields.
type study struct {
	*sweep.Plan
	Findings
	source   Source
	all, ran []Score // by rising index

	baseline      *simulated
	baselineScore Score

	ranking
	paidOnly map[int64]Score // see paidScore

	front, near []Score              // near is the front and the layers just behind it
	simulated   map[int64]*simulated // the designs whose results were read

	rerunSpeeds map[int64][]float64 // of the finalists; see findTies
	unmeasured  []Unmeasured
	// trialsWon counts the cost trials with the same outcome. In the others the
	// recommended design was behind by up to worstLoss, as a logarithm.
	trialsWon int
	worstLoss float64
}

func (s *study) simulateBaseline(ctx context.Context) error {
	s.baseline = &simulated{design: sweep.Design{Index: -1, Point: sweep.Point{Config: s.Base}}}
	for c := range s.ConditionCount() {
		s.baseline.points = append(s.baseline.points, s.Baseline(c))
	}
	if err := s.simulate(ctx, s.baseline); err != nil {
		return err
	}
	// The baseline has its own area even where the designs have a fixed one.
	s.baselineScore = s.baseline.score(withoutFixedArea(s.Plan), s.Cost, s.baseline.runs)
	return nil
}

// simulate gives the designs their results. It asks for all at once, so that they run in parallel.
func (s *study) simulate(ctx context.Context, designs ...*simulated) error {
	var jobs []Job
	for _, d := range designs {
		for _, point := range d.points {
			for w := range s.Workloads {
				jobs = append(jobs, Job{w, point})
			}
		}
	}
	if jobs == nil {
		return nil
	}
	results, err := s.source.Simulate(ctx, jobs)
	if err != nil {
		return fmt.Errorf("rerunning designs: %w", err)
	}
	for _, d := range designs {
		d.runs, results = results[:s.RunsPerDesign()], results[s.RunsPerDesign():]
	}
	return nil
}

func (s *study) score(d *simulated) Score { return d.score(s.Plan, s.Cost, s.baseline.runs) }
