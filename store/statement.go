package store

import (
	"cmp"
	"context"
	"embed"
	"io/fs"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"
)

// Each file holds the statements of one table, each after a line "-- name: TableVerb".
// The bulk writes pass several arrays to one unnest, which sqlc cannot type; a test
// has Postgres prepare every statement instead.
//
//go:embed queries/*.sql
var queryFiles embed.FS

var statements = sync.OnceValue(func() map[string]string {
	byName := make(map[string]string)
	paths, _ := fs.Glob(queryFiles, "queries/*.sql") // the pattern is well formed
	for _, path := range paths {
		text, _ := queryFiles.ReadFile(path) // it was just listed
		for _, named := range strings.Split(string(text), "-- name: ")[1:] {
			name, sql, _ := strings.Cut(named, "\n")
			byName[name] = sql
		}
	}
	return byName
})

func statement(name string) string {
	sql, ok := statements()[name]
	if !ok {
		panic("store: no statement is named " + name)
	}
	return sql
}

// exec runs the named statement and returns the number of rows that it changed.
func (s *Store) exec(ctx context.Context, name string, args ...any) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	tag, err := s.pool.Exec(ctx, statement(name), args...)
	return tag.RowsAffected(), describe(err)
}

// all runs the named query and returns its rows.
func all[T any](ctx context.Context, s *Store, scan pgx.RowToFunc[T], name string, args ...any) ([]T, error) {
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	rows, _ := s.pool.Query(ctx, statement(name), args...) // the rows carry the error
	values, err := pgx.CollectRows(rows, scan)
	return values, describe(err)
}

// one runs the named query and returns its first row, or ErrNotFound.
func one[T any](ctx context.Context, s *Store, scan pgx.RowToFunc[T], name string, args ...any) (T, error) {
	values, err := all(ctx, s, scan, name, args...)
	if len(values) == 0 {
		return *new(T), cmp.Or(err, ErrNotFound)
	}
	return values[0], nil
}

// guarded runs a statement that returns a row only if its guard held.
func (s *Store) guarded(ctx context.Context, name string, args ...any) error {
	rows, err := s.exec(ctx, name, args...)
	if err == nil && rows == 0 {
		return ErrStale
	}
	return err
}
