package ptx

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/overlay"
	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// nativeWarpSize is that of every NVIDIA GPU.
const nativeWarpSize = 32

// Launch is one run of a kernel over a grid.
type Launch struct {
	Entry       *Entry
	Grid, Block [3]int
	// Cluster gives the blocks of a cluster. If it is zero, the kernel's own directive applies, if any.
	Cluster [3]int
	// Cooperative lets the kernel use the grid-wide barrier of cooperative groups.
	Cooperative bool
	SharedBytes int      // dynamic shared memory of a block
	Args        [][]byte // one for each parameter, of its size
	// Blocks, if not nil, lists the only blocks to execute, in order, by their linear index. Those that
	// they may wait for are executed too: their clusters, or the whole grid if it has a barrier.
	Blocks []int
	// Skip, if not nil, marks the instructions of Entry.Operations whose values nobody needs. They are
	// counted and recorded, but compute nothing. A skipped access still checks and records its
	// addresses. Branches, calls, waits, arrivals and texture accesses are never skipped.
	Skip []bool
	// Threads is the most processors to use, or 0 for all. It changes neither values nor trace.
	Threads int
	// Progress, if not nil, is called every few milliseconds with the warp instructions that the
	// launch has executed so far, from the goroutine that called Run.
	Progress func(instructions int64)
	Limits   Limits
	// Output receives what the kernel prints. It may be nil.
	Output io.Writer
	// Trace receives the blocks, and gives the warp size. Its kernel must have been made from
	// Entry.Code. If it is nil, nothing is recorded.
	Trace *trace.LaunchBuilder
	// WarpSize applies if Trace is nil. 0 means 32.
	WarpSize int
}

// Counts tells what a launch did.
type Counts struct {
	Warp, Thread int64 // instructions; lanes that were masked or predicated off do not count
	// OrderDependent says that the value of an atomic or a volatile load reached a branch or an
	// address, so that a real run's path would depend on timing.
	OrderDependent bool
	// Irregular says that following each warp alone would not give the same trace: a warp has had to
	// leave some of its lanes waiting, or has waited for another phase than that of its own arrival.
	Irregular bool
}

// machine runs the launches of one entry, and keeps its memory from one to the next.
type machine struct {
	Launch
	device    *Device
	module    *Module
	warpSize  int
	shortcuts bool // an instruction's rows each fit one vector register, and may be used whole
	routines  map[*syntax.Function]*routine
	ctx       context.Context // of the launch under way
	err       error
	counts    Counts

	geometry       trace.Geometry // only Grid and Cluster
	chosen         []int          // the clusters to execute, or nil for all
	gridArrivals   int
	warpsPerBlock  int
	unit           *vector.Unit
	recorder       *trace.Recorder
	threadIndex    [3][]vector.Register // %tid, by warp and half
	laneIndex      vector.Register
	idleClusters   []*cluster
	latestBlock    *block // whose shared memory the steps may remember
	idleJoins      []*join
	stateBytes     int
	unfinishedCost int64
	earlierTrace   int64 // bytes, when the launch began
	launches       uint64
	reported       int64 // instructions at the latest call of Progress

	scratch
	sharing

	overlay *overlay.Overlay // nil unless the machine is a speculator
	tracker
	round
}

type machineKey struct {
	entry    *Entry
	warpSize int
}

// Run executes a launch. An error in the kernel or its arguments is an input error.
func (d *Device) Run(ctx context.Context, l Launch) (Counts, error) {
	key := machineKey{l.Entry, cmp.Or(l.WarpSize, nativeWarpSize)}
	if l.Trace != nil {
		key.warpSize = l.Trace.Builder().Shape().WarpSize
	}
	if err := l.validate(key.warpSize); err != nil {
		return Counts{}, err
	}
	m := d.machines[key]
	if m == nil {
		var err error
		if m, err = d.newMachine(key); err != nil {
			return Counts{}, err
		}
	}
	d.launches++
	if d.setParameters(&l); l.meetsAcrossGrid() {
		d.prepareWorkspace()
	}
	m.launches++
	m.start(ctx, l)
	m.runGrid()
	if m.counts.OrderDependent && l.Trace != nil {
		l.Trace.Builder().MarkOrderDependent()
	}
	// A machine is worth keeping if it is sound and small.
	if d.machines[key] = m; m.err != nil || m.stateBytes > maxStateBytes/16 {
		delete(d.machines, key)
	}
	return m.counts, m.err
}

func (l *Launch) validate(warpSize int) error {
	e := l.Entry
	if err := e.Runnable(); err != nil {
		return err
	}
	fail := func(format string, args ...any) error { return e.module.errorf(e.Line, format, args...) }
	switch {
	case e.Infeasible(warpSize) != "":
		return fail("%s", e.Infeasible(warpSize))
	case min(l.Grid[0], l.Grid[1], l.Grid[2], l.Block[0], l.Block[1], l.Block[2]) < 1:
		return fail("a grid of %s blocks of %s threads is empty", extent(l.Grid), extent(l.Block))
	case volume(l.Block) > maxBlockThreads:
		return fail("a block of %s threads passes the limit of %d", extent(l.Block), maxBlockThreads)
	case volume(l.Grid) > 1<<53:
		return fail("a grid of %s blocks passes the limit of 2^53", extent(l.Grid))
	case l.SharedBytes < 0 || l.SharedBytes > maxSharedBytes-e.SharedBytes:
		return fail("%d bytes of dynamic shared memory pass the limit of %d MiB", l.SharedBytes, maxSharedBytes>>20)
	case l.CheckCluster() != nil:
		return fail("%v", l.CheckCluster())
	case l.meetsAcrossGrid() && volume(l.Grid)*math.Ceil(volume(l.Block)/float64(warpSize)) > maxResidentWarps:
		return fail("a cooperative launch of %s blocks of %s threads passes the limit of %d warps, which no GPU holds at once", extent(l.Grid), extent(l.Block), maxResidentWarps)
	case len(l.Args) != len(e.Params):
		return fail("kernel %s takes %d arguments, not %d", e.Name, len(e.Params), len(l.Args))
	}
	for i, p := range e.Params {
		if int64(len(l.Args[i])) != p.Size() {
			return fail("argument %d has %d bytes, but parameter %s has %d", i+1, len(l.Args[i]), p.Name, p.Size())
		}
	}
	return e.Admits(l.Block)
}

