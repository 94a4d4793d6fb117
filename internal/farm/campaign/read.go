package campaign

import (
	"context"

	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/internal/inspect/fields"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/workload"
	"github.com/smfarm/smfarm/store"
)

// A Result is one row of a campaign. Its record is made as `smfarm sim` makes one.
type Result struct {
	fields.Record
	Number   int64 // of its design
	Scenario int
	// Design has the row's condition in its Point, and at the end of its Values.
	Design sweep.Design
}

// Columns names the parameters that tell a campaign's results apart: those of the designs, then the conditions.
func (c *Campaign) Columns() []string { return append(c.Plan.Columns(), c.Plan.ConditionColumns()...) }

// EachResult calls yield with every stored row but the baseline's, by design and
// scenario, and holds only a few thousand at a time.
func (c *Campaign) EachResult(ctx context.Context, yield func(*Result) error) error {
	planned, err := c.planned(ctx)
	if err != nil {
		return err
	}
	for chunk := range c.chunks(planned) {
		numbers := make([]int64, chunk.To-chunk.From)
		for i := range numbers {
			numbers[i] = chunk.From + int64(i)
		}
		if err := c.EachResultOf(ctx, numbers, yield); err != nil {
			return err
		}
	}
	return nil
}

// EachResultOf is EachResult for the designs with the given numbers. The baseline's is 0, and it has no Values.
func (c *Campaign) EachResultOf(ctx context.Context, numbers []int64, yield func(*Result) error) error {
	outcomes, err := c.db.Outcomes(ctx, c.ID, numbers)
	if err != nil {
		return err
	}
	for i := range outcomes {
		result, err := c.result(ctx, &outcomes[i])
		if err == nil {
			err = yield(result)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Campaign) result(ctx context.Context, o *store.Outcome) (*Result, error) {
	w, condition := c.scenario(o.Scenario)
	r := &Result{Number: o.Number, Scenario: o.Scenario}
	if o.Number != baseline {
		r.Design = c.Plan.Design(o.Point)
		r.Design.Values = append(r.Design.Values, c.Plan.Condition(condition)...)
	}
	r.Design.Point = c.point(o.Place, condition)
	var timing simcore.Result
	if err := c.decode(o, &timing); err != nil {
		return nil, err
	}
	hash, err := c.workloadHash(ctx, w, r.Design.Software)
	r.Record = fields.New(w.Name, hash, r.Design.Config, timing, c.Plan.Cost)
	r.ModelVersion, r.CostHash = c.ModelVersion, c.CostHash
	return r, err
}

// workloadHash returns the hash of a workload under software settings.
func (c *Campaign) workloadHash(ctx context.Context, w sweep.Workload, software workload.Software) (string, error) {
	if w.Variants != nil {
		return w.Variants.Hash(software), nil
	}
	// A plan of model version 1 has only the hash of the unchanged manifest; its bundle has the variants.
	if hash := (workload.Identity{"": w.Hash}).Hash(software); hash != "" {
		return hash, nil
	}
	unpacked, err := c.workload(ctx, w)
	if input.IsBad(err) { // a manifest that is refused today must not hide its rows
		return "", nil
	}
	if err != nil {
		return "", err
	}
	return unpacked.Identity().Hash(software), nil
}
