package simcore_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/smfarm/smfarm/simcore/trace"
	"github.com/smfarm/smfarm/simcore/workload"
)

var sampledSeeds = flag.Uint64("sampled-seeds", 100, "random kernels in BenchmarkSampledError")

// reportErrors reports the mean and the worst of some errors, and the share that is within 10%.
func reportErrors(b *testing.B, errors []float64) {
	var sum, within float64
	for _, wrong := range errors {
		if sum += wrong; wrong <= 0.1 {
			within++
		}
	}
	b.ReportMetric(100*sum/float64(len(errors)), "%-mean-error")
	b.ReportMetric(100*slices.Max(errors), "%-worst-error")
	b.ReportMetric(100*within/float64(len(errors)), "%-within-10%")
}

// BenchmarkSampledError sets the default fidelity against the exact one, on random
// kernels that the tests do not use, and on the built-in ones at sizes that exact can afford.
func BenchmarkSampledError(b *testing.B) {
	var errors []float64
	note := func(about string, wrong float64) {
		if errors = append(errors, math.Abs(wrong)); math.Abs(wrong) > 0.05 {
			fmt.Printf("%+5.1f%% %s\n", 100*wrong, about)
		}
	}
	b.Run("random", func(b *testing.B) {
		errors = nil
		for seed := range *sampledSeeds {
			r := rand.New(rand.NewPCG(seed, 14))
			k := randomKernel(r)
			chip, cfg := randomChip(b, r)
			note(k.about+" on "+chip, cycleError(b, cfg, k.trace(b, &cfg)))
		}
		reportErrors(b, errors)
	})
	b.Run("built-in", func(b *testing.B) {
		errors = nil
		onChips := func(name string, t *trace.Trace) {
			for _, chip := range [][]string{{"h100"}, {"a100", "sm_count=40"}, {"h100", "sm_count=7"}, {"v100"}} {
				note(fmt.Sprint(name, " on ", chip), cycleError(b, design(b, chip[0], chip[1:]...), t))
			}
		}
		for _, name := range scalableKernels {
			onChips(name, scaledAs(b, "chip", name, 200, design(b, "h100")))
		}
		onChips("llm_gemm", largeBuiltin(b, "llm_gemm", map[string]float64{"seq": 1024, "n": 4096, "k": 2048}))
		onChips("llm_attention", largeBuiltin(b, "llm_attention", map[string]float64{"seq": 2048, "heads": 8}))
		onChips("llm_kv_attention", largeBuiltin(b, "llm_kv_attention", map[string]float64{"seq": 4096, "batch": 4}))
		onChips("llm_rmsnorm", largeBuiltin(b, "llm_rmsnorm", nil))
		onChips("llm_softmax", largeBuiltin(b, "llm_softmax", map[string]float64{"batch": 128}))
		reportErrors(b, errors)
	})
}

// BenchmarkRealSizes gives the seconds of the first design and of each further one, with
// default settings, for the built-in kernels of a language model.
func BenchmarkRealSizes(b *testing.B) {
	for _, name := range workload.Builtins() {
		if slices.Contains(workload.ShortBuiltins(), name) {
			continue
		}
		b.Run(name, func(b *testing.B) {
			start, sms := time.Now(), 132
			t := largeBuiltin(b, name, nil)
			simulate(b, design(b, "h100"), t)
			first := time.Since(start)
			for b.Loop() {
				sms = 100 + (sms+7)%50
				simulate(b, design(b, "h100", "sm_count="+strconv.Itoa(sms)), t)
			}
			b.ReportMetric(first.Seconds(), "s-first")
		})
	}
}
