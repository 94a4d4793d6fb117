package dashboards

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/grafana/grafana-foundation-sdk/go/barchart"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/table"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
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

func (l listing) configure(b *dashboard.PanelBuilder) {
	b.Type("table").Options(table.Options{ShowHeader: true})
	applyUnits(b, l)
	if slices.Contains(l, "design") {
		b.OverrideByName("design", []property{toDesign.property()})
	}
	if slices.Contains(l, "campaign") {
		b.OverrideByName("campaign", []property{toSpace.property()})
	}
	if slices.Contains(l, "label") {
		b.OverrideByName("label", []property{{Id: "displayName", Value: "parameters"}, {Id: "custom.minWidth", Value: 560}})
	}
}

// heatMap is a table with coloured cells. Grafana's own heat map is built for histograms over time.
type heatMap struct{}

func (heatMap) columns() []string { return []string{"x", "y", "value"} }

func (heatMap) configure(b *dashboard.PanelBuilder) {
	b.Type("table").Options(table.Options{ShowHeader: true}).WithTransformation(pivot("y", "x", "value")).
		ColorScheme(colors(dashboard.FieldColorModeIdContinuousBlues)).
		OverrideByFieldType("string", []property{{Id: "displayName", Value: `${y} \ ${x}`}}).
		OverrideByFieldType("number", []property{
			{Id: "custom.minWidth", Value: 60},
			{Id: "custom.cellOptions", Value: common.NewTableColoredBackgroundCellOptions()},
		})
}

// history is a time series of the given columns.
type history struct {
	series []string
	unit   string
}

func (h history) columns() []string { return append([]string{"time"}, h.series...) }

func (h history) configure(b *dashboard.PanelBuilder) {
	b.Type("timeseries").Options(timeseries.Options{Legend: legend(true), Tooltip: tooltip}).Unit(h.unit).Min(0)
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
	if c.stacked {
		options.Stacking, options.ShowValue = common.StackingModeNormal, common.VisibilityModeNever
	}
	b.Type("barchart").Options(options).Unit(c.unit).Min(0).ColorScheme(colors(dashboard.FieldColorModeIdPaletteClassic)).
		// A label such as "16" is no quantity.
		OverrideByFieldType("string", []property{{Id: "unit", Value: "string"}})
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
