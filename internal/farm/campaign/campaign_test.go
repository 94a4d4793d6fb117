package campaign_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/smfarm/smfarm/internal/explore/analysis"
	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/internal/farm/campaign/campaigntest"
	"github.com/smfarm/smfarm/internal/farm/runner"
	"github.com/smfarm/smfarm/internal/inspect/fields"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/store"
)

const small = campaigntest.Sweep

var check = campaigntest.Check

func renamed(sweep, name string) string {
	return strings.Replace(sweep, "name: small", "name: "+name, 1)
}

// counts is what a test expects of a campaign's progress.
type counts struct {
	State                                   store.State
	Total, Done, Reused, Infeasible, Failed int64
}

// expect compares a campaign's counters with want, and with the rows that they count.
func expect(t *testing.T, b *campaigntest.Bench, c *campaign.Campaign, want counts) {
	t.Helper()
	p := b.Progress(c)
	if got := (counts{p.State, p.Total, p.Done, p.Reused, p.Infeasible, p.Failed}); got != want {
		t.Errorf("progress is %+v, want %+v", got, want)
	}
	rows := b.SQL(fmt.Sprintf(`SELECT concat_ws(' ', count(*), count(*) FILTER (WHERE reused), count(*) FILTER (WHERE status = 'ok'))
		FROM all_results WHERE revision_id = %d AND design > 0`, c.ID))
	if counted := fmt.Sprint(p.Done, p.Reused, p.OK); rows != counted {
		t.Errorf("done, reused and ok are %s in the view and %s in the counters", rows, counted)
	}
}

func same[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateComparable(simcore.Config{}, simcore.Launches{})); diff != "" {
		t.Errorf("%s differ (-want +got):\n%s", what, diff)
	}
}

// panicAt returns a pool whose simulations panic on designs with so many schedulers.
func panicAt(schedulers int) *runner.Pool {
	return runner.New(runner.Options{BeforeEach: func(c *simcore.Config) {
		if c.Schedulers == schedulers {
			panic("boom")
		}
	}})
}

func TestRowsEqualDirectSimulation(t *testing.T) {
	t.Parallel()
	b, text := campaigntest.New(t), small+"conditions: {dram_latency: [400, 800]}"
	c := b.Finish(b.Submit(text))
	expect(t, b, c, counts{State: store.Done, Total: 48, Done: 48})

	plan, workloads := campaigntest.Load(t, text)
	var want []fields.Record
	for _, d := range b.Designs(c) {
		for condition := range 2 {
			config := plan.Point(d.Design, condition).Config
			for _, w := range workloads {
				trace, err := w.Trace(t.Context(), config)
				check(t, err)
				result, err := simcore.Run(t.Context(), config, trace)
				check(t, err)
				want = append(want, fields.New(w.Name(), w.Hash(), config, result, plan.Cost))
			}
		}
	}
	same(t, "records", want, b.Records(c))
}

func TestViewsShowTheRecords(t *testing.T) {
	t.Parallel()
	b := campaigntest.New(t)
	c := b.Finish(b.Submit(small))
	r := b.Records(c)[23]
	const row = " WHERE design = 12 AND workload = 'stream'"
	for query, want := range map[string]string{
		"SELECT concat_ws(' ', cycles, blocks_per_sm, schedulers, warp_slots, alu_latency, dram_latency, params->>'alu_latency') FROM results" + row: fmt.Sprint(
			r.Cycles, r.BlocksPerSM, r.Config.Schedulers, r.Config.WarpSlots, r.Config.ALULatency, r.Config.DRAMLatency, r.Config.ALULatency),
		fmt.Sprintf("SELECT ipc = %v AND energy_j = %v FROM results", r.IPC, r.EnergyJ) + row:                             "t",
		"SELECT abs(sum(value) - 1) < 1e-5 FROM result_parts" + row + " AND kind = 'stalls'":                              "t",
		fmt.Sprintf("SELECT abs(sum(value) / %v - 1) < 1e-5 FROM result_parts", r.EnergyJ) + row + " AND kind = 'energy'": "t",
		fmt.Sprintf("SELECT abs(sum(area_mm2) / %v - 1) < 1e-5 FROM area_parts WHERE design = 12", r.ChipAreaMM2):         "t",
		"SELECT concat_ws(' ', count(*), count(*) FILTER (WHERE knee AND pareto)) FROM designs":                           "12 1",
		"SELECT concat_ws(' ', speedup, pareto, params->>'schedulers') FROM baselines":                                    "1 f 4",
		"SELECT concat_ws(' ', position, kernel, launches, cycles) FROM result_launches" + row:                            fmt.Sprint("1 synthetic 1 ", r.Launches.All()[0].Cycles),
		"SELECT count(*) FROM importances": "3",
	} {
		if got := b.SQL(query); got != want {
			t.Errorf("%s\ngot %q, want %q", query, got, want)
		}
	}
}

