package simcore_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/simcore"
	itrace "github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/internal/trace/tracetest"
	"github.com/smfarm/smfarm/simcore/trace"
)

// The measurements in this file are those of Luo et al. (arXiv:2402.13499 and 2501.12084) with their logs in
// HPMLL/NVIDIA-Hopper-Benchmark, on an H800 PCIe, and those of FlashGPU-Sim, on an H100 and an H200 NVL.

// h800 is the H100 with that board's SMs, clock, DRAM, and latencies of ordinary loads.
// A queue of its DRAM is as fast as one of the H100's, so it has fewer.
func h800(t *testing.T) simcore.Config {
	t.Helper()
	return design(t, "h100", strings.Fields("sm_count=114 clock_mhz=1755 base_clock_mhz=1755 dram_gbps=2039 l2_latency=264 dram_latency=623 dram_channel_queues=17")...)
}

// handWritten is a kernel whose warps a function plays.
type handWritten struct {
	blocks, warps, cluster int
	play                   func(*tracetest.Warp)
}

func (k handWritten) trace(t *testing.T, cfg *simcore.Config) *trace.Trace {
	t.Helper()
	g := itrace.Geometry{GridBlocks: max(k.blocks, k.cluster, 1), Threads: 32 * max(k.warps, 1), Cluster: [3]int{k.cluster}, Registers: 32}
	return trace.New(tracetest.Build(t, cfg.Shape(), g, k.play))
}

// cyclesEach returns the time of a step that the warps of a kernel repeat, with fixed costs cancelled.
func cyclesEach(t *testing.T, cfg simcore.Config, k handWritten, steps int, step func(w *tracetest.Warp, n int)) float64 {
	t.Helper()
	cfg.PerfectICache = true // the steps are unrolled
	cycles := func(steps int) int64 {
		k.play = func(w *tracetest.Warp) {
			w.If(w.Index == 0, func() { w.Signal(itrace.Signal{Kind: itrace.Init, Value: 1}) })
			w.SyncCluster()
			for n := range steps {
				step(w, n)
			}
			w.Do(itrace.TensorCommit, 0)
			w.Do(itrace.TensorWait, 0)
			w.SyncCluster()
		}
		return simulate(t, cfg, k.trace(t, &cfg)).Cycles
	}
	return float64(cycles(2*steps)-cycles(steps)) / float64(steps)
}

func checkMeasured(t *testing.T, what string, got, measured, tolerance float64) {
	t.Helper()
	report := t.Logf
	if math.Abs(got/measured-1) > tolerance {
		report = t.Errorf
	}
	report("%s: %.1f, measured %.1f (%+.1f%%)", what, got, measured, 100*(got/measured-1))
}

func TestProductsTakeTheirMeasuredTimes(t *testing.T) {
	cfg, group := design(t, "h100"), handWritten{warps: 4}
	backToBack := func(n int, sharedA bool) float64 {
		return cyclesEach(t, cfg, group, 64, func(w *tracetest.Warp, _ int) { w.Product(n, sharedA) })
	}
	for _, sharedA := range []bool{true, false} {
		for _, n := range []int{64, 128, 256} {
			checkMeasured(t, fmt.Sprintf("n%d back to back, A shared %v", n, sharedA), backToBack(n, sharedA), float64(n/2), 0)
		}
		for _, n := range []int{8, 16, 32, 64} {
			got := cyclesEach(t, cfg, group, 64, func(w *tracetest.Warp, _ int) {
				w.Product(n, sharedA)
				w.Do(itrace.TensorCommit, 0)
				w.Do(itrace.TensorWait, 0)
			})
			issueAndWait := map[bool]int{true: 4 + 43, false: 9 + 33}[sharedA] + n/2
			checkMeasured(t, fmt.Sprintf("n%d and its wait, A shared %v", n, sharedA), got, float64(issueAndWait), 0.12)
		}
	}
	if shared, registers := backToBack(32, true), backToBack(32, false); shared <= registers {
		t.Errorf("below 64 columns, A from shared memory takes %.1f cycles, and from registers %.1f", shared, registers)
	}
}

