package workload_test

import (
	"strings"
	"testing"

	"github.com/smfarm/smfarm/simcore/workload"
)

// Two launches of 4,000 blocks. The second doubles the first's results, so only some of those are needed.
const twoStages = `
ptx: shortcuts.ptx
vars: {n: 256000, first: n, second: n, from: 0}
buffers:
  in: {type: f32, count: n + 1, fill: iota}
  between: {type: f32, count: n}
  out: {type: f32, count: n EXPECT}
grid: GRID
block: 64
launches:
  - {kernel: tail, args: [{i32: first}, in, {buffer: in, offset: from}, between]}
  - {kernel: tail, args: [{i32: second}, in, between, out]}
variants:
  same: {vars: {second: n + 0}, block: 128}
  short: {vars: {second: n - 1}}
  shifted: {vars: {from: 1}}
`

func TestLargeWorkloadsAreJudgedByASample(t *testing.T) {
	workload.TreatAllAsLarge(t)
	const (
		sum    = ", expect: {sum: 2 * n * (n - 1), tolerance: 1e-7}"
		values = ", expect: {values: [0, 4, 8]}"
		scaled = "n / block.x"
		fixed  = "4000 + 0 * block.x" // so that smaller blocks compute only a part
	)
	for _, c := range []struct {
		expect, grid string
		settings     workload.Software
		want         string
	}{
		{"", scaled, workload.Software{BlockSize: 128}, ""},
		{"", fixed, workload.Software{BlockSize: 32}, "differ from those of the manifest as written: in between, element 128000 is 0, not 256000"},
		{values, fixed, workload.Software{BlockSize: 32}, "in out, element 128000 is 0, not 512000"},
		{values, scaled, workload.Software{Variant: "same"}, ""},
		{values, scaled, workload.Software{Variant: "shifted"}, "the results are wrong: in out, element 0 is 4, expected 0"},
		{sum, scaled, workload.Software{Variant: "same", BlockSize: 32}, ""},
		{sum, scaled, workload.Software{Variant: "short"}, "the results are wrong: in out, sum is"},
		{sum, scaled, workload.Software{Variant: "shifted", BlockSize: 32}, "the results are wrong: in out, sum is"},
	} {
		text := strings.NewReplacer(" EXPECT", c.expect, "GRID", c.grid).Replace(twoStages)
		got := traceOf(t, with(t, load(t, manifest(t, text)), c.settings), design(t, "a100")).Recorded().Infeasible
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%+v%s: got %q, want %q", c.settings, c.expect, got, c.want)
		}
	}
}

// Computing every value of this product would take minutes.
func TestARealSizeIsJudgedQuickly(t *testing.T) {
	w := load(t, manifest(t, "ptx: large.ptx"+realSizes["sgemm_4096"]))
	got := traceOf(t, with(t, w, workload.Software{BlockSize: 128}), design(t, "a100")).Recorded().Infeasible
	if !strings.Contains(got, "differ from those of the manifest as written") {
		t.Errorf("blocks of 16 x 8 threads fill half of each tile, but the verdict is %q", got)
	}
}

func TestOtherVarsNeedNoValuesToBeTimed(t *testing.T) {
	text := strings.NewReplacer(" EXPECT", ", expect: {sum: 2 * n * (n - 1)}", "GRID", "n / block.x").Replace(twoStages)
	w, cfg := with(t, load(t, manifest(t, text)), workload.Software{Vars: workload.Vars("").With("n", 1e8)}), design(t, "a100")
	if reason := traceOf(t, w, cfg).Recorded().Infeasible; reason != "" {
		t.Error(reason)
	}
	if err := w.Verify(t.Context(), cfg); err == nil || !strings.Contains(err.Error(), "checking a sum takes every value, and buffers of 1144 MiB") {
		t.Errorf("a campaign gets %v", err)
	}
}
