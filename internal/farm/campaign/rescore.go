package campaign

import (
	"context"

	"github.com/smfarm/smfarm/simcore/cost"
	"github.com/smfarm/smfarm/store"
)

// A Rescoring is the revision that Rescore made.
type Rescoring struct {
	store.Revision
	// Moved counts the designs that the new coefficients change, as they do sm_count at a fixed area.
	Moved int64
}

// Rescore makes a new revision of the current revision r: the same designs, priced
// with other coefficients from their stored timings. It simulates no row. If designs
// have moved to where no timing is known, the revision is left paused without their rows.
func (c *Campaign) Rescore(ctx context.Context, r store.Revision, model *cost.Model) (Rescoring, error) {
	if err := c.sameModel("rescore"); err != nil {
		return Rescoring{}, err
	}
	plan := *c.Plan
	plan.Cost = model
	// While it is paused no worker touches it, and after a crash resume completes it.
	id, err := addRevision(ctx, c.db, &plan, c.ID, store.Paused)
	if err != nil {
		return Rescoring{}, err
	}
	next := &Campaign{ID: id, ModelVersion: c.ModelVersion, Plan: &plan, db: c.db, pool: c.pool}
	var done Rescoring
	if done.Moved, err = next.copyDesigns(ctx, c); err != nil {
		return done, err
	}
	if err := next.copyRows(ctx, c); err != nil {
		return done, err
	}
	if err := next.Score(ctx); err != nil {
		return done, err
	}
	err = next.retryIfStale(ctx, func(now store.Revision) error {
		switch pending, err := c.db.PendingSpan(ctx, id); {
		case err != nil || now.State != store.Paused:
			return err
		case r.State == store.Done && pending.From == pending.To:
			return next.conclude(ctx, now, c.pool.Run)
		case r.State != store.Done && done.Moved == 0:
			return c.db.SetState(ctx, id, r.State)
		default:
			return nil
		}
	})
	if err == nil {
		done.Revision, err = c.db.Revision(ctx, id)
	}
	return done, err
}

// copyDesigns gives a new revision the designs of an old one, under their numbers.
func (c *Campaign) copyDesigns(ctx context.Context, old *Campaign) (moved int64, err error) {
	from, err := c.db.Revision(ctx, old.ID)
	if err != nil {
		return 0, err
	}
	// Whole pages are copied, each with its cursor, so that after a crash the rest can be chosen as usual.
	to := store.Revision{ID: c.ID}
	for chunk := range split(store.Span{From: 1, To: from.Planned + 1}, pageDesigns) {
		designs, err := c.db.Designs(ctx, old.ID, chunk)
		if err != nil {
			return 0, err
		}
		for i := range designs {
			built := c.Plan.Design(designs[i].Point)
			designs[i].Params = params(c.Plan.Columns(), built.Values)
			if built.Point != old.Plan.Design(built.Index).Point {
				moved++
			}
		}
		if !c.Plan.Adaptive() {
			_, to.NextPoint = old.Plan.Page(to.NextPoint, len(designs))
		}
		if err := c.db.AddDesigns(ctx, to, designs, to.NextPoint); err != nil {
			return 0, err
		}
		to.Epoch++
	}
	return moved, nil
}

// copyRows stores every row whose timing is known, or that failed in the old revision.
func (c *Campaign) copyRows(ctx context.Context, old *Campaign) error {
	planned, err := c.planned(ctx)
	if err != nil {
		return err
	}
	for chunk := range split(store.Span{From: baseline, To: planned.To}, chunkRows) {
		failed, err := c.db.FailedTimings(ctx, old.ID, chunk)
		if err != nil {
			return err
		}
		for scenario := range c.Scenarios() {
			batch, err := c.Missing(ctx, scenario, chunk)
			if err != nil {
				return err
			}
			if err := batch.adopt(failed); err != nil {
				return err
			}
			if _, err := batch.Store(ctx, "rescore", store.Paused); err != nil {
				return err
			}
		}
	}
	return nil
}
