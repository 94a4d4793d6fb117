package record_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/testenv"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/preset"
	"github.com/smfarm/smfarm/simcore/record"
	"github.com/smfarm/smfarm/simcore/workload"
)

// groups are the arguments of testdata/calls.cu that make a recording.
var groups = strings.Fields("memory pitched symbols launches streams threads properties textures errors output loop repeats heap")

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func nvcc(t testing.TB, release string) string {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("CUDA programs are recorded on Linux")
	}
	return testenv.Tool(t, "nvcc"+release)
}

// build compiles a program as its own Makefile might.
func build(t testing.TB, release, source string, flags ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "program")
	args := append([]string{"-w", "-Itestdata/include", `-DGREETING=""`, "-o", path, source}, flags...)
	if output, err := exec.CommandContext(t.Context(), nvcc(t, release), args...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return path
}

var recordable = []string{"-cudart", "shared", "-arch=sm_80", "-lineinfo"}

// run is a finished call of record.Run.
type run struct {
	record.Result
	err            error
	dir            string
	stdout, stderr string
}

// onA100 fills in the options that a test does not care about.
func onA100(t testing.TB, o record.Options) record.Options {
	t.Helper()
	var err error
	o.Preset, err = preset.Load("a100")
	must(t, err)
	if o.Dir == "" {
		o.Dir = filepath.Join(t.TempDir(), "new", "recording")
	}
	return o
}

func recordWith(t testing.TB, o record.Options) run {
	t.Helper()
	var stdout, stderr bytes.Buffer
	o = onA100(t, o)
	o.Stdout, o.Stderr = &stdout, &stderr
	result, err := record.Run(t.Context(), o)
	return run{result, err, o.Dir, stdout.String(), stderr.String()}
}

func recordCommand(t testing.TB, command ...string) run {
	t.Helper()
	return recordWith(t, record.Options{Command: command})
}

// verify moves the recording, and holds it to its expected values and to the summary. It returns the manifest.
func (r run) verify(t *testing.T) (*workload.Workload, string) {
	t.Helper()
	if r.err != nil || r.Status != 0 {
		t.Fatalf("status %d, %v\n%s%s", r.Status, r.err, r.stdout, r.stderr)
	}
	moved := filepath.Join(t.TempDir(), "moved")
	must(t, os.Rename(r.dir, moved))
	text, err := os.ReadFile(filepath.Join(moved, "workload.yaml"))
	must(t, err)
	w, err := workload.Load("workload.yaml", moved)
	must(t, err)
	report, err := w.Check(t.Context(), nil)
	must(t, err)
	for _, k := range r.Kernels {
		report.Launches -= k.Launches
		report.WarpInstructions -= k.WarpInstructions
	}
	if report.Launches != 0 || report.WarpInstructions != 0 {
		t.Errorf("check ran %d launches and %d instructions more than the program", report.Launches, report.WarpInstructions)
	}
	for _, b := range report.Buffers {
		if len(b.Differences) > 0 {
			t.Errorf("%s: %q", b.Name, b.Differences)
		}
	}
	if !slices.ContainsFunc(report.Buffers, func(b workload.Buffer) bool { return b.Expected }) {
		t.Error("the recording expects nothing")
	}
	return w, string(text)
}

func simulate(t *testing.T, w *workload.Workload) {
	t.Helper()
	cfg := onA100(t, record.Options{}).Preset.Config
	trace, err := w.Trace(t.Context(), cfg)
	must(t, err)
	result, err := simcore.Run(t.Context(), cfg, trace)
	must(t, err)
	if result.Cycles == 0 || strings.Contains(fmt.Sprint(trace.Notes()), "wrong") {
		t.Errorf("%d cycles, with the notes %q", result.Cycles, trace.Notes())
	}
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

// TestSources builds from a folder, and with a macro, that a shell would not leave alone.
func TestSources(t *testing.T) {
	for _, release := range []string{"12", "13"} {
		t.Run(release, func(t *testing.T) {
			t.Setenv("SMFARM_NVCC", nvcc(t, release))
			dir := filepath.Join(t.TempDir(), "my $HOME, `id`")
			must(t, os.CopyFS(dir, os.DirFS("testdata")))
			const greeting = "$(id), `id` and 'more'"
			r := recordWith(t, record.Options{
				Sources: []string{filepath.Join(dir, "calls.cu")}, Includes: []string{filepath.Join(dir, "include")},
				Defines: []string{`GREETING="` + greeting + `"`}, Libraries: []string{"m"}, Command: append(slices.Clone(groups), "macro"),
			})
			must(t, os.RemoveAll(dir))
			w, _ := r.verify(t)
			simulate(t, w)
			if want := "launched\nthread 0 of greet\nthread 1 of greet\nsynchronised\n" + greeting + "\n"; r.stdout != want {
				t.Errorf("the program printed %q, want %q", r.stdout, want)
			}
		})
	}
}

func TestBuiltPrograms(t *testing.T) {
	t.Parallel()
	for _, release := range []string{"12", "13"} {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			program := build(t, release, "testdata/calls.cu", recordable...)
			t.Run("all groups", func(t *testing.T) {
				w, text := recordCommand(t, append([]string{program}, groups...)...).verify(t)
				simulate(t, w)
				wantIn(t, text, "kernel: add<int>, grid: 2, block: 32, registers: ")
			})
			t.Run("error strings", func(t *testing.T) { testErrorStrings(t, release, program) })
			if release == "13" { // what follows is the same for every release
				t.Run("manifest", func(t *testing.T) { testManifest(t, program) })
				t.Run("selection", func(t *testing.T) { testSelection(t, program) })
				t.Run("failures", func(t *testing.T) { testFailures(t, program) })
				t.Run("interrupt", func(t *testing.T) { testInterrupt(t, program) })
				t.Run("folder", func(t *testing.T) { testFolder(t, program) })
			}
		})
	}
}

