package ptx_test

import (
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"
)

// rate returns the warp instructions a second of some launches at once, each on a device of its own.
func (j *job) rate(b *testing.B, recorded bool, launches, threads int) float64 {
	instructions := make([]int64, launches)
	var runs []func()
	for i := range instructions {
		d, l, _ := j.prepare(recorded)
		l.Threads = threads
		runs = append(runs, func() {
			counts, err := d.Run(b.Context(), l)
			if instructions[i] = counts.Warp; err != nil {
				b.Error(err)
			}
		})
	}
	runtime.GC()
	var running sync.WaitGroup
	start := time.Now()
	for _, run := range runs {
		running.Go(run)
	}
	running.Wait()
	return float64(instructions[0]) * float64(launches) / time.Since(start).Seconds()
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// BenchmarkLongKernels gives warp instructions a second on one thread, with every value computed,
// and how many times that two threads reach. Two separate launches show what the host allows.
// The kernels run without a trace, as in a check, and with one.
func BenchmarkLongKernels(b *testing.B) {
	for _, j := range longKernels(b, 768) {
		for _, mode := range []string{"values", "trace"} {
			b.Run(j.name+"/"+mode, func(b *testing.B) {
				var rates, threaded, separate []float64
				recorded := mode == "trace"
				for b.Loop() {
					alone := j.rate(b, recorded, 1, 1)
					rates = append(rates, alone/1e6)
					threaded = append(threaded, j.rate(b, recorded, 1, 2)/alone)
					separate = append(separate, j.rate(b, recorded, 2, 1)/alone)
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(median(rates), "M-warp-instructions/s")
				b.ReportMetric(median(threaded), "x-on-two-threads")
				b.ReportMetric(median(separate), "x-with-two-launches")
			})
		}
	}
}
