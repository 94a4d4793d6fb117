package simcore_test

import (
	"fmt"
	"math"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/trace"
)

// job is one simulation to time.
type job struct {
	cfg   simcore.Config
	trace *trace.Trace
}

// baselines returns the baseline row of each reference kernel. SMFARM_PEER may
// name a file with the same columns, from a run of GPGPU-Sim on this machine.
func baselines(b *testing.B) []row {
	path := referenceFile
	if own := os.Getenv("SMFARM_PEER"); own != "" {
		path = own
	}
	return slices.DeleteFunc(readRows(b, path), func(r row) bool { return r["point"] != "baseline" })
}

func kernelJobs(b *testing.B, cfg simcore.Config) (jobs []job) {
	for _, r := range baselines(b) {
		jobs = append(jobs, job{cfg, builtinTrace(b, r["kernel"], cfg)})
	}
	return jobs
}

// rates returns each job's warp instructions per second, from the median of its
// runs. The jobs take turns, so that all see the same noise.
func rates(b *testing.B, jobs []job) []float64 {
	samples := make([][]float64, len(jobs))
	for b.Loop() {
		for i, j := range jobs {
			start := time.Now()
			result := simulate(b, j.cfg, j.trace)
			samples[i] = append(samples[i], float64(result.WarpInstructions)/time.Since(start).Seconds())
		}
	}
	medians := make([]float64, len(jobs))
	for i := range samples {
		slices.Sort(samples[i])
		medians[i] = samples[i][len(samples[i])/2]
	}
	return medians
}

func geometricMean(values []float64) float64 {
	var logSum float64
	for _, v := range values {
		logSum += math.Log(v)
	}
	return math.Exp(logSum / float64(len(values)))
}

// BenchmarkReplay replays the twelve reference kernels on one thread, and sets
// the rate against GPGPU-Sim's.
func BenchmarkReplay(b *testing.B) {
	rows, own := baselines(b), rates(b, kernelJobs(b, design(b, "reference")))
	ratios, table := make([]float64, len(rows)), ""
	for i, r := range rows {
		peer := r.number(b, "warp_instructions") / r.number(b, "peer_cpu_seconds")
		ratios[i] = own[i] / peer
		table += fmt.Sprintf("%-20s %5.1f M/s, the peer %6.0f/s: %5.0f times\n", r["kernel"], own[i]/1e6, peer, ratios[i])
	}
	fmt.Print(table) // b.Log would cut it at ten lines
	b.ReportMetric(geometricMean(own), "warp-instructions/s")
	b.ReportMetric(geometricMean(ratios), "x-peer")
	b.ReportMetric(slices.Min(ratios), "x-peer-least")
}

// reportRelative reports each named group's mean rate over the first group's.
func reportRelative(b *testing.B, names []string, groups ...[]job) {
	all, size := rates(b, slices.Concat(groups...)), len(groups[0])
	for i, name := range names {
		b.ReportMetric(geometricMean(all[(i+1)*size:][:size])/geometricMean(all[:size]), name)
	}
}

// BenchmarkDesigns gives the rate on other designs, as a share of the reference preset's.
func BenchmarkDesigns(b *testing.B) {
	roomy := func(slots, schedulers string) []job {
		return kernelJobs(b, design(b, "reference", "warp_slots="+slots, "schedulers="+schedulers, "block_slots=64", "register_file=1048576", "shared_kb=1024", "l1_kb=1152"))
	}
	with := func(settings ...string) []job { return kernelJobs(b, design(b, "reference", settings...)) }
	reportRelative(b, []string{"h100", "h100-lowered", "16-slots", "256-slots", "128-a-scheduler", "256-a-scheduler", "two-level", "interval-2", "warp-switch", "dram-10000"},
		with(), kernelJobs(b, design(b, "h100")), kernelJobs(b, design(b, "h100", "sass_arch=none")),
		roomy("16", "4"), roomy("256", "4"), roomy("256", "2"), roomy("256", "1"),
		with("policy=two_level"), with("issue_interval=2"), with("warp_switch_cycles=2"), with("dram_latency=10000"))
}

// BenchmarkLongerKernels gives the rate on kernels ten times as long, as a share of the short ones'.
func BenchmarkLongerKernels(b *testing.B) {
	cfg := design(b, "reference")
	jobs := func(scale int) (jobs []job) {
		for _, name := range scalableKernels {
			jobs = append(jobs, job{cfg, scaledTrace(b, name, scale, cfg)})
		}
		return jobs
	}
	reportRelative(b, []string{"ten-times-longer"}, jobs(1), jobs(10))
}

// BenchmarkTwoThreads gives the throughput of two threads over that of one.
func BenchmarkTwoThreads(b *testing.B) {
	jobs := kernelJobs(b, design(b, "reference"))
	seconds := func(threads int) float64 {
		start := time.Now()
		var wg sync.WaitGroup
		for range threads {
			wg.Go(func() {
				for _, j := range jobs {
					if _, err := simcore.Run(b.Context(), j.cfg, j.trace); err != nil {
						b.Error(err)
					}
				}
			})
		}
		wg.Wait()
		return time.Since(start).Seconds()
	}
	var gains []float64
	for b.Loop() {
		gains = append(gains, 2*seconds(1)/seconds(2))
	}
	slices.Sort(gains)
	b.ReportMetric(gains[len(gains)/2], "x-one-thread")
}

// BenchmarkChip gives the time for an instruction when 132 SMs take turns, over that
// of one SM with its share of the blocks, the L2 and the bandwidth.
func BenchmarkChip(b *testing.B) {
	const sms, scale = 132, 16
	chip := design(b, "h100", "fidelity=exact")
	one := chip
	one.SMCount, one.L2KB, one.DRAMGBps, one.L2BytesPerCycle = 1, chip.L2KB/sms, chip.DRAMGBps/sms, chip.L2BytesPerCycle/sms
	var alone, together []job
	for _, name := range scalableKernels {
		alone = append(alone, job{one, scaledAs(b, "chip", name, 1, one)})
		together = append(together, job{chip, scaledAs(b, "chip", name, scale, chip)})
	}
	all := rates(b, slices.Concat(alone, together))
	costs := make([]float64, len(alone))
	for i, name := range scalableKernels {
		// A result counts the instructions of one SM.
		all[len(alone)+i] *= float64(together[i].trace.WarpInstructions()) / float64(simulate(b, chip, together[i].trace).WarpInstructions)
		costs[i] = all[i] / all[len(alone)+i]
		fmt.Printf("%-20s %5.1f M/s alone, %5.1f on the chip\n", name, all[i]/1e6, all[len(alone)+i]/1e6)
	}
	b.ReportMetric(geometricMean(costs), "x-one-sm")
	b.ReportMetric(slices.Max(costs), "x-one-sm-most")
}
