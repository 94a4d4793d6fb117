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
	PlanHash     string
	Designs      int64 // that the plan asks for
	Planned      int64 // of them, chosen so far
	NextPoint    int64
	Generations  int
	Epoch        int64
}

const selectRevision = `SELECT id, campaign, number, state, model_version, plan_hash,
	designs, planned, next_point, generations, epoch FROM revision `

// Revision returns the revision with the given id.
func (s *Store) Revision(ctx context.Context, id RevisionID) (Revision, error) {
	return one(ctx, s, pgx.RowToStructByPos[Revision], selectRevision+`WHERE id = $1`, id)
}

// FindRevision returns a campaign's revision by its number, or the current one if number is 0.
func (s *Store) FindRevision(ctx context.Context, campaign string, number int) (Revision, error) {
	return one(ctx, s, pgx.RowToStructByPos[Revision],
		selectRevision+`WHERE campaign = $1 AND (number = $2::bigint OR current AND $2 = 0)`, campaign, number)
}

// A Definition is what it takes to read a revision's rows. It never changes.
type Definition struct {
	Plan         json.RawMessage
	ResultLayout []string
}

// Definition returns a revision's definition.
func (s *Store) Definition(ctx context.Context, id RevisionID) (Definition, error) {
	return one(ctx, s, pgx.RowToStructByPos[Definition], `SELECT plan, result_layout FROM revision WHERE id = $1`, id)
}

// A Draft is a revision to be added.
type Draft struct {
	Definition
	Campaign     string
	Replaces     RevisionID // the campaign's current revision, or 0 if it has none
	State        State
	ModelVersion string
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
	Workload   string
	BundleHash string
	Conditions json.RawMessage
}

// AddRevision makes d the current revision of its campaign. It returns ErrStale
// if the one that d replaces is current no longer.
func (s *Store) AddRevision(ctx context.Context, d *Draft) (RevisionID, error) {
	id, err := one(ctx, s, pgx.RowTo[RevisionID], `
		WITH old AS (
			UPDATE revision
			SET current = false, state = CASE WHEN state IN ('running', 'paused') THEN 'superseded' ELSE state END
			WHERE id = @replaces AND current
			RETURNING number
		), new AS (
			INSERT INTO revision (campaign, number, state, model_version, plan, plan_hash, cost_hash,
				preset, strategy, axes, result_layout, detail_names, area_names, designs, total)
			SELECT @campaign, coalesce(max(number), 0) + 1, @state, @model, @plan, @plan_hash, @cost_hash,
				@preset, @strategy, coalesce(@axes::text[], '{}'), @layout, @detail_names, @area_names, @designs, @total
			FROM old
			HAVING count(*) > 0 OR @replaces = 0
			ON CONFLICT DO NOTHING
			RETURNING id
		), scenarios AS (
			INSERT INTO scenario (revision_id, number, workload, bundle_hash, conditions)
			SELECT id, position - 1, workload, bundle, conditions
			FROM new, unnest(@workloads::text[], @bundles::text[], @conditions::jsonb[])
				WITH ORDINALITY s (workload, bundle, conditions, position)
		), baseline AS (
			INSERT INTO design (revision_id, number, point, generation, params)
			SELECT id, 0, -1, 0, @baseline FROM new
		)
		SELECT id FROM new`,
		pgx.StrictNamedArgs{
			"replaces": d.Replaces, "campaign": d.Campaign, "state": d.State, "model": d.ModelVersion,
			"plan": d.Plan, "plan_hash": d.PlanHash, "cost_hash": d.CostHash, "preset": d.Preset,
			"strategy": d.Strategy, "axes": d.Axes,
			"layout": d.ResultLayout, "detail_names": d.DetailNames, "area_names": d.AreaNames,
			"designs": d.Designs, "total": d.Designs * int64(len(d.Scenarios)), "baseline": d.Baseline,
			"workloads":  column(d.Scenarios, func(s *Scenario) string { return s.Workload }),
			"bundles":    column(d.Scenarios, func(s *Scenario) string { return s.BundleHash }),
			"conditions": column(d.Scenarios, func(s *Scenario) json.RawMessage { return s.Conditions }),
		})
	return id, staleIfMissing(err)
}