func TestProductsCompeteWithLoadsForTheBanks(t *testing.T) {
	// The products take 48 passes in their 64 cycles, and the loads 32.
	got := cyclesEach(t, design(t, "h100"), handWritten{warps: 4}, 256, func(w *tracetest.Warp, _ int) {
		w.Product(128, true)
		w.Access(itrace.Inst{Class: itrace.Load, Bytes: 4}, itrace.Shared, 0, 32)
	})
	if want := 48.0 + 32; math.Abs(got-want) > 1 {
		t.Errorf("%.1f cycles, want %.0f", got, want)
	}
}

func TestAProductEndsWithTheLastWarpOfItsGroup(t *testing.T) {
	// The first warp frees the buffer for all four. If it could run ahead, the last would miss a phase.
	const full, empty = 0, 8
	k := handWritten{warps: 5, play: func(w *tracetest.Warp) {
		w.If(w.Index == 0, func() {
			w.Signal(itrace.Signal{Kind: itrace.Init, Offset: full, Value: 1}, itrace.Signal{Kind: itrace.Init, Offset: empty, Value: 1})
		})
		w.SyncBlock()
		w.Goto(1 + w.Index)
		w.Loop(4, func(n int) {
			if w.Index == 4 {
				w.Signal(itrace.Signal{Kind: itrace.Arrive, Offset: full, Value: 1})
				w.Signal(itrace.Signal{Kind: itrace.AwaitPhase, Offset: empty, Value: uint32(n % 2)})
				return
			}
			w.Loop(w.Index*50, func(int) { w.Exec(chain(itrace.SFU, 1)) })
			w.Signal(itrace.Signal{Kind: itrace.AwaitPhase, Offset: full, Value: uint32(n % 2)})
			w.Product(8, true)
			w.Do(itrace.TensorCommit, 0)
			w.Do(itrace.TensorWait, 0)
			w.If(w.Index == 0, func() { w.Signal(itrace.Signal{Kind: itrace.Arrive, Offset: empty, Value: 1}) })
		})
	}}
	cfg := design(t, "h100")
	if got := simulate(t, cfg, k.trace(t, &cfg)); got.WarpStalls[simcore.WarpGMMA] < 4*150*int64(cfg.SFULatency) {
		t.Errorf("the warps waited only %d cycles for products", got.WarpStalls[simcore.WarpGMMA])
	}
}

// copyAndWait makes some copies that complete on the first mbarrier, as the n-th that do.
func copyAndWait(w *tracetest.Warp, n int, class itrace.Class, copies ...itrace.Copy) {
	var bytes uint32
	for _, c := range copies {
		w.Copy(class, c)
		bytes += c.Bytes
	}
	awaitBytes(w, n, bytes)
}

func awaitBytes(w *tracetest.Warp, n int, bytes uint32) {
	w.Signal(itrace.Signal{Kind: itrace.ExpectBytes, Value: bytes}, itrace.Signal{Kind: itrace.Arrive, Value: 1})
	w.Signal(itrace.Signal{Kind: itrace.AwaitPhase, Value: uint32(n % 2)})
	w.Do(itrace.Branch, 0)
}

func contiguous(address, bytes int) itrace.Copy {
	return tracetest.Rows(uint64(address), 1, bytes, 0, 0)
}

