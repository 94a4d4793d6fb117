package trace

import "math/bits"

// signature is a hash of what makes a kind of block. A block with no instructions has the zero one.
type signature [2]uint64

func (s *signature) add(word uint64) {
	high, low := bits.Mul64(s[0]^word^0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9)
	s[0], s[1] = s[1]^high, low
}

// blockSummary gathers the counts and the signature of a block, a warp at a time.
type blockSummary struct {
	Counts
	signature signature
}

// addWarp adds a stored warp's path and what its stream holds. Its instructions are counted elsewhere.
func (s *blockSummary) addWarp(t *Trace, index int, w Warp) {
	if w.Path == 0 || t.Paths[w.Path] == 0 {
		return
	}
	s.signature.add(uint64(index)<<32 | uint64(w.Path))
	stream := t.Stream[w.Stream:]
	for _, site := range t.Sites[w.Sites:] {
		for _, word := range stream[:site.Skip] {
			s.signature.add(uint64(word))
			s.BankPasses += Header(word).Passes()
		}
		if site.Op == 0 {
			return
		}
		header := Header(stream[site.Skip])
		stream = stream[site.Skip+1:]
		s.signature.add(uint64(header))
		switch op, words := &t.Ops[site.Op], stream[:header.Lines()]; {
		case op.Class == MBarrier:
			for _, word := range words {
				s.signature.add(uint64(word))
			}
		case op.Class.IsBulk():
			s.addCopies(op.Class, words, t.Shape)
		default:
			s.addAccess(op, header, words)
		}
		stream = stream[header.Lines():]
	}
}

func (s *blockSummary) addCopies(class Class, words []uint32, shape Shape) {
	for c := range Copies(words) {
		s.signature.add(uint64(c.Bytes)<<32 | uint64(c.MBarrier)<<8 ^ uint64(c.Ranks))
		s.CopyBytes += int64(c.Bytes)
		// Which block's banks take a copy to other ranks depends on this block's own rank.
		if class != BulkPrefetch && (class != BulkLoad || c.Ranks == 0) {
			s.BankPasses += shape.SharedPasses(c.Bytes)
		}
		if class == BulkStore || class == BulkReduce {
			s.StoreSectors += c.Box.sectors()
		} else {
			s.LoadSectors += c.Box.sectors()
		}
	}
}

func (c *Counts) addAccess(op *Op, header Header, lines []uint32) {
	c.BankPasses += header.Passes()
	var sectors int64
	for _, line := range lines {
		sectors += Line(line).sectorCount()
	}
	switch {
	case !op.Space.isGlobal():
	case op.Class == Atomic:
		c.AtomicOps += int64(len(lines)) + header.Collisions()
	case op.Class == Store:
		c.StoreSectors += sectors
	default:
		c.LoadSectors += sectors
	}
}

// sitesOf returns where the sites of a stored path start, and stores them if that is still to do.
func (b *Builder) sitesOf(path uint32) uint32 {
	start, known := b.sites[path]
	if known {
		return start
	}
	t := &b.trace
	start = uint32(len(t.Sites))
	b.sites[path] = start
	var skip uint32
	for position, index := range t.Paths[path:] {
		switch op := &t.Ops[index]; {
		case op.Class == Barrier || op.Space == Shared:
			skip++
		case op.Class == End || op.Space != NoSpace:
			t.Sites = append(t.Sites, Site{Op: index, Position: uint32(position), Skip: skip})
			skip = 0
		}
		if index == 0 {
			break
		}
	}
	return start
}

func (l *LaunchBuilder) internKind(s signature) uint32 {
	kind, known := l.kinds[s]
	if !known {
		kind = uint32(len(l.kinds))
		l.kinds[s] = kind
	}
	return kind
}

// numberKinds numbers the kinds by their first blocks, whatever the order in which those were added.
func (l *LaunchBuilder) numberKinds() {
	numbers := make([]uint32, len(l.kinds)) // counted from 1
	for i := range l.Blocks {
		kind := &l.Blocks[i].Kind
		if numbers[*kind] == 0 {
			l.Kinds++
			numbers[*kind] = uint32(l.Kinds)
		}
		*kind = numbers[*kind] - 1
	}
}
