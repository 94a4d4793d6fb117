package diagram

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/smfarm/smfarm/simcore"
)

const (
	columnWidth   = 24 // a scheduler's box, frame included
	textWidth     = schedulersPerRow * columnWidth
	marksPerGroup = 8
	marksPerLine  = 16
)

// Text draws the SM in 100 columns of box-drawing characters.
func Text(c *simcore.Config) string {
	p := newPicture(c)
	inside := boxRow([]box{p.fetch}, textWidth)
	for row := range slices.Chunk(p.schedulers, schedulersPerRow) {
		var columns [][]string
		for _, s := range row {
			lines := []string{s.detail}
			for _, part := range s.parts {
				lines = append(lines, part.lines()...)
			}
			columns = append(columns, lines)
		}
		inside = append(inside, framedRow(columns, func(i int) string { return row[i].name }, columnWidth)...)
	}
	if len(p.pooled) > 0 {
		inside = append(inside, frame("Pooled: any scheduler can use these", pooledLines(p.pooled), textWidth)...)
	}
	inside = append(inside, boxRow(p.memories, textWidth)...)
	if len(p.async) > 0 {
		inside = append(inside, boxRow(p.async, textWidth)...)
	}

	lines := frame("SM: "+p.summary, inside, textWidth+4)
	lines = append(lines, "   ↕ "+p.port)
	lines = append(lines, boxRow(p.chip, textWidth+4)...)
	return strings.Join(lines, "\n") + "\n"
}

// lines gives the part's name, and under it a mark for each slot or lane.
func (c cells) lines() []string {
	lines := []string{pad(c.name, columnWidth-4-len(c.detail)) + c.detail}
	mark := "■"
	if c.kind == "slots" {
		mark = "□"
	}
	for left := c.count; left > 0; left -= marksPerLine {
		first := min(left, marksPerGroup)
		lines = append(lines, " "+strings.Repeat(mark, first)+" "+strings.Repeat(mark, min(left, marksPerLine)-first))
	}
	return lines
}

func pooledLines(pooled []cells) []string {
	var lines []string
	for row := range slices.Chunk(pooled, schedulersPerRow) {
		var columns [][]string
		for _, part := range row {
			columns = append(columns, part.lines())
		}
		lines = append(lines, beside(columns, columnWidth)...)
	}
	return lines
}

func boxRow(boxes []box, width int) []string {
	var columns [][]string
	for _, b := range boxes {
		columns = append(columns, []string{b.detail})
	}
	return framedRow(columns, func(i int) string { return boxes[i].name }, width/len(boxes))
}

// framedRow puts each column in a frame of the same size, and the frames side by side.
func framedRow(columns [][]string, title func(int) string, width int) []string {
	height := tallest(columns)
	framed := make([][]string, len(columns))
	for i, column := range columns {
		framed[i] = frame(title(i), append(column, make([]string, height-len(column))...), width)
	}
	return beside(framed, width)
}

func frame(title string, body []string, width int) []string {
	lines := []string{"┌ " + title + " " + strings.Repeat("─", max(width-4-utf8.RuneCountInString(title), 0)) + "┐"}
	for _, line := range body {
		lines = append(lines, "│ "+pad(line, width-4)+" │")
	}
	return append(lines, "└"+strings.Repeat("─", width-2)+"┘")
}

func beside(columns [][]string, width int) []string {
	lines := make([]string, tallest(columns))
	for y := range lines {
		for x, column := range columns {
			if y < len(column) {
				lines[y] = pad(lines[y], x*width) + column[y]
			}
		}
	}
	return lines
}

func tallest(columns [][]string) int {
	return len(slices.MaxFunc(columns, func(a, b []string) int { return len(a) - len(b) }))
}

func pad(s string, width int) string {
	return s + strings.Repeat(" ", max(width-utf8.RuneCountInString(s), 0))
}
