package synthetic_test

import (
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/frontend/synthetic"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// record returns the trace of two blocks of one warp.
func record(t *testing.T, text string) (*trace.Trace, error) {
	t.Helper()
	var spec synthetic.Spec
	if err := input.DecodeYAML("s.yaml", []byte(text), &spec); err != nil {
		return nil, err
	}
	k, err := spec.Compile(input.Pos{File: "s.yaml", Line: 1})
	if err != nil {
		return nil, err
	}
	b := trace.NewBuilder(trace.Shape{WarpSize: 32, SharedBanks: 32, L1BankBytes: 4})
	if err := k.Record(t.Context(), b, trace.Geometry{GridBlocks: 2, Threads: 32, PerSM: true}, func(int64) error { return nil }); err != nil {
		return nil, err
	}
	return b.Finish()
}

func TestNumbersShapeTheTrace(t *testing.T) {
	total := func(tp *trace.Trace) *trace.Counts { return &tp.Launches[0].Total }
	lines := func(tp *trace.Trace) int64 { return int64(tp.Lines) }
	for _, c := range []struct {
		spec    string
		measure func(*trace.Trace) int64
		want    int64
	}{
		{"{instructions: 1000}", (*trace.Trace).Instructions, 2000},
		{"{instructions: 1280, divergence: 0.5}", (*trace.Trace).Instructions, 3840},
		{"{instructions: 1280, divergence: 0.5}", func(tp *trace.Trace) int64 { return total(tp).ThreadInstructions() }, 1280 * 64},
		{"{instructions: 400, mix: {fp32: 3, sfu: 1}}", func(tp *trace.Trace) int64 { return total(tp).Lanes[trace.GroupSFU] }, 100 * 64},
		{"{instructions: 9000, intensity: 4}", func(tp *trace.Trace) int64 {
			return (total(tp).Flops*10/(4*total(tp).Lanes[trace.GroupMemory]) + 5) / 10
		}, 4},
		{"{mix: {load: 1}}", lines, 512},
		{"{mix: {load: 1}, stride: 8}", lines, 1024},
		{"{mix: {load: 1}, footprint: 8192}", lines, 64},
		{"{mix: {shared_load: 1}, stride: 32}", func(tp *trace.Trace) int64 { return trace.Header(tp.Stream[0]).Passes() }, 8},
		{"{ilp: 5}", func(tp *trace.Trace) (independent int64) {
			for path := tp.Paths[tp.Launches[0].Warps[0].Path:]; tp.Ops[path[independent]].Waits == 0; {
				independent++
			}
			return independent
		}, 5},
	} {
		if tp, err := record(t, c.spec); err != nil {
			t.Errorf("%s: %v", c.spec, err)
		} else if got := c.measure(tp); got != c.want {
			t.Errorf("%s: got %d, want %d", c.spec, got, c.want)
		}
	}
}

func TestMistakes(t *testing.T) {
	for spec, want := range map[string]string{
		"\nmix: {fmaa: 1}":                `s.yaml:2: unknown kind of instruction "fmaa"`,
		"\nilp: 0":                        "s.yaml:2: ilp is 0",
		"mix: {fma: 0}":                   "every weight",
		"{mix: {int: 1}, intensity: 1.5}": "needs floating-point work",
	} {
		if _, err := record(t, spec); !input.IsBad(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", spec, err, want)
		}
	}
}
