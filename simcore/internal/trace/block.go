package trace

// WarpWork is what one warp executes.
type WarpWork struct {
	// Path holds indices into Trace.Ops. The warp ends at the first 0.
	Path []uint32
	// Stream holds the operands of its accesses and barriers, in the order of Path.
	Stream []uint32
}

// BlockReader reads the blocks of traces. Its zero value is ready for use, and
// reading allocates nothing once it is warm.
type BlockReader struct {
	warps    []WarpWork
	accesses []Access
}

// Read returns the work of each warp of the block with the given index in a
// launch's grid. The result is valid until the next Read, and must not be changed.
func (r *BlockReader) Read(t *Trace, l *Launch, index int) []WarpWork {
	r.warps = r.warps[:0]
	for _, w := range l.BlockWarps(index) {
		r.warps = append(r.warps, WarpWork{Path: t.Paths[w.Path:], Stream: t.Stream[w.Stream:]})
	}
	for len(r.warps) < l.WarpsPerBlock {
		r.warps = append(r.warps, WarpWork{Path: t.Paths[:1]})
	}
	return r.warps
}

// Loop is a steady loop of a block: its warps run the same instructions with the same headers in
// every trip, and each access moves on by a fixed number of lines.
type Loop struct {
	Trips        int
	Instructions int64 // of one trip, over all warps
}

// Loops returns the steady loops that the trace knows a block to have, in the order in which they
// run. None lies within another. The result must not be changed.
func (t *Trace) Loops(l *Launch, index int) []Loop { return nil }

// ReadPart is Read for a shortened block, in which the i-th of its Loops ends after keep[i] trips.
// Barriers still match, and what follows a loop is unchanged. A loop that keep lacks is read whole.
func (r *BlockReader) ReadPart(t *Trace, l *Launch, index int, keep []int) []WarpWork {
	return r.Read(t, l, index)
}

// Access is one line of an access to global, constant or texture memory.
type Access struct {
	Line     Line
	Header   Header
	Op       uint32 // index into Trace.Ops, for the class, the space and the instruction
	Warp     uint32
	Position int64 // instructions before it in the warp's path
}

// Accesses returns what ReadPart would show of a block's accesses to global, constant and texture
// memory, one warp after another. It takes no time over other instructions. The result is valid
// until the next call.
func (r *BlockReader) Accesses(t *Trace, l *Launch, index int, keep []int) []Access {
	r.accesses = r.accesses[:0]
	for i, w := range l.BlockWarps(index) {
		stream := t.Stream[w.Stream:]
		for _, site := range t.Sites[w.Sites:] {
			if site.Op == 0 {
				break
			}
			header := Header(stream[site.Skip])
			stream = stream[site.Skip+1:]
			if t.Ops[site.Op].Space != Local {
				for _, line := range stream[:header.Lines()] {
					r.accesses = append(r.accesses, Access{Line(line), header, site.Op, uint32(i), int64(site.Position)})
				}
			}
			stream = stream[header.Lines():]
		}
	}
	return r.accesses
}
