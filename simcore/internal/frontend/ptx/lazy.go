package ptx

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// PageBytes is the size of the pieces in which a lazy buffer gets its contents.
const PageBytes = 1 << 14

// lazyPages tracks which pages of a buffer have been given their contents.
type lazyPages struct {
	fill   func(offset int64, page []byte)
	filled []atomic.Bool
	mutex  sync.Mutex // held while fill runs
}

// AllocLazy is Alloc for a buffer whose pages get their contents from fill, just before each is
// first read or written. Pages that nobody reaches take no physical memory. The page that fill
// receives holds zeros. Calls may come from any goroutine, but one at a time.
// The buffer's Data is valid until [Device.Release].
func (d *Device) AllocLazy(name string, size int64, fill func(offset int64, page []byte)) (*Buffer, error) {
	data, err := reserve(size)
	if err != nil {
		return nil, fmt.Errorf("reserve %d bytes of address space for %s: %w", size, name, err)
	}
	b := d.add(name, data)
	b.lazy = &lazyPages{fill: fill, filled: make([]atomic.Bool, (size+PageBytes-1)/PageBytes)}
	return b, nil
}

// Release frees the memory of the lazy buffers, which are then empty.
func (d *Device) Release() {
	for _, b := range d.buffers {
		if b.lazy != nil {
			unreserve(b.Data)
			b.Data, b.lazy = nil, nil
		}
	}
}

// Fill makes n bytes of Data from offset ready for use. Only a lazy buffer needs it.
func (b *Buffer) Fill(offset, n int64) {
	if b.lazy == nil {
		return
	}
	for page := offset / PageBytes; page*PageBytes < offset+n; page++ {
		if !b.lazy.filled[page].Load() {
			b.fillPage(page)
		}
	}
}

// fillLanes is Fill for the bytes of each lane of a pattern.
func (b *Buffer) fillLanes(at int64, p *vector.Pattern, size int64) {
	if p.Most-p.Least < PageBytes {
		b.Fill(at+p.Least, p.Most-p.Least+size)
		return
	}
	for _, offset := range &p.Offsets {
		b.Fill(at+int64(offset), size)
	}
}

func (b *Buffer) fillPage(page int64) {
	b.lazy.mutex.Lock()
	defer b.lazy.mutex.Unlock()
	if start := page * PageBytes; !b.lazy.filled[page].Load() {
		b.lazy.fill(start, b.Data[start:min(start+PageBytes, int64(len(b.Data)))])
		b.lazy.filled[page].Store(true)
	}
}
