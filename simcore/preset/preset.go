// Package preset holds real chips as designs to start from, and reads and
// writes users' own.
//
// A preset file is YAML with a key for each parameter that differs from its
// base, which is h100 unless the key base names another built-in preset:
//
//	base: a100
//	schedulers: 8
//	classes:
//	  int_mul: {unit: fp32, extra_passes: 1}
package preset

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
)

// Default is the preset that commands and preset files start from.
const Default = "h100"

//go:embed *.yaml
var files embed.FS

// order lists the built-in presets from the oldest chip to the newest.
var order = []string{"cc1x", "cc20", "cc21", "k40", "gm204", "v100", "a100", "a6000", "rtx4090", "h100", "reference"}

// Preset is a named design.
type Preset struct {
	Name        string
	Description string
	// Capability is the compute capability that the description gives, as 80 for "cc 8.0", or else the base's.
	Capability int
	Config     simcore.Config
}

// Names lists the built-in presets.
func Names() []string {
	return slices.DeleteFunc(slices.Clone(order), func(name string) bool {
		_, err := fs.Stat(files, name+".yaml")
		return err != nil
	})
}

// Load returns the built-in preset of that name, in any letter case, or else
// reads the preset file at that path. With no name it returns the [Default].
func Load(nameOrPath string) (Preset, error) { return LoadFrom("", nameOrPath) }

// LoadFrom is Load with a relative path taken from the directory dir.
func LoadFrom(dir, nameOrPath string) (Preset, error) {
	if name, err := input.Builtin("preset", cmp.Or(nameOrPath, input.BuiltinPrefix+Default), dir, Names()); err != nil {
		return Preset{}, err
	} else if name != "" {
		return builtin(name)
	}
	path := input.Resolve(dir, nameOrPath)
	data, err := input.ReadFile(path)
	if err != nil {
		return Preset{}, err
	}
	return parse(path, data, Default)
}

func builtin(name string) (Preset, error) {
	names := Names()
	index, err := input.Choose("preset", name, names)
	if err != nil {
		return Preset{}, err
	}
	file := names[index] + ".yaml"
	data, err := files.ReadFile(file)
	if err != nil {
		return Preset{}, err
	}
	return parse(file, data, "")
}

// The keys of a preset file that are not parameters.
const (
	baseKey        = "base"
	nameKey        = "name"
	descriptionKey = "description"
	classesKey     = "classes"
)

var capability = regexp.MustCompile(`\bcc (\d\d?)\.(\d)\b`)

// parse reads a preset file, which builds on defaultBase unless it names a base.
func parse(file string, data []byte, defaultBase string) (Preset, error) {
	root, err := input.ParseYAML(file, data)
	if err != nil {
		return Preset{}, err
	}
	if root.Kind != input.Map {
		return Preset{}, root.Errorf("a preset is a mapping of parameters to values, such as \"schedulers: 4\"")
	}
	p := Preset{Config: simcore.Config{Fidelity: simcore.Sampled, SampleScale: 1, CycleLimit: 10_000_000_000}}
	base, baseNode := defaultBase, root.Get(baseKey)
	if err := baseNode.Decode(&base); err != nil {
		return Preset{}, err
	}
	if base != "" {
		if p, err = builtin(base); err != nil {
			return Preset{}, baseNode.Wrap(err)
		}
	}
	p.Name, p.Description = strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)), ""

	var problems []error
	for _, entry := range root.Entries {
		problems = append(problems, entry.Wrap(p.set(entry.Key, entry.Value)))
	}
	if err := input.Join(problems...); err != nil {
		return Preset{}, err
	}
	if cc := capability.FindStringSubmatch(p.Description); cc != nil {
		p.Capability, _ = strconv.Atoi(cc[1] + cc[2]) // they are digits
	}
	return p, input.Pos{File: file}.Wrap(p.Config.Validate())
}

func (p *Preset) set(key string, value input.Node) error {
	switch key {
	case baseKey:
		return nil
	case nameKey:
		return value.Decode(&p.Name)
	case descriptionKey:
		return value.Decode(&p.Description)
	case classesKey:
		return p.setClasses(value)
	}
	parameter, err := simcore.LookupParameter(key)
	if err != nil {
		return input.Unknown("parameter", key, append(simcore.ParameterNames(), baseKey, nameKey, descriptionKey, classesKey))
	}
	if value.Kind != input.Scalar {
		return input.Errorf("%s takes one value (valid: %s)", key, parameter.Range())
	}
	return parameter.SetText(&p.Config, value.Text)
}

func (p *Preset) setClasses(table input.Node) error {
	var entries []input.Entry
	problems := []error{table.Decode(&entries)}
	for _, entry := range entries {
		problems = append(problems, entry.Wrap(p.editClass(entry.Key, entry.Value)))
	}
	return input.Join(problems...)
}

// editClass changes the fields that edit names, and keeps the class's others.
func (p *Preset) editClass(name string, edit input.Node) error {
	class, err := p.Config.Classes.Get(name)
	if err != nil {
		return err
	}
	old := class
	if err := edit.Decode(&class); err != nil {
		return err
	}
	if class.ExtraPasses != old.ExtraPasses && class.Interval != 0 && edit.Get("interval").Kind == input.Null {
		return input.Errorf("class %s: extra_passes has no effect beside the base's interval of %d; add \"interval: 0\"", name, class.Interval)
	}
	return p.Config.Classes.Set(name, class)
}

// Marshal returns a preset file that gives every parameter, so that it loads as
// exactly this design whatever becomes of the built-in presets.
func (p Preset) Marshal() []byte {
	var out []byte
	if p.Description != "" {
		out = fmt.Appendf(out, "%s: %q\n", descriptionKey, p.Description)
	}
	section := ""
	for _, parameter := range simcore.Parameters() {
		if parameter.Section != section {
			section = parameter.Section
			out = fmt.Appendf(out, "\n# %s\n", section)
		}
		out = fmt.Appendf(out, "%s: %s\n", parameter.Name, parameter.Text(&p.Config))
	}
	out = fmt.Appendf(out, "\n%s:\n", classesKey)
	for _, name := range simcore.ClassNames() {
		c, _ := p.Config.Classes.Get(name) // the name is valid
		out = fmt.Appendf(out, "  %s: {unit: %s, latency: %d, extra_latency: %d, interval: %d, extra_passes: %d}\n",
			name, c.Unit, c.Latency, c.ExtraLatency, c.Interval, c.ExtraPasses)
	}
	return out
}
