package analysis

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/smfarm/smfarm/simcore"
)

// knownEffects is a simulator whose speed is a product of powers of parameters, so that the true effect of each is known.
type knownEffects map[string]float64

func (powers knownEffects) run(job Job) simcore.Result {
	if job.Config.Schedulers == 8 && job.Config.WarpSlots == 8 {
		return simcore.Result{Status: simcore.Infeasible, Reason: "too few slots"}
	}
	speed := 1.0
	for _, p := range simcore.Parameters() {
		if power, ok := powers[p.Name]; ok {
			speed *= math.Pow(p.Number(&job.Config), power)
		}
	}
	return lasting(job, 1/speed)
}

func TestEffectsAreTheTrueOnes(t *testing.T) {
	const space = `
workloads: saxpy
finalists: 0
space:
  schedulers: [1, 2, 4, 8]
  warp_slots: [64, 8, 16, 32]
  alu_latency: {from: 2, to: 20, step: 3}
  fp64_latency: [4, 8, 16]
derive: {block_slots: warp_slots / 2}
`
	for _, test := range []struct {
		name, keys string
		part       float64 // of the designs that were simulated
	}{
		{"grid", "", 1},
		{"coupled", "where: [warp_slots >= 8 * schedulers, alu_latency + fp64_latency < 22]", 1},
		{"cancelled", "", 0.6},
		{"random", "search: {strategy: random, budget: 20, seed: 3}", 1},
		{"excluded", "constraints: area_mm2 < 3", 1},
	} {
		p := plan(t, space+test.keys)
		for seed := range uint64(8) {
			rng := rand.New(rand.NewPCG(seed, 3))
			powers := knownEffects{"schedulers": rng.Float64(), "warp_slots": rng.Float64(), "block_slots": rng.Float64(), "alu_latency": -rng.Float64()}
			c := campaign{p, powers.run}
			scores := c.scores()
			axes, _ := Effects(p, scores[:int(test.part*float64(len(scores)))])
			if test.part == 1 {
				axes = c.conclude(t).Axes
			}
			if len(axes) != 4 {
				t.Fatalf("%s, seed %d: %d axes have an effect", test.name, seed, len(axes))
			}
			for _, a := range axes {
				power, followers := powers[a.Name], []string(nil)
				if a.Name == "warp_slots" {
					power, followers = power+powers["block_slots"], []string{"block_slots"}
				}
				if a.Inert != (power == 0) || a.Inert != (a.Importance == 0) || !slices.Equal(a.Followers, followers) {
					t.Errorf("%s, seed %d: %+v", test.name, seed, a)
				}
				for _, l := range a.Levels {
					want := math.Pow(number(t, l.Value)/number(t, a.Reference), power)
					if math.Abs(l.Mean/want-1)+math.Abs(l.Lowest/want-1)+math.Abs(l.Highest/want-1) > 1e-9 {
						t.Errorf("%s, seed %d: %s has %+v, want %v", test.name, seed, a.Name, l, want)
					}
				}
			}
		}
	}
}

func number(t *testing.T, text string) float64 {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

func TestImportanceIsTheShareOfVariance(t *testing.T) {
	const space = "workloads: saxpy\nspace: {alu_latency: {from: 1, to: 64, factor: 2}, sfu_latency: {from: 1, to: 64, factor: 2}}\n"
	for _, search := range []string{"", "search: {strategy: random, budget: 6}"} {
		f := campaign{plan(t, space+search), knownEffects{"alu_latency": -1, "sfu_latency": -0.5}.run}.conclude(t)
		says(t, f, "Shares of the variation in speed-up: alu_latency 80% and sfu_latency 20%.")
	}
}

func TestWhatCannotBeComparedIsNotShown(t *testing.T) {
	run := knownEffects{"schedulers": 1, "warp_slots": 0.1, "dram_latency": -1}.run
	for keys, want := range map[string]string{
		"space: {schedulers: [1, 2, 4], warp_slots: [4, 8, 16]}\nwhere: warp_slots == 4 * schedulers": "The effect of schedulers is unknown, as no two designs differ in it alone.",
		"set: {warp_slots: 8}\nspace: {schedulers: [4, 8]}":                                           "The effect of schedulers is unknown, as only designs with 4 ran.",
		// The parameters of named designs change together, and are no axes.
		"designs: [{name: a, set: {schedulers: 2}}]\nconditions: {sfu_latency: [10, 20], dram_latency: [100, 200]}": "Changed nothing on these workloads: sfu_latency.",
	} {
		f := campaign{plan(t, "workloads: saxpy\n"+keys), run}.conclude(t)
		says(t, f, want)
		if shown := filter(f.Axes, func(a Axis) bool { return !a.Inert }); shown != nil {
			t.Errorf("%s: %+v", keys, shown)
		}
	}
}

func TestGroupsHoldTheOtherAxes(t *testing.T) {
	p := plan(t, "workloads: saxpy\nspace: {schedulers: [8, 4], alu_latency: [2, 4, 6], warp_slots: [8, 16]}")
	var got []string
	for _, group := range Groups(p, campaign{p, knownEffects{}.run}.scores(), "schedulers", "alu_latency") {
		for _, s := range group {
			got = append(got, fmt.Sprint(p.Design(s.Design).Values))
		}
	}
	// With 8 slots, half of the designs cannot run.
	if want := []string{"[4 2 16]", "[4 4 16]", "[4 6 16]", "[8 2 16]", "[8 4 16]", "[8 6 16]"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
