package cli

import (
	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/preset"
)

func newPresetsCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "presets [PRESET]",
		Short: "List the built-in chips, or print one as a preset file",
		Example: `  smfarm presets
  smfarm presets a100 > mine.yaml`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completePresets,
		RunE: func(_ *cobra.Command, args []string) error {
			names := args
			if len(args) == 0 {
				names = preset.Names()
			}
			presets := make([]preset.Preset, len(names))
			for i, name := range names {
				var err error
				if presets[i], err = preset.Load(name); err != nil {
					return err
				}
			}
			switch {
			case asJSON:
				return a.printPresetsJSON(presets)
			case len(args) == 1:
				a.printf("%s", presets[0].Marshal())
				return nil
			default:
				return a.printPresets(presets)
			}
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON line for each preset")
	return cmd
}

func (a *app) printPresets(presets []preset.Preset) error {
	t := newTable(a.stdout, "NAME", "SMS", "MHZ", "FP32 LANES", "FP32 GFLOPS", "DRAM GB/S", "CHIP")
	for _, p := range presets {
		peaks := p.Config.Peaks()
		t.row(p.Name, count(p.Config.SMCount), number(p.Config.ClockMHz), count(peaks.FP32Lanes),
			number(peaks.FP32GFLOPS), number(peaks.DRAMGBps), p.Description)
	}
	return t.flush()
}

func (a *app) printPresetsJSON(presets []preset.Preset) error {
	for _, p := range presets {
		err := a.printJSON(struct {
			Name        string         `json:"name"`
			Description string         `json:"description"`
			Config      simcore.Config `json:"config"`
		}{p.Name, p.Description, p.Config})
		if err != nil {
			return err
		}
	}
	return nil
}
