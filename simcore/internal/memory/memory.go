// Package memory times the memory accesses of one SM: its banks and L1, and its
// share of the chip's L2 and DRAM.
//
// It has no events of its own. Accesses reach it in the order in which they are
// served, and each reserves, level by level, the next free time of whatever it
// needs. So an access's completion is known as soon as it issues, and waiting
// for memory costs the simulator nothing.
package memory

import (
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// Bandwidths are kept as times in ticks, since a sector takes a fraction of a cycle.
const (
	tickBits = 16
	// TicksPerCycle is the unit of Params' sector times.
	TicksPerCycle = 1 << tickBits
)

// Params describes the memory system. Times are in cycles unless they are named ticks.
type Params struct {
	Queue      int // accesses that can be waiting for the banks or in them
	BankCycles int64

	SharedLatency, SharedAtomicCycles int64
	ConstantLatency, TextureLatency   int64
	TexturePasses                     int64 // the fewest that a texture fetch takes
	PerfectConstants                  bool

	L1Latency      int64
	L1CachesGlobal bool
	MissRegisters  int
	MissQueue      int64
	StoreQueue     int

	L2Lines                 int64
	L2Ways                  int // 0 if the trace has no data that blocks share
	L2Latency, L2FarLatency int64
	AtomicCycles            int64
	EagerWriteBack          bool
	PortTicks, L2Ticks      int64 // a sector's time in the SM's port, and in the whole chip's L2

	DRAMLatency               int64
	RowCycles, RowInterval    int64
	DRAMChannels, DRAMQueue   int
	ReadTicks, TurnWriteTicks int64 // a sector's time on the whole chip's bus; the second for a write after a read
}

// Stage holds what depends on the launches that are running.
type Stage struct {
	ActiveSMs      int
	ResidentBlocks int // of the chip
	L1Lines        int
}

// Counters tally the SM's traffic, under the indices below.
type Counters [counterCount]int64

// The counters. DRAM traffic is in ticks of a sector, as SMs split the sectors
// that they share. The last three are times busy.
const (
	SharedAccesses = iota
	SharedPasses
	SharedConflicts
	L1Accesses
	L1Passes
	L2Sectors
	DRAMReads
	DRAMWrites
	BankCycles
	LinkTicks
	DRAMTicks
	counterCount
)

// Route is the way that an access takes.
type Route uint8

// The routes. Those from Load on go through the caches.
const (
	SharedAccess Route = iota
	Load
	LoadPastL1
	LoadLocal
	LoadConstant
	LoadTexture
	Store
	StoreLocal
	Atomic
)

// RouteOf returns the route of an op that accesses memory.
func (p *Params) RouteOf(op *trace.Op, bypassL1 bool) Route {
	switch {
	case op.Space == trace.Shared:
		return SharedAccess
	case op.Space == trace.Local && op.Class == trace.Load:
		return LoadLocal
	case op.Space == trace.Local:
		return StoreLocal
	case op.Class == trace.Store:
		return Store
	case op.Class == trace.Atomic:
		return Atomic
	case op.Space == trace.Constant:
		return LoadConstant
	case op.Space == trace.Texture:
		return LoadTexture
	case bypassL1 || !p.L1CachesGlobal:
		return LoadPastL1
	default:
		return Load
	}
}

// System is the state of the memory system. Reset makes it ready for use.
type System struct {
	Counters Counters
	params   Params
	stage    Stage
	trace    *trace.Trace

	l1, l2    cache // each warp slot's local memory follows the global lines
	early     earlyCleaning
	survival  survival
	near      int64   // weight of the lines that have entered L2's near half
	nearSince []int64 // by line, near when it entered; kept only if L2 is split

	bankFree            int64
	queue               [256]int64 // when each of the latest accesses leaves the banks
	served              uint8
	misses, stores      window
	linkFree, linkTicks int64
	dram                dram
}

// Reset empties the caches and queues, and keeps their storage.
func (m *System) Reset(p *Params, t *trace.Trace, warpSlots int) {
	count := t.Lines + warpSlots*t.LocalLines
	m.l1.reset(count)
	m.l2.reset(count)
	if p.L2FarLatency > 0 && count > len(m.nearSince) {
		m.nearSince = make([]int64, count)
	}
	m.Counters, m.params, m.trace = Counters{}, *p, t
	m.l2.capacity = p.L2Lines * weightUnit
	m.l2.reserve(min(p.L2Lines, int64(count)))
	if p.L2Ways > 0 {
		m.survival = newSurvival(p.L2Lines, p.L2Ways)
	}
	m.near, m.bankFree, m.linkFree = 0, 0, 0
	m.dram.channels, m.dram.banks = [MaxChannels]channel{}, [banks]bank{}
}

// Release drops the reference to the trace.
func (m *System) Release() { m.trace = nil }

// Begin starts a stage. The caches stay warm.
func (m *System) Begin(s Stage) {
	p, sms := &m.params, int64(s.ActiveSMs)
	if s.ActiveSMs < m.stage.ActiveSMs {
		// The lines that the now idle SMs brought into L2 no longer compete with this one's.
		m.l2.lighten(uint32(sms * weightUnit))
	}
	m.stage, m.early = s, earlyCleaning{}
	m.l1.capacity = int64(s.L1Lines)
	m.shrinkL1(0)
	m.l1.reserve(min(m.l1.capacity, int64(len(m.l1.entries))))
	m.linkTicks = max(p.PortTicks, p.L2Ticks*sms)
	m.queue = [256]int64{}
	m.misses.reset(p.MissRegisters)
	m.stores.reset(p.StoreQueue)
	m.dram.queue.reset(max(p.DRAMQueue/s.ActiveSMs, trace.SectorsPerLine))
}

// Idle returns the cycle by which DRAM has done all that it was given.
func (m *System) Idle() int64 {
	var ticks int64
	for _, c := range m.dram.channels[:m.params.DRAMChannels] {
		ticks = max(ticks, c.free)
	}
	return (ticks + TicksPerCycle - 1) >> tickBits
}

// Access serves the access whose words start a
// stream, for the warp in slot, no earlier than now. It returns the cycle at
// which a loaded value can be used or a store is acknowledged, the cycle from
// which the queue takes another access, and how many words it had.
func (m *System) Access(route Route, now int64, stream []uint32, slot int) (done, room int64, words int) {
	p, word := &m.params, stream[0]
	if route == SharedAccess {
		header := trace.Header(word)
		m.Counters[SharedAccesses]++
		m.Counters[SharedPasses] += header.Passes()
		m.Counters[SharedConflicts] += header.Conflicts()
		room = m.holdBanks(max(now, m.bankFree), header.Passes()*p.BankCycles+header.Collisions()*p.SharedAtomicCycles)
		return m.bankFree - p.BankCycles + p.SharedLatency, room, 1
	}

	header := trace.Header(word)
	r := request{at: max(now, m.bankFree)}
	words = 1 + header.Lines()
	passes, latency := header.Passes(), p.L1Latency
	if route == Load {
		done = m.load(&r, stream[1:words])
	} else {
		if route == LoadTexture {
			passes = max(passes, p.TexturePasses)
		}
		if route == LoadLocal || route == StoreLocal {
			r.base = uint32(m.trace.Lines + slot*m.trace.LocalLines)
		}
		done, latency = m.serve(&r, route, stream[1:words], header.Collisions())
	}
	m.Counters[L1Accesses]++
	m.Counters[L1Passes] += passes
	room = m.holdBanks(r.at, passes*p.BankCycles) // r.at is later if the access stalled on a full queue
	return max(done, m.bankFree-p.BankCycles+latency), room, words
}

// holdBanks gives an access the banks, and returns the cycle from which their queue takes another.
func (m *System) holdBanks(start, cycles int64) (room int64) {
	m.Counters[BankCycles] += cycles
	m.bankFree = start + cycles
	m.queue[m.served] = m.bankFree
	m.served++
	return m.queue[m.served-uint8(m.params.Queue)]
}

// request is an access on its way through the caches.
type request struct {
	at   int64  // when its current line leaves L1
	base uint32 // added to its line numbers
}

// serve takes any route through the caches but Load. It returns when the last
// of the lines is done, and the latency of a hit.
func (m *System) serve(r *request, route Route, words []uint32, collisions int64) (done, latency int64) {
	p := &m.params
	switch route {
	case LoadLocal:
		return m.load(r, words), p.L1Latency
	case LoadTexture:
		// The texture pipeline is longer than L1's on a miss too.
		return m.load(r, words) + max(p.TextureLatency-p.L1Latency, 0), p.TextureLatency
	case LoadConstant:
		if p.PerfectConstants {
			return 0, p.ConstantLatency
		}
		return m.load(r, words), p.ConstantLatency
	case Store, StoreLocal:
		return m.store(r, words, route == StoreLocal || p.L1CachesGlobal), 1
	case Atomic:
		return m.atomic(r, words, collisions*p.AtomicCycles), 1
	default:
		for _, word := range words {
			done = max(done, m.miss(r, trace.Line(word).Number(), trace.Line(word).Sectors()))
		}
		return done, 1
	}
}

// sectorCount counts the bits of a sector mask, from a table with a digit for each.
func sectorCount(mask uint8) int64 { return 0x4332322132212110 >> (mask % 16 * 4) & 7 }
