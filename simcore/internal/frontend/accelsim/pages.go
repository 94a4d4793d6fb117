package accelsim

import (
	"math/bits"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

const pageBytes = 2 << 20

// pageTable packs the GPU's sparse virtual addresses into the trace's address space. Pages stay
// whole, and are placed in the order in which the files first name them.
type pageTable struct {
	placed map[page]uint64
}

type page struct {
	number   uint64
	constant bool // constant memory has addresses of its own
}

// translate rewrites the addresses of the lanes in mask, and reports whether there was room.
func (t *pageTable) translate(addresses *[warpSize]uint64, mask uint64, space trace.Space) bool {
	if t.placed == nil {
		t.placed = map[page]uint64{}
	}
	var start uint64
	previous := page{number: 1 << 63}
	for ; mask != 0; mask &= mask - 1 {
		address := &addresses[bits.TrailingZeros64(mask)]
		if p := (page{*address / pageBytes, space == trace.Constant}); p != previous {
			var known bool
			if start, known = t.placed[p]; !known {
				start = uint64(len(t.placed)) * pageBytes
				t.placed[p] = start
			}
			previous = p
		}
		*address = start + *address%pageBytes
	}
	return len(t.placed) <= trace.AddressSpace/pageBytes
}
