package store

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/smfarm/smfarm/internal/testenv"
)

func TestEveryStatementIsUsedAndFitsTheSchema(t *testing.T) {
	t.Parallel()
	s, err := Open(t.Context(), testenv.Postgres(t))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	conn, err := s.pool.Acquire(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Release()

	used := map[string]bool{}
	sources, _ := filepath.Glob("*.go")
	for _, path := range sources {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, quoted := range regexp.MustCompile(`"((?:[A-Z][a-z]+)(?:[A-Z][A-Za-z]+))"[,)]`).FindAllSubmatch(text, -1) {
			used[string(quoted[1])] = true
		}
	}
	for name := range used {
		if statements()[name] == "" {
			t.Errorf("no statement is named %s", name)
		}
	}
	for name, sql := range statements() {
		if !used[name] {
			t.Errorf("%s is never used", name)
		}
		if sql, _, err = pgx.NamedArgs(nil).RewriteQuery(t.Context(), nil, sql, nil); err == nil && !strings.HasPrefix(sql, "SET ") {
			_, err = conn.Conn().Prepare(t.Context(), name, sql)
		}
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
