package sweep

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/simcore"
)

const everything = `
set: {l1_kb: 128, alu_latency: 6}
designs:
  - {name: small, set: {l1_kb: 64}}
  - {preset: v100}
space:
  schedulers: [1, 4]
  warp_slots: {from: 5, to: 25, step: 10}
  block_size: 128
conditions: {dram_latency: [300, 600]}
derive:
  lsu_queue: block_slots + lsu_queue
  block_slots: warp_slots / 2
  l2_latency: dram_latency / 3
where: [warp_slots >= 4 * schedulers, policy == gto || design_name != small]
chip_area_mm2: 600
constraints: [chip_power_w <= 700]
`

func allOf(p *Plan, pageSize int) []int64 {
	var all []int64
	for cursor := int64(0); int64(len(all)) < p.Total; {
		var page []int64
		if page, cursor = p.Page(cursor, min(pageSize, int(p.Total)-len(all))); len(page) == 0 {
			break
		}
		all = append(all, page...)
	}
	return all
}

func TestDesignsAreBuiltInOrder(t *testing.T) {
	p := load(t, everything)
	if got, want := fmt.Sprint(p.Columns()), "[design_name l1_kb schedulers warp_slots block_size block_slots lsu_queue sm_count]"; got != want {
		t.Errorf("columns %s, want %s", got, want)
	}
	if got, want := allOf(p, 3), []int64{0, 1, 2, 5, 6, 7, 8, 11}; !slices.Equal(got, want) || p.Total != 8 {
		t.Errorf("%d designs: %v, want %v", p.Total, got, want)
	}
	d := p.Design(5)
	if got, want := fmt.Sprint(d.Values[:7]), fmt.Sprintf("[small 64 4 25 128 12 %d]", 12+p.Base.LSUQueue); got != want {
		t.Errorf("values %s, want %s", got, want)
	}
	point := p.Point(11, 1)
	if c := point.Config; c.ClockMHz != 1380 || c.L1KB != 128 || c.ALULatency != 6 || c.DRAMLatency != 600 || c.L2Latency != 200 || point.Software.BlockSize != 128 {
		t.Errorf("the second named design under the second condition is %+v", point)
	}
	want := p.Base
	if want.DRAMLatency = 600; p.Baseline(1) != (Point{Config: want}) {
		t.Errorf("the baseline is more than the preset under the condition")
	}
}

func TestFixedAreaHoldsAsManySMsAsFit(t *testing.T) {
	p := load(t, everything)
	for _, index := range allOf(p, 100) {
		d := p.Design(index)
		more := d.Config
		more.SMCount++
		if d.Area.Chip > 600 || p.Cost.Area(more).Chip <= 600 || p.Point(index, 1).Config.SMCount != d.Config.SMCount {
			t.Errorf("%v takes %v mm²", d.Values, d.Area.Chip)
		}
	}
	if d := load(t, "chip_area_mm2: 10").Design(0); !strings.Contains(d.Invalid, "not one SM fits") {
		t.Errorf("in 10 mm²: %q", d.Invalid)
	}
}

func TestDerivedValueOutOfRangeMakesOneDesignInvalid(t *testing.T) {
	p := load(t, "space: {warp_slots: [1, 2]}\nderive: {block_slots: warp_slots / 2}")
	if first, second := p.Point(0, 0).Invalid, p.Point(1, 0).Invalid; !strings.Contains(first, "block_slots: 0 is out of range") || second != "" {
		t.Errorf("got %q and %q", first, second)
	}
}

func TestBaselineSharesTheFidelity(t *testing.T) {
	if c := load(t, "fidelity: sampled\nset: {cycle_limit: 10}").Baseline(0).Config; c.Fidelity != simcore.Sampled || c.CycleLimit == 10 {
		t.Errorf("fidelity %s, cycle limit %d", c.Fidelity, c.CycleLimit)
	}
}

const filtered = `
space:
  schedulers: {from: 1, to: 8}
  warp_slots: {from: 8, to: 64, step: 8}
  policy: [lrr, gto, oldest]
where: [warp_slots >= 8 * schedulers]
`

func TestRandomIsASeededSampleWithoutRepeats(t *testing.T) {
	sample := func(budget, seed, pageSize int) []int64 {
		return allOf(load(t, fmt.Sprintf("%ssearch: {strategy: random, budget: %d, seed: %d}", filtered, budget, seed)), pageSize)
	}
	whole := sample(1000, 1, 1000)
	if grid := allOf(load(t, filtered), 7); len(grid) != 36*3 || !slices.Equal(slices.Sorted(slices.Values(whole)), grid) {
		t.Errorf("a budget beyond the space gives %v, and the grid is %v", whole, grid)
	}
	if !slices.Equal(sample(20, 1, 3), whole[:20]) || slices.Equal(sample(20, 2, 3), whole[:20]) {
		t.Error("the sample does not follow from the seed alone")
	}
}

func TestAdaptiveSearchesAGiantSpace(t *testing.T) {
	p := load(t, `
space:
  schedulers: {from: 1, to: 16}
  warp_slots: {from: 1, to: 256}
  simd_width: {from: 1, to: 128}
  l1_kb: {from: 1, to: 1000}
  dram_latency: {from: 1, to: 1000}
  clock_mhz: {from: 500, to: 3000}
where: [warp_slots >= schedulers]
constraints: [area_mm2 <= 6]
objectives: {maximize: speedup, minimize: area_mm2}
search: {strategy: adaptive, budget: 40}`)
	if p.Size() < 1e15 {
		t.Fatalf("only %d designs", p.Size())
	}
	var outcomes []Outcome
	seen := map[int64]bool{}
	for next := p.Generation(nil); len(next) > 0; next = p.Generation(outcomes) {
		rand.New(rand.NewPCG(1, 1)).Shuffle(len(outcomes), func(i, j int) { outcomes[i], outcomes[j] = outcomes[j], outcomes[i] })
		if again := p.Generation(outcomes); !slices.Equal(again, next) {
			t.Fatalf("the order of the outcomes changed the generation: %v, then %v", next, again)
		}
		for _, index := range next {
			d := p.Design(index)
			if seen[index] || !p.Contains(index) || d.Area.SM > 6 {
				t.Fatalf("%v is repeated, filtered out or too large", d.Values)
			}
			seen[index] = true
			outcomes = append(outcomes, Outcome{index, true, Metrics{Speedup: d.Config.Peaks().FP32GFLOPS}})
		}
	}
	if len(outcomes) != 40 {
		t.Errorf("%d designs for a budget of 40", len(outcomes))
	}
}
