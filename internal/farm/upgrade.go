package farm

import (
	"context"
	"errors"

	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/store"
)

// restartOutdated gives each campaign that an older model version left in flight a new revision
// under this one, once no worker of the old version is left to finish it. refused holds
// those that cannot be restarted, so that each is reported once.
func (w *Worker) restartOutdated(ctx context.Context, refused map[store.RevisionID]bool) {
	stranded, _ := w.farm.db.Stranded(ctx) // the health checks report an outage
	for _, id := range stranded {
		if refused[id] {
			continue
		}
		err := w.restart(ctx, id)
		if err != nil && ctx.Err() == nil && !store.IsOutage(err) && !errors.Is(err, store.ErrStale) {
			refused[id] = true
			w.health.logf("%v", err)
		}
	}
	abandoned, _ := w.farm.db.ClaimAbandoned(ctx, simcore.ModelVersion)
	for _, id := range abandoned {
		w.farm.terminate(ctx, id)
	}
}

func (w *Worker) restart(ctx context.Context, id store.RevisionID) error {
	revision, err := w.farm.db.Revision(ctx, id)
	if err != nil || !campaign.IsOlderModel(revision.ModelVersion) {
		return err
	}
	c, err := campaign.Open(ctx, w.farm.db, w.pool, revision)
	if err != nil {
		return err
	}
	restarted, err := c.Restart(ctx)
	if err == nil {
		w.health.logf("campaign %q began under model version %s, and runs again as revision %d", revision.Campaign, revision.ModelVersion, restarted.Number)
	}
	return err
}

// terminate ends a workflow that no worker serves any more. If that fails, it only lingers in Temporal's list.
func (f *Farm) terminate(ctx context.Context, revision store.RevisionID) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	_ = f.temporal.TerminateWorkflow(ctx, f.workflowID(revision), "", "a revision under another model version replaced it")
}
