package workload

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func TestPruneKeepsTheTracesUsedLast(t *testing.T) {
	dir := t.TempDir()
	for age, name := range []string{"b.trace", "c.trace", "a.trace", "notes.txt"} {
		path, used := filepath.Join(dir, name), time.Now().Add(-time.Duration(age)*time.Hour)
		if err := errors.Join(os.WriteFile(path, make([]byte, 10), 0o600), os.Chtimes(path, used, used)); err != nil {
			t.Fatal(err)
		}
	}
	prune(dir, 25)
	entries, err := os.ReadDir(dir)
	var left []string
	for _, e := range entries {
		left = append(left, e.Name())
	}
	if want := []string{"b.trace", "c.trace", "notes.txt"}; err != nil || !slices.Equal(left, want) {
		t.Errorf("%v are left, want %v: %v", left, want, err)
	}
}
