package ptx_test

import (
	"runtime"
	"slices"
	"testing"
	"time"
)

// BenchmarkLongKernels gives warp instructions a second on one thread, and how many times that two
// threads reach, with every value computed. The kernels run without a trace, as in a check, and with one.
func BenchmarkLongKernels(b *testing.B) {
	for _, j := range longKernels(b, 512) {
		for _, mode := range []string{"values", "trace"} {
			b.Run(j.name+"/"+mode, func(b *testing.B) {
				var rates [2][]float64
				for b.Loop() {
					for i := range rates {
						d, l, _ := j.prepare(mode == "trace")
						l.Threads = i + 1
						runtime.GC()
						start := time.Now()
						counts, err := d.Run(b.Context(), l)
						if err != nil {
							b.Fatal(err)
						}
						rates[i] = append(rates[i], float64(counts.Warp)/time.Since(start).Seconds())
					}
				}
				median := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(median(rates[0])/1e6, "M-warp-instructions/s")
				b.ReportMetric(median(rates[1])/median(rates[0]), "x-on-two-threads")
			})
		}
	}
}
