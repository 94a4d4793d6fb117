package report

import (
	"fmt"
	"math"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/smfarm/smfarm/internal/explore/analysis"
	"github.com/smfarm/smfarm/internal/farm/campaign/campaigntest"
)

var (
	markup       = regexp.MustCompile(`<[^>]*>`)
	ownWorkloads = regexp.MustCompile(`(?m)^(name|workloads):.*\n`)
)

// TestCampaignsThatOnceMisled runs sweep files whose reports drew false conclusions. The faults lay in the
// shapes of their spaces, so tiny workloads stand in for the kernels. Every page is laid out at two widths.
func TestCampaignsThatOnceMisled(t *testing.T) {
	t.Parallel()
	tab, bench := newBrowser(t), campaigntest.New(t)
	study := func(path, workloads string, check func(b browser, page string, data scriptData)) {
		name := strings.TrimSuffix(path[strings.LastIndex(path, "/")+1:], ".yaml")
		t.Run(name, func(t *testing.T) {
			keys := ownWorkloads.ReplaceAllString(string(must(os.ReadFile(path))), "")
			bench.Finish(bench.Submit(fmt.Sprintf("name: %s\nworkloads: [%s]\n%s", name, workloads, keys)))
			b, page := browser{t, tab.ctx}, render(t, bench.DB, name)
			for _, width := range []int64{375, 1440} {
				b.open(page, width)
				b.checkLayout()
			}
			check(b, page, dataOf(t, page))
		})
	}
	const both = "compute.yaml, stream.yaml"
	effect := func(data scriptData, name string) int {
		return slices.IndexFunc(data.Effects, func(a analysis.Axis) bool { return a.Name == name })
	}

	study("testdata/coupled-importance.yaml", "stream.yaml", func(b browser, page string, _ scriptData) {
		says(b.t, page, "The effect of schedulers is unknown", "The effect of warp_slots is unknown")
		if n := bench.SQL("SELECT count(*) FROM importances WHERE campaign = 'coupled-importance'"); n != "0" || b.count("#importance, #effects figure") != 0 {
			b.t.Errorf("axes that only change together have %s importances, or charts", n)
		}
	})

	study("testdata/adaptive.yaml", "compute.yaml", func(b browser, _ string, data scriptData) {
		if !data.Effects[effect(data, "l1_kb")].Inert || b.count("#effect-l1_kb") != 0 || b.count("#effect-clock_mhz") != 1 {
			b.t.Errorf("the effects are %+v", data.Effects)
		}
		// The kernel touches no memory, so its speed is in proportion to the clock.
		clock := data.Effects[effect(data, "clock_mhz")]
		for _, level := range clock.Levels {
			var mhz, reference float64
			must(fmt.Sscan(level.Value+" "+clock.Reference, &mhz, &reference))
			if math.Abs(level.Mean*reference/mhz-1) > 1e-6 {
				b.t.Errorf("%v MHz gives %v times the speed of %v", mhz, level.Mean, reference)
			}
		}
		// A curve's designs differ in nothing but their warp slots.
		for _, family := range data.Hiding {
			for _, c := range family.Curves {
				const others = "SELECT count(DISTINCT params - 'warp_slots') FROM designs WHERE campaign = 'adaptive' AND design IN (%s)"
				if bench.SQL(fmt.Sprintf(others, strings.ReplaceAll(strings.Trim(fmt.Sprint(c.Designs), "[]"), " ", ","))) != "1" {
					b.t.Errorf("the curve %+v joins unlike designs", c)
				}
			}
		}
	})

	study("testdata/one-design.yaml", both, func(b browser, page string, _ scriptData) {
		says(b.t, page, "with schedulers=2")
		b.click("#best tbody tr:last-child td:last-child")
		b.await("#facts", "schedulers24")
	})

	study("testdata/fixed-area-knee.yaml", both, func(b browser, page string, data scriptData) {
		says(b.t, page, "as many SMs as fit in 800 mm²", "seeks high speedup and low energy_j")
		b.await("#trade-off-2", "Every chip has the same area.")
		better := bench.SQL(`SELECT count(*) FROM designs d JOIN designs k USING (campaign)
			WHERE campaign = 'fixed-area-knee' AND k.knee AND d.speedup >= k.speedup AND d.energy_j < k.energy_j`)
		if better != "0" || data.First == baseline {
			b.t.Errorf("%s designs are as fast as design %d and use less energy", better, data.First)
		}
	})

	// With seven workloads, the page cannot hold the results of every design.
	seven := "{workload: compute.yaml, name: a}, {workload: compute.yaml, name: b}, {workload: compute.yaml, name: c}, " +
		"{workload: compute.yaml, name: d}, {workload: compute.yaml, name: e}, " + both
	study("testdata/many-designs.yaml", seven, func(b browser, page string, data scriptData) {
		if len(page) > compressFrom/2 {
			b.t.Errorf("the page has %d bytes, so its data is not compressed", len(page))
		}
		b.enter("[name=schedulers-least]", "4")
		b.await("#passing", "630 of 1,260 designs")
		b.await("#parallel-coordinates small", "schedulers")
		left := data.Numbers[slices.IndexFunc(data.Numbers, func(n int64) bool { return data.Details[n] == nil })]
		b.do(chromedp.Evaluate(fmt.Sprintf(`location.hash = "design=%d"`, left), nil))
		b.await("#design-note", fmt.Sprintf("only the scores of design %d.", left))

		server := httptest.NewServer(Handler(bench.DB))
		defer server.Close()
		b.do(chromedp.Navigate(fmt.Sprintf("%s/?campaign=many-designs#design=%d", server.URL, left)))
		b.await("#by-workload", fmt.Sprint("design ", left))
		b.do(chromedp.Navigate("about:blank"))
	})

	study("testdata/constraints.yaml", both, func(b browser, page string, _ scriptData) {
		says(b.t, page, "18 ranked, 18 excluded", "breaks the constraint chip_area_mm2 <= 700")
		b.await("#trade-off-1", "breaks a constraint")
		if n := b.count("#trade-off-1 [data-design]"); n != 36+1 {
			b.t.Errorf("%d designs are drawn", n)
		}
	})

	study("testdata/objectives.yaml", "compute.yaml", func(b browser, _ string, _ scriptData) {
		b.await("#trade-off-1 svg", "ipc / fp32_lanes")
		b.await("#trade-off-1 svg", "highest power (W)")
		b.await("#trade-off-2 svg", "chip area (mm²)")
		fastest := bench.SQL(`SELECT round(max(d.speedup)::numeric, 2) FROM designs d JOIN baselines b USING (campaign)
			WHERE campaign = 'objectives' AND d.chip_area_mm2 <= b.chip_area_mm2`)
		b.await(".tiles", "Fastest within the baseline's area"+fastest)
	})

	study("testdata/conditions.yaml", both, func(b browser, _ string, data scriptData) {
		var total float64
		for _, mm2 := range data.Details[data.First].Area {
			total += float64(mm2)
		}
		if want := float64(columnOf(data, "chip_area_mm2")[slices.Index(data.Numbers, data.First)]); math.Abs(total-want) > 0.1 {
			b.t.Errorf("the parts add up to %v mm², and the table has %v", total, want)
		}
		b.await("#gains svg", "dram_latency=800")
		b.choose("#roofline select", "dram_latency=800 dram_gbps=3000")
		b.await("#roofline small", "dram_gbps=3000")
		b.await("#roofline svg", "3,000 GB/s")
	})

	study("testdata/infeasible-baseline.yaml", "gemm_tensor", func(b browser, page string, _ scriptData) {
		says(b.t, page, "the baseline k40 cannot run gemm_tensor: ", "no tensor unit", "4 without a speed-up, as the baseline has no result")
	})

	study("testdata/many-series.yaml", "compute.yaml", func(b browser, _ string, _ scriptData) {
		b.await("#hiding small", "Of 39 curves, 8 are drawn.")
	})

	study("testdata/words.yaml", both, func(b browser, _ string, _ scriptData) {
		for _, word := range []string{"two_level", "separate", "int_pipeline"} {
			b.await("#parallel svg", word)
		}
	})

	// The parameters of named designs, and derived ones, have no effects of their own.
	study("../../examples/watts-per-thread.yaml", "compute.yaml", func(b browser, _ string, data scriptData) {
		b.await("#trade-off-1 svg", "large caches")
		if len(data.Effects) != 1 || data.Effects[0].Name != "design_name" {
			b.t.Errorf("the effects are %+v", data.Effects)
		}
	})
	study("../../examples/divergence.yaml", "compute.yaml", func(b browser, _ string, data scriptData) {
		b.await("#effect-simd_width small", "with warp_size=64.")
		if b.await("#effect-simd_width small", "tensor_fmas"); effect(data, "tensor_fmas") >= 0 {
			b.t.Errorf("the effects are %+v", data.Effects)
		}
	})
	// Designs that break a constraint count, or a slower ALU would look faster.
	study("../../examples/latency-hiding.yaml", "compute.yaml", func(b browser, _ string, data scriptData) {
		levels := data.Effects[effect(data, "alu_latency")].Levels
		if len(levels) != 5 || !slices.IsSortedFunc(levels, func(a, b analysis.Level) int { return int(math.Copysign(1, b.Mean-a.Mean)) }) {
			b.t.Errorf("the effect of alu_latency is %+v", levels)
		}
	})
}
