package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/simcore/workload"
)

func newInspectCommand(a *app) *cobra.Command {
	var asJSON bool
	var o workload.InspectOptions
	cmd := &cobra.Command{
		Use:   "inspect FILE",
		Short: "List a file's kernels and what is unsupported, and print a manifest to fill in",
		Long: `List the entries of a PTX or CUDA file, their parameters, and everything that keeps
one from running. The list is made of comments and is followed by a manifest for
the first entry that can run, so the output can be saved and edited.

For an Accel-Sim trace, list its launches.`,
		Example: `  smfarm inspect mine.ptx > mine.yaml
  smfarm inspect mine.cu -I include -D TILE=32 --kernel 'scale<float, 4>'
  smfarm inspect traces/kernelslist.g --json`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in, err := workload.Inspect(cmd.Context(), args[0], o)
			switch {
			case err != nil:
				return err
			case asJSON:
				return a.printJSON(in)
			case in.Trace != nil:
				return a.printTraceSummary(in.Trace)
			case len(in.Entries) == 0:
				a.notef("%s has no entry. A kernel template has one for each instance that the file launches.", printable(args[0]))
				return nil
			}
			for _, e := range in.Entries {
				a.printEntry(e)
			}
			runnable := slices.IndexFunc(in.Entries, func(e workload.Entry) bool { return len(e.Unsupported) == 0 })
			a.printf("%s", in.Entries[max(runnable, 0)].Manifest)
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, with a manifest for each entry")
	cmd.Flags().StringVar(&o.Kernel, "kernel", "", "show only the kernel with this `name`")
	cmd.Flags().StringArrayVarP(&o.Includes, "include", "I", nil, "look for CUDA headers in this `directory` too; may be repeated")
	cmd.Flags().StringArrayVarP(&o.Defines, "define", "D", nil, "define a macro, as `NAME[=VALUE]`; may be repeated")
	return cmd
}

func (a *app) printTraceSummary(s *workload.TraceSummary) error {
	t := newTable(a.stdout, "# KERNEL", "LAUNCHES", "BLOCKS", "THREADS", "REGISTERS", "SHARED BYTES", "WARP INSTRUCTIONS")
	for _, k := range s.Kernels {
		t.row("# "+k.Name, count(k.Launches), count(k.Blocks), count(k.Threads), count(k.Registers), count(k.SharedBytes), count(k.WarpInstructions))
	}
	err := t.flush()
	for _, note := range s.Notes {
		a.printf("# note: %s\n", printable(note))
	}
	a.printf("\n%s", s.Manifest)
	return err
}

func (a *app) printEntry(e workload.Entry) {
	if len(e.Unsupported) == 0 {
		a.printf("# entry %s can run: about %d registers, %d bytes of static shared memory\n", e.CPPName, e.Registers, e.SharedBytes)
	} else {
		a.printf("# entry %s cannot run\n", e.CPPName)
	}
	for _, p := range e.Params {
		if p.Pointer {
			p.Type += " pointer"
		}
		a.printf("#   %-12s %s\n", p.Type, p.Name)
	}
	for _, u := range e.Unsupported {
		a.printf("#   unsupported: %s\n", printable(u))
	}
	a.printf("\n")
}
