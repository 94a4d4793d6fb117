package campaign

import (
	"context"

	"github.com/smfarm/smfarm/internal/explore/analysis"
	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/store"
)

// A Design is one of a revision's designs with its score. Its index in the space is Score.Design,
// and its status is store.Pending until it is scored.
type Design struct {
	Number     int64
	Generation int
	analysis.Score
	Pareto, Knee bool
	Estimated    bool // a result behind its score, or behind the baseline's, was extrapolated
	// Confirmed says how it was simulated again as a finalist. Its score is then from those
	// runs, and EstimatedSpeedup is the speed-up that its rows give.
	Confirmed        Confirmation
	EstimatedSpeedup float64
}

// A Confirmation is how a finalist's estimates were simulated again, or "" if they were not.
type Confirmation string

// The confirmations.
const (
	ByExact  Confirmation = "exact"
	BySample Confirmation = "sample" // a larger one, in at least one scenario
)

func designsOf(rows []store.Design, err error) ([]Design, error) {
	designs := make([]Design, len(rows))
	for i, row := range rows {
		designs[i] = Design{
			Number: row.Number, Generation: row.Generation, Pareto: row.Pareto, Knee: row.Knee, Estimated: row.Estimated,
			Confirmed: Confirmation(row.Confirmed), EstimatedSpeedup: row.EstimatedSpeedup,
			Score: analysis.Score{
				Outcome: sweep.Outcome{Design: row.Point, Ran: row.Ran, Metrics: sweep.Metrics(row.Metrics)},
				Status:  analysis.Status(row.Status), Reason: row.Reason, Objectives: row.Objectives,
			},
		}
	}
	return designs, err
}

// saveScores stores the scores of designs, and takes the Pareto mark from those that they displaced.
func (c *Campaign) saveScores(ctx context.Context, r store.Revision, scored []Design, displaced []int64) error {
	rows := make([]store.Design, len(scored))
	for i, d := range scored {
		rows[i] = store.Design{
			Place: store.Place{Number: d.Number}, Status: string(d.Status), Reason: d.Reason,
			Ran: d.Ran, Metrics: store.Metrics(d.Metrics), Objectives: d.Objectives, Pareto: d.Pareto, Estimated: d.Estimated,
			Confirmed: string(d.Confirmed), EstimatedSpeedup: d.EstimatedSpeedup,
		}
		plan, index := c.planOf(d.Number, d.Design)
		for _, area := range plan.Design(index).Area.Parts {
			rows[i].AreaParts = append(rows[i].AreaParts, single(area))
		}
	}
	return c.db.SaveScores(ctx, r, rows, displaced)
}

// Designs returns the designs of a span, by number. The baseline's is 0.
func (c *Campaign) Designs(ctx context.Context, span store.Span) ([]Design, error) {
	return designsOf(c.db.Designs(ctx, c.ID, span))
}

// Front returns the designs on the Pareto front, by number.
func (c *Campaign) Front(ctx context.Context) ([]Design, error) {
	return designsOf(c.db.Front(ctx, c.ID))
}

// EachDesign calls yield with every design chosen so far but the baseline, by number.
func (c *Campaign) EachDesign(ctx context.Context, yield func(*Design) error) error {
	planned, err := c.planned(ctx)
	if err != nil {
		return err
	}
	return c.eachDesign(ctx, planned, yield)
}

func (c *Campaign) eachDesign(ctx context.Context, span store.Span, yield func(*Design) error) error {
	for chunk := range split(span, chunkRows) {
		designs, err := c.Designs(ctx, chunk)
		if err != nil {
			return err
		}
		for i := range designs {
			if err := yield(&designs[i]); err != nil {
				return err
			}
		}
	}
	return nil
}
