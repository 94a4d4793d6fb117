package cuda_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/internal/testenv"
	"github.com/smfarm/smfarm/simcore/internal/frontend/cuda"
	"github.com/smfarm/smfarm/simcore/internal/frontend/cuda/cudatest"
)

const program = `#include <stdio.h>
#include <math.h>
#include <cuda.h>
__device__ char text[] = TEXT;
__global__ void scale(float *x) { x[threadIdx.x] = expf(x[0]) + text[threadIdx.x]; }
int main() { float *x; cudaMalloc(&x, 128); scale<<<1, 32>>>(x); printf("%f", sqrt(2.0)); }
`

func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTextStaysText(t *testing.T) {
	for _, c := range []cudatest.Compiler{{Tool: "nvcc12"}, {Tool: "clang"}} {
		t.Run(c.Tool, func(t *testing.T) {
			define := cuda.Define{Name: "TEXT", Value: `"$A,B"`}
			text := c.Compile(t, write(t, "é $HOME.cu", program), define)
			if !bytes.Contains(text, []byte("{36, 65, 44, 66")) {
				t.Errorf("the macro's text is not in the PTX:\n%s", text)
			}
			if again := c.Compile(t, write(t, "é $HOME.cu", program), define); !bytes.Equal(text, again) {
				t.Errorf("the PTX depends on the source's directory:\n%s", again)
			}
		})
	}
}

func TestMistakes(t *testing.T) {
	clang, file := testenv.Tool(t, "clang"), write(t, "bad.cu", "\n__global__ void k() { missing(); }\n")
	for want, options := range map[string]cuda.Options{
		"bad.cu:2":       {},
		"the form sm_80": {Arch: "hopper"},
		"has a C name":   {Defines: []cuda.Define{{Name: "-o"}}},
	} {
		if _, err := cuda.Compile(t.Context(), clang, file, options); !input.IsBad(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want bad input with %q", err, want)
		}
	}
}
