package store

import (
	"context"
	"encoding/json"
	"time"

	"github.com/jackc/pgx/v5"
)

// A State says whether a revision is to be worked on.
type State string

// The states of a revision. Only a running one takes new rows.
const (
	Running    State = "running"
	Paused     State = "paused"
	Cancelled  State = "cancelled"
	Done       State = "done"
	Superseded State = "superseded" // unfinished when a later revision replaced it
)

// A RevisionID identifies one revision of one campaign.
type RevisionID int32

// A Revision is one plan of a campaign under one model version, as it stood when it was read.
type Revision struct {
	ID           RevisionID
	Campaign     string
	Number       int
	State        State
	ModelVersion string
	Policies     []string // that its designs use, with their versions
	PlanHash     string
	Designs      int64 // that the plan asks for
	Planned      int64 // of them, chosen so far
	NextPoint    int64
	Generations  int
	Epoch        int64
}

// Revision returns the revision with the given id.
func (s *Store) Revision(ctx context.Context, id RevisionID) (Revision, error) {
	return one(ctx, s, pgx.RowToStructByPos[Revision], "RevisionGet", id)
}

// FindRevision returns a campaign's revision by its number, or the current one if number is 0.
func (s *Store) FindRevision(ctx context.Context, campaign string, number int) (Revision, error) {
	return one(ctx, s, pgx.RowToStructByPos[Revision],
		"RevisionFind", campaign, number)
}

// A Definition is what it takes to read a revision's rows. It never changes.
type Definition struct {
	Plan json.RawMessage
	// ResultLayout names the values of a result under model version 1, and is empty for later ones.
	ResultLayout []string
	CostHash     string
}

// Definition returns a revision's definition.
func (s *Store) Definition(ctx context.Context, id RevisionID) (Definition, error) {
	return one(ctx, s, pgx.RowToStructByPos[Definition], "RevisionGetDefinition", id)
}

// A Draft is a revision to be added.
type Draft struct {
	Plan         json.RawMessage
	Campaign     string
	Replaces     RevisionID // the campaign's current revision, or 0 if it has none
	State        State
	ModelVersion string
	Policies     []string
	PlanHash     string
	CostHash     string
	Preset       string
	Strategy     string
	Axes         []string
	DetailNames  []string
	AreaNames    []string
	Designs      int64
	Scenarios    []Scenario
	Baseline     json.RawMessage // its values of the axes
}

// A Scenario is a workload under one setting of the conditions.
type Scenario struct {
	Workload     string
	WorkloadHash string // of its unchanged manifest
	BundleHash   string
	Conditions   json.RawMessage
}

// AddRevision makes d the current revision of its campaign. It returns ErrStale
// if the one that d replaces is current no longer.
func (s *Store) AddRevision(ctx context.Context, d *Draft) (RevisionID, error) {
	id, err := one(ctx, s, pgx.RowTo[RevisionID], "RevisionInsertIfCurrent",
		pgx.StrictNamedArgs{
			"replaces": d.Replaces, "campaign": d.Campaign, "state": d.State, "model": d.ModelVersion,
			"plan": d.Plan, "plan_hash": d.PlanHash, "cost_hash": d.CostHash, "preset": d.Preset,
			"strategy": d.Strategy, "axes": d.Axes,
			"policies": d.Policies, "detail_names": d.DetailNames, "area_names": d.AreaNames,
			"designs": d.Designs, "total": d.Designs * int64(len(d.Scenarios)), "baseline": d.Baseline,
			"workloads":  column(d.Scenarios, func(s *Scenario) string { return s.Workload }),
			"hashes":     column(d.Scenarios, func(s *Scenario) string { return s.WorkloadHash }),
			"bundles":    column(d.Scenarios, func(s *Scenario) string { return s.BundleHash }),
			"conditions": column(d.Scenarios, func(s *Scenario) json.RawMessage { return s.Conditions }),
		})
	return id, staleIfMissing(err)
}

// SetState pauses, resumes or cancels a revision, and returns ErrStale if it is done or replaced.
// No row is added to a paused or cancelled revision once SetState has returned.
func (s *Store) SetState(ctx context.Context, id RevisionID, state State) error {
	return s.guarded(ctx, "RevisionSetStateIfUnfinished", id, state)
}

// RequeueFailed removes a revision's failed rows, so that they are simulated again,
// and returns their number. A revision that was done runs again.
func (s *Store) RequeueFailed(ctx context.Context, id RevisionID) (requeued int64, err error) {
	err = s.pool.QueryRow(ctx, statement("SimulationDeleteFailed"), id).Scan(&requeued)
	return requeued, describe(err)
}

// ClaimUndriven returns the running revisions of a model version whose workflow
// nobody has looked after for the given time, and notes that the caller now does.
func (s *Store) ClaimUndriven(ctx context.Context, modelVersion string, since time.Duration) ([]RevisionID, error) {
	return all(ctx, s, pgx.RowTo[RevisionID], "RevisionClaimUndriven", modelVersion, since)
}

// Stranded returns the running revisions whose model version no living worker has.
func (s *Store) Stranded(ctx context.Context) ([]RevisionID, error) {
	return all(ctx, s, pgx.RowTo[RevisionID], "RevisionListStranded")
}

// ClaimAbandoned returns, once each, the superseded revisions of other model versions that
// had a workflow. Only a worker of their own version would end it.
func (s *Store) ClaimAbandoned(ctx context.Context, modelVersion string) ([]RevisionID, error) {
	return all(ctx, s, pgx.RowTo[RevisionID], "RevisionClaimAbandoned", modelVersion)
}

// DeleteCampaign removes all revisions of a campaign. Their timings and workload
// files stay for other campaigns; see Purge.
func (s *Store) DeleteCampaign(ctx context.Context, campaign string) error {
	return describe(pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		// Deleting the revisions first waits for their writers and shuts out later ones.
		rows, _ := tx.Query(ctx, statement("RevisionDeleteCampaign"), campaign)
		ids, err := pgx.CollectRows(rows, pgx.RowTo[int32])
		if err != nil {
			return err
		}
		_, err = tx.Exec(ctx, statement("DesignDeleteWithSimulations"), ids)
		return err
	}))
}

// Purge removes the timings and workload files that no campaign uses.
func (s *Store) Purge(ctx context.Context) (timings int64, err error) {
	err = pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		// AddSimulations checks that a timing exists; the lock makes that check last.
		if _, err := tx.Exec(ctx, statement("SimulationLock")); err != nil {
			return err
		}
		tag, err := tx.Exec(ctx, statement("TimingDeleteUnused"))
		timings = tag.RowsAffected()
		return err
	})
	return timings, describe(err)
}
