package main

import (
	"fmt"
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// The colours are Okabe and Ito's. With the shapes they tell twelve groups apart.
var (
	colours = []color.RGBA{{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255}}
	shapes  = []draw.GlyphDrawer{draw.SquareGlyph{}, draw.TriangleGlyph{}, draw.CrossGlyph{}}
)

// writePlot draws simulated against expected values, with lines at no error and at 10% either way.
func writePlot(path string, o outcome) error {
	p := plot.New()
	p.Title.Text = fmt.Sprintf("%s (mean error %.1f%%)", o.Title, 100*o.points.MeanError())
	p.X.Label.Text, p.Y.Label.Text = "expected, "+o.Unit, "simulated"
	p.Legend.Top, p.Legend.Left = true, true

	least, most := math.Inf(1), 0.0
	for _, point := range o.points {
		least, most = min(least, point.Measured, point.Simulated), max(most, point.Measured, point.Simulated)
	}
	least, most = least/1.2, most*1.2
	for _, ratio := range []float64{0.9, 1, 1.1} {
		line, err := plotter.NewLine(plotter.XYs{{X: least, Y: least * ratio}, {X: most, Y: most * ratio}})
		if err != nil {
			return err
		}
		line.Color, line.Width = color.Gray{Y: 150}, 0.6
		if ratio != 1 {
			line.Dashes = []vg.Length{3, 3}
		}
		p.Add(line)
	}
	for i, group := range o.points.Groups() {
		xys := make(plotter.XYs, len(group))
		for j, point := range group {
			xys[j] = plotter.XY{X: point.Measured, Y: point.Simulated}
		}
		scatter, err := plotter.NewScatter(xys)
		if err != nil {
			return err
		}
		scatter.GlyphStyle = draw.GlyphStyle{Color: colours[i%len(colours)], Shape: shapes[i%len(shapes)], Radius: 2.5}
		p.Add(scatter)
		p.Legend.Add(group[0].Group, scatter)
	}
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Min, axis.Max, axis.Scale, axis.Tick.Marker = least, most, plot.LogScale{}, plot.TickerFunc(ticks)
	}
	return p.Save(420, 340, path)
}

// ticks marks 1, 2 and 5 times each power of ten.
func ticks(least, most float64) []plot.Tick {
	var marks []plot.Tick
	for power := int(math.Floor(math.Log10(least))); math.Pow10(power) <= most; power++ {
		for _, digit := range []float64{1, 2, 5} {
			if x := digit * math.Pow10(power); x >= least && x <= most {
				marks = append(marks, plot.Tick{Value: x, Label: strconv.FormatFloat(x, 'f', max(-power, 0), 64)})
			}
		}
	}
	return marks
}
