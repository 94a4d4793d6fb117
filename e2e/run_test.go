package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

const smallSweep = `
name: small
preset: h100
workloads: [saxpy]
space: {schedulers: [2, 4], warp_slots: [16, 64]}
`

// leftNothingRunning fails the test if a server of the user's data directory is still there.
func (u *user) leftNothingRunning() {
	u.Helper()
	if _, err := os.Stat(filepath.Join(u.dataDir, "postgres", "data", "postmaster.pid")); err == nil {
		u.Error("Postgres is still running")
	}
}

func TestQuickstartSurvivesInterruptsAndEqualsSim(t *testing.T) {
	t.Parallel()
	axes := []string{"schedulers", "warp_slots", "simd_width", "alu_latency", "fp64_lanes", "dram_gbps", "dram_latency"}
	sweep, err := filepath.Abs("../examples/quickstart.yaml")
	must(t, err)
	u := newUser(t)

	stored := 0
	for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		run := u.start("run", sweep, "--jobs", "1")
		eventually(t, "more rows are stored", func() bool { return progress(t.Context(), u.localDatabase(), "quickstart").Done > stored })
		run.signal(sig)
		if run.wait() == 0 {
			t.Fatalf("run reports success after %v", sig)
		}
		if sig == syscall.SIGINT {
			u.leftNothingRunning()
		}
		s := u.status("quickstart")
		if s.Done <= stored || s.Done >= s.Total {
			t.Fatalf("after %v the status is %+v; want the campaign under way", sig, s)
		}
		stored = s.Done
	}
	if best, _ := u.run("run", sweep); !strings.Contains(best, "Recommended: Design ") {
		t.Errorf("run recommends no design:\n%s", best)
	}
	u.leftNothingRunning()

	results := u.outcome("quickstart").Results
	workloads := distinct(results, "workload")
	if len(results) < 2000 || len(workloads) < 3 {
		t.Errorf("%d simulations of %v", len(results), workloads)
	}
	key := func(r row) (k string) {
		for _, column := range append(axes, "workload") {
			k += r[column] + " "
		}
		return k
	}
	byKey := map[string]row{}
	for _, r := range results {
		byKey[key(r)] = r
	}
	args := []string{"sim", "--preset", "h100", "--format", "csv"}
	for _, axis := range axes {
		values := distinct(results, axis)
		args = append(args, "--set", axis+"="+strings.Join(values, ","))
		if a, b := mean(where(results, axis, values[0]), "ipc"), mean(where(results, axis, values[len(values)-1]), "ipc"); (max(a, b) < 1.01*min(a, b)) != (axis == "fp64_lanes") {
			t.Errorf("%s takes the mean ipc from %v to %v; only fp64_lanes should leave it", axis, a, b)
		}
	}
	for _, workload := range workloads {
		stdout, _ := u.run(append(args, workload)...)
		for _, want := range parseCSV(t, stdout) {
			for column, value := range want {
				if got := byKey[key(want)][column]; got != value {
					t.Fatalf("%s: %s is %q in results and %q in sim", key(want), column, got, value)
				}
			}
			delete(byKey, key(want))
		}
	}
	if len(byKey) > 0 {
		t.Errorf("%d results were compared with nothing", len(byKey))
	}

	must(t, filepath.Walk(u.dataDir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
}

func TestCommandsShareANewDataDirectory(t *testing.T) {
	t.Parallel()
	want := undisturbed(t)
	u := newUser(t)
	short := u.start("run", u.write("small.yaml", smallSweep))
	lists := []*process{u.start("list"), u.start("list")}
	// The short run hosts Temporal, and leaves in the middle of the long one.
	eventually(t, "Temporal has a host", func() bool {
		_, err := os.Stat(filepath.Join(u.dataDir, "run", "temporal.port"))
		return err == nil
	})
	long := u.start("run", u.write("ordeal.yaml", ordealSweep))
	for _, p := range append(lists, short, long) {
		if code := p.wait(); code != 0 {
			t.Errorf("%q ended with status %d", p.cmd.Args, code)
		}
	}
	u.leftNothingRunning()
	u.expect("ordeal", want)
}

func TestReleaseArchiveRunsFromAnEmptyDirectory(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	// With the flags of this test's own build, nothing has to be compiled again.
	cgo := strings.TrimSpace(execute(t, "go", "env", "CGO_ENABLED"))
	archive := execute(t, "env", "DIST="+t.TempDir(), "BUILD_FLAGS=", "CGO_ENABLED="+cgo, "../deploy/release.sh", runtime.GOOS+"/"+runtime.GOARCH)
	unpacked := t.TempDir()
	execute(t, "tar", "-xzf", strings.TrimSpace(archive), "--strip-components=1", "-C", unpacked)

	u.program = []string{filepath.Join(unpacked, "smfarm")}
	u.run("run", filepath.Join(unpacked, "examples", "quickstart.yaml"))
	if s := u.status("quickstart"); s.State != "done" || s.Done < 2000 || s.Failed > 0 {
		t.Errorf("status = %+v", s)
	}
}
