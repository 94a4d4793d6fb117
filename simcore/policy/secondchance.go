package policy

// secondChance goes round the ways of a set, and evicts the first line that has
// had no hit since it was last passed. It comes close to LRU with one bit a line.
type secondChance struct {
	ways int
	used []bool   // by slot
	next []uint16 // by set, the way to look at first
}

func newSecondChance(Params) Replacer { return new(secondChance) }

func (p *secondChance) Reset(sets, ways int) {
	p.ways, p.used, p.next = ways, resize(p.used, sets*ways), resize(p.next, sets)
	clear(p.next)
}

func (p *secondChance) Fill(slot int, _ uint32) { p.used[slot] = false }

func (p *secondChance) Hit(slot int) { p.used[slot] = true }

func (p *secondChance) Victim(set int) int {
	used, next := p.used[set*p.ways:][:p.ways], int(p.next[set])
	for {
		way := next
		if next++; next == p.ways {
			next = 0
		}
		if !used[way] {
			p.next[set] = uint16(next)
			return way
		}
		used[way] = false
	}
}
