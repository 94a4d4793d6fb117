package workload

import (
	"encoding"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const diskBudget = 4 << 30

// A diskCache is a directory that holds traces, verdicts and listings, or "" for none. It only ever saves
// time: a damaged file counts as missing, and a failure to write is no error.
type diskCache string

// load fills value from the named file, and reports whether it could.
func (dir diskCache) load(name string, value encoding.BinaryUnmarshaler) bool {
	if dir == "" {
		return false
	}
	path := filepath.Join(string(dir), name)
	data, err := os.ReadFile(path)
	if err != nil || value.UnmarshalBinary(data) != nil {
		return false
	}
	_ = os.Chtimes(path, time.Time{}, time.Now()) // for prune
	return true
}

func (dir diskCache) save(name string, value encoding.BinaryMarshaler) {
	if dir != "" && dir.write(name, value) == nil {
		dir.prune(diskBudget)
	}
}

// write renames a finished file into place, so that other processes never see a part of it.
func (dir diskCache) write(name string, value encoding.BinaryMarshaler) error {
	data, err := value.MarshalBinary()
	if err = errors.Join(err, os.MkdirAll(string(dir), 0o700)); err != nil {
		return err
	}
	f, err := os.CreateTemp(string(dir), "partial-*"+filepath.Ext(name))
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(f.Name()) }()
	_, err = f.Write(data)
	if err = errors.Join(err, f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), filepath.Join(string(dir), name))
}

// prune removes the files used longest ago until the rest fit in so many bytes.
func (dir diskCache) prune(room int64) {
	entries, _ := os.ReadDir(string(dir))
	var stored []fs.FileInfo
	for _, e := range entries {
		kind := product(strings.TrimPrefix(filepath.Ext(e.Name()), "."))
		if info, err := e.Info(); err == nil && (kind == traceProduct || kind == verdictProduct || kind == listingProduct) {
			stored = append(stored, info)
		}
	}
	slices.SortFunc(stored, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range stored {
		if room -= info.Size(); room < 0 {
			_ = os.Remove(filepath.Join(string(dir), info.Name()))
		}
	}
}

func (p product) extension() string { return "." + string(p) }
