package workload_test

import (
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/internal/testenv"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/internal/frontend/cuda"
	"github.com/smfarm/smfarm/simcore/workload"
)

// useToolkit leaves the test only the toolkit of that nvcc, or with no name none.
func useToolkit(t *testing.T, nvcc string) {
	t.Helper()
	if nvcc != "" {
		nvcc = testenv.Tool(t, nvcc)
	}
	t.Setenv("SMFARM_NVCC", nvcc)
	t.Setenv("PATH", t.TempDir())
}

func rebundled(t *testing.T, w *workload.Workload) *workload.Workload {
	t.Helper()
	bundle, err := w.Bundle()
	if err == nil {
		w, err = workload.FromBundle(bundle)
	}
	if err != nil {
		t.Fatal(err)
	}
	return w
}

const (
	spillCase  = "testdata/machine/spill/m.yaml"
	wideCase   = "testdata/machine/wide-shared-loads/lds.yaml"
	atomicCase = "testdata/machine/shared-float-atomic/m.yaml"

	addLaunch = `kernel: add
grid: 1
block: 32
args: [{i32: 32}, {i32: 1}, {i32: 99}, {buffer: i32, count: 32, fill: 2}, {buffer: i32, count: 32, expect: {sum: 96}}, {buffer: i32, count: 1}]
`
)

// areClose allows for loops that count their trips in different ways.
func areClose(a, b int64) bool { return math.Abs(float64(a)/float64(b)-1) < 0.06 }

func TestMachineCodeCases(t *testing.T) {
	useToolkit(t, "nvcc12")
	cycles := func(path, variant string) int64 {
		r := simulate(t, with(t, load(t, path), workload.Software{Variant: variant}), design(t, "a100"))
		if r.Code != simcore.SASSCode || r.Status != simcore.OK {
			t.Fatalf("%s %s timed %s code: %s %s", path, variant, r.Code, r.Status, r.Reason)
		}
		return r.Cycles
	}
	// 64 warps make 32 trips of 108 local accesses.
	if capped, roomy := cycles(spillCase, ""), cycles(spillCase, "roomy"); capped < 64*32*108 || roomy >= capped {
		t.Errorf("the kernel that spills takes %d cycles, and the other %d", capped, roomy)
	}
	if plain, aligned := cycles(wideCase, ""), cycles(wideCase, "aligned"); !areClose(plain, aligned) {
		t.Errorf("the same two loads take %d and %d cycles", plain, aligned)
	}
	if float, integer := cycles(atomicCase, ""), cycles(atomicCase, "int"); float <= integer {
		t.Errorf("a loop of compare-and-swap takes %d cycles, and one atomic %d", float, integer)
	}
}

func TestLoweringWidensLoadsAndRanksNoSpill(t *testing.T) {
	useToolkit(t, "")
	a100 := design(t, "a100")
	plain, aligned := simulate(t, load(t, wideCase), a100), simulate(t, with(t, load(t, wideCase), workload.Software{Variant: "aligned"}), a100)
	if plain.Code != simcore.LoweredCode || !areClose(plain.Cycles, aligned.Cycles) {
		t.Errorf("%s code takes %d cycles, and with its alignment declared %d", plain.Code, plain.Cycles, aligned.Cycles)
	}
	if r := simulate(t, load(t, spillCase), a100); r.Status != simcore.Infeasible || !strings.Contains(r.Reason, "cannot price the spills") {
		t.Errorf("the kernel that spills is %s: %s", r.Status, r.Reason)
	}
	if r := simulate(t, with(t, load(t, spillCase), workload.Software{Variant: "roomy"}), a100); r.Status != simcore.OK {
		t.Errorf("the kernel that does not spill is %s: %s", r.Status, r.Reason)
	}
}

func TestWhichCodeIsTimed(t *testing.T) {
	for _, c := range []struct {
		nvcc, key, preset string
		warpSize          int
		want              simcore.Code
	}{
		{"nvcc12", "", "v100", 32, simcore.SASSCode},
		{"nvcc13", "", "h100", 32, simcore.SASSCode},
		{"", "", "h100", 32, simcore.LoweredCode},
		{"nvcc12", "", "h100", 16, simcore.LoweredCode},
		{"nvcc12", "", "k40", 32, simcore.LoweredCode},
		{"nvcc12", "", "reference", 32, simcore.PTXCode},
		{"nvcc12", "code: lowered", "h100", 32, simcore.LoweredCode},
		{"nvcc12", "code: SASS", "reference", 32, simcore.SASSCode},
	} {
		t.Run(c.nvcc+" "+c.key+" "+c.preset, func(t *testing.T) {
			useToolkit(t, c.nvcc)
			cfg := design(t, c.preset)
			cfg.WarpSize = c.warpSize
			w := load(t, manifest(t, "ptx: kernels.ptx\n"+addLaunch+c.key))
			if r := simulate(t, w, cfg); r.Code != c.want || r.Status != simcore.OK {
				t.Errorf("timed %s code, not %s: %s %s", r.Code, c.want, r.Status, r.Reason)
			}
			if report, err := w.CheckFor(t.Context(), cfg, nil); err != nil || report.Code != c.want {
				t.Errorf("check says %s code: %v", report.Code, err)
			}
		})
	}
}

