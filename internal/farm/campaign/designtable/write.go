package designtable

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"

	"github.com/smfarm/smfarm/internal/inspect/fields"
)

// CSV returns the functions that write a row with every column, and that end the output.
func (t *Table) CSV(w io.Writer) (write func(*Row) error, flush func() error) {
	out := csv.NewWriter(w)
	_ = out.Write(t.Names()) // the writer keeps its error
	texts := make([]string, len(t.columns))
	write = func(r *Row) error {
		for i, column := range t.columns {
			switch c := column.cell(r); c.kind {
			case number:
				texts[i] = fields.FormatNumber(c.number)
			default:
				texts[i] = fields.Cell(c.text)
			}
		}
		return out.Write(texts)
	}
	return write, func() error { out.Flush(); return out.Error() }
}

// JSONLines is [Table.CSV] for a JSON object on each line.
func (t *Table) JSONLines(w io.Writer) (write func(*Row) error, flush func() error) {
	out := bufio.NewWriter(w)
	return func(r *Row) error {
		separator := '{'
		for _, column := range t.columns {
			value, err := column.cell(r).json()
			if err != nil {
				return err
			}
			key, _ := json.Marshal(column.name) // a string always encodes
			fmt.Fprintf(out, "%c%s:%s", separator, key, value)
			separator = ','
		}
		_, err := out.WriteString("}\n")
		return err
	}, out.Flush
}

func (c cell) json() ([]byte, error) {
	switch c.kind {
	case number:
		return json.Marshal(c.number)
	case truth:
		return []byte(c.text), nil
	case text:
		return json.Marshal(c.text)
	default:
		return []byte("null"), nil
	}
}
