package preset

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
)

func write(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "my désign.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSavedPresetLoadsAsTheSameDesign(t *testing.T) {
	for _, name := range Names() {
		want, err := Load(strings.ToUpper(name))
		if err != nil {
			t.Fatal(err)
		}
		got, err := Load(write(t, string(want.Marshal())))
		if err != nil || got.Config != want.Config || got.Description != want.Description {
			t.Errorf("%s came back as %+v, %v", name, got, err)
		}
	}
}

// The lanes and bandwidths are what deviceQuery prints, and the blocks follow from cuda_occupancy.h.
func TestConsumerBoardsHaveTheirPublishedSizes(t *testing.T) {
	for name, want := range map[string][4]int{"a6000": {10752, 768, 16, 6}, "rtx4090": {16384, 1008, 24, 6}} {
		p, err := Load(name)
		if err != nil {
			t.Fatal(err)
		}
		blocks := func(threads int) int {
			return p.Config.Occupancy(simcore.Block{Threads: threads, Registers: 16}).BlocksPerSM
		}
		peaks := p.Config.Peaks()
		if got := [4]int{peaks.FP32Lanes, int(peaks.DRAMGBps), blocks(32), blocks(256)}; got != want || peaks.FP64GFLOPS*64 != peaks.FP32GFLOPS {
			t.Errorf("%s: got %v and the peaks %+v, want %v", name, got, peaks, want)
		}
	}
}

func TestFileChangesOnlyWhatItNames(t *testing.T) {
	got, err := Load(write(t, "\ufeffpolicy: GTO\r\nbase: Reference\r\nschedulers: \"8\"\r\nclasses:\r\n  fma: {latency: 3}\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	want, _ := Load("reference")
	want.Config.Policy, want.Config.Schedulers = simcore.GreedyThenOldest, 8
	if err := want.Config.Classes.Set("fma", simcore.Class{Unit: simcore.FP32Unit, Latency: 3, ExtraLatency: 1}); err != nil {
		t.Fatal(err)
	}
	if got.Config != want.Config || got.Name != "my désign" {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestClassEditKeepsTheOtherFields(t *testing.T) {
	p, err := Load(write(t, "classes:\n  fp64_div: {extra_passes: 3}\n"))
	if err != nil {
		t.Fatal(err)
	}
	want := simcore.Class{Unit: simcore.FP64Unit, Latency: 130, ExtraPasses: 3}
	if got, _ := p.Config.Classes.Get("fp64_div"); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestMistakesNameTheirLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"base: h100\nschedulrs: 4":            `.yaml:2: unknown parameter "schedulrs"; did you mean "schedulers"?`,
		"\n\nschedulers: 17":                  ".yaml:3: schedulers: 17 is out of range: 1 to 16",
		"warp_size: 24":                       "8 to 64, a power of two",
		"schedulers: 2.5":                     "not a whole number",
		"schedulers: [1, 2]":                  "takes one value",
		"base: h10":                           `.yaml:1: unknown preset "h10"; did you mean "h100"?`,
		"classes:\n  fmaa: {unit: fp32}":      `.yaml:2: unknown instruction class "fmaa"`,
		"classes:\n  fma: {unit: fp31}":       `unknown unit "fp31"`,
		"classes:\n  fma: {extra_passes: -1}": "out of range",
		"base: reference\nclasses:\n  fp64_div: {extra_passes: 3}": `.yaml:3: class fp64_div: extra_passes has no effect beside the base's interval of 130`,
		"- 1": "a preset is a mapping",
	} {
		if _, err := Load(write(t, text)); !input.IsBad(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("base: reference\nschedulers: 8\nclasses:\n  fma: {unit: fp32, latency: 3}\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := parse("fuzz.yaml", data, Default)
		if err != nil {
			return
		}
		if again, err := parse("fuzz.yaml", p.Marshal(), Default); err != nil || again.Config != p.Config {
			t.Errorf("the design did not survive saving: %v", err)
		}
	})
}
