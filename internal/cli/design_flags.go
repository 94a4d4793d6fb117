package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/preset"
	"github.com/smfarm/smfarm/simcore/workload"
)

const maxCombinations = 1_000_000_000

// designFlags are --preset and --set.
type designFlags struct {
	preset string
	sets   []string
}

func (d *designFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&d.preset, "preset", "", "the chip to start from: a built-in `name`, or a YAML file (default "+preset.Default+")")
	cmd.Flags().StringArrayVar(&d.sets, "set", nil, "change a parameter, as `name=value`; may be repeated")
	completeFlag(cmd, "preset", completePresets)
	completeFlag(cmd, "set", completeSettings)
}

// grid returns every combination of the values that --set lists.
func (d *designFlags) grid() (designGrid, error) {
	p, err := preset.Load(d.preset)
	if err != nil {
		return designGrid{}, err
	}
	return designGrid{preset: p}.with(d.sets)
}

// point returns the design of a command that takes no lists.
func (d *designFlags) point() (designPoint, error) {
	g, err := d.grid()
	if err != nil {
		return designPoint{}, err
	}
	return g.only()
}

// config is point for a command that runs no kernel.
func (d *designFlags) config() (simcore.Config, error) {
	p, err := d.point()
	if err == nil && p.software != (workload.Software{}) {
		err = input.Errorf("--set takes only parameters of the hardware here")
	}
	return p.config, err
}

// A designGrid is a preset and lists of values for some of its parameters.
type designGrid struct {
	preset   preset.Preset
	settings []setting
}

type setting struct {
	name   string
	values []string
}

// A designPoint is one combination of a grid.
type designPoint struct {
	label    string   // the preset and what was set
	values   []string // one for each setting
	config   simcore.Config
	software workload.Software
}

// with adds settings, written as "name=value,value" or "name=value,name=value".
// A later one replaces an earlier one of the same name.
func (g designGrid) with(sets []string) (designGrid, error) {
	g.settings = slices.Clone(g.settings)
	var problems []error
	for _, set := range sets {
		if first, _, _ := strings.Cut(set, ","); !strings.Contains(first, "=") {
			return g, input.Errorf("%q should be name=value, such as schedulers=4", set)
		}
		for piece := range strings.SplitSeq(set, ",") {
			if name, value, found := strings.Cut(piece, "="); found {
				name, piece = strings.TrimSpace(name), value
				g.settings = slices.DeleteFunc(g.settings, func(s setting) bool { return s.name == name })
				g.settings = append(g.settings, setting{name: name})
			}
			last := &g.settings[len(g.settings)-1]
			last.values = append(last.values, strings.TrimSpace(piece))
		}
	}
	size := 1
	for _, s := range g.settings {
		problems = append(problems, s.check())
		if size *= len(s.values); size > maxCombinations {
			return g, input.Errorf("the lists pass the limit of %s combinations; a sweep file can search a larger space", count(maxCombinations))
		}
	}
	return g, input.Join(problems...)
}

func (s setting) check() error {
	if !workload.IsAxis(s.name) && !slices.Contains(simcore.ParameterNames(), s.name) {
		return input.Unknown("parameter", s.name, settingNames())
	}
	var scratch designPoint
	for _, value := range s.values {
		if _, err := scratch.set(s.name, value); err != nil {
			return err
		}
	}
	return nil
}

func settingNames() []string {
	return append(simcore.ParameterNames(), workload.Axes()...)
}

// set returns the value as results spell it.
func (p *designPoint) set(name, value string) (string, error) {
	if workload.IsAxis(name) {
		return value, p.software.Set(name, value)
	}
	if err := p.config.Set(name, value); err != nil {
		return "", err
	}
	return p.config.Get(name)
}

func (g designGrid) names() []string {
	names := make([]string, len(g.settings))
	for i, s := range g.settings {
		names[i] = s.name
	}
	return names
}

func (g designGrid) valuesOf(name string) []string {
	if i := slices.Index(g.names(), name); i >= 0 {
		return g.settings[i].values
	}
	return nil
}

func (g designGrid) size() int {
	size := 1
	for _, s := range g.settings {
		size *= len(s.values)
	}
	return size
}

// at returns combination number index. The last setting changes fastest.
func (g designGrid) at(index int) designPoint {
	p := designPoint{label: g.preset.Name, config: g.preset.Config}
	stride := g.size()
	for _, s := range g.settings {
		stride /= len(s.values)
		value, _ := p.set(s.name, s.values[index/stride%len(s.values)]) // with has checked it
		p.values = append(p.values, value)
		p.label += " " + s.name + "=" + value
	}
	return p
}

func (g designGrid) only() (designPoint, error) {
	for _, s := range g.settings {
		if len(s.values) > 1 {
			return designPoint{}, input.Errorf("this takes one design, but %s has %d values", s.name, len(s.values))
		}
	}
	return g.at(0), nil
}
