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

// Progress returns a revision's counts, in a time that does not grow with them.
func (s *Store) Progress(ctx context.Context, id RevisionID) (Progress, error) {
	return one(ctx, s, pgx.RowToStructByPos[Progress], "RevisionGetProgress", id)
}

// List returns the progress of every campaign, oldest first, with or without earlier revisions.
func (s *Store) List(ctx context.Context, allRevisions bool) ([]Progress, error) {
	return all(ctx, s, pgx.RowToStructByPos[Progress], "RevisionListProgress", allRevisions)
}

// A Failure is a reason why simulations of a workload failed.
type Failure struct {
	Workload string `json:"workload"`
	Reason   string `json:"reason"`
	Count    int64  `json:"count"`
}

// Failures returns the commonest reasons among a revision's first 10,000 failed rows.
func (s *Store) Failures(ctx context.Context, id RevisionID) ([]Failure, error) {
	return all(ctx, s, pgx.RowToStructByPos[Failure], "SimulationListFailures", id)
}
