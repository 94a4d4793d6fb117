package workload_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/internal/trace"
	public "github.com/smfarm/smfarm/simcore/trace"
	"github.com/smfarm/smfarm/simcore/workload"
)

var shapes = []trace.Shape{
	{WarpSize: 32, Lowering: true, SharedBanks: 32, L1BankBytes: 4, L1TagBanks: 4},
	{WarpSize: 32, SharedBanks: 16, L1BankBytes: 8, L1TagBanks: 1},
}

// sameAsExecuted records a workload with and without shortcuts, compares all that a model can read
// of the two, and returns the first.
func sameAsExecuted(t *testing.T, w *workload.Workload, shape trace.Shape) *trace.Trace {
	t.Helper()
	got, err := w.Record(t.Context(), shape, false)
	want, wantErr := w.Record(t.Context(), shape, true)
	if err != nil || wantErr != nil {
		t.Fatalf("with shortcuts: %v\nwithout: %v", err, wantErr)
	}
	if got.Lines != want.Lines || got.LocalLines != want.LocalLines || got.CodeLines != want.CodeLines ||
		got.OrderDependent != want.OrderDependent || len(got.Launches) != len(want.Launches) {
		t.Fatalf("lines %d, want %d; local lines %d, want %d", got.Lines, want.Lines, got.LocalLines, want.LocalLines)
	}
	var gotReader, wantReader trace.BlockReader
	for i := range want.Launches {
		g, w := &got.Launches[i], &want.Launches[i]
		if g.Geometry != w.Geometry || g.Total != w.Total || g.Barriers != w.Barriers || g.ReadSectors != w.ReadSectors || !slices.Equal(g.Copied, w.Copied) {
			t.Fatalf("launch %d: %+v, %d sectors read\nwant %+v, %d", i, g.Total, g.ReadSectors, w.Total, w.ReadSectors)
		}
		executedKind := map[int]int{}
		for block := range w.GridBlocks {
			if kind, seen := executedKind[got.BlockKind(g, block)]; seen && kind != want.BlockKind(w, block) {
				t.Fatalf("launch %d: block %d is of one kind with a block that differs", i, block)
			}
			executedKind[got.BlockKind(g, block)] = want.BlockKind(w, block)
			if *got.BlockCounts(g, block) != *want.BlockCounts(w, block) {
				t.Fatalf("launch %d, block %d: %+v, want %+v", i, block, got.BlockCounts(g, block), want.BlockCounts(w, block))
			}
			gotWarps := gotReader.Read(got, g, block)
			for warp, work := range wantReader.Read(want, w, block) {
				gotOps, gotWords := unpack(got, gotWarps[warp])
				wantOps, wantWords := unpack(want, work)
				if !slices.Equal(gotOps, wantOps) || !slices.Equal(gotWords, wantWords) {
					t.Fatalf("launch %d, block %d, warp %d differs: %d instructions and %d words, want %d and %d",
						i, block, warp, len(gotOps), len(gotWords), len(wantOps), len(wantWords))
				}
			}
			if !slices.EqualFunc(gotReader.Accesses(got, g, block, nil), wantReader.Accesses(want, w, block, nil), func(a, b trace.Access) bool {
				return a.Line == b.Line && a.Header == b.Header && a.Warp == b.Warp && a.Position == b.Position && got.Ops[a.Op].Inst == want.Ops[b.Op].Inst
			}) {
				t.Fatalf("launch %d, block %d has other accesses", i, block)
			}
		}
	}
	return got
}

// unpack returns a warp's instructions, and the part of its stream that they use.
func unpack(t *trace.Trace, w trace.WarpWork) (ops []trace.Op, words []uint32) {
	used := 0
	for _, index := range w.Path[:slices.Index(w.Path, 0)] {
		op := t.Ops[index]
		if ops = append(ops, op); op.Class == trace.Barrier || op.Space != trace.NoSpace {
			used += 1 + trace.Header(w.Stream[used]).Lines()
		}
	}
	return ops, w.Stream[:used]
}

const shortcutBuffers = `
ptx: shortcuts.ptx
buffers:
  table: {type: i32, count: 40000, fill: random, min: 0, max: 64}
  in: {type: f32, count: 262144, fill: random}
  out: {type: f32, count: 524288}
`

func shortcut(kernel, grid, block string, n int) string {
	return fmt.Sprintf("kernel: %s, grid: %s, block: %s, args: [{i32: %d}, table, in, out]", kernel, grid, block, n)
}

func launching(t *testing.T, steps ...string) *workload.Workload {
	t.Helper()
	return load(t, manifest(t, shortcutBuffers+"launches: [{"+strings.Join(steps, "}, {")+"}]"))
}

