package memory

import "github.com/smfarm/smfarm/simcore/internal/trace"

// load reads lines through L1, and returns when the last fill that they need arrives.
func (m *System) load(r *request, words []uint32) (done int64) {
	for _, word := range words {
		number := r.base + trace.Line(word).Number()
		e := &m.l1.entries[number]
		if missing := trace.Line(word).Sectors() &^ e.sectors(); missing != 0 {
			arrives := m.miss(r, number, missing)
			done = max(done, arrives)
			if m.allocateL1(number) {
				e.fill(missing, arrives)
			}
			if missing == trace.Line(word).Sectors() {
				continue
			}
		}
		*e |= used
		done = max(done, e.ready())
	}
	return done
}

// miss fetches sectors from L2. With no miss register free, all of L1 stalls.
func (m *System) miss(r *request, number uint32, sectors uint8) (arrives int64) {
	n := int(sectorCount(sectors))
	r.at = max(r.at, m.misses.room(n))
	arrives = m.read(r, number, sectors, 0)
	m.misses.take(n, arrives)
	return arrives
}

// store writes lines through to L2, and returns when the last is acknowledged.
// It allocates in L1 without fetching.
func (m *System) store(r *request, words []uint32, allocate bool) (done int64) {
	for _, word := range words {
		number, sectors := r.base+trace.Line(word).Number(), trace.Line(word).Sectors()
		n := int(sectorCount(sectors))
		r.at = max(r.at, m.stores.room(n))
		acknowledged := m.write(r, number, sectors)
		m.stores.take(n, acknowledged)
		done = max(done, acknowledged)
		if allocate && m.allocateL1(number) {
			m.l1.entries[number] |= entry(sectors)
		}
	}
	return done
}

// atomic reads and writes lines in L2, where lanes on one address take turns.
func (m *System) atomic(r *request, words []uint32, turns int64) (done int64) {
	for _, word := range words {
		number, sectors := trace.Line(word).Number(), trace.Line(word).Sectors()
		n := int(sectorCount(sectors))
		r.at = max(r.at, m.misses.room(n))
		arrives := m.read(r, number, sectors, turns)
		turns = 0
		m.soil(number, sectors, r.at, m.sharersOf(r, number).count)
		m.misses.take(n, arrives)
		m.l1.entries[number] &^= entry(sectors)
		done = max(done, arrives)
	}
	return done
}

// allocateL1 makes the line resident, and reports false if there is no L1.
func (m *System) allocateL1(number uint32) bool {
	e := &m.l1.entries[number]
	if *e&present != 0 {
		*e |= used
		return true
	}
	if m.l1.capacity == 0 {
		return false
	}
	m.shrinkL1(1)
	m.l1.push(resident{number, 1})
	*e = present
	return true
}

// shrinkL1 evicts lines until there is room for more.
func (m *System) shrinkL1(more int64) {
	for m.l1.held+more > m.l1.capacity {
		m.l1.entries[m.l1.popVictim().line] = 0
	}
}
