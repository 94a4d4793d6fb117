// Package e2e tests the installed program from outside, with real processes and servers.
package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// patience bounds every wait. It is long, because other tests may be loading the machine.
const patience = 4 * time.Minute

var binDir string

func TestMain(m *testing.M) {
	var err error
	binDir, err = os.MkdirTemp("", "smfarm-e2e")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(binDir)
	m.Run()
}

// install builds the program once, as a user would, with the hooks that let tests sabotage a
// simulation. SMFARM_TEST_PROGRAM names one that is built already.
var install = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("SMFARM_TEST_PROGRAM"); path != "" {
		return path, nil
	}
	// go test caches a pass until a file that the test looked at changes, so look at them all.
	err := filepath.Walk("..", func(_ string, info fs.FileInfo, _ error) error {
		if info != nil && info.Name() == ".git" && info.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	cmd := exec.Command("go", "install", "-tags=faults", "-ldflags=-s -w", "../cmd/smfarm")
	cmd.Env = append(os.Environ(), "GOBIN="+binDir)
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go install: %w\n%s", err, output)
	}
	return filepath.Join(binDir, "smfarm"), nil
})

// cleanEnv is the environment without settings that would lead a test to somebody's own farm.
func cleanEnv() (env []string) {
	for _, entry := range os.Environ() {
		prefix, _, _ := strings.Cut(entry, "_")
		foreign := prefix == "SMFARM" || prefix == "TEMPORAL" || prefix == "GRAFANA" || strings.HasPrefix(entry, "PG")
		if !foreign || strings.HasPrefix(entry, "SMFARM_POSTGRES_") {
			env = append(env, entry)
		}
	}
	return env
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}