func TestCopiesTakeTheirMeasuredTimes(t *testing.T) {
	chase := func(stride int) float64 {
		return cyclesEach(t, h800(t), handWritten{}, 32, func(w *tracetest.Warp, n int) {
			w.Access(itrace.Inst{Class: itrace.Load, Bytes: 8, Writes: regs(1)}, itrace.Shared, 0, 0)
			w.Exec(itrace.Inst{Class: itrace.Uniform, Reads: regs(1)})
			copyAndWait(w, n, itrace.BulkLoad, contiguous(n*stride, 16))
		})
	}
	checkMeasured(t, "a chase in L2", chase(0), 369, 0.12)
	checkMeasured(t, "a chase in DRAM", chase(4096), 728, 0.12)

	cfg := design(t, "h100")
	checkMeasured(t, "the gap between copies", cyclesEach(t, cfg, handWritten{}, 32, func(w *tracetest.Warp, _ int) {
		w.Do(itrace.Logic, 0)
		w.Copy(itrace.BulkLoad, contiguous(0, 16))
	}), 33, 0.12)

	toRanks := func(ranks uint16) float64 {
		return cyclesEach(t, cfg, handWritten{cluster: 2}, 16, func(w *tracetest.Warp, n int) {
			c := contiguous(0, 256)
			c.Ranks = ranks
			w.If(w.Rank == 0, func() { w.Copy(itrace.BulkLoad, c) })
			w.If(w.Rank == 0 || ranks != 0, func() { awaitBytes(w, n, c.Bytes) })
		})
	}
	checkMeasured(t, "multicast beyond unicast", toRanks(0b11)-toRanks(0), 99, 0.12)

	cfg = design(t, "h100", "clock_mhz=1500")
	twoTiles := func(moving int) float64 {
		return cyclesEach(t, cfg, handWritten{blocks: 128}, 6, func(w *tracetest.Warp, n int) {
			first := uint64(moving*n*128+w.Block) << 15
			copyAndWait(w, n, itrace.BulkLoad, tracetest.Rows(first, 128, 128, 128, 0), tracetest.Rows(first+1<<14, 128, 128, 128, 0))
		})
	}
	checkMeasured(t, "two tiles from L2", twoTiles(0), 1280.5, 0.12)
	checkMeasured(t, "two tiles from DRAM", twoTiles(1), 2274.7, 0.12)
}

func TestCopiesReachTheirMeasuredBandwidths(t *testing.T) {
	cfg := h800(t)
	gibps := func(blocks int, next func(i int) itrace.Copy) float64 {
		cycles := cyclesEach(t, cfg, handWritten{blocks: blocks}, 32*114/blocks, func(w *tracetest.Warp, n int) {
			copyAndWait(w, n, itrace.BulkLoad, next(n*blocks+w.Block))
		})
		return float64(blocks) * float64(next(0).Bytes) / cycles * cfg.ClockMHz * 1e6 / (1 << 30)
	}
	for _, c := range []struct {
		kib, blocks int
		measured    float64
	}{{1, 114, 222.8}, {2, 114, 422.3}, {8, 114, 1229}, {16, 114, 1707.7}, {1, 456, 830.3}, {16, 456, 1826.1}} {
		got := gibps(c.blocks, func(i int) itrace.Copy { return contiguous(i*c.kib<<10, c.kib<<10) })
		checkMeasured(t, fmt.Sprintf("GiB/s of %d blocks in %d KiB", c.blocks, c.kib), got, c.measured, 0.12)
	}
	const pitch = 1 << 17
	checkMeasured(t, "GiB/s in boxes of 32 by 32 floats", gibps(114, func(i int) itrace.Copy {
		return tracetest.Rows(uint64(i%1024*128+i/1024*32*pitch), 32, 128, pitch, 0)
	}), 630.5, 0.12)
}

func TestDistributedSharedMemoryTakesItsMeasuredTimes(t *testing.T) {
	cfg := design(t, "h100")
	neighbour := func(w *tracetest.Warp) uint64 { return itrace.ClusterAddress(w.Rank^1, 0) }
	chase := func(space itrace.Space) float64 {
		return cyclesEach(t, cfg, handWritten{cluster: 2}, 16, func(w *tracetest.Warp, _ int) {
			w.Exec(chain(itrace.IntAdd, 1)) // the address in the cluster
			w.Access(itrace.Inst{Class: itrace.Load, Bytes: 4, Reads: regs(1), Writes: regs(1)}, space, neighbour(w), 0)
		})
	}
	checkMeasured(t, "a load from the own block", chase(itrace.Shared), 33, 0.12)
	for _, measured := range []float64{181, 193, 207} {
		checkMeasured(t, "a load from another block", chase(itrace.Cluster), measured, 0.12)
	}

	for class, measured := range map[itrace.Class]float64{itrace.Load: 19.87, itrace.Store: 18.87} {
		cycles := cyclesEach(t, cfg, handWritten{cluster: 2, warps: 8}, 16, func(w *tracetest.Warp, _ int) {
			w.If(w.Rank == 0, func() { w.Access(itrace.Inst{Class: class, Bytes: 16}, itrace.Cluster, neighbour(w), 16) })
		})
		checkMeasured(t, "bytes a cycle of accesses", 8*32*16/cycles, measured, 0.12)
	}
	const bytes = 1 << 14
	cycles := cyclesEach(t, cfg, handWritten{cluster: 2}, 8, func(w *tracetest.Warp, _ int) {
		w.If(w.Rank == 0, func() { w.Copy(itrace.BulkToPeer, itrace.Copy{Bytes: bytes, Ranks: 0b10}) })
	})
	checkMeasured(t, "bytes a cycle of copies", bytes/cycles, 21.25, 0.12)
}

