package analysis

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/workload"
)

// A Change is one way in which a design differs from the baseline. From is empty
// for software, where the baseline has each workload's own value.
type Change struct {
	Name string `json:"name"`
	From string `json:"from"`
	To   string `json:"to"`
}

func (c Change) String() string {
	if c.From == "" {
		return c.Name + " to " + c.To
	}
	return fmt.Sprintf("%s from %s to %s", c.Name, c.From, c.To)
}

// Changes lists all that a design changes, wherever in the sweep file it comes from.
func Changes(p *sweep.Plan, index int64) []Change {
	d, base := p.Design(index), p.Base
	own := p.Baseline(0).Config // the baseline shares the settings of the simulation
	base.Fidelity, base.CycleLimit = own.Fidelity, own.CycleLimit
	var changes []Change
	for _, parameter := range simcore.Parameters() {
		if parameter.Number(&base) != parameter.Number(&d.Config) && !slices.Contains(p.ConditionColumns(), parameter.Name) {
			changes = append(changes, Change{parameter.Name, parameter.Text(&base), parameter.Text(&d.Config)})
		}
	}
	if d.Config.Classes != base.Classes {
		changes = append(changes, Change{Name: instructionClasses, To: "those of its own preset"})
	}
	var unchanged sweep.Design
	for _, name := range append(workload.Axes(), p.Constants...) {
		if value := d.Lookup(name); value != unchanged.Lookup(name) {
			changes = append(changes, Change{Name: name, To: value.String()})
		}
	}
	return changes
}

// ScenarioName names one of a design's simulations: its workload, and its conditions if there are any.
func ScenarioName(p *sweep.Plan, scenario int) string {
	name := p.Workloads[scenario%len(p.Workloads)].Name
	if condition := ConditionName(p, scenario/len(p.Workloads)); condition != "" {
		return name + " " + condition
	}
	return name
}

// ConditionName gives the values of one condition, or "" if the plan has none.
func ConditionName(p *sweep.Plan, condition int) string {
	var settings []string
	for a, v := range p.Condition(condition) {
		settings = append(settings, fmt.Sprintf("%s=%s", p.Conditions[a].Name, v))
	}
	return strings.Join(settings, " ")
}

// An Exclusion is a group of designs that are not ranked, for reasons that differ only in their numbers.
type Exclusion struct {
	First Score // its status and reason stand for all
	Count int64 // estimated from the sample, in a campaign larger than that
}

var numbers = regexp.MustCompile(`[0-9][0-9.,e+-]*`)

// Exclusions groups the designs that are not ranked, the largest group first.
func Exclusions(p *sweep.Plan, scores []Score) []Exclusion {
	var groups []Exclusion
	groupOf := map[string]int{}
	for _, s := range scores {
		if s.Status == OK || !InSample(p, s.Design) {
			continue
		}
		key := s.Reason // two constraints may differ only in their bounds
		if s.Status != Excluded {
			key = string(s.Status) + numbers.ReplaceAllString(s.Reason, "")
		}
		if _, known := groupOf[key]; !known {
			groupOf[key], groups = len(groups), append(groups, Exclusion{First: s})
		}
		groups[groupOf[key]].Count++
	}
	for i := range groups {
		groups[i].Count = groups[i].Count * max(p.Total, SampleSize) / SampleSize
	}
	slices.SortStableFunc(groups, func(a, b Exclusion) int { return cmp.Compare(b.Count, a.Count) })
	return groups
}
