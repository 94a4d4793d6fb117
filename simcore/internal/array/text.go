package array

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
)

// parseText reads numbers row by row, as numpy.savetxt and spreadsheets write them. It passes
// over comments after #, empty rows, and one row of column names at the top.
func parseText(path string, text []byte, of Type) (Array, error) {
	a, at := Array{Type: of}, input.Pos{File: path}
	var first *textRow
	for line := range strings.Lines(string(text)) {
		at.Line++
		row := splitRow(line)
		switch {
		case row.cells == nil:
			continue
		case first == nil:
			if first = &row; !slices.ContainsFunc(row.cells, isNoName) {
				continue
			}
		case (row.isSeparated || first.isSeparated) && len(row.cells) != len(first.cells):
			return a, at.Errorf("this row has %d cells and the first has %d; fill every cell, with no comma inside a number", len(row.cells), len(first.cells))
		}
		for _, cell := range row.cells {
			bits, err := of.parse(cell)
			if err != nil {
				return a, at.Errorf("%w", err)
			}
			a.Data = append(a.Data, make([]byte, of.Size())...)
			a.Set(a.Len()-1, bits)
		}
	}
	if len(a.Data) == 0 {
		return a, errors.New("the file holds no numbers; add \"raw: true\" to take its bytes as they are")
	}
	return a, nil
}

type textRow struct {
	cells       []string
	isSeparated bool // by commas or semicolons, and not just by space
}

// spreadsheetError matches #N/A, #DIV/0! and the like, which are no comments.
var spreadsheetError = regexp.MustCompile(`^(N/A|[A-Z/0]+[!?])`)

// splitRow splits at one kind of separator only, so that a decimal comma beside semicolons or
// tabs stays in its cell, where it is an error.
func splitRow(line string) textRow {
	if code, comment, found := strings.Cut(line, "#"); found && !spreadsheetError.MatchString(comment) {
		line = code
	}
	var row textRow
	switch line = strings.TrimSpace(line); {
	case strings.Trim(line, " \t,;") == "":
	case strings.Contains(line, ";"):
		row = textRow{strings.Split(strings.TrimSuffix(line, ";"), ";"), true}
	case strings.Contains(line, ",") && !strings.Contains(line, "\t"):
		row = textRow{strings.Split(strings.TrimSuffix(line, ","), ","), true}
	default:
		row.cells = strings.Fields(line)
	}
	for i, cell := range row.cells {
		row.cells[i] = strings.TrimSpace(cell)
		if n := len(row.cells[i]); n >= 2 && row.cells[i][0] == '"' && row.cells[i][n-1] == '"' {
			row.cells[i] = row.cells[i][1 : n-1]
		}
	}
	return row
}

var (
	columnName = regexp.MustCompile(`^"?[\pL_]`)
	// missingValue matches the words with which programs mark a cell that has no number.
	missingValue = regexp.MustCompile(`(?i)^(nan|inf|infinity|na|n/a|null|none|true|false)$`)
)

func isNoName(cell string) bool {
	return !columnName.MatchString(cell) || missingValue.MatchString(cell)
}

// parse returns the bits of a number in a text file.
func (t Type) parse(cell string) (uint64, error) {
	if bits, ok := t.Literal(cell); ok {
		return bits, nil
	}
	x, err := input.ParseFloat(cell)
	switch {
	case cell == "":
		return 0, errors.New("a cell is empty; give every cell a number, and leave out any index column")
	case err != nil && strings.ContainsAny(cell, `,"`):
		return 0, input.Errorf("%.40q is not a number; write a decimal point, and no comma between thousands", cell)
	case err != nil && t.Size() == 1:
		return 0, input.Errorf("%.40q is not a number; add \"raw: true\" to take the file's bytes as they are", cell)
	case err != nil:
		return 0, input.Errorf("%.40q is not a number", cell)
	}
	return t.Bits(x)
}
