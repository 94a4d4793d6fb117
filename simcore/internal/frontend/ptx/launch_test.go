package ptx_test

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
)

func TestThreadsReportProgressAndStopWithTheContext(t *testing.T) {
	j := longKernels(t, 128)[0]
	j.grid[2] = 1 << 12 // a billion instructions
	for _, threads := range []int{1, 3} {
		const stopAt = 1_000_000
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var reports []int64
		d, l, _ := j.prepare(false)
		l.Threads, l.Progress = threads, func(instructions int64) {
			if reports = append(reports, instructions); instructions >= stopAt {
				cancel()
			}
		}
		counts, err := d.Run(ctx, l)
		if !errors.Is(err, context.Canceled) || counts.Warp > 20*stopAt {
			t.Errorf("%d threads: %v after %d instructions", threads, err, counts.Warp)
		}
		if len(reports) < 3 || !slices.IsSorted(reports) {
			t.Errorf("%d threads reported %d", threads, reports)
		}
	}
}

func TestThreadsFillOnlyThePagesThatChosenBlocksReach(t *testing.T) {
	jobs := longKernels(t, 128)
	j := jobs[slices.IndexFunc(jobs, func(j job) bool { return j.name == "saxpy" })]
	const y, blockBytes = 3, 1024
	run := func(lazy bool) (data []byte, pages []int64) {
		d, l, buffers := j.prepare(false)
		defer d.Release()
		out := buffers[1]
		if lazy {
			var err error
			out, err = d.AllocLazy("y", int64(len(out.Data)), func(offset int64, page []byte) {
				pages = append(pages, offset/ptx.PageBytes)
				copy(page, j.args[y].bytes[offset:])
			})
			if err != nil {
				t.Fatal(err)
			}
		}
		l.Args[y], l.Threads, l.Blocks = pointer(out), 3, generate(768, func(i int) int { return 1023 - i })
		if _, err := d.Run(t.Context(), l); err != nil {
			t.Fatal(err)
		}
		return slices.Clone(out.Data[256*blockBytes:]), pages
	}
	want, _ := run(false)
	got, pages := run(true)
	if !bytes.Equal(got, want) || bytes.Equal(got, j.args[y].bytes[256*blockBytes:]) {
		t.Error("the results are wrong")
	}
	const firstPage = 256 * blockBytes / ptx.PageBytes
	if slices.Sort(pages); !slices.Equal(pages, generate(3*firstPage, func(i int) int64 { return firstPage + int64(i) })) {
		t.Errorf("filled pages %d", pages)
	}
}

func TestSkippedValuesLeaveTheTraceAsItIs(t *testing.T) {
	j := longKernels(t, 128)[0]
	want, _ := j.run(t, 1)
	for _, inst := range j.entry.Code() {
		j.skip = append(j.skip, strings.Contains(inst.Text, ".f32"))
	}
	got, _ := j.run(t, 1)
	if got.Buffers[2] == want.Buffers[2] {
		t.Error("the product was computed")
	}
	got.Buffers = want.Buffers
	expectSame(t, j.name, want, got)
}
