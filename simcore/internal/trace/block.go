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
	warps []WarpWork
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