func TestMachineCodeThatCannotBeHad(t *testing.T) {
	h100 := design(t, "h100")
	// The executor takes an operand of any type, and ptxas does not.
	refused := func(t *testing.T, key string) *workload.Workload {
		path := manifest(t, "ptx: loose.ptx\ngrid: 1\nblock: 32\n"+key)
		write(t, filepath.Dir(path), "loose.ptx", ".version 7.0\n.target sm_70\n.address_size 64\n.entry k() { .reg .f32 %f; add.s32 %f, %f, 1; ret; }")
		return load(t, path)
	}
	wantError := func(t *testing.T, w *workload.Workload, parts ...string) {
		t.Helper()
		_, err := w.Trace(t.Context(), h100)
		for _, part := range parts {
			if !input.IsBad(err) || !strings.Contains(err.Error(), part) {
				t.Errorf("got %v, want %q", err, part)
			}
		}
	}
	t.Run("no toolkit", func(t *testing.T) {
		useToolkit(t, "")
		wantError(t, refused(t, "code: sass"), "m.yaml:4", "code: lowered", "install the CUDA toolkit")
		if report, err := refused(t, "").CheckFor(t.Context(), h100, nil); err != nil || !strings.Contains(report.CodeNote, "lowered PTX, since ptxas is neither") {
			t.Errorf("check says %q: %v", report.CodeNote, err)
		}
	})
	t.Run("refused", func(t *testing.T) {
		useToolkit(t, "nvcc12")
		wantError(t, refused(t, "code: sass"), "code: lowered", "ptxas says")
		w := refused(t, "")
		if notes := strings.Join(traceOf(t, w, h100).Notes(), "\n"); !strings.Contains(notes, "lowered PTX") || !strings.Contains(notes, "ptxas says") {
			t.Errorf("the notes are %q", notes)
		}
		w, err := w.Assembled(t.Context(), maps.All(map[simcore.Config]workload.Software{h100: {}}))
		if err != nil || !strings.Contains(w.WhyLowered(), "ptxas says") || simulate(t, rebundled(t, w), h100).Code != simcore.LoweredCode {
			t.Errorf("a campaign does not time lowered code: %v", err)
		}
	})
}

// As machine code the kernel has more instructions, and passes a limit that its PTX keeps.
func TestMachineCodeThatFailsWhenItRuns(t *testing.T) {
	useToolkit(t, "nvcc12")
	a100 := design(t, "a100")
	ptx, err := filepath.Abs("testdata/machine/spill/k.ptx")
	if err != nil {
		t.Fatal(err)
	}
	text := fmt.Sprintf(`{ptx: %q, kernel: roomy, grid: 1, block: 32, limits: {block_instructions: 3500},
		args: [{buffer: f32, count: 256*32}, {buffer: f32, count: 32}, {i32: 32}]}`, ptx)
	capped := workload.Software{Registers: 32}
	w := load(t, write(t, t.TempDir(), "m.yaml", text))
	if notes := strings.Join(traceOf(t, with(t, w, capped), a100).Notes(), "\n"); !strings.Contains(notes, "machine code cannot be had") {
		t.Errorf("the notes are %q", notes)
	}
	if w, err = w.Assembled(t.Context(), maps.All(map[simcore.Config]workload.Software{a100: capped})); err != nil {
		t.Fatal(err)
	}
	_, err = with(t, w, capped).Trace(t.Context(), a100)
	lowered := w.LoweredAfter(err)
	if lowered == nil {
		t.Fatalf("one design of a campaign fell back by itself: %v", err)
	}
	if r := simulate(t, lowered, a100); r.Code != simcore.LoweredCode || lowered.Hash() == w.Hash() {
		t.Errorf("the campaign times %s code, under the hash %s", r.Code, lowered.Hash())
	}
}

