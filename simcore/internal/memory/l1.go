package memory

import "github.com/smfarm/smfarm/simcore/internal/trace"

// L1 is the memory of one SM: its banks, its data cache, and its port to L2.
type L1 struct {
	Counters Counters
	// Serving is the access that is being served. The SM sets it, for an [Estimate].
	Serving Origin
	params  Params
	tags    cache
	below   Level

	// at is when the line that is being served leaves L1. Whatever it has to wait
	// for stalls the banks too.
	at                 int64
	portFree, linkFree int64 // ticks
	misses, stores     window

	local, localLines uint32 // where warp slot 0's local memory starts, and the lines of each slot
	banks             banks
}

// Origin says where an access comes from.
type Origin struct {
	Op       uint32 // index in the trace
	Slot     uint8  // of the warp
	Position int    // in the warp's path
}

// Reset readies the L1 for a simulation. Each warp slot has so many lines of local
// memory, one slot after another from a first line.
func (m *L1) Reset(p *Params, below Level, firstLocal, localLines uint32) {
	m.Counters, m.params, m.below, m.local, m.localLines = Counters{}, *p, below, firstLocal, localLines
}

// Begin starts a launch with an empty cache of so many lines. SMs do not keep their
// L1s coherent, so hardware invalidates them between launches.
func (m *L1) Begin(lines int) {
	m.tags.reset(lines, m.params.L1)
	m.banks, m.portFree, m.linkFree = banks{}, 0, 0
	m.misses.reset(m.params.MissRegisters)
	m.stores.reset(m.params.StoreQueue)
}

// Access serves the access whose words start a stream, for the warp in a slot, no
// earlier than now. It returns the cycle at which a loaded value can be used or a
// store is acknowledged, the cycle from which the queue takes another access, and
// how many words it had.
func (m *L1) Access(route Route, now int64, stream []uint32, slot int) (done, room int64, words int) {
	p, header := &m.params, trace.Header(stream[0])
	if route == SharedAccess {
		done, room = m.Shared(header, now)
		return done, room, 1
	}
	m.at = max(now, m.banks.free)
	lines, passes, latency := stream[1:1+header.Lines()], header.Passes(), p.L1Latency
	if route == Load {
		done = m.load(lines, 0)
	} else {
		if route == LoadTexture {
			passes = max(passes, p.TexturePasses)
		}
		done, latency = m.serve(route, lines, header.Collisions(), m.local+uint32(slot)*m.localLines)
	}
	m.Counters[L1Accesses]++
	m.Counters[L1Passes] += passes
	room = m.holdBanks(m.at, passes*p.BankCycles)
	return max(done, m.banks.free-p.BankCycles+latency+(passes-1)*p.PassLatency), room, 1 + len(lines)
}

// serve takes any route through the caches but Load. It returns when the last of
// the lines is done, and the latency of a hit.
func (m *L1) serve(route Route, lines []uint32, collisions int64, local uint32) (done, latency int64) {
	p := &m.params
	switch route {
	case LoadLocal:
		return m.load(lines, local), p.L1Latency
	case LoadTexture:
		// The texture pipeline is longer than L1's on a miss too.
		return m.load(lines, 0) + max(p.TextureLatency-p.L1Latency, 0), p.TextureLatency
	case LoadConstant:
		if p.PerfectConstants {
			return 0, p.ConstantLatency
		}
		return m.load(lines, 0), p.ConstantLatency
	case Store:
		return m.store(lines, 0, p.L1CachesGlobal), 1
	case StoreLocal:
		return m.store(lines, local, true), 1
	case Atomic:
		return m.atomic(lines, collisions), 1
	case Remote:
		return m.remote(lines), 1
	default:
		for _, word := range lines {
			done = max(done, m.miss(trace.Line(word).Number(), trace.Line(word).Sectors(), 0))
		}
		return done, 1
	}
}

// load reads lines, counted from base, and returns when the last fill that they need arrives.
func (m *L1) load(lines []uint32, base uint32) (done int64) {
	for _, word := range lines {
		line, wanted := base+trace.Line(word).Number(), trace.Line(word).Sectors()
		e, missing := m.tags.find(line), wanted
		if e != nil {
			m.tags.hit(e)
			if missing &^= e.sectors(); missing != wanted {
				done = max(done, e.ready())
			}
			if missing == 0 {
				continue
			}
		}
		arrives := m.miss(line, missing, 0)
		done = max(done, arrives)
		if e == nil && m.tags.ways > 0 {
			e = m.tags.insertInterleaved(line)
		}
		if e != nil {
			e.fill(missing, arrives)
		}
	}
	return done
}

// store writes lines through to L2, and returns when the last is acknowledged. It
// can allocate them in L1, without fetching.
func (m *L1) store(lines []uint32, base uint32, allocate bool) (done int64) {
	for _, word := range lines {
		line, sectors := base+trace.Line(word).Number(), trace.Line(word).Sectors()
		n := sectorCount(sectors)
		m.at = max(m.at, m.stores.room(int(n)))
		acknowledged := m.below.write(line, sectors, m.crossPort(n))
		m.stores.take(int(n), acknowledged)
		done = max(done, acknowledged)
		if allocate && m.tags.ways > 0 {
			m.tags.use(line).state |= state(sectors)
		}
	}
	return done
}

// atomic has L2 read and write lines, and drops L1's copies. Lanes on one address
// take turns, which are counted at the first line.
func (m *L1) atomic(lines []uint32, collisions int64) (done int64) {
	for _, word := range lines {
		line, sectors := trace.Line(word).Number(), trace.Line(word).Sectors()
		done, collisions = max(done, m.miss(line, sectors, 1+collisions)), 0
		if e := m.tags.find(line); e != nil {
			e.state &^= state(sectors)
		}
	}
	return done
}

// miss fetches sectors from L2, with an atomic operation if it has any turns. Each
// sector needs a miss register until it arrives.
func (m *L1) miss(line uint32, sectors uint8, turns int64) (arrives int64) {
	n := sectorCount(sectors)
	m.at = max(m.at, m.misses.room(int(n)))
	crossed := m.crossPort(n)
	var latency int64
	if turns == 0 {
		arrives, latency = m.below.read(line, sectors, m.at)
	} else {
		arrives, latency = m.below.atomic(line, sectors, m.at, turns)
	}
	arrives = max(arrives, crossed+latency)
	m.misses.take(int(n), arrives)
	return arrives
}

// FetchCode brings a line of instructions from L2 through the SM's port, and returns when it arrives.
func (m *L1) FetchCode(line uint32, now int64) (arrives int64) {
	m.Counters[L2Sectors] += trace.SectorsPerLine
	return max(m.usePort(trace.SectorsPerLine, now)+m.params.L2Latency, m.below.readCode(line, now))
}

// crossPort reserves the port for some sectors, and returns the cycle at which the
// last of them starts. L1 stalls until they are all in its miss queue.
func (m *L1) crossPort(sectors int64) int64 {
	p := &m.params
	m.portFree = max(m.portFree, m.at<<tickBits) + sectors*p.PortTicks
	m.at = max(m.at, (m.portFree-p.MissQueue*p.PortTicks)>>tickBits)
	m.Counters[L2Sectors] += sectors
	m.Counters[PortTicks] += sectors * p.PortTicks
	return (m.portFree - p.PortTicks) >> tickBits
}
