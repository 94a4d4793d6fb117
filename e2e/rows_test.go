package e2e

import (
	"encoding/csv"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A row is a line of CSV or of a query's answer, by column.
type row map[string]string

func parseCSV(t testing.TB, text string) (rows []row) {
	lines, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	must(t, err)
	for _, line := range lines[1:] {
		r := row{}
		for i, column := range lines[0] {
			r[column] = line[i]
		}
		rows = append(rows, r)
	}
	return rows
}

// distinct returns the values of a column in the order in which they first appear.
func distinct(rows []row, column string) (values []string) {
	for _, r := range rows {
		if !slices.Contains(values, r[column]) {
			values = append(values, r[column])
		}
	}
	return values
}

func (r row) number(column string) float64 {
	x, err := strconv.ParseFloat(r[column], 64)
	if err != nil {
		return math.NaN()
	}
	return x
}

// where returns the rows that have the given values, named as column, value, column, value.
func where(rows []row, pairs ...string) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool {
		for pair := range slices.Chunk(pairs, 2) {
			if r[pair[0]] != pair[1] {
				return true
			}
		}
		return false
	})
}

func sum(rows []row, column string) (total float64) {
	for _, r := range rows {
		total += r.number(column)
	}
	return total
}

func mean(rows []row, column string) float64 { return sum(rows, column) / float64(len(rows)) }
