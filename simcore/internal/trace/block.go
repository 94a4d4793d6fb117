package trace

import "slices"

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
	lengths  []int64 // of the warps of the latest Accesses
	offsets  []int64
	stream   []uint32
	sites    siteReader

	// The paths of the latest template, which its other blocks share.
	paths    []uint32
	template *Template
	keep     []int
}

// Read returns the work of each warp of the block with the given index in a
// launch's grid. The result is valid until the next Read, and must not be changed.
func (r *BlockReader) Read(t *Trace, l *Launch, index int) []WarpWork {
	return r.ReadPart(t, l, index, nil)
}

// Loop is a steady loop of a block: its warps run the same instructions with the same headers in
// every trip, and each access moves on by a fixed number of lines.
type Loop struct {
	Trips        int
	Instructions int64 // of one trip, over all warps
}

// Loops returns the steady loops that the trace knows a block to have. None lies within another,
// and blocks of one kind have the same. The result must not be changed.
func (t *Trace) Loops(l *Launch, index int) []Loop {
	if template := l.template(index); template != nil {
		return template.Loops
	}
	return nil
}

// ReadPart is Read for a shortened block, in which the i-th of its Loops ends after keep[i] trips.
// Barriers still match, and what follows a loop is unchanged. A loop that keep lacks is read whole.
func (r *BlockReader) ReadPart(t *Trace, l *Launch, index int, keep []int) []WarpWork {
	if template := l.template(index); template != nil {
		if template != r.template || !slices.Equal(keep, r.keep) {
			r.expandPaths(t, template, keep)
		}
		r.offsets = template.offsets(r.offsets[:0], Position(index, l.Grid))
		r.expandStreams(t, template, keep)
		return r.warps
	}
	r.warps, r.template = r.warps[:0], nil
	for _, w := range l.BlockWarps(index) {
		r.warps = append(r.warps, WarpWork{Path: t.Paths[w.Path:], Stream: t.Stream[w.Stream:]})
	}
	for len(r.warps) < l.WarpsPerBlock {
		r.warps = append(r.warps, WarpWork{Path: t.Paths[:1]})
	}
	return r.warps
}

func (r *BlockReader) expandPaths(t *Trace, template *Template, keep []int) {
	r.template, r.keep = template, append(r.keep[:0], keep...)
	r.warps, r.paths = r.warps[:0], r.paths[:0]
	samePath := func(a, b Piece) bool {
		return template.trips(&a, keep) == template.trips(&b, keep) && a.Cycle == b.Cycle && slices.Equal(a.Paths, b.Paths)
	}
	for i, pieces := range template.Warps {
		var path []uint32
		switch {
		case len(pieces) == 1 && pieces[0].Trips == 1:
			path = t.Paths[pieces[0].Paths[0]:]
		case i > 0 && slices.EqualFunc(pieces, template.Warps[i-1], samePath):
			path = r.warps[i-1].Path
		default:
			start := len(r.paths)
			for j := range pieces {
				p := &pieces[j]
				r.paths = slices.Grow(r.paths, template.trips(p, keep)*int(p.Length)+1)
				for trip := range template.trips(p, keep) {
					r.paths = append(r.paths, t.Paths[p.path(trip):][:p.Length]...)
				}
			}
			r.paths = append(r.paths, 0)
			path = r.paths[start:]
		}
		r.warps = append(r.warps, WarpWork{Path: path})
	}
}

func (r *BlockReader) expandStreams(t *Trace, template *Template, keep []int) {
	words := 0
	for _, pieces := range template.Warps {
		for j := range pieces {
			words += template.trips(&pieces[j], keep) * int(pieces[j].Words)
		}
	}
	r.stream = slices.Grow(r.stream[:0], words)[:words]
	rest := r.stream
	for i, pieces := range template.Warps {
		r.warps[i].Stream = rest
		for j := range pieces {
			p := &pieces[j]
			first, sites := t.Stream[p.Stream:][:p.Words], t.Sites[p.Sites:][:len(p.Motions)]
			for trip := range template.trips(p, keep) {
				copy(rest, first)
				at := 0
				for k, motion := range p.Motions {
					at += int(sites[k].Skip) + 1
					lines := rest[at:][:Header(first[at-1]).Lines()]
					at += len(lines)
					if p.Async && t.Ops[sites[k].Op].Class.IsBulk() {
						moveCopies(lines, motion.shift(r.offsets, trip))
					} else {
						moveLines(lines, motion.shift(r.offsets, trip))
					}
				}
				rest = rest[p.Words:]
			}
		}
	}
}

func moveLines(lines []uint32, shift uint32) {
	for ; len(lines) >= 4; lines = lines[4:] { // uncoalesced accesses are most of what a reader copies
		lines[0], lines[1], lines[2], lines[3] = lines[0]+shift, lines[1]+shift, lines[2]+shift, lines[3]+shift
	}
	for i := range lines {
		lines[i] += shift
	}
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
	r.accesses, r.lengths = r.accesses[:0], r.lengths[:0]
	template := l.template(index)
	if template == nil {
		for i, w := range l.BlockWarps(index) {
			length := r.sites.each(t, w.Sites, w.Stream, func(_ int, site Site, header Header, lines []uint32) {
				for _, line := range lines {
					r.accesses = append(r.accesses, Access{Line(line), header, site.Op, uint32(i), int64(site.Position)})
				}
			})
			r.lengths = append(r.lengths, length)
		}
		return r.accesses
	}
	r.offsets = template.offsets(r.offsets[:0], Position(index, l.Grid))
	for i, pieces := range template.Warps {
		var before int64
		for j := range pieces {
			p := &pieces[j]
			trips := template.trips(p, keep)
			for trip := 0; trip < trips && len(p.Motions) > 0; trip++ {
				r.sites.each(t, p.Sites, p.Stream, func(k int, site Site, header Header, lines []uint32) {
					shift, position := p.Motions[k].shift(r.offsets, trip), before+int64(trip)*int64(p.Length)+int64(site.Position)
					for _, line := range lines {
						r.accesses = append(r.accesses, Access{Line(line + shift), header, site.Op, uint32(i), position})
					}
				})
			}
			before += int64(trips) * int64(p.Length)
		}
		r.lengths = append(r.lengths, before)
	}
	return r.accesses
}

// PathLength returns the instructions of a warp that has an access in the latest result of Accesses.
func (r *BlockReader) PathLength(warp uint32) int64 { return r.lengths[warp] }

// siteReader lists the lines of accesses.
type siteReader struct {
	boxLines []uint32
}

// each visits the accesses of a stored path, but for those to shared and local memory, and returns its length.
func (r *siteReader) each(t *Trace, sites, stream uint32, visit func(number int, site Site, header Header, lines []uint32)) (length int64) {
	words := t.Stream[stream:]
	for number, site := range t.Sites[sites:] {
		if site.Op == 0 {
			return int64(site.Position)
		}
		header := Header(words[site.Skip])
		words = words[site.Skip+1:]
		switch op := &t.Ops[site.Op]; {
		case op.Space == Local || op.Space == Cluster:
		case op.Class.IsBulk():
			r.boxLines = r.boxLines[:0]
			for c := range Copies(words[:header.Lines()]) {
				r.boxLines = c.Box.AppendLines(r.boxLines)
			}
			visit(number, site, header, r.boxLines)
		default:
			visit(number, site, header, words[:header.Lines()])
		}
		words = words[header.Lines():]
	}
	return 0
}
