package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/smfarm/smfarm/dashboards/report/internal/chart"
	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/store"
)

const (
	maxEffects     = 12
	maxHeatMapAxes = 8
	heatShades     = 10 // the style sheet's h0 to h9
)

func tradeOffFigures(plan *sweep.Plan, points []point) []figure {
	label, size := "chip area (mm²)", func(p point) float64 { return p.ChipAreaMM2 }
	if plan.ChipAreaMM2 > 0 || slices.ContainsFunc(plan.Objectives, func(o sweep.Objective) bool { return o.Expr.String() == "area_mm2" }) {
		label, size = "area of one SM (mm²)", func(p point) float64 { return p.AreaMM2 }
	}
	area := figure{ID: "speedup-area", Title: "Which designs are worth their area?", Caption: "Up and to the left is better. Click a point to select that design."}
	energy := figure{ID: "speedup-energy", Title: "Which are worth their energy?", Caption: "The line is the best that the front offers at each price."}
	return []figure{
		area.with("", tradeOff(points, label, size)),
		energy.with("", tradeOff(points, "energy (mJ)", func(p point) float64 { return 1000 * p.EnergyJ })),
	}
}

func tradeOff(points []point, label string, price func(point) float64) chart.Chart {
	const wideRange = 8
	prices := pluck(points, price)
	c := chart.Chart{
		X: chart.Linear(label, prices...), Y: chart.Linear("speed-up", pluck(points, func(p point) float64 { return p.Speedup })...),
		Width: halfPage, Height: 310,
		Legend: []chart.Key{
			{Name: "dominated", Class: "cloud"}, {Name: "Pareto front", Class: "front", Shape: chart.Square},
			{Name: "knee", Class: "ink", Shape: chart.Triangle}, {Name: "baseline", Class: "ink", Shape: chart.Cross},
		},
	}
	if low := slices.Min(prices); low > 0 && slices.Max(prices) > wideRange*low {
		c.X = chart.Log(label, prices...)
	}
	c.Marks = append(c.Marks, chart.Line{Points: staircase(points, price), Paint: chart.Paint{Class: "front"}})

	radius := max(2, min(4, 40/math.Sqrt(float64(len(points))))) // smaller in a crowd
	for _, p := range points {
		dot := chart.Dot{At: chart.XY{X: price(p), Y: p.Speedup}, Radius: radius, Paint: chart.Paint{Class: "cloud", Design: designID(p.Design)}}
		switch {
		case p.Design == baseline:
			dot.Shape, dot.Radius, dot.Paint.Class = chart.Cross, 7, "ink bold"
		case p.Knee:
			dot.Shape, dot.Radius, dot.Paint.Class = chart.Triangle, 5, "ink"
		case p.Pareto:
			dot.Shape, dot.Paint.Class = chart.Square, "front"
		}
		c.Marks = append(c.Marks, dot)
	}
	return c
}

// staircase outlines the best speed-up that the front offers at each price.
func staircase(points []point, price func(point) float64) []chart.XY {
	var steps []chart.XY
	best := 0.0
	for _, p := range slices.SortedFunc(slices.Values(points), func(a, b point) int { return cmp.Compare(price(a), price(b)) }) {
		if !p.Pareto || p.Speedup <= best {
			continue
		}
		if steps != nil {
			steps = append(steps, chart.XY{X: price(p), Y: best})
		}
		steps, best = append(steps, chart.XY{X: price(p), Y: p.Speedup}), p.Speedup
	}
	return steps
}

func importanceFigure(rows []importance) figure {
	f := figure{ID: "importance", Title: "Which parameters matter?", Caption: "Each one's share of the variation in speed-up."}
	if len(rows) < 2 {
		return f
	}
	c := chart.Chart{
		X: chart.Share("importance", min(1, 1.2*rows[0].Importance)), Y: chart.Rows(pluck(rows, func(r importance) string { return r.Parameter })),
		Width: halfPage, Height: roomyHeight(len(rows)),
	}
	for i, r := range rows {
		row, text := float64(i), percent(r.Importance)
		if r.Inert {
			text = "changed nothing"
		}
		c.Marks = append(c.Marks,
			chart.Box(chart.XY{Y: row - 0.3}, chart.XY{X: r.Importance, Y: row + 0.3}, chart.Paint{Class: "accent"}),
			chart.Label{At: chart.XY{X: r.Importance, Y: row}, Text: text, Class: "ink halo", Beside: true})
	}
	return f.with("", c)
}

// groupEffects gives each parameter that varies its rows, the most important first.
func groupEffects(rows []effect, importances []importance) [][]effect {
	groups := slices.DeleteFunc(runsOf(rows, func(e effect) string { return e.Parameter }), func(g []effect) bool { return len(g) < 2 })
	place := func(group []effect) uint { // a derived parameter has no importance, and -1 wraps to the end
		return uint(slices.IndexFunc(importances, func(i importance) bool { return i.Parameter == group[0].Parameter }))
	}
	slices.SortStableFunc(groups, func(a, b []effect) int { return cmp.Compare(place(a), place(b)) })
	return groups
}

