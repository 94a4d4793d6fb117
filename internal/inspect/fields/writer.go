package fields

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
)

// A Format is a way of writing rows. It can be the value of a command-line flag.
type Format string

// The formats.
const (
	CSV   Format = "csv"
	JSONL Format = "jsonl"
)

// Set reads a format's name. JSON Lines may also be called json.
func (f *Format) Set(name string) error {
	i, err := input.Choose("format", name, []string{"csv", "jsonl", "json"})
	if err == nil {
		*f = []Format{CSV, JSONL, JSONL}[i]
	}
	return err
}

func (f *Format) String() string { return string(*f) }

// Type names the flag's value in help.
func (*Format) Type() string { return "csv|jsonl" }

// A Writer writes records, each led by the values of the swept axes. A CSV row
// has the plain fields, and a line of JSON all of them.
type Writer struct {
	out  *bufio.Writer
	csv  *csv.Writer // nil for JSON Lines
	axes []string
	row  []string
}

// NewWriter returns a Writer that must be flushed. CSV has its header even if no row follows.
func NewWriter(w io.Writer, format Format, axes []string) *Writer {
	writer := &Writer{out: bufio.NewWriter(w), axes: axes}
	if format == CSV {
		writer.csv = csv.NewWriter(writer.out)
		_ = writer.csv.Write(slices.Concat(axes, FieldNames())) // a bufio.Writer keeps its error for Flush
	}
	return writer
}

// Write adds a record. There is one of values for each axis.
func (w *Writer) Write(values []string, r *Record) error {
	if w.csv == nil {
		return w.writeJSON(values, r)
	}
	w.row = append(w.row[:0], values...)
	for _, f := range fields {
		w.row = append(w.row, f.text(r))
	}
	for i, text := range w.row {
		w.row[i] = Cell(text)
	}
	return w.csv.Write(w.row)
}

func (w *Writer) writeJSON(values []string, r *Record) error {
	members, err := json.Marshal(struct {
		*Record
		ConfigHash string `json:"config_hash"`
	}{r, r.ConfigHash()})
	if err != nil {
		return err
	}
	line := []byte{'{'}
	for i, axis := range w.axes {
		line = append(append(line, quote(axis)...), ':')
		line = append(append(line, Literal(axis, values[i])...), ',')
	}
	_, err = w.out.Write(append(append(line, members[1:]...), '\n'))
	return err
}

// Flush writes what is buffered.
func (w *Writer) Flush() error { return w.out.Flush() }

// Cell keeps a spreadsheet from taking text for a formula, by leading it with
// an apostrophe. Numbers and all other text are left as they are.
func Cell(text string) string {
	if strings.IndexAny(text, "=+-@\t\r") != 0 {
		return text
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		return text
	}
	return "'" + text
}

// Literal returns an axis's value as JSON: a number or a truth if it reads as
// one, unless the axis is one whose values users name.
func Literal(axis, value string) json.RawMessage {
	_, err := strconv.ParseFloat(value, 64)
	plain := err == nil && json.Valid([]byte(value)) || value == "true" || value == "false"
	if plain && axis != "design_name" && axis != "variant" {
		return json.RawMessage(value)
	}
	return quote(value)
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text) // a string always encodes
	return quoted
}
