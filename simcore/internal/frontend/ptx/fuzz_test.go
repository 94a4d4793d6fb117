package ptx_test

import (
	"regexp"
	"testing"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

var namesALine = regexp.MustCompile(`^f\.ptx:[1-9]\d*: `)

// FuzzPTX takes any text through the parser, the decoder and, if it gets that far, the executor.
// Whatever is wrong with it must come back as an input error with a line.
func FuzzPTX(f *testing.F) {
	f.Add([]byte(readFile(f, "testdata/grammar.ptx")))
	for _, c := range readCases(f, "testdata/kernels.txt") {
		f.Add([]byte(c.source()))
	}
	for _, c := range readInstructions(f) {
		f.Add([]byte(c.source()))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		check := func(err error) {
			if err != nil && (!input.IsBad(err) || !namesALine.MatchString(err.Error())) {
				t.Fatalf("not an input error with a line: %v", err)
			}
		}
		m, err := ptx.Load("f.ptx", text)
		if check(err); err != nil {
			return
		}
		for _, e := range m.Entries {
			if e.Runnable() == nil {
				check(runOnAnything(t, e))
			}
		}
	})
}

// runOnAnything runs an entry briefly, with a pointer for every parameter.
func runOnAnything(t *testing.T, e *ptx.Entry) error {
	d := ptx.NewDevice()
	buffer := d.Alloc("any", 4096)
	l := ptx.Launch{Entry: e, Grid: [3]int{2, 1, 1}, Block: [3]int{64, 1, 1}, SharedBytes: 256}
	for _, p := range e.Params {
		l.Args = append(l.Args, append(pointer(buffer), make([]byte, p.Size())...)[:p.Size()])
	}
	l.Limits.BlockInstructions = 2000
	l.Trace = openTrace(trace.NewBuilder(shapeOf(32)), &l)
	_, err := d.Run(t.Context(), l)
	return err
}
