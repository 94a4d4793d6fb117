package ptx

import (
	"testing"
	"time"
)

// SpeculateAtAnyCost keeps the host's speed from deciding how much of a test runs on several threads.
func SpeculateAtAnyCost(t *testing.T) {
	t.Helper()
	before := allowedDelay
	allowedDelay = time.Hour
	t.Cleanup(func() { allowedDelay = before })
}

// MakePlain takes the shortcuts out of an entry's code: it then executes one instruction and one
// lane at a time, and every register has storage of its own.
func MakePlain(e *Entry) {
	e.module.plain = true
	for _, source := range e.Functions {
		f := e.module.functions[source]
		for pc := range f.ops {
			f.ops[pc].vector, f.ops[pc].runLength = nil, 0
		}
		f.assignHomes()
	}
}

// SharedInstructions returns the warp instructions that speculators have contributed to the latest
// launch of each kernel that ended well.
func (d *Device) SharedInstructions() (total int64) {
	for _, m := range d.machines {
		total += m.contributed
	}
	return total
}
