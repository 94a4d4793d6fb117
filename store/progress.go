package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// Progress is a revision's counts. Total = Done + Pending, and Done = OK + Infeasible + Failed.
type Progress struct {
	Name         string     `json:"name"`
	Revision     int        `json:"revision"`
	State        State      `json:"state"`
	Designs      int64      `json:"designs"`
	Total        int64      `json:"total"`
	Done         int64      `json:"done"`
	Reused       int64      `json:"reused"`
	OK           int64      `json:"ok"`
	Infeasible   int64      `json:"infeasible"`
	Failed       int64      `json:"failed"`
	Pending      int64      `json:"pending"`
	Rate         float64    `json:"rate"`
	SecondsLeft  *float64   `json:"seconds_left"`
	ModelVersion string     `json:"model_version"`
	CostHash     string     `json:"cost_hash"`
	CreatedAt    time.Time  `json:"created_at"`
	FinishedAt   *time.Time `json:"finished_at"`
}

const selectProgress = `SELECT campaign, revision, state, designs, total, done, reused, ok, infeasible, failed, pending,
	rate, seconds_left, model_version, cost_hash, created_at, finished_at FROM revisions `

// Progress returns a revision's counts, in a time that does not grow with them.
func (s *Store) Progress(ctx context.Context, id RevisionID) (Progress, error) {
	return one(ctx, s, pgx.RowToStructByPos[Progress], selectProgress+`WHERE revision_id = $1`, id)
}

// List returns the progress of every campaign, oldest first, with or without earlier revisions.
func (s *Store) List(ctx context.Context, allRevisions bool) ([]Progress, error) {
	return all(ctx, s, pgx.RowToStructByPos[Progress], selectProgress+`WHERE current OR $1 ORDER BY revision_id`, allRevisions)
}

// A Failure is a reason why simulations of a workload failed.
type Failure struct {
	Workload string `json:"workload"`
	Reason   string `json:"reason"`
	Count    int64  `json:"count"`
}

// Failures returns the commonest reasons among a revision's first 10,000 failed rows.
func (s *Store) Failures(ctx context.Context, id RevisionID) ([]Failure, error) {
	return all(ctx, s, pgx.RowToStructByPos[Failure], `
		SELECT workload || CASE WHEN design = 0 THEN ' (baseline)' ELSE '' END, reason, count(*)
		FROM (SELECT * FROM all_results WHERE revision_id = $1 AND status = 'failed' ORDER BY design LIMIT 10000) failed
		GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT 5`, id)
}
