package workload_test

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/testenv"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/internal/array"
	"github.com/smfarm/smfarm/simcore/internal/frontend/cuda/cudatest"
	"github.com/smfarm/smfarm/simcore/workload"
)

func TestBuiltinTracesAreCompact(t *testing.T) {
	for _, name := range workload.ShortBuiltins() {
		w := load(t, name)
		for _, chip := range []string{"reference", "h100"} {
			tr := traceOf(t, w, design(t, chip))
			if size := float64(tr.Bytes()) / float64(tr.WarpInstructions()); size > 9 || len(tr.Notes()) > 0 {
				t.Errorf("%s on %s: %.1f bytes per warp instruction, notes %q", name, chip, size, tr.Notes())
			}
		}
	}
}

// The reference manifests have no launch key, so they run as a chip of one SM.
func TestReferenceCounts(t *testing.T) {
	text, err := os.ReadFile(testenv.Shared(t, "reference", "reference.csv"))
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	compared := 0
	for _, row := range rows {
		if row[1] != "baseline" {
			continue
		}
		compared++
		for _, ref := range []string{row[0], testenv.Shared(t, "reference", "kernels", row[0]+".yaml")} {
			r := simulate(t, load(t, ref), design(t, "reference"))
			if got, want := fmt.Sprint(r.WarpInstructions, r.ThreadInstructions, r.BlocksPerSM), strings.Join(row[9:12], " "); got != want {
				t.Errorf("%s: warp instructions, thread instructions and blocks are %s, want %s", ref, got, want)
			}
		}
	}
	if compared != 12 {
		t.Errorf("compared %d kernels, want 12", compared)
	}
}

func TestBuiltinsFromEveryCompiler(t *testing.T) {
	for _, compiler := range cudatest.Compilers {
		t.Run(compiler.Name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			if err := os.CopyFS(dir, workload.BuiltinFiles()); err != nil {
				t.Fatal(err)
			}
			// One file holds them all, since starting a compiler is most of its cost.
			var all strings.Builder
			sources := append(workload.ShortBuiltins(), "llm")
			for _, name := range sources {
				fmt.Fprintf(&all, "#include \"%s.cu\"\n", name)
			}
			write(t, dir, "all.cu", all.String())
			code := string(compiler.Compile(t, filepath.Join(dir, "all.cu")))
			for _, name := range sources {
				write(t, dir, name+".ptx", code)
			}
			for _, name := range workload.Builtins() {
				// The layer's kernels have built-ins of their own, which take less time. Hopper's need nvcc.
				if name != "llm_layer" && !strings.HasPrefix(name, "hopper_") {
					mustPass(t, loadSmall(t, filepath.Join(dir, name+".yaml")))
				}
			}
		})
	}
}

func TestEveryBuiltinHasItsSource(t *testing.T) {
	for _, name := range workload.Builtins() {
		file, kernel := name, name
		if family, _, _ := strings.Cut(name, "_"); family == "llm" || family == "hopper" {
			file, kernel = family, strings.Replace(name, "layer", "swiglu", 1)
		}
		source, err := fs.ReadFile(workload.BuiltinFiles(), file+".cu")
		if w := load(t, name); err != nil || !strings.Contains(string(source), kernel+"(") || w.Name() != name || w.Description() == "" {
			t.Errorf("%s: %v, name %q, description %q", name, err, w.Name(), w.Description())
		}
	}
}

// TestBuiltinsAgainstPlainGo computes each result from the inputs, element by element.
func TestBuiltinsAgainstPlainGo(t *testing.T) {
	for name, compute := range map[string]func(in [][]float64) (buffer int, want []float64){
		"gemm_tensor": plainGEMM, "attention": plainAttention, "db_scan": plainScan, "bfs": plainSearch,
	} {
		var buffers [][]float64
		for _, b := range mustPass(t, load(t, name)).Buffers {
			buffers = append(buffers, elements(t, b))
		}
		output, want := compute(buffers)
		tolerance := map[string]float64{"gemm_tensor": 1e-5, "attention": 1e-5}[name]
		for i, got := range buffers[output] {
			if !(math.Abs(got-want[i]) <= tolerance*want[i]) {
				t.Fatalf("%s: element %d is %v, want %v", name, i, got, want[i])
			}
		}
	}
}

func elements(t *testing.T, b workload.Buffer) []float64 {
	t.Helper()
	a, err := array.ParseNPY(b.NPY())
	if err == nil {
		err = a.Type.UnmarshalText([]byte(b.Type)) // NumPy has no fp8
	}
	if err != nil {
		t.Fatal(err)
	}
	values := make([]float64, a.Len())
	for i := range values {
		values[i] = a.At(i)
	}
	return values
}

func dot(a, b []float64) (sum float64) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

