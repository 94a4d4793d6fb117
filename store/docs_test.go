package store_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/farm/campaign/campaigntest"
)

func TestViewsAreDocumented(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(filepath.Join("..", "docs", "sql.md"))
	campaigntest.Check(t, err)
	b := campaigntest.New(t)
	b.Finish(b.Submit(strings.Replace(campaigntest.Sweep, "name: small", "name: quickstart", 1)))

	names := b.SQL(`SELECT string_agg(DISTINCT name, ' ') FROM information_schema.columns JOIN information_schema.views
		USING (table_schema, table_name), unnest(ARRAY[table_name, column_name]) name WHERE table_schema = 'public'`)
	for name := range strings.FieldsSeq(names) {
		if !strings.Contains(string(page), "`"+name+"`") {
			t.Errorf("docs/sql.md does not mention %s", name)
		}
	}
	for _, example := range regexp.MustCompile(`(?ms)^SELECT.*?;`).FindAll(page, -1) {
		if b.SQL(string(example)) == "" {
			t.Errorf("no rows from\n%s", example)
		}
	}
}
