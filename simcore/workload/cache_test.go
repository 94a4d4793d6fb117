package workload

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/smfarm/smfarm/simcore/preset"
	"github.com/smfarm/smfarm/simcore/trace"
)

func TestPruneKeepsTheTracesUsedLast(t *testing.T) {
	dir := t.TempDir()
	for age, name := range []string{"b.trace", "c.trace", "a.trace", "notes.txt"} {
		path, used := filepath.Join(dir, name), time.Now().Add(-time.Duration(age)*time.Hour)
		if err := errors.Join(os.WriteFile(path, make([]byte, 10), 0o600), os.Chtimes(path, used, used)); err != nil {
			t.Fatal(err)
		}
	}
	diskCache(dir).prune(25)
	entries, err := os.ReadDir(dir)
	var left []string
	for _, e := range entries {
		left = append(left, e.Name())
	}
	if want := []string{"b.trace", "c.trace", "notes.txt"}; err != nil || !slices.Equal(left, want) {
		t.Errorf("%v are left, want %v: %v", left, want, err)
	}
}

func TestTracesOfAllWorkloadsShareOneBudget(t *testing.T) {
	defer SetMemoryBudget(defaultMemoryBudget)
	chip, err := preset.Load("h100")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	traceOf := func(w *Workload) *trace.Trace {
		tr, err := w.Trace(t.Context(), chip.Config)
		if err != nil {
			t.Fatal(err)
		}
		return tr
	}
	var workloads []*Workload
	var traces []*trace.Trace
	for i := range 6 {
		w, err := load(&files{root: manifestFile{Text: fmt.Sprintf("{grid: %d, block: 256, synthetic: {mix: {load: 1}, stride: 260, instructions: 12}}", 20+i)}}, assembler{})
		if err != nil {
			t.Fatal(err)
		}
		w.CacheIn(dir)
		workloads, traces = append(workloads, w), append(traces, traceOf(w))
		SetMemoryBudget(4 * traces[0].Bytes())
		traceOf(workloads[0]) // it stays the one used last
	}
	if recent.bytes > recent.budget || traceOf(workloads[0]) != traces[0] || traceOf(workloads[5]) != traces[5] {
		t.Errorf("%d bytes are kept in a budget of %d, or the traces used last are not among them", recent.bytes, recent.budget)
	}
	workloads[1].manifest.kernel = nil // only the disk can give its trace now
	if again := traceOf(workloads[1]); again == traces[1] || again.WarpInstructions() != traces[1].WarpInstructions() {
		t.Error("the trace used longest ago did not come back from the disk")
	}
}

func TestAFileThatIsReadFromItsPathAgainMustNotChange(t *testing.T) {
	path := filepath.Join(t.TempDir(), "k.traceg")
	if err := os.WriteFile(path, []byte("before"), 0o600); err != nil {
		t.Fatal(err)
	}
	large, err := (&files{copiedBytes: maxCopiedBytes}).largeFile(path)
	if err = errors.Join(err, large.copyTo(io.Discard), os.WriteFile(path, []byte("after"), 0o600)); err != nil {
		t.Fatal(err)
	}
	if err := large.copyTo(io.Discard); err == nil || !strings.Contains(err.Error(), "changed after") {
		t.Errorf("got %v", err)
	}
}
