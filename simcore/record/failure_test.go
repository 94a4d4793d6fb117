package record_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/internal/testenv"
	"github.com/smfarm/smfarm/simcore/record"
)

// wantFailure holds a run to its status, to what it told the user, and to having left nothing.
func (r run) wantFailure(t *testing.T, status int, parts ...string) {
	t.Helper()
	if r.err == nil || r.Status != status {
		t.Fatalf("status %d and %v, want status %d and an error", r.Status, r.err, status)
	}
	wantIn(t, r.stdout+r.stderr+r.err.Error(), parts...)
	wantEmpty(t, filepath.Dir(filepath.Dir(r.dir)))
}

func wantEmpty(t *testing.T, dir string) {
	t.Helper()
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("%s holds %v (%v)", dir, left, err)
	}
}

func testFailures(t *testing.T, program string) {
	recordCommand(t, program, "overrun").wantFailure(t, 0, "kernel add<int>", "thread (32,0,0) of block (0,0,0)", "calls.cu:", "cudaErrorIllegalAddress")
	recordCommand(t, program, "assertion", "exit", "4").wantFailure(t, 4, `"threadIdx.x < limit"`, "thread (1,0,0)", "cudaErrorAssert")
	recordCommand(t, program, "unchecked").wantFailure(t, 0, "failed in launch 1")
	recordCommand(t, program, "loop", "crash").wantFailure(t, 139, "segmentation fault")
	recordCommand(t, program, "exit", "7").wantFailure(t, 7, "launched no kernel")

	r := recordCommand(t, program, "output", "macro", "graph")
	r.wantFailure(t, 0, "cudaGraphCreate, cudaGraphDestroy (not supported", "called cudaGraphCreate")
	if !strings.HasSuffix(r.stdout, "synchronised\n\n") {
		t.Errorf("the output should end where the call was made, and is %q", r.stdout)
	}

	r = recordCommand(t, program, "loop", "exit", "3")
	if r.Status != 3 {
		t.Errorf("the status is %d, want 3", r.Status)
	}
	r.Status = 0
	r.verify(t)
}

func testInterrupt(t *testing.T, program string) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	output, stdout := io.Pipe()
	var pids [2]int
	go func() {
		defer cancel()
		_, _ = fmt.Fscan(bufio.NewReader(output), &pids[0], &pids[1]) // a failure shows below
	}()
	o := onA100(t, record.Options{Command: []string{program, "loop", "hang"}, Stdout: stdout, Stderr: io.Discard})
	_, err := record.Run(ctx, o)
	must(t, stdout.Close())
	if !errors.Is(err, context.Canceled) || pids[1] == 0 {
		t.Fatalf("got %v from the processes %v", err, pids)
	}
	wantEmpty(t, filepath.Dir(filepath.Dir(o.Dir)))
	for _, pid := range pids {
		for deadline := time.Now().Add(time.Minute); isRunning(pid); time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("process %d is still running", pid)
			}
		}
	}
}

func isRunning(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func testFolder(t *testing.T, program string) {
	o := record.Options{Command: []string{program, "loop"}, Dir: t.TempDir()}
	first, second := recordWith(t, o), recordWith(t, o)
	if !input.IsBad(second.err) || !strings.Contains(second.err.Error(), "already exists") {
		t.Errorf("recording over a recording gives %v", second.err)
	}
	if entries, _ := os.ReadDir(o.Dir); len(entries) != 2 {
		t.Errorf("the folder holds %v, want the manifest and its PTX", entries)
	}
	first.verify(t)
}

func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(text), 0o700))
	return path
}

func TestProgramsThatCannotBeRecorded(t *testing.T) {
	t.Parallel()
	source := write(t, "k.cu", "__global__ void k() {}\nint main() { k<<<1, 1>>>(); return 5; }")
	for want, program := range map[string]string{
		"linked statically":       build(t, "13", source),
		"holds only machine code": build(t, "12", source, "-cudart", "shared", "-gencode", "arch=compute_80,code=sm_80"),
		"not a script":            write(t, "run.sh", "#!/bin/sh\nexit 5\n"),
		"does not use the shared": testenv.Tool(t, "true"),
	} {
		r := recordCommand(t, program)
		if r.wantFailure(t, 0, want); !input.IsBad(r.err) {
			t.Errorf("%v is not bad input", r.err)
		}
	}
}

// TestClosedLibrary links against an empty library with the name of cuBLAS, and then deletes it.
func TestClosedLibrary(t *testing.T) {
	t.Parallel()
	nvcc(t, "13")
	library := filepath.Join(t.TempDir(), "libcublas.so")
	empty := write(t, "empty.c", "void cublasCreate_v2() {} void cublasSgemm_v2() {} void cublasSdot_v2() {}")
	must(t, exec.CommandContext(t.Context(), testenv.Tool(t, "cc"), "-shared", "-Wl,-soname,libcublas.so.13", "-o", library, empty).Run())
	source := write(t, "k.cu", `extern "C" { int cublasCreate_v2(void **), cublasSgemm_v2(), cublasSdot_v2(); }
__device__ int done;
__global__ void k() { done = 1; }
int main(int argc, char **) { void *h; k<<<1, 1>>>(); return cublasCreate_v2(&h) || argc > 1 && (cublasSgemm_v2() || cublasSdot_v2()); }`)
	program := build(t, "13", source, append([]string{"-L" + filepath.Dir(library), "-lcublas"}, recordable...)...)
	must(t, os.Remove(library))

	r := recordCommand(t, program)
	r.verify(t)
	wantIn(t, r.stderr, "cublasSdot, cublasSgemm (cuBLAS is a closed library")
	recordCommand(t, program, "multiply").wantFailure(t, 0, "called cublasSgemm: cuBLAS is a closed library")
}
