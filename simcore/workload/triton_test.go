package workload_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/internal/testenv"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/internal/frontend/triton"
	"github.com/smfarm/smfarm/simcore/workload"
)

// useTriton gives the test a cache of Triton's own, whose folder it returns.
func useTriton(t *testing.T) string {
	t.Helper()
	cache := t.TempDir()
	t.Setenv(triton.PythonVariable, testenv.Tool(t, "triton-python"))
	t.Setenv("TRITON_CACHE_DIR", cache)
	return cache
}

func hideTriton(t *testing.T) { t.Setenv(triton.PythonVariable, filepath.Join(t.TempDir(), "none")) }

// smallMatmul returns the manual's manifest, at a shape that is no multiple of its tiles.
func smallMatmul(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/triton.md")
	if err != nil {
		t.Fatal(err)
	}
	_, text, _ := strings.Cut(string(page), "```yaml\n")
	text, _, _ = strings.Cut(text, "```")
	return strings.NewReplacer("matmul.py", "triton/matmul.py", "M: 4096, N: 4096, K: 4096", "M: 100, N: 80, K: 208",
		"BLOCK_M: 128, BLOCK_N: 256", "BLOCK_M: 64, BLOCK_N: 32", "num_warps: 8", "num_warps: 4", "seed: 1", "min: -1").Replace(text)
}

func TestTritonMatmulAgainstPlainGo(t *testing.T) {
	useTriton(t)
	w := load(t, manifest(t, smallMatmul(t)+`
variants:
  own_descriptor: {args: [a, b, c, M, N, K]}
  cluster: {num_ctas: 2, constants: {BLOCK_N: 128}}
  ampere: {arch: sm_80}
  fp8:
    buffers:
      a: {type: e4m3, count: M * K, fill: random, min: -1}
      b: {type: e5m2, count: N * K, fill: random, seed: 2}`))
	for _, variant := range []string{"default", "own_descriptor", "cluster", "ampere", "fp8"} {
		b := buffersOf(t, with(t, w, workload.Software{Variant: variant}))
		mustResemble(t, variant, b["c"], project(b["a"], b["b"], 208))
	}
}

func TestTritonConstantsAreSoftwareAxes(t *testing.T) {
	useTriton(t)
	w := load(t, manifest(t, smallMatmul(t)))
	if got := strings.Join(slices.Concat(w.Vars(), w.Constants()), " "); got != "K M N BLOCK_K BLOCK_M BLOCK_N RELU maxnreg num_ctas num_stages num_warps" {
		t.Errorf("the vars and constants are %s", got)
	}
	cases := []struct {
		vars       workload.Vars
		infeasible string
	}{
		{"", ""},
		{"BLOCK_K=32\nnum_stages=2", ""},
		{"BLOCK_M=48", `^with BLOCK_M=48, .*matmul.py:17: Triton says: .*power of 2`},
		{"RELU=1", `^with RELU=1, the results differ from those of the manifest as written: in c, element \d+ is 0, not -`},
	}
	var all []workload.Software
	for _, c := range cases {
		all = append(all, workload.Software{Vars: c.vars})
	}
	prepared, err := w.Prepared(slices.Values(all))
	if err != nil {
		t.Fatal(err)
	}
	bundle, err := prepared.Bundle()
	if err != nil {
		t.Fatal(err)
	}

	hideTriton(t)
	unpacked, err := workload.FromBundle(bundle)
	if err != nil {
		t.Fatal(err)
	}
	if hash := unpacked.Identity().BundleHash(); hash != prepared.Identity().BundleHash() || hash == w.Identity().BundleHash() || unpacked.Hash() != w.Hash() {
		t.Error("compiling more settings must change the hash of the bundle, and no other")
	}
	var cycles []int64
	for _, c := range cases {
		settings := workload.Software{Vars: c.vars}
		changed := with(t, unpacked, settings)
		r := simulate(t, changed, design(t, "h100"))
		if (r.Status == simcore.Infeasible) != (c.infeasible != "") || !regexp.MustCompile(c.infeasible).MatchString(r.Reason) {
			t.Errorf("%q: the result is %s: %s", c.vars, r.Status, r.Reason)
		}
		if cycles = append(cycles, r.Cycles); changed.Hash() != w.Identity().Hash(settings) {
			t.Errorf("%q: the identity gives another hash", c.vars)
		}
	}
	if cycles[0] == cycles[1] {
		t.Errorf("both tile sizes take %d cycles", cycles[0])
	}
	if _, err := unpacked.With(workload.Software{Vars: "BLOCK_K=16"}); err == nil || !strings.Contains(err.Error(), "was not compiled") {
		t.Errorf("a setting that the bundle lacks gives %v", err)
	}
}

