package sweep

import (
	_ "embed" // for template
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/smfarm/smfarm/internal/input"
)

// SchemaFile is the name under which a starter file looks for its [Schema].
const SchemaFile = "sweep.schema.json"

//go:embed template.yaml
var template string

// WriteStarter writes a commented sweep file, and its schema beside it.
func WriteStarter(path string, replace bool) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) && !replace {
		if err != nil {
			return input.FileError(path, err)
		}
		return input.Errorf("%s exists already; name another file, or replace it with --force", path)
	}
	if filepath.Base(path) == SchemaFile {
		return input.Errorf("%s is the name of the schema; give the sweep file another", SchemaFile)
	}
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, SchemaFile), Schema(), 0o666); err != nil {
		return err
	}
	return os.WriteFile(path, []byte("# yaml-language-server: $schema="+SchemaFile+"\n"+template), 0o666)
}
