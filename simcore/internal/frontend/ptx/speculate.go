package ptx

import (
	"errors"

	"github.com/smfarm/smfarm/simcore/internal/overlay"
	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// This file has the rules for a block that runs speculatively; see [sharing].

// errAborted ends a block that has come to something which it can do only in order.
var errAborted = errors.New("the block must run in order")

// maxOverlayBytes bounds the private memory of one block.
const maxOverlayBytes = 32 << 20

// inOrder precedes anything whose effect depends on the order of blocks in a way that an
// overlay cannot check: polls, clocks, printing and the heap. It reports whether to go on.
func (w *warp) inOrder() bool {
	if w.overlay != nil {
		w.abort()
	}
	return w.overlay == nil
}

func (m *machine) abort() {
	if m.err == nil {
		m.err = errAborted
	}
}

// inPlace precedes every access to a buffer, and reports whether it may use the buffer's own Data.
// In a speculative block, that holds only for reading a buffer that the launch has never written.
func (w *warp) inPlace(b *Buffer, use overlay.Use) bool {
	launch, writes := w.device.launches, use&overlay.Writes != 0
	if w.overlay != nil && (writes || b.writtenIn == launch) {
		return false
	}
	if writes {
		b.writtenIn = launch
	}
	if w.overlay == nil && use&overlay.Reads != 0 {
		b.readIn = launch
	}
	b.announce(writes)
	return true
}

func (a *access) use() (use overlay.Use) {
	if a.reads || a.updates {
		use |= overlay.Reads
	}
	if a.writes {
		use |= overlay.Writes
	}
	return use
}

// stages reports whether a speculative access is a store to a buffer that the launch has written,
// but never read. Most kernels' results are such buffers.
func (w *warp) stages(a *access, b *Buffer) bool {
	return a.use() == overlay.Writes && b.readIn != w.device.launches && w.mayUseOverlay(b)
}

// stagePattern returns where the lanes of a store that stages must write instead.
func (w *warp) stagePattern(a *access, b *Buffer, at uint64, p *vector.Pattern) vector.Span {
	staged := w.overlay.Reserve(vector.Lanes * a.size)
	for _, s := range p.Stretches(a.size) {
		w.overlay.Stage(b.Data[at+uint64(p.Offsets[s.First]):][:s.Lanes*a.size], s.First*a.size)
	}
	return w.unit.Strided(a.size).At(staged, 0)
}

// openPrivately points some lanes' offsets into the overlay, and returns its bytes. A launch's first
// write to a buffer must be made in order, because other blocks are reading that buffer in place.
// So must the first read of one that it writes, because other blocks are staging their stores.
func (w *warp) openPrivately(a *access, b *Buffer, reached uint64) (data []byte, ok bool) {
	switch {
	case w.stages(a, b):
		data = w.overlay.Reserve(uint64(w.warpSize) * a.size)
		for lane := range vector.Each(reached) {
			w.overlay.Stage(b.Data[w.offsets[lane]:][:a.size], uint64(lane)*a.size)
			w.offsets[lane] = uint64(lane) * a.size
		}
	case b.readIn == w.device.launches && w.mayUseOverlay(b):
		data = w.overlay.Redirect(b.Data, w.offsets[:], reached, a.size, a.use())
	}
	if data == nil {
		w.abort()
	}
	return data, data != nil
}

func (w *warp) mayUseOverlay(b *Buffer) bool {
	return b.writtenIn == w.device.launches && w.overlay.Bytes() < maxOverlayBytes
}

// deferAtomic leaves an atomic, whose results nobody uses, for the block's commit. It reports false,
// and does nothing, unless all lanes are within one buffer.
func (w *warp) deferAtomic(a *access, active uint64, operands []row, update func(cell []byte, operand uint64)) bool {
	w.computePointers(a)
	var r region
	w.findRegion(&r, a, w.pointers[lowest(active)])
	if r.buffer == nil || w.task.skipped || w.within(a, &r, active) != active {
		return false
	}
	size, ok := a.size/uint64(len(operands)), r.buffer.readIn == w.device.launches && w.mayUseOverlay(r.buffer)
	for lane := range vector.Each(active) {
		r.buffer.Fill(int64(w.offsets[lane]), int64(a.size))
		for i, operand := range operands {
			ok = ok && w.overlay.Defer(r.data, w.offsets[lane]+uint64(i)*size, size, w.frame.get(operand, lane), update)
		}
	}
	if !ok {
		w.abort()
	} else if w.log != nil {
		w.recordPointers(&r, active)
		w.recordLanes()
	}
	return true
}
