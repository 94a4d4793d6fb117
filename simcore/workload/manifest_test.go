package workload_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/internal/testenv"
	"github.com/smfarm/smfarm/simcore/internal/array"
	"github.com/smfarm/smfarm/simcore/workload"
)

// adder ends on line 8. Its buffer a should come to hold 10, 11, 12 and so on.
const adder = `ptx: kernels.ptx
vars: {n: 100}
grid: n / block.x
block: 32
buffers:
  a: {type: i32, count: n, fill: iota, expect: {sum: 5950, values: [10, 11]}}
  b: {type: i32, count: n}
  flag: {type: i32, count: 1}
`

func add(step, limit, from, to string) string {
	return "kernel: add, args: [{i32: n}, {i32: " + step + "}, {i32: " + limit + "}, " + from + ", " + to + ", flag]"
}

func launches(steps ...string) string {
	return adder + "launches:\n  - {" + strings.Join(steps, "}\n  - {") + "}\n"
}

var applications = map[string]struct {
	text     string
	launches int
}{
	"sequence": {launches(add("4", "0", "a", "b"), add("6", "0", "b", "a")), 2},
	"count":    {launches("repeat: 5, " + add("2", "0", "a", "a")), 5},
	"counter":  {launches("repeat: 4, counter: i, " + add("i + 1", "0", "a", "a")), 4},
	"nested":   {launches("repeat: 5, counter: i, launches: [{repeat: i, " + add("1", "0", "a", "a") + "}]"), 10},
	"until":    {launches("until: flag, " + add("1", "109", "a", "a")), 10},
	"at most":  {launches("until: flag, repeat: 2, " + add("5", "999", "a", "a")), 2},
	"while":    {launches("while: flag, counter: i, launches: [{reset: flag}, {" + add("2", "1000 * (i == 4)", "a", "a") + "}]"), 5},
	"swap":     {launches("repeat: 5, launches: [{" + add("2", "0", "a", "b") + "}, {swap: [a, b]}]"), 5},
	"copy":     {launches(add("10", "0", "a", "b"), "copy: [b, a]"), 1},
	"reset":    {launches(add("7", "0", "a", "a"), "reset: [a]", add("10", "0", "a", "a")), 2},
	"together": {launches(`together: [{kernel: add, args: [{i32: 40}, {i32: 10}, {i32: 0}, a, a, flag]},
      {kernel: add, args: [{i32: 60}, {i32: 10}, {i32: 0}, {buffer: a, offset: 40}, {buffer: a, offset: 40}, flag]}]`), 2},
	"struct and constant": {`ptx: kernels.ptx
kernel: lib::unpack
grid: 1
block: [1, 1]
constants: {gains: {type: f32, values: [0, 1 / 8]}}
args:
  - struct: [{i8: -3}, {f16: 1.5}, {buffer: f32, count: 4, expect: {values: [-3, 1.5, 2.5, 0.125]}}, {bf16: "2.5"}]
`, 1},
	"textures": {`ptx: kernels.ptx
kernel: sample
grid: 1
block: 1
buffers: {texels: {type: f32, count: 12, fill: iota}}
textures:
  image: {buffer: texels, width: 4, height: 3}
  picture: {buffer: texels}
args: [{texture: image}, {buffer: f32, count: 2, expect: {values: [5, 2]}}]
`, 1},
}

func TestApplications(t *testing.T) {
	for name, app := range applications {
		t.Run(name, func(t *testing.T) {
			w := load(t, manifest(t, app.text))
			report, recorded := mustPass(t, w), traceOf(t, w, design(t, "reference"))
			all := recorded.Recorded().Launches
			if report.Launches != app.launches || len(all) != app.launches || report.WarpInstructions != recorded.WarpInstructions() {
				t.Errorf("checked %+v and recorded %d launches, want %d", report, len(all), app.launches)
			}
			if all[0].Beside || all[len(all)-1].Beside != (name == "together") || all[0].Registers == 0 {
				t.Errorf("the first and last launch are %+v and %+v", all[0].Geometry, all[len(all)-1].Geometry)
			}
		})
	}
}

