package campaign

import (
	"context"
	"fmt"
	"slices"

	"github.com/smfarm/smfarm/internal/explore/analysis"
	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/store"
)

// Score scores the designs that have all their rows, and updates the Pareto marks.
// Each design is scored once, against the front alone, so the cost follows what is new.
func (c *Campaign) Score(ctx context.Context) error {
	return c.retryIfStale(ctx, func(r store.Revision) error {
		pending, err := c.db.PendingSpan(ctx, c.ID)
		if err != nil || pending.From == pending.To {
			return err
		}
		base, err := c.runs(ctx, []int64{baseline})
		if err != nil || len(base) == 0 {
			return err
		}
		front, err := c.Front(ctx)
		if err != nil {
			return err
		}
		for chunk := range c.chunks(pending) {
			scored, err := c.scoreChunk(ctx, chunk, base[0].results)
			if err != nil {
				return err
			}
			if len(scored) == 0 {
				continue
			}
			var displaced []int64
			front, displaced = joinFront(front, scored)
			if err := c.saveScores(ctx, r, scored, displaced); err != nil {
				return err
			}
			r.Epoch++
		}
		return nil
	})
}

func (c *Campaign) scoreChunk(ctx context.Context, chunk store.Span, base []simcore.Result) ([]Design, error) {
	numbers, err := c.db.Scorable(ctx, c.ID, chunk, c.Scenarios())
	if err != nil || len(numbers) == 0 {
		return nil, err
	}
	designs, err := c.runs(ctx, numbers)
	scored := make([]Design, len(designs))
	for i, d := range designs {
		scored[i] = c.scoreDesign(d, base)
	}
	return scored, err
}

// scoreDesign scores a design's results against the baseline's.
func (c *Campaign) scoreDesign(d designRuns, base []simcore.Result) Design {
	plan, index := c.planOf(d.Number, d.Point)
	return Design{
		Number: d.Number, Score: analysis.ScoreDesign(plan, index, d.results, base),
		Estimated: anyEstimated(d.results) || anyEstimated(base),
	}
}

// planOf returns the plan that holds a design, and its index there. The baseline
// is the only design of a plan that has no objectives.
func (c *Campaign) planOf(number, index int64) (*sweep.Plan, int64) {
	if number != baseline {
		return c.Plan, index
	}
	return &sweep.Plan{Workloads: c.Plan.Workloads, Preset: c.Plan.Preset, Base: c.Plan.Base, Conditions: c.Plan.Conditions, Cost: c.Plan.Cost}, 0
}

func anyEstimated(results []simcore.Result) bool {
	return slices.ContainsFunc(results, func(r simcore.Result) bool { return r.Estimated })
}

// joinFront marks the newcomers that join a front, and returns the new front and the numbers of those that left it.
func joinFront(front, newcomers []Design) (joined []Design, displaced []int64) {
	all := slices.Concat(front, newcomers)
	scores := make([]analysis.Score, len(all))
	for i := range all {
		if all[i].Number != baseline {
			scores[i] = all[i].Score
		}
	}
	for i, marked := range analysis.Front(scores) {
		if marked {
			joined = append(joined, all[i])
		}
		if i >= len(front) {
			newcomers[i-len(front)].Pareto = marked
		} else if !marked {
			displaced = append(displaced, all[i].Number)
		}
	}
	return joined, displaced
}

// designRuns is a design with a result for each scenario.
type designRuns struct {
	store.Place
	results []simcore.Result
}

// runs returns those of the given designs that have all their rows, by number.
func (c *Campaign) runs(ctx context.Context, numbers []int64) ([]designRuns, error) {
	outcomes, err := c.db.Outcomes(ctx, c.ID, numbers)
	if err != nil {
		return nil, err
	}
	var designs []designRuns
	results := make([]simcore.Result, len(outcomes))
	for i := range outcomes {
		if err := c.decode(&outcomes[i], &results[i]); err != nil {
			return nil, err
		}
		if first := i + 1 - c.Scenarios(); first >= 0 && outcomes[first].Number == outcomes[i].Number {
			designs = append(designs, designRuns{outcomes[i].Place, results[first : i+1]})
		}
	}
	return designs, nil
}

func (c *Campaign) decode(o *store.Outcome, result *simcore.Result) error {
	var err error
	if len(c.layout) > 0 {
		err = decodeVersion1(c.layout, o.Result, result)
	} else {
		err = decodeResult(o.Result, result)
	}
	if err != nil {
		w, _ := c.scenario(o.Scenario)
		return fmt.Errorf("the stored result of design %d on %q: %w", o.Number, w.Name, err)
	}
	return nil
}
