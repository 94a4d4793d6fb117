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
	return c.untilFresh(ctx, func(r store.Revision) error {
		pending, err := c.db.PendingSpan(ctx, c.ID)
		if err != nil || pending.From == pending.To {
			return err
		}
		base, err := c.runs(ctx, []int64{baseline})
		if err != nil || len(base) == 0 {
			return err
		}
		front, err := c.db.Front(ctx, c.ID)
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
			if err := c.db.SaveScores(ctx, r, scored, displaced); err != nil {
				return err
			}
			r.Epoch++
		}
		return nil
	})
}

func (c *Campaign) scoreChunk(ctx context.Context, chunk store.Span, base []simcore.Result) ([]store.Design, error) {
	numbers, err := c.db.Scorable(ctx, c.ID, chunk, c.Scenarios())
	if err != nil || len(numbers) == 0 {
		return nil, err
	}
	designs, err := c.runs(ctx, numbers)
	scored := make([]store.Design, len(designs))
	for i, d := range designs {
		plan, index := c.Plan, d.Point
		if d.Number == baseline {
			// A plan with no objectives, whose only design is the preset.
			plan, index = &sweep.Plan{Workloads: plan.Workloads, Preset: plan.Preset, Base: plan.Base, Conditions: plan.Conditions, Cost: plan.Cost}, 0
		}
		scored[i] = store.Design{Number: d.Number, Score: analysis.ScoreDesign(plan, index, d.results, base)}
		scored[i].Estimated = anyEstimated(d.results) || anyEstimated(base)
		for _, area := range plan.Design(index).Area.Parts {
			scored[i].AreaParts = append(scored[i].AreaParts, single(area))
		}
	}
	return scored, err
}

func anyEstimated(results []simcore.Result) bool {
	return slices.ContainsFunc(results, func(r simcore.Result) bool { return r.Estimated })
}

// joinFront marks the newcomers that join a front, and returns the new front and the numbers of those that left it.
func joinFront(front, newcomers []store.Design) (joined []store.Design, displaced []int64) {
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
	if err := c.decoder.Decode(o.Result, result); err != nil {
		w, _ := c.scenario(o.Scenario)
		return fmt.Errorf("the stored result of design %d on %q: %w", o.Number, w.Name, err)
	}
	return nil
}
