package cost_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/cost"
	"github.com/smfarm/smfarm/simcore/preset"
)

func chip(t *testing.T, name string) simcore.Config {
	t.Helper()
	p, err := preset.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	return p.Config
}

// busy is one second of a little of everything.
var busy = simcore.Result{Status: simcore.OK, Seconds: 1, ActiveSMs: 1, Events: simcore.Events{
	WarpInstructions: 1e10, FP32Lanes: 1e11, IntLanes: 1e11, Operands: 1e12, L1Passes: 1e9, L2Bytes: 1e10, DRAMReadBytes: 1e10,
}}

func freeParameters(t *testing.T, m *cost.Model) (names []string) {
	h100 := chip(t, "h100")
	for _, p := range simcore.Parameters() {
		if m.IsFree(p, h100) {
			names = append(names, p.Name)
		}
	}
	return names
}

func TestFreeParametersAreFoundByProbing(t *testing.T) {
	free := freeParameters(t, cost.Default())
	for name := range strings.FieldsSeq("dram_latency dram_efficiency register_unit perfect_icache kernel_launch_cycles process_nm base_clock_mhz") {
		if !slices.Contains(free, name) {
			t.Errorf("%s is not found to be free", name)
		}
	}
	// fetch_group has a cost only under a policy that the preset does not use.
	for name := range strings.FieldsSeq(`schedulers policy fetch_group dual_issue warp_slots register_file simd_width alu_latency fp32_pool
		int_pipeline tensor_fmas l1_kb unified_l1 sm_count clock_mhz l2_kb l2_latency dram_gbps`) {
		if slices.Contains(free, name) {
			t.Errorf("%s is free", name)
		}
	}
	m, err := load(t, "area_um2: {operand_collector: 0}")
	if err != nil || !slices.Contains(freeParameters(t, m), "operand_collectors") {
		t.Errorf("a parameter whose only coefficient is 0 is not free (%v)", err)
	}
}

func TestTheBetterValueOfAPricedParameterTakesMoreArea(t *testing.T) {
	m := cost.Default()
	free := freeParameters(t, m)
	worseAndBetter := map[string][2]string{
		"policy": {"lrr", "gto"}, "int_pipeline": {"half", "separate"}, "unified_l1": {"true", "false"},
		"l1_usable": {"0.5", "1"}, "l1_bank_bytes": {"8", "4"},
	}
	for _, p := range simcore.Parameters() {
		if slices.Contains(free, p.Name) {
			continue
		}
		worse := chip(t, "h100")
		worse.Policy = simcore.TwoLevel // so that fetch_group matters
		better := worse
		var err error
		if values, ok := worseAndBetter[p.Name]; ok {
			err = input.Join(p.SetText(&worse, values[0]), p.SetText(&better, values[1]))
		} else {
			low := max(1, p.Number(&worse))
			if 2*low > p.Max {
				low = math.Floor(p.Max / 2)
			}
			err = input.Join(p.SetNumber(&worse, low), p.SetNumber(&better, max(1, 2*low)))
		}
		if err != nil {
			t.Fatal(err)
		}
		if p.Unit == "cycles" {
			worse, better = better, worse
		}
		if a, b := m.Area(worse).Chip, m.Area(better).Chip; b <= a {
			t.Errorf("%s from %s to %s takes the area from %v to %v", p.Name, p.Text(&worse), p.Text(&better), a, b)
		}
	}
}

func TestSpeedCostsPower(t *testing.T) {
	for name, value := range map[string]string{
		"clock_mhz": "2400", "alu_latency": "2", "warp_slots": "128", "simd_width": "64", "sm_count": "200",
		"dram_gbps": "6000", "register_file": "131072", "l1_kb": "512", "fp32_pool": "4",
	} {
		base := chip(t, "h100")
		changed := base
		if err := changed.Set(name, value); err != nil {
			t.Fatal(err)
		}
		if a, b := cost.Default().Energy(base, &busy).Watts, cost.Default().Energy(changed, &busy).Watts; b <= a {
			t.Errorf("%s=%s takes the power for the same work from %v to %v", name, value, a, b)
		}
	}
}

