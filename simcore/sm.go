package simcore

import (
	"context"
	"math/bits"

	"github.com/smfarm/smfarm/simcore/internal/memsys"
	"github.com/smfarm/smfarm/simcore/internal/tape"
)

// sm is the state of the simulated SM. It is reused from one simulation to the
// next, and its loop neither allocates nor stores a pointer.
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
	tally
	tape  *tape.Tape
	paths []uint32
	ops   []op
	// simple marks a machine whose schedulers can choose with one word of masks.
	simple bool
	// words is the length of a scheduler's masks.
	words int

	wheel wheel
	// pipes holds the pipelines, at the indices that schedulers keep. A pool is one.
	pipes [256]pipeline
	// members holds when each pipeline of a pool of several is free.
	members [unitCount][maxPool]int64

	sched   [maxSchedulers]scheduler
	warps   [maxWarps]warp
	blocks  [maxWarps]block
	grid    grid
	sampler sampler
	icache  icache
	mem     memsys.System

	observer *observer
}

type pipeline struct {
	free    int64 // the cycle from which it takes another instruction
	started int64 // its latest instruction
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

const reasonBits = 3

func at(cycle int64, reason WarpStall) moment { return moment(cycle<<reasonBits) | moment(reason) }

func (m moment) cycle() int64      { return int64(m >> reasonBits) }
func (m moment) reason() WarpStall { return WarpStall(m & (1<<reasonBits - 1)) }

// warp is a warp slot. Slot i belongs to scheduler i mod schedulers.
type warp struct {
	readyAt   int64  // of its next instruction
	bit       uint64 // in word word of its scheduler's masks
	path      uint32 // position in the tape's paths of the instruction after next
	op        uint32 // its next instruction
	stream    uint32
	lane      uint16 // its word's place in a row of the wheel
	slot      uint8
	scheduler uint8
	word      uint8
	block     uint8
	barrier   uint8 // the one it waits at plus one, or 0

	score [tape.Slots]moment // when each result in flight is ready

	age                    int64 // lower is older
	since                  int64 // when it became resident
	parkedAt               int64
	storesDone, copiesDone int64
}

// run plays the current stage until its last block retires, and returns that cycle.
func (m *sm) run(ctx context.Context, now int64) (int64, error) {
	w := &m.wheel
	for {
		if now >= w.alarm {
			if done, err := m.ring(ctx, now); done || err != nil {
				return now, err
			}
		}
		first := firstScheduler(now, m.schedulers)
		for due := w.takeDue(now, first); due != 0; due &= due - 1 {
			s := &m.sched[uint(bits.TrailingZeros64(due)+first)%maxSchedulers]
			if m.simple {
				m.visit(s, now)
			} else {
				m.visitGeneral(s, now)
			}
		}
		now = w.next(now)
	}
}

// firstScheduler returns the scheduler that goes first in a cycle. It is spread
// evenly over any regular series of cycles, so that none starves the others of a pool.
func firstScheduler(cycle int64, schedulers int) int {
	return int(uint64(cycle) * 0x9e3779b97f4a7c15 >> 32 * uint64(schedulers) >> 32)
}
