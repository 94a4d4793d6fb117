package cli

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/explore/sweep"
)

func newInitCommand(a *app) *cobra.Command {
	var force, schemaOnly bool
	cmd := &cobra.Command{
		Use:   "init [FILE]",
		Short: "Write a commented sweep file to start from",
		Long: `Write a commented sweep file, sweep.yaml unless FILE is given, and beside it
` + sweep.SchemaFile + `, with which an editor completes keys and checks ranges.`,
		Example: `  smfarm init && smfarm run sweep.yaml
  smfarm init studies/latency.yaml
  smfarm init --schema > ` + sweep.SchemaFile,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if schemaOnly {
				a.printf("%s", sweep.Schema())
				return nil
			}
			path := "sweep.yaml"
			if len(args) > 0 {
				if info, err := os.Stat(args[0]); err == nil && info.IsDir() {
					path = filepath.Join(args[0], path)
				} else {
					path = args[0]
				}
			}
			if err := sweep.WriteStarter(path, force); err != nil {
				return err
			}
			a.notef("Wrote %s and its schema. Edit it, or run it as it is:\n  smfarm run %[1]q", path)
			return nil
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "replace the sweep file if it exists")
	cmd.Flags().BoolVar(&schemaOnly, "schema", false, "only print the JSON Schema")
	return cmd
}
