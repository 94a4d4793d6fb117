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

// write checks a write now, and performs it after the backlog.
func (r *run) write(w *hostWrite) error {
	to := r.memory[w.To.buffer]
	offset, room, err := r.bytesFrom(w.To)
	if err != nil {
		return err
	}
	if w.Count.isSet() {
		count, err := w.Count.count(r.scope, "count", 0, room/to.Type.Size())
		if err != nil {
			return err
		}
		room = count * to.Type.Size()
	}
	step := hostStep{to: to.held, offset: offset, bytes: room}
	target := func() array.Array { return array.Array{Type: to.Type, Data: to.bytes(offset, step.bytes)} }
	switch {
	case w.Fill.isSet():
		bits, err := w.Fill.bits(r.scope, to.Type)
		if err != nil {
			return err
		}
		step.perform = func(*run) error { target().Fill(bits); return nil }
	case w.From != nil:
		from := r.memory[w.From.buffer]
		start, available, err := r.bytesFrom(w.From)
		if err != nil {
			return err
		} else if available < room {
			return w.From.Errorf("%d bytes are to be copied, and %s has %d from there; give a count", room, w.From.buffer, available)
		}
		step.from, step.perform = from.held, func(*run) error { copy(target().Data, from.bytes(start, room)); return nil }
	case w.File.IsSet():
		file := w.file
		file.Type = to.Type
		content, err := file.Read() // and again when it is needed, lest the backlog hold them all
		if step.bytes = len(content.Data); err != nil {
			return w.File.Wrap(err)
		} else if step.bytes > room {
			return w.File.Errorf("the %d elements of %s do not fit in %d", content.Len(), w.File.Value, room/to.Type.Size())
		}
		step.perform = func(*run) error {
			content, err := file.Read()
			copy(target().Data, content.Data)
			return w.File.Wrap(err)
		}
	default:
		values := array.Array{Type: to.Type, Data: make([]byte, min(len(w.Values)*to.Type.Size(), room))}
		if err := r.scope.store(values, w.Values); err != nil {
			return err
		}
		step.bytes, step.perform = len(values.Data), func(*run) error { copy(target().Data, values.Data); return nil }
	}
	return r.onHost(step)
}

// bytesFrom returns the offset in its buffer that a pointer argument names, and the bytes from there to the end.
func (r *run) bytesFrom(place *argument) (offset, bytes int, err error) {
	m := r.memory[place.buffer]
	size := m.elementBytes()
	offset, err = place.offset.count(r.scope, "offset", 0, len(m.held.Data)/size)
	return offset * size, len(m.held.Data) - offset*size, err
}