func TestOnlyNewPointsAreSimulated(t *testing.T) {
	t.Parallel()
	b := campaigntest.New(t)
	first := b.Finish(b.Submit(small))
	if again := b.Submit(small); again.ID != first.ID {
		t.Error("the same file made a new revision")
	}

	wider := b.Finish(b.Submit(strings.Replace(small, "[1, 2, 4]", "[1, 2, 4, 8]", 1)))
	expect(t, b, wider, counts{State: store.Done, Total: 32, Done: 32, Reused: 24})
	expect(t, b, first, counts{State: store.Done, Total: 24, Done: 24})
	if got := b.SQL("SELECT concat_ws(' ', min(revision), count(*)) FROM results"); got != "2 32" {
		t.Errorf("the view has revision and rows %s", got)
	}

	b.Pool = runner.New(runner.Options{BeforeEach: func(*simcore.Config) { t.Error("simulated a known point") }})
	repeat := b.Finish(b.Submit(renamed(small, `"it's \"x\"; --"`)))
	expect(t, b, repeat, counts{State: store.Done, Total: 24, Done: 24, Reused: 24})
	same(t, "records", b.Records(first), b.Records(repeat))
}

func TestDesignsThatCannotRunAreRows(t *testing.T) {
	t.Parallel()
	b := campaigntest.New(t)
	// A block needs 4 warp slots, and block_slots cannot be 0.
	text := strings.Replace(small, "[8, 64]", "[2, 4, 64]", 1) + `derive: {block_slots: "abs(warp_slots - 4)"}`
	c := b.Finish(b.Submit(text))
	expect(t, b, c, counts{State: store.Done, Total: 36, Done: 36, Infeasible: 24})
	for _, d := range b.Designs(c) {
		if runs := c.Plan.Design(d.Design).Config.WarpSlots == 64; d.Ran != runs || !runs && (d.Status != analysis.Infeasible || d.Reason == "" || d.Pareto) {
			t.Errorf("design %+v", d)
		}
	}
	expect(t, b, b.Finish(b.Submit(renamed(text, "again"))), counts{State: store.Done, Total: 36, Done: 36, Reused: 36, Infeasible: 24})
}

func TestFailuresAreRetriedAndNeverReused(t *testing.T) {
	t.Parallel()
	clean := campaigntest.New(t)
	undisturbed := clean.Finish(clean.Submit(small))

	for _, schedulers := range []int{2, 4} { // the baseline has 4
		b := campaigntest.New(t)
		b.Pool = panicAt(schedulers)
		c := b.Finish(b.Submit(small))
		expect(t, b, c, counts{State: store.Done, Total: 24, Done: 24, Failed: 8})
		if got := b.SQL("SELECT DISTINCT reason FROM results WHERE status = 'failed'"); got != "panic: boom" {
			t.Errorf("the reason is %q", got)
		}

		b.Pool = runner.New(runner.Options{})
		_, err := b.DB.RequeueFailed(t.Context(), c.ID)
		check(t, err)
		expect(t, b, c, counts{State: store.Running, Total: 24, Done: 16})
		other := b.Finish(b.Submit(renamed(small, "other")))
		expect(t, b, other, counts{State: store.Done, Total: 24, Done: 24, Reused: 16})

		b.Finish(c)
		same(t, "records", clean.Records(undisturbed), b.Records(c))
		same(t, "designs", clean.Designs(undisturbed), b.Designs(c))
	}
}

