//go:build !slim

package temporalserver

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/headers"
	"go.temporal.io/server/common/persistence/sql/sqlplugin/sqlite"
	schema "go.temporal.io/server/schema/sqlite"
)

// Temporal's state is a SQLite file that is never migrated or repaired, only replaced, because
// campaigns resume from Postgres alone.
//
// A marker beside it names the file and the server release that made it, and is written last, so
// a crash during set-up leaves no usable state. Each file has a new name because the server keeps
// its connection to a name for the life of the process.
const markerFile = "current"

// openState returns the settings of an undamaged database in dir, making one if there is none.
func openState(ctx context.Context, dir, namespace string, notices io.Writer) (*config.SQL, error) {
	marker, err := os.ReadFile(filepath.Join(dir, markerFile))
	if errors.Is(err, fs.ErrNotExist) {
		return createState(dir, namespace)
	}
	release, name, _ := strings.Cut(strings.TrimSpace(string(marker)), " ")
	store := sqliteStore(filepath.Join(dir, name))
	if err == nil && release != headers.ServerVersion {
		err = errors.New("another release wrote it")
	}
	if err == nil {
		err = checkState(ctx, store, namespace)
	}
	switch {
	case err == nil:
		return store, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	}
	fmt.Fprintf(notices, "Temporal's state cannot be used (%v) and is being rebuilt. No result is lost.\n", err)
	return createState(dir, namespace)
}

func checkState(ctx context.Context, store *config.SQL, namespace string) error {
	db, err := sql.Open("sqlite", "file:"+store.DatabaseName+"?mode=rw&_pragma=busy_timeout(10000)")
	if err != nil {
		return err
	}
	defer db.Close()
	var verdict string
	if err := db.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&verdict); err != nil {
		return err
	}
	if verdict != "ok" {
		return errors.New("the file is damaged")
	}
	return db.QueryRowContext(ctx, "SELECT name FROM namespaces WHERE name = ?", namespace).Scan(new(string))
}

func createState(dir, namespace string) (*config.SQL, error) {
	if err := discardState(dir); err != nil {
		return nil, err
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	name := "state-" + strings.ToLower(rand.Text()[:8]) + ".db"
	// SQLite would make the file readable by all; it gives its journals the file's mode.
	if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
		return nil, err
	}
	store := sqliteStore(filepath.Join(dir, name))
	if err := schema.SetupSchema(store); err != nil {
		return nil, err
	}
	settings, err := schema.NewNamespaceConfig(clusterName, namespace, false, nil)
	if err != nil {
		return nil, err
	}
	if err := schema.CreateNamespaces(store, settings); err != nil {
		return nil, err
	}
	return store, os.WriteFile(filepath.Join(dir, markerFile), []byte(headers.ServerVersion+" "+name+"\n"), 0o600)
}

func discardState(dir string) error { return os.RemoveAll(dir) }

func sqliteStore(path string) *config.SQL {
	return &config.SQL{
		PluginName:   sqlite.PluginName,
		DatabaseName: (&url.URL{Path: path}).EscapedPath(), // it becomes part of a URI
		ConnectAttributes: map[string]string{
			"mode": "rw", "journal_mode": "wal", "synchronous": "normal", "busy_timeout": "10000",
		},
	}
}
