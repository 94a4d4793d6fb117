package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Bundles can be large, so these statements have no time limit.

// HasBundle reports whether a workload's files are stored.
func (s *Store) HasBundle(ctx context.Context, hash string) (bool, error) {
	return one(ctx, s, pgx.RowTo[bool], "BundleExists", hash)
}

// AddBundle stores a workload's files under their hash.
func (s *Store) AddBundle(ctx context.Context, hash string, files []byte) error {
	_, err := s.pool.Exec(ctx, statement("BundleInsert"), hash, files)
	return describe(err)
}

// Bundle returns a workload's files.
func (s *Store) Bundle(ctx context.Context, hash string) (files []byte, err error) {
	err = s.pool.QueryRow(ctx, statement("BundleGet"), hash).Scan(&files)
	return files, describe(err)
}
