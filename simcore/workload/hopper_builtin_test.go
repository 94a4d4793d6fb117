package workload_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/smfarm/smfarm/internal/testenv"
	"github.com/smfarm/smfarm/simcore/internal/frontend/cuda"
	"github.com/smfarm/smfarm/simcore/workload"
)

// The small shapes are no multiples of the tiles, and go round each ring of buffers more than once.
func TestHopperBuiltinsAgainstPlainGo(t *testing.T) {
	for name, compute := range map[string]func(b buffers) []float64{
		"hopper_gemm":      func(b buffers) []float64 { return project(b["in"], b["weights"], 416) },
		"hopper_attention": func(b buffers) []float64 { return attendCausally(b["qkv"], 4) },
	} {
		var want []float64
		for _, shape := range []struct{ threads, stages float64 }{{384, 2}, {256, 2}, {512, 3}} {
			vars := workload.Vars("").With("block_size", shape.threads).With("stages", shape.stages)
			b := buffersOf(t, with(t, load(t, name), workload.Software{Variant: "small", Vars: vars}))
			if want == nil {
				want = compute(b)
			}
			mustResemble(t, name+" with "+string(vars), b["out"], want)
		}
		if _, err := with(t, load(t, name), workload.Software{Variant: "small", Vars: "stages=6"}).Check(t.Context(), nil); err == nil {
			t.Errorf("%s runs with more stages than a descriptor can reach", name)
		}
	}
}

func buffersOf(t *testing.T, w *workload.Workload) buffers {
	t.Helper()
	report, err := w.Check(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	all := buffers{}
	for _, b := range report.Buffers {
		all[b.Name] = elements(t, b)
	}
	return all
}

func TestHopperBuiltinsFromTheirSource(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, workload.BuiltinFiles()); err != nil {
		t.Fatal(err)
	}
	code, err := cuda.Compile(t.Context(), testenv.Tool(t, "nvcc13"), filepath.Join(dir, "hopper.cu"), cuda.Options{Arch: "sm_90a"})
	if err != nil {
		t.Fatal(err)
	}
	write(t, dir, "hopper.ptx", string(code))
	for _, name := range []string{"hopper_gemm", "hopper_attention"} {
		mustPass(t, loadSmall(t, filepath.Join(dir, name+".yaml")))
	}
}
