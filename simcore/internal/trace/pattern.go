package trace

import "math/bits"

// Pattern is where each of up to 32 lanes points, relative to a base address.
//
// Moving an access by whole cache lines changes neither its bank conflicts nor its sectors. So a
// pattern remembers the outcome for each place of the base within a line, and recording an access
// that has been seen before is a copy of a few words.
type Pattern struct {
	Active  uint32
	Offsets [32]int32
	// Transient marks a pattern that is about to change, and so remembers nothing.
	Transient bool

	outcomes *outcomes // the kind that was used last comes first
}

// outcomes is what a pattern remembers of one kind of access.
type outcomes struct {
	kind      AccessKind
	coalescer *coalescer
	start     [LineBytes]uint16 // in words, by the base's place in its line; 0 if unknown
	words     []uint32          // for each, a header and its lines as though the base were in line 0
	next      *outcomes
}

// AccessKind is all that coalescing depends on, besides addresses.
type AccessKind uint32

// KindOf returns the kind of an instruction's accesses, with no space yet.
func KindOf(inst *Inst) AccessKind {
	kind := AccessKind(inst.Bytes) << 8
	if inst.Class == Atomic {
		kind |= 1 << 16
	}
	return kind
}

// In returns the kind with a space, which must not be Local.
func (k AccessKind) In(space Space) AccessKind { return k | AccessKind(space) }

func (k AccessKind) space() Space { return Space(k) }

// Pattern is Addresses for lanes that follow a pattern. It returns the access's header.
func (l *Log) Pattern(inst int, kind AccessKind, base uint64, p *Pattern) Header {
	place := base % LineBytes
	if kind.space() == Shared { // a move by whole words only renames the banks
		place %= wordBytes
	}
	o := p.outcomes
	if o == nil || o.kind != kind || o.coalescer != l.coalescer || o.start[place] == 0 {
		if p.Transient {
			at := len(l.words)
			l.Addresses(inst, kind.space(), uint64(p.Active), l.coalescer.addressesOf(base, p))
			return Header(l.words[at])
		}
		if o = p.outcomesOf(kind, l.coalescer); o.start[place] == 0 {
			o.learn(place, base, &l.launch.kernel.source[inst], p)
		}
	}
	start := int(o.start[place])
	header := o.words[start]
	l.words = append(l.words, header)
	l.mark(inst, kind.space())
	for i := range Header(header).Lines() {
		l.words = append(l.words, o.words[start+1+i]+lineWordOf(base))
	}
	return Header(header)
}

// Shared is Pattern for an access to shared memory whose header is known: one that had the same
// pattern and kind has returned it, and the bases differ by whole words.
func (l *Log) Shared(inst int, header Header) {
	l.words = append(l.words, uint32(header))
	l.mark(inst, Shared)
}

// lineWordOf returns the Line of an address, with no sectors.
func lineWordOf(address uint64) uint32 { return uint32(address/LineBytes) << SectorsPerLine }

// outcomesOf finds or adds the outcomes of a kind, and moves them to the front.
func (p *Pattern) outcomesOf(kind AccessKind, c *coalescer) *outcomes {
	link := &p.outcomes
	for *link != nil && ((*link).kind != kind || (*link).coalescer != c) {
		link = &(*link).next
	}
	o := *link
	if o == nil {
		o = &outcomes{kind: kind, coalescer: c, words: []uint32{0}}
	} else {
		*link = o.next
	}
	o.next, p.outcomes = p.outcomes, o
	return o
}

func (o *outcomes) learn(place, base uint64, inst *Inst, p *Pattern) {
	start := len(o.words)
	o.words = o.coalescer.encode(o.words, access{inst, o.kind.space(), uint64(p.Active), o.coalescer.addressesOf(base, p)})
	for i := start + 1; i < len(o.words); i++ {
		o.words[i] -= lineWordOf(base)
	}
	o.start[place] = uint16(start)
}

func (c *coalescer) addressesOf(base uint64, p *Pattern) []uint64 {
	for lane, offset := range &p.Offsets {
		c.addresses[lane] = base + uint64(offset)
	}
	return c.addresses[:]
}

// recentAccess is the outcome of an access that came as a list of addresses, relative to its first
// lane's line. Comparing addresses is several times cheaper than working the outcome out again.
type recentAccess struct {
	space             Space
	size              uint64
	offsets           []uint64 // of the lanes
	touched           []touchedLine
	passes, conflicts int
}

const recentBits = 8

// spread fills c.touched for an access to shared or global memory, and returns
// its trips through the banks.
func (c *coalescer) spread(a access, size uint64) (passes, conflicts int) {
	n := bits.Len64(a.active)
	if a.active != 1<<n-1 {
		return c.spreadAnew(a, size)
	}
	addresses := a.addresses[:n]
	line := addresses[0] / LineBytes
	origin := line * LineBytes
	hash := (addresses[0] - origin) + (addresses[n-1]-addresses[0])<<7 + size<<40 + uint64(a.space)<<48
	p := &c.recent[hash*0x9e3779b97f4a7c15>>(64-recentBits)]
	if p.space == a.space && p.size == size && p.matches(addresses, origin) {
		for _, t := range p.touched {
			c.touched = append(c.touched, touchedLine{t.line + line, t.sectors})
		}
		return p.passes, p.conflicts
	}

	p.space, p.size, p.offsets, p.touched = a.space, size, p.offsets[:0], p.touched[:0]
	p.passes, p.conflicts = c.spreadAnew(a, size)
	for _, address := range addresses {
		p.offsets = append(p.offsets, address-origin)
	}
	for _, t := range c.touched {
		p.touched = append(p.touched, touchedLine{t.line - line, t.sectors})
	}
	return p.passes, p.conflicts
}

func (p *recentAccess) matches(addresses []uint64, origin uint64) bool {
	if len(p.offsets) != len(addresses) {
		return false
	}
	var difference uint64
	for lane, offset := range p.offsets {
		difference |= addresses[lane] - origin - offset
	}
	return difference == 0
}

func (c *coalescer) spreadAnew(a access, size uint64) (passes, conflicts int) {
	if a.space == Shared {
		return c.bankPasses(a, size, wordBytes, uint64(c.shape.SharedBanks))
	}
	width := uint64(c.shape.L1BankBytes)
	c.touchLanes(a, size)
	return c.bankPasses(a, size, width, LineBytes/width)
}
