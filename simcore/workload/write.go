package workload

import (
	"slices"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/array"
)

// hostWrite is a step that changes a part of a buffer, as a host program does between launches.
type hostWrite struct {
	To    *argument `yaml:"to"`
	Count number    `yaml:"count"` // of a fill or a copy, in elements of To; by default to its end

	Fill   number           `yaml:"fill"`
	Values []number         `yaml:"values"`
	File   input.At[string] `yaml:"file"`
	From   *argument        `yaml:"from"`

	// The file is expanded only when the step runs, since a program may write far more than fits in memory.
	file array.File
}

func (m *manifest) linkWrite(w *hostWrite, at input.Pos, f *files) (err error) {
	sources := slices.DeleteFunc([]bool{w.Fill.isSet(), w.Values != nil, w.File.IsSet(), w.From != nil}, func(given bool) bool { return !given })
	switch {
	case w.To == nil || len(sources) != 1:
		return at.Errorf("a write has to, and one of fill, values, file and from")
	case w.Count.isSet() && !w.Fill.isSet() && w.From == nil:
		return w.Count.Errorf("count goes with fill or from")
	}
	for _, place := range []*argument{w.To, w.From} {
		if place == nil {
			continue
		}
		if place.buffer == "" {
			return place.Errorf("to and from are a buffer's name, or {buffer: NAME, offset: N}")
		}
		if err := m.knowsBuffer(bufferName{Pos: place.Pos, Value: place.buffer}); err != nil {
			return err
		}
	}
	if w.File.IsSet() {
		w.file, err = openDataFile(w.File, false, f, &m.Limits)
	}
	return err
}

func (r *run) write(w *hostWrite) error {
	to, err := r.elementsFrom(w.To)
	if err != nil {
		return err
	}
	if w.Count.isSet() {
		count, err := w.Count.count(r.scope, "count", 0, to.Len())
		if err != nil {
			return err
		}
		to.Data = to.Data[:count*to.Type.Size()]
	}
	switch {
	case w.Fill.isSet():
		bits, err := w.Fill.bits(r.scope, to.Type)
		to.Fill(bits)
		return err
	case w.From != nil:
		from, err := r.elementsFrom(w.From)
		if err == nil && copy(to.Data, from.Data) < len(to.Data) {
			return w.From.Errorf("%d bytes are to be copied, and %s has %d from there; give a count", len(to.Data), w.From.buffer, len(from.Data))
		}
		return err
	case w.File.IsSet():
		file := w.file
		file.Type = to.Type
		content, err := file.Read()
		if err == nil && copy(to.Data, content.Data) < len(content.Data) {
			return w.File.Errorf("the %d elements of %s do not fit in %d", content.Len(), w.File.Value, to.Len())
		}
		return w.File.Wrap(err)
	}
	return r.scope.store(to, w.Values)
}

// elementsFrom returns a buffer from the place that a pointer argument names to its end.
func (r *run) elementsFrom(place *argument) (array.Array, error) {
	m := r.memory[place.buffer]
	a, size := m.array(), m.elementBytes()
	offset, err := place.offset.count(r.scope, "offset", 0, len(a.Data)/size)
	a.Data = a.Data[offset*size:]
	return a, err
}
