package explain_test

import (
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/inspect/explain"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/workload"
)

var twoTiles = workload.Vars("").With("seq", 256).With("n", 256)

// builtin returns a built-in workload on an H100 of two SMs.
func builtin(t *testing.T, name string, vars workload.Vars) explain.Subject {
	t.Helper()
	w, err := workload.Load(name, "")
	if err == nil {
		w, err = w.With(workload.Software{Vars: vars})
	}
	if err != nil {
		t.Fatal(err)
	}
	s := on(t, w, "h100")
	s.Config.SMCount = 2
	return s
}

func TestNamesTheAsynchronousUnitThatIsMadeSlow(t *testing.T) {
	subject := builtin(t, "hopper_gemm", twoTiles)
	for _, c := range []struct {
		slow  func(*simcore.Config)
		cause explain.Cause
		why   string
	}{
		{func(c *simcore.Config) { c.TensorFMAs = 128 }, explain.Issue, "tensor pipelines"},
		{func(c *simcore.Config) { c.BankCycles = 4 }, explain.Bandwidth, "operands of matrix products"},
		{func(c *simcore.Config) { c.CopyBytesPerCycle = 8 }, explain.Bandwidth, "copy engine"},
		{func(c *simcore.Config) { c.CopyLatency = 10000 }, explain.Latency, "waiting for copies"},
	} {
		s := subject
		c.slow(&s.Config)
		if got, err := explain.Diagnose(t.Context(), s); err != nil || got.Bottleneck != c.cause || !strings.Contains(got.Why, c.why) {
			t.Errorf("want %s with %q, got %v, %v", c.cause, c.why, got, err)
		}
	}
}

func TestNamesTheLatencyOfProductsThatAttentionWaitsFor(t *testing.T) {
	s := builtin(t, "hopper_attention", workload.Vars("").With("seq", 1024).With("heads", 4))
	s.Config.AsyncTensorLatency, s.Config.TensorFMAs = 1000, 2048
	if got, err := explain.Diagnose(t.Context(), s); err != nil || got.Bottleneck != explain.Latency || !strings.Contains(got.Why, "too few products are in flight") {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAWhatIfRelievesTheCopyEngine(t *testing.T) {
	s := builtin(t, "hopper_gemm", twoTiles)
	s.Config.CopyBytesPerCycle = 8
	e, err := explain.Explain(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	if best := e.WhatIfs[0]; !strings.Contains(best.Set, "copy_bytes_per_cycle=16") || best.Gain < 0.7 || best.AddedChipMM2 <= 0 {
		t.Errorf("the best what-if is %+v", best)
	}
}
