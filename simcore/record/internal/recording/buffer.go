package recording

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/array"
)

// Buffer is a piece of device memory. It keeps its address and size for the whole run.
type Buffer struct {
	Name    string
	Address uint64
	Data    []byte
	// Shared says that the host writes it directly, without a call of [Recorder.WillWrite].
	Shared bool
	// Variable is its name in Module, if it is a __device__ or __constant__ variable.
	Variable string
	Module   *Module
}

const (
	chunkBytes = 1 << 16
	// Changes closer than minGap are stored as one write, and wider gaps are bridged as well until
	// at most maxWrites are left.
	minGap    = 1 << 12
	maxWrites = 16
)

// history is how a buffer in the workload differs from the program's.
type history struct {
	*Buffer
	typ     array.Type // 0 until it is needed or known
	initial string     // the keys that give its first content
	stored  bool       // the first content has been
	// isResult says that a recorded kernel has written it, so that the manifest expects its values.
	isResult bool

	// The changes that the workload has not seen yet are those in changed and, with compare, all
	// differences from saved.
	changed []span
	compare bool
	saved   map[int][]byte // chunks as the workload has them, by offset

	usedBy int    // the number of the latest launch to reach it
	writes []step // that this launch needs
}

// span is the bytes from start up to end.
type span struct{ start, end int }

// history adds the buffer to the manifest, if it is not there.
func (r *Recorder) history(b *Buffer) *history {
	h := r.buffers[b]
	if h == nil {
		h = &history{Buffer: b}
		r.buffers[b] = h
	}
	return h
}

// Include gives the workload a buffer even if no launch reaches its content.
func (r *Recorder) Include(b *Buffer) { r.history(b) }

func (h *history) isCurrent() bool { return h.stored && !h.compare && len(h.changed) == 0 }

// WillWrite must be called before the host changes some bytes of a buffer.
func (r *Recorder) WillWrite(b *Buffer, offset, size int) {
	h := r.buffers[b]
	if h == nil || !h.stored || h.compare || size == 0 {
		return
	}
	if h.isResult {
		h.save(span{offset, offset + size})
	}
	if h.changed = append(h.changed, span{offset, offset + size}); len(h.changed) > 64*maxWrites {
		h.changed = merge(h.changed)
	}
}

// WillChange must be called before a launch that is not recorded first writes a buffer.
func (r *Recorder) WillChange(b *Buffer) {
	if h := r.buffers[b]; h != nil && h.stored && !h.compare {
		h.save(span{0, len(h.Data)})
		h.compare = true
	}
}

// expectUnannouncedWrites saves the whole buffer as it is now.
func (h *history) expectUnannouncedWrites() {
	for start, chunk := range h.saved {
		copy(chunk, h.Data[start:])
	}
	h.save(span{0, len(h.Data)})
	h.compare = true
}

// save copies those chunks of a span that have not been saved.
func (h *history) save(s span) {
	if h.saved == nil {
		h.saved = map[int][]byte{}
	}
	for start := s.start / chunkBytes * chunkBytes; start < s.end; start += chunkBytes {
		if h.saved[start] == nil {
			h.saved[start] = bytes.Clone(h.Data[start:min(start+chunkBytes, len(h.Data))])
		}
	}
}

// restore undoes the changes that the workload has not seen, as far as they were saved.
func (h *history) restore() {
	for start, chunk := range h.saved {
		copy(h.Data[start:], chunk)
	}
}

// catchUp brings the workload's buffer up to date, and returns the steps that do it.
func (r *Recorder) catchUp(h *history) (writes []step) {
	if !h.stored {
		h.stored, h.initial = true, r.initialContent(h)
		return nil
	}
	if h.compare {
		for start, chunk := range h.saved {
			if s, differs := difference(chunk, h.Data[start:][:len(chunk)]); differs {
				h.changed = append(h.changed, span{start + s.start, start + s.end})
			}
		}
	}
	for _, s := range merge(h.changed) {
		writes = append(writes, r.writeStep(h, s))
	}
	if h.changed, h.compare = h.changed[:0], false; !h.Shared { // which is about to be saved again
		clear(h.saved)
	}
	return writes
}

// difference returns the span from the first byte that differs to the last.
func difference(a, b []byte) (s span, differs bool) {
	if bytes.Equal(a, b) {
		return s, false
	}
	for a[s.start] == b[s.start] {
		s.start++
	}
	for s.end = len(a); a[s.end-1] == b[s.end-1]; {
		s.end--
	}
	return s, true
}

// merge sorts spans and joins neighbours. That is safe, since a write takes the buffer's present content.
func merge(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	for gap := minGap; len(spans) > 1; gap *= 2 {
		merged := spans[:1]
		for _, s := range spans[1:] {
			if last := &merged[len(merged)-1]; s.start-last.end < gap {
				last.end = max(last.end, s.end)
			} else {
				merged = append(merged, s)
			}
		}
		if spans = merged; len(spans) <= maxWrites {
			break
		}
	}
	return spans
}
