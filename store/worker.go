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
	_, err := s.exec(ctx, `
		INSERT INTO worker (id, model_version, processors, rate, problem) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (id) DO UPDATE SET rate = excluded.rate, problem = excluded.problem, seen_at = now()`,
		w.ID, w.ModelVersion, w.Processors, w.Rate, w.Problem)
	return err
}

// CheckOut forgets a worker, and any that died long ago without checking out.
func (s *Store) CheckOut(ctx context.Context, id string) error {
	_, err := s.exec(ctx, `DELETE FROM worker WHERE id = $1 OR seen_at < now() - interval '1 hour'`, id)
	return err
}

// Workers returns the living workers.
func (s *Store) Workers(ctx context.Context) ([]Worker, error) {
	return all(ctx, s, pgx.RowToStructByPos[Worker],
		`SELECT worker, model_version, processors, rate, problem FROM workers ORDER BY started_at, worker`)
}

// CountWorkers returns the number of living workers that have the given model version.
func (s *Store) CountWorkers(ctx context.Context, modelVersion string) (int, error) {
	return one(ctx, s, pgx.RowTo[int], `SELECT count(*) FROM workers WHERE model_version = $1`, modelVersion)
}
