package campaign_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/smfarm/smfarm/internal/explore/analysis"
	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/internal/farm/campaign/campaigntest"
	"github.com/smfarm/smfarm/internal/farm/runner"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/workload"
	"github.com/smfarm/smfarm/store"
)

const sampledSweep = `{name: %s, preset: h100, workloads: [long.yaml, compute.yaml], set: {fidelity: %[1]s},
	space: {schedulers: [1, 2, 4], simd_width: [8, 16, 32]}}`

// finishWith is Bench.Finish with each result changed by distort.
func finishWith(t *testing.T, b *campaigntest.Bench, c *campaign.Campaign, distort func(*simcore.Config, *simcore.Result)) {
	run := func(ctx context.Context, w *workload.Workload, points []sweep.Point, stop runner.Stop) ([]simcore.Result, error) {
		results, err := b.Pool.Run(ctx, w, points, stop)
		for i := range results {
			distort(&points[i].Config, &results[i])
		}
		return results, err
	}
	for {
		span, err := c.Advance(t.Context(), run)
		if errors.Is(err, campaign.ErrNotRunning) {
			return
		}
		check(t, err)
		for scenario := range c.Scenarios() {
			batch, err := c.Missing(t.Context(), scenario, span)
			check(t, err)
			check(t, batch.Simulate(t.Context(), run, nil))
			_, err = batch.Store(t.Context(), "test", store.Running)
			check(t, err)
		}
	}
}

func knee(t *testing.T, designs []campaign.Design) campaign.Design {
	i := slices.IndexFunc(designs, func(d campaign.Design) bool { return d.Knee })
	if i < 0 {
		t.Fatal("no design is recommended")
	}
	return designs[i]
}

func TestFinalistsAreRankedByTheirConfirmedFigures(t *testing.T) {
	t.Parallel()
	b := campaigntest.New(t)
	truth := b.Designs(b.Finish(b.Submit(fmt.Sprintf(sampledSweep, simcore.Exact))))
	if slices.ContainsFunc(truth, func(d campaign.Design) bool { return d.Confirmed != "" }) {
		t.Error("an exact campaign confirmed a design")
	}

	// Sampling flatters the smallest design so much that it hides all others.
	c := b.Submit(fmt.Sprintf(sampledSweep, simcore.Sampled))
	finishWith(t, b, c, func(config *simcore.Config, r *simcore.Result) {
		if r.Estimated && config.Schedulers == 1 && config.SIMDWidth == 8 {
			r.Seconds /= 1e4
		}
	})
	designs := b.Designs(c)
	if flattered := designs[0]; flattered.Confirmed != campaign.ByExact || flattered.EstimatedSpeedup < 50*flattered.Speedup {
		t.Errorf("the flattered design is %+v", flattered)
	}
	if got := knee(t, designs); got.Number != knee(t, truth).Number || got.Confirmed != campaign.ByExact || got.Estimated {
		t.Errorf("the recommended design is %+v, and should be %d", got, knee(t, truth).Number)
	}
	for i, marked := range analysis.Front(campaign.Scores(designs)) {
		if d := designs[i]; d.Pareto != marked || d.Confirmed != "" && d.Metrics != truth[i].Metrics {
			t.Errorf("design %+v, which is %+v under exact", d, truth[i])
		}
	}
	findings, err := c.Findings(t.Context())
	if check(t, err); !strings.Contains(fmt.Sprint(findings.Summary), "were off by up to") {
		t.Errorf("the conclusion is %v", findings.Summary)
	}
	same(t, "the view", "exact t", b.SQL("SELECT concat_ws(' ', confirmed, estimated_speedup > speedup) FROM designs WHERE campaign = 'sampled' AND design = 1"))

	// As after a crash between confirming and concluding.
	b.SQL("UPDATE revision SET state = 'running' WHERE campaign = 'sampled'")
	b.Finish(c)
	same(t, "designs", designs, b.Designs(c))
}

func TestAFinalistThatFailsWhenConfirmedIsNotRanked(t *testing.T) {
	t.Parallel()
	b := campaigntest.New(t)
	c := b.Submit(fmt.Sprintf(sampledSweep, simcore.Sampled))
	finishWith(t, b, c, func(config *simcore.Config, r *simcore.Result) {
		if config.Schedulers == 1 && config.SIMDWidth == 8 {
			if r.Seconds /= 1e4; config.Fidelity == simcore.Exact {
				*r = simcore.Result{Status: simcore.Failed, Reason: "it breaks a bound"}
			}
		}
	})
	if d := b.Designs(c)[0]; d.Status != analysis.Failed || d.Pareto || d.Knee || !strings.Contains(d.Reason, "more fully, long: it breaks a bound") {
		t.Errorf("design %+v", d)
	}
}

func TestFinalistsTooLargeForExactGetALargerSample(t *testing.T) {
	t.Parallel()
	b := campaigntest.New(t)
	var largest atomic.Int64
	b.Pool = runner.New(runner.Options{BeforeEach: func(c *simcore.Config) {
		if c.Fidelity == simcore.Exact {
			t.Error("exact does not fit the budget")
		}
		largest.Store(max(largest.Load(), int64(c.SampleScale)))
		c.SampleScale = 1 // which saves the test the time
	}})
	c := b.Finish(b.Submit("{preset: h100, workloads: [huge.yaml], finalists: 1, space: {schedulers: [1, 2, 4]}}"))
	if d := knee(t, b.Designs(c)); d.Confirmed != campaign.BySample || !d.Estimated || largest.Load() < 2 {
		t.Errorf("design %+v was confirmed with a sample %d times as large", d, largest.Load())
	}
}
