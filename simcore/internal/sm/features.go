package sm

import "math/bits"

// features says which of the optional mechanisms an SM has. The generated loop has
// variants for the common cases, in which the tests of these fields cost nothing.
type features struct {
	groups            int  // of each scheduler: 1, 2 or 4
	manyTracks        bool // one track of the wheel does not hold all warps
	operandCollectors bool
	fetchMisses       bool // the instruction cache is not perfect
	dispatchDelay     bool // an issue interval above 1, or a cost for switching warps
	observed          bool
}

func featuresOf(p *Params) features {
	return features{
		groups:            1 << bits.Len(uint(p.positions()-1)/groupSize),
		manyTracks:        p.positions()*p.Schedulers > groupSize,
		operandCollectors: p.Collectors > 0,
		fetchMisses:       p.ICacheLines > 0,
		dispatchDelay:     p.IssueInterval > 1 || p.SwitchCycles > 0,
	}
}
