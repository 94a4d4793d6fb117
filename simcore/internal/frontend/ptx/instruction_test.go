package ptx_test

import (
	"fmt"
	"strings"
	"testing"
)

// instructionCase is a line of testdata/instructions.txt.
type instructionCase struct {
	code string
	want []string
}

func readInstructions(t testing.TB) []instructionCase {
	var cases []instructionCase
	for line := range strings.Lines(readFile(t, "testdata/instructions.txt")) {
		if code, want, ok := strings.Cut(line, " -> "); ok && line[0] != '#' {
			cases = append(cases, instructionCase{strings.TrimSpace(code), strings.Fields(want)})
		}
	}
	return cases
}

func (c instructionCase) source() string {
	return header + `.entry k(.param .u64 out) { .reg .b64 %a, %b, %m; .reg .b128 %w; .reg .pred %p, %q, %true;
		ld.param.u64 %m, [out]; add.u64 %m, %m, 16; mov.pred %true, 1;
		` + c.code + `;
		@%p mov.b64 %a, 1; @%q mov.b64 %b, 1; st.global.v2.b64 [%m-16], {%a, %b}; }`
}

func TestInstructionsGiveTheManualsResults(t *testing.T) {
	for _, c := range readInstructions(t) {
		t.Run(c.code, func(t *testing.T) {
			g := newGPU(load(t, c.source()))
			out := g.Alloc("out", 64)
			g.run(t, "k", 1, 1, out)
			for i, want := range c.want {
				got := fmt.Sprintf("%016x", download[uint64](out)[i])
				if got = got[16-len(want):]; got != want {
					t.Errorf("result %d is %s, want %s", i+1, got, want)
				}
			}
		})
	}
}
