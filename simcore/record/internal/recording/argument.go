package recording

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/array"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/tma"
)

const pointerBytes = 8

// pointee returns the buffer that eight bytes point into, and the offset.
func (r *Recorder) pointee(word []byte) (*Buffer, int) {
	if len(word) != pointerBytes {
		return nil, 0
	}
	address := binary.LittleEndian.Uint64(word)
	b := r.device.BufferAt(address)
	if b == nil {
		return nil, 0
	}
	return b, int(address - b.Address)
}

// pointer writes a pointer to a byte of a buffer.
func (s *stepText) pointer(h *history, offset int) {
	switch {
	case offset == 0:
		s.printf("%s", h.Name)
	case offset%h.elementType().Size() == 0:
		s.printf("{buffer: %s, offset: %s}", h.Name, s.number(int64(offset/h.elementType().Size())))
	default:
		s.printf("{u64: %#x}", h.Address+uint64(offset))
	}
}

// argument writes the value of a kernel's parameter. A number that is taken for a pointer or a
// texture by mistake still gets its value, since addresses and handles are the program's.
func (r *Recorder) argument(s *stepText, k *Kernel, i int, value []byte) {
	p := k.Params[i]
	b, offset := r.pointee(value)
	declared := cType(k.param(i))
	t := map[int]array.Type{1: array.U8, 2: array.U16, 4: array.I32, 8: array.I64}[len(value)]
	m, tensor := r.tensorMapAt(value, 0)
	switch {
	case tensor != nil && len(value) == tma.MapBytes:
		s.tensorMap(&m, r.history(tensor))
		return
	case p.Array || t == 0:
		r.structure(s, value, int(p.Align), declared)
		return
	case p.Type.Float():
		t = map[int]array.Type{2: array.F16, 4: array.F32, 8: array.F64}[len(value)]
	case b != nil:
		s.pointer(r.history(b), offset)
		return
	case k.param(i) == "unsigned long long" && len(value) == pointerBytes && binary.LittleEndian.Uint64(value)-1 < uint64(len(r.device.Textures())):
		s.printf("{texture: %s}", textureName(binary.LittleEndian.Uint64(value)))
		return
	case declared != 0 && declared.Size() == len(value) && (!declared.IsFloat() || strings.HasPrefix(p.Type.String(), "b")):
		t = declared
	}
	if a := (array.Array{Type: t, Data: value}); hasLiterals(a) {
		s.printf("{%s: %s}", t, s.element(a, 0))
	} else {
		r.structure(s, value, 1, 0)
	}
}

// structure writes a struct. PTX gives only its size and alignment, so its fields are guessed
// unless they are known to be of one type.
func (r *Recorder) structure(s *stepText, value []byte, align int, known array.Type) {
	var fields []func()
	var run array.Array // numbers of one type, not yet in fields
	endRun := func() {
		if a := run; len(a.Data) > 0 {
			fields = append(fields, func() { s.printf("{%s: %s}", a.Type, list(a.Len(), s.elements(a))) })
		}
		run = array.Array{}
	}
	for at := 0; at < len(value); {
		if m, b := r.tensorMapAt(value, at); b != nil {
			endRun()
			fields = append(fields, func() { s.tensorMap(&m, r.history(b)) })
			at += tma.MapBytes
			continue
		}
		if at%pointerBytes == 0 && len(value)%pointerBytes == 0 && align >= pointerBytes {
			if b, offset := r.pointee(value[at:][:pointerBytes]); b != nil {
				endRun()
				fields = append(fields, func() { s.pointer(r.history(b), offset) })
				at += pointerBytes
				continue
			}
		}
		t := fieldType(value, at, known)
		if t != run.Type {
			endRun()
		}
		run.Type, run.Data = t, append(run.Data, value[at:][:t.Size()]...)
		at += t.Size()
	}
	endRun()
	s.printf("{struct: [")
	for i, write := range fields {
		if i > 0 {
			s.printf(", ")
		}
		write()
	}
	s.printf("]}")
}

// fieldType returns a type for the bytes at an offset that adds no padding to the struct.
func fieldType(value []byte, at int, known array.Type) array.Type {
	switch size := cmp.Or(known, array.U8).Size(); {
	case known != 0 && len(value)%size == 0 && hasLiterals(array.Array{Type: known, Data: value}):
		return known
	case len(value)%4 != 0:
		return array.U8
	}
	return guessType(value[at:][:4])
}

// list puts brackets around the text of more than one item.
func list(n int, items string) string {
	if n == 1 {
		return items
	}
	return "[" + items + "]"
}

// extent returns a grid, a cluster or a block without its trailing dimensions of 1.
func (s *stepText) extent(size [3]int) string {
	n := len(size)
	for n > 1 && size[n-1] == 1 {
		n--
	}
	texts := make([]string, n)
	for i := range texts {
		texts[i] = s.number(int64(size[i]))
	}
	return list(n, strings.Join(texts, ", "))
}

func textureName(handle uint64) string { return fmt.Sprint("texture", handle) }
