package workload_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/simcore/workload"
)

func TestManualIsTrue(t *testing.T) {
	page, err := os.ReadFile("../../docs/workloads.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range workload.Builtins() {
		if !strings.Contains(string(page), "`"+name+"`") {
			t.Errorf("the page does not list %s", name)
		}
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, workload.BuiltinFiles()); err != nil {
		t.Fatal(err)
	}
	examples := regexp.MustCompile("(?s)```yaml\n((?:name|ptx|synthetic):.*?)```").FindAllStringSubmatch(string(page), -1)
	if len(examples) != 3 {
		t.Errorf("found %d whole manifests, want 3", len(examples))
	}
	for _, example := range examples {
		if notes := traceOf(t, load(t, write(t, dir, "m.yaml", example[1])), design(t, "v100")).Notes(); strings.Contains(strings.Join(notes, ""), "wrong") {
			t.Errorf("%s%q", example[1], notes)
		}
	}
}
