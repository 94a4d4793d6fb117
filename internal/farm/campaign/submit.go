package campaign

import (
	"context"
	"encoding/json"
	"errors"
	"runtime"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/internal/inspect/fields"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/workload"
	"github.com/smfarm/smfarm/store"
)

// A Submission is the revision that a plan became.
type Submission struct {
	store.Revision
	// Before is the campaign's current revision as it was found: the same one if
	// the plan was resumed, and the zero value if the campaign is new.
	Before store.Revision
}

// CheckBaseline executes each of a plan's workloads as its baseline will. It returns an input
// error if one cannot be executed or misses its expect, for no speed-up over that would mean anything.
// A workload that runs only as PTX is replaced, in the list and the plan, by one that times lowered code.
func CheckBaseline(ctx context.Context, plan *sweep.Plan, workloads []*workload.Workload) error {
	config := plan.Base
	config.Fidelity = plan.Baseline(0).Config.Fidelity
	var settings []workload.Vars
	for condition := range plan.ConditionCount() {
		if vars := plan.Baseline(condition).Software.Vars; !slices.Contains(settings, vars) {
			settings = append(settings, vars)
		}
	}
	executing, ctx := errgroup.WithContext(ctx)
	executing.SetLimit(max(runtime.GOMAXPROCS(0)/len(settings), 1))
	checked := make([]*workload.Workload, len(workloads))
	for i, w := range workloads {
		executing.Go(func() (err error) {
			checked[i], err = w, verifyAll(ctx, w, config, settings)
			if lowered := w.LoweredAfter(err); lowered != nil {
				checked[i], err = lowered, verifyAll(ctx, lowered, config, settings)
			}
			return err
		})
	}
	if err := executing.Wait(); err != nil {
		return err
	}
	for i, w := range checked {
		if w == workloads[i] {
			continue
		}
		before, after := workloads[i].Identity().BundleHash(), w.Identity()
		for j := range plan.Workloads {
			if planned := &plan.Workloads[j]; planned.Hash == before {
				planned.Hash, planned.Variants = after.BundleHash(), after
			}
		}
		workloads[i] = w
	}
	return nil
}

func verifyAll(ctx context.Context, w *workload.Workload, config simcore.Config, settings []workload.Vars) error {
	executing, ctx := errgroup.WithContext(ctx)
	executing.SetLimit(runtime.GOMAXPROCS(0))
	for _, vars := range settings {
		executing.Go(func() error {
			w, err := w.With(workload.Software{Vars: vars})
			if err != nil {
				return err
			}
			return w.Verify(ctx, config)
		})
	}
	return executing.Wait()
}

// Submit makes a plan the current revision of its campaign, and lets it run. If it is that
// already, under this model version, it is resumed. Workloads that are stored can be left out.
func Submit(ctx context.Context, db *store.Store, plan *sweep.Plan, workloads []*workload.Workload) (Submission, error) {
	for _, w := range workloads {
		if err := storeWorkload(ctx, db, w); err != nil {
			return Submission{}, err
		}
	}
	for {
		before, err := db.FindRevision(ctx, plan.Name, 0)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return Submission{}, err
		}
		id := before.ID
		switch {
		case before.PlanHash != plan.Hash() || before.ModelVersion != simcore.ModelVersion || CheckPolicies(before) != nil:
			id, err = addRevision(ctx, db, plan, before.ID, store.Running)
		case before.State != store.Done:
			err = db.SetState(ctx, id, store.Running)
		}
		if errors.Is(err, store.ErrStale) { // somebody else submitted first
			continue
		}
		if err != nil {
			return Submission{}, err
		}
		now, err := db.Revision(ctx, id)
		return Submission{now, before}, err
	}
}

func storeWorkload(ctx context.Context, db *store.Store, w *workload.Workload) error {
	hash := w.Identity().BundleHash()
	if stored, err := db.HasBundle(ctx, hash); stored || err != nil {
		return err
	}
	bundle, err := w.Bundle()
	if err != nil {
		return err
	}
	return db.AddBundle(ctx, hash, bundle)
}

func addRevision(ctx context.Context, db *store.Store, plan *sweep.Plan, replaces store.RevisionID, state store.State) (store.RevisionID, error) {
	text, err := json.Marshal(plan)
	if err != nil {
		return 0, err
	}
	draft := store.Draft{
		Plan: text, Campaign: plan.Name, Replaces: replaces, State: state,
		ModelVersion: simcore.ModelVersion, Policies: policiesOf(plan), PlanHash: plan.Hash(), CostHash: plan.Cost.Hash(),
		Preset: plan.Preset, Strategy: string(plan.Search.Strategy), Axes: plan.Columns(),
		AreaNames: costParts(), Designs: plan.Total, Baseline: baselineParams(plan),
	}
	for _, d := range details {
		draft.DetailNames = append(draft.DetailNames, d.name)
	}
	for condition := range plan.ConditionCount() {
		conditions := params(plan.ConditionColumns(), plan.Condition(condition))
		for _, w := range plan.Workloads {
			draft.Scenarios = append(draft.Scenarios, store.Scenario{
				Workload: w.Name, WorkloadHash: w.Variants.Hash(plan.Baseline(condition).Software), BundleHash: w.Hash, Conditions: conditions,
			})
		}
	}
	return db.AddRevision(ctx, &draft)
}

// params returns named values as a JSON object.
func params(names []string, values []input.Value) json.RawMessage {
	object := []byte{'{'}
	for i, name := range names {
		if i > 0 {
			object = append(object, ',')
		}
		object = append(strconv.AppendQuote(object, name), ':') // the names of parameters are plain ASCII
		object = append(object, fields.Literal(name, values[i].String())...)
	}
	return append(object, '}')
}

// baselineParams returns the preset's own values of the swept parameters.
func baselineParams(plan *sweep.Plan) json.RawMessage {
	var names []string
	var values []input.Value
	for _, name := range plan.Columns() {
		if text, err := plan.Base.Get(name); err == nil {
			names, values = append(names, name), append(values, input.Value{Word: text})
		}
	}
	return params(names, values)
}