func TestShortcutsGiveTheExecutedTrace(t *testing.T) {
	const executed = 0
	for _, c := range []struct {
		kernel, grid, block string
		n                   int
		templates           int // at most
		loops               bool
	}{
		{"tail", "100", "96", 9001, 3, false},
		{"tail", "100", "20", 2000, 8, false}, // blocks start at eight places in a line
		{"odd_block", "[10, 7]", "64", 0, 2, false},
		{"odd_block", "[10, 7]", "64", 37, 3, false},
		{"odd_block", "[10, 7]", "64", 69, 2, false},
		{"odd_trip", "9", "96", 57, 1, true},
		{"trips_by_block", "120", "64", 20, 20, true},
		{"trips_by_lane", "6", "64", 400, 6, true},
		{"trips_from_data", "[12, 9]", "64", 0, 12, true},
		{"gather", "8", "64", 0, 8, false},
		{"gather", "100", "64", 0, executed, false},
		{"branch_on_data", "100", "64", 0, executed, false},
		{"chain", "8", "64", 0, executed, false},
		{"through_shared", "8", "64", 0, executed, false},
		{"grid_stride", "14", "128", 100_003, 3, true},
		{"backward", "9", "96", 50_000, 12, true},
		{"stencil", "[4, 16, 5]", "[32, 8]", 128, 27, false},
		{"stencil", "[3, 10, 3]", "[32, 8]", 77, 90, false},
		{"flat_stencil", "720", "64", 96, 40, false},
		{"causal", "[8, 8]", "[16, 16]", 200, 8, true},
		{"persistent", "5", "64", 13, 5, true},
		{"nested", "4", "64", 60, 1, true},
		{"hashed", "12", "64", 5, 12, false},
		{"wrapping", "20", "32", 64, 20, true},
		{"quadratic", "[3, 3]", "64", 30, 9, false},
		{"producer", "10", "64", 40, 1, false},
		{"local_array", "10", "64", 30, 3, false},
	} {
		t.Run(c.kernel, func(t *testing.T) {
			w := launching(t, shortcut(c.kernel, c.grid, c.block, c.n))
			for _, shape := range shapes {
				l := sameAsExecuted(t, w, shape).Launches[0]
				loops := slices.ContainsFunc(l.Templates, func(t trace.Template) bool { return t.Loops != nil })
				if n := len(l.Templates); n > c.templates || n == 0 && c.templates != executed || loops != c.loops {
					t.Errorf("%d templates, want at most %d; loops: %v", n, c.templates, loops)
				}
			}
		})
	}
}

func TestShortcutsOnRandomShapes(t *testing.T) {
	kernels := strings.Fields("tail odd_block odd_trip trips_by_block trips_by_lane grid_stride backward stencil flat_stencil causal nested wrapping")
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 0))
		kernel, shape, n := kernels[seed%uint64(len(kernels))], shapes[r.IntN(2)], 2+r.IntN(60)
		grid, block := fmt.Sprint(1+r.IntN(30)), fmt.Sprint(1+r.IntN(130))
		switch shape.WarpSize = 8 << r.IntN(4); kernel {
		case "stencil", "causal", "odd_block":
			grid, block = fmt.Sprintf("[%d, %d, 2]", 1+r.IntN(6), 1+r.IntN(6)), fmt.Sprintf("[%d, %d]", 1+r.IntN(33), 1+r.IntN(6))
		case "tail", "grid_stride", "backward":
			n = r.IntN(20000)
		}
		step := shortcut(kernel, grid, block, n)
		t.Run(fmt.Sprint(step, " warp ", shape.WarpSize), func(t *testing.T) { sameAsExecuted(t, launching(t, step), shape) })
	}
}

func TestBuiltinsGiveTheExecutedTrace(t *testing.T) {
	for _, name := range workload.Builtins() {
		t.Run(name, func(t *testing.T) {
			tr := sameAsExecuted(t, loadSmall(t, name), shapes[0])
			for _, l := range tr.Launches {
				if !slices.Contains(workload.ShortBuiltins(), name) && l.Templates == nil {
					t.Errorf("%s was executed", l.Kernel)
				}
			}
		})
	}
}

// The first launch's values are put off, until the last takes its branches from a copy of them.
func TestValuesAreComputedOnceAddressesNeedThem(t *testing.T) {
	workload.TreatAllAsLarge(t)
	w := load(t, manifest(t, `
ptx: shortcuts.ptx
block: 64
buffers:
  a: {type: f32, count: 1048576, fill: random}
  b: {type: f32, count: 1048576}
  c: {type: f32, count: 1048576, fill: 0.25}
launches:
  - {kernel: tail, grid: 30, args: [{i32: 1900}, a, a, b]}
  - swap: [a, b]
  - copy: [a, c]
  - reset: [a]
  - write: {to: {buffer: c, offset: 70}, count: 100, fill: 0}
  - swap: [a, c]
  - {kernel: branch_on_data, grid: 8, args: [{i32: 0}, a, a, b]}
`))
	if l := sameAsExecuted(t, w, shapes[0]).Launches[1]; l.Total.StoreSectors < 30 {
		t.Errorf("%d sectors were stored, though half of the doubled values pass the test", l.Total.StoreSectors)
	}
}