// SetState pauses, resumes or cancels a revision, and returns ErrStale if it is done or replaced.
// No row is added to a paused or cancelled revision once SetState has returned.
func (s *Store) SetState(ctx context.Context, id RevisionID, state State) error {
	return s.guarded(ctx, `
		UPDATE revision SET state = $2, driven_at = NULL, finished_at = CASE WHEN $2 = 'cancelled' THEN now() END
		WHERE id = $1 AND current AND state <> 'done'`, id, state)
}

// RequeueFailed removes a revision's failed rows, so that they are simulated again,
// and returns their number. A revision that was done runs again.
func (s *Store) RequeueFailed(ctx context.Context, id RevisionID) (requeued int64, err error) {
	err = s.pool.QueryRow(ctx, `
		WITH locked AS (
			SELECT id FROM revision WHERE id = $1 FOR UPDATE
		), removed AS (
			DELETE FROM simulation WHERE revision_id = (SELECT id FROM locked) AND status = 'failed'
			RETURNING design
		), unscored AS (
			-- Every score is relative to the baseline.
			UPDATE design SET status = 'pending', reason = '', pareto = false, knee = false, tied = false
			WHERE revision_id = $1 AND (number IN (SELECT design FROM removed) OR 0 IN (SELECT design FROM removed))
		), counts AS (
			SELECT count(*) AS rows, count(*) FILTER (WHERE design > 0) AS counted FROM removed
		), reopened AS (
			UPDATE revision
			SET done = done - counted, failed = failed - counted, epoch = epoch + 1, driven_at = NULL,
				state = CASE state WHEN 'done' THEN 'running' ELSE state END,
				finished_at = CASE WHEN state = 'cancelled' THEN finished_at END
			FROM counts WHERE id = $1 AND rows > 0
		)
		SELECT rows FROM counts`, id).Scan(&requeued)
	return requeued, describe(err)
}

// ClaimUndriven returns the running revisions of a model version whose workflow
// nobody has looked after for the given time, and notes that the caller now does.
func (s *Store) ClaimUndriven(ctx context.Context, modelVersion string, since time.Duration) ([]RevisionID, error) {
	return all(ctx, s, pgx.RowTo[RevisionID], `
		UPDATE revision SET driven_at = now()
		WHERE id IN (
			SELECT id FROM revision
			WHERE state = 'running' AND model_version = $1
				AND (driven_at IS NULL OR driven_at NOT BETWEEN now() - $2::interval AND now() + $2::interval)
			FOR NO KEY UPDATE SKIP LOCKED)
		RETURNING id`, modelVersion, since)
}

// DeleteCampaign removes all revisions of a campaign. Their timings and workload
// files stay for other campaigns; see Purge.
func (s *Store) DeleteCampaign(ctx context.Context, campaign string) error {
	return describe(pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		// Deleting the revisions first waits for their writers and shuts out later ones.
		rows, _ := tx.Query(ctx, `DELETE FROM revision WHERE campaign = $1 RETURNING id`, campaign)
		ids, err := pgx.CollectRows(rows, pgx.RowTo[int32])
		if err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `
			WITH designs AS (DELETE FROM design WHERE revision_id = ANY($1))
			DELETE FROM simulation WHERE revision_id = ANY($1)`, ids)
		return err
	}))
}

// Purge removes the timings and workload files that no campaign uses.
func (s *Store) Purge(ctx context.Context) (timings int64, err error) {
	err = pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		// AddSimulations checks that a timing exists; the lock makes that check last.
		if _, err := tx.Exec(ctx, `LOCK simulation IN SHARE MODE`); err != nil {
			return err
		}
		tag, err := tx.Exec(ctx, `
			WITH bundles AS (DELETE FROM bundle WHERE hash NOT IN (SELECT bundle_hash FROM scenario))
			DELETE FROM timing t
			WHERE NOT EXISTS (SELECT FROM simulation WHERE timing_key = t.key)
				AND NOT EXISTS (SELECT FROM revision WHERE id = t.computed_by)`)
		timings = tag.RowsAffected()
		return err
	})
	return timings, describe(err)
}