func gemmTrace(t *testing.T, cfg *simcore.Config, g tracetest.GEMM) *trace.Trace {
	t.Helper()
	return trace.New(tracetest.Build(t, cfg.Shape(), g.Geometry(), g.Play))
}

var smallGEMM = tracetest.GEMM{M: 256, N: 512, K: 1024, Groups: 2, TileN: 256, Stages: 4, Cluster: 2}

func TestADesignWithoutAUnitIsInfeasible(t *testing.T) {
	gridBarrier := handWritten{blocks: 33, play: (*tracetest.Warp).SyncGrid}
	for setting, want := range map[string]string{
		"async_tensor_queue=0":      "no asynchronous tensor unit",
		"tensor_fmas=0":             "no asynchronous tensor unit",
		"copy_bytes_per_cycle=0":    "no copy engine",
		"cluster_sms=0":             "a cluster of test needs 2 SMs, and the design can join 0",
		"cluster_bytes_per_cycle=0": "no network between its SMs",
		"dynamic_registers=false":   "dynamic_registers is false",
		"max_thread_registers=200":  "raises its registers to 232",
		"sm_count=1":                "33 blocks of test wait for each other at a barrier, and only 32 can be resident",
	} {
		cfg := design(t, "h100", setting)
		tr := gemmTrace(t, &cfg, smallGEMM)
		if cfg.SMCount == 1 {
			tr = gridBarrier.trace(t, &cfg)
		}
		if got, err := simcore.Run(t.Context(), cfg, tr); err != nil || got.Status != simcore.Infeasible || !strings.Contains(got.Reason, want) {
			t.Errorf("%s: %s: %s, %v", setting, got.Status, got.Reason, err)
		}
	}
}

func TestAWrongByteCountNamesTheLineAndWhatIsMissing(t *testing.T) {
	for _, fidelity := range []string{"exact", "sampled"} {
		cfg := design(t, "h100", "fidelity="+fidelity)
		k := handWritten{blocks: 2000, cluster: 2, play: func(w *tracetest.Warp) {
			w.Signal(itrace.Signal{Kind: itrace.Init, Value: 1})
			w.Loop(3, func(int) { w.Copy(itrace.BulkLoad, contiguous(0, 100_000)) })
			w.If(w.Rank == 1, func() { awaitBytes(w, 0, 300_016) })
			w.SyncCluster()
		}}
		cfg.BlockSlots, cfg.SMCount = 1, 16
		got, err := simcore.Run(t.Context(), cfg, k.trace(t, &cfg))
		for _, want := range []string{"at the mbarrier at 0x0, whose phase lacks 0 arrivals and 16 bytes (test:5)", "at its cluster's barrier (test:8)"} {
			if err != nil || got.Status != simcore.Failed || !strings.Contains(got.Reason, want) {
				t.Errorf("%s: %s: %s, %v", fidelity, got.Status, got.Reason, err)
			}
		}
	}
}

