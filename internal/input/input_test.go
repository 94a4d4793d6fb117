package input

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type document struct {
	Name   string             `yaml:"name"`
	Count  At[int32]          `yaml:"count"`
	Grid   []uint64           `yaml:"grid"`
	Weight map[string]float64 `yaml:"weight"`
	Size   *Expr              `yaml:"size"`
	Fast   bool               `yaml:"fast"`
}

func TestDecodeReadsEverySpellingAlike(t *testing.T) {
	plain := "name: café\ncount: 64\ngrid: [10]\nweight: {a: 0.5}\nfast: true\n"
	utf16 := []byte{0xff, 0xfe}
	for _, r := range plain {
		utf16 = append(utf16, byte(r), byte(r>>8))
	}
	want := document{"café", At[int32]{Pos{"f.yaml", 2}, 64}, []uint64{10}, map[string]float64{"a": 0.5}, nil, true}
	for _, text := range []string{
		plain, "\ufeff" + plain, string(utf16), plain + "---\n",
		strings.ReplaceAll(plain, "\n", "\r\n"),
		plain + "# caf\xe9, in Latin-1",
		"name: café\ncount: '6.4e1'\ngrid: 010\nweight: {<<: {a: \"0.5\"}}\nfast: YES\nsize:\n",
	} {
		var got document
		if err := DecodeYAML("f.yaml", []byte(text), &got); err != nil {
			t.Errorf("%q: %v", text, err)
		} else if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q:\n%s", text, diff)
		}
	}
}

func TestDecodeNamesEachMistake(t *testing.T) {
	bomb := []byte("a0: &a0 [x, x, x, x, x, x, x, x]\n")
	for i := range 12 {
		bomb = fmt.Appendf(bomb, "a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 8))
	}
	for text, wants := range map[string][]string{
		"naem: x\ngrdi: 1":                 {`f.yaml:1: unknown key "naem"; did you mean "name"?`, `f.yaml:2: unknown key "grdi"; did you mean "grid"?`},
		"name: a\nname: b":                 {"f.yaml:2: duplicate key", "line 1"},
		"\ncount: 1e12":                    {"f.yaml:2:", "out of range"},
		"grid:\n- 1\n- 1.5\n- -1":          {"f.yaml:3: grid:", "whole number", "f.yaml:4:", "negative"},
		"name: [a]":                        {"f.yaml:1: expected a single value, found a list"},
		"\nsize: 2 +":                      {"f.yaml:2: cannot read the expression"},
		"weight:\n\ta: 1":                  {"f.yaml:2: invalid YAML", "tabs"},
		"name: a\n---\nname: b":            {"f.yaml:3: a second"},
		"name: caf\xe9":                    {"f.yaml:1:", "save the file as UTF-8"},
		"\nsize: ! fast":                   {"f.yaml:2:", "in quotes"},
		"\nsize: !fast or n":               {"f.yaml:2:", "in quotes"},
		"\nsize: !!fast":                   {"f.yaml:2:", "in quotes"},
		"\nsize: !(n > 1)":                 {"f.yaml:2:", "in quotes"},
		"\nsize: !a && b":                  {"f.yaml:2:", "in quotes"},
		"\ngrid: [é, ! a]":                 {"f.yaml:2:", "in quotes"},
		"\ngrid: [!a, !b]":                 {"f.yaml:2:", "in quotes"},
		"count: 1\nname:\u00a0a\nfast: no": {"no-break space"},
		"name:\u00a0a\nfast: no":           {"no-break space"},
		"grid: &g [*g]":                    {"contains itself"},
		string(bomb):                       {"limit"},
	} {
		err := DecodeYAML("f.yaml", []byte(text), new(document))
		for _, want := range wants {
			if !IsBad(err) || !strings.Contains(err.Error(), want) {
				t.Errorf("%q: got %v, want %q", text, err, want)
			}
		}
	}
}

func TestMissingFileSuggestsANeighbour(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "kernel.yaml"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := ReadFile(filepath.Join(dir, "kernle.yaml"))
	got := Pos{"sweep.yaml", 3}.Wrap(err).Error()
	if !strings.HasPrefix(got, "sweep.yaml:3: ") || !strings.HasSuffix(got, `kernle.yaml: no such file or directory; did you mean "kernel.yaml"?`) {
		t.Error(got)
	}
}

func TestNearest(t *testing.T) {
	valid := []string{"schedulers", "warp_slots", "warp_size", "simd_width", "alu_latency", "l1_kb"}
	for typed, want := range map[string]string{
		"scheduler": "schedulers", "num_schedulers": "schedulers", "WarpSlots": "warp_slots",
		"simd": "simd_width", "warp_siez": "warp_size", "alu-latency": "alu_latency",
	} {
		if got := Nearest(typed, valid); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", typed, got, want)
		}
	}
}

