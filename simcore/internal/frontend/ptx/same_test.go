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
	ptx.SpeculateAtAnyCost(t)
	want, _ := j.run(t, 1)
	got, d := j.run(t, 3)
	expectSame(t, j.name, want, got)
	return want, d.SharedInstructions()
}

func TestThreadsChangeNothingInLongKernels(t *testing.T) {
	for _, j := range longKernels(t, 128) {
		if o, shared := expectSameOnThreads(t, j); o.Error != "" || o.Counts.Warp > 100_000 && shared < o.Counts.Warp/2 {
			t.Errorf("%s: speculators ran %d of %d instructions; error %q", j.name, shared, o.Counts.Warp, o.Error)
		}
	}
}

func TestThreadsChangeNothingInRandomKernels(t *testing.T) {
	seen := map[string]bool{}
	for seed := range uint64(30) {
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

// In each of these, a block some way into the grid depends on an earlier one, so that it must be
// thrown away after it has run speculatively. %i is the thread's index in the grid, and %own its word of out.
func TestThreadsChangeNothingWhenBlocksDependOnEachOther(t *testing.T) {
	for name, code := range map[string]string{
		"a read of the block before": "@%late ld.global.u32 %v, [%own-128]; ld.global.u32 %r, [%own]; add.u32 %v, %v, %i; st.global.u32 [%own], %v;",
		"a first read of the output": "@%late ld.global.u32 %v, [%own-128]; add.u32 %v, %v, %i; st.global.u32 [%own], %v;",
		"a first write to the input": "ld.global.u32 %v, [%in]; @%late st.global.u32 [%in], %i; st.global.u32 [%own], %v;",
		"a read of a deferred sum":   "red.global.add.u32 [%in], 1; @%late ld.global.u32 %v, [%in]; st.global.u32 [%own], %v;",
		"a sum of floats":            "cvt.rn.f32.u32 %v, %i; red.global.add.f32 [%in], %v;",
		"the last writer":            "st.global.u32 [%in], %i;",
		"a ticket":                   "@%late atom.global.add.u32 %v, [%in], 1; st.global.u32 [%own], %v;",
		"a fault":                    "st.global.u32 [%own], %i; @%late st.global.u32 [%in+4], %i;",
	} {
		entry := load(t, header+`.entry k(.param .u64 in, .param .u64 out) { .reg .b32 %i, %v, %r; .reg .b64 %in, %own; .reg .pred %late, %more;
			ld.param.u64 %in, [in]; ld.param.u64 %own, [out]; mov.u32 %r, %ctaid.x; mov.u32 %i, %tid.x;
			mad.lo.u32 %i, %r, 32, %i; mad.wide.u32 %own, %i, 4, %own; rem.u32 %r, %r, 250; setp.ge.u32 %late, %r, 247;
			mov.u32 %r, 100; DELAY: sub.u32 %r, %r, 1; setp.ne.u32 %more, %r, 0; @%more bra DELAY;
			`+code+"}").Entries[0]
		j := job{name: name, entry: entry, grid: [3]int{1000, 1, 1}, block: [3]int{32, 1, 1}, args: []argument{zeros(1), zeros(32_000)}, warpSize: 32}
		if o, shared := expectSameOnThreads(t, j); (o.Error != "") != (name == "a fault") || o.Error == "" && shared == 0 {
			t.Errorf("%s: %d instructions ran speculatively; error %q", name, shared, o.Error)
		}
	}
}

func TestThreadsChangeNothingInStoresOfAnyShape(t *testing.T) {
	for _, store := range []string{"u8 [%at], %i", "u16 [%at], %i", "u32 [%at], %i", "v2.u16 [%at], {%i, %r}", "u64 [%at], %at", "v4.u32 [%at], {%i, %r, %r, %i}"} {
		// Some lanes are idle, and lanes and blocks overwrite each other.
		entry := load(t, header+`.entry k(.param .u64 out) { .reg .b32 %i, %r, %trip; .reg .b64 %at, %out; .reg .pred %on, %more;
			ld.param.u64 %out, [out]; mov.u32 %r, %ctaid.x; mov.u32 %i, %tid.x; mad.lo.u32 %i, %r, 64, %i;
			TRIP: add.u32 %trip, %trip, 1; rem.u32 %r, %i, 37; setp.ne.u32 %on, %r, %trip;
			div.u32 %r, %i, %trip; mad.wide.u32 %at, %r, 16, %out; @%on st.global.`+store+`;
			setp.lt.u32 %more, %trip, 20; @%more bra TRIP; }`).Entries[0]
		for _, warpSize := range []int{32, 64} {
			j := job{name: store, entry: entry, grid: [3]int{600, 1, 1}, block: [3]int{64, 1, 1}, args: []argument{zeros(600 * 64 * 4)}, warpSize: warpSize}
			if o, shared := expectSameOnThreads(t, j); o.Error != "" || shared == 0 {
				t.Errorf("%s: %d instructions ran speculatively; error %q", store, shared, o.Error)
			}
		}
	}
}
