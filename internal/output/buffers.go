package output

import (
	"os"
	"path/filepath"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/workload"
)

// SaveBuffers writes each buffer as a NumPy file into a directory, and returns the files' paths.
// If one of them may not be written, none is.
func (f *Files) SaveBuffers(dir string, buffers []workload.Buffer) ([]string, error) {
	var names []string
	for _, b := range buffers {
		names = append(names, b.Name)
	}
	paths := fileNames(names)
	for i, name := range paths {
		paths[i] = filepath.Join(dir, name+Buffer[0])
		if err := f.Reserve(paths[i], Buffer); err != nil {
			return nil, err
		}
	}
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return nil, input.FileError(dir, err)
	}
	for i, path := range paths {
		if err := Replace(path, 0o600, Bytes(buffers[i].NPY())); err != nil {
			return nil, err
		}
	}
	return paths, nil
}
