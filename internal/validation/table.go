package validation

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

// row is one line of a CSV file of measurements.
type row struct{ header, cells []string }

func parseTable(data []byte) ([]row, error) {
	records, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	if err != nil || len(records) < 2 {
		return nil, fmt.Errorf("not a table of measurements: %w", cmp.Or(err, io.ErrUnexpectedEOF))
	}
	rows := make([]row, len(records)-1)
	for i, cells := range records[1:] {
		rows[i] = row{records[0], cells}
	}
	return rows, nil
}

func (r row) text(column string) string {
	if i := slices.Index(r.header, column); i >= 0 {
		return r.cells[i]
	}
	return ""
}

// number is NaN for a missing or malformed cell, and no bound admits an error of NaN.
func (r row) number(column string) float64 {
	x, err := strconv.ParseFloat(r.text(column), 64)
	if err != nil {
		return math.NaN()
	}
	return x
}

func (r row) integer(column string) int { return int(r.number(column)) }

// describe names the row by some of its columns.
func (r row) describe(columns []string) string {
	parts := make([]string, len(columns))
	for i, column := range columns {
		parts[i] = r.text(column)
		if !math.IsNaN(r.number(column)) {
			parts[i] = column + " " + parts[i]
		}
	}
	return strings.Join(parts, ", ")
}
