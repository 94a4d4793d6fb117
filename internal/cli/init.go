package cli

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/internal/input"
)

const schemaFile = "sweep.schema.json"

func newInitCommand(a *app) *cobra.Command {
	var force, schemaOnly bool
	cmd := &cobra.Command{
		Use:   "init [FILE]",
		Short: "Write a commented sweep file to start from",
		Long: `Write a commented sweep file, sweep.yaml unless FILE is given, and beside it
` + schemaFile + `, with which an editor completes keys and checks ranges.`,
		Example: `  smfarm init && smfarm run sweep.yaml
  smfarm init studies/latency.yaml
  smfarm init --schema > ` + schemaFile,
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
			if err := writeStarter(path, force); err != nil {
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

func writeStarter(path string, replace bool) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) && !replace {
		if err != nil {
			return input.FileError(path, err)
		}
		return input.Errorf("%s exists already; name another file, or replace it with --force", path)
	}
	if filepath.Base(path) == schemaFile {
		return input.Errorf("%s is the name of the schema; give the sweep file another", schemaFile)
	}
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, schemaFile), sweep.Schema(), 0o666); err != nil {
		return err
	}
	return os.WriteFile(path, []byte("# yaml-language-server: $schema="+schemaFile+"\n"+sweep.Template), 0o666)
}
