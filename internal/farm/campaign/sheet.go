package campaign

import (
	"context"
	"slices"

	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/internal/inspect/fields"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/store"
)

// A Sheet is the rows that a span of designs lacks in one scenario, being filled in.
type Sheet struct {
	*timings
	scenario int
	span     store.Span
	places   []store.Place
}

// Missing returns the sheet of a span, with the results that any campaign has computed before.
func (c *Campaign) Missing(ctx context.Context, scenario int, span store.Span) (*Sheet, error) {
	places, err := c.db.Missing(ctx, c.ID, scenario, span)
	if err != nil {
		return nil, err
	}
	w, condition := c.scenario(scenario)
	points := make([]sweep.Point, len(places))
	for i, place := range places {
		points[i] = c.point(place, condition)
	}
	t, err := c.lookUp(ctx, w.Hash, points)
	return &Sheet{t, scenario, span, places}, err
}

// Next returns the first design of the span that has no result, or the span's end.
func (s *Sheet) Next() int64 {
	if i := slices.IndexFunc(s.results, func(r simcore.Result) bool { return r.Status == "" }); i >= 0 {
		return s.places[i].Number
	}
	return s.span.To
}

// Store prices and stores the rows that have results, and can be repeated. It returns
// store.ErrStale if the revision is not in the given state; the timings are kept even then.
func (s *Sheet) Store(ctx context.Context, worker string, state store.State) (store.Stored, error) {
	if err := s.save(ctx); err != nil {
		return store.Stored{}, err
	}
	batch := store.Batch{Revision: s.ID, Scenario: s.scenario, Worker: worker, ModelVersion: simcore.ModelVersion, State: state}
	batch.Rows = make([]store.Simulation, 0, len(s.results))
	for i := range s.results {
		if s.results[i].Status != "" {
			batch.Rows = append(batch.Rows, s.row(i))
		}
	}
	return s.db.AddSimulations(ctx, &batch)
}

func (s *Sheet) row(i int) store.Simulation {
	result := &s.results[i]
	row := store.Simulation{
		Design: s.places[i].Number, TimingKey: s.keys[i], Reused: s.reused[i],
		Status: string(result.Status), Reason: result.Reason, Limiter: string(result.Limiter),
	}
	switch result.Status {
	case simcore.Failed:
		row.Failure = resultCodec.Append(nil, result)
	case simcore.OK:
		r := fields.New("", "", s.points[i].Config, *result, s.Plan.Cost)
		row.Figures, row.Details = figuresOf(&r), make([]float32, len(details))
		for d := range details {
			row.Details[d] = single(details[d].value(&r))
		}
	}
	return row
}

func figuresOf(r *fields.Record) store.Figures {
	return store.Figures{
		Cycles: r.Cycles, Seconds: r.Seconds, IPC: r.IPC,
		ChipGFLOPS: r.ChipGFLOPS, ChipDRAMGBps: r.ChipDRAMGBps, ChipPowerW: r.ChipPowerW, EnergyJ: r.EnergyJ,
	}
}