func TestBuffersFromFiles(t *testing.T) {
	path := manifest(t, `ptx: kernels.ptx
kernel: add
grid: 1
block: 3
args:
  - {i32: 3}
  - {i32: 1}
  - {i32: 0}
  - {buffer: i32, file: "données brutes.bin"}
  - {buffer: i32, count: 3, expect: {file: out.npy}}
  - {file: out.npy}
`)
	write(t, filepath.Dir(path), "données brutes.bin", "\r\x00\x00\x00\n\x00\x00\x00\xfe\xff\xff\xff")
	out := array.Array{Type: array.I32, Data: []byte{14, 0, 0, 0, 11, 0, 0, 0, 255, 255, 255, 255}}
	write(t, filepath.Dir(path), "out.npy", string(out.NPY()))
	mustPass(t, load(t, path))

	out.Set(1, 12)
	write(t, filepath.Dir(path), "out.npy", string(out.NPY()))
	report, err := load(t, path).Check(t.Context(), nil)
	if err != nil || strings.Join(report.Buffers[1].Differences, "") != "element 1 is 11, expected 12" {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestNarrowPointers(t *testing.T) {
	path := manifest(t, "{ptx: old.ptx, grid: 1, block: 1, args: [{buffer: i32, count: 1, expect: {sum: 7}}]}")
	write(t, filepath.Dir(path), "old.ptx", `.version 3.0 .target sm_20 .address_size 32
.entry seven(.param .u32 out) { .reg .u32 %r; ld.param.u32 %r, [out]; st.global.u32 [%r], 7; ret; }`)
	mustPass(t, load(t, path))
}

func TestTolerance(t *testing.T) {
	for buffer, differences := range map[string]int{
		"f32, values: [1000, -1000], expect: {sum: 0.19, weighted: -1000.29}":       0,
		"f32, values: [1000, -1000], expect: {sum: 0.21, weighted: -1000.31}":       2,
		"f32, values: [1], expect: {sum: 1.05, tolerance: 0.1}":                     0,
		"f32, values: [nan], expect: {sum: 1}":                                      1,
		"f32, values: [inf], expect: {sum: 1}":                                      1,
		"u64, values: [0x1000000000000001], expect: {values: [0x1000000000000001]}": 0,
		"u64, values: [0x1000000000000001], expect: {values: [0x1000000000000002]}": 1,
		"i64, values: [-9007199254740993], expect: {values: [-9007199254740992]}":   1,
		"i32, values: [100000], expect: {sum: 100001}":                              1,
	} {
		text := "{ptx: kernels.ptx, kernel: narrow, grid: 1, block: 64, buffers: {x: {type: " + buffer + "}}}"
		if report, err := load(t, manifest(t, text)).Check(t.Context(), nil); err != nil || len(report.Buffers[0].Differences) != differences {
			t.Errorf("%s: got %+v, %v; want %d differences", buffer, report, err, differences)
		}
	}
}

func TestCUDASource(t *testing.T) {
	testenv.Tool(t, "clang")
	path := manifest(t, `cuda: fill.cu
compiler: clang
defines: {VALUE: 3}
kernel: fill
grid: 1
block: 8
args: [{buffer: f32, count: 8, expect: {sum: 8 * 3}}]
variants:
  five: {defines: [VALUE=5], args: [{buffer: f32, count: 8, expect: {sum: 8 * 5}}]}
`)
	write(t, filepath.Dir(path), "fill.cu", "__global__ void fill(float *x) { x[threadIdx.x] = VALUE; }")
	bundle, err := load(t, path).Bundle()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", "") // a worker has no compiler
	w, err := workload.FromBundle(bundle)
	if err != nil {
		t.Fatal(err)
	}
	mustPass(t, w)
	mustPass(t, with(t, w, workload.Software{Variant: "five"}))
}

var mistakes = func() map[string]string {
	good := launches(add("10", "0", "a", "a"))
	edit := func(from, to string) string { return strings.Replace(good, from, to, 1) }
	return map[string]string{
		"m.yaml:1: there is nothing to run":                                            "",
		`m.yaml:3: unknown key "gird"; did you mean "grid"?`:                           edit("grid", "gird"),
		`no such file or directory; did you mean "kernels.ptx"?`:                       edit("kernels.ptx", "kernel.ptx"),
		"are add, lib::unpack, sample, spin, narrow":                                   edit("add", "subtract"),
		"m.yaml:10: argument 2 is f32, but add takes step, of type .u32":               edit("i32: 10", "f32: 10"),
		"m.yaml:10: argument 1 is a buffer, but add takes n":                           edit("{i32: n}", "b"),
		"add takes 6 arguments, not 5: argument 6 is missing (flag":                    edit(", flag]", "]"),
		"argument 7 is one too many":                                                   edit(", flag]", ", flag, a]"),
		`m.yaml:10: argument 6: unknown buffer "flga"; did you mean`:                   edit(", flag]", ", flga]"),
		"m.yaml:10: the argument 10 needs a type":                                      edit("{i32: 10}", "10"),
		"m.yaml:10: 3000000000 is out of range for i32":                                edit("i32: 10", "i32: 3e9"),
		`m.yaml:3: "m / block.x" is not a number: unknown var "m"`:                     edit("n / block", "m / block"),
		`m.yaml:6: unknown fill "iotaa"`:                                               edit("iota", "iotaa"),
		"m.yaml:7: the buffer needs a count":                                           edit("b: {type: i32, count: n}", "b: {type: i32}"),
		"m.yaml:3: grid.x is 0":                                                        edit("n / block.x", "0"),
		"m.yaml:4: a block of 2048 threads passes CUDA's limit":                        edit("32\n", "[64, 32]\n"),
		"m.yaml:7: b: buffers of 3814697 MiB pass the limit of 32 GiB":                 edit("b: {type: i32, count: n}", "b: {type: i32, count: 1e12}"),
		"m.yaml:10: with a grid of 2000000000 blocks, the trace passes":                launches("kernel: spin, grid: 2e9, block: 64"),
		"m.yaml:3: a grid of 1000000000000000000 blocks passes the limit":              edit("n / block.x", "[1e6, 1e6, 1e6]"),
		"raise it in the manifest: limits: {steps: ":                                   launches("until: b, "+add("0", "0", "a", "a")) + "limits: {steps: 50}",
		"limits: {block_instructions: ":                                                launches("kernel: spin") + "limits: {block_instructions: 5000}",
		"limits: {trace_mb: ":                                                          launches("repeat: 20000, "+add("0", "0", "a", "a")) + "limits: {trace_mb: 1}",
		"with a grid of 500000000 blocks, the trace passes":                            edit("n / block.x", "5e8"),
		"limits: {loop_instructions: ":                                                 launches("until: b, "+add("0", "0", "a", "a")) + "limits: {loop_instructions: 5000}",
		"narrow requires a block of [64, 1, 1]":                                        launches("kernel: narrow"),
		"kernels.ptx:24: thread (4,0,0) of block (3,0,0)":                              edit("{i32: n}", "{i32: n + 1}"),
		"m.yaml:10: a step is one of":                                                  launches("kernel: spin, reset: a"),
		"m.yaml:10: a and flag differ":                                                 launches("swap: [a, flag]"),
		"m.yaml:10: only launches of kernels run together":                             launches("together: [{reset: a}]"),
		"m.yaml:11: defines does not go with ptx":                                      good + "defines: {N: 1}",
		`m.yaml:11: unknown global or constant variable "gain"; did you mean "gains"?`: good + "constants: {gain: {f32: 1}}",
		"m.yaml:11: gains has 8 bytes, not 12":                                         good + "constants: {gains: {f32: [1, 2, 3]}}",
		"m.yaml:11: a texture of [100, 2, 1] texels does not fit":                      good + "textures: {t: {buffer: a, width: 100, height: 2}}",
		"(in variant big)":                                                             good + "variants: {big: {launch: gpu}}",
	}
}()

func TestMistakes(t *testing.T) {
	cfg := design(t, "reference")
	for want, text := range mistakes {
		w, err := workload.Load(manifest(t, text), "")
		if err == nil {
			_, err = w.Trace(t.Context(), cfg)
		}
		if !input.IsBad(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got  %v\nwant bad input with %s", err, want)
		}
	}
}

// FuzzManifest executes what it loads, under limits that the text cannot raise.
func FuzzManifest(f *testing.F) {
	for _, app := range applications {
		f.Add(app.text)
	}
	for _, text := range mistakes {
		f.Add(text)
	}
	f.Add("synthetic: {instructions: 20, ilp: 2, mix: {fma: 2, shared_load: 1}, intensity: 1, divergence: 0.5, stride: 8, footprint: 64}\ngrid: 1")
	dir, cfg := filepath.Dir(manifest(f, "")), design(f, "h100")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "cuda") || strings.Contains(text, "..") || strings.ContainsAny(strings.ReplaceAll(text, " / ", ""), `/\`) {
			t.Skip("it could start a compiler, or read outside its directory")
		}
		text = "limits: {block_instructions: 5000, launch_instructions: 20000, loop_instructions: 20000, buffers_mb: 1, trace_mb: 2, steps: 50}\n" + text
		w, err := workload.Load(write(t, dir, "m.yaml", text), "")
		if err == nil {
			_, err = w.Trace(t.Context(), cfg)
		}
		if err != nil && !input.IsBad(err) {
			t.Errorf("not marked as bad input: %v", err)
		}
	})
}
