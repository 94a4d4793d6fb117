package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// A Key addresses a timing by its content.
type Key = [16]byte

// A Timing is an encoded result of the timing model.
type Timing struct {
	Key        Key
	ComputedBy RevisionID
	Result     []byte
}

// Timings returns those of the given timings that are stored.
func (s *Store) Timings(ctx context.Context, keys []Key) (map[Key]Timing, error) {
	return s.timings(ctx, "TimingList", keys)
}

func (s *Store) timings(ctx context.Context, name string, args ...any) (map[Key]Timing, error) {
	rows, err := all(ctx, s, pgx.RowToStructByPos[Timing], name, args...)
	timings := make(map[Key]Timing, len(rows))
	for _, t := range rows {
		timings[t.Key] = t
	}
	return timings, err
}

// AddTimings stores those of the given timings that are new.
func (s *Store) AddTimings(ctx context.Context, timings []Timing) error {
	if len(timings) == 0 {
		return nil
	}
	// One order for all writers rules out deadlocks.
	_, err := s.exec(ctx, "TimingInsert",
		column(timings, func(t *Timing) Key { return t.Key }),
		column(timings, func(t *Timing) int32 { return int32(t.ComputedBy) }),
		column(timings, func(t *Timing) []byte { return t.Result }))
	return err
}
