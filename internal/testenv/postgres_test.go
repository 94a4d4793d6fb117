package testenv

import (
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

func TestPostgresGivesEachCallerAnEmptyDatabase(t *testing.T) {
	for range 2 {
		conn, err := pgconn.Connect(t.Context(), Postgres(t))
		if err != nil {
			t.Fatal(err)
		}
		if err := conn.Exec(t.Context(), "CREATE TABLE only_once ()").Close(); err != nil {
			t.Error(err)
		}
		conn.Close(t.Context())
	}
}
