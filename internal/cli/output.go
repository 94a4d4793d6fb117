package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"golang.org/x/term"
)

// printf writes to standard output.
func (a *app) printf(format string, args ...any) {
	fmt.Fprintf(a.stdout, format, args...)
}

// notef writes a line of progress or advice to standard error.
func (a *app) notef(format string, args ...any) {
	fmt.Fprintf(a.stderr, format+"\n", args...)
}

// warnf writes a warning to standard error.
func (a *app) warnf(format string, args ...any) {
	a.notef("warning: "+format, args...)
}

// printJSON writes v to standard output as one line of JSON.
func (a *app) printJSON(v any) error {
	enc := json.NewEncoder(a.stdout)
	enc.SetEscapeHTML(false)
	return enc.Encode(v)
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// A table lines up columns of text for people to read.
type table struct{ w *tabwriter.Writer }

// newTable starts a table with an optional header row. Nothing is written before flush.
func newTable(w io.Writer, header ...string) table {
	t := table{tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)}
	if len(header) > 0 {
		t.row(header...)
	}
	return t
}

func (t table) row(cells ...string) {
	for i, cell := range cells {
		if i > 0 {
			fmt.Fprint(t.w, "\t")
		}
		fmt.Fprint(t.w, printable(cell))
	}
	fmt.Fprintln(t.w)
}

func (t table) flush() error { return t.w.Flush() }

// printable blanks control characters, so that a user's text can neither break
// a table nor drive the terminal.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, s)
}

// number formats x for people: at least three significant digits, and an
// exponent only when it is tiny.
func number(x float64) string {
	switch size := math.Abs(x); {
	case size == 0 || size >= 100:
		return strconv.FormatFloat(x, 'f', 0, 64)
	case size < 1e-3:
		return strconv.FormatFloat(x, 'e', 2, 64)
	default:
		return strconv.FormatFloat(x, 'f', 2-int(math.Floor(math.Log10(size))), 64)
	}
}

// count formats n with commas between the thousands.
func count[T ~int | ~int64 | ~uint64](n T) string {
	s := fmt.Sprint(n)
	for i := len(s) - 3; i > 0 && s[i-1] != '-'; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// percent formats a share, 1 being the whole.
func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }
