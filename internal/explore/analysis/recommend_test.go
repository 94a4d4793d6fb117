package analysis

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/smfarm/smfarm/internal/explore/pareto"
	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/simcore"
)

const seeds = 16

// randomSimulator gives each SM design a speed of its own, with no pattern but that more is
// often better. A shorter DRAM latency always helps, and more so some designs than others.
func randomSimulator(seed uint64) func(Job) simcore.Result {
	return func(job Job) simcore.Result {
		c := job.Config
		hash := fnv.New64()
		fmt.Fprint(hash, c.Schedulers, c.WarpSlots, c.SIMDWidth, job.Workload)
		rng := rand.New(rand.NewPCG(seed, hash.Sum64()))
		speed := math.Pow(float64(c.Schedulers*c.SIMDWidth), 0.25) * math.Exp(0.15*rng.NormFloat64())
		return lasting(job, math.Pow(float64(c.DRAMLatency)/680, 0.2+rng.Float64())/speed)
	}
}

const (
	twoWorkloads = "workloads: [saxpy, reduce]\nfinalists: 0\n"
	// The preset is not in this space.
	paidAxes = "schedulers: [1, 2, 4, 8], warp_slots: [16, 48], simd_width: [16, 32]"
)

func scoreOf(scores []Score, design int64) Score {
	return scores[slices.IndexFunc(scores, func(s Score) bool { return s.Design == design })]
}

// knee describes the recommended design by the parameters of paidAxes.
func knee(p *sweep.Plan, f Findings) string {
	if f.Knee < 0 {
		return "the baseline"
	}
	c := p.Design(f.Knee).Config
	return fmt.Sprint(c.Schedulers, c.WarpSlots, c.SIMDWidth)
}

func TestRecommendationIsNeverWorseThanTheBaselineForItsArea(t *testing.T) {
	p := plan(t, twoWorkloads+"space: {"+paidAxes+"}")
	area := p.Cost.Area(p.Base).Chip
	var stood int
	for seed := range uint64(4 * seeds) {
		c := campaign{p, randomSimulator(seed)}
		scores, f := c.scores(), c.conclude(t)
		worthIt := filter(scores, func(s Score) bool { return s.Speedup/s.ChipAreaMM2 >= 1/area })
		if len(worthIt) == 0 {
			if stood++; f.Knee >= 0 {
				t.Fatalf("seed %d: %s is recommended, and no design is worth its area", seed, knee(p, f))
			}
			says(t, f, "The baseline stands")
			continue
		}
		product := func(s Score) float64 { return s.EnergyJ * s.ChipAreaMM2 / s.Speedup }
		got := scoreOf(worthIt, f.Knee)
		if slices.ContainsFunc(worthIt, func(s Score) bool { return product(s) < product(got) }) {
			t.Fatalf("seed %d: %s has not the lowest energy-delay-area product", seed, knee(p, f))
		}
		for _, pick := range f.Picks {
			own := scoreOf(scores, pick.Number)
			if slices.ContainsFunc(scores, func(s Score) bool {
				return pick.Role == FastestWithinArea && (own.ChipAreaMM2 > area || s.ChipAreaMM2 <= area && s.Speedup > own.Speedup) ||
					pick.Role == SmallestAtSpeed && (own.Speedup < 1 || s.Speedup >= 1 && s.ChipAreaMM2 < own.ChipAreaMM2)
			}) {
				t.Fatalf("seed %d: design %d is not the %s", seed, pick.Number, pick.Role)
			}
		}
		if named, _ := Finalists(p, scores); named[0] != f.Knee {
			t.Fatalf("seed %d: the first finalist is %d, and the recommended design %d", seed, named[0], f.Knee)
		}
	}
	if stood == 0 || stood == 4*seeds {
		t.Errorf("the baseline stood %d times, so one outcome is untested", stood)
	}
}

