package correlate

import (
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
)

// A table is a CSV file from its header on, without empty rows.
type table struct {
	separator rune
	header    record
	columns   []string // the header in lower case, with _ between words
	rows      []record
}

type record struct {
	input.Pos
	cells []string
}

var notWord = regexp.MustCompile(`[^\pL\pN.]+`)

func columnName(cell string) string {
	return strings.Trim(notWord.ReplaceAllString(strings.ToLower(cell), "_"), "_")
}

// readTable finds the header, which is the first line that has a column of times or Nsight
// Compute's kernel names. Titles and a profiler's chatter may stand above it.
func readTable(path string) (*table, error) {
	data, err := input.ReadFile(path)
	if err != nil {
		return nil, err
	}
	lines := strings.SplitAfter(string(data), "\n")
	for i, line := range lines {
		for _, separator := range ",;\t" {
			cells, _ := newReader(line, separator).Read() // a line that is not CSV is not the header
			t := &table{separator: separator, header: record{input.Pos{File: path, Line: i + 1}, cells}}
			for _, cell := range cells {
				t.columns = append(t.columns, columnName(cell))
			}
			if len(cells) > 1 && !strings.HasPrefix(line, "#") && (t.has(kernelColumn) || slices.ContainsFunc(t.columns, isTime)) {
				return t, t.readRows(strings.Join(lines[i+1:], ""))
			}
		}
	}
	return nil, input.Pos{File: path}.Errorf("no line names the columns; write a header such as workload,preset,cycles or workload,preset,seconds")
}

func newReader(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.Comment, r.FieldsPerRecord, r.TrimLeadingSpace = separator, '#', -1, separator != '\t'
	return r
}

func (t *table) readRows(text string) error {
	r := newReader(text, t.separator)
	for {
		cells, err := r.Read()
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return input.Pos{File: t.header.File, Line: t.header.Line + bad.StartLine}.Wrap(bad.Err)
		} else if errors.Is(err, io.EOF) {
			return nil
		}
		line, _ := r.FieldPos(0)
		row := record{Pos: input.Pos{File: t.header.File, Line: t.header.Line + line}}
		for _, cell := range cells {
			row.cells = append(row.cells, strings.TrimSpace(cell))
		}
		switch {
		case strings.Join(row.cells, "") == "", slices.Equal(cells, t.header.cells): // as where files were joined
		case strings.Join(row.cells[min(len(cells), len(t.columns)):], "") != "":
			return row.Errorf("the row has %d cells and the header %d; quote a cell that holds %q", len(cells), len(t.columns), t.separator)
		default:
			t.rows = append(t.rows, row)
		}
	}
}

func (t *table) has(column string) bool { return slices.Contains(t.columns, column) }

// cell returns a row's text in a column, or "" if either is missing.
func (t *table) cell(row record, column string) string {
	return row.at(slices.Index(t.columns, column))
}

func (r record) at(i int) string {
	if i < 0 || i >= len(r.cells) {
		return ""
	}
	return r.cells[i]
}

var (
	groupedByCommas = regexp.MustCompile(`^[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`)
	groupedByPoints = regexp.MustCompile(`^[1-9]\d{0,2}(\.\d{3})+(,\d+)?$`)
	groupedBySpaces = regexp.MustCompile(`^[1-9]\d{0,2}([\p{Zs}'’]\d{3})+([.,]\d+)?$`)
	groupSpace      = regexp.MustCompile(`[\p{Zs}'’]`)
	decimalComma    = regexp.MustCompile(`^\d+,\d+([eE][-+]?\d+)?$`)
	oneGroup        = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)
)

// plainNumber takes the separators of thousands out of a number, and gives it a decimal point.
// Other text is returned as it is. 1,234 and 1.234 are read as English in a file that commas
// separate. In any other they are 1234 if the number is a count, and else too ambiguous to read.
func (t *table) plainNumber(text string, isCount bool) (string, error) {
	switch isShort := oneGroup.MatchString(text); {
	case isShort && isCount:
		if t.separator == ',' && strings.Contains(text, ".") {
			return text, nil
		}
		return strings.NewReplacer(",", "", ".", "").Replace(text), nil
	case isShort && t.separator != ',':
		return t.resolveByOtherCells(text)
	case isShort && strings.Contains(text, "."):
		return text, nil
	case groupedByCommas.MatchString(text):
		return strings.ReplaceAll(text, ",", ""), nil
	case groupedByPoints.MatchString(text):
		text = strings.ReplaceAll(text, ".", "")
	case groupedBySpaces.MatchString(text):
		text = groupSpace.ReplaceAllString(text, "")
	}
	if decimalComma.MatchString(text) {
		text = strings.Replace(text, ",", ".", 1)
	}
	return text, nil
}

var fraction = regexp.MustCompile(`^\d+([.,])\d+([eE][-+]?\d+)?$`)

// resolveByOtherCells reads 1,234 or 1.234 by the decimal mark that the file's other numbers show.
func (t *table) resolveByOtherCells(text string) (string, error) {
	marks := map[string]bool{}
	for _, row := range t.rows {
		for _, cell := range row.cells {
			if m := fraction.FindStringSubmatch(cell); m != nil && !oneGroup.MatchString(cell) {
				marks[m[1]] = true
			}
		}
	}
	whole, thousandths := text[:len(text)-4], text[len(text)-3:]
	switch mark := text[len(text)-4:][:1]; {
	case len(marks) != 1:
		return "", input.Errorf("%s is ambiguous: write %s%s or %[2]s.%[3]s0", text, whole, thousandths)
	case marks[mark]:
		return whole + "." + thousandths, nil
	}
	return whole + thousandths, nil
}

// positive reads a measured value.
func (t *table) positive(text string, isCount bool) (float64, error) {
	plain, err := t.plainNumber(text, isCount)
	if err != nil {
		return 0, err
	}
	x, err := input.ParseFloat(plain)
	if err == nil && x <= 0 {
		err = input.Errorf("%s is out of range: above 0", text)
	}
	return x, err
}