const scaleBuffers = `
vars: {n: 320}
grid: n / 128
buffers:
  x: {type: f32, count: 2 * n, fill: iota}
  y: {type: f32, count: n, expect: {sum: 1.5 * n * (n - 1) + n / 4, values: [0.25, 3.25]}}
`

func TestTritonIdentityAndCache(t *testing.T) {
	cache := useTriton(t)
	const text = "triton: triton/matmul.py\nkernel: scale" + scaleBuffers + "args: [x, y, n, 1, 3.0]"
	w := load(t, manifest(t, text))
	mustPass(t, w)
	want := simulate(t, w, design(t, "h100"))
	if want.Code != simcore.SASSCode {
		t.Errorf("the code is %s, although Triton has an assembler", want.Code)
	}

	t.Setenv("TRITON_CACHE_DIR", t.TempDir())
	elsewhere := manifest(t, text)
	if load(t, elsewhere).Hash() != w.Hash() {
		t.Error("the hash depends on where the files lie")
	}

	t.Setenv("SMFARM_NVCC", os.Getenv(triton.PythonVariable)) // beside which conda puts the same assembler
	hideTriton(t)
	if _, err := workload.Load(elsewhere, ""); !input.IsBad(err) || !strings.Contains(err.Error(), "m.yaml:1: compiling Triton needs a Python") {
		t.Errorf("without Python: %v", err)
	}
	fromCache := func(args string) (*workload.Workload, error) {
		return workload.Load(manifest(t, "triton: "+cache+scaleBuffers+"args: "+args), "")
	}
	cached, err := fromCache("[x, y, n, 3, 0.25]")
	if err != nil {
		t.Fatal(err)
	}
	if mustPass(t, cached); simulate(t, cached, design(t, "h100")).Cycles != want.Cycles {
		t.Error("the cached kernel takes another time")
	}
	for args, mistake := range map[string]string{
		"[x, y, n, 1, 3, 0.25]":                   "scale was compiled to take (x, y, n, factor, bias)",
		"[x, y, n + 1, 3, 0.25]":                  "argument 3 is no multiple of 16",
		"[{buffer: x, offset: 1}, y, n, 3, 0.25]": "argument 1 is no multiple of 16",
		"[x, y, y, 3, 0.25]":                      "argument 3 is no int",
	} {
		if _, err := fromCache(args); !input.IsBad(err) || !strings.Contains(err.Error(), "m.yaml:7: "+mistake) {
			t.Errorf("%s: got %v, want %s", args, err, mistake)
		}
	}

	descriptions, _ := filepath.Glob(filepath.Join(cache, "*", "scale.json"))
	description, err := os.ReadFile(descriptions[0])
	if err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Dir(descriptions[0]), "scale.json", strings.Replace(string(description), `"triton_version": "`, `"triton_version": "1`, 1))
	if later, err := fromCache("[x, y, n, 3, 0.25]"); err != nil || later.Hash() == cached.Hash() {
		t.Errorf("the hash does not follow Triton's version (%v)", err)
	}
}

