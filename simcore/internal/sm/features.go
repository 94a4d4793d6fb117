package sm

// features says which of the optional mechanisms an SM has. The generated loop has
// variants for the commonest sets, in which the tests for the others cost nothing.
type features uint8

const (
	operandCollectors features = 1 << iota
	fetchMisses                // the instruction cache is not perfect
	manyWarps                  // more than one track of the wheel holds
	dispatchDelay              // an issue interval above 1, or a cost for switching warps
	observing
)

func featuresOf(p *Params) (f features) {
	if p.Collectors > 0 {
		f |= operandCollectors
	}
	if p.ICacheLines > 0 {
		f |= fetchMisses
	}
	if p.positions()*p.Schedulers > groupSize {
		f |= manyWarps
	}
	if p.IssueInterval > 1 || p.SwitchCycles > 0 {
		f |= dispatchDelay
	}
	return f
}

func (m *SM) has(f features) bool { return m.features&f != 0 }