func TestCostIsFiniteAtTheEndsOfEveryRange(t *testing.T) {
	for _, p := range simcore.Parameters() {
		for _, value := range []float64{p.Min, p.Max} {
			cfg := chip(t, "k40")
			if err := p.SetNumber(&cfg, value); err != nil {
				t.Fatal(err)
			}
			area, energy := cost.Default().Area(cfg), cost.Default().Energy(cfg, &busy)
			for _, x := range []float64{area.SM, area.Chip - area.SM*float64(cfg.SMCount), energy.Watts, energy.Leakage} {
				if !(x > 0) || math.IsInf(x, 0) {
					t.Errorf("%s=%v: %+v, %+v", p.Name, value, area, energy)
				}
			}
		}
	}
}

func TestSMsWithinFillsTheArea(t *testing.T) {
	m, cfg := cost.Default(), chip(t, "a100")
	exact := m.Area(cfg).Chip
	for mm2, want := range map[float64]int{exact: cfg.SMCount, exact - 1e-9: cfg.SMCount - 1, 1: 0, 1e9: 4096} {
		if got := m.SMsWithin(cfg, mm2); got != want {
			t.Errorf("%v mm² holds %d SMs, want %d", mm2, got, want)
		}
	}
}

func load(t *testing.T, text string) (*cost.Model, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "mine.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return cost.Load(path)
}

func TestFileReplacesOnlyWhatItNames(t *testing.T) {
	if same, err := load(t, cost.DefaultFile()); err != nil || same.Hash() != cost.Default().Hash() {
		t.Errorf("the default file does not load as the default: %v", err)
	}
	m, err := load(t, "\ufeffarea_um2:\r\n  sfu_lane: \"0\"\r\n")
	if err != nil {
		t.Fatal(err)
	}
	want := cost.Default().Area(chip(t, "h100")).Parts
	want[cost.SFULanes] = 0
	if got := m.Area(chip(t, "h100")).Parts; got != want || m.Hash() == cost.Default().Hash() {
		t.Errorf("got %v under hash %s, want %v under a new one", got, m.Hash(), want)
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"area_um2:\n  fp32_lan: 1":       `mine.yaml:2: unknown key "fp32_lan"; did you mean "fp32_lane"?`,
		"idle:\n\n  dram_w_per_gbps: -1": "mine.yaml:3: -1 is out of range",
		"nodes:\n  - {nm: 3}":            "mine.yaml:2: a node needs",
		"# nothing":                      "mine.yaml: the file has no coefficients",
		"nodes: []":                      "mine.yaml:1: nodes needs at least one",
	} {
		if _, err := load(t, text); !input.IsBad(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestPerturbedModelIsSeededAndSurvivesJSON(t *testing.T) {
	m, cfg := cost.Default().Perturbed(1, 0.3), chip(t, "h100")
	if m.Hash() != cost.Default().Perturbed(1, 0.3).Hash() || m.Hash() == cost.Default().Perturbed(2, 0.3).Hash() {
		t.Error("the seed does not decide the model")
	}
	change := m.Area(cfg).Parts[cost.FP32Lanes] / cost.Default().Area(cfg).Parts[cost.FP32Lanes]
	if math.Abs(math.Abs(change-1)-0.3) > 1e-9 {
		t.Errorf("a coefficient changed by a factor of %v", change)
	}
	data, err := json.Marshal(m)
	if err != nil {
		t.Fatal(err)
	}
	var back cost.Model
	if err := json.Unmarshal(data, &back); err != nil || back.Hash() != m.Hash() || back.Energy(cfg, &busy) != m.Energy(cfg, &busy) {
		t.Errorf("the model came back changed: %v", err)
	}
}

func TestMoreBanksDoNotMakeACopiedByteCheaper(t *testing.T) {
	joules := func(banks int) float64 {
		design := chip(t, "h100")
		design.SharedBanks = banks
		work := simcore.Result{Status: simcore.OK, Seconds: 1e-3, ActiveSMs: 1, Events: simcore.Events{AsyncPasses: 1e12 / float64(4*banks)}}
		return cost.Default().Energy(design, &work).Joules
	}
	if narrow, wide := joules(32), joules(64); wide < narrow {
		t.Errorf("%g J with 32 banks, and %g J with 64", narrow, wide)
	}
}
