package dashboards

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/barchart"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/table"
	"github.com/grafana/grafana-foundation-sdk/go/xychart"
)

// Colours of Okabe and Ito's palette, which colour-blind readers can tell apart.
const (
	blue, orange, vermilion, green, grey = "#0072B2", "#E69F00", "#D55E00", "#009E73", "#999999"
)

var tooltip = common.VizTooltipOptions{Mode: common.TooltipDisplayModeSingle, Sort: common.SortOrderNone}

func legend(show bool) common.VizLegendOptions {
	return common.VizLegendOptions{
		ShowLegend: show, DisplayMode: common.LegendDisplayModeList, Placement: common.LegendPlacementBottom, Calcs: []string{},
	}
}

func colors(mode dashboard.FieldColorModeId) *dashboard.FieldColorBuilder {
	return dashboard.NewFieldColorBuilder().Mode(mode)
}

// figures shows columns of a single row in large type.
type figures []string

func (f figures) columns() []string { return f }

func (f figures) configure(b *dashboard.PanelBuilder) {
	options := stat.NewOptions()
	options.GraphMode, options.ColorMode = common.BigValueGraphModeNone, common.BigValueColorModeNone
	options.Orientation = common.VizOrientationAuto
	options.ReduceOptions = common.ReduceDataOptions{Calcs: []string{"lastNotNull"}, Fields: new("/.*/")}
	b.Type("stat").Options(options).Unit(cmp.Or(units[f[0]], plain)).NoValue("–")
	applyUnits(b, f)
}

// listing is a table. The columns design and campaign lead to their pages.
type listing []string

func (l listing) columns() []string { return l }

// With Grafana's least width of 150 pixels a column, most tables would not fit a laptop's screen.
// So the columns of sentences share the room that the others leave, and all text wraps.
const narrowWidth, mediumWidth, topicWidth = 84, 116, 180

var (
	sentenceColumns = []string{"label", "text", "reason", "problem", "kernel", "campaign", "worker"}
	mediumColumns   = []string{
		"workload", "conditions", "limiter", "other_limiter", "created_at", "started_at", "seconds_left",
		"cycles", "other_cycles", "ipc", "other_ipc", "resident_warps", "occupancy", "processors", "simulations",
	}
)

func (l listing) configure(b *dashboard.PanelBuilder) {
	b.Type("table").Options(table.Options{ShowHeader: true}).OverrideByRegexp("/.*/", []property{
		{Id: "custom.minWidth", Value: narrowWidth}, {Id: "custom.wrapText", Value: true}, {Id: "custom.wrapHeaderText", Value: true},
	})
	applyUnits(b, l)
	for _, column := range l {
		if properties := l.properties(column); len(properties) > 0 {
			b.OverrideByName(column, properties)
		}
	}
}

func (l listing) properties(column string) (properties []property) {
	isSentence := func(name string) bool { return slices.Contains(sentenceColumns, name) }
	if slices.ContainsFunc(l, isSentence) && !isSentence(column) {
		width := narrowWidth
		if slices.Contains(mediumColumns, column) {
			width = mediumWidth
		} else if column == "topic" {
			width = topicWidth
		}
		properties = append(properties, property{Id: "custom.width", Value: width})
	}
	switch {
	case column == "design" && slices.Contains(l, "workload"):
		return append(properties, toDesignOfRow.property())
	case column == "design":
		return append(properties, toDesign.property())
	case column == "campaign":
		return append(properties, toSpace.property())
	case column == "label":
		return append(properties, property{Id: "displayName", Value: "parameters"})
	case strings.Contains(column, "_"): // a heading wraps only at spaces, and the cells have the unit
		return append(properties, property{Id: "displayName", Value: strings.ReplaceAll(unitSuffix.ReplaceAllString(column, ""), "_", " ")})
	}
	return properties
}

var unitSuffix = regexp.MustCompile(`_(mm2|j|w)$`)

// heatMap is a table with coloured cells. Grafana's own heat map is built for histograms over time.
type heatMap struct{}

func (heatMap) columns() []string { return []string{"x", "y", "value"} }

func (heatMap) configure(b *dashboard.PanelBuilder) {
	// A cell with no design would otherwise get the colour of the lowest value.
	blank := dashboard.NewSpecialValueMap()
	blank.Options.Match = dashboard.SpecialValueMatchNull
	blank.Options.Result = dashboard.ValueMappingResult{Text: new("–"), Color: new("transparent")}
	flat := common.NewTableColoredBackgroundCellOptions()
	flat.Mode = new(common.TableCellBackgroundDisplayModeBasic)
	b.Type("table").Options(table.Options{ShowHeader: true}).WithTransformation(pivot("y", "x", "value")).
		Mappings([]dashboard.ValueMapping{{SpecialValueMap: blank}}).
		ColorScheme(colors(dashboard.FieldColorModeIdContinuousBlues)).
		OverrideByFieldType("string", []property{{Id: "displayName", Value: `${y} \ ${x}`}}).
		OverrideByFieldType("number", []property{
			{Id: "custom.minWidth", Value: 60},
			{Id: "custom.cellOptions", Value: flat},
		})
}

