package ptx

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
)

// Map takes addresses from FirstMapped up to EndMapped. No pointer from Alloc lies there, and a
// host process can map the same addresses, so that host and device can share pointers.
const (
	FirstMapped = 1 << 36
	EndMapped   = tagMiddle
)

// Map adds a buffer at a chosen address, with the caller's memory as its Data. In the trace it
// lies after the last buffer, like any other. Its pointers carry no number, so an overrun is
// caught only where it reaches no other buffer: leave room between them.
func (d *Device) Map(name string, address uint64, data []byte) (*Buffer, error) {
	size := max(uint64(len(data)), 1)
	if address < FirstMapped || address >= EndMapped || size > EndMapped-address || address%bufferAlignment != 0 {
		return nil, fmt.Errorf("a buffer's address is a multiple of %d from %#x to %#x, not %#x", bufferAlignment, FirstMapped, uint64(EndMapped), address)
	}
	i, _ := slices.BinarySearchFunc(d.mapped, address, func(b *Buffer, a uint64) int { return cmp.Compare(b.Address, a) })
	for _, other := range d.mapped[max(i-1, 0):min(i+1, len(d.mapped))] {
		if address < other.Address+max(uint64(len(other.Data)), 1) && other.Address < address+size {
			return nil, fmt.Errorf("the %d bytes at %#x overlap buffer %q; leave out address, or choose another", len(data), address, other.Name)
		}
	}
	b := &Buffer{Name: name, Address: address, Data: data, space: syntax.SpaceGlobal, start: d.makeRoom(len(data))}
	d.mapped = slices.Insert(d.mapped, i, b)
	return b, nil
}

// mappedOwner returns the mapped buffer that holds an address, or else the nearest, or nil.
func (d *Device) mappedOwner(address uint64) *Buffer {
	if len(d.mapped) == 0 || address < FirstMapped || address >= EndMapped {
		return nil
	}
	above := sort.Search(len(d.mapped), func(i int) bool { return d.mapped[i].Address > address })
	if above == 0 {
		return d.mapped[0]
	}
	below := d.mapped[above-1]
	if end := below.Address + uint64(len(below.Data)); address >= end && above < len(d.mapped) && d.mapped[above].Address-address < address-end {
		return d.mapped[above]
	}
	return below
}

// Define makes a buffer the memory of a global or constant variable. Call it before anything
// needs the variable. [Device.Symbol] or the first launch that does writes its initial value.
func (d *Device) Define(v *syntax.Variable, b *Buffer) { d.defined[v] = b }

// UsedHeap reports whether a kernel has ever been given memory by malloc.
func (d *Device) UsedHeap() bool { return d.usedHeap }

// watch remembers which accesses to a buffer have been reported.
type watch struct {
	report            func(writes bool)
	accessed, written atomic.Bool
	mutex             *sync.Mutex // of the device, held while report runs
}

// Watch has launches call report before their next access to the buffer, and again before their
// next write unless that was the one. Calls may come from any goroutine, but one at a time.
func (d *Device) Watch(b *Buffer, report func(writes bool)) {
	b.watch = &watch{report: report, mutex: &d.reporting}
}

// announce must precede every access of a kernel to the buffer's Data.
func (b *Buffer) announce(writes bool) {
	if w := b.watch; w != nil && !w.reported(writes) {
		w.reportOnce(writes)
	}
}

func (w *watch) reported(writes bool) bool { return w.written.Load() || !writes && w.accessed.Load() }

func (w *watch) reportOnce(writes bool) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if !w.reported(writes) {
		w.report(writes)
		w.accessed.Store(true)
		w.written.Store(writes)
	}
}
