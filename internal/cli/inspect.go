package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/simcore/workload"
)

func newInspectCommand(a *app) *cobra.Command {
	var asJSON bool
	var kernel string
	cmd := &cobra.Command{
		Use:   "inspect FILE.ptx",
		Short: "List a file's kernels and what is unsupported, and print a manifest to fill in",
		Long: `List the entries of a PTX or CUDA file, their parameters, and everything that keeps
one from running. The list is made of comments and is followed by a manifest for
the first entry that can run, so the output can be saved and edited.`,
		Example: `  smfarm inspect mine.ptx > mine.yaml
  smfarm inspect mine.cu --kernel scale
  smfarm inspect mine.ptx --json`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			in, err := workload.Inspect(args[0], kernel)
			switch {
			case err != nil:
				return err
			case asJSON:
				return a.printJSON(in)
			case len(in.Entries) == 0:
				a.notef("%s has no entry.", printable(args[0]))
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
	cmd.Flags().StringVar(&kernel, "kernel", "", "show only the entry with this `name`")
	return cmd
}

func (a *app) printEntry(e workload.Entry) {
	if len(e.Unsupported) == 0 {
		a.printf("# entry %s can run: about %d registers, %d bytes of static shared memory\n", e.Name, e.Registers, e.SharedBytes)
	} else {
		a.printf("# entry %s cannot run\n", e.Name)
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
