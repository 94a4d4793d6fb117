package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/workload"
)

func newCheckCommand(a *app) *cobra.Command {
	var settings []string
	var saveDir string
	cmd := &cobra.Command{
		Use:   "check WORKLOAD",
		Short: "Execute a workload and compare its buffers with what it expects",
		Long: `Execute every block of a workload, print the sums of its buffers, and compare
them with the manifest's expect values. The exit status is 1 if one differs.
What the kernels print goes to standard output too.`,
		Example: `  smfarm check saxpy
  smfarm check mine.yaml --set variant=tiled --save results/`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeWorkloads,
		RunE: func(cmd *cobra.Command, args []string) error {
			w, err := loadWithSoftware(args[0], settings)
			if err != nil {
				return err
			}
			report, err := w.Check(cmd.Context(), a.stdout)
			if err == nil && saveDir != "" {
				err = saveBuffers(saveDir, report.Buffers)
			}
			if err != nil {
				return err
			}
			return a.printCheck(w.Name(), report)
		},
	}
	cmd.Flags().StringArrayVar(&settings, "set", nil, "set a software axis: `name=value`, with "+strings.Join(workload.Axes(), ", "))
	cmd.Flags().StringVar(&saveDir, "save", "", "write each buffer as a NumPy file into `directory`")
	return cmd
}

func loadWithSoftware(ref string, settings []string) (*workload.Workload, error) {
	var software workload.Software
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		if err := software.Set(name, value); err != nil {
			return nil, err
		}
	}
	w, err := workload.Load(ref, "")
	if err != nil {
		return nil, err
	}
	return w.With(software)
}

func saveBuffers(dir string, buffers []workload.Buffer) error {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	unsafe := regexp.MustCompile(`[^\pL\pN_-]+`)
	for _, b := range buffers {
		if err := os.WriteFile(filepath.Join(dir, unsafe.ReplaceAllString(b.Name, "_")+".npy"), b.NPY(), 0o600); err != nil {
			return err
		}
	}
	return nil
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
		a.notef("Nothing was compared: no buffer has expect values.")
	}
	return nil
}
