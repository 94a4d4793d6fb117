package policy

// leastRecentlyUsed evicts the line that has gone longest without a use.
type leastRecentlyUsed struct {
	ways   int
	uses   int64
	usedAt []int64 // by slot, uses at its latest
}

func newLeastRecentlyUsed(Params) Replacer { return new(leastRecentlyUsed) }

func (p *leastRecentlyUsed) Reset(sets, ways int) {
	p.ways, p.usedAt = ways, resize(p.usedAt, sets*ways)
}

func (p *leastRecentlyUsed) Fill(slot int, _ uint32) { p.Hit(slot) }

func (p *leastRecentlyUsed) Hit(slot int) {
	p.uses++
	p.usedAt[slot] = p.uses
}

func (p *leastRecentlyUsed) Victim(set int) (oldest int) {
	usedAt := p.usedAt[set*p.ways:][:p.ways]
	for way, at := range usedAt {
		if at < usedAt[oldest] {
			oldest = way
		}
	}
	return oldest
}
