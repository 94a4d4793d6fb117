package campaign_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/internal/farm/campaign/campaigntest"
	"github.com/smfarm/smfarm/internal/farm/runner"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/cost"
	"github.com/smfarm/smfarm/store"
)

func TestVerifyFindsDamage(t *testing.T) {
	t.Parallel()
	b := campaigntest.New(t)
	c := b.Finish(b.Submit(small))
	verify := func(sample, wantChecked int) []campaign.Mismatch {
		checked, mismatches, err := c.Verify(t.Context(), sample, rand.New(rand.NewPCG(1, 1)))
		if check(t, err); checked != wantChecked {
			t.Errorf("checked %d rows, want %d", checked, wantChecked)
		}
		return mismatches
	}
	same(t, "mismatches", nil, verify(7, 7))

	b.SQL(`UPDATE simulation SET ipc = ipc * 2 WHERE design = 3 AND scenario = 0;
		UPDATE simulation SET timing_key = (SELECT timing_key FROM simulation WHERE design = 1 AND scenario = 0) WHERE design = 9 AND scenario = 1;
		UPDATE simulation SET details[2] = 99 WHERE design = 10 AND scenario = 1;
		UPDATE timing SET result = overlay(result PLACING 'x' FROM 30)
			WHERE key = (SELECT timing_key FROM simulation WHERE design = 11 AND scenario = 0)`)
	found := verify(1000, 24)
	slices.SortFunc(found, func(a, b campaign.Mismatch) int { return int(a.Design - b.Design) })
	if len(found) != 4 || found[0].Design != 3 || found[1].Design != 9 || found[2].Design != 10 || found[3].Design != 11 ||
		!strings.Contains(found[1].Difference, "the first cycles") {
		t.Errorf("found %+v", found)
	}
}

// rescore gives c larger lanes. It returns the new revision, and the line that names them in a sweep file.
func rescore(t *testing.T, b *campaigntest.Bench, c *campaign.Campaign) (campaign.Rescoring, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "cost.yaml")
	check(t, os.WriteFile(path, []byte("area_um2: {fp32_lane: 1500}"), 0o600))
	model, err := cost.Load(path)
	check(t, err)
	revision, err := b.DB.Revision(t.Context(), c.ID)
	check(t, err)
	rescored, err := c.Rescore(t.Context(), revision, model)
	check(t, err)
	return rescored, "\ncost: " + path
}

func TestRescoreEqualsAFreshRun(t *testing.T) {
	t.Parallel()
	b := campaigntest.New(t)
	b.Pool = panicAt(2)
	text := small + "finalists: 0"
	old := b.Finish(b.Submit(text))
	before := b.Designs(old)

	b.Pool = runner.New(runner.Options{BeforeEach: func(*simcore.Config) { t.Error("rescore simulated") }})
	rescored, costLine := rescore(t, b, b.Submit(text))
	c := b.Open(rescored.Revision)
	expect(t, b, c, counts{State: store.Done, Total: 24, Done: 24, Reused: 16, Failed: 8})
	same(t, "old designs", before, b.Designs(old))
	if b.Designs(c)[0].AreaMM2 == before[0].AreaMM2 {
		t.Error("the area is as it was")
	}

	fresh := campaigntest.New(t)
	fresh.Pool = panicAt(2)
	want := fresh.Finish(fresh.Submit(text + costLine))
	same(t, "designs", fresh.Designs(want), b.Designs(c))
	same(t, "records", fresh.Records(want), b.Records(c))
}

func TestRescoreAtFixedAreaLeavesWhatMoved(t *testing.T) {
	t.Parallel()
	b, text := campaigntest.New(t), small+"chip_area_mm2: 600"
	rescored, costLine := rescore(t, b, b.Finish(b.Submit(text)))
	if rescored.Moved == 0 {
		t.Fatal("no design moved")
	}
	c := b.Open(rescored.Revision)
	kept := 24 - 2*rescored.Moved
	expect(t, b, c, counts{State: store.Paused, Total: 24, Done: kept, Reused: kept})

	check(t, b.DB.SetState(t.Context(), c.ID, store.Running))
	fresh := campaigntest.New(t)
	same(t, "designs", fresh.Designs(fresh.Finish(fresh.Submit(text+costLine))), b.Designs(b.Finish(c)))
}

func TestForecastCountsWhatARunDoes(t *testing.T) {
	t.Parallel()
	b := campaigntest.New(t)
	b.Finish(b.Submit(small))
	// Four blocks fill no more than 16 warp slots, and do not fit in 2.
	plan, workloads := campaigntest.Load(t, strings.Replace(small, "[8, 64]", "[2, 8, 32, 48, 64]", 1))
	f, err := campaign.Predict(t.Context(), b.DB, b.Pool, plan, workloads)
	check(t, err)
	same(t, "designs, simulations, infeasible, known, to simulate and timing runs",
		[]int64{30, 60, 12, 24, 24, 12}, []int64{f.Designs, f.Simulations, f.Infeasible, f.Known, f.ToSimulate, f.TimingRuns})
	if revisions := b.SQL("SELECT count(*) FROM revision"); f.Sampled || f.Seconds <= 0 || revisions != "1" {
		t.Errorf("forecast %+v left %s revisions", f, revisions)
	}
}
