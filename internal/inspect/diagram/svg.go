package diagram

import (
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/simcore"
)

// Lengths in the SVG.
const (
	gap         = 10
	partWidth   = 176 // a row of cells
	columnPitch = partWidth + 3*gap
	innerWidth  = schedulersPerRow*columnPitch - gap
	svgWidth    = innerWidth + 4*gap
	cellPitch   = partWidth / cellsPerRow
	cellsPerRow = 16
	lineHeight  = 18
	boxHeight   = 34
)

// looks gives each class of element its attributes. They are plain values, so that
// programs that are not browsers draw the picture too.
var looks = map[string]string{
	"title":  `fill="#1f2328" font-weight="bold" font-size="17"`,
	"name":   `fill="#1f2328" font-weight="bold"`,
	"part":   `fill="#1f2328"`,
	"note":   `fill="#59636e" font-size="12"`,
	"detail": `fill="#59636e" font-size="12" text-anchor="end"`,
	"sm":     `fill="none" stroke="#1f2328" stroke-width="1.5"`,
	"panel":  `fill="#f3f5f8" stroke="#b9c1cb"`,
}

// partColours are Okabe and Ito's, which colour-blind readers can tell apart on either background.
var partColours = map[string]string{
	"slots": "#e69f00", "fp32": "#009e73", "int": "#56b4e9", "fp64": "#2f7fd0",
	"sfu": "#cc79a7", "tensor": "#d55e00", "branch": "#8b949e", "lsu": "#b5a823",
}

// darkStyle is scoped to the picture, so that it can be inlined in a page.
const darkStyle = `<style>@media (prefers-color-scheme:dark){` +
	`.sm-diagram text{fill:#e6edf3}.sm-diagram .note,.sm-diagram .detail{fill:#a3adb8}.sm-diagram .page{fill:#0d1117}` +
	`.sm-diagram .sm{stroke:#e6edf3}.sm-diagram .panel{fill:#1a212b;stroke:#46505c}}</style>
`

// SVG draws the SM under a title, one element to a line. It follows the reader's light or dark scheme.
func SVG(title string, c *simcore.Config) string {
	p := newPicture(c)
	var d drawing
	const left = 2 * gap
	d.text("title", gap, 28, title)
	top := 40
	d.text("name", left, top+22, "One SM")
	d.text("detail", left+innerWidth, top+22, p.summary)
	y := d.boxes([]box{p.fetch}, left, top+32, innerWidth)
	for row := range slices.Chunk(p.schedulers, schedulersPerRow) {
		y = d.schedulers(row, left, y)
	}
	if len(p.pooled) > 0 {
		y = d.pool(p.pooled, left, y)
	}
	y = d.boxes(p.memories, left, y, innerWidth)
	if len(p.async) > 0 {
		y = d.boxes(p.async, left, y, innerWidth)
	}
	d.rect("sm", gap, top, innerWidth+2*gap, y-top)

	fmt.Fprintf(&d, `<path class="sm" %s d="M%d %dv30"/>`+"\n", looks["sm"], svgWidth/2, y)
	d.text("note", svgWidth/2+gap, y+19, p.port)
	height := d.boxes(p.chip, gap, y+30, innerWidth+2*gap)

	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" class="sm-diagram" role="img" viewBox="0 0 %d %d" width="%[1]d" height="%[2]d" font-family="Arial, Helvetica, Liberation Sans, DejaVu Sans, sans-serif" font-size="13">
<title>%[3]s</title>
%[4]s<rect class="page" fill="#ffffff" width="100%%" height="100%%" rx="8"/>
%[5]s</svg>
`, svgWidth, height, escape(title+": "+p.summary), darkStyle, d.String())
}

// A drawing's methods that lay something out return the y at which the next thing starts.
type drawing struct{ strings.Builder }

func (d *drawing) schedulers(row []scheduler, x, y int) int {
	height := 2*lineHeight + gap
	for _, part := range row[0].parts { // the first has the most slots
		height += part.height()
	}
	for _, s := range row {
		d.rect("panel", x, y, partWidth+2*gap, height+gap)
		d.text("name", x+gap, y+lineHeight+2, s.name)
		d.text("note", x+gap, y+2*lineHeight, s.detail)
		partY := y + 2*lineHeight + gap
		for i, part := range s.parts {
			d.cells(part, x+gap, partY)
			partY += row[0].parts[i].height()
		}
		x += columnPitch
	}
	return y + height + 2*gap
}

func (d *drawing) pool(pooled []cells, x, y int) int {
	var parts drawing
	partY := y + lineHeight + gap
	for row := range slices.Chunk(pooled, schedulersPerRow) {
		height := 0
		for i, part := range row {
			parts.cells(part, x+gap+i*columnPitch, partY)
			height = max(height, part.height())
		}
		partY += height
	}
	d.rect("panel", x, y, innerWidth, partY+gap-y)
	d.text("name", x+gap, y+lineHeight+2, "Pooled pipelines")
	d.text("detail", x+innerWidth-gap, y+lineHeight+2, "any scheduler can use these")
	d.WriteString(parts.String())
	return partY + 2*gap
}

func (c cells) height() int {
	return lineHeight + 4 + max((c.count+cellsPerRow-1)/cellsPerRow, 1)*cellPitch
}

// cells draws each row of squares as one dashed line.
func (d *drawing) cells(c cells, x, y int) {
	d.text("part", x, y+13, c.name)
	d.text("detail", x+partWidth-2, y+13, c.detail)
	left, dashes := c.count, "9 2"
	if c.kind == simcore.TensorUnit.String() {
		left, dashes = cellsPerRow, "none"
	}
	for y += lineHeight + cellPitch/2; left > 0; left, y = left-cellsPerRow, y+cellPitch {
		fmt.Fprintf(d, `<path stroke="%s" stroke-width="9" stroke-dasharray="%s" d="M%d %dh%d"/>`+"\n",
			partColours[c.kind], dashes, x, y, min(left, cellsPerRow)*cellPitch-2)
	}
}

func (d *drawing) boxes(boxes []box, x, y, width int) int {
	pitch := (width + gap) / len(boxes)
	for i, b := range boxes {
		left := x + i*pitch
		d.rect("panel", left, y, pitch-gap, boxHeight)
		d.text("name", left+gap, y+22, b.name)
		d.text("detail", left+pitch-2*gap, y+22, b.detail)
	}
	return y + boxHeight + gap
}

func (d *drawing) rect(class string, x, y, width, height int) {
	fmt.Fprintf(d, `<rect class="%s" %s x="%d" y="%d" width="%d" height="%d" rx="6"/>`+"\n", class, looks[class], x, y, width, height)
}

func (d *drawing) text(class string, x, y int, text string) {
	fmt.Fprintf(d, `<text class="%s" %s x="%d" y="%d">%s</text>`+"\n", class, looks[class], x, y, escape(text))
}

// escape also blanks control characters, which XML does not allow.
func escape(text string) string {
	return html.EscapeString(strings.Map(func(r rune) rune { return max(r, ' ') }, text))
}
