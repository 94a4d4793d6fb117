package dashboards

import (
	"slices"

	"github.com/grafana/grafana-foundation-sdk/go/cog/variants"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"

	"github.com/smfarm/smfarm/store"
)

const (
	dataSourceType = "grafana-postgresql-datasource"
	// Without a version, Grafana takes an XY chart for one of the old format and fails to draw it.
	pluginVersion = "12.0.0"

	// Widths, in Grafana's 24 columns.
	full, half, third, sixth = 24, 12, 8, 4
)

// Grafana's names of units. It puts a space before a suffix by itself.
const (
	plain       = "none"
	count       = "locale"
	share       = "percentunit"
	duration    = "dtdurations"
	perSecond   = "suffix:/s"
	times       = "suffix:×"
	squareMM    = "suffix:mm²"
	joules      = "joule"
	watts       = "watt"
	warps       = "suffix:warps"
	perCycle    = "suffix:/cycle"
	cycles      = "suffix:cycles"
	gflops      = "suffix:GFLOPS"
	flopPerByte = "suffix:flop/B"
)

// units gives each column of a query its unit, wherever it is shown.
var units = map[string]string{
	"progress": share, "reuse": share, "occupancy": share, "importance": share, "share": share,
	"total": count, "reused": count, "failed": count, "infeasible": count, "simulations": count, "launches": count,
	"rate": perSecond, "seconds_left": duration,
	"speedup": times, "area_mm2": squareMM, "chip_area_mm2": squareMM,
	"energy_j": joules, "other_energy_j": joules, "chip_power_w": watts,
	"cycles": count, "other_cycles": count, "alu_latency": cycles, "dram_latency": cycles,
	"ipc": perCycle, "other_ipc": perCycle, "best_ipc": perCycle,
	"resident_warps": warps, "warps_needed": warps, "most_warps": warps,
	"chip_gflops": gflops, "flop_per_byte": flopPerByte,
}

// A panel answers one question with one query of package store.
type panel struct {
	question, description string
	query                 string
	view                  view
	width, height         uint32
	whenEmpty             string // what it says if the query returns no rows
	repeat                string // a variable: one copy for each of its values
}

// A view is a way to show the rows of a query.
type view interface {
	// columns lists what the view needs of the query.
	columns() []string
	configure(*dashboard.PanelBuilder)
}

func (p panel) builder() *dashboard.PanelBuilder {
	sql, err := store.PanelSQL(p.query)
	if _, ok := p.view.(scatter); ok { // an XY chart shows "Err" if it gets no rows
		sql, err = store.NonEmptyPanelSQL(p.query, "no data", p.view.columns()...)
	}
	b := dashboard.NewPanelBuilder().Title(p.question).Description(p.description).
		PluginVersion(pluginVersion).Span(p.width).Height(p.height).Datasource(dataSource()).
		WithTarget(variants.NewUnknownDataqueryBuilderFromObject(variants.UnknownDataquery{
			"refId": "A", "datasource": dataSource(), "format": "table", "editorMode": "code", "rawQuery": true, "rawSql": sql,
		}))
	if err != nil {
		b.RecordError(p.query, err)
	}
	if p.repeat != "" {
		b.Repeat(p.repeat).RepeatDirection(dashboard.PanelRepeatDirectionH).MaxPerRow(3)
	}
	if p.whenEmpty != "" {
		b.NoValue(p.whenEmpty)
	}
	// Queries serve several views, so each view first narrows the rows to its own columns.
	b.Unit(plain).WithTransformation(transformation("filterFieldsByName", fieldFilter{fieldNames{p.view.columns()}}))
	p.view.configure(b)
	return b
}

func dataSource() common.DataSourceRef {
	return common.DataSourceRef{Type: new(dataSourceType), Uid: new(dataSourceUID)}
}

// The options of Grafana's transformations, for which the SDK has no types.
type (
	fieldFilter struct {
		Include fieldNames `json:"include"`
	}
	fieldNames struct {
		Names []string `json:"names"`
	}
	partition struct {
		Fields []string `json:"fields"`
	}
	matrix struct {
		RowField    string `json:"rowField"`
		ColumnField string `json:"columnField"`
		ValueField  string `json:"valueField"`
		EmptyValue  string `json:"emptyValue"`
	}
)

func transformation[Options fieldFilter | partition | matrix](id string, options Options) dashboard.DataTransformerConfig {
	return dashboard.DataTransformerConfig{Id: id, Options: options}
}

// pivot turns rows of (row, column, value) into a table with a column for each name.
func pivot(row, column, value string) dashboard.DataTransformerConfig {
	return transformation("groupingToMatrix", matrix{RowField: row, ColumnField: column, ValueField: value, EmptyValue: "null"})
}

type property = dashboard.DynamicConfigValue

// applyUnits sets the unit of each column that has one.
func applyUnits(b *dashboard.PanelBuilder, columns []string) {
	for _, column := range slices.Sorted(slices.Values(columns)) {
		if unit, ok := units[column]; ok {
			b.OverrideByName(column, []property{{Id: "unit", Value: unit}})
		}
	}
}

// A link leads from a value to another dashboard.
type link struct {
	Title string `json:"title"`
	URL   string `json:"url"`
}

const designURL = "/d/" + designUID + "?${campaign:queryparam}&var-design=${__data.fields.design}"

var (
	// A design opens on the dashboard's workload, or on that of its row if the table has one.
	toDesign      = link{"Show this design", designURL + "&${workload:queryparam}"}
	toDesignOfRow = link{"Show this design", designURL + "&var-workload=${__data.fields.workload:percentencode}"}
	toSpace       = link{"Show its design space", "/d/" + spaceUID + "?var-campaign=${__value.raw:percentencode}"}
)

// Some versions of Grafana's URL sanitizer decode a link, which cuts a name short at its first & or #.
// They leave alone a link that does not decode to UTF-8.
const keepEncoded = "&encoded=%FF"

func (l link) property() property {
	return property{Id: "links", Value: []link{{l.Title, l.URL + keepEncoded}}}
}
