package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

//go:embed migrations/*.sql
var migrations embed.FS

// migrate applies the migrations that the database lacks. An up-to-date database
// is only read, so a role that cannot write can open it.
func (s *Store) migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 3600))
	if err != nil {
		return err
	}
	db := stdlib.OpenDBFromPool(s.pool)
	defer func() { _ = db.Close() }() // closes nothing of the pool
	provider, err := goose.NewProvider(goose.DialectPostgres, db, files,
		goose.WithSessionLocker(locker), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	sources := provider.ListSources()
	known := sources[len(sources)-1].Version

	// Goose makes its own table before it takes its lock, so when several
	// processes open a new database at once, some have to look again.
	for tries := 1; ; tries++ {
		stored, err := s.schemaVersion(ctx)
		switch {
		case err != nil:
			return err
		case stored == known:
			return nil
		case stored > known:
			return fmt.Errorf("the database is newer than this program: its schema has version %d, and this smfarm knows up to %d; upgrade smfarm", stored, known)
		}
		if _, err = provider.Up(ctx); err != nil && (tries == 3 || IsOutage(err)) {
			return describe(fmt.Errorf("migrating the schema: %w", err))
		}
	}
}

func (s *Store) schemaVersion(ctx context.Context) (int64, error) {
	const undefinedTable = "42P01"
	version, err := one(ctx, s, pgx.RowTo[int64], "FarmSchemaVersion")
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == undefinedTable {
		return 0, nil
	}
	return version, err
}
