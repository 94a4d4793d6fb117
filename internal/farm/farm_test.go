package farm

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/internal/farm/campaign/campaigntest"
	"github.com/smfarm/smfarm/internal/farm/runner"
	"github.com/smfarm/smfarm/internal/inspect/fields"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/store"
)

var check = campaigntest.Check

// large has 2,000 simulations.
const large = `
name: large
preset: h100
workloads: [compute.yaml, stream.yaml]
finalists: 0
space:
  schedulers: [1, 2, 4, 8]
  alu_latency: {from: 1, to: 250, step: 1}
`

type fixture struct {
	*campaigntest.Bench
	t    *testing.T
	farm *Farm
}

func setup(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()
	b := campaigntest.New(t)
	f, err := ConnectWith(b.DB, temporalOptions(t))
	check(t, err)
	t.Cleanup(f.Close)
	return &fixture{b, t, f}
}

// start runs a worker with two processors. Its stop returns when the worker has drained.
func (f *fixture) start(beforeEach func(*simcore.Config)) (w *Worker, stop func()) {
	w = f.farm.NewWorker(runner.New(runner.Options{Processors: 2, BeforeEach: beforeEach}), f.t.Logf)
	ctx, cancel := context.WithCancel(f.t.Context())
	var running sync.WaitGroup
	running.Go(func() { w.Run(ctx) })
	stop = func() { cancel(); running.Wait() }
	f.t.Cleanup(stop)
	return w, stop
}

// A brake slows simulations down, so that a test can act in the middle of a campaign.
type brake struct {
	released atomic.Bool
	begun    atomic.Int64
}

func (b *brake) apply(*simcore.Config) {
	if b.begun.Add(1); !b.released.Load() {
		time.Sleep(50 * time.Millisecond)
	}
}

func (f *fixture) await(what string, holds func() bool) {
	f.t.Helper()
	for deadline := time.Now().Add(90 * time.Second); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func (f *fixture) awaitDone(c *campaign.Campaign) {
	f.t.Helper()
	f.await("the campaign is done", func() bool { return f.Progress(c).State == store.Done })
}

// expectUndisturbed waits for c, and compares it with the same sweep run with no farm.
func (f *fixture) expectUndisturbed(c *campaign.Campaign, sweep string) {
	f.t.Helper()
	f.awaitDone(c)
	calm := campaigntest.New(f.t)
	want := calm.Finish(calm.Submit(sweep))
	if diff := cmp.Diff(calm.Designs(want), f.Designs(c)); diff != "" {
		f.t.Errorf("designs differ:\n%s", diff)
	}
	if !slices.EqualFunc(calm.Records(want), f.Records(c), func(a, b fields.Record) bool { return a.Result == b.Result }) {
		f.t.Error("results differ")
	}
	if p := f.Progress(c); p.Done != calm.Progress(want).Total || p.Total != p.Done || p.Reused != 0 {
		f.t.Errorf("progress is %+v", p)
	}
}

func TestWorkersFinishWhatWasOnlySubmitted(t *testing.T) {
	f := setup(t)
	sweep := large + "search: {strategy: adaptive, budget: 40}"
	c := f.Submit(sweep)
	f.start(nil)
	f.start(nil)
	f.expectUndisturbed(c, sweep)
}

func TestDrainingLosesAndRepeatsNothing(t *testing.T) {
	f := setup(t)
	c := f.Submit(large)
	var b brake
	_, stop := f.start(b.apply)
	f.await("work has begun", func() bool { return b.begun.Load() > 4 })
	stop()
	stored := f.SQL("SELECT count(*) FROM simulation")
	if begun := fmt.Sprint(b.begun.Load()); stored != begun || f.SQL("SELECT count(*) FROM workers") != "0" {
		t.Errorf("a drained worker began %s simulations and stored %s", begun, stored)
	}

	b.released.Store(true)
	f.start(b.apply)
	f.expectUndisturbed(c, large)
	if begun := b.begun.Load(); begun > 2002 { // with the baseline's
		t.Errorf("%d simulations were begun", begun)
	}
}

func TestLostWorkflowIsStartedAgain(t *testing.T) {
	f := setup(t)
	c := f.Submit(large)
	var b brake
	f.start(b.apply)
	f.await("work has begun", func() bool { return b.begun.Load() > 0 })
	check(t, f.farm.temporal.TerminateWorkflow(t.Context(), f.farm.workflowID(c.ID), "", "lost"))
	b.released.Store(true)
	f.expectUndisturbed(c, large)
}

func TestPauseEndsTheWorkflowAndResumeGoesOn(t *testing.T) {
	f := setup(t)
	c := f.Submit(large)
	var b brake
	f.start(b.apply)
	f.await("work has begun", func() bool { return b.begun.Load() > 0 })
	check(t, f.DB.SetState(t.Context(), c.ID, store.Paused))
	paused := f.Progress(c).Done

	b.released.Store(true)
	check(t, f.farm.temporal.GetWorkflow(t.Context(), f.farm.workflowID(c.ID), "").Get(t.Context(), nil))
	if done := f.Progress(c).Done; done != paused {
		t.Errorf("done went from %d to %d while paused", paused, done)
	}
	check(t, f.DB.SetState(t.Context(), c.ID, store.Running))
	f.expectUndisturbed(c, large)
}

func TestSmallCampaignIsNotStarved(t *testing.T) {
	f := setup(t)
	// The large one would take some 15 minutes.
	big := f.Submit(large + "  branch_cycles: {from: 101, to: 120, step: 1}")
	var b brake
	f.start(func(c *simcore.Config) {
		if c.BranchCycles > 100 {
			b.apply(c)
		}
	})
	f.await("work has begun", func() bool { return b.begun.Load() > 0 })
	f.awaitDone(f.Submit(campaigntest.Sweep))
	if p := f.Progress(big); p.State != store.Running || p.Done == 0 {
		t.Errorf("the large campaign is at %+v", p)
	}
}

func TestAnotherModelsCampaignIsLeftAlone(t *testing.T) {
	f := setup(t)
	foreign := f.Submit(large)
	f.SQL("UPDATE revision SET model_version = 'other'")
	f.start(nil)
	// Even if its workflow were to land on this model's queue.
	check(t, f.farm.Drive(t.Context(), foreign.ID))
	check(t, f.farm.temporal.GetWorkflow(t.Context(), f.farm.workflowID(foreign.ID), "").Get(t.Context(), nil))
	if rows := f.SQL("SELECT count(*) FROM simulation"); rows != "0" {
		t.Errorf("%s rows were written", rows)
	}
}

func TestWorkerWithoutDatabaseStopsTakingWork(t *testing.T) {
	f := setup(t)
	lost := campaigntest.At(t, f.URL).DB
	healthy, cutOff := f.farm, *f.farm
	cutOff.db, f.farm = lost, &cutOff
	sick, _ := f.start(nil)
	lost.Close()
	f.await("the worker notices", func() bool { return sick.Problem() != "" })

	// It may take a task or two while its pollers wind down, and none after that.
	f.farm = healthy
	f.start(nil)
	f.awaitDone(f.Submit(campaigntest.Sweep))
	before := sick.activities.Totals().Errors
	f.awaitDone(f.Submit(large))
	if errs := sick.activities.Totals().Errors - before; errs > 0 {
		t.Errorf("it took and failed %d tasks", errs)
	}
}

func TestMetricsAndHealth(t *testing.T) {
	f := setup(t)
	w, _ := f.start(nil)
	get := func(w *Worker, path string) (int, string) {
		mux, reply := http.NewServeMux(), httptest.NewRecorder()
		w.Monitor(mux)
		mux.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, path, nil))
		return reply.Code, reply.Body.String()
	}
	f.awaitDone(f.Submit(campaigntest.Sweep))
	if _, metrics := get(w, "/metrics"); !strings.Contains(metrics, "\nsmfarm_simulations_total 24\n") {
		t.Errorf("metrics:\n%s", metrics)
	}
	f.await("the worker is healthy", func() bool { code, _ := get(w, "/healthz"); return code == http.StatusOK })

	wrongNamespace := temporalOptions(t)
	wrongNamespace.Namespace = "missing"
	astray, err := ConnectWith(f.DB, wrongNamespace)
	check(t, err)
	t.Cleanup(astray.Close)
	f.await("Temporal refuses the namespace", func() bool { return errors.Is(astray.Check(t.Context()), ErrRefused) })
	f.farm = astray
	w, _ = f.start(nil)
	f.await("the problem shows", func() bool {
		code, reason := get(w, "/healthz")
		return code == http.StatusServiceUnavailable && strings.Contains(reason, "missing") &&
			f.SQL("SELECT count(*) FROM workers WHERE problem LIKE '%missing%'") == "1"
	})
}

