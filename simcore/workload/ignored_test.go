package workload_test

import (
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/workload"
)

func TestKeysThatWouldChangeNothingAreRefused(t *testing.T) {
	plain := indirect("{type: u64, values: [data]}", "table")
	for text, want := range map[string]string{
		indirect("{type: u64, count: 1, seed: 3}", "table"):                        "m.yaml:5: seed goes with fill: random",
		indirect("{type: u64, buffer: f32, count: 1}", "table"):                    "m.yaml:5: buffer and type both",
		indirect("{type: u64, count: 1, raw: true}", "table"):                      "m.yaml:5: raw goes with a file",
		indirect("{type: u64, count: 1, expect: {tolerance: 0.1}}", "table"):       "m.yaml:5: tolerance goes with",
		plain + "variants: {a: {variants: {b: {}}}}":                               "m.yaml:8: a variant cannot change variants",
		launches(add("1", "0", "a", "a"), "reset: [a], block: 64"):                 "m.yaml:11: block does not go with reset",
		adder + "constants: {gains: {type: f32, count: 1, fill: 2}}\nkernel: spin": "m.yaml:9: count is 1, but gains holds",
	} {
		w, err := workload.Load(manifest(t, text), "")
		if err == nil {
			_, err = w.Check(t.Context(), nil)
		}
		if !input.IsBad(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAToleranceOfZeroIsExact(t *testing.T) {
	for tolerance, differs := range map[string]bool{"": false, "tolerance: 0": true} {
		text := strings.Replace(indirect("{type: u64, values: [data]}", "table"), "buffers:",
			"buffers:\n  x: {type: f32, values: [1], expect: {values: [1.00001], "+tolerance+"}}", 1)
		if report, err := load(t, manifest(t, text)).Check(t.Context(), nil); err != nil || (len(report.Buffers[0].Differences) > 0) != differs {
			t.Errorf("with %q: got %+v, %v", tolerance, report.Buffers, err)
		}
	}
}
