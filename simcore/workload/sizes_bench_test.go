package workload_test

import (
	"slices"
	"testing"

	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/workload"
)

// realSizes holds manifests whose kernels have billions of instructions.
var realSizes = map[string]string{
	"sgemm_4096": `
kernel: sgemm
grid: [256, 256]
block: [16, 16]
args: [{i32: 4096}, {buffer: f32, count: 4096 * 4096, fill: random}, {buffer: f32, count: 4096 * 4096, fill: random}, {buffer: f32, count: 4096 * 4096}]`,
	"sgemm_blocked_4096": `
kernel: sgemm_blocked
grid: [32, 32]
block: 256
args: [{i32: 4096}, {buffer: f32, count: 4096 * 4096, fill: random}, {buffer: f32, count: 4096 * 4096, fill: random}, {buffer: f32, count: 4096 * 4096}]`,
	"scores_8192": `
kernel: scores
grid: [512, 512, 4]
block: [16, 16]
args: [{i32: 8192}, {i32: 128}, {buffer: f32, count: 4 * 8192 * 128, fill: random}, {buffer: f32, count: 4 * 8192 * 128, fill: random}, {buffer: f32, count: 4 * 8192 * 8192}]`,
	"stencil_480": `
kernel: stencil
grid: [15, 60, 480]
block: [32, 8]
args: [{i32: 480}, {buffer: f32, count: 480 * 480 * 480, fill: random}, {buffer: f32, count: 480 * 480 * 480}]`,
	"flat_stencil_480": `
kernel: flat_stencil
grid: 480 * 480 * 480 / 256
block: 256
args: [{i32: 480}, {buffer: f32, count: 480 * 480 * 480, fill: random}, {buffer: f32, count: 480 * 480 * 480}]`,
	"fixed_stencil_480": `
kernel: fixed_stencil
grid: 480 * 480 * 480 / 256
block: 256
args: [{buffer: f32, count: 480 * 480 * 480, fill: random}, {buffer: f32, count: 480 * 480 * 480}]`,
}

func BenchmarkTraceAtRealSizes(b *testing.B) {
	refs := map[string]string{}
	for name, text := range realSizes {
		refs[name] = manifest(b, "ptx: large.ptx"+text)
	}
	for _, name := range workload.Builtins() {
		if !slices.Contains(workload.ShortBuiltins(), name) {
			refs[name] = name
		}
	}
	cfg := design(b, "h100")
	for name, ref := range refs {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				tr := traceOf(b, load(b, ref), cfg)
				templates, kinds := 0, 0
				for _, l := range tr.Recorded().Launches {
					templates, kinds = templates+len(l.Templates), kinds+l.Kinds
				}
				b.ReportMetric(float64(tr.WarpInstructions())/1e6, "Minst")
				b.ReportMetric(float64(tr.Bytes())/1e6, "MB")
				b.ReportMetric(float64(templates), "templates")
				b.ReportMetric(float64(kinds), "kinds")
			}
		})
	}
}

// BenchmarkReadBlocks measures what expanding a template adds to the timing of each warp instruction.
func BenchmarkReadBlocks(b *testing.B) {
	for _, name := range []string{"sgemm_4096", "scores_8192", "stencil_480"} {
		tr := traceOf(b, load(b, manifest(b, "ptx: large.ptx"+realSizes[name])), design(b, "h100")).Recorded()
		b.Run(name, func(b *testing.B) {
			var reader trace.BlockReader
			var instructions int64
			l := &tr.Launches[0]
			for index := 0; b.Loop(); index = (index + 1009) % l.GridBlocks {
				reader.Read(tr, l, index)
				instructions += tr.BlockCounts(l, index).Instructions
			}
			b.ReportMetric(float64(b.Elapsed())/float64(instructions), "ns/inst")
		})
	}
}
