package simcore

import (
	"context"
	"math/bits"

	"github.com/smfarm/smfarm/simcore/internal/memory"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// sm is the state of the simulated SM. It is reused from one simulation to the
// next, and its loop does not allocate.
//
// The model pays per instruction, not per cycle or per warp. When a warp issues,
// the completion of that instruction is known, memory accesses included, and so
// is the cycle at which its next one is ready. The warp sleeps in a timing wheel
// until then. A scheduler is visited only in cycles in which one of its warps
// wakes or a ready one may issue. Nothing about it changes between two visits,
// so the cycles in between are charged to one stall reason, all at once.
//
// oracle_test.go holds the same model written plainly, cycle by cycle.
type sm struct {
	machine
	trace    *trace.Trace
	paths    []uint32 // the trace's, like stream
	stream   []uint32
	ops      []op
	observer *observer
	// simple marks a machine whose schedulers can choose with one word of masks.
	simple bool
	// words is the length of a scheduler's masks.
	words int
	// roundRobin and greedy spare the loop a comparison of strings.
	roundRobin bool
	greedy     uint64 // all ones under the gto policy

	rareUnits bool // the trace uses fp64 or tensor units
	pairing   bool // the second instruction of a dual issue is issuing

	ledger ledger
	icache icache
	grid   grid
	mem    memory.System
	// pipes holds each scheduler's pipelines. The first scheduler's stand for the pools.
	pipes [maxSchedulers][unitCount]pipeline
	// members holds when each pipeline of a pool of several is free, earliest first.
	members [unitCount][maxPool]int64
	// turns lists the schedulers twice, so that a round can start at any. The
	// assembly reads the spare entry when it looks ahead from a round's last visit.
	turns   [2*maxSchedulers + 1]*scheduler
	sampler sampler
	warps   [maxWarps]*warp // by slot; the schedulers hold them
	blocks  [maxWarps]block
	wheel   wheel
	// These are allocated apart, which aligns them to cache lines.
	sched  *[maxSchedulers]scheduler
	scores *[maxWarps]scoreboard
}

type pipeline struct {
	free    int64 // the cycle from which it takes another instruction
	started int64 // its latest instruction
	busy    int64 // cycles so far
}

// byteRange is the length of the loop's arrays that a byte indexes. It saves
// checking their bounds, and what is never touched costs no cache.
const byteRange = 256

// ledger holds the counts as the loop keeps them.
type ledger struct {
	resident int64
	// Issuing charges all of a warp's time ready to its line. These count the cycles in
	// which it was not selected instead: all, those of accesses, and those in one line.
	passed, passedAccesses, passedMIO int
	inLine, stalls, warpStalls        [byteRange]int64
}

// counters returns the SM's counters as of cycle now.
func (m *sm) counters(now int64) timing {
	t := timing{memory: m.mem.Counters}
	for i := range m.schedulers {
		m.settle(&m.sched[i], now)
		for u := range t.busy {
			t.busy[u] += m.pipes[i][u].busy
		}
	}
	l := &m.ledger
	t.cycles, t.resident = now, l.resident
	copy(t.stalls[:], l.stalls[:])
	copy(t.warpStalls[:], l.warpStalls[:])
	t.warpStalls[WarpSelected] = t.stalls[Issued]
	t.warpStalls[WarpNotSelected] += int64(l.passed)
	t.warpStalls[WarpMIOThrottle] += l.inLine[mioLine] - int64(l.passedMIO)
	t.warpStalls[WarpLGThrottle] += l.inLine[lgLine] - int64(l.passedAccesses-l.passedMIO)
	t.warpStalls[WarpMathPipeThrottle] += sum(l.inLine[:mioLine]) - int64(l.passed-l.passedAccesses)
	return t
}

// tally is what a timing run produces.
type tally struct {
	cycles     int64
	stalls     Stalls
	warpStalls WarpStalls
	resident   int64 // warp cycles
	busy       [unitCount]int64
}

// A moment is a cycle with a WarpStall in its low bits, so that one maximum
// finds both when an instruction is ready and what it waited for.
type moment int64

const (
	reasonBits = 3
	reasonMask = 1<<reasonBits - 1
)

func at(cycle int64, reason WarpStall) moment { return moment(cycle<<reasonBits) | moment(reason) }

func (m moment) cycle() int64      { return int64(m >> reasonBits) }
func (m moment) reason() WarpStall { return WarpStall(m & reasonMask) }

// warp is a warp slot. Slot i belongs to scheduler i mod schedulers. It keeps
// copies of the ops that it needs next, so that issuing does not wait to load
// them. What most instructions touch lies in its first cache line.
type warp struct {
	next   action    // its next instruction
	after  gate      // the one after that
	ready  moment    // when next is ready
	pipe   *pipeline // next's
	score  *scoreboard
	path   uint32 // position of after in the trace's paths
	stream uint32

	bit   uint64 // in its word of the scheduler's masks
	lines uint8  // where its word's lines start in the scheduler's

	word, slot, scheduler, block uint8
	barrier                      uint8 // the one it waits at plus one, or 0

	storesDone, copiesDone int64
	age                    int64 // lower is older
	since                  int64 // when it became resident
	parkedAt               int64
	_                      [8]byte // to two cache lines
}

// scoreboard holds, by slot, when a result is ready. The spare cache line at its
// end keeps the busy first slots of all warps from falling into a few sets.
type scoreboard [trace.Slots + cacheLine/8]moment

const cacheLine = 64 // of the host

// current returns the trace's form of the warp's next instruction.
func (m *sm) current(w *warp) *trace.Op { return &m.trace.Ops[m.paths[w.path-1]] }

// run plays the current stage until its last block retires, and returns that cycle.
func (m *sm) run(ctx context.Context, now int64) (int64, error) {
	for {
		if done, err := m.ring(ctx, now); done || err != nil {
			return now, err
		}
		m.runToAlarm(now)
		now = m.wheel.alarm
	}
}

// runToAlarm makes the visits from cycle now up to the earliest alarm, which they may bring forward.
func (m *sm) runToAlarm(now int64) {
	w := &m.wheel
	for base, idle := now&^63, 0; base < w.alarm && idle < len(w.occupied); base += 64 {
		if w.occupied[uint(base)%horizon/64] == 0 {
			idle++
			continue
		}
		if idle = 0; m.simple && useAssembly {
			base = runInAssembly(m, base)
		} else {
			m.runWord(base)
		}
	}
}

// runWord makes the visits of the 64 cycles from base on, as far as they lie before the alarm.
func (m *sm) runWord(base int64) {
	occupied := &m.wheel.occupied[uint(base)%horizon/64]
	for *occupied != 0 {
		now := base + int64(bits.TrailingZeros64(*occupied))
		if now >= m.wheel.alarm {
			return
		}
		*occupied &= *occupied - 1
		first, due := firstScheduler(now, m.schedulers), &m.wheel.due[uint(now)%horizon]
		turns := *due & (oneRound << first)
		for *due = 0; turns != 0; turns &= turns - 1 {
			s := m.turns[bits.TrailingZeros32(turns)]
			if m.simple {
				m.visit(s, now)
			} else {
				m.visitGeneral(s, now)
			}
		}
	}
}

const goldenRatio = 0x9e3779b97f4a7c15 // times 2^64

// firstScheduler returns the scheduler that goes first in a cycle. It is spread
// evenly over any regular series of cycles, so that none starves the others of a pool.
func firstScheduler(cycle int64, schedulers int) int {
	return int(uint64(cycle) * goldenRatio >> 32 * uint64(schedulers) >> 32)
}

// reset readies the SM for a run.
func (m *sm) reset(design *machine, t *trace.Trace) {
	m.machine, m.ledger = *design, ledger{}
	m.trace, m.paths, m.stream = t, t.Paths, t.Stream
	m.words = max(ceilDiv(ceilDiv(m.slots, m.schedulers), 64), 1)
	m.simple = m.words == 1 && m.issueInterval == 1 && m.switchCycles == 0 && m.policy != TwoLevel && m.observer == nil
	if m.roundRobin, m.greedy = m.policy == LooseRoundRobin, 0; m.policy == GreedyThenOldest {
		m.greedy = ^uint64(0)
	}
	if m.sched == nil {
		m.sched, m.scores = new([maxSchedulers]scheduler), new([maxWarps]scoreboard)
	}
	m.members = [unitCount][maxPool]int64{}
	clear(m.pipes[:m.schedulers])
	for i := range m.schedulers {
		m.resetScheduler(i)
	}
	for i := range m.slots {
		index, position := i%m.schedulers, i/m.schedulers
		w := &m.sched[index].warps[position]
		m.warps[i], w.score = w, &m.scores[i]
		w.slot, w.scheduler, w.barrier = uint8(i), uint8(index), 0
		w.word, w.bit, w.lines = uint8(position/64), 1<<(position%64), uint8(position/64*lineCount)
	}
	m.icache.reset(t.CodeLines, m.icacheLines)
	m.mem.Reset(&m.memory, t, m.slots)
	m.decode()
}
