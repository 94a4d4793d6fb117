package testenv

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/smfarm/smfarm/internal/farm/localfarm/postgres"
)

// server is shared by all test processes of this user. It is never closed, for it stops by itself
// when the last of them exits.
var server = sync.OnceValues(func() (*postgres.Server, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	return postgres.Join(context.Background(), filepath.Join(cache, "smfarm", "tests"), os.Stderr)
})

// Postgres returns the URL of a new, empty database on a real server, as its superuser. The
// database is dropped when the test ends.
func Postgres(t testing.TB) string {
	t.Helper()
	s, err := server()
	if err != nil {
		t.Fatal(err)
	}
	execute := func(statement string) {
		ctx := context.Background()
		conn, err := pgconn.Connect(ctx, s.URL())
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close(ctx)
		if err := conn.Exec(ctx, statement).Close(); err != nil {
			t.Fatal(err)
		}
	}
	name := "test_" + strings.ToLower(rand.Text())
	execute("CREATE DATABASE " + name)
	t.Cleanup(func() {
		execute("DROP DATABASE " + name + " WITH (FORCE)")
		execute("DROP ROLE IF EXISTS " + name + "_reader") // the store's, if it made one
	})
	return s.URLOf(name)
}