func effectFigures(groups [][]effect) []figure {
	var speedups []float64
	for _, e := range slices.Concat(groups...) {
		speedups = append(speedups, e.Lowest, e.Highest)
	}
	var figures []figure
	for _, group := range groups[:min(len(groups), maxEffects)] {
		name := group[0].Parameter
		c := chart.Chart{
			X: chart.Nominal(withUnit(name), pluck(group, func(e effect) string { return e.Setting }), 10),
			Y: chart.Linear("speed-up", speedups...), Height: 190,
		}
		var means []chart.XY
		for i, e := range group {
			at := chart.XY{X: float64(i), Y: e.Mean}
			tip := fmt.Sprintf("%s=%s: mean %s, from %s to %s", name, e.Setting, number(e.Mean), number(e.Lowest), number(e.Highest))
			means = append(means, at)
			c.Marks = append(c.Marks,
				chart.Box(chart.XY{X: at.X - 0.25, Y: e.Lowest}, chart.XY{X: at.X + 0.25, Y: e.Highest}, chart.Paint{Class: "band", Tip: tip}),
				chart.Dot{At: at, Radius: 3.5, Paint: chart.Paint{Class: "accent", Tip: tip}})
		}
		c.Marks = append(c.Marks, chart.Line{Points: means, Paint: chart.Paint{Class: "accent"}})
		f := figure{ID: "effect-" + name, Title: "What does " + name + " do?", Caption: "The mean and the range over all other choices."}
		figures = append(figures, f.with("", c))
	}
	return figures
}

func withUnit(name string) string {
	if p, err := simcore.LookupParameter(name); err == nil && p.Unit != "" {
		return name + " (" + p.Unit + ")"
	}
	return name
}

func heatMapFigure(s *source, groups [][]effect) figure {
	f := figure{ID: "heat-map", Title: "How do two parameters interact?", Caption: "Mean speed-up over all other choices."}
	groups = groups[:min(len(groups), maxHeatMapAxes)]
	for i, first := range groups {
		for _, second := range groups[i+1:] {
			x, y := first[0].Parameter, second[0].Parameter
			if len(second) > len(first) { // the longer axis runs across
				x, y = y, x
			}
			if cells := panel[cell](s, "heat_map", store.PanelVars{X: x, Y: y}); len(cells) > 0 {
				f = f.with(x+" and "+y, heatMap(x, y, cells))
			}
		}
	}
	return f
}

func heatMap(x, y string, cells []cell) chart.Chart {
	const labelledColumns = 12
	columns, rows := settings(pluck(cells, func(c cell) string { return c.X })), settings(pluck(cells, func(c cell) string { return c.Y }))
	values := pluck(cells, func(c cell) float64 { return c.Value })
	low, span := slices.Min(values), slices.Max(values)-slices.Min(values)

	c := chart.Chart{X: chart.Nominal(withUnit(x), columns, labelledColumns), Y: chart.Nominal(withUnit(y), rows, 16), Width: halfPage, Height: 280}
	for shade := 0; shade < heatShades; shade += 3 {
		c.Legend = append(c.Legend, chart.Key{Name: number(low + span*float64(shade)/(heatShades-1)), Class: fmt.Sprint("h", shade), Shape: chart.Square})
	}
	for _, cell := range cells {
		at, shade := chart.XY{X: float64(slices.Index(columns, cell.X)), Y: float64(slices.Index(rows, cell.Y))}, 0
		if span > 0 {
			shade = int(math.Round((cell.Value - low) / span * (heatShades - 1)))
		}
		paint := chart.Paint{Class: fmt.Sprint("h", shade), Tip: fmt.Sprintf("%s, %s: %s", cell.X, cell.Y, number(cell.Value))}
		c.Marks = append(c.Marks, chart.Box(chart.XY{X: at.X - 0.49, Y: at.Y - 0.49}, chart.XY{X: at.X + 0.49, Y: at.Y + 0.49}, paint))
		if len(columns) <= labelledColumns && len(rows) <= 16 {
			ink := "on-light"
			if shade < heatShades/2 {
				ink = "on-dark"
			}
			c.Marks = append(c.Marks, chart.Label{At: at, Text: number(cell.Value), Class: ink})
		}
	}
	return c
}

// settings returns the distinct values of an axis: numbers by size, words by the alphabet.
func settings(values []string) []string {
	size := func(text string) float64 {
		x, _ := strconv.ParseFloat(text, 64) // 0 for a word
		return x
	}
	return slices.Compact(slices.SortedFunc(slices.Values(values), func(a, b string) int {
		return cmp.Or(cmp.Compare(size(a), size(b)), cmp.Compare(a, b))
	}))
}