func TestRepeatedAndConcurrentWritesCountOnce(t *testing.T) {
	t.Parallel()
	b := campaigntest.New(t)
	c := b.Submit(small)
	span, err := c.Advance(t.Context(), b.Pool.Run)
	check(t, err)

	var writers sync.WaitGroup
	start := make(chan struct{})
	for i := range int64(6) {
		batch, err := c.Missing(t.Context(), 0, store.Span{From: i, To: span.To})
		check(t, err)
		check(t, batch.Simulate(t.Context(), b.Pool.Run, nil))
		writers.Go(func() {
			<-start
			for range 2 {
				if _, err := batch.Store(t.Context(), "racer", store.Running); err != nil {
					t.Error(err)
				}
			}
		})
	}
	close(start)
	writers.Wait()
	expect(t, b, c, counts{State: store.Running, Total: 24, Done: 12})
}

func TestLateWritesChangeNothing(t *testing.T) {
	t.Parallel()
	for name, intervene := range map[string]func(*campaigntest.Bench, *campaign.Campaign){
		"pause": func(b *campaigntest.Bench, c *campaign.Campaign) {
			check(t, b.DB.SetState(t.Context(), c.ID, store.Paused))
		},
		"delete":       func(b *campaigntest.Bench, _ *campaign.Campaign) { check(t, b.DB.DeleteCampaign(t.Context(), "small")) },
		"new revision": func(b *campaigntest.Bench, _ *campaign.Campaign) { b.Submit(small + "set: {l1_kb: 64}") },
		"another model": func(b *campaigntest.Bench, _ *campaign.Campaign) {
			b.SQL("UPDATE revision SET model_version = 'other'")
		},
	} {
		b := campaigntest.New(t)
		c := b.Submit(small)
		span, err := c.Advance(t.Context(), b.Pool.Run)
		check(t, err)
		batch, err := c.Missing(t.Context(), 0, span)
		check(t, err)
		check(t, batch.Simulate(t.Context(), b.Pool.Run, nil))

		intervene(b, c)
		_, err = batch.Store(t.Context(), "late", store.Running)
		if rows := b.SQL("SELECT count(*) FROM simulation"); !errors.Is(err, store.ErrStale) || rows != "0" {
			t.Errorf("after %s: %s rows, error %v", name, rows, err)
		}
	}
}

func TestNewModelVersionIsANewRevision(t *testing.T) {
	t.Parallel()
	b := campaigntest.New(t)
	b.Finish(b.Submit(small))
	b.SQL("UPDATE revision SET model_version = 'old'")
	if got := b.Progress(b.Submit(small)); got.Revision != 2 || got.ModelVersion != simcore.ModelVersion {
		t.Errorf("got %+v", got)
	}
	old, err := b.DB.FindRevision(t.Context(), "small", 1)
	check(t, err)
	if records := b.Records(b.Open(old)); len(records) != 24 || records[0].ModelVersion != "old" {
		t.Errorf("the old revision has %d rows, the first of version %q", len(records), records[0].ModelVersion)
	}
}

func TestConcurrentSubmissionsMakeOneRevision(t *testing.T) {
	t.Parallel()
	b := campaigntest.New(t)
	for revisions, text := range []string{small, small + "set: {l1_kb: 64}"} {
		plan, workloads := campaigntest.Load(t, text)
		var submitters sync.WaitGroup
		for range 4 {
			submitters.Go(func() {
				if _, err := campaign.Submit(t.Context(), b.DB, plan, workloads); err != nil {
					t.Error(err)
				}
			})
		}
		submitters.Wait()
		if got, want := b.SQL("SELECT concat_ws(' ', count(*), count(*) FILTER (WHERE current)) FROM revision"), fmt.Sprint(revisions+1, 1); got != want {
			t.Errorf("all and current revisions: %s, want %s", got, want)
		}
	}
}

const wide = `
name: small
preset: h100
workloads: [compute.yaml, stream.yaml]
space:
  schedulers: [1, 2, 4, 8]
  warp_slots: [4, 8, 16, 64]
  alu_latency: [2, 4, 8, 16]
  simd_width: [4, 8, 16, 32]
`