func TestRegistersAxisAssemblesAgainAndWorkersNeedNoToolkit(t *testing.T) {
	useToolkit(t, "nvcc12")
	a100 := design(t, "a100")
	settings := []workload.Software{{Variant: "roomy"}, {Variant: "roomy", Registers: 40}, {Variant: "roomy", Registers: 8}}
	loaded := load(t, spillCase)
	w, err := loaded.Assembled(t.Context(), func(yield func(simcore.Config, workload.Software) bool) {
		for _, s := range settings {
			if !yield(a100, s) {
				return
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	if w.Hash() != loaded.Hash() || w.Identity().BundleHash() == loaded.Identity().BundleHash() {
		t.Error("listings must change the hash of the bundle, and not that of the workload")
	}

	useToolkit(t, "")
	worker := rebundled(t, w)
	if worker.Identity().BundleHash() != w.Identity().BundleHash() {
		t.Error("the bundle has another identity")
	}
	var results []simcore.Result
	for _, s := range settings {
		results = append(results, simulate(t, with(t, worker, s), a100))
	}
	free, capped, starved := results[0], results[1], results[2]
	if capped.Code != simcore.SASSCode || capped.Cycles <= free.Cycles || capped.BlocksPerSM <= free.BlocksPerSM {
		t.Errorf("40 registers must give more warps, and spills:\n%+v\n%+v", free, capped)
	}
	if starved.Status != simcore.Infeasible {
		t.Errorf("8 registers are %s", starved.Status)
	}
	if _, err := worker.Trace(t.Context(), design(t, "v100")); !input.IsBad(err) {
		t.Errorf("a design that the campaign lacks gives %v", err)
	}
}

func TestToolkitIsPartOfTheIdentityButNotOfABuiltin(t *testing.T) {
	h100 := design(t, "h100")
	own, lowered, builtin := map[string]bool{}, map[string]bool{}, map[string]bool{}
	cycles := map[int64]bool{}
	for _, nvcc := range []string{"", "nvcc12", "nvcc13"} {
		useToolkit(t, nvcc)
		own[load(t, wideCase).Hash()] = true
		lowered[load(t, manifest(t, "code: lowered\nptx: kernels.ptx\n"+addLaunch)).Hash()] = true
		for _, s := range []workload.Software{{}, {Registers: 64}} {
			w := with(t, load(t, "nbody"), s)
			r := simulate(t, w, h100)
			if builtin[w.Hash()], cycles[r.Cycles] = true, true; r.Code != simcore.SASSCode {
				t.Errorf("with %q a built-in is timed as %s code", nvcc, r.Code)
			}
		}
		spilling := simulate(t, with(t, load(t, "nbody"), workload.Software{Registers: 24}), h100)
		if (spilling.Status == simcore.OK) != (nvcc != "") {
			t.Errorf("with %q a built-in with too few registers is %s: %s", nvcc, spilling.Status, spilling.Reason)
		}
	}
	if len(own) != 3 || len(lowered) != 1 || len(builtin) != 2 || len(cycles) != 1 {
		t.Errorf("three machines give the hashes %v, %v and %v, and the cycles %v", own, lowered, builtin, cycles)
	}
}

func TestCubin(t *testing.T) {
	useToolkit(t, "nvcc12")
	toolkit, err := cuda.FindToolkit()
	if err != nil {
		t.Fatal(err)
	}
	ptx, err := os.ReadFile("testdata/kernels.ptx")
	if err != nil {
		t.Fatal(err)
	}
	cubin, _, err := toolkit.Assemble(t.Context(), ptx, cuda.Target{Arch: 80, Entries: []string{"add"}})
	if err != nil {
		t.Fatal(err)
	}
	text, err := toolkit.Disassemble(t.Context(), cubin)
	if err != nil {
		t.Fatal(err)
	}
	a100 := design(t, "a100")
	want := simulate(t, load(t, manifest(t, "ptx: kernels.ptx\n"+addLaunch)), a100)
	var workloads []*workload.Workload
	for _, content := range [][]byte{cubin, text} {
		path := manifest(t, "cubin: k.cubin\n"+addLaunch)
		write(t, filepath.Dir(path), "k.cubin", string(content))
		workloads = append(workloads, load(t, path))
		useToolkit(t, "") // neither a listing nor a bundle needs it
	}
	for _, w := range workloads {
		w = rebundled(t, w)
		mustPass(t, w)
		if got := simulate(t, w, a100); got.Code != simcore.SASSCode || got.Cycles != want.Cycles {
			t.Errorf("the cubin takes %d cycles as %s code, and its PTX %d", got.Cycles, got.Code, want.Cycles)
		}
	}
}
