package simcore_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/trace"
	"github.com/smfarm/smfarm/simcore/workload"
)

// scalable holds the reference kernels with k times as many blocks, and the waves
// that each has on the reference preset when k is 1.
var scalable = map[string]struct {
	waves  float64
	launch string
}{
	"saxpy": {64, `grid: 512*k, block: 256, registers: 10, args: [{i32: 131072*k}, {f32: 2},
  {buffer: f32, count: 131072*k}, {buffer: f32, count: 131072*k}]`},
	"blackscholes": {16, `grid: 256*k, block: 128, registers: 17, args: [{i32: 32768*k}, {f32: 0.03}, {f32: 0.3},
  {buffer: f32, count: 32768*k}, {buffer: f32, count: 32768*k}, {buffer: f32, count: 32768*k},
  {buffer: f32, count: 32768*k}, {buffer: f32, count: 32768*k}]`},
	"reduce": {16, `grid: 128*k, block: 256, registers: 15, shared_bytes: 1024, args: [{i32: 131072*k},
  {buffer: f32, count: 131072*k}, {buffer: f32, count: 128*k}]`},
	"stencil2d": {32, `grid: [8, 32*k], block: [32, 8], registers: 16, args: [{i32: 256}, {i32: 256*k},
  {buffer: f32, count: 65536*k}, {buffer: f32, count: 65536*k}]`},
	"transpose_conflict": {16, `grid: [16, 8*k], block: [32, 8], registers: 22, args: [{i32: 512}, {i32: 256*k},
  {buffer: f32, count: 131072*k}, {buffer: f32, count: 131072*k}]`},
	"sgemm_tiled": {6, `grid: [6, 8*k], block: [16, 16], registers: 32, args: [{i32: 96}, {i32: 64},
  {buffer: f32, count: 8192*k}, {buffer: f32, count: 6144}, {buffer: f32, count: 12288*k}]`},
	"nbody": {5.3, `grid: 64*k, block: 128, registers: 40, args: [{i32: 8192*k}, {f32: 0.05},
  {buffer: f32, count: 24576*k}, {buffer: f32, count: 6144*k}, {buffer: f32, count: 24576*k}]`},
	"mandelbrot": {6, `grid: [8*k, 12], block: [16, 8], registers: 14, args: [{i32: 128*k}, {i32: 48}, {f32: 0.0234375/k},
  {buffer: i32, count: 12288*k}]`},
	"dgemv": {4, `grid: 64*k, block: 128, registers: 32, args: [{i32: 8192*k}, {i32: 40}, {f64: 1.5}, {f64: 0.5},
  {buffer: f64, count: 327680*k}, {buffer: f64, count: 40}, {buffer: f64, count: 8192*k}]`},
	"spmv_ell": {6, `grid: 96*k, block: 128, registers: 32, args: [{i32: 12288*k},
  {buffer: i32, count: 12288*k, fill: random, seed: 11, max: 17}, {buffer: i32, count: 196608*k, fill: random, seed: 12, max: 12288},
  {buffer: f32, count: 196608*k}, {buffer: f32, count: 12288}, {buffer: f32, count: 12288*k}]`},
}

var scalableKernels = slices.Sorted(maps.Keys(scalable))

// scaledTrace has every SM run a scalable kernel.
func scaledTrace(t testing.TB, name string, k int, cfg simcore.Config) *trace.Trace {
	t.Helper()
	return scaledAs(t, "per_sm", name, k, cfg)
}

func scaledAs(t testing.TB, launch, name string, k int, cfg simcore.Config) *trace.Trace {
	t.Helper()
	ptx, err := filepath.Abs(filepath.Join("workload", "builtin", name+".ptx"))
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "scaled.yaml")
	manifest := fmt.Appendf(nil, "{ptx: %q, kernel: %s, launch: %s, vars: {k: %d}, %s}", ptx, name, launch, k, scalable[name].launch)
	if err := os.WriteFile(path, manifest, 0o600); err != nil {
		t.Fatal(err)
	}
	w, err := workload.Load(path, "")
	if err != nil {
		t.Fatal(err)
	}
	tr, err := w.Trace(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	return tr
}