// Rows arrive in any order, and each call of Score sees only the front and what is new.
func TestScoringInPiecesGivesTheTrueFront(t *testing.T) {
	t.Parallel()
	b := campaigntest.New(t)
	c := b.Submit(wide)
	span, err := c.Advance(t.Context(), b.Pool.Run)
	check(t, err)
	for _, from := range []int64{200, 0, 150, 50, 250, 100} {
		for scenario := range c.Scenarios() {
			b.Fill(c, scenario, store.Span{From: from, To: min(from+50, span.To)})
			check(t, c.Score(t.Context()))
		}
	}
	designs := b.Designs(c)
	for _, d := range designs {
		beaten := slices.ContainsFunc(designs, func(e campaign.Design) bool {
			return e.Speedup >= d.Speedup && e.ChipAreaMM2 <= d.ChipAreaMM2 && e.EnergyJ <= d.EnergyJ &&
				(e.Speedup > d.Speedup || e.ChipAreaMM2 < d.ChipAreaMM2 || e.EnergyJ < d.EnergyJ)
		})
		if d.Status != analysis.OK || d.Pareto == beaten {
			t.Errorf("design %d is %s, marked %v, beaten %v", d.Number, d.Status, d.Pareto, beaten)
		}
	}
}

func TestSearchIsTheSameHoweverItIsDriven(t *testing.T) {
	t.Parallel()
	text := wide + "search: {strategy: adaptive, budget: 40, seed: 3}"
	calm := campaigntest.New(t)
	want := calm.Finish(calm.Submit(text))
	expect(t, calm, want, counts{State: store.Done, Total: 80, Done: 80})

	// Two drivers race, as after a frozen worker wakes.
	b := campaigntest.New(t)
	c := b.Submit(text)
	t.Run("drivers", func(t *testing.T) {
		for range 2 {
			t.Run("driver", func(t *testing.T) {
				t.Parallel()
				driver := campaigntest.At(t, b.URL)
				driver.Finish(c)
			})
		}
	})
	designs := b.Designs(c)
	same(t, "designs", calm.Designs(want), designs)
	if designs[len(designs)-1].Generation == 0 {
		t.Error("the search had one generation")
	}
}

func TestPurgeKeepsWhatOthersUse(t *testing.T) {
	t.Parallel()
	b := campaigntest.New(t)
	b.Finish(b.Submit(wide))
	heir := b.Finish(b.Submit(renamed(small, "heir")))
	want := b.Records(heir)
	for _, name := range []string{"small", "heir"} {
		same(t, "records", want, b.Records(heir))
		check(t, b.DB.DeleteCampaign(t.Context(), name))
		if purged, err := b.DB.Purge(t.Context()); purged == 0 || err != nil {
			t.Fatalf("purged %d timings: %v", purged, err)
		}
	}
	if left := b.SQL("SELECT count(*) FROM (TABLE timing) t FULL JOIN bundle ON false FULL JOIN design ON false FULL JOIN simulation ON false"); left != "0" {
		t.Errorf("%s rows are left", left)
	}
}

func TestEstimatesAreMarkedAndKeptApart(t *testing.T) {
	t.Parallel()
	const long = "{name: %s, preset: h100, workloads: [long.yaml], finalists: 0, set: {fidelity: %s}, space: {schedulers: [2]}}"
	b := campaigntest.New(t)
	for _, fidelity := range []simcore.Fidelity{simcore.Sampled, simcore.Exact} {
		c := b.Finish(b.Submit(fmt.Sprintf(long, fidelity, fidelity)))
		expect(t, b, c, counts{State: store.Done, Total: 1, Done: 1})
		if want := fidelity == simcore.Sampled; b.Records(c)[0].Estimated != want || b.Designs(c)[0].Estimated != want {
			t.Errorf("%s: the row and its design are not both marked %v", fidelity, want)
		}
	}
	same(t, "estimated campaigns", "sampled", b.SQL("SELECT string_agg(campaign, ' ') FROM results r JOIN designs d USING (campaign) WHERE r.estimated AND d.estimated"))
}
