package sm

import "github.com/smfarm/smfarm/simcore/internal/trace"

// MaxRegisterBanks is the most banks of a scheduler's register file.
const MaxRegisterBanks = 16

// RegisterFile describes a scheduler's general registers. Register n lies in bank n mod Banks.
type RegisterFile struct {
	Banks      int // 0 if reads never conflict
	Ports      int // registers that a bank gives in a cycle
	ReuseCache bool
}

// readCycles returns how long the busiest bank takes to give an instruction its operands.
// A register that is named twice is read once.
//
// An instruction holds its pipeline for at least that long. Its latency does not change, as that
// has room for the slowest read. So conflicts are resolved when a trace is decoded, and not as it runs.
func (f *RegisterFile) readCycles(sources *trace.Sources) int64 {
	if f.Banks == 0 {
		return 0
	}
	var reads [MaxRegisterBanks]int
	var read [256]bool
	var most int
	for _, source := range sources {
		if f.ReuseCache && source.Reused {
			continue
		}
		for i := range source.Count {
			if register := source.Register + i; !read[register] {
				bank := int(register) % f.Banks
				read[register] = true
				reads[bank]++
				most = max(most, reads[bank])
			}
		}
	}
	return int64((most + f.Ports - 1) / f.Ports)
}