// The hashed addresses are found by executing the slice of every block, whose stores wait until the last launch needs them.
func TestOnlyTheSliceOfUnlikeBlocksIsExecuted(t *testing.T) {
	workload.TreatAllAsLarge(t)
	w := launching(t, shortcut("hashed", "200", "64", 5), "kernel: branch_on_data, grid: 12, block: 256, args: [{i32: 0}, table, out, in]")
	if l := sameAsExecuted(t, w, shapes[0]).Launches; l[0].Templates != nil || l[1].Total.StoreSectors == 0 {
		t.Errorf("%d templates; %d sectors stored after them", len(l[0].Templates), l[1].Total.StoreSectors)
	}
}

func TestRepeatedLaunchesAreStoredOnce(t *testing.T) {
	step := func(from, to string) string {
		return "{kernel: tail, grid: 300, block: 32, args: [{i32: 9000}, table, " + from + ", " + to + "]}"
	}
	w := launching(t, "repeat: 3, launches: ["+step("in", "out")+", "+step("out", "in")+"]")
	once := sameAsExecuted(t, launching(t, "launches: ["+step("in", "out")+", "+step("out", "in")+"]"), shapes[0])
	thrice := sameAsExecuted(t, w, shapes[0])
	if thrice.Bytes() > once.Bytes()*5/4 {
		t.Errorf("three rounds take %d bytes, and one %d", thrice.Bytes(), once.Bytes())
	}
	var decoded public.Trace
	data, err := public.New(thrice).MarshalBinary()
	if err = cmp.Or(err, decoded.UnmarshalBinary(data)); err != nil {
		t.Fatal(err)
	}
	cfg := design(t, "a100")
	got, err := simcore.Run(t.Context(), cfg, &decoded)
	want, wantErr := simcore.Run(t.Context(), cfg, public.New(thrice))
	if err != nil || wantErr != nil || got.Cycles != want.Cycles || got.Cycles == 0 {
		t.Errorf("%d cycles from the disk, %d from memory; %v", got.Cycles, want.Cycles, cmp.Or(err, wantErr))
	}
}

func TestShortenedLoopsKeepTheirBarriers(t *testing.T) {
	tr := sameAsExecuted(t, launching(t, shortcut("odd_trip", "3", "96", 57)), shapes[0])
	l, keep := &tr.Launches[0], []int{2, 3}
	want := tr.BlockCounts(l, 2).Instructions
	for i, loop := range tr.Loops(l, 2) {
		want -= int64(loop.Trips-keep[i]) * loop.Instructions
	}
	var r trace.BlockReader
	var got, lines int64
	barriers := map[int]bool{}
	for _, work := range r.ReadPart(tr, l, 2, keep) {
		ops, words := unpack(tr, work)
		got += int64(len(ops))
		waits := len(slices.DeleteFunc(slices.Clone(ops), func(op trace.Op) bool { return op.Class != trace.Barrier }))
		barriers[waits] = true
		lines += int64(len(words) - len(slices.DeleteFunc(ops, func(op trace.Op) bool { return op.Space == trace.NoSpace })) - waits)
	}
	if got != want || 2*want > tr.BlockCounts(l, 2).Instructions || len(barriers) != 1 || lines != int64(len(r.Accesses(tr, l, 2, keep))) {
		t.Errorf("%d instructions, want %d; barriers of the warps %v; loops %+v", got, want, barriers, tr.Loops(l, 2))
	}
}

// Faults and endless loops are found in blocks and trips that are never executed.
func TestMistakesAtLargeSizes(t *testing.T) {
	const large = "ptx: shortcuts.ptx\nbuffers: {table: {type: i32, count: 1}, in: {type: f32, count: %s}, out: {type: f32, count: 1e9}}\nlaunches: [{%s}]"
	for want, text := range map[string]string{
		`thread (255,0,0) of block (999999,0,0) reads 4 bytes out of bounds`: fmt.Sprintf(large, "256e6 - 1", shortcut("tail", "1e6", "256", 256e6)),
		`reads 4 bytes out of bounds at offset 400000000 of buffer "in"`:     fmt.Sprintf(large, "1e8", shortcut("grid_stride", "1000", "256", 1e8)),
		"is still running at the limit":                                      "ptx: kernels.ptx\nkernel: spin\ngrid: 1000\nblock: 256",
		"pass the limit of 32 GiB":                                           fmt.Sprintf(large, "1e12", shortcut("tail", "1", "32", 1)),
		"with a grid of 2000000000 blocks":                                   fmt.Sprintf(large, "1e9", shortcut("tail", "2e9", "32", 1)),
		"addresses or branches depend on what an earlier step computes, so every launch before must be executed": fmt.Sprintf(large, "1e9",
			"repeat: 40, "+shortcut("grid_stride", "1000", "256", 9e8)+"}, {kernel: branch_on_data, grid: 1, block: 32, args: [{i32: 0}, table, out, in]"),
	} {
		if _, err := load(t, manifest(t, text)).Record(t.Context(), shapes[0], false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v\nwant %s", err, want)
		}
	}
}