func TestRecommendationDoesNotDependOnTheOtherDesigns(t *testing.T) {
	for _, keys := range []string{"", "chip_area_mm2: 800", "objectives: {maximize: speedup, minimize: [chip_power_w, fp64_lanes - 16, -schedulers]}"} {
		narrow := plan(t, twoWorkloads+"space: {"+paidAxes+"}\n"+keys)
		// Tiny and huge SMs stretch the front at both ends.
		wide := plan(t, twoWorkloads+"space: {schedulers: [1, 2, 4, 8, 16], warp_slots: [16, 48, 256], simd_width: [1, 16, 32, 128]}\n"+keys)
		for seed := range uint64(seeds) {
			run := randomSimulator(seed)
			c := campaign{narrow, run}
			f := c.conclude(t)
			hopeless := campaign{wide, func(job Job) simcore.Result {
				result := run(job)
				if d := job.Config; d.Schedulers == 16 || d.WarpSlots == 256 || d.SIMDWidth == 1 || d.SIMDWidth == 128 {
					result.Seconds *= 1000
				}
				return result
			}}
			if got := knee(wide, hopeless.conclude(t)); got != knee(narrow, f) {
				t.Fatalf("%q, seed %d: hopeless designs move the recommendation from %s to %s", keys, seed, knee(narrow, f), got)
			}
			rng := rand.New(rand.NewPCG(seed, 1))
			fewer := filter(c.scores(), func(s Score) bool { return s.Design == f.Knee || rng.IntN(2) == 0 })
			if got := conclude(t, narrow, fewer, c).Knee; got != f.Knee {
				t.Fatalf("%q, seed %d: leaving other designs out moves the recommendation from %d to %d", keys, seed, f.Knee, got)
			}
		}
	}
}

func TestNothingFreeDecides(t *testing.T) {
	paid := plan(t, twoWorkloads+"space: {"+paidAxes+"}")
	asAxes := plan(t, twoWorkloads+"space: {"+paidAxes+", dram_latency: [100, 680, 900], process_nm: [3, 4]}")
	derived := plan(t, twoWorkloads+"space: {"+paidAxes+"}\nderive: {dram_latency: 680 / schedulers}")
	forAll := plan(t, twoWorkloads+"space: {"+paidAxes+"}\nset: {dram_latency: 100}")
	for seed := range uint64(seeds) {
		run := randomSimulator(seed)
		want := knee(paid, campaign{paid, run}.conclude(t))
		for _, p := range []*sweep.Plan{asAxes, derived} {
			f := campaign{p, run}.conclude(t)
			if got := knee(p, f); got != want {
				t.Fatalf("seed %d: free parameters %v move the recommendation from %s to %s", seed, p.Columns(), want, got)
			}
			if c := p.Design(max(f.Knee, 0)).Config; p == asAxes && f.Knee >= 0 && (c.DRAMLatency != 680 || c.ProcessNM != 4) {
				t.Fatalf("seed %d: recommended at a DRAM latency of %d and %v nm", seed, c.DRAMLatency, c.ProcessNM)
			}
		}

		// A design must beat the preset with the same free advantage.
		c := campaign{forAll, run}
		if f := c.conclude(t); f.Knee >= 0 {
			same := campaign{plan(t, twoWorkloads+"set: {dram_latency: 100}"), run}.scores()[0]
			if s := scoreOf(c.scores(), f.Knee); s.Speedup/s.ChipAreaMM2 < same.Speedup/same.ChipAreaMM2 {
				t.Fatalf("seed %d: %s is worth its area only by what set gives it", seed, knee(forAll, f))
			}
		}
	}
}

func TestFreeValuesAreReportedApart(t *testing.T) {
	run := func(job Job) simcore.Result {
		class, _ := job.Config.Classes.Get("fma")
		seconds := float64(job.Config.DRAMLatency) / float64(job.Config.Schedulers)
		if class.Latency == 1 {
			seconds /= 10
		}
		return lasting(job, seconds)
	}
	p := plan(t, "workloads: saxpy\nspace: {schedulers: [2, 4, 5], dram_latency: [350, 700, 1400]}")
	says(t, campaign{p, run}.conclude(t), "Recommended: Design 7.",
		"dram_latency has no cost, so it is held at 700, the nearest to the 680 of h100; against 700, 350 gives 2.00× and 1400 gives 0.50× the speed.")

	for _, keys := range []string{"space: {dram_latency: [300, 500]}", "set: {dram_latency: 300}\nobjectives: {maximize: speedup}", "designs: [{name: near, set: {dram_latency: 10}}]"} {
		f := campaign{plan(t, "workloads: saxpy\n"+keys), run}.conclude(t)
		if says(t, f, "The baseline stands: the best design differs from h100 only in parameters that have no cost."); f.Knee != -1 || f.Picks != nil {
			t.Errorf("%s: the picks are %v", keys, f.Picks)
		}
	}

	// An objective puts a price on it.
	p = plan(t, "workloads: saxpy\nspace: {dram_latency: [350, 700, 1400, 2800]}\nconstraints: speedup > 0.4\nobjectives: {maximize: dram_latency}")
	says(t, campaign{p, run}.conclude(t), "Recommended: Design 2. It has the highest dram_latency.")

	file := filepath.Join(t.TempDir(), "quick.yaml")
	if err := os.WriteFile(file, []byte("base: h100\nschedulers: 3\nclasses: {fma: {latency: 1}}"), 0o600); err != nil {
		t.Fatal(err)
	}
	p = plan(t, fmt.Sprintf("workloads: saxpy\ndesigns: [{name: edited, preset: %q}, {name: near, set: {dram_latency: 10}}, {name: wide, set: {schedulers: 5}}]", file))
	says(t, campaign{p, run}.conclude(t), "Recommended: Design 2 (wide).", "Free values were taken from 2 other designs")
}

