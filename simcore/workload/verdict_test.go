package workload_test

import (
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/workload"
)

// fixedGrid adds 10 to each element of a, but only in blocks of at least 32 threads: its grid does not follow the block.
const fixedGrid = `
ptx: kernels.ptx
kernel: add
vars: {n: 8448, block_size: 32, step: 10}
grid: n / 32
block: block_size
registers: 16
buffers:
  a: {type: i32, count: n, EXPECT}
  flag: {type: i32, count: 1}
args: [{i32: n}, {i32: step}, {i32: 0}, a, a, flag]
variants: {wrong: {vars: {step: 9}}, right: {block: 64}}
`

func TestWrongAnswersAreInfeasible(t *testing.T) {
	const sum, first, none = "expect: {sum: 10 * n}", "expect: {values: [10]}", "fill: zero"
	const differ = "with blocks of 16 threads, the results differ from those of the manifest as written: in a, element 4224 is 0, not 10"
	for _, c := range []struct {
		expect   string
		software workload.Software
		want     string
	}{
		{sum, workload.Software{Variant: "wrong"}, "the results are wrong: in a, sum is 76032, expected 84480"},
		{sum, workload.Software{Variant: "wrong", Registers: 32}, "the results are wrong"},
		{"expect: {sum: 8448 * step + 0 * n}", workload.Software{Vars: "n=8480"}, "the results are wrong"},
		{sum, workload.Software{Variant: "right"}, ""},
		{sum, workload.Software{BlockSize: 16}, "with blocks of 16 threads, the results are wrong"},
		{sum, workload.Software{BlockSize: 64}, ""},
		{first, workload.Software{BlockSize: 16}, differ},
		{first, workload.Software{BlockSize: 64}, ""},
		{none, workload.Software{BlockSize: 16}, differ},
		{none, workload.Software{BlockSize: 64}, ""},
		{none, workload.Software{Variant: "wrong", BlockSize: 64}, ""}, // it is held to its own outputs
	} {
		for _, mode := range []string{"all", "replayed"} {
			w := load(t, manifest(t, strings.Replace(fixedGrid, "EXPECT", c.expect, 1)+"execute: "+mode))
			r := simulate(t, with(t, w, c.software), design(t, "h100"))
			if (r.Status == simcore.Infeasible) != (c.want != "") || !strings.HasPrefix(r.Reason, c.want) {
				t.Errorf("%s, %+v, execute: %s: got %s %q, want %q", c.expect, c.software, mode, r.Status, r.Reason, c.want)
			}
		}
	}
}

func TestAnotherWarpSizeIsHeldToTheManifestAsWritten(t *testing.T) {
	cfg := design(t, "h100")
	cfg.WarpSize = 16
	for _, mode := range []string{"all", "replayed"} {
		path := manifest(t, "{ptx: lane.ptx, grid: 1, block: 32, args: [{buffer: u32, count: 32}], execute: "+mode+"}")
		write(t, strings.TrimSuffix(path, "m.yaml"), "lane.ptx", `.version 8.0
.target sm_70
.address_size 64
.visible .entry lane(.param .u64 out) {
	.reg .b32 %r<2>; .reg .b64 %rd<2>;
	ld.param.u64 %rd0, [out]; mov.u32 %r0, %tid.x; sub.u32 %r1, 31, %r0;
	mad.wide.u32 %rd1, %r0, 4, %rd0; st.global.u32 [%rd1], %r0;
	mad.wide.u32 %rd0, %r1, 4, %rd0; ld.global.u32 %r1, [%rd0]; // with no barrier, so only within a warp
	st.global.u32 [%rd1], %r1; ret;
}`)
		if r := simulate(t, load(t, path), cfg); !strings.Contains(r.Reason, "with warps of 16 lanes") || !strings.Contains(r.Reason, "element 0 is 0, not 31") {
			t.Errorf("execute: %s: got %s %q", mode, r.Status, r.Reason)
		}
	}
}

func TestVerifyRefusesAManifestThatMissesItsExpect(t *testing.T) {
	dir, cfg := t.TempDir(), design(t, "h100")
	for _, mode := range []string{"all", "replayed"} {
		for sum, wrong := range map[string]bool{"10 * n": false, "n": true} {
			path := manifest(t, strings.Replace(fixedGrid, "EXPECT", "expect: {sum: "+sum+"}", 1)+"execute: "+mode)
			for range 2 { // the second time from the disk
				w := load(t, path)
				w.CacheIn(dir)
				if err := w.Verify(t.Context(), cfg); input.IsBad(err) != wrong || !wrong && err != nil {
					t.Errorf("a sum of %s, execute: %s: got %v", sum, mode, err)
				}
				if r := simulate(t, w, cfg); r.Status != simcore.OK {
					t.Errorf("sim can no longer time it: %s", r.Reason)
				}
			}
		}
	}
}
