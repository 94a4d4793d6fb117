package store

import (
	"context"
	_ "embed" // for panels.sql
	"fmt"
	"regexp"
	"strings"
	"sync"
	"text/template"

	"github.com/jackc/pgx/v5"
)

//go:embed panels.sql
var panelsFile string

var (
	panels = sync.OnceValue(func() *template.Template {
		return template.Must(template.New("panels.sql").Funcs(template.FuncMap{"quoted": quoted}).Parse(panelsFile))
	})
	panelVariable = regexp.MustCompile(`\$\{\w+:sqlstring\}`)
)

// quoted turns a list of columns, "a, b", into one of their names: "'a', 'b'".
func quoted(columns string) string { return "'" + strings.ReplaceAll(columns, ", ", "', '") + "'" }

// expand returns a query of panels.sql, with each variable passed through write.
func expand(name string, write func(variable string) string) (string, error) {
	var sql strings.Builder
	err := panels().ExecuteTemplate(&sql, name, nil)
	return panelVariable.ReplaceAllStringFunc(sql.String(), write), err
}

// PanelSQL returns a query of panels.sql for Grafana. Its format "sqlstring" puts a backslash before
// a double quote, which Postgres would take as part of the name, so the query removes it again.
func PanelSQL(name string) (string, error) {
	return expand(name, func(variable string) string { return `replace(` + variable + `, '\"', '"')` })
}

// NonEmptyPanelSQL returns the given columns of a query for Grafana. In place of no rows it has one,
// with placeholder in its first column and null in the others.
func NonEmptyPanelSQL(name, placeholder string, columns ...string) (string, error) {
	sql, err := PanelSQL(name)
	first := fmt.Sprintf("coalesce(%s, '%s') AS %[1]s", columns[0], placeholder)
	list := strings.Join(append([]string{first}, columns[1:]...), ", ")
	return fmt.Sprintf("SELECT %s FROM (SELECT) one LEFT JOIN (\n%s\n) found ON true", list, sql), err
}

// Panel runs a query of panels.sql whose only variable is the campaign. The fields of Row are named
// as the columns.
func Panel[Row any](ctx context.Context, s *Store, name, campaign string) ([]Row, error) {
	sql, err := expand(name, func(string) string { return "$1" })
	if err != nil {
		return nil, err
	}
	rows, _ := s.pool.Query(ctx, sql, campaign) // the rows carry the error
	return pgx.CollectRows(rows, pgx.RowToStructByName[Row])
}