func TestAdaptiveSearchFindsTheRecommendationDespiteAFreeAxis(t *testing.T) {
	const space = "workloads: saxpy\nfinalists: 0\nspace: {schedulers: {from: 1, to: 12}, warp_slots: {from: 8, to: 128, step: 8}"
	run := func(job Job) simcore.Result {
		c := job.Config
		return lasting(job, 1/float64(c.Schedulers)+float64(c.DRAMLatency)/float64(40*c.WarpSlots))
	}
	merit := func(scores []Score, f Findings) float64 { return logMerit(scoreOf(scores, f.Knee)) }
	whole := campaign{plan(t, space+"}"), run}
	best := merit(whole.scores(), whole.conclude(t))

	c := campaign{plan(t, space+", dram_latency: {from: 80, to: 2000, step: 20}}\nsearch: {strategy: adaptive, budget: 100, seed: 1}"), run}
	var scores []Score
	var outcomes []sweep.Outcome
	for int64(len(scores)) < c.Total {
		for _, design := range c.Generation(outcomes) {
			scores = append(scores, ScoreDesign(c.Plan, design, c.of(design), c.runs(c.Baseline)))
			outcomes = append(outcomes, scores[len(scores)-1].Outcome)
		}
	}
	f := conclude(t, c.Plan, scores, c)
	if f.Knee < 0 || c.Design(f.Knee).Config.DRAMLatency != 680 || merit(scores, f) < best-0.02 {
		t.Errorf("the search does not come within 2%% of the best design at the preset's latency:\n%s", f.Notes())
	}
	says(t, f, "held at 680; against 680, 80 gives ")
}

func TestRoundingDoesNotDecideAtAFixedArea(t *testing.T) {
	for _, objectives := range []string{"", "objectives: {maximize: speedup / chip_area_mm2, minimize: [energy_j, chip_area_mm2]}"} {
		p := plan(t, twoWorkloads+"space: {"+paidAxes+"}\nchip_area_mm2: 780\n"+objectives)
		for seed := range uint64(seeds) {
			c := campaign{p, randomSimulator(seed)}
			scores, f := c.scores(), c.conclude(t)
			var points [][]float64
			for _, s := range scores {
				points = append(points, []float64{-s.Speedup, s.EnergyJ})
			}
			if want := pareto.Front(points); !slices.Equal(Front(scores), want) || !want[f.Knee] {
				t.Fatalf("%q, seed %d: area has a part in the front, or in the choice of %d", objectives, seed, f.Knee)
			}
			rng := rand.New(rand.NewPCG(seed, 2))
			for i := range scores {
				scores[i].ChipAreaMM2 = 780 - 5*rng.Float64()
			}
			if got := conclude(t, p, scores, c).Knee; got != f.Knee {
				t.Fatalf("%q, seed %d: other leftovers of area move the recommendation from %d to %d", objectives, seed, f.Knee, got)
			}
		}
	}
}

func TestObjectivesAndConstraintsDecideWhereTheyAreGiven(t *testing.T) {
	run := func(job Job) simcore.Result { return lasting(job, 1/float64(min(job.Config.Schedulers, 4))) }
	for keys, want := range map[string]string{
		"":                                       "The baseline stands: design 2 is h100 itself.",
		"where: schedulers != 4":                 "The baseline stands: no design gives as much speed for its area as h100. The closest is design 3",
		"objectives: {minimize: chip_area_mm2}":  "Design 0. It has the lowest chip_area_mm2.",
		"constraints: chip_area_mm2 < 750":       "Design 1. It has the lowest energy-delay-area product. No design gives as much speed for its area as h100, but h100 breaks the constraint chip_area_mm2 < 750.",
		"chip_area_mm2: 500":                     "but h100 does not fit in 500 mm².",
		"constraints: speedup > 9":               "None, as no design is ranked. 4 designs are excluded, such as design 0: breaks the constraint speedup > 9.",
		"objectives: {maximize: schedulers * 2}": "Design 3. It has the highest schedulers * 2.",
	} {
		says(t, campaign{plan(t, "workloads: saxpy\nspace: {schedulers: [1, 2, 4, 8]}\n"+keys), run}.conclude(t), want)
	}
}