func TestTritonLaunchesInherit(t *testing.T) {
	useTriton(t)
	report := mustPass(t, load(t, manifest(t, `
triton: triton/matmul.py
constants: {BLOCK: 64}
vars: {n: 200}
grid: n / BLOCK
buffers:
  x: {type: f32, count: 2 * n, fill: iota}
  y: {type: f32, count: n}
launches:
  - {kernel: scale, args: [x, y, n, 2, 2], constants: {bias: 1.0}, repeat: 2}
  - {kernel: scale, args: [y, {buffer: f32, count: n, expect: {values: [0.75, 2.75], sum: n * n - n / 4}}, n, 1, 0.5], num_warps: 1}`)))
	if report.Launches != 3 {
		t.Errorf("%d launches, want 3", report.Launches)
	}
}

var tritonMistakes = []struct{ text, want string }{
	{"num_warp: 4", `:3: unknown key "num_warp"; did you mean "num_warps"`},
	{"block: 128", `:3: block follows from the code`},
	{"ptx: kernels.ptx", `:3: unknown key "ptx"`},
	{"arch: sm_100", `:3: arch sm_100 is Blackwell's`},
	{"num_warps: 2.5", `:3: num_warps is 2.5, not a whole number`},
	{"constants: {MODE: relu}", `:3: "relu" is no buffer, var or earlier constant; text is written \{str: relu\}`},
	{"constants: {MODE: }", `:3: MODE has no value`},
	{"constants: {n: 5}", `:3: n is a var too`},
	{"args: [x, [1]]", `:3: expected a number`},
	{"args: [{buffer: z, offset: 1}]", `:3: unknown buffer "z"`},
	{"args: [{struct: [x]}]", `:3: argument 1: a Triton kernel takes buffers`},
	{"args: [{descriptor: x, shape: [n, 2], block: [8]}]", `:3: argument 1: a descriptor has`},
	{"args: [{i32: 0.5}]", `:3: 0.5 is not a whole number`},
	{"launches: [{repeat: 2, counter: i, args: [i]}]", `:3: .*a loop's counter cannot`},
}

// These are found before Python is needed.
func TestMistakesInTritonManifests(t *testing.T) {
	hideTriton(t)
	if _, err := workload.Load("testdata/triton/matmul.py", ""); !input.IsBad(err) || !strings.Contains(err.Error(), "needs a manifest") {
		t.Errorf("a Python file as a workload: %v", err)
	}
	for _, c := range tritonMistakes {
		_, err := workload.Load(manifest(t, "triton: triton/matmul.py\nkernel: scale\n"+c.text+scaleBuffers), "")
		if !input.IsBad(err) || !regexp.MustCompile("m.yaml"+c.want).MatchString(err.Error()) {
			t.Errorf("%s: got %v, want %s", c.text, err, c.want)
		}
	}
}

func TestMistakesThatTritonFinds(t *testing.T) {
	useTriton(t)
	for text, want := range map[string]string{
		"kernel: scael":               `m.yaml:2: .*there is no kernel scael; the file has rectify, matmul, scale`,
		"kernel: scale\nargs: [x, y]": `m.yaml:2: .*scale\(x, y, n, stride, factor, bias, BLOCK\) missing 3`,
		"kernel: scale\nargs: [x, y, n, 1, 2]\nconstants: {BLOK: 64}": `m.yaml:4: no kernel takes the constant BLOK`,
	} {
		if _, err := workload.Load(manifest(t, "triton: triton/matmul.py\n"+text+scaleBuffers), ""); !input.IsBad(err) || !regexp.MustCompile(want).MatchString(err.Error()) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

// The kernel is one of the cache, so that all of the translation runs without Python.
func FuzzTritonManifest(f *testing.F) {
	for _, c := range tritonMistakes {
		f.Add(c.text)
	}
	f.Add("args: [{descriptor: x, shape: [n / 32, 32], block: [8, 32], padding: nan}, y, 16]")
	dir := filepath.Dir(manifest(f, ""))
	f.Fuzz(func(t *testing.T, text string) {
		t.Setenv(triton.PythonVariable, filepath.Join(dir, "none"))
		if _, err := workload.Load(write(t, dir, "m.yaml", "triton: triton/cache\n"+text+scaleBuffers), ""); err != nil && !input.IsBad(err) {
			t.Errorf("the error is not the user's: %v", err)
		}
	})
}
