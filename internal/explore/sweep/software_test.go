package sweep

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/internal/testenv"
	"github.com/smfarm/smfarm/simcore/workload"
)

func TestTritonConstantsAreSweptAndBundled(t *testing.T) {
	t.Setenv("SMFARM_TRITON_PYTHON", testenv.Tool(t, "triton-python"))
	t.Setenv("TRITON_CACHE_DIR", t.TempDir())
	dir := t.TempDir()
	for name, text := range map[string]string{
		"k.py": "import triton\nimport triton.language as tl\n@triton.jit\ndef k(x, n, BLOCK: tl.constexpr):\n" +
			"    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)\n    tl.store(x + i, i, i < n)\n",
		"k.yaml": "{triton: k.py, vars: {n: 512}, constants: {BLOCK: 64}, grid: n / BLOCK, args: [{buffer: i32, count: n}, n]}",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	sweep := func(text string) (*Plan, []*workload.Workload, error) {
		return parse(filepath.Join(dir, "s.yaml"), []byte("workloads: [k.yaml, saxpy]\n"+text))
	}
	p, workloads, err := sweep(`
set: {num_stages: 2}
space: {BLOCK: [128, 256], schedulers: [2, 4], l1_kb: [128, 256]}
derive: {num_warps: schedulers / 2}
conditions: {n: [500]}
where: [BLOCK < 256, l1_kb > 128]`)
	if err != nil {
		t.Fatal(err)
	}
	var settings []string
	for s := range p.kernelSettings {
		settings = append(settings, strings.ReplaceAll(string(s.Software.Vars), "\n", " "))
	}
	if want := []string{"n=500", "BLOCK=128 n=500 num_stages=2 num_warps=1", "BLOCK=128 n=500 num_stages=2 num_warps=2"}; !slices.Equal(settings, want) {
		t.Errorf("the settings are %q, want %q", settings, want)
	}
	if got := p.Design(3).Values; !slices.Equal(got, []input.Value{{Number: 128}, {Number: 4}, {Number: 256}, {Number: 2}}) {
		t.Errorf("design 3 has the values %v", got)
	}
	bundle, err := workloads[0].Bundle()
	if err != nil {
		t.Fatal(err)
	}
	stored, err := workload.FromBundle(bundle)
	if err != nil {
		t.Fatal(err)
	}
	for index := range p.Size() {
		point := p.Point(index, 0)
		if _, err := stored.With(point.Software); (err == nil) != (index < 4) {
			t.Errorf("design %d from the bundle: %v", index, err)
		}
	}
	if _, _, err := sweep("where: [BLOCK > 1]"); err == nil || !strings.Contains(err.Error(), `unknown name "BLOCK"`) {
		t.Errorf("a filter on a constant that no design sets: %v", err)
	}
}
