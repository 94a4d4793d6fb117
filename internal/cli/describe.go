package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/internal/inspect/diagram"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/preset"
)

func newDescribeCommand(a *app) *cobra.Command {
	var design designFlags
	var asSVG, asJSON, asYAML bool
	cmd := &cobra.Command{
		Use:   "describe [PRESET]",
		Short: "Draw an SM, and print its peaks and parameters",
		Example: `  smfarm describe k40
  smfarm describe h100 --set schedulers=8 --svg > wide.svg`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completePresets,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 && design.preset != "" {
				return input.Errorf("give the preset once: as the argument, or with --preset")
			} else if len(args) > 0 {
				design.preset = args[0]
			}
			p, err := design.changedPreset()
			switch {
			case err != nil:
				return err
			case asSVG:
				a.printf("%s", diagram.SVG(presetTitle(p), &p.Config))
			case asYAML:
				a.printf("%s", p.Marshal())
			case asJSON:
				return a.printJSON(newDescription(p))
			default:
				return a.printDescription(p)
			}
			return nil
		},
	}
	design.register(cmd)
	cmd.Flags().BoolVar(&asSVG, "svg", false, "print the picture as SVG")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the peaks and parameters as JSON")
	cmd.Flags().BoolVar(&asYAML, "yaml", false, "print a preset file with every parameter")
	cmd.MarkFlagsMutuallyExclusive("svg", "json", "yaml")
	return cmd
}

// changedPreset returns the preset with what --set changes, which its name then shows.
func (d *designFlags) changedPreset() (preset.Preset, error) {
	g, err := d.grid()
	if err != nil {
		return preset.Preset{}, err
	}
	p := g.Preset
	if p.Config, err = d.config(); err == nil && p.Config != g.Preset.Config {
		p.Name, p.Description = g.At(0).Label, ""
	}
	return p, err
}

func presetTitle(p preset.Preset) string {
	if p.Description == "" {
		return p.Name
	}
	return p.Name + ": " + p.Description
}

type description struct {
	Name            string         `json:"name"`
	Description     string         `json:"description"`
	SMCount         int            `json:"sm_count"`
	FP32Lanes       int            `json:"fp32_lanes"`
	ResidentThreads int            `json:"resident_threads"`
	IssueRate       float64        `json:"peak_ipc"`
	FP32GFLOPS      float64        `json:"peak_fp32_gflops"`
	FP64GFLOPS      float64        `json:"peak_fp64_gflops"`
	TensorGFLOPS    float64        `json:"peak_tensor_gflops"`
	DRAMGBps        float64        `json:"peak_dram_gbps"`
	Config          simcore.Config `json:"config"`
}

func newDescription(p preset.Preset) description {
	peaks := p.Config.Peaks()
	return description{
		Name: p.Name, Description: p.Description, Config: p.Config, SMCount: p.Config.SMCount,
		FP32Lanes: peaks.FP32Lanes, ResidentThreads: peaks.ResidentThreads, IssueRate: peaks.IssueRate,
		FP32GFLOPS: peaks.FP32GFLOPS, FP64GFLOPS: peaks.FP64GFLOPS, TensorGFLOPS: peaks.TensorGFLOPS, DRAMGBps: peaks.DRAMGBps,
	}
}

func (a *app) printDescription(p preset.Preset) error {
	c, peaks := &p.Config, p.Config.Peaks()
	a.printf("%s\n\n%s\nPeaks\n", printable(presetTitle(p)), diagram.Text(c))
	t := newTable(a.stdout)
	t.row("  chip", fmt.Sprintf("%s SMs at %g MHz, %s fp32 lanes, %s resident threads",
		count(c.SMCount), c.ClockMHz, count(peaks.FP32Lanes), count(peaks.ResidentThreads)))
	t.row("  issue", fmt.Sprintf("%.3g warp instructions a cycle in one SM", peaks.IssueRate))
	t.row("  fp32", teraflops(peaks.FP32GFLOPS))
	t.row("  fp64", teraflops(peaks.FP64GFLOPS))
	t.row("  tensor fp16", teraflops(peaks.TensorGFLOPS))
	t.row("  DRAM", fmt.Sprintf("%g GB/s, enough for fp32 work of %s flops a byte or more", peaks.DRAMGBps, number(peaks.FP32GFLOPS/peaks.DRAMGBps)))
	section := ""
	for _, parameter := range simcore.Parameters() {
		if parameter.Section != section {
			section = parameter.Section
			t.row()
			t.row(section)
		}
		t.row("  "+parameter.Name, strings.TrimSpace(parameter.Text(c)+" "+parameter.Unit))
	}
	return t.flush()
}

func teraflops(gflops float64) string {
	if gflops == 0 {
		return "none"
	}
	return number(gflops/1000) + " TFLOPS"
}
