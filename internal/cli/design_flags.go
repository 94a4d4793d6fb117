package cli

import (
	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/explore/grid"
	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/preset"
	"github.com/smfarm/smfarm/simcore/workload"
)

// designFlags are --preset and --set.
type designFlags struct {
	preset string
	sets   []string
}

func (d *designFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&d.preset, "preset", "", "the chip to start from: a built-in `name`, or a YAML file (default "+preset.Default+")")
	cmd.Flags().StringArrayVar(&d.sets, "set", nil, "change a parameter or a manifest's var, as `name=value`; may be repeated")
	completeFlag(cmd, "preset", completePresets)
	completeFlag(cmd, "set", completeSettings)
}

// grid returns every combination of the values that --set lists, for the given workloads.
func (d *designFlags) grid(workloads ...*workload.Workload) (grid.Grid, error) {
	p, err := preset.Load(d.preset)
	if err != nil {
		return grid.Grid{}, err
	}
	return grid.New(p, workloads...).Parse(d.sets...)
}

// design returns the design of a command that takes no lists.
func (d *designFlags) design(workloads ...*workload.Workload) (grid.Design, error) {
	g, err := d.grid(workloads...)
	if err != nil {
		return grid.Design{}, err
	}
	return g.Only()
}

// config is design for a command that runs no kernel of the user's.
func (d *designFlags) config() (simcore.Config, error) {
	design, err := d.design()
	if err == nil && design.Software != (workload.Software{}) {
		err = input.Errorf("--set takes only parameters of the hardware here")
	}
	return design.Config, err
}

// asPreset is config with the preset's name and description.
func (d *designFlags) asPreset() (preset.Preset, error) {
	p, err := preset.Load(d.preset)
	if err == nil {
		p.Config, err = d.config()
	}
	return p, err
}
