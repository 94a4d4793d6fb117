package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
)

// BenchmarkPeakMemory runs campaigns of workloads with large traces, and reports the peak of the
// process that hosts Temporal and simulates. It should stay under 1 GB however many there are.
func BenchmarkPeakMemory(b *testing.B) {
	for _, workloads := range []int{40, 400} {
		b.Run(fmt.Sprint(workloads), func(b *testing.B) {
			for b.Loop() {
				u := newUser(b)
				var names []string
				for i := range workloads {
					names = append(names, u.write(fmt.Sprintf("w%d.yaml", i),
						fmt.Sprintf("{grid: %d, block: 256, synthetic: {mix: {load: 1}, stride: 260, instructions: 12}}", 1400-workloads/2+i)))
				}
				sweep := fmt.Sprintf("{workloads: [%s], space: {schedulers: [4]}, finalists: 0}", strings.Join(names, ", "))
				run := u.command(b.Context(), "run", u.write("sweep.yaml", sweep), "--jobs=2")
				if output, err := run.CombinedOutput(); err != nil {
					b.Fatalf("%v\n%s", err, output)
				}
				b.ReportMetric(float64(run.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024, "peak-MiB")
			}
		})
	}
}
