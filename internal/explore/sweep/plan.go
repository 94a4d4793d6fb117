// Package sweep reads a sweep file into a [Plan], which names each design of
// its space by an index and says which of them to simulate. Everything but
// [Load] is a pure function of the plan.
package sweep

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/cost"
	"github.com/smfarm/smfarm/simcore/workload"
)

// Plan is a checked sweep file. It holds all that the file refers to except
// the workloads' own files, and survives a round trip through JSON, so a worker
// needs nothing else. Its size follows the file's, not the space's.
//
// A design is built in the order of the fields: the preset, Set, a named
// design, the axes of Space, a condition, Derive, and the fixed area.
type Plan struct {
	Name      string     `json:"name"`
	Workloads []Workload `json:"workloads"`

	// Constants names those of Triton kernels. They are set like vars, but are part of a design.
	Constants []string `json:"constants,omitempty"`

	// Lowered says that the presets have lost their sass_arch, since some designs can have none.
	Lowered bool `json:"lowered,omitempty"`

	Preset      string         `json:"preset"`
	Base        simcore.Config `json:"base"`
	Set         []Setting      `json:"set,omitempty"`
	Named       []NamedDesign  `json:"designs,omitempty"`
	Space       []Axis         `json:"space,omitempty"`
	Conditions  []Axis         `json:"conditions,omitempty"`
	Derive      []Rule         `json:"derive,omitempty"` // each after those that it uses
	ChipAreaMM2 float64        `json:"chip_area_mm2,omitempty"`

	Where       []*input.Expr `json:"where,omitempty"`
	Constraints []*input.Expr `json:"constraints,omitempty"`
	Objectives  []Objective   `json:"objectives"`
	Cost        *cost.Model   `json:"cost"`
	Search      Search        `json:"search"`
	// TotalTime makes a design's speedup the baseline's weighted total time over
	// its own, instead of the geometric mean of each workload's speed-up.
	TotalTime bool `json:"total_time,omitempty"`
	// Finalists is how many designs are rerun to find ties.
	Finalists int `json:"finalists"`

	// Total is the number of designs to simulate. A search falls short of it
	// only if Where hides nearly all of a giant space.
	Total int64 `json:"total"`
}

// Workload is a workload's part in a campaign.
type Workload struct {
	Name     string            `json:"name"`
	Hash     string            `json:"hash"` // of its bundle
	Weight   float64           `json:"weight"`
	Variants workload.Identity `json:"variants,omitempty"`
}

// Setting gives a parameter or a software axis a value.
type Setting struct {
	Name  string      `json:"name"`
	Value input.Value `json:"value"`
}

// NamedDesign is one entry of a list of designs.
type NamedDesign struct {
	Name string          `json:"name"`
	Base *simcore.Config `json:"base,omitempty"` // its own preset, if it has one
	Set  []Setting       `json:"set,omitempty"`
}

// Axis is a swept parameter with its distinct values.
type Axis struct {
	Name   string        `json:"name"`
	Values []input.Value `json:"values"`
}

// Rule derives a parameter from others.
type Rule struct {
	Name string      `json:"name"`
	Expr *input.Expr `json:"expr"`
}

// Objective is one direction in which a design can be better.
type Objective struct {
	Expr     *input.Expr `json:"expr"`
	Maximize bool        `json:"maximize"`
}

// Unsigned turns one of the values of [Plan.Judge] back into the expression's own.
func (o Objective) Unsigned(signed float64) float64 {
	if o.Maximize {
		return -signed
	}
	return signed
}

// Strategy is how the designs to simulate are chosen.
type Strategy string

// The strategies.
const (
	Grid     Strategy = "grid"
	Random   Strategy = "random"
	Adaptive Strategy = "adaptive"
)

var strategies = []string{string(Grid), string(Random), string(Adaptive)}

// Search holds the strategy and, unless that is Grid, its budget in designs and its seed.
type Search struct {
	Strategy Strategy `json:"strategy"`
	Budget   int64    `json:"budget,omitempty"`
	Seed     uint64   `json:"seed,omitempty"`
}

// Hash identifies everything in the plan but its name.
func (p *Plan) Hash() string {
	unnamed := *p
	unnamed.Name = ""
	sum := sha256.New()
	_ = json.NewEncoder(sum).Encode(unnamed) // Load admits only finite numbers
	return hex.EncodeToString(sum.Sum(nil))
}

// RunsPerDesign returns the number of simulations behind one design's score.
func (p *Plan) RunsPerDesign() int { return p.ConditionCount() * len(p.Workloads) }
