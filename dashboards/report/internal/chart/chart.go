// Package chart draws the report's charts with gonum/plot, as SVG whose
// colours come from the page's style sheet.
package chart

import (
	"cmp"
	"fmt"
	"html"
	"html/template"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A chart is laid out at this size, which is legible when scaled to a phone.
const (
	defaultWidth  = 460
	defaultHeight = 290
	legendLine    = 18
)

// Liberation Sans has the metrics of Arial and Helvetica, which the SVG asks for.
var typeface = font.Font{Typeface: "Liberation", Variant: "Sans", Size: 12}

// A Chart is a pair of axes, the marks on them, and a legend above.
type Chart struct {
	Title         string // for screen readers; the page shows its own caption
	X, Y          Axis
	Width, Height float64 // zero for the default; Height leaves out the legend
	Legend        []Key
	Marks         []Mark
}

// A Key is one entry of a legend.
type Key struct {
	Name  string
	Class string
	Shape Shape
}

// SVG draws the chart. Its data-x and data-y attributes hold each scale as
// "value value pixel pixel linear|log", so that a script can add marks.
func (c Chart) SVG() template.HTML {
	width := vg.Length(cmp.Or(c.Width, defaultWidth))
	keys, legendHeight := placeKeys(c.Legend, width)
	height := vg.Length(cmp.Or(c.Height, defaultHeight)) + legendHeight

	p := plot.New()
	p.BackgroundColor = nil
	c.X.apply(&p.X)
	c.Y.apply(&p.Y)
	p.Add(&plotter.Grid{Vertical: gridLine(c.X), Horizontal: gridLine(c.Y)})
	for _, mark := range c.Marks {
		p.Add(mark)
	}

	out := newCanvas(height)
	page := draw.NewCanvas(out, width, height)
	body := draw.Crop(page, 2, -10, 4, -legendHeight-8)
	p.Draw(body)
	for i, key := range c.Legend {
		at := vg.Point{X: keys[i].X, Y: height - keys[i].Y}
		page.DrawGlyph(key.Shape.glyph(Paint{Class: key.Class}, 4), at)
		page.FillText(labelStyle("ink", draw.XLeft), at.Add(vg.Point{X: 9}), shorten(key.Name))
	}

	data := p.DataCanvas(body)
	return template.HTML(fmt.Sprintf( // the canvas escapes all text
		`<svg xmlns="http://www.w3.org/2000/svg" class="chart" viewBox="0 0 %s %s" role="img" aria-label="%s" `+
			`font-family="Arial, Helvetica, Liberation Sans, sans-serif" font-size="%s" fill="currentColor" data-x="%s" data-y="%s">`+"\n%s</svg>",
		pixels(width), pixels(height), html.EscapeString(c.Title), pixels(typeface.Size),
		c.X.scale(data.Min.X, data.Max.X), c.Y.scale(height-data.Min.Y, height-data.Max.Y), &out.svg))
}

func (a Axis) scale(from, to vg.Length) string {
	kind := "linear"
	if a.log {
		kind = "log"
	}
	return fmt.Sprintf("%g %g %s %s %s", a.min, a.max, pixels(from), pixels(to), kind)
}

func gridLine(a Axis) draw.LineStyle {
	if a.nominal {
		return draw.LineStyle{}
	}
	return draw.LineStyle{Color: Paint{Class: "grid"}, Width: 1}
}

// placeKeys flows a legend into lines. Positions are measured from the top left.
func placeKeys(keys []Key, width vg.Length) (positions []vg.Point, height vg.Length) {
	const margin, gap = 8, 24
	at := vg.Point{X: margin, Y: legendLine / 2}
	for _, key := range keys {
		size := labelStyle("", draw.XLeft).Width(shorten(key.Name)) + gap
		if at.X+size > width+margin {
			at = vg.Point{X: margin, Y: at.Y + legendLine}
		}
		positions = append(positions, at)
		at.X += size
		height = at.Y + legendLine/2
	}
	return positions, height
}

func labelStyle(class string, align text.XAlignment) text.Style {
	return text.Style{Color: Paint{Class: class}, Font: typeface, XAlign: align, YAlign: -0.33, Handler: plot.DefaultTextHandler}
}
