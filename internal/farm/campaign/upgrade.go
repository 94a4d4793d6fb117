package campaign

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/preset"
	"github.com/smfarm/smfarm/simcore/workload"
	"github.com/smfarm/smfarm/store"
)

// IsOlderModel reports whether a model version came before this program's.
func IsOlderModel(version string) bool {
	theirs, errTheirs := strconv.Atoi(version)
	ours, errOurs := strconv.Atoi(simcore.ModelVersion)
	return errTheirs == nil && errOurs == nil && theirs < ours
}

// Restart runs an outdated revision's plan again, from its stored files, as a new revision under
// this model version. So no ranking mixes the timings of two models, and the old rows stay readable.
// It returns store.ErrStale if the revision has been replaced meanwhile.
func (c *Campaign) Restart(ctx context.Context) (Submission, error) {
	before, err := c.db.Revision(ctx, c.ID)
	if err != nil {
		return Submission{}, err
	}
	plan := *c.Plan
	if c.ModelVersion == "1" {
		if err := takeDefaultFidelity(&plan); err != nil {
			return Submission{}, err
		}
	}
	plan.Workloads = slices.Clone(plan.Workloads)
	for i := range plan.Workloads {
		if err := c.storeAgain(ctx, &plan, &plan.Workloads[i]); err != nil {
			return Submission{}, fmt.Errorf("campaign %q cannot go on under model version %s: %w", plan.Name, simcore.ModelVersion, err)
		}
	}
	id, err := addRevision(ctx, c.db, &plan, c.ID, store.Running)
	if err != nil {
		return Submission{}, err
	}
	now, err := c.db.Revision(ctx, id)
	return Submission{now, before}, err
}

// storeAgain checks a stored workload as a new submission would, and gives it today's hashes.
func (c *Campaign) storeAgain(ctx context.Context, plan *sweep.Plan, planned *sweep.Workload) error {
	w, err := c.workload(ctx, *planned)
	if err != nil {
		return err
	}
	checked := []*workload.Workload{w}
	if err := CheckBaseline(ctx, plan, checked); err != nil {
		return err
	}
	w = checked[0]
	planned.Variants = w.Identity()
	planned.Hash = planned.Variants.BundleHash()
	return storeWorkload(ctx, c.db, w)
}

// takeDefaultFidelity replaces the fidelity of a plan's presets, and leaves any that its file set.
// Under model version 1 every preset had exact, which timed one SM and not the whole chip.
func takeDefaultFidelity(plan *sweep.Plan) error {
	today, err := preset.Load(preset.Default)
	plan.Base.Fidelity, plan.Named = today.Config.Fidelity, slices.Clone(plan.Named)
	for i, named := range plan.Named {
		if named.Base != nil {
			plan.Named[i].Base = new(*named.Base)
			plan.Named[i].Base.Fidelity = today.Config.Fidelity
		}
	}
	return err
}

// decodePlan reads a stored plan, which may lack parameters that were added since.
func decodePlan(text []byte) (*sweep.Plan, error) {
	var plan sweep.Plan
	var stored struct {
		Base    json.RawMessage
		Designs []struct{ Base json.RawMessage }
	}
	if err := errors.Join(json.Unmarshal(text, &plan), json.Unmarshal(text, &stored)); err != nil {
		return nil, err
	}
	errs := []error{completeConfig(&plan.Base, stored.Base)}
	for i, named := range plan.Named {
		if named.Base != nil {
			errs = append(errs, completeConfig(named.Base, stored.Designs[i].Base))
		}
	}
	return &plan, errors.Join(errs...)
}

// completeConfig sets config from its stored JSON. A parameter that the JSON lacks is taken from
// the built-in preset that differs from it least, which is the one that it was most likely made from.
func completeConfig(config *simcore.Config, text json.RawMessage) error {
	parameters := simcore.Parameters()
	fewest := len(parameters) + 1
	builtins, err := builtinConfigs()
	for _, builtin := range builtins {
		completed := builtin
		if err := json.Unmarshal(text, &completed); err != nil {
			return err
		}
		differences := 0
		for _, p := range parameters {
			if p.Text(&completed) != p.Text(&builtin) {
				differences++
			}
		}
		if differences < fewest {
			*config, fewest = completed, differences
		}
	}
	return err
}

var builtinConfigs = sync.OnceValues(func() (configs []simcore.Config, err error) {
	for _, name := range preset.Names() {
		builtin, err := preset.Load(name)
		if err != nil {
			return nil, err
		}
		configs = append(configs, builtin.Config)
	}
	return configs, nil
})
