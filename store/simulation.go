package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// A Simulation is the row of one design in one scenario.
type Simulation struct {
	Design         int64
	TimingKey      Key
	Reused         bool
	Status, Reason string
	Limiter        string
	Failure        []byte // the encoded result if it failed, for then no timing holds it

	// Stored only if the status is ok.
	Figures
	Details []float32 // one for each of the revision's DetailNames
}

// Figures are what the views show of a row at full precision.
type Figures struct {
	Cycles                                                      int64
	Seconds, IPC, ChipGFLOPS, ChipDRAMGBps, ChipPowerW, EnergyJ float64
}

// A Batch is rows of one scenario to be stored together.
type Batch struct {
	Revision     RevisionID
	Scenario     int
	Worker       string
	ModelVersion string // of the writer; it must be the revision's
	State        State  // that the revision must be in
	Rows         []Simulation
}

// Stored counts the rows of a batch that were new. The baseline's is not counted.
type Stored struct{ Rows, Reused, Failed int64 }

// AddSimulations stores those of the batch's rows that are new, and moves the
// revision's counts in the same statement. Timings must be stored first. It
// returns ErrStale if the revision's state or model version is not the batch's.
func (s *Store) AddSimulations(ctx context.Context, b *Batch) (Stored, error) {
	var width int
	for i := range b.Rows {
		width = max(width, len(b.Rows[i].Details))
	}
	details := make([]float32, width*len(b.Rows)) // one flat list, since unnest would flatten it anyway
	for i := range b.Rows {
		copy(details[i*width:], b.Rows[i].Details)
	}
	number := func(field func(*Simulation) float64) []float64 { return column(b.Rows, field) }
	stored, err := one(ctx, s, pgx.RowToStructByPos[Stored], `
		WITH live AS (
			SELECT id FROM revision WHERE id = @revision AND state = @state AND model_version = @model
			FOR NO KEY UPDATE
		), added AS (
			INSERT INTO simulation (revision_id, scenario, design, timing_key, reused, status, reason, failure, limiter,
				cycles, seconds, ipc, chip_gflops, chip_dram_gbps, chip_power_w, energy_j, details)
			SELECT live.id, @scenario, r.design, r.key, r.reused, r.status, r.reason, r.failure, r.limiter, ran.*
			FROM live,
				unnest(@design::bigint[], @key::uuid[], @reused::boolean[], @status::text[], @reason::text[],
					@failure::bytea[], @limiter::text[], @cycles::bigint[], @seconds::float8[], @ipc::float8[],
					@gflops::float8[], @dram::float8[], @power::float8[], @energy::float8[]) WITH ORDINALITY
				r (design, key, reused, status, reason, failure, limiter, cycles, seconds, ipc, gflops, dram, power, energy, n)
			LEFT JOIN LATERAL (
				SELECT cycles, seconds, ipc, gflops, dram, power, energy, (@details::real[])[(n - 1) * @width + 1 : n * @width]
				WHERE status = 'ok' OFFSET 0
			) ran ON true
			WHERE r.failure IS NOT NULL OR EXISTS (SELECT FROM timing WHERE key = r.key OFFSET 0)
			ON CONFLICT DO NOTHING
			RETURNING design, reused, status
		), counts AS (
			SELECT count(*) AS rows, count(*) FILTER (WHERE reused) AS reused,
				count(*) FILTER (WHERE status = 'infeasible') AS infeasible, count(*) FILTER (WHERE status = 'failed') AS failed
			FROM added WHERE design > 0
		), counted AS (
			UPDATE revision r
			SET done = r.done + c.rows, reused = r.reused + c.reused,
				infeasible = r.infeasible + c.infeasible, failed = r.failed + c.failed
			FROM counts c WHERE r.id = @revision AND c.rows > 0
		), logged AS (
			INSERT INTO batch (revision_id, scenario, worker, stored, reused, failed)
			SELECT @revision, @scenario, @worker, rows, reused, failed FROM counts WHERE rows > 0
		)
		SELECT rows, reused, failed FROM counts, live`,
		pgx.StrictNamedArgs{
			"revision": b.Revision, "state": b.State, "model": b.ModelVersion, "scenario": b.Scenario, "worker": b.Worker,
			"details": details, "width": width,
			"design":  column(b.Rows, func(r *Simulation) int64 { return r.Design }),
			"key":     column(b.Rows, func(r *Simulation) Key { return r.TimingKey }),
			"reused":  column(b.Rows, func(r *Simulation) bool { return r.Reused }),
			"status":  column(b.Rows, func(r *Simulation) string { return r.Status }),
			"reason":  column(b.Rows, func(r *Simulation) string { return storable(r.Reason) }),
			"failure": column(b.Rows, func(r *Simulation) []byte { return r.Failure }),
			"limiter": column(b.Rows, func(r *Simulation) string { return r.Limiter }),
			"cycles":  column(b.Rows, func(r *Simulation) int64 { return r.Cycles }),
			"seconds": number(func(r *Simulation) float64 { return r.Seconds }),
			"ipc":     number(func(r *Simulation) float64 { return r.IPC }),
			"gflops":  number(func(r *Simulation) float64 { return r.ChipGFLOPS }),
			"dram":    number(func(r *Simulation) float64 { return r.ChipDRAMGBps }),
			"power":   number(func(r *Simulation) float64 { return r.ChipPowerW }),
			"energy":  number(func(r *Simulation) float64 { return r.EnergyJ }),
		})
	return stored, staleIfMissing(err)
}

