package simcore_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/smfarm/smfarm/simcore"
	itrace "github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/trace"
	"github.com/smfarm/smfarm/simcore/workload"
)

// unevenKernel is a loop of loads and arithmetic, whose blocks differ in their trips
// and may share their data.
type unevenKernel struct {
	about         string
	blocks, warps int
	registers     int
	loop, after   []itrace.Inst
	trips         func(block int) int
	// owner gives, for each load, the number of the data that a block reads.
	owner   []func(block int) int
	counter func(block int) int // the line of its atomic
}

// randomTrips returns a pattern of block lengths around a mean.
func randomTrips(r *rand.Rand, blocks, mean int) (string, func(int) int) {
	switch period, seed := 2+r.IntN(200), r.Uint64(); r.IntN(6) {
	case 0:
		return "even", func(int) int { return mean }
	case 1:
		return fmt.Sprint("period ", period), func(b int) int { return 1 + b%period*2*mean/period }
	case 2:
		return "growing", func(b int) int { return 1 + b*2*mean/blocks }
	case 3:
		return "shrinking", func(b int) int { return 1 + (blocks-b)*2*mean/blocks }
	case 4:
		return "random", func(b int) int { return 1 + rand.New(rand.NewPCG(seed, uint64(b))).IntN(2*mean) }
	default:
		long, times := r.IntN(blocks), 5+r.IntN(100)
		return fmt.Sprintf("block %d x %d", long, times), func(b int) int {
			if b == long {
				return times * mean
			}
			return mean
		}
	}
}

func randomKernel(r *rand.Rand) unevenKernel {
	k := unevenKernel{warps: 2 << r.IntN(4), registers: 32 + 32*r.IntN(3)}
	var sharing string
	for load := range r.IntN(3) {
		k.loop = append(k.loop, itrace.Inst{Class: itrace.Load, Bytes: 4, Writes: regs(itrace.Reg(1 + load))})
		width := 2 + r.IntN(60)
		kind := r.IntN(3)
		sharing += []string{" own", fmt.Sprint(" row/", width), fmt.Sprint(" column/", width)}[kind]
		k.owner = append(k.owner, []func(int) int{
			func(b int) int { return b }, func(b int) int { return b / width }, func(b int) int { return b % width },
		}[kind])
	}
	for i := range 4 << r.IntN(4) {
		k.loop = append(k.loop, itrace.Inst{Class: itrace.FMA, Flops: 2, Reads: regs(1, 2, itrace.Reg(4+i%2)), Writes: regs(itrace.Reg(4 + i%2))})
	}
	if r.IntN(4) == 0 {
		k.loop, sharing = append(k.loop, free(itrace.Barrier)), sharing+" barrier"
	}
	k.after = body(itrace.Inst{Class: itrace.Store, Bytes: 4, Reads: regs(4, 5)})
	if counters := 1 << r.IntN(8); r.IntN(5) == 0 {
		k.after[0].Class, sharing = itrace.Atomic, fmt.Sprint(sharing, " atomics/", counters)
		k.counter = func(b int) int { return b % counters }
	}

	instructions, mean := 4_600_000+r.IntN(2_000_000), 4<<r.IntN(5)
	k.blocks = instructions / (k.warps * len(k.loop) * mean)
	var pattern string
	pattern, k.trips = randomTrips(r, k.blocks, mean)
	k.about = fmt.Sprintf("%d x %d warps, %d trips of %d, %s,%s", k.blocks, k.warps, mean, len(k.loop), pattern, sharing)
	return k
}

