package syntax_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
)

func grammar(t testing.TB) string {
	t.Helper()
	text, err := os.ReadFile("../testdata/grammar.ptx")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func parse(t *testing.T, text string) *syntax.Module {
	t.Helper()
	m, err := syntax.Parse("f.ptx", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestDeclarations(t *testing.T) {
	m := parse(t, grammar(t))
	k, weights := m.Functions[4], m.Variables[1]
	got := []any{
		m.Target, m.Sources[1], m.Functions[2].Alias.Name, weights.Size(), weights.Data[4:12],
		k.Name, k.MaxThreads, k.MaxRegisters, k.Params[0].Pointer, k.Params[0].Align, k.Params[1].Size(),
		k.Body[1].Line, k.Body[1].Source, k.Body[1].Mnemonic(), k.Body[3].Operands[1].Reg == k.Body[2].Operands[0].Elements[1].Reg,
	}
	want := []any{
		"sm_90a", "a.cu", "real", int64(16), []byte{0, 0, 0, 0x3f, 0, 0, 0xfa, 0xc4},
		"$k_1", [3]int{256, 1, 1}, 32, true, int64(8), int64(12),
		31, syntax.Location{File: 1, Line: 7}, "ld.global.L1::evict_last.b32", true,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestByteOrderMarkAndCRLFChangeNothing(t *testing.T) {
	text := grammar(t)
	if diff := cmp.Diff(parse(t, text), parse(t, "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")+"\x00")); diff != "" {
		t.Error(diff)
	}
}

func TestAFileCutOffInsideAFunctionIsAnErrorOnItsLastLines(t *testing.T) {
	text := grammar(t)
	for end := strings.Index(text, ".entry") + 1; end < strings.LastIndex(text, "}\n\n"); end++ {
		_, err := syntax.Parse("f.ptx", []byte(text[:end]))
		last := 1 + strings.Count(strings.TrimSpace(text[:end]), "\n")
		if fault, ok := errors.AsType[*syntax.Error](err); !ok || fault.Line != last {
			t.Fatalf("cut after %q on line %d: %v", text[end-10:end], last, err)
		}
	}
}

func TestErrors(t *testing.T) {
	const head = ".version 8.0\n.target sm_80\n"
	for text, want := range map[string]string{
		"":                                    `f.ptx:1: a PTX file starts with ".version"`,
		"\x7fELF":                             "f.ptx:1: unexpected character",
		head + ".global .u32 a[2]={1,2,3};":   "f.ptx:3: too many initial values for a",
		head + ".global .u32 a, a;":           "f.ptx:3: a is declared twice",
		head + ".global .u32 a = 1/0;":        "f.ptx:3: division by zero",
		head + ".global .u8 a[1<<40][1<<40];": "f.ptx:3: a is over the limit",
		head + ".global .u8 a[2][1<<40] = {{1}, {1}};":                 "f.ptx:3: initial values are over the limit",
		head + ".entry k() {\nbra L;\n}":                               "f.ptx:4: L is not declared",
		head + ".entry k() {\n.reg .b32 %r<2>;\nmov.b32 %r2, 0;\n}":    "f.ptx:5: %r2 is not declared",
		head + ".entry k() {\n.reg .b32 r;\nmov.b32 r, 0\nret;\n}":     `f.ptx:5: expected "," or ";" in mov.b32`,
		head + ".entry k() {\n.reg .b32 r;\n@r ret;\n}":                "f.ptx:5: a guard must be",
		head + ".entry k() {\nT: .branchtargets T;\nbrx.idx 0, T;\n}":  "f.ptx:5: T is not declared",
		head + ".entry k() {}\n.entry k() {}":                          "f.ptx:4: k is defined twice",
		head + ".entry k() " + strings.Repeat("{", 1e6):                "f.ptx:3: brackets nest deeper",
		head + ".global .u32 a = " + strings.Repeat("(-", 1e6) + "1);": "f.ptx:3: brackets nest deeper",
	} {
		if _, err := syntax.Parse("f.ptx", []byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(grammar(f))
	f.Add(".version 8.0 .target sm_80 .global .u8 a[][2] = {{0xff(a+1)}, {(.u64)-1 >> 2 ? 3 % 2 : ~0}}; .entry k() { T: .branchtargets L; { L: brx.idx 0, T; } }")
	f.Fuzz(func(t *testing.T, text string) {
		_, err := syntax.Parse("f.ptx", []byte(text))
		if fault, ok := errors.AsType[*syntax.Error](err); err != nil && (!ok || fault.Line < 1 || fault.Line > 1+strings.Count(text, "\n")) {
			t.Fatalf("an error with no line of the text: %v", err)
		}
	})
}
