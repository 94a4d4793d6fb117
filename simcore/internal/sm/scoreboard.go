package sm

import (
	"math/bits"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// A moment is a cycle with a WarpStall in its low bits, so that one maximum finds
// both when an instruction is ready and what it waited for.
type moment int64

const (
	reasonBits = 4
	reasonMask = 1<<reasonBits - 1
)

func at(cycle int64, reason WarpStall) moment { return moment(cycle<<reasonBits) | moment(reason) }

func (m moment) cycle() int64      { return int64(m >> reasonBits) }
func (m moment) reason() WarpStall { return WarpStall(m & reasonMask) }

// scoreboard holds the write-back of each of a warp's results in flight. The trace
// has already turned registers into its slots; slot 0 is always ready.
type scoreboard [trace.Slots]moment

// post records when an op's result is written back.
func (b *scoreboard) post(o *action, writeBack moment) { b[o.post%trace.Slots] = writeBack }

// firstWaits returns when the results that an op lists in its waits are ready.
func (b *scoreboard) firstWaits(o *readiness) moment {
	return max(b[o.waits[0]%trace.Slots], b[o.waits[1]%trace.Slots])
}

// waitFor returns the write-back of the instruction just before an op, if the op needs
// its result, and otherwise 0. That is quicker than reading it from the scoreboard.
func (o *readiness) waitFor(writeBack moment) moment { return writeBack & moment(o.chained) }

// allWaits returns when the results in a mask of slots are ready.
func (b *scoreboard) allWaits(slots uint64) (ready moment) {
	for ; slots != 0; slots &= slots - 1 {
		ready = max(ready, b[bits.TrailingZeros64(slots)%trace.Slots])
	}
	return ready
}
