package workload_test

import (
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/workload"
)

// indirect's kernel reads a pointer from its first argument, and copies what that points to.
func indirect(table, first string) string {
	return `ptx: indirect.ptx
grid: 1
block: 1
buffers:
  table: ` + table + `
  data: {type: i32, values: [42, 7, 42, 9, 42]}
args: [` + first + `, {buffer: i32, count: 1, expect: {values: [42]}}]
`
}

func TestBuffersHoldPointersAndStructs(t *testing.T) {
	for name, text := range map[string]string{
		"a name":           indirect("{type: u64, values: [data]}", "table"),
		"an offset":        indirect("{values: [0, {buffer: data, offset: 2}]}", "{buffer: table, offset: 1}"),
		"a fill":           indirect("{count: 3, fill: {buffer: data, offset: index + 1}}", "{buffer: table, offset: 1}"),
		"a new buffer":     indirect("{values: [{buffer: i32, values: [42]}]}", "table"),
		"in an argument":   indirect("{type: u8, count: 1}", "{buffer: u64, values: [data]}"),
		"by byte offset":   indirect("{type: u8, count: 24, fill: 255, pointers: {16: {buffer: data, offset: 4}}}", "{buffer: table, offset: 16}"),
		"structs":          indirect("{values: [{struct: [table, {u8: 1}]}, {struct: [data, {u8: 2}]}]}", "{buffer: table, offset: 1}"),
		"a fill of struct": indirect("{count: 4, fill: {struct: [{buffer: data, offset: 4 - index}, {f32: index}]}}", "{buffer: table, offset: 2}"),
	} {
		t.Run(name, func(t *testing.T) { mustPass(t, load(t, manifest(t, text))) })
	}
}

func TestStructsInBuffersHaveTheLayoutOfC(t *testing.T) {
	table := "{type: i16, count: 2, fill: {struct: [{u8: index + 1}, {i32: 5}, {i16: -1}]}, expect: {values: [1, 0, 5, 0, -1, 0, 2, 0, 5, 0, -1, 0]}}"
	mustPass(t, load(t, manifest(t, indirect(table, "{buffer: u64, values: [data]}"))))
}

func TestMistakesInElementsNameTheirLine(t *testing.T) {
	for table, want := range map[string]string{
		"{type: f32, values: [data]}":                       "a buffer cannot be an element of type f32",
		"{values: [{buffer: dta}]}":                         `unknown buffer "dta"; did you mean "data"?`,
		"{values: [{struct: [data]}, {struct: [{u8: 1}]}]}": "a struct of 1 bytes does not fit",
		"{values: [{struct: [data]}, 3]}":                   "the buffer holds structs",
		"{count: 9, fill: {buffer: data, offset: index}}":   "offset is 6, outside the limit of 0 to 5 (at index 6)",
		"{type: u8, count: 12, pointers: {8: data}}":        "8 is no byte offset at which 8 bytes fit",
	} {
		w, err := workload.Load(manifest(t, indirect(table, "table")), "")
		if err == nil {
			_, err = w.Check(t.Context(), nil)
		}
		if !input.IsBad(err) || !strings.Contains(err.Error(), "m.yaml:5: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s on line 5", table, err, want)
		}
	}
}
