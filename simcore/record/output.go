package record

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/record/internal/recording"
)

const hiddenPrefix = ".smfarm-record-"

// output is the folder of a workload, which gets its files only once they are all complete.
type output struct {
	dir     string
	hidden  string // holds staging, on the same file system as dir
	staging string
}

func newOutput(dir string) (*output, error) {
	o := &output{dir: filepath.Clean(dir)}
	if err := o.checkUnused(); err != nil {
		return nil, err
	}
	near := o.dir
	for _, err := os.Stat(near); errors.Is(err, fs.ErrNotExist) && near != filepath.Dir(near); _, err = os.Stat(near) {
		near = filepath.Dir(near)
	}
	var err error
	if o.hidden, err = os.MkdirTemp(near, hiddenPrefix); err != nil {
		return nil, input.FileError(dir, err)
	}
	o.staging = filepath.Join(o.hidden, "workload")
	return o, os.Mkdir(o.staging, 0o777)
}

// checkUnused refuses a folder that holds anything but unfinished recordings: this one, or one that was killed.
func (o *output) checkUnused() error {
	entries, err := os.ReadDir(o.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return input.Pos{File: o.dir}.Errorf("it exists, and cannot be used as a folder: %w", errors.Unwrap(err))
	}
	for _, e := range entries {
		if !strings.HasPrefix(e.Name(), hiddenPrefix) {
			return input.Pos{File: o.dir}.Errorf("the folder already exists and is not empty; remove it, or give another with -o")
		}
	}
	return nil
}

// commit moves the files into place, the manifest last.
func (o *output) commit() error {
	if err := o.checkUnused(); err != nil {
		return err
	}
	if _, err := os.Stat(o.dir); err != nil {
		return errors.Join(os.MkdirAll(filepath.Dir(o.dir), 0o777), os.Rename(o.staging, o.dir))
	}
	// The folder may be the working directory or a mount point, which cannot be replaced.
	move := func(name string) error { return os.Rename(filepath.Join(o.staging, name), filepath.Join(o.dir, name)) }
	entries, err := os.ReadDir(o.staging)
	for _, e := range entries {
		if e.Name() != recording.ManifestName && err == nil {
			err = move(e.Name())
		}
	}
	if err != nil {
		return err
	}
	return move(recording.ManifestName)
}

func (o *output) discard() { _ = os.RemoveAll(o.hidden) }
