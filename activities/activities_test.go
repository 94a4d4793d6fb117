package activities

import (
	"context"
	"errors"
	"testing"
	"time"

	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"

	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/internal/farm/campaign/campaigntest"
	"github.com/smfarm/smfarm/store"
)

func TestWorkUnderWayEndsWithItsCampaignOrItsWorker(t *testing.T) {
	b := campaigntest.New(t)
	a := New(b.DB, b.Pool, "test")
	for _, cause := range []string{"cancel", "pause", "delete", "drain"} {
		c := b.Submit(campaigntest.Sweep)
		workerCtx, stopWorker := context.WithCancel(t.Context())
		endless := func(ctx context.Context, _ *campaign.Campaign) (err error) {
			switch cause {
			case "cancel":
				err = b.DB.SetState(t.Context(), c.ID, store.Cancelled)
			case "pause":
				err = b.DB.SetState(t.Context(), c.ID, store.Paused)
			case "delete":
				err = b.DB.DeleteCampaign(t.Context(), c.Plan.Name)
			default:
				stopWorker()
			}
			<-ctx.Done()
			return errors.Join(err, ctx.Err())
		}
		task := func(ctx context.Context) error {
			if running, err := a.work(ctx, c.ID, endless); running != (cause == "drain") || running != (err != nil) {
				t.Errorf("after %s: running is %v, with the error %v", cause, running, err)
			}
			return nil
		}
		env := new(testsuite.WorkflowTestSuite).NewTestActivityEnvironment()
		env.SetWorkerOptions(worker.Options{BackgroundActivityContext: DrainWhenDone(workerCtx)}).SetTestTimeout(time.Minute).RegisterActivity(task)
		_, err := env.ExecuteActivity(task)
		campaigntest.Check(t, err)
		stopWorker()
	}
	if errs := a.Totals().Errors; errs != 0 {
		t.Errorf("%d stops were counted as errors", errs)
	}
}

func TestAWorkerThatLacksAPolicyStoresNothing(t *testing.T) {
	b := campaigntest.New(t)
	a, c := New(b.DB, b.Pool, "test"), b.Submit(campaigntest.Sweep)
	b.SQL("UPDATE revision SET policies = policies || '{mine/1}'")
	env := new(testsuite.WorkflowTestSuite).NewTestActivityEnvironment()
	env.RegisterActivity(a.simulate)
	_, err := env.ExecuteActivity(a.simulate, Batch{Revision: c.ID, To: 1})
	if rows := b.SQL("SELECT count(*) FROM simulation"); err == nil || a.RecentError() == nil || rows != "0" {
		t.Errorf("%s rows were stored, with the error %v", rows, err)
	}
}
