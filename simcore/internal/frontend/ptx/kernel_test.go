package ptx_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// kernelCase is an entry of testdata/kernels.txt, which explains the format.
type kernelCase struct {
	name, code string
	options    map[string]int
	want       []string
}

func readCases(t testing.TB, path string) []kernelCase {
	var cases []kernelCase
	for _, text := range strings.Split(readFile(t, path), "\n== ")[1:] {
		title, rest, _ := strings.Cut(text, "\n")
		code, want, _ := strings.Cut(rest, "----\n")
		name, options, _ := strings.Cut(title, ":")
		c := kernelCase{name, code, map[string]int{"grid": 1, "block": 32, "warp": 32}, strings.Split(strings.TrimSpace(want), "\n")}
		for option := range strings.FieldsSeq(options) {
			key, value, _ := strings.Cut(option, "=")
			c.options[key], _ = strconv.Atoi(value)
		}
		cases = append(cases, c)
	}
	return cases
}

func (c kernelCase) source() string { return header + c.entry("k") }

// entry wraps the code on its own lines, so that they keep their numbers.
func (c kernelCase) entry(name string) string {
	const prologue = `(.param .u64 out, .param .u64 flags) { .reg .b32 %t, %i, %v, %r<8>; .reg .b64 %out, %flags, %d<4>; .reg .pred %p<4>; ` +
		`mov.u32 %t, %tid.x; mov.u32 %i, %ctaid.x; mov.u32 %r0, %ntid.x; mad.lo.u32 %i, %i, %r0, %t; ` +
		`ld.param.u64 %flags, [flags]; ld.param.u64 %out, [out]; mad.wide.u32 %out, %i, 4, %out; `
	before, body, ok := strings.Cut(c.code, "entry:")
	if !ok {
		before, body = "", c.code
	}
	return before + ".entry " + name + prologue + body + "st.global.u32 [%out], %v; DONE: ret; }"
}

// report runs the case and describes all that happened.
func (c kernelCase) report(t *testing.T) string {
	m, err := ptx.Load("k.ptx", []byte(c.source()))
	if err != nil {
		return err.Error()
	}
	return c.run(t, m.Entries[len(m.Entries)-1])
}

func (c kernelCase) run(t *testing.T, e *ptx.Entry) string {
	var report strings.Builder
	d := ptx.NewDevice()
	out, flags := d.Alloc("out", int64(4*min(c.options["grid"]*c.options["block"], 1<<16))), d.Alloc("flags", 1024)
	l := ptx.Launch{
		Entry: e, Grid: [3]int{c.options["grid"], 1, 1}, Block: [3]int{c.options["block"], 1, 1},
		SharedBytes: c.options["shared"], Args: [][]byte{pointer(out), pointer(flags)}, Output: &report,
		Limits: ptx.Limits{BlockInstructions: 1_000_000}, Cooperative: c.options["cooperative"] != 0,
	}
	if blocks := c.options["cluster"]; blocks != 0 {
		l.Cluster = [3]int{blocks, 1, 1}
	}
	l.Trace = openTrace(trace.NewBuilder(shapeOf(c.options["warp"])), &l)
	counts, err := d.Run(t.Context(), l)
	switch {
	case err != nil && !input.IsBad(err):
		t.Errorf("not an input error: %v", err)
	case err != nil:
		return err.Error()
	case l.Trace.Total.Instructions != counts.Warp:
		t.Errorf("the trace holds %d instructions of %d", l.Trace.Total.Instructions, counts.Warp)
	}
	fmt.Fprintf(&report, "out: %s.\nflags: %s.\ninstructions: %d %d.\norder dependent: %t.\n",
		runs(download[int32](out)), runs(download[int32](flags)[:4]), counts.Warp, counts.Thread, counts.OrderDependent)
	return report.String()
}

// runs writes values with "7*3" for three sevens and "4..6" for a rising run of at least three.
func runs(values []int32) string {
	var words []string
	for len(values) > 0 {
		length := func(step int32) (n int) {
			for n < len(values) && values[n] == values[0]+int32(n)*step {
				n++
			}
			return n
		}
		word, n := strconv.Itoa(int(values[0])), 1
		if length(0) > 1 {
			n = length(0)
			word += "*" + strconv.Itoa(n)
		} else if length(1) > 2 {
			n = length(1)
			word += ".." + strconv.Itoa(int(values[n-1]))
		}
		words, values = append(words, word), values[n:]
	}
	return strings.Join(words, " ")
}

func (c kernelCase) expect(t *testing.T, report string) {
	t.Helper()
	for _, want := range c.want {
		if !strings.Contains(report, want) {
			t.Errorf("want %s\nin\n%s", want, report)
		}
	}
}

func TestKernels(t *testing.T) {
	for _, c := range readCases(t, "testdata/kernels.txt") {
		t.Run(c.name, func(t *testing.T) { c.expect(t, c.report(t)) })
	}
}
