// Package memory times memory accesses. Each SM has an [L1], with the banks that it
// shares with shared memory. Below all of them lie one [L2] and its DRAM.
//
// The package has no events of its own. An access reserves, level by level, the next
// free time of whatever it needs. So its completion is known as soon as it issues,
// and waiting for memory costs the simulator nothing.
package memory

import (
	"math"
	"math/bits"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// Bandwidths are kept as times in ticks, since a sector takes a fraction of a cycle.
const (
	tickBits = 16
	// TicksPerCycle is the unit of Params' sector times.
	TicksPerCycle = 1 << tickBits

	never = math.MaxInt64
)

// Params describes the memory system. Times are in cycles unless they are named ticks.
type Params struct {
	Queue      int // accesses that can be waiting for the banks or in them
	BankCycles int64
	// PassLatency is what each pass after the first adds to an access's latency, beyond its time in the banks.
	PassLatency int64

	SharedLatency, SharedAtomicCycles int64
	ConstantLatency, TextureLatency   int64
	TexturePasses                     int64 // the fewest that a texture fetch takes
	PerfectConstants                  bool

	L1             Associativity
	L1Latency      int64
	L1CachesGlobal bool
	MissRegisters  int
	MissQueue      int64
	StoreQueue     int
	PortTicks      int64 // a sector's time between an SM and L2

	LinkTicks     int64 // a sector's time between two SMs of a cluster
	RemoteLatency int64 // of another SM's shared memory, beyond that time

	L2                      Associativity
	L2Lines, L2Slices       int
	L2Latency, L2FarLatency int64
	L2Ticks, L2WriteTicks   int64 // a sector's time in L2 as a whole
	WriteHeader             int64 // sectors' worth of time that a write takes beyond its data
	FetchSectors            int   // that a miss in L2 reads together
	AtomicCycles            int64
	EagerWriteBack          bool

	DRAMLatency                 int64
	RowCycles, RowInterval      int64
	DRAMChannels, ChannelQueues int
	DRAMQueue                   int
	ReadTicks, TurnWriteTicks   int64 // a sector's time in DRAM as a whole; the second for a write after a read
}

// Associativity says how a cache places its lines.
type Associativity struct {
	Ways        int
	Replacement string // names one of policy.Replacers
}

// Counters tally traffic, under the indices below.
type Counters [counterCount]int64

// The counters. An L1 keeps those up to PortTicks, and the level below it the rest.
const (
	SharedAccesses = iota
	SharedPasses
	SharedConflicts
	L1Accesses
	L1Passes
	UnitPasses // of the asynchronous units
	BankCycles // busy
	LinkSectors
	LinkTicks // busy
	L2Sectors
	PortTicks  // busy
	DRAMReads  // in ticks of a sector, since an estimate has fractions of one
	DRAMWrites // likewise
	DRAMTicks  // busy, as a whole
	counterCount
)

// Add adds other to c.
func (c *Counters) Add(other *Counters) {
	for i, n := range other {
		c[i] += n
	}
}

// Level is what serves an L1's misses and stores: an [L2], or an [Estimate] of one.
// Each method takes the cycle in which the request leaves L1.
type Level interface {
	// read returns when the sectors would reach an SM whose port is free, and how
	// much of that time they would take on an idle machine.
	read(line uint32, sectors uint8, sent int64) (arrives, latency int64)
	// atomic is read for an operation that also writes, in so many turns at the line.
	atomic(line uint32, sectors uint8, sent, turns int64) (arrives, latency int64)
	// write returns when the sectors, of which the last has been sent, are acknowledged.
	write(line uint32, sectors uint8, sent int64) (acknowledged int64)
	// readCode returns when a line of instructions, which L2 always holds, would reach an SM whose port is free.
	readCode(line uint32, sent int64) (arrives int64)
}

// Route is the way that an access takes.
type Route uint8

// The routes. Those from Load to Atomic go through the caches.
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
	Remote   // to the shared memory of other SMs
	BulkRead // by the copy engine, which calls [L1.Bulk]
)

// RouteOf returns the route of an op that accesses memory.
func (p *Params) RouteOf(op *trace.Op, bypassL1 bool) Route {
	switch {
	case op.Space == trace.Shared:
		return SharedAccess
	case op.Space == trace.Cluster:
		return Remote
	case op.Space == trace.Local && op.Class == trace.Load:
		return LoadLocal
	case op.Space == trace.Local:
		return StoreLocal
	case op.Class == trace.Store || op.Class == trace.BulkStore:
		return Store
	case op.Class == trace.Atomic || op.Class == trace.BulkReduce:
		return Atomic
	case op.Space == trace.Constant:
		return LoadConstant
	case op.Space == trace.Texture:
		return LoadTexture
	case op.Class.IsBulk():
		return BulkRead
	case bypassL1 || !p.L1CachesGlobal:
		return LoadPastL1
	default:
		return Load
	}
}

// sectorCount counts the bits of a sector mask, from a table with a digit for each.
func sectorCount(mask uint8) int64 { return 0x4332322132212110 >> (mask % 16 * 4) & 7 }

const goldenRatio = 0x9e3779b9 // times 2^32

// places is a number of sets, slices or channels.
type places struct {
	n          uint32
	reciprocal uint64 // 2^63/n, rounded up; multiplying by it is quicker than dividing
}

func placesOf(n int) places { return places{uint32(n), (1<<63-1)/uint64(max(n, 1)) + 1} }

func (p places) divide(address uint32) (quotient, remainder uint32) {
	high, _ := bits.Mul64(2*uint64(address), p.reciprocal)
	return uint32(high), address - uint32(high)*p.n
}

// interleave deals addresses to n places, as hardware deals lines to sets, slices
// and channels. Each aligned run of n addresses covers all places, so contiguous
// data spreads evenly. A hash of the run's number decides where it starts, so that
// no stride keeps to a few places. It returns the place and the run.
func (p places) interleave(address uint32) (place, run uint32) {
	run, place = p.divide(address)
	place += uint32(uint64(run*goldenRatio) * uint64(p.n) >> 32)
	return min(place, place-p.n), run // the difference wraps round unless the place is past the last
}

// scatter maps an address to one of n places as if at random.
func scatter(address, n uint32) uint32 {
	h := address * 0x9e3779b1
	place, _ := bits.Mul32((h^h>>15)*0x85ebca6b, n)
	return place
}

// shuffle permutes each aligned run of 256 addresses in a way of its own. Dealt to a
// few places, shuffled addresses collide as random ones do, but still spread evenly.
func shuffle(address uint32) uint32 {
	low := uint8(address+scatter(address>>8, 256)) * 0x9d
	low = (low ^ low>>4) * 0x6b
	return address&^0xff | uint32(low^low>>3)
}

// resize returns n elements, reusing the storage of s. They keep their old values.
func resize[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}

// zeroed is resize with all elements zero.
func zeroed[T any](s []T, n int) []T {
	s = resize(s, n)
	clear(s)
	return s
}
