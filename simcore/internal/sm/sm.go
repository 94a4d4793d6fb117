// Package sm times one streaming multiprocessor.
//
// An instruction passes through these units, each in the file of its name:
//
//	fetch       brings it from the instruction cache
//	scoreboard  holds it until its operands are ready; the warp is then ready
//	scheduler   finds the ready warps whose unit is free, and has the policy choose one
//	collector   holds the issued instruction while its pipeline is busy
//	pipeline    executes it, or
//	lsu         hands it to the memory system, or
//	barrier     parks its warp
//	scoreboard  takes the cycle of its write-back
//
// Asynchronous instructions go by async.go to units that work in the background:
//
//	tensor        multiplies matrices from shared memory
//	copyengine    moves bulk copies
//	mbarrier      counts arrivals and bytes
//	cluster       joins blocks on several SMs, and has their barriers
//	registerpool  moves registers between a block's warps
//
// Start reading at visit in scheduler.go, which chooses a warp, and go on to issue.go,
// which is the rest of that path in order. Each unit's test has timelines to check by hand.
//
// # Generated code
//
// On amd64 the loop runs as assembly, which ../asmgen translates from this source:
// visitUntilStop and all that it calls, up to the functions marked //asmgen:go. After
// an edit to any of that, or to a type or constant that it uses, run
//
//	go generate ./simcore/internal/sm
//
// Until then the Go runs, edit included, at a lower speed, and a test says so. The
// build tag purego always runs the Go, which suits a debugger or a profiler.
package sm

//go:generate go run ../asmgen ../memory ../trace ../../policy

import (
	"math"
	"math/bits"

	"github.com/smfarm/smfarm/simcore/internal/memory"
)

// Never is later than any cycle.
const Never = math.MaxInt64

// SM is the state of one SM. It is reused from one simulation to the next, and
// running it allocates only for blocks with asynchronous instructions.
//
// The model pays per instruction, not per cycle or per warp. When a warp issues,
// the write-back of that instruction is known, memory accesses included, and so is
// the cycle at which its next one is ready. The warp sleeps in a timing wheel
// until then. A scheduler is visited only in cycles in which one of its warps
// wakes or a ready one may issue. Nothing about it changes between two visits,
// so the cycles in between are charged to one stall reason, all at once.
type SM struct {
	features
	params  Params
	program Program
	stop    int64 // the loop ends before this cycle
	now     int64 // all visits before this cycle are made

	pairing bool // the second instruction of a dual issue is issuing

	// schedulers lists them twice, so that a round can start at any, and has a spare
	// entry for the look past a round's last.
	schedulers [2*MaxSchedulers + 1]*scheduler
	allWarps   []warp // in one piece, so that they spread evenly over the host's cache
	icache     icache
	memory     *memory.L1
	observer   *observer
	counts     counts
	wheel      wheel
	alarms     alarms
	pipelines  pipelines
	residents
	asyncUnits
}

// Reset empties the SM, and readies it to run a program.
func (m *SM) Reset(p *Params, program *Program, mem *memory.L1) {
	m.params, m.program, m.memory = *p, *program, mem
	m.features, m.now, m.counts, m.observer = featuresOf(p), 0, counts{}, nil
	m.alarms = m.alarms[:0]
	m.wheel.reset()
	m.icache.reset(program.trace.CodeLines, p.ICacheLines)
	m.pipelines = pipelines{}
	m.resetSchedulers()
	m.resetResidents()
	m.resetAsyncUnits()
}

// Run advances the SM through the cycles before until, or to the next cycle in
// which a block retires if that is earlier. It returns the next cycle in which
// anything happens, which is Never if the SM is empty or all its warps are parked. The caller
// must call Retire for that cycle before it calls Run again.
func (m *SM) Run(until int64) (next int64) {
	for {
		// Stopping now and then lets Go's runtime preempt the generated loop.
		m.stop = min(until, m.alarms.next(), m.events.next(), m.now+horizon)
		next = min(loop(m), m.alarms.next(), m.events.next())
		switch {
		case next >= until:
			return next
		case next == m.events.next() && next < m.alarms.next():
			m.handleEvents(next)
		case next < m.alarms.next():
			m.now = next
		case m.alarms[0].retire:
			return next
		default:
			m.now = next
			m.wakeByAlarm(m.alarms.pop())
		}
	}
}

// loop is visitUntilStop, or its translation into assembly. That has a variant for each
// line below, and a last one that serves any SM.
//
//asmgen:translate
//asmgen:variant observed=false groups=1 dispatchDelay=false manyTracks=false operandCollectors=false
//asmgen:variant observed=false groups=1 dispatchDelay=false manyTracks=false operandCollectors=true fetchMisses=false
//asmgen:variant observed=false groups=1 dispatchDelay=false
//asmgen:variant observed=false groups=1 dispatchDelay=true
//asmgen:variant observed=false groups=2 dispatchDelay=false manyTracks=true operandCollectors=true
//asmgen:variant observed=false groups=2 dispatchDelay=false manyTracks=true
//asmgen:variant observed=false groups=4 dispatchDelay=false manyTracks=true
var loop = (*SM).visitUntilStop

// visitUntilStop makes the visits before the stop, which they may bring forward,
// and returns the cycle of the next.
//
// The host often mispredicts where a cycle's turns end. To shorten its recovery, each
// scheduler is loaded a turn ahead, and each cycle's round is worked out a cycle ahead.
func (m *SM) visitUntilStop() int64 {
	now := m.wheel.next(m.now)
	due, round := m.wheel.take(now), m.roundOf(now)
	for now < m.stop {
		turns := uint64(due) & round
		due, round = 0, m.roundOf(now+1)
		next := m.schedulers[bits.TrailingZeros32(uint32(turns))]
		for {
			s := next
			turns &= turns - 1
			next = m.schedulers[bits.TrailingZeros32(uint32(turns))]
			due |= m.visit(s, now)
			if turns == 0 {
				break
			}
		}
		m.now = now
		now++
		due |= m.wheel.take(now)
		if due == 0 {
			now = m.wheel.next(now)
			due, round = m.wheel.take(now), m.roundOf(now)
		}
	}
	m.wheel.visitIfAny(uint64(due), now, due)
	return now
}

// roundOf returns the indices into SM.schedulers that give each one turn in a cycle, as a mask.
func (m *SM) roundOf(cycle int64) uint64 {
	return (1<<MaxSchedulers - 1) << (firstScheduler(cycle, m.params.Schedulers) % 64)
}

// firstScheduler returns the scheduler that goes first in a cycle. Hashing the
// cycle spreads the turn evenly over any regular series of cycles, so that no
// scheduler starves the others of a pool.
func firstScheduler(cycle int64, schedulers int) uint64 {
	const goldenRatio = 0x9e3779b97f4a7c15 // times 2^64
	return uint64(cycle) * goldenRatio >> 32 * uint64(schedulers) >> 32
}
