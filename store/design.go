package store

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/smfarm/smfarm/internal/explore/analysis"
)

// Pending is the status of a design that has not been scored yet.
const Pending analysis.Status = "pending"

// A Design is a row of a revision's designs. Its index in the space is Score.Design.
type Design struct {
	Number     int64
	Generation int
	analysis.Score
	Pareto, Knee bool
	Estimated    bool // one of its results, or of the baseline's, was extrapolated

	// These are written, for the views, and never read back.
	Params    json.RawMessage
	AreaParts []float32
}

// A Span is the design numbers from From up to, but not including, To.
type Span struct{ From, To int64 }

// AddDesigns appends designs to a revision, numbers them, and records where the next
// page starts. It returns ErrStale if the revision's designs have changed since r was read.
func (s *Store) AddDesigns(ctx context.Context, r Revision, designs []Design, nextPoint int64) error {
	return s.guarded(ctx, `
		WITH live AS (
			UPDATE revision
			SET epoch = epoch + 1, next_point = $3, planned = planned + cardinality($4::bigint[]),
				generations = 1 + (SELECT max(g) FROM unnest($5::integer[]) g)
			WHERE id = $1 AND epoch = $2
			RETURNING id, planned - cardinality($4::bigint[]) AS before
		)
		INSERT INTO design (revision_id, number, point, generation, params)
		SELECT id, before + position, point, generation, params
		FROM live, unnest($4::bigint[], $5::integer[], $6::jsonb[]) WITH ORDINALITY d (point, generation, params, position)`,
		r.ID, r.Epoch, nextPoint,
		column(designs, func(d *Design) int64 { return d.Design }),
		column(designs, func(d *Design) int { return d.Generation }),
		column(designs, func(d *Design) json.RawMessage { return d.Params }))
}

// PendingSpan returns the least span that holds every unscored design, and is empty if there is none.
func (s *Store) PendingSpan(ctx context.Context, id RevisionID) (Span, error) {
	return one(ctx, s, pgx.RowToStructByPos[Span], `
		SELECT coalesce(min(number), 0), coalesce(max(number) + 1, 0)
		FROM design WHERE revision_id = $1 AND status = 'pending'`, id)
}

// Scorable returns the unscored designs of a span that have a row in every scenario.
func (s *Store) Scorable(ctx context.Context, id RevisionID, span Span, scenarios int) ([]int64, error) {
	return all(ctx, s, pgx.RowTo[int64], `
		SELECT number FROM design
		WHERE revision_id = $1 AND status = 'pending' AND number >= $2 AND number < $3
			AND (SELECT count(*) FROM simulation WHERE revision_id = $1 AND design = number) = $4
		ORDER BY number`, id, span.From, span.To, scenarios)
}

