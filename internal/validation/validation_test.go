package validation

import (
	"math"
	"testing"

	"github.com/smfarm/smfarm/internal/testenv"
	"github.com/smfarm/smfarm/simcore"
)

func newRunner(t *testing.T) *Runner {
	t.Helper()
	runner, err := NewRunner(t.TempDir(), "")
	if err != nil {
		t.Fatal(err)
	}
	return runner
}

func chip(t *testing.T, name string) simcore.Config {
	t.Helper()
	c, err := Design(name)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func within(got, want, share float64) bool { return math.Abs(got/want-1) <= share }

func TestErrorsStayWithinTheirBounds(t *testing.T) {
	runner := newRunner(t)
	for _, suite := range Suites() {
		if suite.Bound == 0 {
			continue
		}
		t.Run(suite.Name, func(t *testing.T) {
			if suite.NeedsShared {
				runner.shared = testenv.Shared(t)
				t.Setenv("SMFARM_NVCC", testenv.Tool(t, "nvcc12")) // silicon ran machine code
			}
			points, err := runner.Run(t.Context(), suite, suite.TestEvery)
			if err != nil {
				t.Fatal(err)
			}
			t.Logf("mean error %.1f%% over %d rows", 100*points.MeanError(), len(points))
			if err := suite.Check(points); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestCheckRefusesWhatExceedsTheBound(t *testing.T) {
	oneOff := Points{{Measured: 1, Simulated: 1}, {Measured: 10, Simulated: 8.5}}
	for _, c := range []struct {
		suite  Suite
		points Points
		ok     bool
	}{
		{Suite{Bound: 0.1}, oneOff, true},
		{Suite{Bound: 0.07}, oneOff, false},
		{Suite{Bound: 0.1, EachRow: true}, oneOff, false},
		{Suite{Bound: 0.1}, Points{{Measured: math.NaN(), Simulated: 1}}, false},
	} {
		if err := c.suite.Check(c.points); (err == nil) != c.ok {
			t.Errorf("bound %v on %v: %v", c.suite.Bound, c.points, err)
		}
	}
}

// A dependent chain keeps one instruction of each warp in flight, so the rate is the warps over the
// latency until the lanes are full.
func TestArithmeticFollowsLittlesLaw(t *testing.T) {
	runner := newRunner(t)
	c := chip(t, "h100")
	c.Policy = simcore.LooseRoundRobin // a greedy scheduler leaves its youngest warps to finish alone
	for _, warps := range []int{4, 8, 16, 32, 64} {
		for _, c.ALULatency = range []int{4, 8, 16, 32} {
			trip, err := runner.slope(t.Context(), c, launch{"units", "fp32_chain", vars{"warps": 4, "blocks": warps / 4}}, "trips", 2, 6)
			if err != nil {
				t.Fatal(err)
			}
			if got, want := float64(256*warps)/trip, min(float64(warps)/float64(c.ALULatency), 4); !within(got, want, 0.05) {
				t.Errorf("%d warps at a latency of %d: %.3f instructions a cycle, want %.3f", warps, c.ALULatency, got, want)
			}
		}
	}
}

// A warp of the roofline kernel has 512 bytes in flight for one trip to DRAM.
func TestMemoryFollowsLittlesLaw(t *testing.T) {
	runner := newRunner(t)
	c := chip(t, "h100")
	c.DRAMGBps *= 100
	for _, c.WarpSlots = range []int{8, 16, 32} {
		for _, c.DRAMLatency = range []int{2000, 4000} {
			trip, err := runner.slope(t.Context(), c, launch{"roofline", "", vars{"fma_steps": 0}}, "trips", 4, 20)
			if err != nil {
				t.Fatal(err)
			}
			if got, want := 64*512/trip, float64(512*c.WarpSlots)/float64(c.DRAMLatency); !within(got, want, 0.1) {
				t.Errorf("%d warps at a latency of %d: %.2f bytes a cycle, want %.2f", c.WarpSlots, c.DRAMLatency, got, want)
			}
		}
	}
}

func TestStreamingNearsButNeverExceedsPeakBandwidth(t *testing.T) {
	runner := newRunner(t)
	for _, name := range []string{"cc1x", "cc20", "cc21", "k40", "gm204", "v100", "a100", "a6000", "rtx4090", "h100"} {
		c := chip(t, name)
		result, err := runner.run(t.Context(), c, launch{"stream", "triad", vars{"blocks": 256}})
		if err != nil {
			t.Fatal(err)
		}
		if got := streamBytes["triad"] * 256 * 256 * float64(c.SMCount) / result.Seconds / 1e9; got > c.DRAMGBps || got < 0.7*c.DRAMGBps {
			t.Errorf("%s streams %.0f of its %.0f GB/s", name, got, c.DRAMGBps)
		}
	}
}

func TestH100HasItsPublishedSize(t *testing.T) {
	c := chip(t, "h100")
	if p := c.Peaks(); c.SMCount != 132 || p.FP32Lanes != 16896 || p.ResidentThreads != 270336 {
		t.Errorf("%d SMs, %+v", c.SMCount, p)
	}
}
