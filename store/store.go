// Package store holds all of smfarm's SQL: the migrations with the views that dashboards
// read, and in queries/ the statements that campaigns run. It returns plain rows.
//
// Every write is one statement, or carries a guard, so it is safe to repeat, safe
// to arrive late, and leaves no lock with a frozen process.
//
// The package serves smfarm's own commands. Other programs should read the views,
// which docs/sql.md describes.
package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/smfarm/smfarm/internal/input"
)

const (
	connectTimeout = 5 * time.Second
	// statementTimeout is what notices a cut network. Statements that grow with a
	// campaign are paged, or go to the pool directly.
	statementTimeout = 15 * time.Second
	maxConnections   = 4
)

var (
	// ErrNotFound means that a campaign or revision does not exist.
	ErrNotFound = errors.New("no such campaign")
	// ErrStale means that a write changed nothing, because the revision had moved on since it was read.
	ErrStale = errors.New("the campaign changed meanwhile")
)

// A Store is a pool of connections to a farm's database. It is safe for concurrent use.
type Store struct {
	pool   *pgxpool.Pool
	farmID string
}

// Open connects to the database at url and brings its schema up to date.
func Open(ctx context.Context, url string) (*Store, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The parser's message quotes the URL, and cannot always find the password in a broken one.
		return nil, input.Errorf("the database URL is not valid: write postgres://user:password@host:port/database, and check the files that it names")
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = maxConnections
	}
	config.MaxConnIdleTime = time.Minute
	// A named prepared statement would not survive a pooler that changes sessions between transactions.
	// Nor may a plan be kept, as tables grow from nothing to millions of rows within one session.
	if !strings.Contains(url, "default_query_exec_mode") {
		config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	config.AfterConnect = prepareSession

	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	s := &Store{pool: pool}
	if err = s.migrate(ctx); err == nil {
		s.farmID, err = one(ctx, s, pgx.RowTo[string], "FarmID")
	}
	if err != nil {
		pool.Close()
		return nil, err
	}
	return s, nil
}

func prepareSession(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	_, err := conn.Exec(ctx, statement("FarmPrepareSession"))
	return err
}

// Close closes all connections.
func (s *Store) Close() { s.pool.Close() }

// FarmID tells this database from any other that shares a Temporal namespace with it.
func (s *Store) FarmID() string { return s.farmID }

// IsOutage reports whether err says that the database cannot be reached or cannot
// work for now, as opposed to refusing what it was asked.
func IsOutage(err error) bool {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		// Connection exception, insufficient resources, operator intervention, I/O error.
		class := refusal.Code[:2]
		return class == "08" || class == "53" || class == "57" || class == "58"
	}
	_, network := errors.AsType[net.Error](err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	return network || connecting || errors.Is(err, io.ErrUnexpectedEOF) || pgconn.SafeToRetry(err)
}

func describe(err error) error {
	switch {
	case err == nil || errors.Is(err, context.Canceled):
		return err
	case IsOutage(err):
		return fmt.Errorf("the database is down or unreachable: %w", err)
	default:
		return fmt.Errorf("database: %w", err)
	}
}

// column gathers one field of each row, as unnest takes it.
func column[Row, Field any](rows []Row, field func(*Row) Field) []Field {
	fields := make([]Field, len(rows))
	for i := range rows {
		fields[i] = field(&rows[i])
	}
	return fields
}

// staleIfMissing reads the missing row of a guarded statement as a failed guard.
func staleIfMissing(err error) error {
	if errors.Is(err, ErrNotFound) {
		return ErrStale
	}
	return err
}

// storable drops what a text column refuses, from messages that may quote any bytes.
func storable(message string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(message, "\x00", ""), "?")
}
