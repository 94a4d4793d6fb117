package triton

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/input"
)

const (
	description = `{"name": "k", "triton_version": "3.6.0", "num_warps": 4, "shared": 64, "global_scratch_size": 0, "tensordesc_meta": [{"block_size": [8, 32], "swizzle": 2}]}`
	ir          = `  tt.func public @k(%a: !tt.tensordesc<tensor<8x32xf16>> loc("a"(#loc)), %a_0: i32, %a_1: i32, %a_2: i64, %a_3: i64, ` +
		`%p: !tt.ptr<f32> {tt.divisibility = 16 : i32} loc("p"(#loc)), %on: i1, %x: f32) attributes {noinline = false} {`
	code = ".file 1 \"/home/someone/k.py\"\n.section .debug_info\n{\n.b8 47\n}\n.section .debug_str\n{\n}"
)

var arguments = []Value{
	{Kind: Descriptor, Shape: []int{16, 64}, Strides: []int{128, 1}}, {Kind: Tensor, Aligned: true}, {Kind: Bool, Text: "true"}, Real(0.5),
}

func cacheOf(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestReadCache(t *testing.T) {
	k, err := ReadCache(cacheOf(t, map[string]string{"A/k.json": description, "A/k.ttir": ir, "A/k.ptx": code, "B/other.ptx": ""}), "k")
	if err != nil {
		t.Fatal(err)
	}
	if want := ".file 1 \"k.py\"\n\n.section .debug_str\n{\n}"; string(k.PTX) != want {
		t.Errorf("the PTX is %q, want %q", k.PTX, want)
	}
	operands, err := k.Operands(arguments)
	var got []string
	for _, o := range operands {
		if o.Map != nil {
			o.Number = fmt.Sprint("map", o.Map.Box, o.Map.SwizzleBytes())
		}
		got = append(got, o.Type+":"+o.Number)
	}
	if want := ":map[8 32] 64, i32:16, i32:64, i64:128, i64:1, :, u8:1, f32:0.5"; strings.Join(got, ", ") != want || err != nil {
		t.Errorf("the operands are %s (%v), want %s", strings.Join(got, ", "), err, want)
	}
}

func TestMistakesInTheCache(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"has no .ptx file":                        {},
		"has no kernel k, but A/other":            {"A/other.ptx": ""},
		"one of its specialisations: A/k, B/k":    {"A/k.ptx": "", "B/k.ptx": ""},
		"k.json: no such file":                    {"k.ptx": ""},
		"k.json: this is not Triton's":            {"k.ptx": "", "k.json": description[:20]},
		"k.json: a kernel has a name, num_warps":  {"k.ptx": "", "k.json": `{"name": "k", "num_warps": 0}`},
		"k.ttir: this is not Triton's IR of a ke": {"k.ptx": "", "k.json": description, "k.ttir": "module {}"},
	} {
		if _, err := ReadCache(cacheOf(t, files), "k"); !input.IsBad(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzCachedKernel(f *testing.F) {
	f.Add([]byte(description), ir, []byte("\x04\x2f\x08\x00\x01\x00\x00\x00\x20\x00\x00\x00"))
	f.Fuzz(func(t *testing.T, description []byte, ir string, attributes []byte) {
		if n := max(registersIn(attributes), registersOf(attributes)); n < 0 || n > 255 {
			t.Errorf("%d registers", n)
		}
		k, err := parseMetadata(description)
		if err != nil {
			return
		}
		if k.Parameters, err = parseParameters(ir); err != nil {
			return
		}
		if operands, err := k.Operands(arguments); err == nil && len(operands) < len(arguments) {
			t.Errorf("%d operands for %d arguments", len(operands), len(arguments))
		}
	})
}
