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

const hostProgram = `#include <cuda_runtime.h>
#include <cublas_v2.h>
template <class T, int N> __global__ void scale(T* x) { x[threadIdx.x] *= N; }
__global__ void one(int* x) { *x = 1; }
cublasHandle_t handle;
struct Timer { cudaGraph_t graph; void start() {} };
void check(cublasStatus_t s) { if (s != CUBLAS_STATUS_SUCCESS) exit(1); }
namespace app { template <int N> void go(float* d) { cudaProfilerStart(); scale<float, N><<<1, 32>>>(d); } }
int main() {
  size_t left, all; cudaMemGetInfo(&left, &all);
  cudaDeviceProp p; int blocks = p.maxBlocksPerMultiProcessor; float* d; Timer t;
  do { check(cublasCreate(&handle)); printf("};{%c", '{'); } while (0);
  for (int i = 0; i < blocks; i++) { scale<float, 4><<<blocks, 32>>>(d); }
  if (cudaStreamQuery(0) == cudaErrorNotReady) { app::go<8>(d); } else { t.start(); }
}
`

func TestClangIgnoresHostCode(t *testing.T) {
	text := cudatest.Compiler{Tool: "clang"}.Compile(t, write(t, "k.cu", hostProgram))
	for _, want := range []string{".entry _Z3onePi", ".entry _Z5scaleIfLi4EEvPT_", ".entry _Z5scaleIfLi8EEvPT_", `"k.cu"`} {
		if !bytes.Contains(text, []byte(want)) {
			t.Errorf("the PTX lacks %s", want)
		}
	}
}

func TestClangKeepsErrorsThatConcernTheDevice(t *testing.T) {
	for name, code := range map[string]string{
		"field":          "struct P { unknown_t t; int x; };\n__global__ void k(P* p) { p->x = 1; }",
		"block":          "\n__global__ void k(int* x) { if (*x) { *x = unknown(); } }",
		"specialisation": "template <class T> struct Of { static const int n = 1; };\ntemplate <> struct Of<int> { unknown_t t; static const int n = 2; };\n__global__ void k(int* x) { *x = Of<int>::n; }",
	} {
		_, err := cuda.Compile(t.Context(), testenv.Tool(t, "clang"), write(t, "bad.cu", code), cuda.Options{})
		if !input.IsBad(err) || !strings.Contains(err.Error(), "bad.cu:2") {
			t.Errorf("%s: got %v, want an error on line 2", name, err)
		}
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
