package accelsim

import (
	"bytes"
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

const maxCopyBytes = 1 << 20 // which an mbarrier can count

// copyFields is what a line says of a request to the copy engine.
type copyFields struct {
	mbarrier  uint64
	multicast uint16
	bytes     int    // with those out of bounds
	spans     []span // of global memory
}

// span is contiguous bytes.
type span struct{ start, end uint64 }

// readCopy reads the fields that follow the width of an element. They list the address of every element that is in bounds.
func (f *file) readCopy(width int) {
	const listed, deltas = 3, 4
	c := &f.copy
	*c = copyFields{mbarrier: f.hex("the address of an mbarrier"), spans: c.spans[:0]}
	if f.count("the multicast flag", 1) == 1 {
		c.multicast = uint16(f.hex("a multicast mask"))
	}
	c.bytes = f.count("the size of a copy", maxCopyBytes)
	outside := f.count("the bytes out of bounds", maxCopyBytes)
	mode := f.count("the address mode", deltas)
	var address uint64
	if mode == deltas {
		address = f.hex("a base address")
	} else if mode != listed {
		f.fail("the address mode of a copy is %d or %d, not %d", listed, deltas, mode)
	}
	count := f.count("the number of addresses", maxCopyBytes)
	if outside > 0 || address == 0 && mode == deltas { // then the count may be of more elements than have addresses
		count = min(count, f.addressesLeft(mode == deltas, address))
	}
	for i := 0; i < count && f.err == nil; i++ {
		if mode == listed {
			address = f.hex("an address")
		} else if i > 0 {
			address += uint64(f.signed("an address delta"))
		}
		if n := len(c.spans); n > 0 && c.spans[n-1].end == address {
			c.spans[n-1].end += uint64(width)
		} else if width > 0 {
			c.spans = append(c.spans, span{address, address + uint64(width)})
		}
	}
	if count*width > maxCopyBytes {
		f.fail("a copy of %d bytes passes the limit of %d", count*width, maxCopyBytes)
	}
}

// addressesLeft returns how many addresses the line has before its two immediates.
func (f *file) addressesLeft(hasBase bool, base uint64) int {
	const immediates = 2
	numbers, _, _ := bytes.Cut(f.rest, []byte("Val"))
	count := -immediates
	for range bytes.FieldsSeq(bytes.TrimSuffix(numbers, []byte("No"))) {
		count++
	}
	if count = max(count, 0); hasBase && (base != 0 || count > 0) {
		count++
	}
	return count
}

// copies returns the request on the line as boxes of the trace's memory.
func (f *file) copies(d *decoded) []trace.Copy {
	c := &f.copy
	whole := trace.Copy{Mapped: d.mapped}
	if d.class == trace.BulkLoad || d.class == trace.BulkToPeer {
		whole.MBarrier, whole.Ranks = f.mbarrierOffset(c.mbarrier), c.multicast
		if c.multicast != 0 {
			f.reach(uint64(bits.Len16(c.multicast)-1) << rankShift)
		} else if rank := f.reach(c.mbarrier); rank != f.clusters.rank {
			whole.Ranks = 1 << rank
		}
	}
	boxes := f.boxes(c.spans)
	copies, left := make([]trace.Copy, max(len(boxes), 1)), uint32(c.bytes)
	for i := range copies {
		copies[i] = whole
		if copies[i].Bytes = left; i < len(boxes) {
			copies[i].Box = boxes[i]
		}
		if i < len(boxes)-1 {
			copies[i].Bytes = min(left, boxBytes(&boxes[i]))
		}
		left -= copies[i].Bytes
	}
	return copies
}

// boxes places spans in the trace's memory, and joins them into as few boxes as have the same bytes.
func (f *file) boxes(spans []span) (boxes []trace.Box) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	for _, s := range spans {
		for left := s.end - s.start; left > 0; {
			address, size := f.pages.place(page{number: s.start / pageBytes})+s.start%pageBytes, min(left, pageBytes-s.start%pageBytes)
			if n := len(boxes); n > 0 && boxes[n-1].Address+uint64(boxes[n-1].RowBytes) == address {
				boxes[n-1].RowBytes += uint32(size)
			} else {
				boxes = append(boxes, trace.Box{Address: address, RowBytes: uint32(size)})
			}
			s.start, left = s.start+size, left-size
		}
	}
	f.admitPages()
	for axis := range len(trace.Box{}.Axes) {
		boxes = stack(boxes, axis)
	}
	return boxes
}

// stack joins neighbours of one shape that are evenly spaced, along an axis that none has used.
func stack(boxes []trace.Box, axis int) []trace.Box {
	joined := boxes[:0]
	for _, b := range boxes {
		if n := len(joined); n > 0 {
			last := &joined[n-1]
			along := &last.Axes[axis]
			count, distance := uint64(max(along.Count, 1)), b.Address-last.Address
			stride := cmp.Or(along.Stride, distance)
			if b.Address > last.Address && b.RowBytes == last.RowBytes && slices.Equal(b.Axes[:axis], last.Axes[:axis]) &&
				distance == count*stride && stride%trace.StrideUnit == 0 {
				*along = trace.Extent{Count: uint32(count + 1), Stride: stride}
				continue
			}
		}
		joined = append(joined, b)
	}
	return joined
}

func boxBytes(b *trace.Box) uint32 {
	size := b.RowBytes
	for _, axis := range b.Axes {
		size *= max(axis.Count, 1)
	}
	return size
}

// asyncStores returns the copies of an st.async or red.async. Its address is a pair of registers: the
// target, and above it the mbarrier.
func (f *file) asyncStores(d *decoded, mask uint64) (copies []trace.Copy) {
	for lane := range lanes(mask) {
		mbarrier := f.addresses[lane] >> 32
		if mbarrier == 0 {
			f.fail("the store's address %#x names no mbarrier in its upper half", f.addresses[lane])
		}
		c := trace.Copy{MBarrier: f.mbarrierOffset(mbarrier), Ranks: 1 << f.reach(f.addresses[lane]&math.MaxUint32)}
		i := slices.IndexFunc(copies, func(other trace.Copy) bool { return other.MBarrier == c.MBarrier && other.Ranks == c.Ranks })
		if i < 0 {
			i, copies = len(copies), append(copies, c)
		}
		copies[i].Bytes += d.laneBytes
	}
	return copies
}