func (k unevenKernel) trace(t testing.TB, cfg *simcore.Config) *trace.Trace {
	t.Helper()
	const arrayLines = 1 << 25
	b := itrace.NewBuilder(cfg.Shape())
	launch := b.Launch(b.NewKernel("uneven", append(k.loop, k.after...), nil), itrace.Geometry{GridBlocks: k.blocks, Threads: 32 * k.warps, Registers: k.registers})
	logs, addresses := make([]*itrace.Log, k.warps), make([]uint64, 32)
	for warp := range logs {
		logs[warp] = launch.NewLog()
	}
	access := func(log *itrace.Log, pc, line int, stride uint64) {
		for lane := range addresses {
			addresses[lane] = uint64(line)*itrace.LineBytes + uint64(lane)*stride
		}
		log.Access(pc, itrace.Global, math.MaxUint32, addresses)
	}
	var most int
	for block := range k.blocks {
		most = max(most, k.trips(block))
	}
	for block := range k.blocks {
		trips := k.trips(block)
		for warp, log := range logs {
			for trip := range trips {
				for pc, inst := range k.loop {
					switch inst.Class {
					case itrace.Load:
						access(log, pc, (1+pc)*arrayLines+((k.owner[pc](block)*most+trip)*k.warps+warp)%arrayLines, 4)
					case itrace.Barrier:
						log.Barrier(pc, math.MaxUint32, 0, 0, true)
					default:
						log.Exec(pc, math.MaxUint32)
					}
				}
			}
			if k.counter != nil {
				access(log, len(k.loop), k.counter(block), 0)
			} else {
				access(log, len(k.loop), block*k.warps+warp, 4)
			}
		}
		launch.AddBlock(block, logs)
	}
	built, err := b.Finish()
	if err != nil {
		t.Fatal(err)
	}
	return trace.New(built)
}

// randomChip has 7 to 132 SMs, with memory bandwidth for about as many.
func randomChip(t testing.TB, r *rand.Rand) (string, simcore.Config) {
	t.Helper()
	name := []string{"h100", "a100", "v100"}[r.IntN(3)]
	cfg := design(t, name, "policy="+[]string{"gto", "gto", "lrr"}[r.IntN(3)])
	sms := int(7 * math.Pow(133.0/7, r.Float64()))
	if scale := float64(sms) / float64(cfg.SMCount); r.IntN(2) == 0 {
		cfg.DRAMGBps, cfg.L2KB, cfg.DRAMChannels = scale*cfg.DRAMGBps, int(scale*float64(cfg.L2KB)), int(math.Ceil(scale*float64(cfg.DRAMChannels)))
		name += " scaled"
	}
	cfg.SMCount = sms
	return name + " " + string(cfg.Policy) + " " + strconv.Itoa(sms), cfg
}

// cycleError returns the default fidelity's error against the exact one. A result
// that breaks a bound has the status failed, and so fails the test.
func cycleError(t testing.TB, cfg simcore.Config, tr *trace.Trace) float64 {
	t.Helper()
	got := simulate(t, cfg, tr)
	cfg.Fidelity = simcore.Exact
	want := simulate(t, cfg, tr)
	if !got.Estimated || want.Estimated || got.Events.Flops != want.Events.Flops {
		t.Errorf("only the sampled result is an estimate, and both count all the work:\n%+v\n%+v", got, want)
	}
	if got.Stalls.Total() != got.Cycles*int64(cfg.Schedulers) || got.WarpStalls.Total() != got.ResidentWarpCycles {
		t.Errorf("the stalls do not add up: %+v", got)
	}
	return float64(got.Cycles)/float64(want.Cycles) - 1
}

// errorBudget holds a series of errors to 3% on average and 10% each.
type errorBudget struct {
	sum, count float64
}

func (e *errorBudget) add(t *testing.T, about string, wrong float64) {
	t.Helper()
	t.Logf("%+.1f%%: %s", 100*wrong, about)
	if e.sum, e.count = e.sum+math.Abs(wrong), e.count+1; math.Abs(wrong) > 0.1 {
		t.Errorf("%s: %+.1f%%", about, 100*wrong)
	}
}

func (e *errorBudget) check(t *testing.T) {
	t.Helper()
	t.Logf("a mean error of %.1f%% in %.0f cases", 100*e.sum/e.count, e.count)
	if e.sum/e.count > 0.03 {
		t.Error("that is over 3%")
	}
}

func TestSampledIsCloseToExactOnRandomUnevenKernels(t *testing.T) {
	var errors errorBudget
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 13))
		k := randomKernel(r)
		chip, cfg := randomChip(t, r)
		errors.add(t, fmt.Sprintf("seed %d: %s on %s", seed, k.about, chip), cycleError(t, cfg, k.trace(t, &cfg)))
	}
	errors.check(t)
}

