package ptx

import (
	"fmt"
	"iter"
	"math/bits"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/tensor"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// turnCost is how long a warp runs before the others get a turn and the limits are checked.
const turnCost = 1 << 16

type warpState uint8

const (
	runnable warpState = iota
	atBarrier
	stuck // its lanes wait for each other, in different places
	finished
)

// warp is a warp under way. Its lanes are spread over the current path, the ready and the waiting
// ones, and the joins at which they have arrived.
type warp struct {
	*machine
	block *block
	index int // in the block
	state warpState
	live  uint64 // lanes that have not exited

	path    // the current one; it has no lanes if there is none
	op      *op
	ready   []path
	waiting []waiter
	arrived []part // at the barrier that the warp waits for

	local       []byte // one lane's after another's
	localStride uint64
	tainted     shadow // of local memory

	spent    int // cost of this turn
	gaveWay  bool
	watch    spinWatch
	clock    uint64
	log      *trace.Log
	logBytes int64
}

// lanes is a value for each lane of the widest warp.
type lanes [trace.MaxWarpSize]uint64

// scratch is the working memory of the instruction being executed.
type scratch struct {
	in, out       [][]uint64
	spare         []uint64 // results of which only some lanes are kept
	pointers      lanes    // as the kernel computed them
	offsets       lanes    // in the memory that they point into
	recorded      lanes    // as the trace wants them
	recordedSpace trace.Space
	recordedLanes uint64
	changedMemory bool
	skipping      bool   // the access moves no data
	gathered      []path // at a meeting
	exchange      lanes  // what each lane brought to a meeting
	present       uint64 // the lanes that came to it
	lastGroup     groupResult
	workspace     tensor.Workspace
}

// each yields the lanes of a mask.
func each(mask uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for mask != 0 && yield(bits.TrailingZeros64(mask)%trace.MaxWarpSize) {
			mask &= mask - 1
		}
	}
}

func lowest(mask uint64) int { return bits.TrailingZeros64(mask) }

func (m *machine) allLanes() uint64 { return 1<<m.warpSize - 1 }

func (w *warp) start() {
	threads := int(volume(w.Block)) - w.index*w.warpSize
	w.live = 1<<min(threads, w.warpSize) - 1
	w.state, w.watch, w.clock, w.logBytes = runnable, spinWatch{}, 0, 0
	clear(w.local)
	clear(w.tainted)
	w.path = path{frame: w.enter(w.routines[w.Entry.Function], nil, w.live), mask: w.live}
}

// takeTurn runs the warp until it finishes, waits at a barrier, or gives way to others.
func (w *warp) takeTurn() {
	w.spent, w.gaveWay, w.watch.sawNews, w.watch.spinning = 0, false, false, false
	turn := int(min(turnCost, w.Limits.BlockInstructions))
	for !w.gaveWay && w.err == nil && (w.mask != 0 || w.pickPath()) {
		if j := w.join; j != nil && j.pc == w.pc && j.frame == w.frame {
			w.arrive(j, w.take())
			continue
		}
		o := &w.frame.ops[w.pc]
		w.op = o
		if o.meeting != nil {
			w.wait(o)
		} else {
			w.execute(o, w.frame.enabled(o, w.mask))
		}
		if w.spent += o.cost; w.spent >= turn {
			w.gaveWay, w.watch.sawNews = true, true
		}
	}
	if w.watch.spinning && w.mask != 0 { // the warp's other paths come first
		w.ready = slices.Insert(w.ready, 0, w.path)
		w.take()
	}
	w.progress = w.progress || w.watch.sawNews
	w.charge(int64(w.spent))
	if w.err == nil {
		w.err = w.ctx.Err()
	}
	if w.Progress != nil && w.counts.Warp-w.reported >= turnCost {
		w.reported = w.counts.Warp
		w.Progress(w.reported)
	}
}

// execute runs the current path's next instruction on the active lanes, and records it.
func (w *warp) execute(o *op, active uint64) {
	f, inst := w.frame, w.frame.first+w.pc
	w.pc++
	w.recordedLanes, w.changedMemory = 0, false
	if w.tracking {
		w.trackSources(f, o)
	}
	if active != 0 {
		w.skipping = w.Skip != nil && !o.implied && w.Skip[inst] && o.inst.Class != trace.Branch
		if class := o.inst.Class; !w.skipping || class == trace.Barrier || class >= trace.Load && class <= trace.AsyncCopy {
			w.perform(o, active)
		}
		if w.tracking || o.racy {
			w.trackResults(f, o, active)
		}
	}
	if o.implied {
		return
	}
	w.clock++
	w.counts.Warp++
	w.counts.Thread += int64(bits.OnesCount64(active))
	switch {
	case w.log == nil:
	case o.inst.Class == trace.Barrier && active != 0: // recorded when the whole warp has arrived
	case w.recordedLanes != 0:
		w.log.PartialAccess(inst, w.recordedSpace, active, w.recordedLanes, w.recorded[:w.warpSize])
	default:
		w.log.Exec(inst, active)
	}
}

func (w *warp) perform(o *op, active uint64) {
	for _, fill := range o.prepare {
		fill(w)
	}
	if o.compute != nil {
		w.compute(o, active)
	} else {
		o.run(w, active)
	}
}

// compute runs an operation between registers on all lanes, and keeps the active ones' results.
func (w *warp) compute(o *op, active uint64) {
	f := w.frame
	w.in, w.out = f.rowsOf(w.in[:0], o.in), w.out[:0]
	if active == f.lanes {
		w.out = f.rowsOf(w.out, o.out)
		o.compute(w.out, w.in)
		return
	}
	w.spare = slices.Grow(w.spare[:0], len(o.out)*w.warpSize)
	for i := range o.out {
		w.out = append(w.out, w.spare[i*w.warpSize:(i+1)*w.warpSize])
	}
	o.compute(w.out, w.in)
	for i, r := range o.out {
		kept, results := f.row(r), w.out[i]
		for lane := range each(active) {
			kept[lane] = results[lane]
		}
	}
}

// failWarp ends the launch with a fault at the warp's current instruction.
func (w *warp) failWarp(format string, args ...any) {
	w.fail(w.op.line, "warp %d of block %s %s", w.index, point(w.block.position), fmt.Sprintf(format, args...))
}

// failLane ends the launch with a fault of one thread.
func (w *warp) failLane(lane int, format string, args ...any) {
	source := ""
	if inst := &w.op.inst; inst.File != w.module.File {
		source = fmt.Sprintf(", from %s:%d", inst.File, inst.Line)
	}
	w.fail(w.op.line, "thread %s of block %s %s (in %q%s)", point(coordinates(w.index*w.warpSize+lane, w.Block)),
		point(w.block.position), fmt.Sprintf(format, args...), w.op.inst.Text, source)
}
