package workload_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/testenv"
	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/workload"
)

// eachDerivation checks a manifest's values, and that its trace is derived with at most so many templates and is the
// executed one, both lowered and as machine code. It then inspects the first template, unless inspect is nil.
func eachDerivation(t *testing.T, text string, most int, inspect func(*testing.T, *trace.Template)) {
	t.Helper()
	for _, code := range []string{"lowered", "sass"} {
		t.Run(code, func(t *testing.T) {
			shape := shapes[0]
			if shape.Arch = 90; code == "sass" {
				t.Setenv("SMFARM_NVCC", testenv.Tool(t, "nvcc12"))
			}
			w := load(t, manifest(t, "code: "+code+text))
			mustPass(t, w)
			templates := sameAsExecuted(t, w, shape).Launches[0].Templates
			if n := len(templates); n == 0 || n > most {
				t.Fatalf("%d templates, want 1 to %d", n, most)
			}
			if inspect != nil {
				inspect(t, &templates[0])
			}
		})
	}
}

// pipelineManifest multiplies ones, so each of a tile's outputs is the number of columns, if its rows are in the tensor.
const pipelineManifest = `
ptx: hopper.ptx
kernel: pipeline
vars: {size: %d, stages: %d, rows: %d, columns: %d, tiles: ceil(rows / 64)}
grid: size * min(tiles, 5)
block: 160
cluster: size
shared_bytes: 2048 * stages
buffers:
  ones: {type: f16, count: rows * columns, fill: 1}
  out: {type: f32, count: 512 * size * tiles, expect: {sum: 8 * rows * columns * size}}
args:
  - {tensor_map: ones, shape: [columns, rows], box: [16, 64 / size], swizzle: 32}
  - out
  - {u32: tiles}
  - {u32: ceil(columns / 16)}
  - {u32: stages}
  - {u32: 2048}
`

func TestPipelinesAreDerivedWithTheirLoops(t *testing.T) {
	for _, c := range []struct{ size, stages, rows, columns, templates int }{
		{2, 3, 640, 1536, 2},
		{4, 5, 360, 2048, 12}, // the last tile is cut short, and clusters have one or two
		{2, 7, 128, 8192 - 64, 2},
		{1, 4, 128, 4096 + 8, 8}, // rows start anywhere in a line, and the last box is cut short
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			eachDerivation(t, fmt.Sprintf(pipelineManifest, c.size, c.stages, c.rows, c.columns), c.templates, func(t *testing.T, first *trace.Template) {
				for warp, pieces := range first.Warps {
					if !slices.ContainsFunc(pieces, func(p trace.Piece) bool { return p.Async && p.Trips > 1 }) {
						t.Errorf("warp %d has no steady loop", warp)
					}
				}
			})
		})
	}
}

func TestPeersAndMapsInBuffersAreDerived(t *testing.T) {
	// Each rank has a template for within the tensor, and one for beyond it.
	eachDerivation(t, `
ptx: hopper.ptx
kernel: peers
grid: [6, 4]
block: 64
cluster: [2, 2]
shared_bytes: 256
buffers:
  in: {type: u32, count: 24 * 64, fill: 3}
  sums: {type: u32, count: 21 * 96, fill: 1, expect: {sum: 21 * 96 + 3 * 20 * 64}}
  maps: {values: [{tensor_map: {buffer: sums, offset: 96}, shape: [64, 20], strides_bytes: [384], box: [64, 1]}]}
  out: {type: u32, count: 24 * 64, expect: {sum: 3.5 * 24 * 64}}
args: [in, maps, out]
`, 8, nil)
}

func TestMapsThatBlocksBuildAreFollowed(t *testing.T) {
	// The templates are for within the tensor, its edge, and beyond it.
	eachDerivation(t, `
ptx: hopper.ptx
kernel: build
grid: 40
block: 64
shared_bytes: 256
buffers:
  maps: {type: u8, count: 40 * 128}
  sums: {type: u32, count: 1000, fill: 2, expect: {sum: 2 * 1000 + 1000}}
args: [maps, sums, {u32: 1000}]
`, 3, nil)
}

// The launch is far too large to execute, so these are found while it is derived, or before.
func TestMistakesInHopperLaunches(t *testing.T) {
	large := fmt.Sprintf(pipelineManifest, 2, 3, 16384, 16384)
	for _, c := range []struct{ old, new, want string }{
		{"{u32: 2048}", "{u32: 2064}", "16 expected bytes have not been copied"},
		{"count: rows * columns", "count: rows * columns - 8", `out of bounds at offset 535855072 of buffer "ones"`},
		{"2048 * stages", "2048 * stages - 1024", "writes 1024 bytes out of bounds"},
		{"cluster: size", "cluster: 3", "m.yaml:7: a grid of [10, 1, 1] blocks is not a whole number of clusters of [3, 1, 1]"},
		{"cluster: size", "cluster: [2, 16]", "m.yaml:7: a cluster has 1 to 16 blocks"},
		{"cluster: size", "cluster: []", "a cluster has one to three dimensions"},
		{"swizzle: 32", "swizzle: 48", "m.yaml:13: swizzle is 48, not 0, 32, 64 or 128 bytes"},
		{"box: [16, ", "box: [32, ", "m.yaml:13: bad tensor map: a row of its box has 64 bytes, which is more than its swizzle's 32"},
		{"box: [16, ", "box: [", "m.yaml:13: argument 1: the shape has 2 dimensions, and the box 1"},
		{"swizzle: 32", "strides_bytes: [2, 64]", "strides_bytes has 2 entries, not 1"},
		{"swizzle: 32", "strides_bytes: [100]", "its stride of 100 bytes is not a multiple of 16"},
		{"swizzle: 32", "type: u8, out_of_bounds: nan", "it fills integers with NaN"},
		{"swizzle: 32", "type: tf23", `unknown type "tf23"`},
		{"tensor_map: ones", "tensor_map: {u64: 0}", "tensor_map is a buffer's name"},
		{"tensor_map: ones", "tensor_map: one", `unknown buffer "one"`},
		{"  - out", "  - {tensor_map: out, shape: [4], box: [4]}", "argument 2 is a tensor map, but pipeline takes out"},
	} {
		w, err := workload.Load(manifest(t, strings.Replace(large, c.old, c.new, 1)), "")
		if err == nil {
			_, err = w.Record(t.Context(), shapes[0], false)
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %s: got %v\nwant %s", c.new, err, c.want)
		}
	}
}