func lookup(name string) Value {
	if name == "policy" {
		return Value{Word: "gto"}
	}
	return Value{Number: 7}
}

func TestExpr(t *testing.T) {
	for source, want := range map[string]string{
		"n / 2":                      "3.5",
		"1 + 2 * -n % 4":             "-1",
		"ceil(n / 2) + min(9, n, 8)": "11",
		"pow(2, log2(8))":            "8",
		"n >= 4 and !(n == 8)":       "1",
		"policy == 'GTO' && true":    "1",
		"n == 7 || 1 / 0 > 1":        "1",
		"policy":                     "gto",
		"n / (n - 7)":                "division by zero",
		"policy + 1":                 `"gto" is not a number`,
		"n ^ 2":                      "pow(x, y)",
		"1 < n < 3":                  "0",
		"1 < n ≤ 7":                  "1",
		"n == 7 == 7":                "do not chain",
		"1 < n < 9 == 1":             "do not chain",
		"(n > 1) == (n > 2)":         "1",
		"!n > 1":                     "whole comparison in brackets",
		"not n == 4":                 "whole comparison in brackets",
		"not (n == 4) AND TRUE":      "1",
		"!(n - 7) * 4":               "4",
		"010 + 0x10 + 1_000 + .5e1":  "1031",
		"'fast or × small'":          "fast or × small",
		`"it's" != 'IT IS'`:          "1",
		"n == '7' && true == 'true'": "1",
		"policy && 1":                `"gto" is not a number`,
		"1 / 0 > 1":                  "division by zero",
		"1e300 * 1e300":              "no finite number",
		"in + block.x":               "14",
		"len([1])":                   `unknown function "len"`,
		"n > 1 ? 2 : 3":              "is not arithmetic",
		"n // 2":                     "cannot read",
		"flor(n)":                    `did you mean "floor"`,
		"pow(n)":                     "takes 2",
		"m + 1":                      `did you mean "n"`,
	} {
		var v Value
		e, err := ParseExpr(source)
		if err == nil {
			err = e.Check([]string{"n", "policy", "in", "block.x"})
		}
		if err == nil {
			v, err = e.Eval(lookup)
		}
		if err == nil && v.String() != want || err != nil && (len(want) < 5 || !IsBad(err) || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s = %v, %v; want %s", source, v, err, want)
		}
	}
}

func FuzzDecodeYAML(f *testing.F) {
	f.Add([]byte("name: a\ncount: '3'\ngrid: &g [1, 2]\nweight: {<<: {a: 1}}\nsize: min(n / 2, -4) > 1 or policy == 'x'\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var d document
		err := DecodeYAML("f.yaml", data, &d)
		if err == nil && d.Size != nil {
			_, err = d.Size.Eval(lookup)
		}
		if err != nil && !IsBad(err) {
			t.Errorf("not marked as bad input: %v", err)
		}
	})
}

func FuzzExpr(f *testing.F) {
	f.Add("min(n / 2, -4) > 1 or !(policy == 'x') && 1 < block.x <= 2 % 3")
	f.Fuzz(func(t *testing.T, source string) {
		e, err := ParseExpr(source)
		if err == nil {
			_, err = e.Eval(lookup)
		}
		if err != nil && (!IsBad(err) || strings.Contains(err.Error(), "interface conversion")) {
			t.Errorf("not the user's mistake: %v", err)
		}
	})
}

func BenchmarkEval(b *testing.B) {
	e, _ := ParseExpr("n >= 4 * n && policy == 'gto' || n / 2 < 9")
	for b.Loop() {
		if _, err := e.Eval(lookup); err != nil {
			b.Fatal(err)
		}
	}
}

func TestStoredExpressionsStillOpen(t *testing.T) {
	var e Expr
	if err := e.UnmarshalText([]byte("!n == 0")); err != nil {
		t.Fatal(err)
	}
	if v, err := e.Eval(lookup); err != nil || v.Number != 1 {
		t.Errorf("got %v, %v", v, err)
	}
}
