package correlate

import (
	"fmt"
	"image/color"
	"io"
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Plot draws simulated against measured times, with lines at no error and at 10% either way.
// The format is svg, png or pdf.
func (r *Report) Plot(w io.Writer, format string) error {
	var seen, heldOut plotter.XYs
	least, most := math.Inf(1), 0.0
	for _, row := range ran(r.Rows) {
		point := plotter.XY{X: 1e6 * row.Measured * row.secondsPerUnit, Y: 1e6 * row.Simulated * row.secondsPerUnit}
		if least, most = min(least, point.X, point.Y), max(most, point.X, point.Y); row.HeldOut {
			heldOut = append(heldOut, point)
		} else {
			seen = append(seen, point)
		}
	}
	least, most = least/1.6, most*1.6

	p := plot.New()
	p.Title.Text = fmt.Sprintf("Mean error %.1f%%; dashed lines at 10%%", 100*r.MeanError)
	p.X.Label.Text, p.Y.Label.Text = "measured, µs", "simulated, µs"
	p.Legend.Top, p.Legend.Left = true, true
	for _, ratio := range []float64{0.9, 1, 1.1} {
		line := &plotter.Line{XYs: plotter.XYs{{X: least, Y: least * ratio}, {X: most, Y: most * ratio}}}
		if line.Color, line.Width = (color.Gray{Y: 150}), 0.6; ratio != 1 {
			line.Dashes = []vg.Length{3, 3}
		}
		p.Add(line)
	}
	dots := &plotter.Scatter{XYs: seen, GlyphStyle: draw.GlyphStyle{Color: color.RGBA{0, 114, 178, 255}, Shape: draw.CircleGlyph{}, Radius: 2.5}}
	triangles := &plotter.Scatter{XYs: heldOut, GlyphStyle: draw.GlyphStyle{Color: color.RGBA{213, 94, 0, 255}, Shape: draw.TriangleGlyph{}, Radius: 3.5}}
	if p.Add(dots, triangles); heldOut != nil {
		p.Legend.Add("fitted", dots)
		p.Legend.Add("held out", triangles)
	}
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Min, axis.Max, axis.Scale, axis.Tick.Marker = least, most, plot.LogScale{}, plot.TickerFunc(logTicks)
	}
	picture, err := p.WriterTo(420, 380, format)
	if err == nil {
		_, err = picture.WriteTo(w)
	}
	return err
}

// logTicks marks each power of ten, and 2 and 5 times it if there is room.
func logTicks(least, most float64) []plot.Tick {
	digits := []float64{1, 2, 5}
	if most/least > 1e4 {
		digits = digits[:1]
	}
	var ticks []plot.Tick
	for power := int(math.Floor(math.Log10(least))); math.Pow10(power) <= most; power++ {
		for _, digit := range digits {
			if x := digit * math.Pow10(power); x >= least && x <= most {
				ticks = append(ticks, plot.Tick{Value: x, Label: strconv.FormatFloat(x, 'f', max(-power, 0), 64)})
			}
		}
	}
	return ticks
}
