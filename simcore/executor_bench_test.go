package simcore_test

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/smfarm/smfarm/simcore/workload"
)

// BenchmarkExecutor takes each reference kernel from its text to a finished trace, with its
// buffers filled and checked, and sets the rate against that of GPGPU-Sim's whole simulation.
func BenchmarkExecutor(b *testing.B) {
	rows, cfg := baselines(b), design(b, "reference")
	seconds := make([][]float64, len(rows))
	for b.Loop() {
		for i, r := range rows {
			start := time.Now()
			w, err := workload.Load(r["kernel"], "")
			if err == nil {
				_, err = w.Trace(b.Context(), cfg)
			}
			if err != nil {
				b.Fatal(err)
			}
			seconds[i] = append(seconds[i], time.Since(start).Seconds())
		}
	}
	own, ratios := make([]float64, len(rows)), make([]float64, len(rows))
	for i, r := range rows {
		median := slices.Sorted(slices.Values(seconds[i]))[len(seconds[i])/2]
		own[i], ratios[i] = r.number(b, "warp_instructions")/median, r.number(b, "peer_cpu_seconds")/median
		fmt.Printf("%-20s %5.1f M/s: %5.0f times the peer\n", r["kernel"], own[i]/1e6, ratios[i])
	}
	b.ReportMetric(geometricMean(own), "warp-instructions/s")
	b.ReportMetric(geometricMean(ratios), "x-peer")
	b.ReportMetric(slices.Min(ratios), "x-peer-least")
}

// BenchmarkExecutorGrowth gives how the time and the memory allocated grow with a tenfold grid.
func BenchmarkExecutorGrowth(b *testing.B) {
	cfg := design(b, "reference")
	cost := func(scale int) (seconds, bytes float64) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		start := time.Now()
		for _, name := range scalableKernels {
			scaledTrace(b, name, scale, cfg)
		}
		seconds = time.Since(start).Seconds()
		runtime.ReadMemStats(&after)
		return seconds, float64(after.TotalAlloc - before.TotalAlloc)
	}
	var times, memories []float64
	for b.Loop() {
		shortSeconds, shortBytes := cost(1)
		longSeconds, longBytes := cost(10)
		times, memories = append(times, longSeconds/shortSeconds), append(memories, longBytes/shortBytes)
	}
	b.ReportMetric(geometricMean(times), "x-time")
	b.ReportMetric(geometricMean(memories), "x-memory")
}