func TestSummarySaysWhy(t *testing.T) {
	p := plan(t, "workloads: [saxpy, reduce, nbody]\nset: {tensor_fmas: 0}\nspace: {warp_slots: [32, 128]}")
	f := campaign{p, func(job Job) simcore.Result {
		slots := float64(job.Config.WarpSlots)
		waiting := []float64{6400 / slots, 0, slots / 16}[job.Workload]
		r := lasting(job, 100+waiting)
		r.Stalls[simcore.Issued], r.Stalls[simcore.StallMemory] = 100, int64(waiting)
		return r
	}}.conclude(t)
	says(t, f,
		"Change: In h100, take warp_slots from 64 to 128 and tensor_fmas from 512 to 0.",
		"Result: 1.09× the speed of h100 on ",
		"Workloads: Faster on saxpy (1.33×); slower on nbody (0.96×); within 1% on reduce.",
		"Bottleneck: On saxpy, the schedulers of h100 spend 50% of their time waiting for memory, and this design cuts that time by 50%.",
		"mm² on tensor",
		"Certainty: The next best is design 0 (warp_slots=32), ",
		"the choice holds in 32 of 32 trials")
}

func TestBottleneckIsWhatTheFasterRunHasMoreOf(t *testing.T) {
	run := func(seconds float64, busy simcore.Utilization) *simcore.Result {
		return &simcore.Result{Seconds: seconds, Copies: 1, Utilization: busy}
	}
	slow := run(2, simcore.Utilization{Issue: 0.2, DRAM: 0.9, SMs: 0.5})
	for want, fast := range map[string]*simcore.Result{
		"A is limited by DRAM bandwidth (90% busy), where B has 2.00× the capacity for this work": run(1, simcore.Utilization{DRAM: 0.9, SMs: 0.5}),
		// DRAM is as much busier as the run is faster, so it is no larger.
		"the SMs of A have blocks only 50% of the time, against 90% in B": run(1.9, simcore.Utilization{DRAM: 0.95, SMs: 0.9}),
	} {
		if got := bottleneck(slow, fast, "A", "B"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// confirming is a campaign in which a fuller simulation found design 0 a tenth faster than its estimate.
type confirming struct{ campaign }

func (confirming) Confirmed(design int64) bool { return design == 0 }

func TestConfirmedFiguresDecideAndLeaveEffectsAlone(t *testing.T) {
	p := plan(t, "workloads: saxpy\nspace: {fp64_lanes: [8, 4]}")
	c := campaign{p, func(job Job) simcore.Result {
		r := lasting(job, 1)
		r.Estimated = true
		return r
	}}
	scores, faster := c.scores(), c.of(0)
	faster[0].Seconds /= 1.1
	scores[0] = ScoreDesign(p, 0, faster, c.runs(p.Baseline))
	says(t, conclude(t, p, scores, confirming{c}), "Recommended: Design 0.", "holds in 32 of 32 trials",
		"confirmed 1 design, whose estimated speed-ups were off by up to 9.1%.",
		"The figures of design 1 are estimates that were not confirmed.", "Changed nothing on these workloads: fp64_lanes.")
}

func TestThinningALargeCampaignKeepsItsPicks(t *testing.T) {
	p := plan(t, twoWorkloads+"space: {"+paidAxes+", dram_latency: [100, 680]}")
	large := *p
	large.Total = 1000 * SampleSize
	for seed := range uint64(seeds) {
		c := campaign{p, randomSimulator(seed)}
		var kept []Score
		for chunk := range slices.Chunk(c.scores(), 5) {
			kept = Thin(&large, append(kept, chunk...))
		}
		if got, want := conclude(t, p, kept, c).Picks, c.conclude(t).Picks; !slices.Equal(got, want) || len(kept) == int(p.Total) {
			t.Fatalf("seed %d: %d designs are kept, and give %v, want %v", seed, len(kept), got, want)
		}
	}
}
