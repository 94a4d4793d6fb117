package explain_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/smfarm/smfarm/internal/inspect/explain"
	"github.com/smfarm/smfarm/simcore/workload"
)

const chipCases = "../../../simcore/testdata/chip"

// loadWith loads a manifest whose kernels are those of a file among the chip's cases.
func loadWith(t *testing.T, ptx, manifest string) *workload.Workload {
	t.Helper()
	ptx, err := filepath.Abs(filepath.Join(chipCases, ptx))
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "chip.yaml")
	if err := os.WriteFile(path, fmt.Appendf(nil, "{ptx: %q, %s}", ptx, manifest), 0o600); err != nil {
		t.Fatal(err)
	}
	w, err := workload.Load(path, "")
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// oneLongBlock launches blocks of which the first runs so many trips, and the others 200.
func oneLongBlock(blocks, trips int) string {
	return fmt.Sprintf("kernel: uneven, grid: %d, block: 1024, args: [{buffer: f32, count: %[1]d*1024}, {i32: 200}, {i32: %d}, {i32: 0}]", blocks, trips)
}

func TestNamesCausesThatLieBetweenSMs(t *testing.T) {
	for _, c := range []struct {
		ptx, manifest string
		want          explain.Cause
	}{
		{"uneven-blocks/k.ptx", oneLongBlock(108, 2000), explain.Imbalance},
		{"uneven-blocks/k.ptx", oneLongBlock(110, 200), explain.Tail},
		{"uneven-blocks/k.ptx", oneLongBlock(20, 200), explain.Tail},
		{"uneven-blocks/k.ptx", oneLongBlock(108, 200), explain.Issue},
		{"one-address-atomic/k.ptx", "kernel: one_address, grid: 432, block: 256, args: [{buffer: f32, count: 432*256}, {buffer: f32, count: 1}]", explain.Atomics},
	} {
		if got, err := explain.Diagnose(t.Context(), on(t, loadWith(t, c.ptx, c.manifest), "a100")); err != nil || got.Bottleneck != c.want {
			t.Errorf("%s: want %s, got %v, %v", c.manifest, c.want, got, err)
		}
	}
}

func TestNamesTheKernelThatTakesTheTime(t *testing.T) {
	const triangle = "{kernel: triangle, grid: 8, block: 32, args: [{buffer: f32, count: 256}, {i32: 1}]}"
	w := loadWith(t, "uneven-blocks/k.ptx", fmt.Sprintf("launches: [%s, {%s}, %[1]s]", triangle, oneLongBlock(1, 1000)))
	e, err := explain.Explain(t.Context(), on(t, w, "a100"))
	if err != nil {
		t.Fatal(err)
	}
	if k := e.Kernels; len(k) != 2 || k[0].Kernel != "uneven" || k[1].Count != 2 || k[0].Cycles+k[1].Cycles != e.Result.Cycles {
		t.Errorf("%d cycles are split into %+v", e.Result.Cycles, k)
	}
}
