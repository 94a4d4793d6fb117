package ptx_test

import (
	"crypto/sha256"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// outcome is all that a launch can be seen to do.
type outcome struct {
	Counts        ptx.Counts
	Error, Output string
	Buffers       [][sha256.Size]byte
	Trace         *trace.Trace
}

func (j *job) run(t *testing.T, threads int) (outcome, *ptx.Device) {
	t.Helper()
	var o outcome
	var output strings.Builder
	d, l, buffers := j.prepare(true)
	l.Threads, l.Output = threads, &output
	counts, err := d.Run(t.Context(), l)
	if o.Output = output.String(); err != nil {
		o.Error = err.Error()
	} else {
		o.Counts = counts
	}
	for _, b := range buffers {
		o.Buffers = append(o.Buffers, sha256.Sum256(b.Data))
	}
	if o.Trace, err = l.Trace.Builder().Finish(); err != nil {
		t.Fatal(err)
	}
	return o, d
}

func expectSame(t *testing.T, what string, want, got outcome) {
	t.Helper()
	if !reflect.DeepEqual(want.Trace, got.Trace) {
		t.Errorf("%s: the trace differs", what)
	}
	want.Trace, got.Trace = nil, nil
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s: -want +got:\n%.2000s", what, diff)
	}
}

// expectSameAsPlain holds the executor to its plain form, on a few blocks of the job.
func expectSameAsPlain(t *testing.T, j, again job) outcome {
	t.Helper()
	j.grid = [3]int{min(j.grid[0], 4), min(j.grid[1], 2), 1}
	again.grid = j.grid
	ptx.MakePlain(again.entry)
	want, _ := again.run(t, 1)
	got, _ := j.run(t, 1)
	expectSame(t, j.name, want, got)
	return want
}

func TestShortcutsChangeNothing(t *testing.T) {
	again := longKernels(t, 128)
	for i, j := range longKernels(t, 128) {
		expectSameAsPlain(t, j, again[i])
	}
	for seed := range uint64(150) {
		expectSameAsPlain(t, randomKernel(t, seed), randomKernel(t, seed))
	}
}

// expectSameOnThreads returns the job's outcome, and the warp instructions that speculators contributed to it.
func expectSameOnThreads(t *testing.T, j job) (outcome, int64) {
	t.Helper()
	want, _ := j.run(t, 1)
	got, d := j.run(t, 3)
	expectSame(t, j.name, want, got)
	return want, d.SharedInstructions()
}

func TestThreadsChangeNothingInLongKernels(t *testing.T) {
	for _, j := range longKernels(t, 128) {
		if o, shared := expectSameOnThreads(t, j); o.Error != "" || o.Counts.Warp > 100_000 && shared == 0 {
			t.Errorf("%s: speculators ran %d of %d instructions; error %q", j.name, shared, o.Counts.Warp, o.Error)
		}
	}
}

func TestThreadsChangeNothingInRandomKernels(t *testing.T) {
	seen := map[string]bool{}
	for seed := range uint64(20) {
		o, shared := expectSameOnThreads(t, randomKernel(t, 2*seed+1))
		if o.Error != "" && !strings.Contains(o.Error, "out of bounds") {
			t.Error(o.Error)
		}
		for what, happened := range map[string]bool{
			"a fault": o.Error != "", "output": o.Output != "", "a poll that controlInputs": o.Counts.OrderDependent, "shared work": shared > 0,
		} {
			seen[what] = seen[what] || happened
		}
	}
	for what, happened := range seen {
		if !happened {
			t.Errorf("no kernel had %s", what)
		}
	}
}
