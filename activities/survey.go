package activities

import (
	"context"

	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/store"
)

// Work is a range of design numbers, [From, To), with rows missing in some scenarios.
// The zero value means that there is nothing more to do.
type Work struct {
	From, To  int64
	Scenarios int
	Workers   int // alive and of this model version
}

// survey scores what is stored and returns the work that is left. If there is none,
// it chooses the next designs or, after the last, concludes the campaign.
func (a *Activities) survey(ctx context.Context, id store.RevisionID) (Work, error) {
	var work Work
	_, err := a.work(ctx, id, func(ctx context.Context, c *campaign.Campaign) error {
		waiting, err := c.Advance(ctx, a.runner(failedRepeatedly(ctx)))
		if err != nil {
			return err
		}
		workers, err := a.db.CountWorkers(ctx, simcore.ModelVersion)
		work = Work{From: waiting.From, To: waiting.To, Scenarios: c.Scenarios(), Workers: workers}
		return err
	})
	return work, err
}

// score brings a running campaign's scores and Pareto marks up to date.
func (a *Activities) score(ctx context.Context, id store.RevisionID) error {
	_, err := a.work(ctx, id, func(ctx context.Context, c *campaign.Campaign) error { return c.Score(ctx) })
	return err
}
