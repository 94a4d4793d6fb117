// Package campaign joins a sweep's plan with its rows in the store: it chooses
// designs, finds and fills what is missing, scores, concludes, and reads the
// results back. It knows nothing of Temporal; activities and commands both use it.
package campaign

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/internal/farm/runner"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/workload"
	"github.com/smfarm/smfarm/store"
)

// ErrNotRunning means that a revision takes no more work: it is done, paused, cancelled or replaced.
var ErrNotRunning = errors.New("the campaign is not running")

const (
	// baseline is the number of the unchanged preset among a revision's designs.
	baseline = 0
	// chunkRows bounds the rows that are read or written at a time, and so a process's memory.
	chunkRows = 5000
)

// A Campaign is one revision of a campaign. It is safe for concurrent use.
//
// Its scenarios count through the workloads under the first condition, then under
// the second, and so on. Its designs are numbered from 1 in the order of their choice.
type Campaign struct {
	ID                               store.RevisionID
	ModelVersion, PlanHash, CostHash string
	Plan                             *sweep.Plan

	db       *store.Store
	pool     *runner.Pool
	policies []string
	layout   []string // of its results, if model version 1 stored them
}

// Open reads a revision's plan. Its workloads are fetched when they are first needed.
func Open(ctx context.Context, db *store.Store, pool *runner.Pool, r store.Revision) (*Campaign, error) {
	definition, err := db.Definition(ctx, r.ID)
	if err != nil {
		return nil, err
	}
	c := &Campaign{
		ID: r.ID, ModelVersion: r.ModelVersion, PlanHash: r.PlanHash, CostHash: definition.CostHash,
		db: db, pool: pool, policies: r.Policies, layout: definition.ResultLayout,
	}
	if c.Plan, err = decodePlan(definition.Plan); err != nil {
		return nil, fmt.Errorf("the stored plan of campaign %q: %w", r.Campaign, err)
	}
	return c, nil
}

// Scenarios returns the number of simulations of each design.
func (c *Campaign) Scenarios() int { return c.Plan.RunsPerDesign() }

func (c *Campaign) scenario(scenario int) (w sweep.Workload, condition int) {
	n := len(c.Plan.Workloads)
	return c.Plan.Workloads[scenario%n], scenario / n
}

func (c *Campaign) point(at store.Place, condition int) sweep.Point {
	if at.Number == baseline {
		return c.Plan.Baseline(condition)
	}
	return c.Plan.Point(at.Point, condition)
}

func (c *Campaign) workload(ctx context.Context, w sweep.Workload) (*workload.Workload, error) {
	return c.pool.Workload(ctx, w.Hash, c.db.Bundle)
}

// chunks cuts a span into pieces whose rows can be held at once.
func (c *Campaign) chunks(span store.Span) iter.Seq[store.Span] {
	return split(span, int64(max(chunkRows/c.Scenarios(), 1)))
}

func split(span store.Span, size int64) iter.Seq[store.Span] {
	return func(yield func(store.Span) bool) {
		for from := span.From; from < span.To; from += size {
			if !yield(store.Span{From: from, To: min(from+size, span.To)}) {
				return
			}
		}
	}
}

// planned returns the span of the designs chosen so far, without the baseline.
func (c *Campaign) planned(ctx context.Context) (store.Span, error) {
	r, err := c.db.Revision(ctx, c.ID)
	return store.Span{From: 1, To: r.Planned + 1}, err
}

// retryIfStale calls do with the revision as it stands, and again whenever another writer came first.
func (c *Campaign) retryIfStale(ctx context.Context, do func(store.Revision) error) error {
	for {
		r, err := c.db.Revision(ctx, c.ID)
		if err == nil {
			err = do(r)
		}
		if !errors.Is(err, store.ErrStale) {
			return err
		}
	}
}

// sameModel refuses to compute for a revision that another model version began, or other versions of its policies.
func (c *Campaign) sameModel(action string) error {
	if c.ModelVersion == simcore.ModelVersion {
		return CheckPolicies(store.Revision{Campaign: c.Plan.Name, Policies: c.policies})
	}
	return fmt.Errorf("cannot %s campaign %q: it has model version %s, and this smfarm has %s; run its sweep file again for a new revision",
		action, c.Plan.Name, c.ModelVersion, simcore.ModelVersion)
}