// A Place is a design's number in its revision and its index in the design space.
type Place struct{ Number, Point int64 }

// Missing returns the designs of a span that have no row in a scenario.
func (s *Store) Missing(ctx context.Context, id RevisionID, scenario int, span Span) ([]Place, error) {
	return all(ctx, s, pgx.RowToStructByPos[Place], `
		SELECT number, point FROM design
		WHERE revision_id = $1 AND number >= $3 AND number < $4 AND status = 'pending' AND number NOT IN (
			SELECT design FROM simulation WHERE revision_id = $1 AND design >= $3 AND design < $4 AND scenario = $2)
		ORDER BY number`, id, scenario, span.From, span.To)
}

// An Outcome is a stored row with its encoded result.
type Outcome struct {
	Place
	Scenario int
	Status   string
	Figures
	Result []byte
}

// Outcomes returns the rows of the given designs, by design and scenario.
func (s *Store) Outcomes(ctx context.Context, id RevisionID, designs []int64) ([]Outcome, error) {
	// The lateral subqueries force index look-ups: a young revision is in no statistics.
	return all(ctx, s, pgx.RowToStructByPos[Outcome], `
		SELECT d.number, d.point, m.scenario, m.status,
			coalesce(m.cycles, 0), coalesce(m.seconds, 0), coalesce(m.ipc, 0), coalesce(m.chip_gflops, 0),
			coalesce(m.chip_dram_gbps, 0), coalesce(m.chip_power_w, 0), coalesce(m.energy_j, 0),
			coalesce(m.failure, (SELECT result FROM timing WHERE key = m.timing_key))
		FROM unnest($2::bigint[]) wanted,
			LATERAL (SELECT number, point FROM design WHERE revision_id = $1 AND number = wanted OFFSET 0) d,
			LATERAL (SELECT * FROM simulation WHERE revision_id = $1 AND design = wanted OFFSET 0) m
		ORDER BY 1, 3`, id, designs)
}

// FailedTimings returns the results of a revision's failed rows within a span.
func (s *Store) FailedTimings(ctx context.Context, id RevisionID, span Span) (map[Key]Timing, error) {
	return s.timings(ctx, `
		SELECT timing_key, revision_id, failure FROM simulation
		WHERE revision_id = $1 AND status = 'failed' AND design >= $2 AND design < $3`, id, span.From, span.To)
}

// Hazardous reports whether a simulation of a scenario is known to end the process that runs it.
func (s *Store) Hazardous(ctx context.Context, id RevisionID, scenario int) (bool, error) {
	return one(ctx, s, pgx.RowTo[bool], `SELECT hazardous FROM scenario WHERE revision_id = $1 AND number = $2`, id, scenario)
}

// MarkHazardous records what Hazardous reports.
func (s *Store) MarkHazardous(ctx context.Context, id RevisionID, scenario int) error {
	_, err := s.exec(ctx, `UPDATE scenario SET hazardous = true WHERE revision_id = $1 AND number = $2`, id, scenario)
	return err
}
