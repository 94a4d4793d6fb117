// Package activities holds the side effects of a campaign: choosing, simulating
// and scoring its designs. Each activity reads what is left to do from Postgres,
// so it can be repeated, or run twice at once, without harm.
//
// The package serves smfarm's own workers.
package activities

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"

	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/internal/farm/runner"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/store"
)

// The names under which the activities are registered. Histories record them.
const (
	SurveyName   = "Survey"
	ScoreName    = "Score"
	SimulateName = "Simulate"
)

const (
	// isolatedAttempt is the attempt from which simulations run in a child process: two
	// workers have been lost with the task in hand, or have failed at it.
	isolatedAttempt = 3
	// errorReportTime is how long an error is reported if no task succeeds after it.
	errorReportTime = 10 * time.Second
	// keptCampaigns bounds the decoded plans that a worker holds.
	keptCampaigns = 32
)

// Activities is one worker's activities.
type Activities struct {
	db     *store.Store
	pool   *runner.Pool
	worker string

	mu          sync.Mutex
	campaigns   map[store.RevisionID]*campaign.Campaign
	totals      Totals
	lastError   error
	lastErrorAt time.Time
}

// Totals counts what a worker has done.
type Totals struct{ Batches, Stored, Reused, Failed, Errors int64 }

// New returns the activities of the named worker.
func New(db *store.Store, pool *runner.Pool, workerID string) *Activities {
	return &Activities{db: db, pool: pool, worker: workerID, campaigns: make(map[store.RevisionID]*campaign.Campaign)}
}

// Register gives the activities to the pollers of a workflow's task queue and of its [BatchQueue].
func (a *Activities) Register(control, batches worker.ActivityRegistry) {
	control.RegisterActivityWithOptions(a.survey, activity.RegisterOptions{Name: SurveyName})
	control.RegisterActivityWithOptions(a.score, activity.RegisterOptions{Name: ScoreName})
	batches.RegisterActivityWithOptions(a.simulate, activity.RegisterOptions{Name: SimulateName})
}

// Totals returns the counts so far.
func (a *Activities) Totals() Totals {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.totals
}

// RecentError returns the error of the latest task, if it failed a moment ago.
func (a *Activities) RecentError() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if time.Since(a.lastErrorAt) > errorReportTime {
		return nil
	}
	return a.lastError
}

// work calls do with a revision's campaign, under supervision. It returns false if
// the revision turns out to be deleted, not running, or another model's.
func (a *Activities) work(ctx context.Context, id store.RevisionID, do func(context.Context, *campaign.Campaign) error) (running bool, err error) {
	ctx, end := a.supervise(ctx, id)
	defer end()
	c, err := a.open(ctx, id)
	if err == nil {
		err = do(ctx, c)
	}
	if err != nil && (isHalt(err) || isHalt(context.Cause(ctx))) {
		return false, nil
	}
	if ctx.Err() == nil {
		a.mu.Lock()
		defer a.mu.Unlock()
		if a.lastError, a.lastErrorAt = err, time.Now(); err != nil {
			a.totals.Errors++
		}
	}
	return true, err
}

func isHalt(err error) bool {
	return errors.Is(err, campaign.ErrNotRunning) || errors.Is(err, store.ErrNotFound)
}

func (a *Activities) open(ctx context.Context, id store.RevisionID) (*campaign.Campaign, error) {
	revision, err := a.db.Revision(ctx, id)
	if err != nil {
		return nil, err
	}
	if revision.State != store.Running || revision.ModelVersion != simcore.ModelVersion {
		return nil, campaign.ErrNotRunning
	}
	if err := campaign.CheckPolicies(revision); err != nil {
		return nil, err // the task is retried, until a worker that has them takes it
	}
	a.mu.Lock()
	c := a.campaigns[id]
	a.mu.Unlock()
	// After a restore from a backup, an id can come to mean another plan.
	if c != nil && c.PlanHash == revision.PlanHash {
		return c, nil
	}
	if c, err = campaign.Open(ctx, a.db, a.pool, revision); err != nil {
		return nil, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.campaigns) == keptCampaigns {
		clear(a.campaigns)
	}
	a.campaigns[id] = c
	return c, nil
}

func failedRepeatedly(ctx context.Context) bool {
	return activity.GetInfo(ctx).Attempt >= isolatedAttempt
}

func (a *Activities) runner(isolate bool) runner.Runner {
	if isolate {
		return a.pool.Isolate
	}
	return a.pool.Run
}
