package tma

import (
	"encoding/binary"
	"fmt"
	"iter"

	"github.com/smfarm/smfarm/simcore/internal/fp"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// BoxAlignment is what a box's offset in shared memory is a multiple of.
const BoxAlignment = 128

// maxBoxBytes is above any shared memory, and keeps a box's sizes within 32 bits.
const maxBoxBytes = 1 << 24

// outOfBoundsNaN fills every 16 bits of an element. NVIDIA does not document it; GPUs are seen to write it.
const outOfBoundsNaN = 0x7ff7

// Transfer is the bytes that one copy moves.
type Transfer struct {
	// Global is the part that lies within the tensor. Its Address is a pointer.
	Global trace.Box
	// Bytes counts the whole box, as an mbarrier does. Span is the shared memory that it takes, which
	// is more if its rows are narrower than its swizzle.
	Bytes, Span uint32

	start   uint32              // of Global's first byte, within Span
	pitches [MaxRank - 1]uint32 // in shared memory, of Global's axes
	swizzle Swizzle
	clipped bool
	fill    uint16
	toTF32  bool
}

// Linear returns the transfer of contiguous bytes.
func Linear(address uint64, bytes uint32) (Transfer, error) {
	if bytes%ChunkBytes != 0 {
		return Transfer{}, fmt.Errorf("copies %d bytes, which is not a multiple of %d", bytes, ChunkBytes)
	}
	return Transfer{Global: trace.Box{Address: address, RowBytes: bytes}, Bytes: bytes, Span: bytes}, nil
}

// step returns how many elements of the tensor lie from one of the box to the next.
func (m *Map) step(axis int) int64 {
	if axis == 0 {
		return 1
	}
	return int64(m.Steps[axis])
}

// length returns how many elements a box has along an axis.
func (m *Map) length(axis int) int64 { return divideUp(int64(m.Box[axis]), m.step(axis)) }

func divideUp(n, divisor int64) int64 { return (n + divisor - 1) / divisor }

// LastInside returns the greatest coordinate at which a box ends within the tensor. It may be negative.
func (m *Map) LastInside(axis int) int64 {
	return int64(m.Size[axis]) - 1 - (m.length(axis)-1)*m.step(axis)
}

// At returns the transfer of the box that starts at some coordinates. The map must have passed Check.
func (m *Map) At(coordinates []int32) (Transfer, error) {
	switch {
	case len(coordinates) != m.Rank:
		return Transfer{}, fmt.Errorf("gives %d coordinates for a tensor map of %d dimensions", len(coordinates), m.Rank)
	case uint64(coordinates[0])*m.Stride(0)%ChunkBytes != 0:
		return Transfer{}, fmt.Errorf("starts a box at element %d of a row, which is not a multiple of %d bytes", coordinates[0], ChunkBytes)
	}
	t := Transfer{Global: trace.Box{Address: m.Address}, swizzle: m.Swizzle, toTF32: m.Type >= TF32}
	if m.FillNaN {
		t.fill = outOfBoundsNaN
	}
	bytes, pitch, empty := int64(m.Stride(0)), int64(m.Stride(0)), false
	for axis, coordinate := range coordinates {
		at, step, length := int64(coordinate), m.step(axis), m.length(axis)
		first := min(divideUp(max(-at, 0), step), length)
		inside := max(min(divideUp(max(int64(m.Size[axis])-at, 0), step), length)-first, 0)
		t.Global.Address += uint64(at+first*step) * m.Stride(axis)
		t.start += uint32(first * pitch)
		t.clipped, empty = t.clipped || inside < length, empty || inside == 0
		if axis == 0 {
			t.Global.RowBytes = uint32(inside * pitch)
			pitch = max(pitch*length, int64(m.Swizzle.Bytes()))
		} else {
			t.Global.Axes[axis-1], t.pitches[axis-1] = trace.Extent{Count: uint32(inside), Stride: uint64(step) * m.Stride(axis)}, uint32(pitch)
			pitch *= length
		}
		bytes *= length
	}
	if pitch > maxBoxBytes {
		return Transfer{}, fmt.Errorf("copies a box of %d bytes, which no shared memory holds", pitch)
	}
	if t.Bytes, t.Span = uint32(bytes), uint32(pitch); empty {
		t.Global = trace.Box{}
	}
	return t, nil
}

// Reach returns the bytes from the first that the transfer touches in global memory to the end of the last.
func (t *Transfer) Reach() uint64 {
	reach := uint64(t.Global.RowBytes)
	for _, axis := range t.Global.Axes {
		reach += uint64(max(axis.Count, 1)-1) * axis.Stride
	}
	return reach
}

// Rows yields each row of Global: its offset from Global.Address, and its offset in Span before any swizzle.
func (t *Transfer) Rows() iter.Seq2[uint64, uint32] {
	return func(yield func(uint64, uint32) bool) {
		var index [MaxRank - 1]uint32
		global, shared := uint64(0), t.start
		for more := t.Global.RowBytes > 0; more && yield(global, shared); {
			more = false
			for axis := range index {
				extent := t.Global.Axes[axis]
				if index[axis]++; index[axis] < extent.Count {
					global, shared, more = global+extent.Stride, shared+t.pitches[axis], true
					break
				}
				back := index[axis] - 1
				global, shared, index[axis] = global-uint64(back)*extent.Stride, shared-back*t.pitches[axis], 0
			}
		}
	}
}

// Load fills Span bytes of shared memory from an offset. Global starts at the transfer's Address.
func (t *Transfer) Load(shared []byte, offset uint32, global []byte) {
	span := shared[offset:][:t.Span]
	if t.clipped {
		for i := 0; i < len(span); i += 2 {
			binary.LittleEndian.PutUint16(span[i:], t.fill)
		}
	}
	for from, to := range t.Rows() {
		row := global[from:][:t.Global.RowBytes]
		for i, piece := range t.pieces(shared, offset+to) {
			if copy(piece, row[i:]); t.toTF32 {
				roundToTF32(piece)
			}
		}
	}
}

// ReadRow copies one of Rows out of a box that lies at an offset in shared memory.
func (t *Transfer) ReadRow(into, shared []byte, offset, row uint32) {
	for i, piece := range t.pieces(shared, offset+row) {
		copy(into[i:], piece)
	}
}

// pieces yields the contiguous parts of the row that starts at an offset, each with its place in the row.
func (t *Transfer) pieces(shared []byte, offset uint32) iter.Seq2[uint32, []byte] {
	return func(yield func(uint32, []byte) bool) {
		size, total := uint32(ChunkBytes), t.Global.RowBytes
		if t.swizzle == NoSwizzle {
			size = total
		}
		for i := uint32(0); i < total && yield(i, shared[t.swizzle.Apply(offset+i, 0):][:min(size, total-i)]); {
			i += size
		}
	}
}

func roundToTF32(singles []byte) {
	for ; len(singles) >= 4; singles = singles[4:] {
		x := fp.Single.Decode(uint64(binary.LittleEndian.Uint32(singles)))
		binary.LittleEndian.PutUint32(singles, uint32(fp.TF32.Encode(x, fp.Nearest)))
	}
}
