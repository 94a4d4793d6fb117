// Package overlay lets a thread block run speculatively, on a private view of memory.
//
// The block's writes stay in the overlay, and the overlay remembers what the block read. When the
// blocks before it have had their effect on memory, [Overlay.Valid] tells whether it read the same
// bytes as it would have by waiting for them. If so, [Overlay.Commit] makes its writes.
package overlay

import (
	"bytes"
	"math/bits"
	"slices"
	"unsafe"
)

// lineBytes is the size of the pieces that are copied. A mask has a bit for each of their bytes.
const lineBytes = 64

// Use is what an access does.
type Use uint8

// The uses. They may be combined.
const (
	Reads Use = 1 << iota
	Writes
)

// Overlay is one block's private view. The zero value is empty and ready for use. Overlays may be
// used at the same time while nobody writes to the memory beneath them.
type Overlay struct {
	lines    []line
	data     []byte          // the block's view of each line
	index    map[*byte]int32 // of lines, by the first byte of their homes
	updates  []update
	stores   []store
	staged   []byte // the bytes of the stores
	reserved int    // where the latest room starts in staged
}

// line is a piece of memory that the block has reached.
type line struct {
	home          []byte
	read, written uint64 // bytes; one counts as read only if that was before any write to it
	fetched       bool   // seen is set, and so are the unwritten bytes of the block's view
	updated       bool   // only by Defer
	seen          [lineBytes]byte
}

// update is a deferred change of a number in memory.
type update struct {
	cell    []byte
	apply   func(cell []byte, operand uint64)
	operand uint64
}

// store is a write of neighbouring lanes, to memory that the block does not read.
type store struct {
	home []byte
	at   int // in Overlay.staged
}

// Reserve returns room for the bytes of an access that will be staged, valid until the next call.
func (o *Overlay) Reserve(size uint64) []byte {
	o.reserved = len(o.staged)
	o.staged = slices.Grow(o.staged, int(size))[:o.reserved+int(size)]
	return o.staged[o.reserved:]
}

// Stage has CommitStaged fill some memory from an offset in the latest room. It serves for memory
// that the block uses in no other way, and needs neither a copy of it nor an index.
func (o *Overlay) Stage(home []byte, offset uint64) {
	o.stores = append(o.stores, store{home, o.reserved + int(offset)})
}

// Redirect changes the offsets of some lanes, each the start of size bytes of memory, to offsets in
// the bytes that it returns, which are valid until the next call. It returns nil if it cannot serve
// the access, and the overlay is then of no more use.
func (o *Overlay) Redirect(memory []byte, offsets []uint64, lanes, size uint64, use Use) []byte {
	for lanes != 0 {
		// Neighbouring lanes usually share a line.
		start := offsets[bits.TrailingZeros64(lanes)] &^ (lineBytes - 1)
		i := o.find(memory, start)
		var mask uint64
		for ; lanes != 0; lanes &= lanes - 1 {
			offset := &offsets[bits.TrailingZeros64(lanes)]
			at := *offset - start
			if at >= lineBytes {
				break
			}
			if at+size > lineBytes {
				return nil
			}
			mask |= (1<<size - 1) << at
			*offset = uint64(i)*lineBytes + at
		}
		if !o.note(i, mask, use) {
			return nil
		}
	}
	return o.data
}

func (o *Overlay) note(i int32, mask uint64, use Use) bool {
	l := &o.lines[i]
	if use&Reads != 0 {
		if l.read |= mask &^ l.written; !l.fetched {
			copy(l.seen[:], l.home)
			copyMasked(o.data[i*lineBytes:], l.seen[:], ^l.written)
			l.fetched = true
		}
	}
	if use&Writes != 0 {
		l.written |= mask
	}
	return !l.updated
}

// Defer has Commit apply a change to some bytes whose value the block never uses, such as a sum
// that all blocks add to. Blocks that share such bytes then do not conflict. It reports false if the
// block has read or written near them, and the overlay is then of no more use.
func (o *Overlay) Defer(memory []byte, offset, size, operand uint64, apply func(cell []byte, operand uint64)) bool {
	i := o.find(memory, offset&^(lineBytes-1))
	l := &o.lines[i]
	l.updated = true
	o.updates = append(o.updates, update{memory[offset:][:size], apply, operand})
	return l.read|l.written == 0 && offset%lineBytes+size <= lineBytes
}

// find returns the index of the line at an offset in memory, and adds the line if it is new.
func (o *Overlay) find(memory []byte, start uint64) int32 {
	home := memory[start:min(start+lineBytes, uint64(len(memory)))]
	i, known := o.index[&home[0]]
	if !known {
		if o.index == nil {
			o.index = map[*byte]int32{}
		}
		i = int32(len(o.lines))
		o.index[&home[0]] = i
		o.lines, o.data = append(o.lines, line{home: home}), append(o.data, make([]byte, lineBytes)...)
	}
	return i
}

// Valid reports whether memory still holds every byte that the block read.
func (o *Overlay) Valid() bool {
	for i := range o.lines {
		l := &o.lines[i]
		if l.read == 0 || bytes.Equal(l.home, l.seen[:len(l.home)]) {
			continue
		}
		for at, now := range l.home {
			if l.read>>at&1 != 0 && now != l.seen[at] {
				return false
			}
		}
	}
	return true
}

// Commit makes the block's writes but for the staged ones, and then its deferred changes in their order.
func (o *Overlay) Commit() {
	for i := range o.lines {
		copyMasked(o.lines[i].home, o.data[i*lineBytes:], o.lines[i].written)
	}
	for _, u := range o.updates {
		u.apply(u.cell, u.operand)
	}
}

// CommitStaged makes the staged writes. Other overlays may be in use meanwhile, if they too only
// stage writes to that memory.
func (o *Overlay) CommitStaged() {
	for _, s := range o.stores {
		copy(s.home, o.staged[s.at:])
	}
}

// Reset empties the overlay, and keeps its memory.
func (o *Overlay) Reset() {
	o.lines, o.data, o.updates, o.stores, o.staged = o.lines[:0], o.data[:0], o.updates[:0], o.stores[:0], o.staged[:0]
	clear(o.index)
}

// Bytes returns roughly the memory in use.
func (o *Overlay) Bytes() int {
	return len(o.lines)*int(unsafe.Sizeof(line{})) + len(o.data) + len(o.updates)*int(unsafe.Sizeof(update{})) +
		len(o.stores)*int(unsafe.Sizeof(store{})) + len(o.staged)
}

// copyMasked copies each run of bytes whose bits are set.
func copyMasked(to, from []byte, mask uint64) {
	for mask != 0 {
		start := bits.TrailingZeros64(mask)
		end := start + bits.TrailingZeros64(^(mask >> start))
		copy(to[start:end], from[start:end])
		mask &^= 1<<end - 1
	}
}
