package campaign_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/internal/farm/campaign/campaigntest"
	"github.com/smfarm/smfarm/store"
)

// BenchmarkRow measures all that a row costs beside its simulation, Postgres
// included: choosing, looking up, pricing, storing and scoring. The 10,000
// designs share a few timing runs.
func BenchmarkRow(b *testing.B) {
	const rows, batch = 20000, 1000
	bench := campaigntest.New(b)
	run := func(b *testing.B, name string, l2Latency int) {
		c := bench.Submit(fmt.Sprintf(`{name: %s, preset: h100, workloads: [compute.yaml, stream.yaml], finalists: 0, set: {l2_latency: %d},
			space: {schedulers: [1, 2, 4, 8], warp_slots: [16, 24, 32, 48, 64], fp64_latency: {from: 1, to: 500, step: 1}}}`, name, l2Latency))
		span, err := c.Advance(b.Context(), bench.Pool.Run)
		check(b, err)
		for from := span.From; from < span.To; from += batch {
			for scenario := range c.Scenarios() {
				bench.Fill(c, scenario, store.Span{From: from, To: from + batch})
			}
		}
		if _, err := c.Advance(b.Context(), bench.Pool.Run); !errors.Is(err, campaign.ErrNotRunning) {
			b.Fatal(err)
		}
	}
	var n int
	for _, mode := range []string{"new", "reused"} {
		b.Run(mode, func(b *testing.B) {
			for b.Loop() {
				if n++; mode == "new" {
					run(b, fmt.Sprint("c", n), 200+n)
				} else {
					run(b, fmt.Sprint("c", n), 201)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*rows), "µs/row")
		})
	}
}