func plainGEMM(in [][]float64) (int, []float64) {
	const k = 544
	var c []float64
	for row := range len(in[0]) / k {
		for column := range len(in[1]) / k {
			c = append(c, dot(in[0][row*k:][:k], in[1][column*k:]))
		}
	}
	return 2, c
}

func plainAttention(in [][]float64) (int, []float64) {
	const width = 64
	query, keys, values := in[0], in[1], in[2]
	length, out := len(keys)/len(query), make([]float64, len(query))
	for head := range len(query) / width {
		mix, total := out[head*width:][:width], 0.0
		for key := head * length; key < (head+1)*length; key++ {
			weight := math.Exp(dot(query[head*width:][:width], keys[key*width:]) / math.Sqrt(width))
			total += weight
			for i := range mix {
				mix[i] += weight * values[key*width+i]
			}
		}
		for i := range mix {
			mix[i] /= total
		}
	}
	return 3, out
}

func plainScan(in [][]float64) (int, []float64) {
	day, quantity, price, discount := in[0], in[1], in[2], in[3]
	var revenue, rows float64
	for i := range day {
		if day[i] >= 730 && day[i] < 1095 && quantity[i] < 24 {
			revenue, rows = revenue+price[i]*discount[i], rows+1
		}
	}
	return 4, []float64{revenue, rows}
}

func plainSearch(in [][]float64) (int, []float64) {
	degree, edge := in[0], in[1]
	level := make([]float64, len(degree))
	level[0] = 1
	for queue := []int{0}; len(queue) > 0; queue = queue[1:] {
		for v, j := queue[0], 0; j <= int(degree[v]); j++ {
			if to := int(edge[j*len(degree)+v]); level[to] == 0 {
				level[to], queue = level[v]+1, append(queue, to)
			}
		}
	}
	return 2, level
}

func BenchmarkTrace(b *testing.B) {
	cfg := design(b, "h100")
	for _, name := range workload.ShortBuiltins() {
		b.Run(name, func(b *testing.B) {
			var size, instructions float64
			for b.Loop() {
				tr := traceOf(b, load(b, name), cfg)
				size, instructions = float64(tr.Bytes()), float64(tr.WarpInstructions())
			}
			b.ReportMetric(size/instructions, "B/inst")
			b.ReportMetric(instructions, "insts")
		})
	}
}

func simulate(t *testing.T, w *workload.Workload, cfg simcore.Config) simcore.Result {
	t.Helper()
	r, err := simcore.Run(t.Context(), cfg, traceOf(t, w, cfg))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// A target runs a part of the built-ins, or all with -every-target. It sets the toolkit, so targets run in turn.
func TestBuiltinsAsMachineCode(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, workload.BuiltinFiles()); err != nil {
		t.Fatal(err)
	}
	for _, on := range cudatest.Targets {
		t.Run(fmt.Sprint(on.Tool, "-sm_", on.Arch), func(t *testing.T) {
			useToolkit(t, on.Tool)
			cfg := design(t, "h100")
			if err := cfg.Set("sass_arch", fmt.Sprint("sm_", on.Arch)); err != nil {
				t.Fatal(err)
			}
			for i, name := range workload.Builtins() {
				oldest := 0
				if strings.HasPrefix(name, "hopper_") {
					oldest = 90
				}
				if name != "llm_layer" && on.Has(i, oldest) {
					expectSameAsMachineCode(t, dir, name, cfg)
				}
			}
		})
	}
}

// expectSameAsMachineCode compares every buffer that a built-in leaves, as PTX and as machine code.
func expectSameAsMachineCode(t *testing.T, dir, name string, cfg simcore.Config) {
	t.Helper()
	path := filepath.Join(dir, name+".yaml")
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	want := mustPass(t, loadSmall(t, path))
	got, err := loadSmall(t, write(t, dir, "sass.yaml", "code: sass\n"+string(text))).CheckFor(t.Context(), cfg, nil)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	for i, b := range got.Buffers {
		if len(b.Differences) > 0 || !sameElements(t, &b, &want.Buffers[i]) {
			t.Errorf("%s leaves other values in %s as machine code %q", name, b.Name, b.Differences)
		}
	}
}

// sameElements allows floats the last bits, since the assembler may fuse a multiplication with an addition.
func sameElements(t *testing.T, got, want *workload.Buffer) bool {
	t.Helper()
	x, errX := array.ParseNPY(got.NPY())
	y, errY := array.ParseNPY(want.NPY())
	if err := errors.Join(errX, errY); err != nil {
		t.Fatal(err)
	}
	for i := range y.Len() {
		if off := math.Abs(x.At(i) - y.At(i)); off != 0 && (y.Type != array.F32 || off > 2e-5*(1+math.Abs(y.At(i))) || math.IsNaN(off)) {
			return false
		}
	}
	return true
}
