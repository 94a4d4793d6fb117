package accelsim

import (
	"math/bits"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

const (
	pageBytes = 2 << 20
	mostPages = trace.AddressSpace / pageBytes
)

// pageTable packs the GPU's sparse virtual addresses into the trace's address space. Pages stay
// whole, and are placed in the order in which the files first name them.
type pageTable struct {
	placed map[page]uint64
}

type page struct {
	number   uint64
	constant bool // constant memory has addresses of its own
}

// translate rewrites the addresses of the lanes in mask.
func (t *pageTable) translate(addresses *[warpSize]uint64, mask uint64, space trace.Space) {
	var start uint64
	previous := page{number: 1 << 63}
	for ; mask != 0; mask &= mask - 1 {
		address := &addresses[bits.TrailingZeros64(mask)]
		if p := (page{*address / pageBytes, space == trace.Constant}); p != previous {
			start, previous = t.place(p), p
		}
		*address = start + *address%pageBytes
	}
}

// admitPages fails if the trace's address space has no room for all the pages placed.
func (f *file) admitPages() {
	if len(f.pages.placed) > mostPages {
		f.fail("the traces touch more than the limit of %d GiB of memory", trace.AddressSpace>>30)
	}
}

// place returns where a page starts in the trace.
func (t *pageTable) place(p page) uint64 {
	start, known := t.placed[p]
	if !known {
		if t.placed == nil {
			t.placed = map[page]uint64{}
		}
		start = uint64(len(t.placed)) * pageBytes
		t.placed[p] = start
	}
	return start
}

// HostWrote notes copies that come before the next trace. Only their ends can stay in any L2.
func (im *Importer) HostWrote(copies []Copy) {
	const mostBytes = 1 << 28
	for _, c := range copies {
		left := min(c.Bytes, mostBytes)
		for address := c.Address + c.Bytes - left; left > 0 && len(im.pages.placed) < mostPages/2; {
			bytes := min(left, pageBytes-address%pageBytes)
			im.Builder.HostWrote(im.pages.place(page{number: address / pageBytes})+address%pageBytes, bytes)
			address, left = address+bytes, left-bytes
		}
	}
}
