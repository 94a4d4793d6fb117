package chip

import (
	"github.com/smfarm/smfarm/simcore/internal/memory"
	"github.com/smfarm/smfarm/simcore/internal/sm"
)

// Timing is the outcome of a simulation.
type Timing struct {
	Totals
	Estimated bool
	// LaunchCycles holds the time of each launch, from the end of the stage before.
	LaunchCycles []int64
}

// Totals are the counts that add up over stages.
type Totals struct {
	Cycles int64

	// These are of the SM that finishes its stage last.
	sm.Counters
	Instructions, ThreadInstructions int64
	Own                              memory.Counters

	// These are of the chip, for one copy of the workload.
	Traffic                   memory.Counters
	SMCycles                  int64 // in which an SM had blocks, summed over the SMs
	BusiestSlice, BusiestLine int64 // ticks for which one slice of L2 was held, and one line by atomics
}

// combine sets each count to f of the same count in a and in b.
func (t *Totals) combine(a, b *Totals, f func(a, b int64) int64) {
	each := func(into, a, b []int64) {
		for i := range into {
			into[i] = f(a[i], b[i])
		}
	}
	t.Cycles, t.ResidentCycles = f(a.Cycles, b.Cycles), f(a.ResidentCycles, b.ResidentCycles)
	t.Instructions, t.ThreadInstructions = f(a.Instructions, b.Instructions), f(a.ThreadInstructions, b.ThreadInstructions)
	t.SMCycles, t.CopyTicks = f(a.SMCycles, b.SMCycles), f(a.CopyTicks, b.CopyTicks)
	t.BusiestSlice, t.BusiestLine = f(a.BusiestSlice, b.BusiestSlice), f(a.BusiestLine, b.BusiestLine)
	each(t.Stalls[:], a.Stalls[:], b.Stalls[:])
	each(t.WarpStalls[:], a.WarpStalls[:], b.WarpStalls[:])
	each(t.Busy[:], a.Busy[:], b.Busy[:])
	each(t.Own[:], a.Own[:], b.Own[:])
	each(t.Traffic[:], a.Traffic[:], b.Traffic[:])
}

func (t *Totals) add(other *Totals) { t.combine(t, other, func(a, b int64) int64 { return a + b }) }

func (t *Totals) subtract(other *Totals) {
	t.combine(t, other, func(a, b int64) int64 { return a - b })
}

// addIdle adds cycles in which no SM has a block.
func (t *Totals) addIdle(cycles int64, schedulers int) {
	t.Cycles += cycles
	t.Stalls[sm.StallIdle] += cycles * int64(schedulers)
}
