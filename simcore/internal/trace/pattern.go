package trace

import "math/bits"

// pattern is the outcome of an earlier access, relative to its first lane's line.
// Most accesses repeat one a whole number of lines further on, which changes
// neither bank conflicts nor sectors, and comparing addresses is several times
// cheaper than working those out.
type pattern struct {
	space             Space
	size              uint64
	offsets           []uint64 // of the lanes
	touched           []touchedLine
	passes, conflicts int
}

const patternBits = 8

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
	p := &c.patterns[hash*0x9e3779b97f4a7c15>>(64-patternBits)]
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

func (p *pattern) matches(addresses []uint64, origin uint64) bool {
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
