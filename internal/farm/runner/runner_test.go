package runner_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/internal/farm/runner"
	"github.com/smfarm/smfarm/internal/testenv"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/preset"
	"github.com/smfarm/smfarm/simcore/workload"
)

// TestMain doubles as the child of Isolate. It dies on every design with 3 schedulers,
// and on one with 5 as long as it can remove a file from the directory that it is given.
func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[1] != "child" {
		testenv.RunWithoutLeaks(m)
	}
	e := runner.New(runner.Options{BeforeEach: func(c *simcore.Config) {
		accidents, _ := filepath.Glob(filepath.Join(os.Args[2], "*"))
		if c.Schedulers == 3 || c.Schedulers == 5 && len(accidents) > 0 && os.Remove(accidents[0]) == nil {
			os.Exit(9)
		}
	}})
	if err := e.Serve(os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
}

// setup returns a small workload, and points with 1 to 6 schedulers.
func setup(t *testing.T) (*workload.Workload, []sweep.Point) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "w.yaml")
	if err := os.WriteFile(path, []byte("{grid: 2, block: 128, synthetic: {instructions: 32, mix: {fma: 1}}}"), 0o600); err != nil {
		t.Fatal(err)
	}
	w, err := workload.Load(path, "")
	if err != nil {
		t.Fatal(err)
	}
	chip, err := preset.Load("h100")
	if err != nil {
		t.Fatal(err)
	}
	points := slices.Repeat([]sweep.Point{{Config: chip.Config}}, 6)
	for i := range points {
		points[i].Config.Schedulers = i + 1
	}
	return w, points
}

func statuses(results []simcore.Result) string {
	var words []string
	for _, r := range results {
		words = append(words, string(r.Status))
	}
	return strings.Join(words, ",")
}

func TestBadPointsFailAlone(t *testing.T) {
	w, points := setup(t)
	points[0].Invalid = "no such design"
	points[2].Config.CycleLimit = 10
	e := runner.New(runner.Options{BeforeEach: func(c *simcore.Config) {
		if c.Schedulers == 5 {
			panic("boom")
		}
	}})
	results, err := e.Run(t.Context(), w, points, nil)
	if got := statuses(results); err != nil || got != "infeasible,ok,failed,ok,failed,ok" || e.Busy() != 0 {
		t.Errorf("got %s, %v, with %d processors still busy", got, err, e.Busy())
	}
}

func TestEveryProcessorIsUsed(t *testing.T) {
	w, points := setup(t)
	var together sync.WaitGroup
	together.Add(len(points))
	e := runner.New(runner.Options{Processors: len(points), BeforeEach: func(*simcore.Config) {
		together.Done()
		together.Wait() // hangs unless all run at once
	}})
	if _, err := e.Run(t.Context(), w, points, nil); err != nil {
		t.Error(err)
	}
}

func TestStoppingLeavesTheRestWithoutStatus(t *testing.T) {
	w, points := setup(t)
	results, err := runner.New(runner.Options{}).Run(t.Context(), w, points, func(begun int) bool { return begun >= 2 })
	if got := statuses(results); err != nil || got != "ok,ok,,,," {
		t.Errorf("stopped after two: %s, %v", got, err)
	}

	ctx, cancel := context.WithCancel(t.Context())
	var begun atomic.Int32
	e := runner.New(runner.Options{Processors: 1, BeforeEach: func(*simcore.Config) {
		if begun.Add(1) == 2 {
			cancel()
		}
	}})
	results, err = e.Run(ctx, w, points, nil)
	if got := statuses(results); err == nil || strings.Contains(got, "failed") || !strings.HasSuffix(got, ",,,,") {
		t.Errorf("cancelled in the second: %s, %v", got, err)
	}
}

func TestIsolateBlamesOnlyWhatCrashes(t *testing.T) {
	w, points := setup(t)
	accidents := t.TempDir()
	for _, name := range []string{"one", "two"} {
		if err := os.WriteFile(filepath.Join(accidents, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	e := runner.New(runner.Options{ChildArgs: []string{"child", accidents}})
	want, err := e.Run(t.Context(), w, points, nil)
	if err != nil {
		t.Fatal(err)
	}
	want[2] = simcore.Result{Status: simcore.Failed, Reason: "it ends the process that runs it (exit status 9), perhaps for lack of memory"}

	got, err := e.Isolate(t.Context(), w, points, nil)
	if err != nil || !reflect.DeepEqual(got, want) || !runner.Crashed(got[2]) {
		t.Errorf("got %s (%q), %v", statuses(got), got[2].Reason, err)
	}
	if left, _ := os.ReadDir(accidents); len(left) > 0 {
		t.Error("the innocent simulation met no accident")
	}
}
