package memory

import "github.com/smfarm/smfarm/simcore/internal/trace"

// banks are the data arrays of shared memory and L1. They serve accesses in order,
// from a queue of limited size.
type banks struct {
	free   int64
	served uint8
	leaves [256]int64 // when each of the latest accesses leaves the queue
}

// holdBanks gives an access the banks, and returns the cycle from which their queue takes another.
func (m *L1) holdBanks(start, cycles int64) (room int64) {
	b := &m.banks
	m.Counters[BankCycles] += cycles
	b.free = start + cycles
	b.leaves[b.served] = b.free
	b.served++
	return b.leaves[b.served-uint8(m.params.Queue)]
}

// Shared serves an access to shared memory, no earlier than now. It returns the
// cycle at which it is done, and that from which the queue takes another access.
func (m *L1) Shared(header trace.Header, now int64) (done, room int64) {
	p := &m.params
	m.Counters[SharedAccesses]++
	m.Counters[SharedPasses] += header.Passes()
	m.Counters[SharedConflicts] += header.Conflicts()
	room = m.holdBanks(max(now, m.banks.free), header.Passes()*p.BankCycles+header.Collisions()*p.SharedAtomicCycles)
	return m.banks.free - p.BankCycles + p.SharedLatency + (header.Passes()-1)*p.PassLatency, room
}
