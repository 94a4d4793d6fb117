package record_test

import (
	"bytes"
	"path/filepath"
	"testing"

	"github.com/smfarm/smfarm/simcore/preset"
	"github.com/smfarm/smfarm/simcore/record"
)

func TestTensorMapsClustersAndCooperativeLaunches(t *testing.T) {
	h100, err := preset.Load("h100")
	must(t, err)
	for _, release := range []string{"12", "13"} {
		t.Run(release, func(t *testing.T) {
			t.Setenv("SMFARM_NVCC", nvcc(t, release))
			var stderr bytes.Buffer
			r := run{dir: filepath.Join(t.TempDir(), "recording")}
			r.Result, r.err = record.Run(t.Context(), record.Options{
				Dir: r.dir, Sources: []string{"testdata/hopper.cu"}, Preset: h100, Stderr: &stderr,
			})
			r.stderr = stderr.String()
			_, text := r.verify(t)
			wantIn(t, text, "args: [{tensor_map: matrix, type: f32, shape: [16, 16], box: [8, 4], strides_bytes: [64], swizzle: 32}]",
				"{tensor_map: {buffer: matrix, offset: 64}, ", "cluster: 4", "cooperative: true")
			wantIn(t, r.stderr, "more than its swizzle's 32", "clusters of [16 1 1] blocks, and may have 8", "10000 blocks must run at once")
		})
	}
}
