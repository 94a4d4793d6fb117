package report

import (
	"fmt"
	"slices"

	"github.com/smfarm/smfarm/dashboards/report/internal/chart"
	"github.com/smfarm/smfarm/store"
)

const maxHidingWorkloads = 16

// hidingFigures has a figure for each of the three parameters that the campaign
// varies, or else one with a single curve.
func hidingFigures(s *source) []figure {
	swept := s.Columns()
	parameters := slices.DeleteFunc([]string{"schedulers", "alu_latency", "dram_latency"}, func(name string) bool {
		return !slices.Contains(swept, name)
	})
	if len(parameters) == 0 {
		parameters = []string{"schedulers"}
	}
	var figures []figure
	for _, parameter := range parameters {
		f := figure{
			ID: "hiding-" + parameter, Title: "How many warps are enough?",
			Caption: "By " + parameter + ". A curve flattens where more warps hide no more.",
		}
		for _, w := range s.Plan.Workloads[:min(len(s.Plan.Workloads), maxHidingWorkloads)] {
			if rows := panel[hidingPoint](s, "hiding_by_"+parameter, store.PanelVars{Workload: w.Name}); len(rows) > 0 {
				f = f.with(w.Name, hidingChart(parameter, rows))
			}
		}
		figures = append(figures, f)
	}
	return figures
}

func hidingChart(parameter string, rows []hidingPoint) chart.Chart {
	c := chart.Chart{
		X: chart.Linear("resident warps", append(pluck(rows, func(p hidingPoint) float64 { return p.ResidentWarps }), 0)...),
		Y: chart.Linear("warp instructions a cycle", append(pluck(rows, func(p hidingPoint) float64 { return p.IPC }), 0)...),
	}
	for _, curve := range spread(runsOf(rows, func(p hidingPoint) string { return p.Series }), int(chart.Shapes)) {
		addSeries(&c, parameter+" "+curve[0].Series, pluck(curve, func(p hidingPoint) chart.XY { return chart.XY{X: p.ResidentWarps, Y: p.IPC} }))
	}
	return c
}

// addSeries draws a line with the next colour and shape.
func addSeries(c *chart.Chart, name string, points []chart.XY) {
	const markers = 16
	key := chart.Key{Name: name, Class: fmt.Sprint("l", len(c.Legend)), Shape: chart.Shape(len(c.Legend))}
	c.Legend = append(c.Legend, key)
	c.Marks = append(c.Marks, chart.Line{Points: points, Paint: chart.Paint{Class: key.Class, Tip: name}})
	for _, at := range spread(points, markers) {
		c.Marks = append(c.Marks, chart.Dot{At: at, Shape: key.Shape, Radius: 3, Paint: chart.Paint{Class: key.Class}})
	}
}
