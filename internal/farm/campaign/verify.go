package campaign

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/smfarm/smfarm/internal/explore/search"
	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/internal/farm/runner"
	"github.com/smfarm/smfarm/internal/inspect/fields"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/store"
)

// A Mismatch is a stored row that differs from its recomputation.
type Mismatch struct {
	Design     int64
	Workload   string
	Difference string
}

// Verify simulates a random sample of the stored rows again, and returns how many it
// checked and those that differ. Failed rows are left out: they claim no result.
func (c *Campaign) Verify(ctx context.Context, sample int, random *rand.Rand) (checked int, mismatches []Mismatch, err error) {
	if err := c.sameModel("verify"); err != nil {
		return 0, nil, err
	}
	planned, err := c.planned(ctx)
	if err != nil {
		return 0, nil, err
	}
	// Designs are taken in a random order that needs no list of them.
	seed, designs := random.Uint64(), planned.To-planned.From
	for chunk := range split(store.Span{To: designs}, int64(max(min(sample, chunkRows)/c.Scenarios(), 1))) {
		if checked == sample {
			break
		}
		var numbers []int64
		for i := chunk.From; i < chunk.To; i++ {
			numbers = append(numbers, planned.From+search.Shuffle(seed, designs, i))
		}
		rows, err := c.db.Outcomes(ctx, c.ID, numbers)
		if err != nil {
			return checked, mismatches, err
		}
		rows = slices.DeleteFunc(rows, func(o store.Outcome) bool { return o.Status == string(simcore.Failed) })
		random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		rows = rows[:min(len(rows), sample-checked)]
		for scenario := range c.Scenarios() {
			found, err := c.recompute(ctx, scenario, slices.DeleteFunc(slices.Clone(rows), func(o store.Outcome) bool { return o.Scenario != scenario }))
			if mismatches = append(mismatches, found...); err != nil {
				return checked, mismatches, err
			}
		}
		checked += len(rows)
	}
	return checked, mismatches, nil
}

// recompute simulates rows of one scenario and compares.
func (c *Campaign) recompute(ctx context.Context, scenario int, rows []store.Outcome) (mismatches []Mismatch, err error) {
	planned, condition := c.scenario(scenario)
	points := make([]sweep.Point, len(rows))
	for i := range rows {
		points[i] = c.point(rows[i].Place, condition)
	}
	w, err := c.workload(ctx, planned.Hash)
	if err != nil {
		return nil, err
	}
	results, err := c.engine.Run(ctx, w, points, runner.Never)
	if err != nil {
		return nil, err
	}
	for i := range rows {
		if difference := c.compare(&rows[i], &points[i], &results[i]); difference != "" {
			mismatches = append(mismatches, Mismatch{rows[i].Number, planned.Name, difference})
		}
	}
	return mismatches, nil
}

// compare says how a row differs from a fresh result, in its timing or in the figures that the views show.
func (c *Campaign) compare(row *store.Outcome, p *sweep.Point, fresh *simcore.Result) string {
	var stored simcore.Result
	if err := c.decode(row, &stored); err != nil {
		return err.Error()
	}
	if names := resultCodec.Differences(&stored, fresh); names != nil {
		return fmt.Sprintf("%d fields differ, the first %s; cycles are stored as %d, and recomputed as %d", len(names), names[0], stored.Cycles, fresh.Cycles)
	}
	var shown store.Figures
	if fresh.Status == simcore.OK {
		shown = figuresOf(new(fields.New("", "", p.Config, *fresh, c.Plan.Cost)))
	}
	if row.Status != string(fresh.Status) || row.Figures != shown {
		return fmt.Sprintf("the views show %s %+v, and it is recomputed as %s %+v", row.Status, row.Figures, fresh.Status, shown)
	}
	return ""
}
