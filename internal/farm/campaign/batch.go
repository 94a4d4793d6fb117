package campaign

import (
	"context"
	"slices"

	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/internal/inspect/fields"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/store"
)

// A Batch is the rows that a span of designs lacks in one scenario, being filled in.
type Batch struct {
	*timings
	scenario int
	span     store.Span
	places   []store.Place
}

// Missing returns the batch of a span, with the results that any campaign has computed before.
func (c *Campaign) Missing(ctx context.Context, scenario int, span store.Span) (*Batch, error) {
	places, err := c.db.Missing(ctx, c.ID, scenario, span)
	if err != nil {
		return nil, err
	}
	w, condition := c.scenario(scenario)
	points := make([]sweep.Point, len(places))
	for i, place := range places {
		points[i] = c.point(place, condition)
	}
	t, err := c.lookUp(ctx, w, points)
	return &Batch{t, scenario, span, places}, err
}

// Next returns the first design of the span that has no result, or the span's end.
func (b *Batch) Next() int64 {
	if i := slices.IndexFunc(b.results, func(r simcore.Result) bool { return r.Status == "" }); i >= 0 {
		return b.places[i].Number
	}
	return b.span.To
}

// Store prices and stores the rows that have results, and can be repeated. It returns
// store.ErrStale if the revision is not in the given state; the timings are kept even then.
func (b *Batch) Store(ctx context.Context, worker string, state store.State) (store.Stored, error) {
	if err := b.save(ctx); err != nil {
		return store.Stored{}, err
	}
	stored := store.Batch{Revision: b.ID, Scenario: b.scenario, Worker: worker, ModelVersion: simcore.ModelVersion, State: state}
	stored.Rows = make([]store.Simulation, 0, len(b.results))
	for i := range b.results {
		if b.results[i].Status != "" {
			row := b.row(&b.points[i], &b.results[i])
			row.Design, row.TimingKey, row.Reused = b.places[i].Number, b.keys[i], b.reused[i]
			stored.Rows = append(stored.Rows, row)
		}
	}
	return b.db.AddSimulations(ctx, &stored)
}

// row returns what the views show of a result.
func (c *Campaign) row(p *sweep.Point, result *simcore.Result) store.Simulation {
	row := store.Simulation{Status: string(result.Status), Reason: result.Reason, Limiter: string(result.Limiter), Code: string(result.Code)}
	switch result.Status {
	case simcore.Failed:
		row.Failure = encodeFailure(result)
	case simcore.OK:
		for _, k := range result.Launches.All() {
			row.Launches = append(row.Launches, store.Launches{Kernel: k.Kernel, Count: k.Count, Cycles: k.Cycles})
		}
		r := fields.New("", "", p.Config, *result, c.Plan.Cost)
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