// routine is a function on one machine: where its code is in the trace, and what its names mean.
type routine struct {
	*function
	first   int      // where its part of Entry.Code starts
	firstOp int      // index of its first instruction in Entry.Operations
	values  []uint64 // of function.constants
	idle    []*frame

	tasks     []task
	firstTask []int32 // by instruction, and one more for the end
	// By task, for a path with all 32 lanes and for any other.
	steps, maskedSteps []vector.Step
	remembering        []*vector.Step // those of steps that may hold on to memory
}

func (d *Device) newMachine(key machineKey) (*machine, error) {
	m := &machine{device: d, module: key.entry.module, warpSize: key.warpSize, unit: vector.NewUnit()}
	m.shortcuts = m.warpSize <= vector.Lanes && !m.module.plain
	return m, m.bind(key.entry)
}

func (m *machine) bind(e *Entry) error {
	m.routines = map[*syntax.Function]*routine{}
	first := 0
	for _, f := range e.Functions {
		r := &routine{function: m.module.functions[f], firstOp: first}
		if e.Machine == nil {
			r.first = first
		}
		for _, c := range r.constants {
			value, err := m.valueOf(e, c)
			if err != nil {
				return err
			}
			r.values = append(r.values, value)
		}
		r.listTasks(nil, m.shortcuts)
		m.routines[f] = r
		first += len(f.Body)
	}
	return nil
}

func (m *machine) valueOf(e *Entry, c constant) (uint64, error) {
	offset, ours := e.offsets[c.variable]
	switch {
	case c.variable == nil && c.function == nil:
		return c.bits, nil
	case ours && c.variable.Space == syntax.SpaceParam:
		return m.device.buffers[0].Address + offset + c.bits, nil
	case ours:
		return offset + c.bits, nil
	}
	return m.device.addressOf(m.module, syntax.Operand{Variable: c.variable, Function: c.function, Offset: int64(c.bits)})
}

func (d *Device) setParameters(l *Launch) {
	params := d.buffers[0]
	params.Data = make([]byte, l.Entry.paramBytes)
	for i, p := range l.Entry.Params {
		copy(params.Data[l.Entry.offsets[p]:], l.Args[i])
	}
}

func (m *machine) start(ctx context.Context, l Launch) {
	if !slices.Equal(l.Skip, m.Skip) {
		for _, r := range m.routines {
			r.listTasks(l.Skip, m.shortcuts)
		}
	}
	reshaped := l.Block != m.Block || l.SharedBytes != m.SharedBytes || l.ClusterShape() != m.geometry.Cluster
	l.Limits, l.Skip = l.Limits.orDefaults(), slices.Clone(l.Skip)
	m.ctx, m.Launch, m.counts, m.reported, m.gridArrivals = ctx, l, Counts{}, 0, 0
	m.chooseClusters()
	m.tracker = tracker{tracking: len(m.device.tainted) > 0}
	m.round, m.sharing = round{}, sharing{speculators: m.speculators}
	if m.forgetMemory(); reshaped {
		m.shapeBlocks()
	}
	if l.Trace != nil && (m.recorder == nil || m.recorder.Shape() != l.Trace.Builder().Shape()) {
		m.recorder = trace.NewRecorder(l.Trace.Builder().Shape())
	}
	for _, c := range m.idleClusters {
		c.useLogs(m.newLogs())
	}
}

func (m *machine) shapeBlocks() {
	for _, c := range m.idleClusters {
		m.stateBytes -= c.bytes()
	}
	m.idleClusters = nil
	m.warpsPerBlock = (int(volume(m.Block)) + m.warpSize - 1) / m.warpSize
	m.numberThreads()
}

// numberThreads sets the registers that hold indices. Most other patterns derive from theirs.
func (m *machine) numberThreads() {
	number := func(r *vector.Register, index func(lane int) int) {
		*r = vector.Register{}
		for lane := range vector.Lanes {
			m.unit.SetLane(r, lane, uint64(index(lane)))
		}
		m.unit.Recognise(r)
	}
	number(&m.laneIndex, func(lane int) int { return lane })
	for axis := range m.threadIndex {
		m.threadIndex[axis] = make([]vector.Register, m.warpsPerBlock*m.halves())
		for i := range m.threadIndex[axis] {
			first := i * min(m.warpSize, vector.Lanes)
			number(&m.threadIndex[axis][i], func(lane int) int { return coordinates(first+lane, m.Block)[axis] })
		}
	}
}

// coordinates splits a linear index, in which x varies fastest.
func coordinates(index int, size [3]int) [3]int {
	return [3]int{index % size[0], index / size[0] % size[1], index / size[0] / size[1]}
}

func point(p [3]int) string { return fmt.Sprintf("(%d,%d,%d)", p[0], p[1], p[2]) }

// fail ends the launch, unless it has failed already.
func (m *machine) fail(line int, format string, args ...any) {
	if m.err == nil {
		m.err = m.module.errorf(line, format, args...)
	}
}
