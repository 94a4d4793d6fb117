package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/preset"
	"github.com/smfarm/smfarm/simcore/workload"
)

func newCheckCommand(a *app) *cobra.Command {
	var flags designFlags
	var saveDir string
	cmd := &cobra.Command{
		Use:   "check WORKLOAD",
		Short: "Execute a workload and compare its buffers with what it expects",
		Long: `Execute every block of a workload, print the sums of its buffers, and compare
them with the manifest's expect values. The exit status is 1 if one differs.
What the kernels print goes to standard output too.

It also says which code is timed on the preset. The values come from the PTX,
unless the manifest has "code: sass" or a cubin.`,
		Example: `  smfarm check saxpy
  smfarm check mine.yaml --set variant=tiled --save results/`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeWorkloads,
		RunE: func(cmd *cobra.Command, args []string) error {
			w, cfg, err := a.loadWithSoftware(args[0], &flags)
			if err != nil {
				return err
			}
			report, err := w.CheckFor(cmd.Context(), cfg, a.stdout)
			if err == nil && saveDir != "" {
				err = a.saveBuffers(saveDir, report.Buffers)
			}
			if err != nil {
				return err
			}
			if report.CodeNote != "" {
				a.notef("note: %s", printable(report.CodeNote))
			}
			return a.printCheck(w.Name(), report)
		},
	}
	cmd.Flags().StringArrayVar(&flags.sets, "set", nil, "set a var of the manifest, "+strings.Join(workload.Axes(), ", ")+": `name=value`")
	cmd.Flags().StringVar(&flags.preset, "preset", "", "the chip to assemble for: a built-in `name`, or a YAML file (default "+preset.Default+")")
	completeFlag(cmd, "preset", completePresets)
	cmd.Flags().StringVar(&saveDir, "save", "", "write each buffer as a NumPy file into `directory`")
	return cmd
}

func (a *app) loadWithSoftware(ref string, flags *designFlags) (*workload.Workload, simcore.Config, error) {
	w, err := workload.Load(ref, "")
	if err != nil {
		return nil, simcore.Config{}, err
	}
	a.files.Protect(w.Paths()...)
	design, err := flags.design(w)
	if err != nil {
		return nil, simcore.Config{}, err
	}
	for _, name := range design.Names {
		if slices.Contains(simcore.ParameterNames(), name) && name != "sass_arch" {
			return nil, simcore.Config{}, input.Errorf("%s is a parameter of the hardware, which check does not simulate", name)
		}
	}
	w, err = w.With(design.Software)
	return w, design.Config, err
}

func (a *app) saveBuffers(dir string, buffers []workload.Buffer) error {
	paths, err := a.files.SaveBuffers(dir, buffers)
	for i, path := range paths {
		a.notef("Wrote %s to %s", printable(buffers[i].Name), printable(path))
	}
	return err
}

func (a *app) printCheck(name string, report workload.Report) error {
	var differences []string
	expected := 0
	t := newTable(a.stdout)
	for i, b := range report.Buffers {
		verdict := "-"
		if b.Expected {
			verdict = "ok"
			expected++
		}
		for _, d := range b.Differences {
			verdict = "DIFFERS"
			differences = append(differences, printable(b.Name)+": "+d)
		}
		if i == 0 {
			t.row("BUFFER", "TYPE", "COUNT", "SUM", "WEIGHTED", "EXPECT")
		}
		t.row(b.Name, b.Type, strconv.Itoa(b.Count), input.Value{Number: b.Sum}.String(), input.Value{Number: b.Weighted}.String(), verdict)
	}
	if err := t.flush(); err != nil {
		return err
	}
	if differences != nil {
		return fmt.Errorf("%s differs from what its manifest expects\n  %s", printable(name), strings.Join(differences, "\n  "))
	}
	launches := "1 launch"
	if report.Launches != 1 {
		launches = count(report.Launches) + " launches"
	}
	a.printf("%s: ok, %s warp instructions in %s\n", printable(name), count(report.WarpInstructions), launches)
	if expected == 0 && len(report.Buffers) > 0 {
		a.notef("Nothing was compared: no buffer has expect values that hold for these vars.")
	}
	return nil
}
