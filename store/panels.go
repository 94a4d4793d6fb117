package store

import (
	"context"
	_ "embed" // for panels.sql
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"text/template"

	"github.com/jackc/pgx/v5"
)

//go:embed panels.sql
var panelsFile string

var (
	panels = sync.OnceValue(func() *template.Template {
		return template.Must(template.New("panels.sql").Parse(panelsFile))
	})
	panelVariable = regexp.MustCompile(`\$\{\w+:sqlstring\}`)
)

// PanelVars are the choices of the person who looks at a dashboard or a report. Each query reads
// only those that concern it.
type PanelVars struct {
	Campaign, Workload string
	// Metric is a column of the view designs, or one of results for Workload.
	Metric string
	// X and Y are the parameters of the heat map, and Axis that of one effect.
	X, Y, Axis string
	// Design is compared with Other. The baseline is design 0.
	Design, Other int64
}

// PanelSQL returns a query of panels.sql, with its variables written as Grafana expands them.
func PanelSQL(name string) (string, error) {
	var sql strings.Builder
	err := panels().ExecuteTemplate(&sql, name, nil)
	return sql.String(), err
}

// Panel runs a query of panels.sql, so that the report shows what Grafana does.
// The fields of Row are named as the columns.
func Panel[Row any](ctx context.Context, s *Store, name string, vars PanelVars) ([]Row, error) {
	sql, err := PanelSQL(name)
	if err != nil {
		return nil, err
	}
	sql = panelVariable.ReplaceAllStringFunc(sql, func(variable string) string {
		return fmt.Sprintf("(@%s::text)", strings.TrimSuffix(variable[len("${"):], ":sqlstring}"))
	})
	rows, _ := s.pool.Query(ctx, sql, pgx.NamedArgs{
		"campaign": vars.Campaign, "workload": vars.Workload, "metric": vars.Metric,
		"x": vars.X, "y": vars.Y, "axis": vars.Axis,
		"design": strconv.FormatInt(vars.Design, 10), "other": strconv.FormatInt(vars.Other, 10),
	}) // the rows carry the error
	return pgx.CollectRows(rows, pgx.RowToStructByName[Row])
}
