package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/internal/inspect/correlate"
	"github.com/smfarm/smfarm/internal/output"
	"github.com/smfarm/smfarm/simcore"
)

type correlateOptions struct {
	correlate.Options
	fit                  []string
	presetFile, plotFile string
	json                 bool
}

func newCorrelateCommand(a *app) *cobra.Command {
	var o correlateOptions
	cmd := &cobra.Command{
		Use:   "correlate FILE.csv",
		Short: "Compare simulated times with those measured on your GPU, and fit a preset to them",
		Long: `Compare simulated with measured times: each row's error, their mean, and the rank
correlation. The file has the columns workload, preset, cycles or seconds, and any
parameter or var. Or it is the output of Nsight Compute's ncu --csv.

--fit tunes parameters on two thirds of the rows, reports the error on the other
third, and saves the preset.`,
		Example: `  smfarm correlate times.csv --plot times.svg
  smfarm correlate ncu.csv --workload app/workload.yaml --preset rtx4090
  smfarm correlate times.csv --fit dram_gbps,dram_latency --save-preset mine.yaml`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.correlate(cmd.Context(), args[0], &o) },
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Preset, "preset", "", "the chip of every row, whatever the file says: a built-in `name`, or a YAML file")
	flags.StringArrayVar(&o.Settings, "set", nil, "change a parameter where a row does not, as `name=value`; may be repeated")
	flags.StringArrayVar(&o.Workloads, "workload", nil, "a `workload` that launches the kernels of Nsight Compute's export; may be repeated")
	flags.StringSliceVar(&o.fit, "fit", nil, "tune these `parameters`")
	flags.StringVar(&o.presetFile, "save-preset", "", "the `file` for the fitted preset (default: PRESET-fitted.yaml)")
	flags.StringVar(&o.plotFile, "plot", "", "plot simulated against measured times in a .svg, .png or .pdf `file`")
	flags.BoolVar(&o.json, "json", false, "print JSON")
	completeFlag(cmd, "preset", completePresets)
	completeFlag(cmd, "set", completeSettings)
	return cmd
}

func (a *app) correlate(ctx context.Context, path string, o *correlateOptions) error {
	plotExtension := strings.ToLower(filepath.Ext(o.plotFile))
	switch {
	case o.presetFile != "" && o.fit == nil:
		return input.Errorf("--save-preset goes with --fit")
	case o.plotFile != "" && !slices.Contains(output.Plot, plotExtension):
		return input.Errorf("--plot takes a file that ends in %s", strings.Join(output.Plot, ", "))
	}
	o.TraceDir = a.traceCacheDir()
	m, err := correlate.Read(ctx, path, o.Options)
	if err != nil {
		return err
	}
	for _, note := range m.Notes {
		a.warnf("%s", printable(note))
	}
	compare := m.Compare
	if o.fit != nil {
		o.presetFile = cmp.Or(o.presetFile, filepath.Base(m.PresetName())+"-fitted.yaml")
		compare = func(ctx context.Context) (*correlate.Report, error) { return m.Fit(ctx, o.fit) }
	}
	a.files.Protect(m.Paths...)
	if err := input.Join(a.files.Reserve(o.presetFile, output.Preset), a.files.Reserve(o.plotFile, output.Plot)); err != nil {
		return err
	}
	report, err := compare(ctx)
	if err != nil {
		return err
	}
	if report.Fit != nil {
		if err := output.Replace(o.presetFile, 0o666, output.Bytes(report.Fit.Preset.Marshal())); err != nil {
			return err
		}
		a.notef("Wrote the fitted preset to %s", printable(o.presetFile))
	}
	if o.plotFile != "" {
		if err := output.Replace(o.plotFile, 0o666, func(w io.Writer) error { return report.Plot(w, plotExtension[1:]) }); err != nil {
			return err
		}
	}
	if report.LeftOut > 0 {
		a.warnf("%d of %d rows cannot be simulated, and are left out of the mean", report.LeftOut, len(report.Rows))
	}
	if o.json {
		return a.printJSON(report)
	}
	return a.printCorrelation(report)
}

func (a *app) printCorrelation(report *correlate.Report) error {
	t := newTable(a.stdout, "workload", "design", "measured", "simulated", "error", "too fast | too slow")
	for _, r := range report.Rows {
		name := cmp.Or(r.Name, r.Workload)
		if r.HeldOut {
			name += " (held out)"
		}
		if r.Status == simcore.OK {
			t.row(name, r.Design, timeText(r.Measured, r.Unit), timeText(r.Simulated, r.Unit), fmt.Sprintf("%+.1f%%", 100*r.Error), errorBar(r.Error))
		} else {
			t.row(name, r.Design, timeText(r.Measured, r.Unit), "-", "-", fmt.Sprintf("%s: %s", r.Status, r.Reason))
		}
	}
	err := t.flush()
	a.printf("\nMean error %s over %d rows", percent(report.MeanError), len(report.Rows)-report.LeftOut)
	if report.RankCorrelation != nil {
		a.printf("; rank correlation %.2f", *report.RankCorrelation)
	}
	a.printf("\n")
	if fit := report.Fit; fit != nil {
		for _, p := range fit.Parameters {
			a.printf("Fitted %s: %g, was %g\n", p.Name, p.After, p.Before)
		}
		a.printf("Mean error on the held-out rows: %s, was %s\n", percent(fit.HeldOutError), percent(fit.HeldOutErrorBefore))
	}
	return err
}

func timeText(x float64, unit correlate.Unit) string {
	if unit == correlate.Cycles {
		return count(int64(math.Round(x))) + " cycles"
	}
	return number(1e6*x) + " µs"
}

// errorBar draws a block for each 5% of error, to the left or right of an axis.
func errorBar(relativeError float64) string {
	const side = 9
	bar := strings.Repeat("█", int(min(math.Round(math.Abs(relativeError)/0.05), side)))
	if relativeError < 0 {
		return fmt.Sprintf("%*s|", side, bar)
	}
	return fmt.Sprintf("%*s|%s", side, "", bar)
}
