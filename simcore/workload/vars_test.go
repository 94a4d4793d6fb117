package workload_test

import (
	"strings"
	"testing"

	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/workload"
)

// sized adds 10 to each of n elements. Only the sum that b expects is a formula.
const sized = `ptx: kernels.ptx
kernel: add
vars: {n: 128, total: 10 * n, step: 10, blocks: n / 32}
grid: blocks + 0 * block.x
block: 32
buffers:
  a: {type: i32, count: n, expect: {sum: 0}}
  b: {type: i32, count: n, expect: {sum: total, weighted: 82560}}
  flag: {type: i32, count: 1}
args: [{i32: n}, {i32: step}, {i32: 0}, a, b, flag]
variants: {wrong: {vars: {step: 9}}}
`

func size(n float64) workload.Vars { return workload.Vars("").With("n", n) }

func TestVarsChangeTheWorkAsAnEditWould(t *testing.T) {
	w, cfg := load(t, manifest(t, sized)), design(t, "a100")
	set, edited := with(t, w, workload.Software{Vars: size(4096)}), load(t, manifest(t, strings.Replace(sized, "n: 128", "n: 4096", 1)))
	got, err := simcore.Run(t.Context(), cfg, traceOf(t, set, cfg))
	want, _ := simcore.Run(t.Context(), cfg, traceOf(t, edited, cfg))
	if err != nil || got.Cycles != want.Cycles || got.WarpInstructions != want.WarpInstructions {
		t.Errorf("got %d cycles, %v; want %d", got.Cycles, err, want.Cycles)
	}
	if own := traceOf(t, w, cfg); own.WarpInstructions()*32 != traceOf(t, set, cfg).WarpInstructions() {
		t.Errorf("the manifest as written has %d instructions", own.WarpInstructions())
	}
	if set.Hash() == w.Hash() || set.Hash() != w.Identity().Hash(workload.Software{Vars: size(4096)}) {
		t.Error("the vars are no part of the hash")
	}
	if report := mustPass(t, set); report.Buffers[0].Expected || !report.Buffers[1].Expected {
		t.Errorf("only the formula should be compared: %+v", report.Buffers)
	}
	if report := mustPass(t, with(t, w, workload.Software{Vars: size(128)})); !report.Buffers[0].Expected {
		t.Error("the manifest's own value lost an expect")
	}
}

func TestWrongKernelsStayInfeasibleUnderOtherVars(t *testing.T) {
	w, cfg := load(t, manifest(t, strings.Replace(sized, "sum: total", "sum: 1280", 1))), design(t, "a100")
	for _, c := range []struct {
		software workload.Software
		want     simcore.Status
	}{
		{workload.Software{}, simcore.OK},
		{workload.Software{BlockSize: 64}, simcore.OK},
		{workload.Software{BlockSize: 16}, simcore.Infeasible}, // which computes half of b
		{workload.Software{Variant: "wrong"}, simcore.Infeasible},
	} {
		c.software.Vars = size(256)
		if r, err := simcore.Run(t.Context(), cfg, traceOf(t, with(t, w, c.software), cfg)); err != nil || r.Status != c.want {
			t.Errorf("%+v is %s (%s), %v; want %s", c.software, r.Status, r.Reason, err, c.want)
		}
	}
}
