package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

//go:embed migrations/*.sql
var migrations embed.FS

const lockPause = 200 * time.Millisecond

// migrate applies the migrations that the database lacks. An up-to-date database
// is only read, so a role that cannot write can open it.
func (s *Store) migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	db := stdlib.OpenDBFromPool(s.pool)
	defer func() { _ = db.Close() }() // closes nothing of the pool
	provider, err := goose.NewProvider(goose.DialectPostgres, db, files, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	sources := provider.ListSources()
	known := sources[len(sources)-1].Version

	for {
		stored, err := s.schemaVersion(ctx)
		switch {
		case err != nil:
			return err
		case stored == known:
			return nil
		case stored > known:
			return fmt.Errorf("the database is newer than this program: its schema has version %d, and this smfarm knows up to %d; upgrade smfarm", stored, known)
		}
		if err := s.migrateOrWait(ctx, provider); err != nil {
			return describe(fmt.Errorf("migrating the schema: %w", err))
		}
	}
}

// migrateOrWait migrates, or waits a moment if another process is doing so. The lock belongs to a
// transaction on a connection of its own. Goose's belongs to a session, and a pooler such as
// PgBouncer would leave it in one that nobody unlocks.
func (s *Store) migrateOrWait(ctx context.Context, provider *goose.Provider) error {
	conn, err := pgx.ConnectConfig(ctx, s.pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	var locked bool
	err = pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		err := tx.QueryRow(ctx, statement("FarmTryLockSchema"), lock.DefaultLockID).Scan(&locked)
		if locked {
			_, err = provider.Up(ctx)
		}
		return err
	})
	if err == nil && !locked {
		time.Sleep(lockPause)
	}
	return err
}

func (s *Store) schemaVersion(ctx context.Context) (int64, error) {
	const undefinedTable = "42P01"
	version, err := one(ctx, s, pgx.RowTo[int64], "FarmSchemaVersion")
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == undefinedTable {
		return 0, nil
	}
	return version, err
}
