package ptx

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/tensor"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/tma"
	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// turnCost is how long a warp runs before the others get a turn and the limits are checked.
const turnCost = 1 << 16

type warpState uint8

const (
	runnable warpState = iota
	atBarrier
	atGate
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

	path          // the current one; it has no lanes if there is none
	op      *op   // the latest instruction, or the first of a straight run
	task    *task // the latest that was no vector operation
	ready   []path
	waiting []waiter
	arrived []part // at the barrier that the warp waits for

	local       []byte // one lane's after another's
	localStride uint64
	tainted     shadow // of local memory

	products        int // of its warpgroup, that it has issued
	clusterArrivals int
	ownPhases       []ownPhase
	timedOut        bool // it passes its gate although that is shut

	spent    int // cost of this turn
	yielded  bool
	watch    spinWatch
	clock    uint64
	log      *trace.Log
	logBytes int64
}

// lanes is a value for each lane of the widest warp.
type lanes [trace.MaxWarpSize]uint64

// scratch is the working memory of the instruction being executed.
type scratch struct {
	changedMemory bool

	// Of accesses that go lane by lane.
	pointers      lanes // as the kernel computed them
	offsets       lanes // in the memory that they point into
	recorded      lanes // as the trace wants them
	recordedSpace trace.Space
	recordedLanes uint64

	// Of sync points.
	gathered  []path
	together  bool   // all 32 lanes are at one instruction
	exchange  lanes  // what each lane brought, unless the instruction reads registers itself
	present   uint64 // the lanes that came
	lastGroup groupResult

	// Of mbarriers and bulk copies.
	signals   []trace.Signal
	requests  []trace.Copy
	latestMap tma.Map
	row       []byte

	values         lanes
	copies         []lanes
	in, out        [][]uint64
	loaded         [maxElements]vector.Register // of which only some lanes are kept
	operands       []*vector.Register
	planes         []*vector.Plane
	staged         [trace.MaxWarpSize * maxAccessBytes]byte
	pattern        vector.Pattern
	workspace      tensor.Workspace
	groupWorkspace *tensor.GroupWorkspace // once it is needed
}

func lowest(mask uint64) int { return bits.TrailingZeros64(mask) }

func (m *machine) allLanes() uint64 { return 1<<m.warpSize - 1 }

func (w *warp) start() {
	threads := int(volume(w.Block)) - w.index*w.warpSize
	w.live = 1<<min(threads, w.warpSize) - 1
	w.state, w.watch, w.clock, w.logBytes = runnable, spinWatch{}, 0, 0
	w.products, w.clusterArrivals, w.ownPhases = 0, 0, w.ownPhases[:0]
	clear(w.local)
	clear(w.tainted)
	w.path = path{frame: w.enter(w.routines[w.Entry.Function], nil, w.live), mask: w.live}
}

// takeTurn runs the warp until it finishes, has to wait, or yields to others.
func (w *warp) takeTurn() {
	w.spent, w.yielded, w.watch.progressed, w.watch.spinning = 0, false, false, false
	turn := int(min(turnCost, w.Limits.BlockInstructions))
	for !w.yielded && w.err == nil && w.state == runnable && (w.mask != 0 || w.pickPath()) {
		if j := w.join; j != nil && j.pc == w.pc && j.frame == w.frame {
			w.arrive(j, w.take())
			continue
		}
		o := &w.frame.ops[w.pc]
		w.op = o
		switch {
		case o.runLength > 0 && !w.tracking && w.spent+o.runCost < turn:
			w.spent += o.runCost
			w.executeRun(o)
			continue
		case o.jumps && !w.tracking && w.branchTogether(o):
		case o.gate != nil && !w.mayPass():
			w.state = atGate
		case o.syncPoint == nil:
			w.executeOne(o, w.frame.enabled(o, w.mask))
		case o.syncsAtOnce() && (o.syncPoint.alone || w.mask == w.live && !w.module.plain && w.spent+o.cost < turn):
			w.spent += o.cost
			w.syncAtOnce(o)
			continue
		default:
			w.wait(o)
		}
		if w.spent += o.cost; w.spent >= turn {
			w.yielded, w.watch.progressed = true, true
		}
	}
	if w.watch.spinning && w.mask != 0 { // the warp's other paths come first
		w.ready = slices.Insert(w.ready, 0, w.path)
		w.take()
	}
	w.progress = w.progress || w.watch.progressed
	w.charge(int64(w.spent))
	if w.err == nil {
		w.err = w.ctx.Err()
	}
	w.report(w.counts.Warp)
}

// failWarp ends the launch with a fault at the warp's current instruction.
func (w *warp) failWarp(format string, args ...any) {
	w.fail(w.op.line, "warp %d of block %s %s", w.index, point(w.block.position), fmt.Sprintf(format, args...))
}

// failLane ends the launch with a fault of one thread.
func (w *warp) failLane(lane int, format string, args ...any) {
	source := ""
	if inst := &w.task.op.inst; inst.File != w.module.File {
		source = fmt.Sprintf(", from %s:%d", inst.File, inst.Line)
	}
	w.fail(w.task.op.line, "thread %s of block %s %s (in %q%s)", point(coordinates(w.index*w.warpSize+lane, w.Block)),
		point(w.block.position), fmt.Sprintf(format, args...), w.task.op.inst.Text, source)
}
