package workload_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/preset"
	"github.com/smfarm/smfarm/simcore/trace"
	"github.com/smfarm/smfarm/simcore/workload"
)

func write(t testing.TB, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// manifest writes m.yaml beside a copy of testdata, and returns its path.
func manifest(t testing.TB, text string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	return write(t, dir, "m.yaml", text)
}

func load(t testing.TB, ref string) *workload.Workload {
	t.Helper()
	w, err := workload.Load(ref, "")
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// loadSmall loads a built-in, and of one that has a real size the small variant.
func loadSmall(t testing.TB, ref string) *workload.Workload {
	t.Helper()
	w := load(t, ref)
	if slices.Contains(workload.ShortBuiltins(), w.Name()) {
		return w
	}
	return with(t, w, workload.Software{Variant: "small"})
}

func with(t testing.TB, w *workload.Workload, s workload.Software) *workload.Workload {
	t.Helper()
	w, err := w.With(s)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func design(t testing.TB, name string) simcore.Config {
	t.Helper()
	p, err := preset.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	return p.Config
}

func traceOf(t testing.TB, w *workload.Workload, cfg simcore.Config) *trace.Trace {
	t.Helper()
	tr, err := w.Trace(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	return tr
}

// mustPass checks a workload, which must expect something.
func mustPass(t *testing.T, w *workload.Workload) workload.Report {
	t.Helper()
	report, err := w.Check(t.Context(), nil)
	if err != nil {
		t.Fatalf("%s: %v", w.Name(), err)
	}
	compared := false
	for _, b := range report.Buffers {
		if compared = compared || b.Expected; len(b.Differences) > 0 {
			t.Errorf("%s: %s: %q", w.Name(), b.Name, b.Differences)
		}
	}
	if !compared {
		t.Errorf("%s expects nothing", w.Name())
	}
	return report
}
