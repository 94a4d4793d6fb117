package cli

import (
	"cmp"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/simcore/record"
)

func newRecordCommand(a *app) *cobra.Command {
	var design designFlags
	o := record.Options{Stdin: os.Stdin, Stdout: a.stdout, Stderr: a.stderr}
	cmd := &cobra.Command{
		Use:   "record [FILE.cu...] -o DIR [-- [PROGRAM] ARGS...]",
		Short: "Run an unchanged CUDA program without a GPU, and save it as a workload",
		Long: `Run a CUDA program without a GPU, and write what it does on the device to
DIR/workload.yaml. Sources are built with nvcc. Without sources, the first word
after -- is a program that was linked with nvcc -cudart shared.

The program sees the device of --preset, gets its kernels' true results, and
keeps its output and its exit status. If it calls cudaProfilerStart or
cudaProfilerStop, only the launches between them are recorded.`,
		Example: `  smfarm record bfs.cu -o bfs -- graph.txt
  smfarm record main.cpp kernels.cu -I include -D N=512 -o app
  smfarm record -o step --kernel 'attention*' --launches 1-12 --stop -- ./train`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if o.Sources = args; cmd.ArgsLenAtDash() >= 0 {
				o.Sources, o.Command = args[:cmd.ArgsLenAtDash()], args[cmd.ArgsLenAtDash():]
			}
			if o.Preset, err = design.asPreset(); err != nil {
				return err
			}
			if a.line != nil { // the program gets the terminal itself, or it would buffer its output
				o.Stdout, o.Stderr = os.Stdout, os.Stderr
			}
			result, err := record.Run(cmd.Context(), o)
			if err == nil {
				err = a.printRecording(result, cmp.Or(design.preset, o.Preset.Name))
			}
			return withStatus(result.Status, err)
		},
	}
	design.register(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&o.Dir, "output", "o", "", "the new `folder` for the workload (required)")
	flags.StringArrayVarP(&o.Includes, "include", "I", nil, "look for headers in `folder`")
	flags.StringArrayVarP(&o.Defines, "define", "D", nil, "define a macro, as `NAME[=VALUE]`")
	flags.StringArrayVarP(&o.Libraries, "library", "l", nil, "link with the library `name`")
	flags.StringArrayVarP(&o.LibraryDirs, "library-path", "L", nil, "look for libraries in `folder`")
	flags.StringVar(&o.Arch, "arch", "", "compile for this `chip` (default "+record.DefaultArch+", or sm_90a for sources that need Hopper)")
	flags.StringArrayVar(&o.NVCCFlags, "nvcc", nil, "give nvcc another `flag`, as in --nvcc=--use_fast_math")
	flags.StringArrayVar(&o.Kernels, "kernel", nil, "record only the kernels with this `name` or pattern; may be repeated")
	flags.StringVar(&o.Launches, "launches", "", "record only this `range` of their launches: 5, 5-20 or 5-")
	flags.BoolVar(&o.Stop, "stop", false, "end the program at its first launch after that range")
	return cmd
}

// printRecording writes to standard error, since standard output is the program's.
func (a *app) printRecording(result record.Result, preset string) error {
	a.notef("")
	t := newTable(a.stderr, "KERNEL", "LAUNCHES", "WARP INSTRUCTIONS")
	recorded := 0
	for _, k := range result.Kernels {
		t.row(shortKernelName(k.Name), count(k.Launches), count(k.WarpInstructions))
		recorded += k.Launches
	}
	if err := t.flush(); err != nil {
		return err
	}
	if result.Status != 0 {
		a.warnf("the program ended with status %d, so it may not have done all its work", result.Status)
	}
	a.notef("\nRecorded %s of the program's %s launches. Next:\n  smfarm explain %s --preset %s",
		count(recorded), count(result.Launches), shellWord(result.Manifest), shellWord(preset))
	return nil
}

// shortKernelName leaves out namespaces and template arguments that would not fit a line, as Thrust's do not.
func shortKernelName(name string) string {
	if stem, _, isTemplate := strings.Cut(name, "<"); isTemplate && len(name) > 70 {
		return stem[strings.LastIndex(stem, ":")+1:] + "<...>"
	}
	return name
}

var needsNoQuotes = regexp.MustCompile(`^[\w./][\w./+-]*$`)

// shellWord quotes text for a command that the user is to paste.
func shellWord(text string) string {
	if needsNoQuotes.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(printable(text), "'", `'\''`) + "'"
}