func TestAnOlderModelsCampaignIsRestartedOnceItsWorkersAreGone(t *testing.T) {
	f := setup(t)
	old := f.Submit(campaigntest.Sweep)
	span, err := old.Advance(t.Context(), f.Pool.Run)
	check(t, err)
	f.Fill(old, 0, span)
	f.SQL("UPDATE revision SET model_version = '0'; UPDATE simulation SET cycles = -1; DELETE FROM timing")
	check(t, f.DB.CheckIn(t.Context(), store.Worker{ID: "old", ModelVersion: "0"}))
	f.SQL("UPDATE worker SET seen_at = now() + interval '1 hour'")

	f.SQL("UPDATE revision SET driven_at = now()")
	workflow, err := f.farm.temporal.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{ID: f.farm.workflowID(old.ID), TaskQueue: "model-0"}, "Campaign")
	check(t, err)

	w := f.farm.NewWorker(f.Pool, t.Logf)
	if w.restartOutdated(t.Context(), map[store.RevisionID]bool{}); f.Progress(old).State != store.Running {
		t.Fatal("the campaign was taken from a living worker")
	}
	check(t, f.DB.CheckOut(t.Context(), "old"))
	f.start(nil)
	f.await("it is restarted", func() bool { return f.Progress(old).State == store.Superseded })
	if err := workflow.Get(t.Context(), nil); !temporal.IsTerminatedError(err) {
		t.Errorf("its old workflow ended with %v", err)
	}
	restarted, err := f.DB.FindRevision(t.Context(), "small", 2)
	check(t, err)
	f.expectUndisturbed(f.Open(restarted), campaigntest.Sweep)
	if rows := f.SQL("SELECT concat_ws(' ', count(*), count(*) FILTER (WHERE current)) FROM all_results WHERE cycles = -1"); rows != "13 0" {
		t.Errorf("old rows, and those of them in the current revision: %s", rows)
	}
}