func TestSampledIsCloseToExactWhereMostBlocksAreIdle(t *testing.T) {
	const blocks, busy = 640, 64
	cfg := design(t, "a100", "sm_count=1", "block_slots=2") // no unit is full, so no bound corrects an estimate
	var errors errorBudget
	for name, isBusy := range map[string]func(block int) bool{
		"first":        func(b int) bool { return b < busy },
		"in the midst": func(b int) bool { return b/busy == 5 },
		"in each row":  func(b int) bool { return b%80 < 8 },
	} {
		k := unevenKernel{blocks: blocks, warps: 4, registers: 32, after: body(itrace.Inst{Class: itrace.Store, Bytes: 4, Reads: regs(1, 2)})}
		for i := range 16 {
			k.loop = append(k.loop, itrace.Inst{Class: itrace.SFU, Reads: regs(itrace.Reg(1 + i%2)), Writes: regs(itrace.Reg(1 + i%2))})
		}
		k.trips = func(b int) int {
			if isBusy(b) {
				return 4000
			}
			return 1
		}
		errors.add(t, "busy blocks "+name, cycleError(t, cfg, k.trace(t, &cfg)))
	}
	errors.check(t)
}

// largeBuiltin returns the trace of a built-in kernel with other values of its vars.
func largeBuiltin(t testing.TB, name string, vars map[string]float64) *trace.Trace {
	var software workload.Software
	for name, value := range vars {
		software.Vars = software.Vars.With(name, value)
	}
	w, err := builtin(t, name).With(software)
	if err != nil {
		t.Fatal(err)
	}
	tr, err := w.Trace(t.Context(), design(t, "h100"))
	if err != nil {
		t.Fatal(err)
	}
	return tr
}

// Each of these has more work on its last SM than is timed, or would have if a shortcut
// were taken wrongly.
func TestSampledIsCloseToExactOnLongWork(t *testing.T) {
	h100, few := design(t, "h100"), design(t, "h100", "sm_count=7")
	var errors errorBudget
	for name, c := range map[string]struct {
		cfg   simcore.Config
		trace *trace.Trace
	}{
		"a long reduction dimension": {few, largeBuiltin(t, "llm_gemm", map[string]float64{"seq": 256, "n": 896, "k": 32768})},
		"trip counts that vary":      {few, largeBuiltin(t, "llm_attention", map[string]float64{"seq": 2048, "heads": 8})},
		"data that is read again":    {few, largeBuiltin(t, "llm_softmax", map[string]float64{"batch": 112})},
		"addresses from data":        {few, scaledAs(t, "chip", "spmv_ell", 100, h100)},
		"many waves on every SM":     {h100, scaledTrace(t, "saxpy", 100, h100)},
	} {
		errors.add(t, name, cycleError(t, c.cfg, c.trace))
	}
	errors.check(t)
}

// 512 blocks at two to an SM leave a last wave of about 100, of which no SM gets two.
func TestNoSMCountIsUnluckyInTheLastWave(t *testing.T) {
	tr := largeBuiltin(t, "llm_gemm", map[string]float64{"seq": 2048, "n": 4096, "k": 2048})
	want := simulate(t, design(t, "h100", "schedulers=2", "sm_count=205", "fidelity=exact"), tr).Cycles
	for sms := 203; sms <= 207; sms++ {
		if got := simulate(t, design(t, "h100", "schedulers=2", "sm_count="+strconv.Itoa(sms)), tr); !got.Estimated || !near(got.Cycles, float64(want), 0.1) {
			t.Errorf("%d SMs take %d cycles, and 205 exactly %d", sms, got.Cycles, want)
		}
	}
}

func TestSmallWorkIsNeverSampled(t *testing.T) {
	p := probe{body: body(chain(itrace.FP32, 0)), trips: 100, blocks: 10_000, chip: true}
	if got, want := p.run(t, design(t, "h100")), p.run(t, design(t, "h100", "fidelity=exact")); got != want || got.Estimated {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
