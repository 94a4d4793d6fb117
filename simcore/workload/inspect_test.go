package workload_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/smfarm/smfarm/internal/testenv"
	"github.com/smfarm/smfarm/simcore/workload"
)

func TestInspectCompilesWithIncludesAndDefines(t *testing.T) {
	t.Setenv("SMFARM_CLANG", testenv.Tool(t, "clang"))
	t.Setenv("SMFARM_NVCC", "none")
	t.Chdir(t.TempDir())
	if err := os.Mkdir("my inc", 0o700); err != nil {
		t.Fatal(err)
	}
	write(t, ".", filepath.Join("my inc", "gain.h"), "#define GAIN 3\n")
	write(t, ".", "k.cu", `#include <gain.h>
__global__ void NAME(float* x) { x[threadIdx.x] *= GAIN; }
int main() { size_t left, all; cudaMemGetInfo(&left, &all); }
`)
	in, err := workload.Inspect(t.Context(), "k.cu", workload.InspectOptions{Includes: []string{"my inc"}, Defines: []string{"NAME=scale"}})
	if err != nil || len(in.Entries) != 1 || in.Entries[0].CPPName != "scale" {
		t.Fatalf("got %+v, %v", in, err)
	}
	load(t, write(t, ".", "m.yaml", in.Entries[0].Manifest)) // which compiles with the same options
}
