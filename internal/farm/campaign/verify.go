package campaign

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/internal/explore/search"
	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/store"
)

// A Mismatch is a stored row that differs from its recomputation.
type Mismatch struct {
	Design     int64
	Workload   string
	Difference string
}

// Verify simulates a random sample of the stored rows again, and returns how many it
// checked and those that differ. Failed rows are left out: they claim no result.
func (c *Campaign) Verify(ctx context.Context, sample int, random *rand.Rand) (checked int, mismatches []Mismatch, err error) {
	if err := c.sameModel("verify"); err != nil {
		return 0, nil, err
	}
	planned, err := c.planned(ctx)
	if err != nil {
		return 0, nil, err
	}
	// Designs are taken in a random order that needs no list of them.
	seed, designs := random.Uint64(), planned.To-planned.From
	for chunk := range split(store.Span{To: designs}, int64(max(min(sample, chunkRows)/c.Scenarios(), 1))) {
		if checked == sample {
			break
		}
		var numbers []int64
		for i := chunk.From; i < chunk.To; i++ {
			numbers = append(numbers, planned.From+search.Shuffle(seed, designs, i))
		}
		rows, err := c.db.Outcomes(ctx, c.ID, numbers)
		if err != nil {
			return checked, mismatches, err
		}
		rows = slices.DeleteFunc(rows, func(o store.Outcome) bool { return o.Status == string(simcore.Failed) })
		random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		rows = rows[:min(len(rows), sample-checked)]
		for scenario := range c.Scenarios() {
			found, err := c.recompute(ctx, scenario, slices.DeleteFunc(slices.Clone(rows), func(o store.Outcome) bool { return o.Scenario != scenario }))
			if mismatches = append(mismatches, found...); err != nil {
				return checked, mismatches, err
			}
		}
		checked += len(rows)
	}
	return checked, mismatches, nil
}

// recompute simulates rows of one scenario and compares.
func (c *Campaign) recompute(ctx context.Context, scenario int, rows []store.Outcome) (mismatches []Mismatch, err error) {
	planned, condition := c.scenario(scenario)
	points := make([]sweep.Point, len(rows))
	for i := range rows {
		points[i] = c.point(rows[i].Place, condition)
	}
	w, err := c.workload(ctx, planned)
	if err != nil {
		return nil, err
	}
	if w.Identity().BundleHash() != planned.Hash {
		return nil, fmt.Errorf("the stored files of workload %q are not those that the campaign was submitted with", planned.Name)
	}
	results, err := c.pool.Run(ctx, w, points, nil)
	if err != nil {
		return nil, err
	}
	for i := range rows {
		shown, err := c.db.Simulation(ctx, c.ID, rows[i].Number, scenario)
		if err != nil {
			return mismatches, err
		}
		difference := cmp.Or(c.compareTiming(&rows[i], &results[i]), compareRows(shown, c.row(&points[i], &results[i])))
		if difference == "" && shown.TimingKey != timingKey(&planned, &points[i]) {
			difference = "it has the timing of another design or workload"
		}
		if difference != "" {
			mismatches = append(mismatches, Mismatch{rows[i].Number, planned.Name, difference})
		}
	}
	return mismatches, nil
}

// compareTiming says how a row's stored result differs from a fresh one, or returns "".
// The wording of a reason is left out: it can name files that have moved since.
func (c *Campaign) compareTiming(row *store.Outcome, fresh *simcore.Result) string {
	var stored simcore.Result
	if err := c.decode(row, &stored); err != nil {
		return err.Error()
	}
	stored.Reason = fresh.Reason
	if names := differingFields(stored, *fresh); names != nil {
		return fmt.Sprintf("%d fields differ, the first %s; cycles are stored as %d, and recomputed as %d", len(names), names[0], stored.Cycles, fresh.Cycles)
	}
	return ""
}

// compareRows says how what the views show differs from a fresh row, or returns "".
func compareRows(shown, fresh store.Simulation) string {
	fresh.Design, fresh.TimingKey, fresh.Reused, fresh.Reason = shown.Design, shown.TimingKey, shown.Reused, shown.Reason
	if names := differingFields(shown, fresh); names != nil {
		return fmt.Sprintf("the views differ in %s: they show %s %+v, and it is recomputed as %s %+v",
			strings.Join(names, " and "), shown.Status, shown.Figures, fresh.Status, fresh.Figures)
	}
	return ""
}

// differingFields names the fields in which two structs differ.
func differingFields[T simcore.Result | store.Simulation](a, b T) (names []string) {
	for field, value := range reflect.ValueOf(a).Fields() {
		if !reflect.DeepEqual(value.Interface(), reflect.ValueOf(b).FieldByIndex(field.Index).Interface()) {
			names = append(names, cmp.Or(field.Tag.Get("json"), strings.ToLower(field.Name)))
		}
	}
	return names
}