func TestThrustAndCUB(t *testing.T) {
	t.Parallel()
	for _, release := range []string{"12", "13"} {
		r := recordCommand(t, build(t, release, "testdata/thrust.cu", "-cudart", "shared", "-arch=compute_80"))
		w, _ := r.verify(t)
		simulate(t, w)
		if strings.Contains(r.stderr, "warning") {
			t.Errorf("CUDA %s: %s", release, r.stderr)
		}
	}
}

// testErrorStrings compares every error that we know with what NVIDIA's runtime says of it.
func testErrorStrings(t *testing.T, release, program string) {
	cmd := exec.CommandContext(t.Context(), program, "strings")
	toolkit := filepath.Dir(filepath.Dir(nvcc(t, release)))
	cmd.Env = append(os.Environ(), "LD_LIBRARY_PATH="+filepath.Join(toolkit, "lib")+":"+filepath.Join(toolkit, "lib64"))
	theirs, err := cmd.Output()
	must(t, err)
	known := 0
	for line := range strings.Lines(recordCommand(t, program, "strings").stdout) {
		if !strings.Contains(line, "unrecognized") {
			if known++; release == "12" { // which words a few texts differently
				line, _, _ = strings.Cut(line, ":")
			}
			if !strings.Contains("\n"+string(theirs), "\n"+line) {
				t.Errorf("NVIDIA's runtime does not say %q", line)
			}
		}
	}
	if known < 30 {
		t.Errorf("only %d errors have names", known)
	}
}

func testManifest(t *testing.T, program string) {
	_, text := recordCommand(t, program, "loop").verify(t)
	wantIn(t, text, "values: [27], expect: {values: [1]}", "expect: {values: [111]}", "repeat: 110", "{i32: i}")

	w, _ := recordCommand(t, program, "streams").verify(t)
	trace, err := w.Trace(t.Context(), onA100(t, record.Options{}).Preset.Config)
	must(t, err)
	var overlaps []bool
	for _, l := range trace.Recorded().Launches {
		overlaps = append(overlaps, l.Beside)
	}
	if want := []bool{false, true, false, false, false}; !slices.Equal(overlaps, want) {
		t.Errorf("launches overlap the one before as %v, want %v", overlaps, want)
	}

	r := recordCommand(t, program, "many", "50")
	if _, text := r.verify(t); r.Launches != 10_000 || strings.Count(text, "\n") > 40 {
		t.Errorf("%d launches take these lines:\n%s", r.Launches, text)
	}
	for seed := range 4 {
		recordCommand(t, program, "shuffled", fmt.Sprint(seed)).verify(t)
	}
}

func testSelection(t *testing.T, program string) {
	for _, c := range []struct {
		o        record.Options
		group    string
		want     string
		launches int
	}{
		{record.Options{}, "profiled", "doubled 2;", 7},
		{record.Options{Kernels: []string{"add"}}, "repeats", "add<int> 41;", 81},
		{record.Options{Kernels: []string{"double*"}, Launches: "15-25"}, "repeats", "doubled 11;", 81},
		{record.Options{Kernels: []string{"add<double>", "walk"}, Launches: "2-"}, "launches", "add<double> 2;", 5},
		{record.Options{Kernels: []string{"ask"}}, "launches", "ask 1;", 5},
		{record.Options{Launches: "1", Stop: true}, "profiled", "doubled 1;", 2},
		{record.Options{Launches: "2"}, "symbols", "weigh 1;", 3},
	} {
		c.o.Command = []string{program, c.group}
		r, got := recordWith(t, c.o), ""
		r.verify(t)
		for _, k := range r.Kernels {
			got += fmt.Sprintf("%s %d;", k.Name, k.Launches)
		}
		if got != c.want || r.Launches != c.launches {
			t.Errorf("%q %q of %s: recorded %q of %d launches, want %q of %d", c.o.Kernels, c.o.Launches, c.group, got, r.Launches, c.want, c.launches)
		}
	}
	recordWith(t, record.Options{Command: []string{program, "loop"}, Kernels: []string{"colatz"}}).wantFailure(t, 0, `did you mean "collatz"`)
	recordWith(t, record.Options{Command: []string{program, "heap"}, Launches: "2"}).wantFailure(t, 0, "record all launches")
	recordWith(t, record.Options{Command: []string{program, "loop"}, Launches: "112"}).wantFailure(t, 0, "of the program's 111 launches")
}

// BenchmarkRecordOverCheck reports how many times as long recording takes as checking the result.
func BenchmarkRecordOverCheck(b *testing.B) {
	program := build(b, "13", "testdata/overhead.cu", recordable...)
	for _, c := range []struct{ name, launches, blocks string }{{"large", "20", "16384"}, {"many", "10000", "64"}} {
		b.Run(c.name, func(b *testing.B) {
			var recording, checking float64
			for b.Loop() {
				start := b.Elapsed()
				r := recordCommand(b, program, c.launches, c.blocks)
				must(b, r.err)
				recorded := b.Elapsed()
				w, err := workload.Load(r.Manifest, "")
				must(b, err)
				_, err = w.Check(b.Context(), nil)
				must(b, err)
				recording, checking = recording+(recorded-start).Seconds(), checking+(b.Elapsed()-recorded).Seconds()
			}
			b.ReportMetric(recording/checking, "record/check")
		})
	}
}
