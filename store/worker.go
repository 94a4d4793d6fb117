package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// A Worker is a process that simulates, as it describes itself.
type Worker struct {
	ID           string  `json:"id"`
	ModelVersion string  `json:"model_version"`
	Processors   int     `json:"processors"`
	Rate         float64 `json:"rate"`              // rows stored a second, lately
	Problem      string  `json:"problem,omitempty"` // what keeps it from working
}

// CheckIn records that w is alive. A worker that stops checking in drops out of Workers within seconds.
func (s *Store) CheckIn(ctx context.Context, w Worker) error {
	_, err := s.exec(ctx, "WorkerCheckIn",
		w.ID, w.ModelVersion, w.Processors, w.Rate, w.Problem)
	return err
}

// CheckOut forgets a worker, and any that died long ago without checking out.
func (s *Store) CheckOut(ctx context.Context, id string) error {
	_, err := s.exec(ctx, "WorkerCheckOut", id)
	return err
}

// Workers returns the living workers.
func (s *Store) Workers(ctx context.Context) ([]Worker, error) {
	return all(ctx, s, pgx.RowToStructByPos[Worker],
		"WorkerList")
}

// CountWorkers returns the number of living workers that have the given model version.
func (s *Store) CountWorkers(ctx context.Context, modelVersion string) (int, error) {
	return one(ctx, s, pgx.RowTo[int], "WorkerCount", modelVersion)
}
