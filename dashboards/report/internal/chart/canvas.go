package chart

import (
	"fmt"
	"html"
	"image"
	"image/color"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// A Paint is a colour of the page's style sheet, with what the shape drawn in
// it stands for. It passes through gonum/plot as a color.Color.
type Paint struct {
	Class  string // the style sheet sets its "color"
	Tip    string // shown on hover
	Design string // the design that a click selects
}

// RGBA implements color.Color. The real colour depends on the reader's theme.
func (Paint) RGBA() (r, g, b, a uint32) { return color.Black.RGBA() }

// canvas is a vg.Canvas that writes SVG for a web page. Unlike gonum's vgsvg it
// leaves colours to CSS, for light and dark themes, and labels shapes for the
// page's script.
type canvas struct {
	svg    strings.Builder
	height vg.Length
	pen
	saved []pen
}

type pen struct {
	paint Paint
	width vg.Length
	dash  []vg.Length
	// Points of the plane as complex numbers: p is drawn at origin + p*turn.
	origin, turn complex128
}

func newCanvas(height vg.Length) *canvas {
	return &canvas{height: height, pen: pen{turn: 1}}
}

func (c *canvas) SetLineWidth(w vg.Length)                  { c.width = w }
func (c *canvas) SetLineDash(dash []vg.Length, _ vg.Length) { c.dash = dash }
func (c *canvas) SetColor(col color.Color)                  { c.paint, _ = col.(Paint) }
func (c *canvas) Rotate(rad float64)                        { c.turn *= complex(math.Cos(rad), math.Sin(rad)) }
func (c *canvas) Translate(p vg.Point)                      { c.origin = c.place(p) }
func (c *canvas) Push()                                     { c.saved = append(c.saved, c.pen) }

func (c *canvas) Pop() {
	last := len(c.saved) - 1
	c.pen, c.saved = c.saved[last], c.saved[:last]
}

// Only images and TeX need these two, and no chart has either.
func (*canvas) Scale(_, _ float64)                  { panic("chart: scaling is not supported") }
func (*canvas) DrawImage(vg.Rectangle, image.Image) { panic("chart: images are not supported") }

func (c *canvas) Fill(p vg.Path) { c.shape(p, "") }

func (c *canvas) Stroke(p vg.Path) {
	if c.width <= 0 {
		return
	}
	style := ` fill="none" stroke="currentColor" stroke-width="` + pixels(max(c.width, 1)) + `"`
	if len(c.dash) == 2 {
		style += ` stroke-dasharray="` + pixels(c.dash[0]) + " " + pixels(c.dash[1]) + `"`
	}
	c.shape(p, style)
}

// FillString fixes the text's length, so that the layout holds in any font.
func (c *canvas) FillString(face font.Face, at vg.Point, text string) {
	x, y := c.xy(at)
	fmt.Fprintf(&c.svg, `<text x="%s" y="%s" textLength="%s" lengthAdjust="spacingAndGlyphs" class="%s"`,
		x, y, pixels(face.Width(text)), html.EscapeString(c.paint.Class))
	if c.turn != 1 {
		fmt.Fprintf(&c.svg, ` transform="rotate(%.0f %s %s)"`, -180/math.Pi*math.Atan2(imag(c.turn), real(c.turn)), x, y)
	}
	fmt.Fprintf(&c.svg, ">%s</text>\n", html.EscapeString(text))
}

// shape writes a path of straight lines, or a circle: the only arcs drawn are whole ones.
func (c *canvas) shape(p vg.Path, style string) {
	tag, geometry := "path", ` d="`
outline:
	for _, step := range p {
		x, y := c.xy(step.Pos)
		switch step.Type {
		case vg.MoveComp:
			geometry += "M" + x + " " + y
		case vg.LineComp:
			geometry += "L" + x + " " + y
		case vg.CloseComp:
			geometry += "Z"
		case vg.ArcComp:
			tag, geometry = "circle", ` cx="`+x+`" cy="`+y+`" r="`+pixels(step.Radius)
			break outline
		}
	}
	fmt.Fprintf(&c.svg, `<%s%s" class="%s"%s`, tag, geometry, html.EscapeString(c.paint.Class), style)
	if c.paint.Design != "" {
		fmt.Fprintf(&c.svg, ` data-design="%s"`, html.EscapeString(c.paint.Design))
	}
	if c.paint.Tip == "" {
		c.svg.WriteString("/>\n")
		return
	}
	fmt.Fprintf(&c.svg, "><title>%s</title></%s>\n", html.EscapeString(c.paint.Tip), tag)
}

func (c *canvas) place(p vg.Point) complex128 {
	return c.origin + complex(float64(p.X), float64(p.Y))*c.turn
}

// xy gives p in SVG's coordinates, whose y runs down.
func (c *canvas) xy(p vg.Point) (x, y string) {
	z := c.place(p)
	return pixels(vg.Length(real(z))), pixels(c.height - vg.Length(imag(z)))
}

func pixels(l vg.Length) string {
	return strconv.FormatFloat(math.Round(float64(l)*10)/10, 'f', -1, 64)
}
