package sweep

import (
	"encoding/json"
	"strings"

	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/preset"
	"github.com/smfarm/smfarm/simcore/workload"
)

// schema is the part of JSON Schema, draft 7, that a sweep file needs.
type schema struct {
	Dialect     string     `json:"$schema,omitempty"`
	Ref         string     `json:"$ref,omitempty"`
	Description string     `json:"description,omitempty"`
	Type        string     `json:"type,omitempty"`
	Minimum     *float64   `json:"minimum,omitempty"`
	Maximum     *float64   `json:"maximum,omitempty"`
	Enum        []string   `json:"enum,omitempty"`
	Examples    []string   `json:"examples,omitempty"`
	AnyOf       []schema   `json:"anyOf,omitempty"`
	Items       *schema    `json:"items,omitempty"`
	Properties  properties `json:"properties,omitempty"`
	Patterns    properties `json:"patternProperties,omitempty"`
	Required    []string   `json:"required,omitempty"`
	Others      *bool      `json:"additionalProperties,omitempty"`
	Definitions properties `json:"definitions,omitempty"`
}

type properties map[string]schema

func object(p properties, required ...string) schema {
	return schema{Type: "object", Properties: p, Required: required, Others: new(false)}
}

// orVars is an object of parameters in which any other key may be a manifest's var.
func orVars(parameters properties) schema { return schema{Type: "object", Properties: parameters} }

// orConstants is an object of parameters, and of keys that look like the constants and options of a Triton kernel.
func orConstants(parameters properties) schema {
	s := object(parameters)
	s.Patterns = properties{"[A-Z]|^num_|^maxnreg$": {Description: "A constant or option of a Triton kernel."}}
	return s
}

func listOf(s schema) schema { return schema{AnyOf: []schema{{Type: "array", Items: &s}, s}} }

func definition(name string) schema { return schema{Ref: "#/definitions/" + name} }

func (s schema) described(description string) schema {
	if s.Ref != "" { // draft 7 ignores what stands beside a reference
		s = schema{AnyOf: []schema{s}}
	}
	s.Description = description
	return s
}

// Schema returns the JSON Schema of sweep files, with which an editor completes
// keys and checks ranges.
func Schema() []byte {
	text, number, count := schema{Type: "string"}, schema{Type: "number"}, schema{Type: "integer", Minimum: new(0.0)}
	settings, axes, rules := properties{}, properties{}, properties{}
	for name, k := range settables {
		value := schema{Type: string(k.Kind), Enum: k.Choices}
		axis := listOf(value)
		if k.Kind == simcore.Integer || k.Kind == simcore.Number {
			value.Minimum, value.Maximum = &k.Min, &k.Max
			axis = listOf(value)
			axis.AnyOf = append(axis.AnyOf, definition("range"))
		}
		doc := k.Doc
		if notes := strings.TrimSpace(k.Range() + " " + k.Unit); notes != "" {
			doc += " (" + notes + ")"
		}
		settings[name], axes[name], rules[name] = value.described(doc), axis.described(doc), text.described(doc)
	}
	presetRef := schema{Type: "string", Examples: preset.Names()}
	workloadRef := schema{Type: "string", Examples: workload.Builtins()}
	weighted := object(properties{"workload": workloadRef, "name": text, "weight": number})
	root := object(properties{
		"name":      text.described("The campaign's name; by default the file's."),
		"preset":    presetRef.described("The chip to start from and to measure speed-up against: a name or a preset file."),
		"set":       orVars(settings).described("Parameters and manifests' vars that are the same in every design."),
		"fidelity":  settings["fidelity"],
		"workloads": listOf(schema{AnyOf: []schema{workloadRef, weighted}}).described("Built-in kernels, or manifests relative to this file."),
		"designs": listOf(object(properties{"name": text, "preset": presetRef, "set": definition("settings")})).
			described("Named designs, each of which is combined with the space."),
		"space":         definition("axes").described("The axes: every combination of their values is a design."),
		"conditions":    orVars(axes).described("Axes that the architect does not choose, such as a manifest's vars; a design is scored across them."),
		"derive":        orConstants(rules).described("Parameters that follow from others."),
		"chip_area_mm2": number.described("A fixed chip area, from which sm_count follows."),
		"where":         listOf(text).described("Designs that fail one of these are never simulated."),
		"constraints":   listOf(text).described("Designs that fail one of these are kept off the Pareto front."),
		"objectives": object(properties{"maximize": listOf(text), "minimize": listOf(text)}).
			described("What the Pareto front trades; by default speedup, chip_area_mm2 and energy_j."),
		"score": schema{Type: "string", Enum: scores}.described("How the workloads' speeds make one speedup; by default their geometric mean."),
		"cost":  text.described("A file of area and energy coefficients."),
		"search": object(properties{
			"strategy": {Type: "string", Enum: strategies},
			"budget":   count.described("How many designs to simulate."),
			"seed":     count,
		}).described("How the designs to simulate are chosen; by default all of them."),
		"finalists":       count.described("How many of the best designs are rerun to find ties."),
		"max_simulations": count.described("Raises the limit on a campaign's size."),
	}, "workloads")
	root.Dialect, root.Description = "http://json-schema.org/draft-07/schema#", "An smfarm sweep file."
	root.Definitions = properties{
		"settings": orConstants(settings),
		"axes":     orConstants(axes),
		"range":    object(properties{"from": number, "to": number, "step": number, "factor": number}, "from", "to"),
	}
	data, _ := json.MarshalIndent(root, "", "  ") // plain finite values always encode
	return append(data, '\n')
}