// SaveScores stores the scores of designs, and takes the Pareto mark from those that
// they have displaced. It returns ErrStale if the revision's designs have changed since r was read.
func (s *Store) SaveScores(ctx context.Context, r Revision, scored []Design, displaced []int64) error {
	measured := func(field func(*Design) float64) []*float64 {
		return column(scored, func(d *Design) *float64 {
			if !d.Ran {
				return nil
			}
			return new(field(d))
		})
	}
	return s.guarded(ctx, `
		WITH live AS (
			UPDATE revision SET epoch = epoch + 1 WHERE id = @id AND epoch = @epoch RETURNING id
		), displaced AS (
			UPDATE design SET pareto = false, knee = false
			WHERE revision_id = (SELECT id FROM live) AND number = ANY(@displaced) AND pareto
		)
		-- Every row conflicts. Unlike a join, this always goes through the index.
		INSERT INTO design AS d (revision_id, point, generation, params, number, status, reason, pareto, estimated, area_mm2, chip_area_mm2,
			speedup, worst_speedup, energy_j, chip_power_w, chip_gflops, chip_dram_gbps, ipc, cycles, objectives, area_parts)
		SELECT live.id, 0, 0, '{}', number, status, reason, pareto, estimated, area, chip_area,
			speedup, worst, energy, power, gflops, dram, ipc, cycles, objectives::float8[], parts::real[]
		FROM live, unnest(@number::bigint[], @status::text[], @reason::text[], @pareto::boolean[], @estimated::boolean[],
			@area::float8[], @chip_area::float8[], @speedup::float8[], @worst::float8[], @energy::float8[], @power::float8[],
			@gflops::float8[], @dram::float8[], @ipc::float8[], @cycles::float8[], @objectives::text[], @parts::text[])
			s (number, status, reason, pareto, estimated, area, chip_area, speedup, worst, energy, power, gflops, dram, ipc, cycles, objectives, parts)
		ON CONFLICT (revision_id, number) DO UPDATE SET
			status = excluded.status, reason = excluded.reason, pareto = excluded.pareto, estimated = excluded.estimated,
			area_mm2 = excluded.area_mm2, chip_area_mm2 = excluded.chip_area_mm2,
			speedup = excluded.speedup, worst_speedup = excluded.worst_speedup,
			energy_j = excluded.energy_j, chip_power_w = excluded.chip_power_w,
			chip_gflops = excluded.chip_gflops, chip_dram_gbps = excluded.chip_dram_gbps,
			ipc = excluded.ipc, cycles = excluded.cycles,
			objectives = excluded.objectives, area_parts = excluded.area_parts`,
		pgx.StrictNamedArgs{
			"id": r.ID, "epoch": r.Epoch, "displaced": displaced,
			"number":     column(scored, func(d *Design) int64 { return d.Number }),
			"status":     column(scored, func(d *Design) string { return string(d.Status) }),
			"reason":     column(scored, func(d *Design) string { return storable(d.Reason) }),
			"pareto":     column(scored, func(d *Design) bool { return d.Pareto }),
			"estimated":  column(scored, func(d *Design) bool { return d.Estimated }),
			"area":       column(scored, func(d *Design) float64 { return d.AreaMM2 }),
			"chip_area":  column(scored, func(d *Design) float64 { return d.ChipAreaMM2 }),
			"speedup":    measured(func(d *Design) float64 { return d.Speedup }),
			"worst":      measured(func(d *Design) float64 { return d.WorstSpeedup }),
			"energy":     measured(func(d *Design) float64 { return d.EnergyJ }),
			"power":      measured(func(d *Design) float64 { return d.ChipPowerW }),
			"gflops":     measured(func(d *Design) float64 { return d.ChipGFLOPS }),
			"dram":       measured(func(d *Design) float64 { return d.ChipDRAMGBps }),
			"ipc":        measured(func(d *Design) float64 { return d.IPC }),
			"cycles":     measured(func(d *Design) float64 { return d.Cycles }),
			"objectives": column(scored, func(d *Design) *string { return arrayText(d.Objectives, 64) }),
			"parts":      column(scored, func(d *Design) *string { return arrayText(d.AreaParts, 32) }),
		})
}

// arrayText returns an array literal that reads back exactly, or nil for nil.
// Lists travel as text because unnest would flatten an array of arrays.
func arrayText[T float32 | float64](values []T, bits int) *string {
	if values == nil {
		return nil
	}
	texts := column(values, func(v *T) string { return strconv.FormatFloat(float64(*v), 'g', -1, bits) })
	return new("{" + strings.Join(texts, ",") + "}")
}

const selectDesign = `SELECT number, generation, point, status, reason, objectives, pareto, knee, estimated, speedup IS NOT NULL,
	coalesce(area_mm2, 0), coalesce(chip_area_mm2, 0), coalesce(speedup, 0), coalesce(worst_speedup, 0), coalesce(energy_j, 0),
	coalesce(chip_power_w, 0), coalesce(chip_gflops, 0), coalesce(chip_dram_gbps, 0), coalesce(ipc, 0), coalesce(cycles, 0)
	FROM design WHERE revision_id = $1 `

func scanDesign(row pgx.CollectableRow) (d Design, err error) {
	err = row.Scan(&d.Number, &d.Generation, &d.Design, &d.Status, &d.Reason, &d.Objectives, &d.Pareto, &d.Knee, &d.Estimated, &d.Ran,
		&d.AreaMM2, &d.ChipAreaMM2, &d.Speedup, &d.WorstSpeedup, &d.EnergyJ,
		&d.ChipPowerW, &d.ChipGFLOPS, &d.ChipDRAMGBps, &d.IPC, &d.Cycles)
	return d, err
}

// Designs returns the designs of a span, by number.
func (s *Store) Designs(ctx context.Context, id RevisionID, span Span) ([]Design, error) {
	return all(ctx, s, scanDesign, selectDesign+`AND number >= $2 AND number < $3 ORDER BY number`, id, span.From, span.To)
}

// Front returns the designs that carry the Pareto mark, by number.
func (s *Store) Front(ctx context.Context, id RevisionID) ([]Design, error) {
	return all(ctx, s, scanDesign, selectDesign+`AND pareto ORDER BY number`, id)
}
