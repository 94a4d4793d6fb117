package store

import (
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/smfarm/smfarm/internal/explore/analysis"
)

// A Conclusion is a revision's findings, with the numbers of the designs that they mark.
type Conclusion struct {
	analysis.Findings
	KneeNumber int64           `json:"knee_number"` // 0 if no design is ranked
	TiedWith   map[int64]int64 `json:"tied_with"`
}

// Finish stores a revision's conclusion and makes it done, with the designs that it has.
// It returns ErrStale if the revision's state or designs have changed since r was read.
func (s *Store) Finish(ctx context.Context, r Revision, c *Conclusion) error {
	return s.guarded(ctx, `
		WITH live AS (
			UPDATE revision
			SET state = 'done', finished_at = now(), epoch = epoch + 1, designs = planned, total = done,
				findings = @findings, front_survival = CASE WHEN @knee::bigint > 0 THEN @survival::float8 END
			WHERE id = @id AND epoch = @epoch AND state = @state
			RETURNING id
		), marks AS (
			UPDATE design SET knee = (number = @knee::bigint), tied = (number = ANY(@tied::bigint[]))
			WHERE revision_id = (SELECT id FROM live) AND number > 0
				AND (number = ANY(@knee::bigint || @tied::bigint[]) OR pareto AND knee OR tied)
		), axes AS (
			INSERT INTO importance (revision_id, parameter, importance, inert)
			SELECT id, a.* FROM live, unnest(@axis::text[], @importance::float8[], @inert::boolean[]) a
			ON CONFLICT (revision_id, parameter) DO UPDATE SET importance = excluded.importance, inert = excluded.inert
		)
		SELECT FROM live`,
		pgx.StrictNamedArgs{
			"id": r.ID, "epoch": r.Epoch, "state": r.State, "findings": c, "survival": c.Survival,
			"knee": c.KneeNumber, "tied": slices.AppendSeq([]int64{}, maps.Keys(c.TiedWith)), // never NULL
			"axis":       column(c.Axes, func(a *analysis.Axis) string { return a.Name }),
			"importance": column(c.Axes, func(a *analysis.Axis) float64 { return a.Importance }),
			"inert":      column(c.Axes, func(a *analysis.Axis) bool { return a.Inert }),
		})
}

// Findings returns a revision's findings, or nil unless it is done.
func (s *Store) Findings(ctx context.Context, id RevisionID) (*Conclusion, error) {
	return one(ctx, s, pgx.RowTo[*Conclusion], `SELECT CASE WHEN state = 'done' THEN findings END FROM revision WHERE id = $1`, id)
}

// Analyze refreshes the planner's statistics, so that dashboards are quick on a large new campaign.
func (s *Store) Analyze(ctx context.Context) error {
	_, err := s.pool.Exec(ctx, `ANALYZE (SKIP_LOCKED) revision, scenario, design, simulation`)
	return describe(err)
}
