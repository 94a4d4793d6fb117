package workload

import (
	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/array"
)

// readArray reads a data file as elements of the given type, or of its own if it has one.
// With raw, its bytes are the elements whatever its name.
func readArray(path input.At[string], of array.Type, raw bool, f *files, l *limits) (array.Array, error) {
	admit := func(size int64) error { return l.admitBuffers(float64(size + f.held())) }
	found, err := f.get(path.Value, func(path string) (*file, error) { return binaryFile(path, admit) })
	if err != nil {
		return array.Array{}, path.Wrap(err)
	}
	data, err := found.content()
	if err != nil {
		return array.Array{}, path.Wrap(err)
	}
	file := array.File{Path: found.Path, Data: data, Type: of, Raw: raw, Admit: admit}
	if format := file.Format(); format != array.Raw && format != array.NPY {
		f.used = append(f.used, string(format)) // the same bytes under another name are other numbers
	}
	a, err := file.Read()
	if err != nil {
		return a, path.Errorf("%w", err)
	}
	return a, nil
}
