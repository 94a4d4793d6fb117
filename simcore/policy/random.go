package policy

import "math/rand/v2"

// randomVictim evicts any line, by the same series of draws in every simulation.
type randomVictim struct {
	ways  uint64
	draws rand.PCG
}

func newRandomVictim(Params) Replacer { return new(randomVictim) }

func (p *randomVictim) Reset(_, ways int) {
	p.ways = uint64(ways)
	p.draws.Seed(1, 1)
}

func (*randomVictim) Fill(int, uint32) {}

func (*randomVictim) Hit(int) {}

func (p *randomVictim) Victim(int) int { return int(p.draws.Uint64() % p.ways) }
