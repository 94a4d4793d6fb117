//go:build !slim

package localfarm

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
)

// awkwardDir has the characters that mean something in the URI of a SQLite file.
func awkwardDir(t *testing.T) string { return filepath.Join(t.TempDir(), "50% of #1? é") }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t *testing.T, farm *Farm) client.Client {
	t.Cleanup(func() { must(t, farm.Close()) })
	options, err := farm.Temporal(t.Context())
	must(t, err)
	c, err := client.NewLazyClient(options)
	must(t, err)
	t.Cleanup(c.Close)
	return c
}

// patient is long enough for a loaded machine; the client retries within it.
func patient(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	return ctx
}

func startWorkflow(t *testing.T, c client.Client) {
	_, err := c.ExecuteWorkflow(patient(t), client.StartWorkflowOptions{ID: "kept", TaskQueue: "idle"}, "Wait")
	must(t, err)
}

func hasWorkflow(t *testing.T, c client.Client) bool {
	_, err := c.DescribeWorkflowExecution(patient(t), "kept", "")
	if _, missing := errors.AsType[*serviceerror.NotFound](err); missing {
		return false
	}
	must(t, err)
	return true
}

func TestAnotherUserTakesOverTemporal(t *testing.T) {
	t.Parallel()
	dir := awkwardDir(t)
	farms := []*Farm{New(dir, t.Output()), New(dir, t.Output())}
	var group sync.WaitGroup
	for _, farm := range farms {
		group.Go(func() {
			if _, err := farm.Temporal(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	if group.Wait(); t.Failed() {
		return
	}
	host, guest := farms[0], farms[1]
	if host.temporal.lock == nil {
		host, guest = guest, host
	}
	c := connect(t, guest)
	startWorkflow(t, c)

	must(t, host.Close())
	if !hasWorkflow(t, c) {
		t.Error("the workflow was lost in the hand-over")
	}
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && (info.Mode().Perm()&0o077 != 0 || info.Name() == "postgres") {
			t.Errorf("unexpected %s with mode %v", path, info.Mode())
		}
		return err
	}))
}

func TestUnusableStateIsRebuilt(t *testing.T) {
	t.Parallel()
	files := func(dir string, change func(string) error) error {
		paths, _ := filepath.Glob(filepath.Join(dir, "state-*"))
		for _, path := range paths {
			if err := change(path); err != nil {
				return err
			}
		}
		return nil
	}
	dir := t.TempDir()
	farm := New(dir, t.Output())
	startWorkflow(t, connect(t, farm))
	for name, damage := range map[string]func(dir string) error{
		"directory deleted": os.RemoveAll,
		"files deleted":     func(dir string) error { return files(dir, os.Remove) },
		"files overwritten": func(dir string) error {
			return files(dir, func(path string) error {
				// Anew, because this process still has the old file mapped.
				return errors.Join(os.Remove(path), os.WriteFile(path, []byte(strings.Repeat("junk", 4096)), 0o600))
			})
		},
		"another release": func(dir string) error {
			marker, err := os.ReadFile(filepath.Join(dir, "current"))
			return errors.Join(err, os.WriteFile(filepath.Join(dir, "current"), append([]byte("0"), marker...), 0o600))
		},
	} {
		must(t, farm.Close())
		must(t, damage(filepath.Join(dir, "temporal")))
		c := connect(t, farm)
		if hasWorkflow(t, c) {
			t.Errorf("%s: the old state is still in use", name)
		}
		startWorkflow(t, c)
	}
}

func TestAServerMayBeStoppedAtOnce(t *testing.T) {
	t.Parallel()
	farm := New(t.TempDir(), t.Output())
	for range 3 {
		_, err := farm.Temporal(t.Context())
		must(t, err)
		must(t, farm.Close())
	}
}