func TestSampledIsCloseToExactOnPipelines(t *testing.T) {
	for _, c := range []struct {
		settings string
		gemm     tracetest.GEMM
	}{
		{"", tracetest.GEMM{M: 4096, N: 4096, K: 1024, Groups: 2, TileN: 256, Stages: 4, Cluster: 2, Blocks: 132}},
		{"", tracetest.GEMM{M: 2100, N: 4096, K: 2048, Groups: 2, TileN: 256, Stages: 2, Cluster: 4}},
		{"", tracetest.GEMM{M: 128, N: 16384, K: 2560, Groups: 1, TileN: 64, Stages: 4, Cluster: 2}},
		{"dram_gbps=500 l2_kb=4096", tracetest.GEMM{M: 3000, N: 4096, K: 1024, Groups: 2, TileN: 128, Stages: 5, Cluster: 1, Blocks: 132}},
		{"tensor_fmas=2048 copy_multicast=false sm_count=50", tracetest.GEMM{M: 4096, N: 4096, K: 1024, Groups: 2, TileN: 256, Stages: 3, Cluster: 2}},
	} {
		cfg := design(t, "h100", strings.Fields(c.settings)...)
		tr := gemmTrace(t, &cfg, c.gemm)
		sampled := simulate(t, cfg, tr)
		cfg.Fidelity = simcore.Exact
		if !sampled.Estimated || sampled.OrderDependent {
			t.Errorf("%+v is not estimated, or depends on the order", c)
		}
		checkMeasured(t, fmt.Sprintf("%+v", c), float64(sampled.Cycles), float64(simulate(t, cfg, tr).Cycles), 0.08)
	}
}

// timedShare returns the result of the default fidelity, and the share of the last SM's instructions that it timed.
func timedShare(t *testing.T, cfg simcore.Config, tr *trace.Trace) (simcore.Result, float64) {
	t.Helper()
	var timed int
	got, err := simcore.Observe(t.Context(), cfg, tr, func(*simcore.Issue) { timed++ })
	if err != nil || !got.Estimated {
		t.Fatalf("%s: %s, estimated %v, %v", got.Status, got.Reason, got.Estimated, err)
	}
	return got, float64(timed) / float64(got.WarpInstructions)
}

func TestAPersistentKernelEndsEarlyOnlyIfItsWorkStaysTheSame(t *testing.T) {
	cfg := design(t, "h100", "sm_count=8")
	exact := cfg
	exact.Fidelity = simcore.Exact
	gemm := tracetest.GEMM{M: 4096, N: 4096, K: 2048, Groups: 2, TileN: 256, Stages: 3, Cluster: 2, Blocks: 8}
	thenArithmetic := func(w *tracetest.Warp) {
		gemm.Play(w)
		w.Loop(2000, func(int) { w.Exec(chain(itrace.SFU, 1)) })
	}
	for name, c := range map[string]struct {
		play        func(*tracetest.Warp)
		least, most float64
	}{"steady": {gemm.Play, 0, 0.4}, "with a second phase": {thenArithmetic, 0.9, 1}} {
		tr := trace.New(tracetest.Build(t, cfg.Shape(), gemm.Geometry(), c.play))
		got, timed := timedShare(t, cfg, tr)
		want := simulate(t, exact, tr)
		if timed < c.least || timed > c.most {
			t.Errorf("%s: %.2f of the instructions were timed", name, timed)
		}
		checkMeasured(t, name+": cycles", float64(got.Cycles), float64(want.Cycles), 0.03)
		for _, reason := range []simcore.WarpStall{simcore.WarpGMMA, simcore.WarpBarrier} {
			checkMeasured(t, name+": "+reason.String(), float64(got.WarpStalls[reason]), float64(want.WarpStalls[reason]), 0.05)
		}
	}
}

func TestAnEstimateAllowsForABlockThatCopiesForItsWholeCluster(t *testing.T) {
	const bytes = 1 << 14
	k := handWritten{blocks: 132, cluster: 2, play: func(w *tracetest.Warp) {
		w.Signal(itrace.Signal{Kind: itrace.Init, Value: 1})
		w.Loop(512, func(n int) {
			w.SyncCluster()
			c := contiguous((n*66+w.Cluster)*bytes, bytes)
			c.Ranks = 0b11
			w.If(w.Rank == 0, func() { w.Copy(itrace.BulkLoad, c) })
			awaitBytes(w, n, bytes)
		})
		w.Access(itrace.Inst{Class: itrace.Store, Bytes: 4}, itrace.Global, uint64(w.Block)*128, 4)
	}}
	cfg := design(t, "h100")
	tr := k.trace(t, &cfg)
	got, _ := timedShare(t, cfg, tr)
	cfg.Fidelity = simcore.Exact
	want := simulate(t, cfg, tr)
	checkMeasured(t, "cycles", float64(got.Cycles), float64(want.Cycles), 0.1)
	checkMeasured(t, "bytes from DRAM", got.Events.DRAMReadBytes, want.Events.DRAMReadBytes, 0.05)
}
