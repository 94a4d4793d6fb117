package chart

import (
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Mark is something drawn at a place in the data.
type Mark = plot.Plotter

// A Shape tells series apart for readers who cannot by colour.
type Shape int

// The shapes of dots and of legend keys.
const (
	Circle Shape = iota
	Square
	Triangle
	Ring
	Cross
	Frame
	Shapes // how many there are
)

func (s Shape) glyph(paint Paint, radius vg.Length) draw.GlyphStyle {
	drawers := [Shapes]draw.GlyphDrawer{
		draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.RingGlyph{}, draw.CrossGlyph{}, draw.SquareGlyph{},
	}
	if s == Square || s == Triangle {
		radius *= 1.25 // gonum draws these smaller than a circle of the same radius
	}
	return draw.GlyphStyle{Color: paint, Radius: radius, Shape: drawers[s%Shapes]}
}

// XY is a place in the data.
type XY struct{ X, Y float64 }

func (at XY) on(c draw.Canvas, p *plot.Plot) vg.Point {
	return vg.Point{X: c.X(p.X.Norm(at.X)), Y: c.Y(p.Y.Norm(at.Y))}
}

// A Dot is one point of a scatter plot.
type Dot struct {
	At     XY
	Shape  Shape
	Radius float64
	Paint  Paint
}

// Plot implements plot.Plotter.
func (d Dot) Plot(c draw.Canvas, p *plot.Plot) {
	c.DrawGlyphNoClip(d.Shape.glyph(d.Paint, vg.Length(d.Radius)), d.At.on(c, p))
}

// A Line joins points.
type Line struct {
	Points []XY
	Dashed bool
	Paint  Paint
}

// Plot implements plot.Plotter.
func (l Line) Plot(c draw.Canvas, p *plot.Plot) {
	style := draw.LineStyle{Color: l.Paint, Width: 1.5}
	if l.Dashed {
		style.Dashes = []vg.Length{4, 3}
	}
	c.StrokeLines(style, place(l.Points, c, p))
}

// An Area is a filled polygon.
type Area struct {
	Points []XY
	Paint  Paint
}

// Box returns the rectangle with opposite corners a and b: a bar, or a heat map's cell.
func Box(a, b XY, paint Paint) Area {
	return Area{[]XY{a, {b.X, a.Y}, b, {a.X, b.Y}}, paint}
}

// Plot implements plot.Plotter.
func (a Area) Plot(c draw.Canvas, p *plot.Plot) {
	c.FillPolygon(a.Paint, place(a.Points, c, p))
}

// A Label is text centred on a place or, if Beside, next to it on the side with more room.
type Label struct {
	At     XY
	Text   string
	Class  string
	Beside bool
}

// Plot implements plot.Plotter.
func (l Label) Plot(c draw.Canvas, p *plot.Plot) {
	const gap = 9
	at, style := l.At.on(c, p), labelStyle(l.Class, draw.XCenter)
	switch {
	case !l.Beside:
	case at.X+gap+style.Width(l.Text) < c.Max.X:
		style.XAlign, at.X = draw.XLeft, at.X+gap
	default:
		style.XAlign, at.X = draw.XRight, at.X-gap
	}
	c.FillText(style, at, l.Text)
}

func place(points []XY, c draw.Canvas, p *plot.Plot) []vg.Point {
	placed := make([]vg.Point, len(points))
	for i, at := range points {
		placed[i] = at.on(c, p)
	}
	return placed
}
