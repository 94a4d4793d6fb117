package report

import (
	"context"
	"slices"

	"github.com/smfarm/smfarm/internal/explore/analysis"
	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/internal/farm/runner"
	"github.com/smfarm/smfarm/store"
)

// baseline is the unchanged preset's number among the designs.
const baseline = 0

// A source is what is known of a campaign, apart from its single results.
type source struct {
	*campaign.Campaign
	name     string
	progress store.Progress
	findings *campaign.Conclusion // nil until it is finished
	// unscored says why the latest rows have no scores, if they have none.
	unscored error

	base    *campaign.Design  // nil until it is scored
	designs []campaign.Design // by number
	numbers map[int64]int64   // by index in the space
	// comparable are the designs' scores with the speed-up that their rows give,
	// since a confirmed one would differ from its neighbours by its method alone.
	comparable []analysis.Score
}

// readSource reads a campaign. Of one that is too large to hold, it reads a sample and the wanted designs.
func readSource(ctx context.Context, db *store.Store, revision store.Revision, wanted []int64) (s *source, err error) {
	s = &source{name: revision.Campaign, numbers: map[int64]int64{}}
	if s.Campaign, err = campaign.Open(ctx, db, runner.New(runner.Options{}), revision); err != nil {
		return nil, err
	}
	if revision.State != store.Done {
		s.unscored = s.Score(ctx)
	}
	// Findings come before designs, so that a campaign that ends in between shows no recommendation without its design.
	if s.findings, err = s.Findings(ctx); err != nil {
		return nil, err
	}
	if s.progress, err = db.Progress(ctx, revision.ID); err != nil {
		return nil, err
	}
	if s.designs, err = s.Studied(ctx); err != nil {
		return nil, err
	}
	others, err := s.Numbered(ctx, slices.Concat([]int64{baseline}, wanted, s.pickNumbers())...)
	if err != nil {
		return nil, err
	}
	for _, d := range others {
		switch at, known := s.find(d.Number); {
		case d.Status == store.Pending:
		case d.Number == baseline:
			s.base = &d
		case !known:
			s.designs = slices.Insert(s.designs, at, d)
		}
	}
	s.comparable = campaign.Scores(s.designs)
	for i, d := range s.designs {
		if s.numbers[d.Design] = d.Number; d.Confirmed != "" {
			s.comparable[i].Speedup = d.EstimatedSpeedup
		}
	}
	return s, nil
}

func (s *source) find(number int64) (at int, found bool) {
	return slices.BinarySearchFunc(s.designs, number, func(d campaign.Design, n int64) int { return int(d.Number - n) })
}

// design returns nil for a number that the source does not hold.
func (s *source) design(number int64) *campaign.Design {
	if number == baseline {
		return s.base
	}
	if at, found := s.find(number); found {
		return &s.designs[at]
	}
	return nil
}

func (s *source) picks() []analysis.Pick {
	if s.findings == nil {
		return nil
	}
	return s.findings.Picks
}

func (s *source) pickNumbers() []int64 {
	return pluck(s.picks(), func(p analysis.Pick) int64 { return p.Number })
}

// built returns a design's parameters, which for the baseline are the preset's.
func (s *source) built(d *campaign.Design) sweep.Design {
	if d.Number != baseline {
		return s.Plan.Design(d.Design)
	}
	return sweep.Design{Point: sweep.Point{Config: s.Plan.Base}, Area: s.Plan.Cost.Area(s.Plan.Base)}
}

// effects returns those of the findings, which a search has completed with more simulations, or else what the scores show.
func (s *source) effects() (axes []analysis.Axis, unmeasured []analysis.Unmeasured) {
	if s.findings != nil {
		axes = slices.DeleteFunc(slices.Clone(s.findings.Axes), func(a analysis.Axis) bool { return a.Levels == nil })
	}
	if len(axes) == 0 {
		return analysis.Effects(s.Plan, s.comparable)
	}
	return axes, nil
}

// pluck returns one value of each item. Its result is never nil, which the script would read as null.
func pluck[T, V any](items []T, value func(T) V) []V {
	values := make([]V, len(items))
	for i, item := range items {
		values[i] = value(item)
	}
	return values
}
