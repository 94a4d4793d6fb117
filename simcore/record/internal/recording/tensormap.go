package recording

import (
	"fmt"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/array"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/tma"
)

// tensorMapAt returns the tensor map at an offset in an argument and its buffer, or no buffer if there is none.
// Whatever is taken for a map gets its very bytes again.
func (r *Recorder) tensorMapAt(value []byte, at int) (tma.Map, *Buffer) {
	if at%tma.MapAlignment != 0 || len(value)%tma.MapAlignment != 0 || len(value)-at < tma.MapBytes {
		return tma.Map{}, nil
	}
	encoded := (*tma.Encoded)(value[at:])
	m, err := encoded.Decode()
	if err != nil || *m.Encode() != *encoded {
		return m, nil
	}
	return m, r.device.BufferAt(m.Address)
}

// accessTensors is Access for the buffers that the tensor maps in an argument describe.
func (r *Recorder) accessTensors(value []byte) {
	for at := 0; at < len(value); at += tma.MapAlignment {
		if m, b := r.tensorMapAt(value, at); b != nil {
			var t array.Type
			if t.UnmarshalText([]byte(tma.TypeNames[m.Type])) == nil {
				r.history(b).suggestType(t)
			}
			r.Access(b, false)
		}
	}
}

// tensorMap writes a map of a part of a buffer.
func (s *stepText) tensorMap(m *tma.Map, h *history) {
	s.printf("{tensor_map: ")
	s.pointer(h, int(m.Address-h.Address))
	s.printf(", type: %s, shape: %s, box: %s", tma.TypeNames[m.Type], numbers(s, m.Size[:m.Rank]), numbers(s, m.Box[:m.Rank]))
	if m.Rank > 1 {
		s.printf(", strides_bytes: %s", numbers(s, m.Strides[:m.Rank-1]))
	}
	if slices.Max(m.Steps[:m.Rank]) > 1 {
		s.printf(", element_strides: %s", numbers(s, m.Steps[:m.Rank]))
	}
	if m.Swizzle != tma.NoSwizzle {
		s.printf(", swizzle: %d", m.Swizzle.Bytes())
	}
	if m.FillNaN {
		s.printf(", out_of_bounds: nan")
	}
	s.printf("}")
}

// numbers returns some in brackets.
func numbers[T uint32 | uint64](s *stepText, values []T) string {
	texts := make([]string, len(values))
	for i, x := range values {
		texts[i] = s.number(int64(x))
	}
	return fmt.Sprintf("[%s]", strings.Join(texts, ", "))
}
