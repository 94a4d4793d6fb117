package store

import (
	"context"
	"encoding/json"

	"github.com/jackc/pgx/v5"
)

// A Conclusion is what a finished revision found: a document, and the parts of it that views show.
type Conclusion struct {
	Findings    json.RawMessage
	Knee        int64 // the design's number, or 0
	Tied        []int64
	Survival    *float64 // nil if no design is ranked
	Importances []Importance
}

// An Importance is a swept parameter's share of the variation in speed-up.
type Importance struct {
	Parameter string
	Share     float64
	Inert     bool
}

// Finish stores a revision's conclusion and makes it done, with the designs that it has.
// It returns ErrStale if the revision's state or designs have changed since r was read.
func (s *Store) Finish(ctx context.Context, r Revision, c *Conclusion) error {
	return s.guarded(ctx, "RevisionFinishIfFresh", pgx.StrictNamedArgs{
		"id": r.ID, "epoch": r.Epoch, "state": r.State, "findings": c.Findings, "survival": c.Survival,
		"knee": c.Knee, "tied": append([]int64{}, c.Tied...), // never NULL
		"axis":       column(c.Importances, func(i *Importance) string { return i.Parameter }),
		"importance": column(c.Importances, func(i *Importance) float64 { return i.Share }),
		"inert":      column(c.Importances, func(i *Importance) bool { return i.Inert }),
	})
}

// Findings returns the document of a revision's conclusion, or nil unless it is done.
func (s *Store) Findings(ctx context.Context, id RevisionID) ([]byte, error) {
	return one(ctx, s, pgx.RowTo[[]byte], "RevisionGetFindings", id)
}

// Analyze refreshes the planner's statistics, so that dashboards are quick on a large new campaign.
func (s *Store) Analyze(ctx context.Context) error {
	_, err := s.pool.Exec(ctx, statement("RevisionAnalyze"))
	return describe(err)
}
