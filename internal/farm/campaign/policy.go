package campaign

import (
	"fmt"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/store"
)

// policiesOf returns the policies that a plan's designs can use, with their versions in this program, as in "gto/1".
func policiesOf(plan *sweep.Plan) []string {
	configs, settings := []simcore.Config{plan.Base}, slices.Clone(plan.Set)
	for _, named := range plan.Named {
		if settings = append(settings, named.Set...); named.Base != nil {
			configs = append(configs, *named.Base)
		}
	}
	for _, axis := range slices.Concat(plan.Space, plan.Conditions) {
		for _, value := range axis.Values {
			settings = append(settings, sweep.Setting{Name: axis.Name, Value: value})
		}
	}
	return policiesAmong(configs, func(parameter, choice string) bool {
		return slices.ContainsFunc(settings, func(s sweep.Setting) bool { return s.Name == parameter && s.Value.Word == choice }) ||
			slices.ContainsFunc(plan.Derive, func(r sweep.Rule) bool { return r.Name == parameter })
	})
}

// policiesAmong returns the policies of the configs, and those that the wanted choices would give them.
func policiesAmong(configs []simcore.Config, wanted func(parameter, choice string) bool) (policies []string) {
	for _, p := range simcore.Parameters() {
		for _, choice := range p.Choices {
			if changed := configs[0]; wanted(p.Name, choice) && p.SetText(&changed, choice) == nil {
				configs = append(configs, changed)
			}
		}
	}
	for _, config := range configs {
		policies = append(policies, strings.Fields(config.PolicyVersions())...)
	}
	slices.Sort(policies)
	return slices.Compact(policies)
}

// CheckPolicies returns an error if this program lacks a policy of a revision, or has it in another
// version. It must then store no row: that would be infeasible, or ranked among rows of another policy.
func CheckPolicies(r store.Revision) error {
	builtins, err := builtinConfigs()
	if err != nil {
		return err
	}
	known := policiesAmong(builtins[:1:1], func(string, string) bool { return true })
	for _, policy := range r.Policies {
		if !slices.Contains(known, policy) {
			return fmt.Errorf("campaign %q needs the policy %s, which this smfarm lacks; use the program that submitted it, or run its sweep file again for a new revision", r.Campaign, policy)
		}
	}
	return nil
}
