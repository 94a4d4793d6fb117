package workload

import (
	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/array"
)

// readArray reads a data file as elements of the given type, or of its own if it has one.
// With raw, its bytes are the elements whatever its name.
func readArray(path input.At[string], of array.Type, raw bool, f *files, l *limits) (array.Array, error) {
	file, err := openDataFile(path, raw, f, l)
	if err != nil {
		return array.Array{}, err
	}
	file.Type = of
	a, err := file.Read()
	if err != nil && f.isStored() { // it was accepted when it was stored, so by a release that took every file for bytes
		file.Raw = true
		a, err = file.Read()
	}
	if err != nil {
		return a, path.Errorf("%w", err)
	}
	return a, nil
}

// openDataFile loads a data file's bytes, and leaves them as they are.
func openDataFile(path input.At[string], raw bool, f *files, l *limits) (array.File, error) {
	admit := func(size int64) error { return l.admitBuffers(float64(size + f.loadedBytes)) }
	found, err := f.get(path.Value, func(path string) (*file, error) { return binaryFile(path, admit) })
	if err != nil {
		return array.File{}, path.Wrap(err)
	}
	data, err := found.content()
	file := array.File{Path: found.Path, Data: data, Raw: raw, Admit: admit}
	if format := file.Format(); format != array.Raw && format != array.NPY {
		f.used = append(f.used, string(format)) // the same bytes under another name are other numbers
	}
	return file, path.Wrap(err)
}