// bars has a group of bars for each value of the column by.
type bars struct {
	by     string
	values []string
	// split names a column whose values become the series, in place of several columns of values.
	split             string
	unit              string
	stacked, sideways bool
}

func (c bars) columns() []string {
	return slices.DeleteFunc(append([]string{c.by, c.split}, c.values...), func(name string) bool { return name == "" })
}

func (c bars) configure(b *dashboard.PanelBuilder) {
	options := barchart.NewOptions()
	options.Legend, options.Tooltip = legend(c.split != "" || len(c.values) > 1), tooltip
	options.Orientation = common.VizOrientationVertical
	if c.sideways {
		options.Orientation = common.VizOrientationHorizontal
	}
	if c.by == "time" {
		options.XTickLabelSpacing = new(int32(100)) // pixels; without it every bar has a label
	}
	if c.stacked {
		options.Stacking, options.ShowValue = common.StackingModeNormal, common.VisibilityModeNever
	}
	b.Type("barchart").Options(options).Unit(c.unit).Min(0).ColorScheme(colors(dashboard.FieldColorModeIdPaletteClassic)).
		// A label such as "16" is no quantity.
		OverrideByFieldType("string", []property{{Id: "unit", Value: "string"}}).
		OverrideByFieldType("time", []property{{Id: "unit", Value: "time:MMM D, HH:mm:ss"}})
	if c.split != "" {
		b.WithTransformation(pivot(c.by, c.split, c.values[0]))
	}
}

// scatter plots y against x, with a series for each value of the column "series".
type scatter struct {
	x, y        string
	lines       bool
	logarithmic bool
	designs     bool // each point is a design, and leads to its page
	styles      []style
}

// A style sets one series apart.
type style struct {
	series, color string
	size          int
	shape         xychart.PointShape
	line          bool
}

func (s scatter) columns() []string {
	if s.designs {
		return []string{"series", s.x, s.y, "design", "label"}
	}
	return []string{"series", s.x, s.y}
}

func (s scatter) configure(b *dashboard.PanelBuilder) {
	byName := func(name string) xychart.MatcherConfig { return xychart.MatcherConfig{Id: "byName", Options: name} }
	custom := xychart.FieldConfig{
		Show:      new(xychart.XYShowModePoints),
		PointSize: &xychart.XychartFieldConfigPointSize{Fixed: new(int32(7))},
	}
	if s.lines {
		custom.Show = new(xychart.XYShowModePointsAndLines)
	}
	if s.logarithmic {
		custom.ScaleDistribution = &common.ScaleDistributionConfig{Type: common.ScaleDistributionLog, Log: new(10.0)}
	}
	b.Type("xychart").Custom(custom).Unit(units[s.y]).ColorScheme(colors(dashboard.FieldColorModeIdPaletteClassic)).
		WithTransformation(transformation("partitionByValues", partition{Fields: []string{"series"}})).
		Options(xychart.Options{
			Mapping: xychart.SeriesMappingAuto, Legend: legend(true), Tooltip: tooltip,
			Series: []xychart.XYSeriesConfig{{
				X: &xychart.XychartXYSeriesConfigX{Matcher: byName(s.x)},
				Y: &xychart.XychartXYSeriesConfigY{Matcher: byName(s.y)},
			}},
		}).
		OverrideByName(s.x, []property{{Id: "unit", Value: units[s.x]}, {Id: "custom.axisLabel", Value: s.x}}).
		OverrideByName(s.y, []property{{Id: "custom.axisLabel", Value: s.y}})
	if s.designs {
		b.OverrideByName(s.y, []property{toDesign.property()}).OverrideByName("design", []property{{Id: "unit", Value: plain}})
	}
	for _, style := range s.styles {
		// After the partition, a field's name holds both its column and its series.
		b.OverrideByRegexp("/"+regexp.QuoteMeta(style.series)+"/", style.properties())
	}
}

func (s style) properties() []property {
	properties := []property{{Id: "color", Value: dashboard.FieldColor{Mode: dashboard.FieldColorModeIdFixed, FixedColor: &s.color}}}
	if s.line {
		return append(properties, property{Id: "custom.show", Value: xychart.XYShowModeLines})
	}
	return append(properties,
		property{Id: "custom.pointSize.fixed", Value: s.size},
		property{Id: "custom.pointShape", Value: cmp.Or(s.shape, xychart.PointShapeCircle)})
}
