package store

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
)

// Pending is the status of a design that has not been scored yet.
const Pending = "pending"

// A Design is a row of a revision's designs.
type Design struct {
	Place
	Generation     int
	Status, Reason string
	Ran            bool // without it, only the areas among the Metrics are known
	Metrics
	Objectives   []float64
	Pareto, Knee bool
	Estimated    bool
	// Confirmed says how the Metrics were simulated again, or is "". EstimatedSpeedup is what they replaced.
	Confirmed        string
	EstimatedSpeedup float64

	// These are written, for the views, and never read back.
	Params    json.RawMessage
	AreaParts []float32
}

// Metrics are a design's figures over all its scenarios.
type Metrics struct {
	Speedup, WorstSpeedup, AreaMM2, ChipAreaMM2, EnergyJ, ChipPowerW, ChipGFLOPS, ChipDRAMGBps, IPC, Cycles float64
}

// A Span is the design numbers from From up to, but not including, To.
type Span struct{ From, To int64 }

// AddDesigns appends designs to a revision, numbers them, and records where the next
// page starts. It returns ErrStale if the revision's designs have changed since r was read.
func (s *Store) AddDesigns(ctx context.Context, r Revision, designs []Design, nextPoint int64) error {
	return s.guarded(ctx, "DesignInsertIfFresh",
		r.ID, r.Epoch, nextPoint,
		column(designs, func(d *Design) int64 { return d.Point }),
		column(designs, func(d *Design) int { return d.Generation }),
		column(designs, func(d *Design) json.RawMessage { return d.Params }))
}

// PendingSpan returns the least span that holds every unscored design, and is empty if there is none.
func (s *Store) PendingSpan(ctx context.Context, id RevisionID) (Span, error) {
	return one(ctx, s, pgx.RowToStructByPos[Span], "DesignPendingSpan", id)
}

// Scorable returns the unscored designs of a span that have a row in every scenario.
func (s *Store) Scorable(ctx context.Context, id RevisionID, span Span, scenarios int) ([]int64, error) {
	return all(ctx, s, pgx.RowTo[int64], "DesignListScorable", id, span.From, span.To, scenarios)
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
	return s.guarded(ctx, "DesignScoreIfFresh",
		pgx.StrictNamedArgs{
			"id": r.ID, "epoch": r.Epoch, "displaced": displaced,
			"number":     column(scored, func(d *Design) int64 { return d.Number }),
			"status":     column(scored, func(d *Design) string { return d.Status }),
			"reason":     column(scored, func(d *Design) string { return storable(d.Reason) }),
			"pareto":     column(scored, func(d *Design) bool { return d.Pareto }),
			"estimated":  column(scored, func(d *Design) bool { return d.Estimated }),
			"confirmed":  column(scored, func(d *Design) string { return d.Confirmed }),
			"estimate":   column(scored, func(d *Design) float64 { return d.EstimatedSpeedup }),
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

func scanDesign(row pgx.CollectableRow) (d Design, err error) {
	err = row.Scan(&d.Number, &d.Generation, &d.Point, &d.Status, &d.Reason, &d.Objectives, &d.Pareto, &d.Knee, &d.Estimated,
		&d.Confirmed, &d.EstimatedSpeedup, &d.Ran,
		&d.AreaMM2, &d.ChipAreaMM2, &d.Speedup, &d.WorstSpeedup, &d.EnergyJ,
		&d.ChipPowerW, &d.ChipGFLOPS, &d.ChipDRAMGBps, &d.IPC, &d.Cycles)
	return d, err
}

// Designs returns the designs of a span, by number.
func (s *Store) Designs(ctx context.Context, id RevisionID, span Span) ([]Design, error) {
	return all(ctx, s, scanDesign, "DesignList", id, span.From, span.To)
}

// Front returns the designs that carry the Pareto mark, by number.
func (s *Store) Front(ctx context.Context, id RevisionID) ([]Design, error) {
	return all(ctx, s, scanDesign, "DesignListFront", id)
}

// SetFront gives the Pareto mark to the given designs and to no others. It returns ErrStale
// if the revision's designs have changed since r was read.
func (s *Store) SetFront(ctx context.Context, r Revision, numbers []int64) error {
	return s.guarded(ctx, "DesignSetFrontIfFresh", r.ID, r.Epoch, numbers)
}
